"""A heat map that is sized to show every label in full."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from matplotlib.patches import Rectangle

from quillprint.reports.figures import (
    BORDER_COLOUR,
    PALETTE,
    TEXT_COLOUR,
    FigureExporter,
    open_figure,
    sanitize_label,
)
from quillprint.runtime.arrays import Floats

_ROW_HEIGHT, _MAX_COLUMN_WIDTH, _TARGET_WIDTH, _CHARACTER_WIDTH = 0.26, 0.8, 6.0, 0.085  # inches
_ROTATED_LABELS: dict[str, Any] = {"rotation": 50, "ha": "left", "rotation_mode": "anchor"}


def draw_heat_map[Exported](
    values: Floats,
    row_labels: Sequence[str],
    column_labels: Sequence[str],
    *,
    cells: Sequence[Sequence[str]],
    description: str,
    export: FigureExporter[Exported],
) -> Exported:
    """Export a figure that shades each cell by ``values`` (0 to 1) and prints ``cells`` in it."""
    row_count, column_count = len(row_labels), len(column_labels)
    column_width = max(min(_MAX_COLUMN_WIDTH, _TARGET_WIDTH / column_count), _ROW_HEIGHT)
    with open_figure(column_width * column_count, _ROW_HEIGHT * row_count) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        for row, column in zip(*np.nonzero(values >= 0.005), strict=True):
            corner, alpha = (column - 0.5, row - 0.5), 0.06 + 0.54 * float(values[row, column])
            axes.add_patch(Rectangle(corner, 1, 1, color=PALETTE[0], alpha=alpha, linewidth=0))
            axes.text(
                column, row, cells[row][column], ha="center", va="center", size=8, color=TEXT_COLOUR
            )
        axes.hlines(
            np.arange(row_count + 1) - 0.5, -0.5, column_count - 0.5, BORDER_COLOUR, linewidth=0.5
        )
        axes.set(xlim=(-0.5, column_count - 0.5), ylim=(row_count - 0.5, -0.5))
        axes.set_yticks(range(row_count), [*map(sanitize_label, row_labels)])
        axes.xaxis.tick_top()
        labels_overflow = max(map(len, column_labels)) * _CHARACTER_WIDTH > column_width
        label_style = _ROTATED_LABELS if labels_overflow else {}
        axes.set_xticks(range(column_count), [*map(sanitize_label, column_labels)], **label_style)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        return export(figure, description)
