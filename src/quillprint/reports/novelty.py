"""The novelty study as a terminal table, figures, CSV and HTML."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from rich.console import Group, RenderableType

from quillprint.reports.figure_files import export_svg
from quillprint.reports.figures import (
    MARKERS,
    WIDTH,
    FigureExporter,
    get_series_colour,
    open_figure,
    to_svg,
)
from quillprint.reports.page import render_page
from quillprint.reports.spreadsheets import build_csv
from quillprint.reports.terminal import render_line, render_table
lazy from quillprint.studies.novelty import NoveltyStudy, Trial


class Plot(NamedTuple):
    x: str
    y: str
    caption: str


_PLOTS = {
    "novelty": Plot("tuple_ratio", "novelty", "How new the text is, by the sample’s tuple ratio."),
    "fluency": Plot("tuple_ratio", "fluency", "How fluent it is, by the sample’s tuple ratio."),
    "trade-off": Plot("novelty", "fluency", "Fluency, by novelty."),
    "ratio": Plot("words", "tuple_ratio", "The tuple ratio, by the sample’s size."),
}
FILE_NAMES = ("results.csv", *(f"{name}.svg" for name in _PLOTS))
_DEFINITIONS = (
    "The tuple ratio is a sample's number of distinct token pairs divided by its number of "
    "distinct token triples. The order of a Markov chain is the number of preceding tokens from "
    "which it predicts the next. Novelty is the percentage of generated six-word sequences that "
    "are not in the sample. Fluency is 0 for the sample's words in random order and 1 for its own "
    "sentences."
)

_AXIS_LABELS = {
    "tuple_ratio": "Tuple ratio",
    "novelty": "Novelty (new six-word sequences)",
    "fluency": "Fluency (the source is 1)",
    "words": "Words in the sample",
}
_COLUMNS = ("author", "size", "words", "tuple_ratio", "order", "novelty", "fluency")


def render_terminal(result: NoveltyStudy) -> RenderableType:
    headers, rows = _build_table(result)
    return Group(
        render_table(headers, rows),
        render_line(f"\nEach cell shows novelty, then fluency. {_DEFINITIONS}"),
        *map(render_line, _describe_trends(result)),
    )


def render_html(result: NoveltyStudy) -> str:
    trials = [trial for trial in result.trials if trial.author == result.trials[0].author]
    return render_page(
        "novelty.html",
        result=result,
        definitions=_DEFINITIONS,
        trends=list(_describe_trends(result)),
        table=_build_table(result),
        figures=[(_draw_figure(result, plot, to_svg), plot.caption) for plot in _PLOTS.values()],
        example_trials=[
            trial for trial in trials if trial.size in (trials[0].size, trials[-1].size)
        ],
    )


def build_files(result: NoveltyStudy) -> dict[str, bytes]:
    """Return the contents of the CSV table and of each figure, by file name."""
    figures = (_draw_figure(result, plot, export_svg) for plot in _PLOTS.values())
    return dict(zip(FILE_NAMES, [_render_csv(result), *figures], strict=True))


def _render_csv(result: NoveltyStudy) -> bytes:
    rows = (
        [trial.author, *(round(getattr(trial, name), 4) for name in _COLUMNS[1:])]
        for trial in result.trials
    )
    return build_csv(_COLUMNS, rows, bom=False)


def _draw_figure[T](result: NoveltyStudy, plot: Plot, export: FigureExporter[T]) -> T:
    """Draw a line for each author and order. The colour is the order, or by size the author."""
    settings, by_author = result.signature.settings, plot.x == "words"
    with open_figure(WIDTH - 0.6, 3.3) as figure:
        axes = figure.subplots()
        lines: dict[str, Any] = {}
        orders = settings["orders"][:1] if by_author else settings["orders"]
        for order_index, order in enumerate(orders):
            for author_index, author in enumerate(settings["authors"]):
                trials = [
                    item for item in result.trials if (item.author, item.order) == (author, order)
                ]
                series = author_index if by_author else order_index
                (lines[author if by_author else f"Order {order}"],) = axes.plot(
                    [getattr(trial, plot.x) for trial in trials],
                    [getattr(trial, plot.y) for trial in trials],
                    color=get_series_colour(series),
                    marker=MARKERS[series % len(MARKERS)],
                    markersize=4,
                    linewidth=0 if plot.x == "novelty" else 0.9,
                    alpha=0.85,
                )
        axes.set(xlabel=_AXIS_LABELS[plot.x], ylabel=_AXIS_LABELS[plot.y])
        if by_author:
            sizes = sorted({trial.size for trial in result.trials})
            axes.set_xscale("log")
            axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
            axes.minorticks_off()
        axes.grid(axis="y")
        axes.legend(lines.values(), lines, loc="upper left", bbox_to_anchor=(1, 1))
        return export(figure, plot.caption)


def _build_table(result: NoveltyStudy) -> tuple[list[str], list[list[str]]]:
    orders = (f"Order {order}" for order in result.signature.settings["orders"])
    samples = groupby(result.trials, lambda trial: (trial.author, trial.size, trial.tuple_ratio))
    rows = [
        [author, f"{size:,}", f"{ratio:.2f}", *map(_format_cell, trials)]
        for (author, size, ratio), trials in samples
    ]
    return ["Author", "Words", "Tuple ratio", *orders], rows


def _format_cell(trial: Trial) -> str:
    return f"{trial.novelty:.0%} {trial.fluency:.2f}"


def _describe_trends(result: NoveltyStudy) -> Iterator[str]:
    for trend in result.trends:
        if trend.novelty is not None and trend.fluency is not None:
            yield (
                f"At order {trend.order}, the tuple ratio's rank correlation is "
                f"{trend.novelty:+.2f} with novelty and {trend.fluency:+.2f} with fluency."
            )
