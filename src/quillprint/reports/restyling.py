"""The restyling report, for the terminal and as a page."""

from rich.console import Group, RenderableType

from quillprint.attribution.author_ranks import MIN_WORDS
from quillprint.reports import edits
from quillprint.reports.page import format_count, render_page
from quillprint.reports.terminal import render_line
from quillprint.restyling.result import RestyledText, Restyling
from quillprint.runtime.messages import Message, OptionRef


def describe_ranks(text: RestyledText, author: str | None) -> str:
    """Summarize the rank of ``author`` before and after the edits, by the best attributor."""
    if not text.after:
        return Message(
            t"No attributor scored this text. They need {MIN_WORDS} words, and "
            t"{OptionRef('check', False)} turns them off."
        )
    name, after = author or "the author", text.after[0]
    summary = f"{after.attributor} ranks {name} {after.rank} of {after.candidates} for this text"
    if not text.before or text.before == text.after:
        return f"{summary}."
    before = text.before[0]
    if before.rank != after.rank:
        return f"{summary}, against {before.rank} before the edits."
    scores = edits.format_score(before), edits.format_score(after)
    return f"{summary}, as before the edits. The lead went from {scores[0]} to {scores[1]}."


def render_terminal(result: Restyling) -> RenderableType:
    texts, name = result.results, result.author or "the author"
    if len(texts) > edits.MAX_TERMINAL_DOCUMENTS:
        return Group(
            render_line(_summarize_documents(result), "bold"),
            render_line(edits.count_edit_kinds(edit for text in texts for edit in text.edits)),
            render_line("The HTML report and the JSON have the details of each document."),
        )
    parts: list[RenderableType] = []
    for text in texts:
        parts += [
            *edits.render_heading(text),
            render_line(describe_ranks(text, result.author), "bold"),
            *edits.render_ranks(text.before, text.after, name),
            *edits.render_sentences(text, f"The sentences that are least like {name}"),
            render_line(""),
        ]
    return Group(*parts[:-1])


def render_html(result: Restyling) -> str:
    texts, name = result.results[: edits.MAX_PAGE_DOCUMENTS], result.author or "the author"
    sections = [
        edits.build_edit_section(text)
        | {
            "summary": describe_ranks(text, result.author),
            "marks": list(edits.highlight_edits(text)),
            "ranks": edits.tabulate_ranks(text.before, text.after),
        }
        for text in texts
    ]
    return render_page(
        "restyling.html",
        result=result,
        name=name,
        lead=sections[0]["summary"] if len(texts) == 1 else _summarize_documents(result),
        rank_caption=edits.explain_ranks(name),
        documents=sections,
    )


def _summarize_documents(result: Restyling) -> str:
    texts = result.results
    edit_count = format_count(sum(len(text.edits) for text in texts), "edit")
    summary = f"{edit_count} in {format_count(len(texts), 'document')}."
    if checked := [text for text in texts if text.before and text.after]:
        before = sum(text.before[0].rank == 1 for text in checked)
        after = sum(text.after[0].rank == 1 for text in checked)
        summary += (
            f" {checked[0].after[0].attributor} ranks {result.author or 'the author'} first for "
            f"{after:,} of the {len(checked):,} that are long enough to score ({before:,} before "
            "the edits)."
        )
    return summary
