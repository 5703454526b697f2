"""The two tables of a decomposition study, for the terminal and as HTML."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.console import Group, RenderableType

from quillprint.reports.page import format_count, render_page
from quillprint.reports.terminal import render_line, render_table
from quillprint.studies.decomposition.study import DecompositionStudy, MethodScore

_METHOD_LABELS = {
    "sequence": "sequence (default)",
    "words": "words (baseline)",
    "pq-grams-tfidf": "pq-grams, TF-IDF",
}


class _Table(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[str]]


def render_terminal(result: DecompositionStudy) -> Group:
    parts: list[RenderableType] = []
    for title, headers, rows in _build_tables(result):
        table = render_table(headers, rows, text_columns=2)
        parts += [render_line(title, "bold"), table, render_line("")]
    return Group(*parts, render_line(_describe_protocol(result)))


def render_html(result: DecompositionStudy) -> str:
    return render_page(
        "decomposition_study.html",
        result=result,
        name=result.signature.inputs["corpus"]["name"],
        tables=_build_tables(result),
        protocol=_describe_protocol(result),
    )


def _describe_protocol(result: DecompositionStudy) -> str:
    score, merges = result.by_run[0], format_count(result.signature.settings["merges"], "merge")
    return (
        "Accuracy is the fraction of sentences assigned to the right author, averaged over "
        f"{merges} of {score.sentences:,} sentences by {len(score.authors)} authors. In a merge, "
        "the authors alternate in runs of 1 to V sentences. "
        "Each method is told how many authors there are."
    )


def _build_tables(result: DecompositionStudy) -> list[_Table]:
    return [
        _build_table(
            f"Table 1. Accuracy by set of authors, at V={result.by_authors[0].longest_run}",
            result.by_authors,
            lambda score: ", ".join(score.authors),
        ),
        _build_table(
            "Table 2. Accuracy by longest run",
            result.by_run,
            lambda score: f"V={score.longest_run}",
        ),
    ]


def _build_table(
    title: str, scores: Sequence[MethodScore], get_header: Callable[[MethodScore], str]
) -> _Table:
    rows: dict[tuple[str, str], list[str]] = {}
    for score in scores:
        purity = "" if score.method == "sequence" else "on" if score.purity else "off"
        method = _METHOD_LABELS.get(score.method, score.method)
        rows.setdefault((method, purity), []).append(f"{score.accuracy:.3f}")
    headers = ["Method", "Purity filter", *dict.fromkeys(map(get_header, scores))]
    return _Table(title, headers, [[*labels, *cells] for labels, cells in rows.items()])
