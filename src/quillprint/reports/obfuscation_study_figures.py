"""The obfuscation study's figures: the thesis's Appendices B and C, and its Table 5 as bars."""

import numpy as np
lazy from matplotlib.patches import Patch
lazy from matplotlib.ticker import PercentFormatter

from quillprint.features.stylometric import STYLOMETRIC_FEATURES
from quillprint.reports.figures import (
    PALETTE,
    TEXT_COLOUR,
    WIDTH,
    FigureExporter,
    get_series_colour,
    open_figure,
)
lazy from quillprint.studies.obfuscation.study import ObfuscationStudy

_KIND_LABELS = {
    "revision": "revision model",
    "round_trip": "round trip",
    "elsewhere": "made elsewhere",
}


def draw_importances[T](result: ObfuscationStudy, export: FigureExporter[T]) -> T:
    """Draw a bar for each feature's importance."""
    features, title = result.features, "Importance in a random forest"
    with open_figure(WIDTH - 1.5, 0.27 * len(features) + 0.2) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        names = [feature.name for feature in features]
        bars = axes.barh(names, [feature.importance for feature in features], 0.66)
        axes.bar_label(bars, fmt="%.3f", padding=4)
        axes.set(ylim=(len(features) - 0.4, -0.6), xlabel=title)
        axes.tick_params(axis="y", length=0)
        axes.margins(x=0.12)
        return export(figure, title)


def draw_distributions[T](result: ObfuscationStudy, export: FigureExporter[T]) -> T:
    """Draw a panel per feature, with a line for each of the authors with the most rows."""
    authors = np.sort(np.argsort(-np.array(result.training_rows), kind="stable")[: len(PALETTE)])
    with open_figure(WIDTH, 8, layout="constrained") as figure:
        panels = figure.subplots(4, 2, gridspec_kw={"hspace": 0.1, "wspace": 0.06})
        for axes, feature in zip(panels.flat, result.features, strict=True):
            bin_centres = np.convolve(feature.edges, [0.5, 0.5], "valid")
            lines = [axes.plot(bin_centres, feature.shares[author], ".-")[0] for author in authors]
            axes.set(title=feature.name, xlabel=STYLOMETRIC_FEATURES[feature.name], ylim=(0, None))
            axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.grid(axis="y")
        is_subset = len(authors) < len(result.authors)
        title = f"The {len(authors)} authors with the most rows" if is_subset else None
        names = [result.authors[author] for author in authors]
        figure.legend(lines, names, loc="outside upper center", ncols=4, title=title)
        figure.supylabel("Share of the author's rows", size=9.5)
        return export(figure, "The distribution of each feature, by author")


def draw_trade_off[T](result: ObfuscationStudy, export: FigureExporter[T]) -> T:
    """Draw each rewrite's drop in F1, beside its BLEU and cosine."""
    scores, positions = result.scores, range(len(result.scores))
    panels = {"Drop in F1": [score.drop for score in scores]}
    panels["BLEU"] = [score.bleu for score in scores]
    if cosines := [score.cosine.mean for score in scores if score.cosine]:
        panels["Cosine"] = cosines
    colours = {kind: get_series_colour(index) for index, kind in enumerate(_KIND_LABELS)}
    with open_figure(WIDTH, 0.23 * len(scores) + 1.1, layout="constrained") as figure:
        panel_axes = figure.subplots(1, len(panels), sharey=True, gridspec_kw={"wspace": 0.1})
        for axes, (title, values) in zip(panel_axes, panels.items(), strict=True):
            axes.barh(positions, values, 0.66, color=[colours[score.kind] for score in scores])
            axes.set_title(title)
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
        drops, margins = panels["Drop in F1"], [score.margin for score in scores]
        panel_axes[0].errorbar(
            drops, positions, xerr=margins, fmt="none", color=TEXT_COLOUR, lw=0.7
        )
        for axes, upper_limit in zip(panel_axes[1:], (100, 1), strict=False):
            axes.set_xlim(right=upper_limit)
        panel_axes[0].set_yticks(positions, [score.name for score in scores], size=8.5)
        panel_axes[0].set_ylim(max(len(scores), 1) - 0.4, -0.6)
        kinds = dict.fromkeys(score.kind for score in scores)
        handles = [Patch(color=colours[kind], label=_KIND_LABELS[kind]) for kind in kinds]
        figure.legend(handles=handles, loc="outside lower center", ncols=len(_KIND_LABELS))
        return export(figure, "Each rewrite's drop in F1, and its likeness to the original")
