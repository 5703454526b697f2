"""A grid result as terminal text, as HTML and as CSV."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from rich.console import Group, RenderableType

from quillprint.reports.attribution import format_verdict
from quillprint.reports.figures import to_svg
from quillprint.reports.heat_map import draw_heat_map
from quillprint.reports.page import format_count, format_percent, render_page
from quillprint.reports.spreadsheets import build_csv
from quillprint.reports.terminal import render_line, render_table
from quillprint.studies.grid import Agreement, Cell, Grid

_VOTE_CAVEAT = (
    "Each combination votes for its closest candidate, even if no candidate wrote the text, and "
    "the combinations count many of the same features. Agreement therefore shows only that the "
    "closest candidate does not depend on the settings. “Mostly” means two thirds or more of the "
    "votes."
)
_METRIC_DEFINITIONS = (
    "A combination is one method with one choice of settings. Accuracy is the fraction of held-out "
    "texts whose true author it ranked first. Macro F1, from 0 to 1, is a similar score in which "
    "every author counts equally. The setting mfw is the number of most frequent features used."
)
_MAX_TERMINAL_CELLS, _MAX_VOTED_AUTHORS = 15, 3
_MAX_VOTE_MAP_ROWS, _MAX_SCORE_MAP_ROWS, _MAX_COLUMNS = 100, 80, 12
_CELL_HEADERS = ("Method", "Features", "Settings", "Accuracy", "Macro F1")
_ALL_FEATURES = 2**31  # the mfw of a cell without one, which sorts last


def render_terminal(result: Grid) -> RenderableType:
    blocks: list[RenderableType] = [
        render_line(_format_headline(result) + "\n", "bold"),
        render_table(_CELL_HEADERS, _list_cell_rows(result)[:_MAX_TERMINAL_CELLS], text_columns=3),
    ]
    if (omitted_count := len(result.cells) - _MAX_TERMINAL_CELLS) > 0:
        summary = f"{omitted_count:,} more, down to a macro F1 of {result.cells[-1].macro_f1:.3f}"
        blocks.append(render_line(f"{summary}, are in the HTML report and the JSON result.", "dim"))
    blocks.append(render_line(f"\n{_METRIC_DEFINITIONS}", "dim"))
    if result.results:
        vote_table = render_table(*_build_vote_table(result), text_columns=4)
        blocks += [render_line(""), vote_table, render_line(""), render_line(_VOTE_CAVEAT, "dim")]
    return Group(*blocks)


def render_html(result: Grid) -> str:
    cell_rows, choice_table = _list_cell_rows(result), None
    if 0 < len(result.results) <= _MAX_COLUMNS:
        choice_rows = [
            (" ".join(row[:3]), *(choice or "" for choice in cell.choices))
            for row, cell in zip(cell_rows, result.cells, strict=True)
        ]
        choice_table = ("Combination", *(text.id for text in result.results)), choice_rows
    return render_page(
        "grid.html",
        result=result,
        headline=_format_headline(result),
        metric_definitions=_METRIC_DEFINITIONS,
        vote_caveat=_VOTE_CAVEAT,
        score_map=_draw_score_map(result),
        cell_table=(_CELL_HEADERS, cell_rows),
        vote_table=_build_vote_table(result),
        vote_map=_draw_vote_map(result.results[:_MAX_VOTE_MAP_ROWS]),
        choice_table=choice_table,
    )


def render_csv(result: Grid) -> bytes:
    """Return a row for each combination, with a column for its choice on each questioned text."""
    names = list(dict.fromkeys(name for cell in result.cells for name in cell.settings))
    rows = (
        [*map(cell.settings.get, names), cell.accuracy, cell.macro_f1, *cell.choices]
        for cell in result.cells
    )
    return build_csv([*names, "accuracy", "macro_f1", *(text.id for text in result.results)], rows)


def _format_headline(result: Grid) -> str:
    headline = (
        f"{format_count(len(result.cells), 'combination')}, tested on "
        f"{format_count(result.tested, 'held-out text')} by {len(result.authors):,} authors"
    )
    levels = Counter(text.agreement for text in result.results)
    if levels:
        texts = format_count(levels.total(), "questioned text")
        headline += f". They all agree on {levels['unanimous']:,} of {texts}"
    if levels["mostly"]:
        headline += f", and at least two thirds of them on {levels['mostly']:,} more"
    return f"{headline}."


def _format_settings(result: Grid, cell: Cell, excluded_name: str = "") -> str:
    """Format the cell's ``mfw``, and its settings that are axes of the grid."""
    names = {"mfw", *result.signature.settings} - {"method", "features", "language", excluded_name}
    return ", ".join(
        name.replace("_", " ") + ("" if value is True else f" {value}")
        for name, value in cell.settings.items()
        if name in names
    )


def _list_cell_rows(result: Grid) -> list[tuple[str, ...]]:
    return [
        (
            cell.settings["method"],
            cell.settings.get("features", "built in"),
            _format_settings(result, cell),
            f"{cell.accuracy:.3f}",
            f"{cell.macro_f1:.3f}",
        )
        for cell in result.cells
    ]


def _build_vote_table(result: Grid) -> tuple[list[str], list[list[str]]]:
    has_verdicts = any(text.verdict for text in result.results)
    rows = []
    for text in result.results:
        votes = [f"{author} {count:,}" for author, count in text.votes.items()]
        summary = ", ".join(votes[:_MAX_VOTED_AUTHORS]) + ", …" * (len(votes) > _MAX_VOTED_AUTHORS)
        verdict = [text.author or format_verdict(text.verdict)] if text.verdict else []
        rows.append([text.id, format_verdict(text.agreement), summary, *verdict])
    return ["Text", "Agreement", "Votes", *["Default method's verdict"] * has_verdicts], rows


def _draw_score_map(result: Grid) -> Markup | None:
    """Draw macro F1, with a column for each ``mfw``, unless the map would be too large."""
    scores: dict[str, dict[int, float]] = {}
    for cell in result.cells:
        parts = cell.settings.get("features"), cell.settings["method"]
        label = " · ".join(filter(None, (*parts, _format_settings(result, cell, "mfw"))))
        scores.setdefault(label, {})[cell.settings.get("mfw", _ALL_FEATURES)] = cell.macro_f1
    labels, sizes = sorted(scores), sorted({size for row in scores.values() for size in row})
    if len(labels) > _MAX_SCORE_MAP_ROWS or len(sizes) > 2 * _MAX_COLUMNS:
        return None
    values = np.array([[scores[label].get(size, np.nan) for size in sizes] for label in labels])
    scaled = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values) or 1)
    return draw_heat_map(
        np.nan_to_num(0.02 + 0.98 * scaled),
        labels,
        ["all" if size == _ALL_FEATURES else f"{size:,}" for size in sizes],
        cells=[[f"{value:.2f}".removeprefix("0") for value in row] for row in values],
        description="Macro F1 of each combination",
        export=to_svg,
    )


def _draw_vote_map(texts: Sequence[Agreement]) -> Markup | None:
    totals = sum((Counter(text.votes) for text in texts), Counter[str]())
    if not totals:
        return None
    authors = [author for author, _ in totals.most_common(_MAX_COLUMNS)]
    votes = np.array([[text.votes.get(author, 0) for author in authors] for text in texts])
    fractions = votes / np.array([[sum(text.votes.values()) or 1] for text in texts])
    return draw_heat_map(
        fractions,
        [text.id for text in texts],
        authors,
        cells=[[format_percent(fraction) for fraction in row] for row in fractions],
        description="Each candidate's fraction of the votes on each questioned text",
        export=to_svg,
    )
