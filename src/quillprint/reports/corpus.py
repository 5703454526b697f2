"""The report of ``inventory``, for the terminal and as HTML."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from rich.console import Group, RenderableType

from quillprint.corpus.documents import Note, format_names
from quillprint.exploration.inventory import AuthorSummary, Duplicate, Inventory
from quillprint.reports.page import format_count, format_percent, render_page
from quillprint.reports.terminal import render_line, render_table

_MAX_AUTHORS, _MAX_DUPLICATES, _MAX_MESSAGES = 30, 10, 20  # in the terminal
_TUPLE_RATIO_DEFINITION = (
    "The tuple ratio is the number of distinct pairs of consecutive tokens (words and punctuation) "
    "divided by the number of distinct triples. A lower ratio means that a Markov chain, which "
    "picks each word from those that followed the previous two, has more choices and copies less."
)


def render_terminal(result: Inventory) -> RenderableType:
    """Return the authors, stock phrases, duplicates, and what was skipped or cut."""
    authors = result.authors[:_MAX_AUTHORS]
    rows = [
        (_format_author(a), f"{a.documents:,}", f"{a.words:,}", _format_ratio(a.tuple_ratio))
        for a in authors
    ]
    ratio = _format_ratio(result.tuple_ratio)
    phrases = [
        f"{_format_author(author)}: "
        + ", ".join(f'"{phrase.text}" ({phrase.uses})' for phrase in author.phrases)
        for author in authors
        if author.phrases
    ]
    duplicates = [_describe_duplicate(duplicate) for duplicate in result.duplicates]
    parts = [
        render_line(f"{result.name}: {_format_headline(result)}", "bold"),
        render_line(""),
        render_table(("Author", "Texts", "Words", "Tuple ratio"), rows),
        *_render_omitted_count(len(result.authors) - len(authors)),
        render_line(f"\n{_TUPLE_RATIO_DEFINITION} The corpus's ratio is {ratio}. {result.novelty}"),
        *_render_section(
            "Stock phrases (each author's repeated phrases, with their counts)",
            phrases,
            _MAX_AUTHORS,
        ),
        *_render_section("Duplicates", duplicates, _MAX_DUPLICATES),
    ]
    for title, notes in (("Skipped", result.skipped), ("Cut", result.cut)):
        entries = [
            f"{format_names(sources)}: {message}" for message, sources in _group_notes(notes)
        ]
        parts += _render_section(title, entries, _MAX_MESSAGES)
    return Group(*parts)


def render_html(result: Inventory) -> str:
    """Return the report as a self-contained page."""
    return render_page(
        "corpus.html",
        result=result,
        headline=_format_headline(result),
        tuple_ratio_definition=_TUPLE_RATIO_DEFINITION,
        format_author=_format_author,
        format_ratio=_format_ratio,
        describe_relation=_describe_relation,
        omissions={"Skipped": _group_notes(result.skipped), "Cut": _group_notes(result.cut)},
    )


def format_text_counts(counts: Mapping[str, int], subject: str | None = None) -> str:
    """Return a phrase such as "5 texts (1 by Jay, 4 unlabelled)".

    Args:
        counts: The number of texts by author, with an empty name for the unlabelled ones.
        subject: The start of the phrase, in place of the total.
    """
    total, unlabelled_count = sum(counts.values()), counts.get("", 0)
    subject = subject or format_count(total, "text")
    if not (authors := list(filter(None, counts))):
        return subject
    byline = f"by {authors[0] if len(authors) == 1 else format_count(len(authors), 'author')}"
    if not unlabelled_count:
        return f"{subject} {byline}"
    return f"{subject} ({total - unlabelled_count:,} {byline}, {unlabelled_count:,} unlabelled)"


def _format_headline(result: Inventory) -> str:
    counts = {summary.author or "": summary.documents for summary in result.authors}
    return f"{format_text_counts(counts)}, {format_count(result.words, 'word')}."


def _format_author(summary: AuthorSummary) -> str:
    return summary.author or "(no author)"


def _format_ratio(ratio: float | None) -> str:
    return "none" if ratio is None else f"{ratio:.2f}"


def _describe_relation(duplicate: Duplicate) -> str:
    overlap = format_percent(duplicate.share)
    return {
        "same": "is the same as",
        "near": f"shares {overlap} of its wording with",
        "passage": f"is a passage ({overlap} shared) of",
    }[duplicate.kind]


def _describe_duplicate(duplicate: Duplicate) -> str:
    description = f"{duplicate.id} {_describe_relation(duplicate)} {duplicate.original}"
    if duplicate.author == duplicate.original_author:
        return description
    return f"{description} (filed under {duplicate.author} and {duplicate.original_author})"


def _group_notes(notes: Iterable[Note]) -> list[tuple[str, list[str]]]:
    """Return each distinct message with its sources."""
    sources = defaultdict(list)
    for note in notes:
        sources[note.message].append(note.source)
    return list(sources.items())


def _render_section(title: str, entries: list[str], max_entries: int) -> Iterator[RenderableType]:
    yield render_line(f"\n{title}" if entries else f"\n{title}: none", "bold")
    yield from (render_line(f"- {entry}") for entry in entries[:max_entries])
    yield from _render_omitted_count(len(entries) - max_entries)


def _render_omitted_count(count: int) -> Iterator[RenderableType]:
    if count > 0:
        yield render_line(f"  and {count:,} more, which the JSON result lists.", "dim")
