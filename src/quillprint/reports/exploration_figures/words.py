"""Figures with a row for each word or group: PCA loadings, Zeta, and the rates of one word."""

from collections.abc import Sequence

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from quillprint.exploration.concordance import Concordance
from quillprint.exploration.result import Exploration
from quillprint.exploration.zeta import Contrast
from quillprint.reports import exploration_wording as wording
from quillprint.reports.exploration_figures.group_styles import GroupStyles, add_legend
from quillprint.reports.exploration_figures.label_placement import estimate_text_width
from quillprint.reports.figures import BORDER_COLOUR, PALETTE

_ROW_HEIGHT, _PANEL_WIDTH = 0.19, 2.3  # inches
_FONT_SIZE = 9
_LOADINGS_PER_SIGN, _MAX_MARKERS, _MAX_GROUPS = 12, 20, 60


def draw_loadings(figure: Figure, result: Exploration) -> None:
    """Draw the highest and the lowest loadings of each component."""
    pca, selections = result.pca, []
    for loadings in pca.loadings.T:
        order = np.argsort(-loadings, kind="stable")
        middle = slice(_LOADINGS_PER_SIGN, max(len(order) - _LOADINGS_PER_SIGN, _LOADINGS_PER_SIGN))
        selections.append(np.delete(order, middle))
    labels = [
        [wording.format_feature(result, pca.features[i]) for i in rows] for rows in selections
    ]
    for component, axes in enumerate(_create_panels(figure, labels)):
        loadings = pca.loadings[selections[component], component]
        colours = [PALETTE[int(loading < 0)] for loading in loadings]
        axes.barh(range(len(loadings)), loadings, height=0.66, color=colours)
        axes.set(xlabel="Loading", title=f"Component {component + 1} ({pca.shares[component]:.1%})")


def draw_zeta(figure: Figure, result: Exploration, zeta: Contrast) -> None:
    """Draw, for each side's marker words, the percentage of both sides' segments that have them."""
    styles, marker_lists = GroupStyles(result), [side.markers[:_MAX_MARKERS] for side in zeta.sides]
    names = [wording.get_side_name(side) for side in zeta.sides]
    panels = _create_panels(figure, [[marker.word for marker in row] for row in marker_lists])
    for index, (axes, markers) in enumerate(zip(panels, marker_lists, strict=True)):
        percentages = 100 * np.array([[m.own for m in markers], [m.other for m in markers]])
        rows = np.arange(len(markers))
        axes.hlines(rows, *percentages, color=BORDER_COLOUR, linewidth=2.5)
        for side, values in zip(zeta.sides, percentages[:: -1 if index else 1], strict=True):
            axes.plot(values, rows, clip_on=False, **styles.get_marker_style(side.group))
        axes.set(xlim=(-4, 102), xticks=range(0, 101, 25), xlabel="Segments with the word (%)")
        axes.set_title(f"Preferred by {names[index]}")
    add_legend(
        panels[0],
        panels[0].lines,
        names,
        title=f"Craig's Zeta, on segments of {zeta.segment_size:,} words",
        bbox_to_anchor=(0, -0.55 / figure.get_figheight()),
        ncols=2,
        alignment="left",
    )
    title = panels[0].get_title("left")
    if estimate_text_width(title, 10.5) > 72 * _PANEL_WIDTH + 40:
        panels[0].set_title(title, pad=22)  # above the second panel's title


def draw_word_rates(figure: Figure, result: Exploration, concordance: Concordance) -> None:
    """Draw each group's rate of the word."""
    styles, frequencies = GroupStyles(result), concordance.groups[:_MAX_GROUPS]
    labels = [wording.get_group_name(result, item.group) for item in frequencies]
    (axes,) = _create_panels(figure, [labels], width=2 * _PANEL_WIDTH)
    colours = [styles.get_colour(item.group) for item in frequencies]
    bars = axes.barh(range(len(labels)), [item.rate for item in frequencies], 0.66, color=colours)
    values = [f"{item.rate:,.1f} ({item.uses:,})" for item in frequencies]
    axes.bar_label(bars, values, padding=4, size=8)
    axes.set(xlim=(0, 1.2 * frequencies[0].rate or 1), title=f"“{concordance.word}”")
    suffix = f", the highest {len(labels)}" if len(labels) < len(concordance.groups) else ""
    axes.set_xlabel(f"Uses per 10,000 words (total uses in brackets){suffix}")


def _create_panels(
    figure: Figure, panel_labels: Sequence[Sequence[str]], width: float = _PANEL_WIDTH
) -> list[Axes]:
    """Return axes side by side, each ``width`` inches wide, with its row labels on the left."""
    row_count = max(*map(len, panel_labels), 1)
    figure.set_size_inches(width, _ROW_HEIGHT * row_count + 0.1)
    panels: list[Axes] = []
    left = 0.0
    for labels in panel_labels:
        label_width = max((estimate_text_width(label, _FONT_SIZE) for label in labels), default=0)
        left += (label_width / 72 + 0.4 + width) / width if panels else 0
        axes = figure.add_axes((left, 0, 1, 1), yticks=[], ylim=(row_count - 0.3, -0.7))
        axes.spines["left"].set_visible(False)
        for row, label in enumerate(labels):
            text = axes.text(-0.05 / width, row, label, size=_FONT_SIZE, ha="right", va="center")
            text.set_transform(axes.get_yaxis_transform())
        panels.append(axes)
    return panels
