"""Each group's colour and marker, which are the same in every figure."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.cm import ScalarMappable
lazy from matplotlib.lines import Line2D

from quillprint.exploration.result import Exploration
from quillprint.reports import exploration_wording as wording
from quillprint.reports.figures import MARKERS, MUTED_COLOUR, PALETTE, get_series_colour
from quillprint.runtime.arrays import Floats

_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_MAX_LEGEND_ENTRIES = len(PALETTE) * len(MARKERS)  # beyond this, the combinations repeat
_LEGEND_LINE_LENGTH = 84  # characters
_MAX_VECTOR_MARKERS = 1000  # a browser takes seconds to draw more


class GroupStyles:
    """Many numeric groups, such as years, share a colour scale. Unlabelled texts are rings."""

    def __init__(self, result: Exploration) -> None:
        self.result = result
        names = [group.name for group in result.groups]
        self._styles: dict[str | None, tuple[Any, str]] = {
            name: (get_series_colour(index), MARKERS[index % len(MARKERS)])
            for index, name in enumerate(names)
        }
        self._colour_scale = None
        if len(names) > len(PALETTE) and all(map(_NUMBER.fullmatch, names)):
            self._colour_scale = ScalarMappable(cmap="viridis")
            colours = self._colour_scale.to_rgba(np.array(list(map(float, names))))
            self._styles = {
                name: (tuple(rgba), "o") for name, rgba in zip(names, colours, strict=True)
            }

    @property
    def has_legend(self) -> bool:
        """Whether a legend identifies each group."""
        return not self._colour_scale and 0 < len(self._styles) <= _MAX_LEGEND_ENTRIES

    def get_colour(self, group: str | None) -> Any:
        """Return the Matplotlib colour of ``group``."""
        return self._styles[group][0] if group in self._styles else MUTED_COLOUR

    def get_marker_style(self, group: str | None) -> dict[str, Any]:
        """Return the keywords of ``Axes.plot`` for ``group``."""
        fill, marker = self._styles.get(group, ("none", "o"))
        edge = {"markeredgecolor": self.get_colour(group), "markeredgewidth": 0.9}
        return {"linestyle": "", "marker": marker, "markerfacecolor": fill, **edge}

    def draw_markers(self, axes: Axes, rows: Sequence[int], points: Floats, **style: Any) -> None:
        """Draw the marker of text ``rows[i]`` at ``points[i]``. ``style`` overrides the group's."""
        groups, indices_by_style = [self.result.texts[row].group for row in rows], defaultdict(list)
        for index, group in enumerate(groups):
            indices_by_style[self._styles.get(group)].append(index)
        style |= {"rasterized": len(rows) > _MAX_VECTOR_MARKERS, "clip_on": False}
        for indices in indices_by_style.values():
            axes.plot(*points[indices].T, **self.get_marker_style(groups[indices[0]]) | style)

    def draw_legend(self, axes: Axes, offset: float) -> None:
        """Draw a legend or a colour bar, ``offset`` inches below the figure."""
        width, height = axes.figure.get_size_inches()  # type: ignore[union-attr]
        if scale := self._colour_scale:
            inset = axes.inset_axes((0, -(offset + 0.2) / height, min(3 / width, 1), 0.1 / height))
            label = wording.get_group_column(self.result)
            colour_bar = axes.figure.colorbar(scale, inset, orientation="horizontal", label=label)
            colour_bar.formatter.set_useOffset(False)  # type: ignore[attr-defined]
        elif self.has_legend:
            groups = [*self._styles, *{None} & {text.group for text in self.result.texts}]
            names = [wording.get_group_name(self.result, group) for group in groups]
            add_legend(
                axes,
                [Line2D([], [], **self.get_marker_style(group)) for group in groups],
                names,
                bbox_to_anchor=(0, -offset / height),
                ncols=max(_LEGEND_LINE_LENGTH // (max(map(len, names)) + 5), 1),
                fontsize=8.5,
                columnspacing=1.4,
            )


def add_legend(axes: Axes, handles: Sequence[Line2D], labels: list[str], **options: Any) -> None:
    """Add a compact legend that shows all ``labels``: Matplotlib hides those that start with _."""
    options |= {"loc": "upper left", "borderaxespad": 0, "borderpad": 0, "handlelength": 1}
    legend = axes.legend(handles, ["-"] * len(labels), **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
