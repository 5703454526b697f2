"""The parts that the reports of ``obfuscate`` and ``restyle`` share: edits, ranks and sentences."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from quillprint.attribution.author_ranks import AuthorRank
from quillprint.reports.page import Highlight, format_count, format_percent
from quillprint.reports.terminal import render_line, render_table
from quillprint.rewriting.drafts import INVISIBLE_RUN
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.results import EditedText, MarkedSentence
from quillprint.text.excerpts import extract_excerpt

NORMALIZATION_KINDS = ("typography", "spacing")
MAX_TERMINAL_DOCUMENTS, MAX_PAGE_DOCUMENTS = 3, 50
_CONTEXT_LENGTH = 60
_MAX_TERMINAL_SENTENCES = 3


def format_rank(author_rank: AuthorRank) -> str:
    text, probability = f"{author_rank.rank} of {author_rank.candidates}", author_rank.probability
    return text if probability is None else f"{text} ({format_percent(probability)})"


def format_score(author_rank: AuthorRank) -> str:
    return f"{author_rank.score:+.2f}"


def tabulate_ranks(
    before: Sequence[AuthorRank], after: Sequence[AuthorRank]
) -> tuple[Sequence[str], list[list[str]]]:
    """Return the headers and a row per attributor. The original may be too short for some."""
    old_ranks = {old.attributor: old for old in before if before != after}
    rows = []
    for new in after:
        rank, score = format_rank(new), format_score(new)
        if old := old_ranks.get(new.attributor):
            rank, score = f"{old.rank} → {rank}", f"{format_score(old)} → {score}"
        rows.append([new.attributor, new.reads, rank, score])
    return ("Attributor", "It reads", "Rank", "Lead"), rows


def explain_ranks(person: str) -> str:
    """Define the terms of the table of ranks for ``person``, such as "you"."""
    return (
        "An attributor is a program that ranks candidate authors for a text; none of these guided "
        "the edits. The lead is the margin over the best other candidate, so a positive lead "
        f"means first place. Cosine Delta compares {person} with 43 present-day essay writers, so "
        "in another genre or period it can give first place to a text by someone else."
    )


def show_invisible(text: str) -> str:
    """Return ``text`` with symbols for its invisible characters and whitespace."""
    visible = INVISIBLE_RUN.sub("◌", text).replace("\n", "↵").replace("\t", "⇥")
    return visible if visible.strip() else "␣" * len(visible)


def get_edit_context(text: str, edit: Edit) -> tuple[str, str]:
    """Return a few whole words of ``text`` before ``edit``, and after it."""
    before, _, after = extract_excerpt(text, edit.start, edit.end, _CONTEXT_LENGTH)
    return before, after


def count_edit_kinds(edits: Iterable[Edit]) -> str:
    counts = Counter(edit.kind for edit in edits)
    return ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())


def render_edit_in_context(text: str, edit: Edit) -> Text:
    before, after = get_edit_context(text, edit)
    old = render_line(show_invisible(edit.old), "red")
    new = render_line(show_invisible(edit.new), "green")
    return Text.assemble(render_line(before), "[", old, " → ", new, "]", render_line(after))


def render_heading(result: EditedText) -> Iterator[RenderableType]:
    yield render_line(f"{result.id}: {format_count(len(result.edits), 'edit')}", "bold")
    if kinds := count_edit_kinds(result.edits):
        yield render_line(f"{kinds}. The HTML report shows each with its reason.")
    yield render_line("")


def render_ranks(
    before: Sequence[AuthorRank], after: Sequence[AuthorRank], person: str
) -> Iterator[RenderableType]:
    if after:
        yield render_table(*tabulate_ranks(before, after), text_columns=2, tight=True)
        yield render_line(explain_ranks(person), "dim")


def render_sentences(result: EditedText, title: str) -> Iterator[RenderableType]:
    """Yield the sentences furthest from the goal under ``title``, then the unrewritten ones."""
    if result.sentences:
        yield render_line(f"\n{title}", "bold")
        yield from _render_sentence_list(result.sentences)
    if result.unrewritten:
        count = format_count(len(result.unrewritten), "sentence")
        yield render_line(f"\nThe language model had no faithful rewrite for {count}", "bold")
        yield from _render_sentence_list(sorted(result.unrewritten, key=lambda item: -item.score))


def _render_sentence_list(sentences: Sequence[MarkedSentence]) -> Iterator[RenderableType]:
    for number, sentence in enumerate(sentences[:_MAX_TERMINAL_SENTENCES], start=1):
        yield render_line(f"{number}. {' '.join(sentence.text.split())}")
        for alternative in sentence.alternatives[:1]:
            yield render_line(f"   Or: {' '.join(alternative.split())}", "green")
    if (omitted_count := len(sentences) - _MAX_TERMINAL_SENTENCES) > 0:
        yield render_line(f"The HTML report lists {omitted_count:,} more.", "dim")


def build_edit_section(result: EditedText) -> dict[str, object]:
    """Return the context of the macros in ``edit_macros.html``."""
    return {
        "rewrite": result,
        "normalizations": Counter(
            edit.reason for edit in result.edits if edit.kind in NORMALIZATION_KINDS
        ).most_common(),
        "edits": [
            (
                edit,
                show_invisible(edit.old),
                show_invisible(edit.new),
                *get_edit_context(result.original, edit),
            )
            for edit in result.edits
            if edit.kind not in NORMALIZATION_KINDS
        ],
    }


def highlight_edits(result: EditedText) -> Iterator[Highlight]:
    """Yield series 0 for each edit of wording, and series 2 for each unrewritten sentence."""
    for sentence in result.unrewritten:
        yield Highlight(sentence.start, sentence.end, 2, f"Not rewritten. {sentence.reason}")
    shift = 0
    for edit in result.edits:
        if edit.kind not in NORMALIZATION_KINDS:
            start = edit.start + shift
            yield Highlight(start, start + len(edit.new), 0, f"Was “{edit.old}”. {edit.reason}")
        shift += len(edit.new) - (edit.end - edit.start)


def merge_highlights(inner: Sequence[Highlight], outer: Iterable[Highlight]) -> list[Highlight]:
    """Split each of ``outer`` around the ``inner`` ones, which would be hidden by a long one."""
    ordered, merged = sorted(inner, key=lambda mark: mark.start), list(inner)
    for mark in outer:
        start = mark.start
        for other in ordered[bisect_left(ordered, start, key=lambda mark: mark.start) :]:
            if other.start >= mark.end:
                break
            merged += [mark._replace(start=start, end=other.start)] * (start < other.start)
            start = max(start, other.end)
        merged += [mark._replace(start=start)] * (start < mark.end)
    return merged
