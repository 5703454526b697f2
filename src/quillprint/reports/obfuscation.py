"""The obfuscation report, for the terminal and as a page. It never calls a text anonymous."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from quillprint.attribution.author_ranks import MIN_WORDS
from quillprint.obfuscation.result import Obfuscation, Rewrite
from quillprint.obfuscation.style_markers import StyleMarker
from quillprint.obfuscation.subject import SubjectOverlap
from quillprint.reports import edits
from quillprint.reports.page import Highlight, format_count, format_percent, render_page
from quillprint.reports.terminal import render_line, render_table
from quillprint.runtime.messages import Message, OptionRef

CAUTION = (
    "No tool can make a text safe to publish. A reader with more of your writing, a better model "
    "or a short list of suspects may still find you, and so may what the text says."
)
_MARKER_HEADERS = ("Style marker", "Kind", "In your earlier texts")
_MAX_ROWS = 8
_MAX_SHORTLIST_RANK = 3  # a writer ranked this high is on any short list


def describe_ranks(rewrite: Rewrite) -> str:
    """Summarize the writer's ranks after the edits, and say what to change next."""
    after, total = rewrite.after, len(rewrite.after)
    if not total:
        return Message(
            t"No attributor scored this text, which is no sign of safety. They need {MIN_WORDS} "
            t"words or {OptionRef('others')}, and {OptionRef('check', False)} turns them off."
        )
    attributors = f"the {total} attributors" if total > 1 else "the attributor"
    is_edited = rewrite.before != after
    if first_count := sum(author_rank.rank == 1 for author_rank in after):
        names = {1: "The attributor", 2: "Both attributors"}
        all_attributors = names.get(total, f"All {total} attributors")
        subject = all_attributors if first_count == total else f"{first_count} of {attributors}"
        verb = "still " * is_edited + ("ranks" if first_count == 1 else "rank")
        return f"{subject} {verb} you first. {_advise_writer(rewrite)}"
    if not is_edited:
        return f"You are not ranked first by {attributors}. Other attributors may still find you."
    if rewrite.before and all(author_rank.rank > 1 for author_rank in rewrite.before):
        return (
            f"You were not ranked first by {attributors} even before the edits, so their ranks "
            "say little about whether the edits hide you."
        )
    if any(item.rank <= _MAX_SHORTLIST_RANK < item.candidates for item in after):
        return f"You are no longer ranked first by {attributors}, but you are still near the top."
    return f"You are no longer ranked first by {attributors}. Other attributors may still find you."


def _advise_writer(rewrite: Rewrite) -> str:
    style_rank = min((item.rank for item in rewrite.after if item.reads == "style"), default=1)
    if rewrite.subject and rewrite.subject.is_revealing and style_rank > 1:
        is_near = style_rank <= _MAX_SHORTLIST_RANK
        return (
            f"The attributor that reads only style ranks you {style_rank}, so the cause is "
            f"{'partly' if is_near else 'probably'} the subject, which no rewrite changes. Leave "
            "out what you have also written about under your name."
        )
    if rewrite.sentences:
        return "Reword the sentences that point to you most."
    return "No single sentence stands out, so try rewriting whole paragraphs in another way."


def describe_subject(subject: SubjectOverlap) -> str:
    """Say whether the text's subject points to the writer, apart from its style."""
    if not subject.words:
        return "No content word is both frequent in your earlier texts and rare elsewhere."
    finding = (
        f"{format_percent(subject.fraction)} of the content words are frequent in your earlier "
        f"texts and rare elsewhere: {', '.join(subject.words)}."
    )
    if subject.is_revealing:
        return f"The subject points to you, and rewriting does not change it. {finding}"
    return f"The subject overlaps with yours no more than other people's often does. {finding}"


def describe_evidence(marker: StyleMarker) -> str:
    frequency = format_count(marker.mine, "use")
    return frequency if marker.ratio is None else f"{frequency}, {marker.ratio:.1f}× others' rate"


def format_marker_label(marker: StyleMarker) -> str:
    return marker.label if marker.kind == "typography" else f"“{marker.label}”"


def render_terminal(result: Obfuscation) -> RenderableType:
    rewrites = result.results
    parts: list[RenderableType] = []
    if len(rewrites) > edits.MAX_TERMINAL_DOCUMENTS:
        parts += [
            render_line(_summarize_documents(result), "bold"),
            render_line(edits.count_edit_kinds(edit for item in rewrites for edit in item.edits)),
            render_line("The HTML report and the JSON have the details of each document."),
        ]
    else:
        parts += [part for rewrite in rewrites for part in _render_rewrite(rewrite)]
    return Group(*parts, render_line(CAUTION, "dim"))


