"""A cross-validation result as terminal text and as HTML."""

import numpy as np
from markupsafe import Markup
from rich.console import Group, RenderableType

from quillprint.reports.attribution import format_verdict
from quillprint.reports.figures import to_svg
from quillprint.reports.heat_map import draw_heat_map
from quillprint.reports.page import format_count, format_percent, render_page
from quillprint.reports.terminal import render_line, render_table
from quillprint.studies.cross_validation import CrossValidation

_MAX_TERMINAL_AUTHORS, _MAX_FIGURE_AUTHORS = 6, 60  # for a full confusion matrix
_MAX_CONFUSIONS, _MAX_ERRORS = 10, 200
_METRIC_HEADERS = ("Author", "Texts", "Precision", "Recall", "F1")
_CONFUSION_HEADERS = ("Written by", "Ranked first", "Texts")
_METRIC_DEFINITIONS = (
    "Accuracy is the fraction of texts whose true author was ranked first. An author's precision "
    "is the fraction of their first ranks that were correct, and their recall is the fraction of "
    "their own texts for which they were ranked first. F1 is the harmonic mean of those two, and "
    "macro F1 is its mean over the authors."
)


def render_terminal(result: CrossValidation) -> RenderableType:
    if len(result.authors) <= _MAX_TERMINAL_AUTHORS:
        author_rows = zip(result.authors, result.confusion, strict=True)
        rows = [(author, *map("{:,}".format, row)) for author, row in author_rows]
        confusion_table = render_table(("Written by ↓  Ranked first →", *result.authors), rows)
    else:
        rows = [*_list_confusion_rows(result)]
        confusion_table = render_table(_CONFUSION_HEADERS, rows, text_columns=2)
    return Group(
        render_line(_format_headline(result), "bold"),
        render_line(_summarize_verdicts(result) + "\n"),
        render_table(_METRIC_HEADERS, _list_metric_rows(result)),
        render_line(f"\n{_METRIC_DEFINITIONS}", "dim"),
        *((render_line(""), confusion_table) if rows else ()),
    )


def render_html(result: CrossValidation) -> str:
    errors = [item for item in result.predictions if item.predicted != item.author]
    errors.sort(key=lambda item: -item.probability)
    has_matrix = len(result.authors) <= _MAX_FIGURE_AUTHORS
    return render_page(
        "cross_validation.html",
        result=result,
        headline=_format_headline(result),
        verdict_summary=_summarize_verdicts(result),
        confusion_figure=_draw_confusion_matrix(result) if has_matrix else None,
        confusion_table=(_CONFUSION_HEADERS, _list_confusion_rows(result)),
        metric_table=(_METRIC_HEADERS, _list_metric_rows(result)),
        metric_definitions=_METRIC_DEFINITIONS,
        error_count=len(errors),
        error_rows=[
            (
                error.id,
                error.author,
                error.predicted,
                format_verdict(error.verdict),
                format_percent(error.probability),
            )
            for error in errors[:_MAX_ERRORS]
        ],
    )


def _format_headline(result: CrossValidation) -> str:
    texts = format_count(len(result.predictions), "held-out text")
    return f"Accuracy {result.accuracy:.3f} and macro F1 {result.macro_f1:.3f}, on {texts}."


def _summarize_verdicts(result: CrossValidation) -> str:
    attributed = [item for item in result.predictions if item.verdict == "attributed"]
    if not attributed:
        return "No text got the verdict “attributed”, which needs more evidence than a first rank."
    correct_count = sum(item.predicted == item.author for item in attributed)
    return (
        f"The verdict was “attributed” for {len(attributed):,} of them, and it named the true "
        f"author for {correct_count:,} of those."
    )


def _list_metric_rows(result: CrossValidation) -> list[tuple[str, ...]]:
    return [
        (row.author, f"{row.texts:,}", *map("{:.2f}".format, (row.precision, row.recall, row.f1)))
        for row in result.scores
    ]


def _list_confusion_rows(result: CrossValidation) -> list[tuple[str, str, str]]:
    """Return the most frequent off-diagonal cells of the confusion matrix."""
    counts = np.array(result.confusion)
    np.fill_diagonal(counts, 0)
    flat_indices = np.argsort(-counts, axis=None, kind="stable")[:_MAX_CONFUSIONS]
    return [
        (result.authors[row], result.authors[column], f"{counts[row, column]:,}")
        for row, column in zip(*np.unravel_index(flat_indices, counts.shape), strict=True)
        if counts[row, column]
    ]


def _draw_confusion_matrix(result: CrossValidation) -> Markup:
    counts = np.array(result.confusion)
    return draw_heat_map(
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        result.authors,
        result.authors,
        cells=[[f"{count:,}" for count in row] for row in result.confusion],
        description="The confusion matrix",
        export=to_svg,
    )
