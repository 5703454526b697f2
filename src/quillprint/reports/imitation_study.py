"""The imitation study as a terminal table, Denil's Figures 2 to 5, CSV and HTML."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
lazy from matplotlib.axes import Axes
lazy from matplotlib.ticker import PercentFormatter

from quillprint.attribution.analyses import RANDOM
from quillprint.imitation.settings import MODELS
from quillprint.reports.figure_files import export_svg
from quillprint.reports.figures import (
    BACKGROUND_COLOUR,
    MUTED_COLOUR,
    PALETTE,
    TEXT_COLOUR,
    WIDTH,
    FigureExporter,
    get_series_colour,
    open_figure,
    to_svg,
)
from quillprint.reports.page import format_count, format_percent, render_page
from quillprint.reports.spreadsheets import build_csv
from quillprint.reports.terminal import render_line, render_table
from quillprint.studies.imitation import PROTOCOLS, AccuracyCell, ImitationStudy
from quillprint.studies.imitation.texts import BASELINE

_HEADERS = ("Text from", "Paper's protocol", "Held-out works", "Sentence-length gap")
_EXPLANATION = (
    "Each percentage is how often a text was attributed to the author that it imitates, as a mean "
    "over the feature sets and analyses (except the random one). Each model was trained on half of "
    "its author's works. Under the paper's protocol, its text is compared with those same works. "
    "With held-out works, it is compared with the author's other works, so repeating names and "
    "phrases helps little. The baseline is the authors' real text. The sentence-length gap is the "
    "Kolmogorov–Smirnov statistic between a text's sentence lengths and its author's: 0 is a "
    "perfect match, and 1 is no overlap."
)
_PANEL_TITLES = {
    True: (
        "The paper's protocol: one whole work is attributed from the rest",
        "Held-out works: real sentences from the training works",
    ),
    False: (
        "The paper's protocol: the references are the training works",
        "Held-out works: the references are other works",
    ),
}
_LEGEND_COLUMNS = 5


def render_terminal(result: ImitationStudy) -> RenderableType:
    return Group(
        render_line(f"Attribution of generated text: {_format_scope(result)}.\n", "bold"),
        render_table(_HEADERS, _build_summary_rows(result)),
        render_line(f"\n{_explain_table(result)}", "dim"),
    )


def render_html(result: ImitationStudy) -> str:
    return render_page(
        "imitation_study.html",
        result=result,
        scope=_format_scope(result),
        headers=_HEADERS,
        explanation=_explain_table(result),
        overall=_build_summary_rows(result),
        figures=[_draw_figure(result, summary.source, to_svg) for summary in result.overall],
        by_features=[_build_feature_rows(result, protocol) for protocol in PROTOCOLS],
    )


FILE_NAMES = ("results.csv", *(f"{source}.svg" for source in (BASELINE, *MODELS)))


def build_files(result: ImitationStudy) -> dict[str, bytes]:
    """Return the contents of the CSV table and of each figure, by file name."""
    sources = [summary.source for summary in result.overall]
    figures = {f"{source}.svg": _draw_figure(result, source, export_svg) for source in sources}
    return {"results.csv": _render_csv(result), **figures}


def _render_csv(result: ImitationStudy) -> bytes:
    """Return a table with one row for each cell of ``result``."""
    runs = (f"run_{run + 1}" for run in range(len(result.cells[0].runs)))
    names = ("protocol", "source", "features", "analysis")
    rows = (
        [
            *attrgetter(*names)(cell),
            *(round(value, 6) for value in (cell.mean, cell.sd, *cell.runs)),
        ]
        for cell in result.cells
    )
    return build_csv([*names, "mean", "sd", *runs], rows, bom=False)


def _draw_figure[T](result: ImitationStudy, source: str, export: FigureExporter[T]) -> T:
    """Draw a bar chart for each protocol: a group per feature set, and a bar per analysis."""
    settings = result.signature.settings
    width = WIDTH * max(1, len(settings["features"]) / 8)
    with open_figure(width, 5.8, layout="constrained") as figure:
        panels = figure.subplots(2, gridspec_kw={"hspace": 0.1})
        titles = _PANEL_TITLES[source == BASELINE]
        for axes, protocol, title in zip(panels, PROTOCOLS, titles, strict=True):
            cells = [
                cell for cell in result.cells if (cell.protocol, cell.source) == (protocol, source)
            ]
            _draw_bars(axes, cells, settings["features"], settings["analyses"])
            axes.axhline(1 / len(result.authors), color=TEXT_COLOUR, linewidth=0.6, dashes=(4, 3))
            axes.set_title(title)
        figure.legend(
            *axes.get_legend_handles_labels(),
            loc="outside lower center",
            ncols=_LEGEND_COLUMNS,
            fontsize=8.5,
            handlelength=1,
            columnspacing=1.4,
        )
        title = _format_title(source)
        figure.suptitle(title, x=0.01, ha="left", weight="bold")
        return export(figure, f"{title}: accuracy for each feature set and analysis")


def _draw_bars(
    axes: Axes, cells: list[AccuracyCell], features: Sequence[str], analyses: Sequence[str]
) -> None:
    positions, bar_width = np.arange(len(features)), 0.84 / len(analyses)
    for index, analysis in enumerate(analyses):
        analysis_cells = [cell for cell in cells if cell.analysis == analysis]
        style: dict[str, Any] = {
            "color": MUTED_COLOUR if analysis == RANDOM else get_series_colour(index)
        }
        if index >= len(PALETTE) and analysis != RANDOM:
            style |= {"hatch": "////", "edgecolor": BACKGROUND_COLOUR, "linewidth": 0}
        axes.bar(
            positions + (index - (len(analyses) - 1) / 2) * bar_width,
            [cell.mean for cell in analysis_cells],
            bar_width * 0.92,
            yerr=[cell.sd for cell in analysis_cells],
            error_kw={"ecolor": TEXT_COLOUR, "elinewidth": 0.7},
            label=analysis,
            **style,
        )
    axes.set_xticks(positions, [name.replace("-", "\n") for name in features], size=8.5)
    axes.set(xlim=(-0.55, len(features) - 0.45), ylim=(0, 1.06), ylabel="Accuracy")
    axes.set_yticks(np.linspace(0, 1, 5))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(axis="x", length=0)
    axes.grid(axis="y")


def _explain_table(result: ImitationStudy) -> str:
    return f"{_EXPLANATION} Guessing would score {format_percent(1 / len(result.authors))}."


def _format_title(source: str) -> str:
    return "Baseline: the authors' own text" if source == BASELINE else f"The {source} model"


def _format_scope(result: ImitationStudy) -> str:
    settings = result.signature.settings
    return (
        f"{format_count(len(result.authors), 'author')}, {format_count(settings['runs'], 'run')} "
        f"of {format_count(settings['sentences'], 'sentence')} each"
    )


def _build_summary_rows(result: ImitationStudy) -> list[tuple[str, ...]]:
    return [
        (
            summary.source,
            format_percent(summary.paper, 1),
            format_percent(summary.held_out, 1),
            f"{summary.length_gap:.3f}",
        )
        for summary in result.overall
    ]


def _build_feature_rows(result: ImitationStudy, protocol: str) -> list[list[str]]:
    """Return a row for each feature set, with each source's mean over the analyses."""
    means: dict[str, dict[str, list[float]]] = {}
    for cell in result.cells:
        if cell.protocol == protocol and cell.analysis != RANDOM:
            means.setdefault(cell.features, {}).setdefault(cell.source, []).append(cell.mean)
    return [
        [features, *(format_percent(float(np.mean(values))) for values in sources.values())]
        for features, sources in means.items()
    ]