def _summarize_documents(result: Obfuscation) -> str:
    """Summarize the edits, ranks and details of many documents."""
    rewrites = result.results
    edit_count = format_count(sum(len(rewrite.edits) for rewrite in rewrites), "edit")
    text = f"{edit_count} in {format_count(len(rewrites), 'document')}."
    if checked := [rewrite for rewrite in rewrites if rewrite.after]:
        before = sum(any(item.rank == 1 for item in rewrite.before) for rewrite in checked)
        after = sum(any(item.rank == 1 for item in rewrite.after) for rewrite in checked)
        text += (
            f" An attributor ranks you first for {after:,} of the {len(checked):,} that are long"
        )
        text += f" enough to score ({before:,} before the edits)."
    if detail_count := sum(bool(rewrite.details) for rewrite in rewrites):
        text += f" Names or personal details are left in {detail_count:,}."
    return text


def _render_rewrite(rewrite: Rewrite) -> Iterator[RenderableType]:
    yield from edits.render_heading(rewrite)
    yield render_line(describe_ranks(rewrite), "bold")
    yield from edits.render_ranks(rewrite.before, rewrite.after, "you")
    yield from edits.render_sentences(rewrite, "The sentences that point to you most")
    headers, rows = _tabulate_markers(rewrite)
    if rows:
        yield render_line("\nStyle: what the draft shares with your earlier texts", "bold")
        yield render_table(headers, rows[:_MAX_ROWS], text_columns=3, tight=True)
    if rewrite.edits and rewrite.remaining:
        labels = ", ".join(map(format_marker_label, rewrite.remaining[:_MAX_ROWS]))
        yield render_line(f"The strongest markers in the edited text: {labels}")
    if rewrite.subject:
        yield render_line("\nSubject", "bold")
        yield render_line(describe_subject(rewrite.subject))
    if details := [f"{detail.text} ({detail.kind})" for detail in rewrite.details]:
        omitted_count = len(details) - 2 * _MAX_ROWS
        overflow = f", and {omitted_count:,} more" if omitted_count > 0 else ""
        listed = ", ".join(details[: 2 * _MAX_ROWS])
        yield render_line(f"\nNames and details left in the text: {listed}{overflow}", "yellow")
    yield render_line("")


def _describe_marker(marker: StyleMarker) -> list[str]:
    label, evidence = format_marker_label(marker), describe_evidence(marker)
    return [label, marker.kind, evidence, f"{len(marker.places):,}"]


def _tabulate_markers(rewrite: Rewrite) -> tuple[Sequence[str], list[list[str]]]:
    """Return the headers, and a row per marker with its counts before and after the edits."""
    if not rewrite.edits:
        return (*_MARKER_HEADERS, "In the draft"), list(map(_describe_marker, rewrite.tells))
    return (*_MARKER_HEADERS, "Before", "After"), [
        [*_describe_marker(marker), f"{remaining:,}"]
        for marker, remaining in zip(rewrite.tells, rewrite.tells_left, strict=True)
    ]


def render_html(result: Obfuscation) -> str:
    rewrites = result.results[: edits.MAX_PAGE_DOCUMENTS]
    return render_page(
        "obfuscation.html",
        result=result,
        lead=describe_ranks(rewrites[0]) if len(rewrites) == 1 else _summarize_documents(result),
        caution=CAUTION,
        rank_caption=edits.explain_ranks("you"),
        documents=[_build_section(rewrite) for rewrite in rewrites],
    )


def _build_section(rewrite: Rewrite) -> dict[str, object]:
    remaining = rewrite.remaining[: 2 * _MAX_ROWS]
    marks = [
        Highlight(*span, 3, detail.kind) for detail in rewrite.details for span in detail.places
    ]
    marks += (
        Highlight(*span, 1, f"{marker.kind}: {describe_evidence(marker)} in your earlier texts")
        for marker in remaining
        for span in marker.places
    )
    marker_headers, marker_rows = _tabulate_markers(rewrite)
    return edits.build_edit_section(rewrite) | {
        "summary": describe_ranks(rewrite),
        "subject": rewrite.subject and describe_subject(rewrite.subject),
        "marks": edits.merge_highlights(marks, edits.highlight_edits(rewrite)),
        "ranks": edits.tabulate_ranks(rewrite.before, rewrite.after),
        "markers": (marker_headers, marker_rows[: 2 * _MAX_ROWS]),
        "remaining": (
            (*_MARKER_HEADERS, "In the edited text"),
            list(map(_describe_marker, remaining if rewrite.edits else ())),
        ),
    }
