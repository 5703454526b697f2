"""Figures with a point for each text. If the labels would overlap, numbers refer to a list."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import LineCollection
lazy from matplotlib.figure import Figure

from quillprint.exploration.projections import Projection
from quillprint.exploration.result import Exploration
from quillprint.exploration.zeta import Contrast
from quillprint.reports import exploration_wording as wording
from quillprint.reports.exploration_figures.group_styles import GroupStyles
from quillprint.reports.exploration_figures.label_placement import estimate_text_width, place_labels
from quillprint.reports.figures import MUTED_COLOUR
from quillprint.runtime.arrays import Floats

_MAX_LABELLED_POINTS = 120
_WIDTH, _HEIGHT_RANGE, _MARGIN, _LIST_ROW_HEIGHT = 6.2, (3.2, 5.6), 0.45, 0.155  # inches
_FONT_SIZE, _MAX_LABEL_WIDTH, _MAX_LABEL_DISTANCE, _MAX_NUMBER_DISTANCE = 7.5, 140, 70, 130  # pt
_POINTS_PER_INCH = 72


def draw_pca(figure: Figure, result: Exploration) -> None:
    """Draw the texts on the first two principal components."""
    axes = _draw_projection(figure, result, result.pca, "Component")
    matrix, features = result.signature.settings["pca"], wording.describe_feature_list(result)
    axes.set_title(f"Principal components ({matrix}), {features}", pad=8)


def draw_mds(figure: Figure, result: Exploration) -> None:
    """Draw the multidimensional scaling of the distances."""
    axes = _draw_projection(figure, result, result.mds, "Dimension")
    axes.set_title(f"Scaling of {wording.describe_distance(result)}", pad=8)


def draw_zeta_texts(figure: Figure, result: Exploration, zeta: Contrast) -> None:
    """Draw each text's rates of the two sides' marker words."""
    axes = _draw_scatter(figure, result, zeta.rates, equal_aspect=False)
    xlabel, ylabel = (f"Words that mark {wording.get_side_name(side)} (%)" for side in zeta.sides)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.set_title("Each text's use of the Zeta words", pad=8)


def _draw_projection(
    figure: Figure, result: Exploration, projection: Projection, axis: str
) -> Axes:
    axes = _draw_scatter(figure, result, projection.points, equal_aspect=True)
    x_ratio, y_ratio = [f" ({ratio:.1%})" for ratio in projection.shares or ()] or ("", "")
    axes.set(xlabel=f"{axis} 1{x_ratio}", ylabel=f"{axis} 2{y_ratio}")
    return axes


def _draw_scatter(figure: Figure, result: Exploration, points: Floats, equal_aspect: bool) -> Axes:
    ranges = np.maximum(np.ptp(points, axis=0), 1e-9)
    height = (_WIDTH - 2 * _MARGIN) * ranges[1] / ranges[0] + 2 * _MARGIN if equal_aspect else 4.6
    inches = np.array([_WIDTH, np.clip(height, *_HEIGHT_RANGE)])
    scale = ranges / (inches - 2 * _MARGIN) / _POINTS_PER_INCH  # data units per pt
    scale, axes_size = np.full(2, scale.max()) if equal_aspect else scale, _POINTS_PER_INCH * inches
    lower = (points.min(axis=0) + points.max(axis=0) - axes_size * scale) / 2
    upper = lower + axes_size * scale
    figure.set_size_inches(*inches)
    axes, styles = figure.add_axes((0, 0, 1, 1)), GroupStyles(result)
    axes.set(xlim=(lower[0], upper[0]), ylim=(lower[1], upper[1]))
    is_labelled = len(points) <= _MAX_LABELLED_POINTS
    style = {"markersize": 5.5 if is_labelled else 3, "alpha": 0.9, "zorder": 3}
    styles.draw_markers(axes, range(len(points)), points, **style)
    positions = (points - lower) / scale
    list_height = _draw_labels(axes, styles, positions, axes_size) if is_labelled else 0
    styles.draw_legend(axes, 0.6 + list_height)
    return axes


def _draw_labels(axes: Axes, styles: GroupStyles, points: Floats, axes_size: Floats) -> float:
    """Label ``points``, given in pt, and return the inches that a list takes below the axes."""
    list_height = 0.0
    for labels in _iter_label_variants(styles):
        max_width = max(estimate_text_width(label, _FONT_SIZE) for label in labels)
        if max_width <= _MAX_LABEL_WIDTH:
            is_short = max_width <= estimate_text_width("000", _FONT_SIZE)  # numbers fit no better
            max_distance = _MAX_NUMBER_DISTANCE if is_short else _MAX_LABEL_DISTANCE
            placement = place_labels(points, labels, _FONT_SIZE, axes_size, max_distance)
            if placement.is_collision_free or is_short:
                break
    else:
        labels = [str(position + 1) for position in np.argsort(styles.result.tree.order)]
        placement = place_labels(points, labels, _FONT_SIZE, axes_size, _MAX_NUMBER_DISTANCE)
        list_height = _draw_numbered_list(axes, styles, axes_size)
    in_axes: dict[str, Any] = {"transform": axes.transAxes}
    positions = (placement.anchors + placement.sides * (1, 0.6 * _FONT_SIZE)) / axes_size
    for label, (x, y), side in zip(labels, positions.tolist(), placement.sides[:, 0], strict=True):
        alignment = ("center", "left", "right")[int(side)]
        axes.text(x, y, label, size=_FONT_SIZE, ha=alignment, va="center_baseline", **in_axes)
    needs_leader = np.linalg.norm(placement.anchors - points, axis=1) > 6
    leaders = np.stack([points, placement.anchors], axis=1)[needs_leader] / axes_size
    lines = LineCollection(list(leaders), colors=MUTED_COLOUR, linewidths=0.4, **in_axes)
    axes.add_collection(lines, autolim=False)
    return list_height


def _iter_label_variants(styles: GroupStyles) -> Iterator[list[str]]:
    """Yield the full labels, and then the same without a group prefix that the legend explains."""
    texts = styles.result.texts
    yield [text.label for text in texts]
    labels = [re.sub(f"^{re.escape(text.group or '')}[/_ ](?=.)", "", text.label) for text in texts]
    if styles.has_legend and len(set(labels)) == len(labels):
        yield labels


def _draw_numbered_list(axes: Axes, styles: GroupStyles, axes_size: Floats) -> float:
    """List the labels in the tree's order, as the heat map does. Return the height in inches."""
    order, texts = styles.result.tree.order, styles.result.texts
    labels = [f"{number}. {texts[row].label}" for number, row in enumerate(order, start=1)]
    column_width = max(estimate_text_width(label, _FONT_SIZE) for label in labels) + 20
    row_count = -(-len(labels) // max(int(axes_size[0] // column_width), 1))
    columns, rows = np.divmod(np.arange(len(labels)), row_count)
    depths = _POINTS_PER_INCH * (0.68 + rows * _LIST_ROW_HEIGHT)
    positions = np.column_stack([columns * column_width + 3, -depths])
    styles.draw_markers(axes, order, positions / axes_size, transform=axes.transAxes, markersize=4)
    text_positions = (positions + np.array([7, 0])) / axes_size
    for label, (x, y) in zip(labels, text_positions.tolist(), strict=True):
        axes.text(x, y, label, size=_FONT_SIZE, va="center", transform=axes.transAxes)
    return row_count * _LIST_ROW_HEIGHT + 0.15
