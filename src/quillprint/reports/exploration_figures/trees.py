"""The cluster tree, the consensus tree and the heat map: figures with a row for each text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from quillprint.exploration.result import Exploration
from quillprint.exploration.trees import Consensus
from quillprint.reports import exploration_wording as wording
from quillprint.reports.exploration_figures.group_styles import GroupStyles
from quillprint.reports.figures import MUTED_COLOUR
from quillprint.runtime.arrays import Floats, compute_offsets

_MAX_LABELLED_TREE_ROWS, _MAX_LABELLED_HEAT_MAP_ROWS, _MAX_VECTOR_HEAT_MAP_ROWS = 400, 120, 60
_ROW_HEIGHT, _TREE_WIDTH, _UNLABELLED_TREE_HEIGHT = 0.19, 4.2, 9.0  # inches
_MAX_HEAT_MAP_CELLS = 600  # per side, which is 600 pixels long in a page
_LINE_BREAK = (np.nan, np.nan)  # Matplotlib draws no segment to or from NaN


class _Node(NamedTuple):
    """A node's position, and the ``group`` of its leaves if they all have the same one."""

    x: float
    y: float
    group: str | None


def draw_tree(figure: Figure, result: Exploration) -> None:
    """Draw the dendrogram."""
    styles, tree = GroupStyles(result), result.tree
    axes = _create_tree_axes(figure, styles, tree.order, legend_offset=0.55)
    nodes, lines = _create_leaves(result, tree.order), _TreeLines(styles)
    for children, height in zip(tree.merges, tree.heights, strict=True):
        nodes.append(lines.join_nodes([nodes[child] for child in children], height))
    lines.draw(axes)
    linkage = result.signature.settings["linkage"].capitalize()
    axes.set(xlim=(1.02 * max(tree.heights) or 1, 0), xlabel=f"Height ({linkage} linkage)")
    axes.set_title(wording.describe_distance(result), pad=8)


def draw_consensus(figure: Figure, result: Exploration, consensus: Consensus) -> None:
    """Draw the consensus tree, with each branch's support."""
    styles = GroupStyles(result)
    axes = _create_tree_axes(figure, styles, consensus.order, legend_offset=0.5)
    # The root of the largest subtree that each text is in so far. Smaller branches come first.
    roots, lines = _create_leaves(result, consensus.order), _TreeLines(styles)
    is_labelled = len(roots) <= _MAX_LABELLED_TREE_ROWS
    for branch in consensus.branches:
        children = list({roots[text] for text in branch.texts})
        node = lines.join_nodes(children, max(child.x for child in children) + 1)
        for text in branch.texts:
            roots[text] = node
        if is_labelled:
            support = f"{100 * branch.support:.0f}"
            label = axes.annotate(support, node[:2], (-2, 1), textcoords="offset points")
            label.set(size=7, color=MUTED_COLOUR, ha="right", va="bottom")
    # Among thousands of texts, the lines of those that are in no branch would hide every branch.
    subtrees = {node for node in roots if is_labelled or node.x} or set(roots)
    root = lines.join_nodes(list(subtrees), max(node.x for node in roots) + 1)
    lines.draw(axes)
    axes.set(xlim=(root.x + 0.1, 0), xticks=[])
    axes.spines["bottom"].set_visible(False)
    note = f"Figures: the percentage of {consensus.trees} trees that have the branch"
    note = note if is_labelled else "A text with no line is in no branch"
    axes.set_xlabel(note, loc="left", size=8.5)
    axes.set_title(f"Consensus of {wording.describe_distance(result, all_lists=True)}", pad=8)


def draw_heat_map(figure: Figure, result: Exploration) -> None:
    """Draw the distance matrix in the tree's order."""
    order, styles, count = result.tree.order, GroupStyles(result), len(result.texts)
    is_labelled = count <= _MAX_LABELLED_HEAT_MAP_ROWS
    inches = count * np.clip(5.4 / count, 0.112, 0.3) if is_labelled else 6.0
    figure.set_size_inches(inches, inches)
    axes = figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
    values, cmap = _downsample_distances(result), colormaps["YlGnBu_r"].with_extremes(bad="#999")
    edges, extent = np.arange(count + 1) - 0.5, (-0.5, count - 0.5, count - 0.5, -0.5)
    image: Any = (
        axes.pcolormesh(edges, edges, values, cmap=cmap, edgecolors="face", linewidth=0.3)
        if count <= _MAX_VECTOR_HEAT_MAP_ROWS
        else axes.imshow(values, cmap=cmap, interpolation="nearest", aspect="auto", extent=extent)
    )
    axes.set(xlim=extent[:2], ylim=extent[2:])
    axes.spines[:].set_visible(False)
    labelled_rows = order if is_labelled else ()
    labels = [f"{number}. {result.texts[row].label}" for number, row in enumerate(labelled_rows, 1)]
    _label_rows(axes, styles, order, labels, font_size=8 if count <= 40 else 7, gap=0.08)
    for column in range(len(labels)):
        text = axes.text(column, 1 + 0.04 / inches, str(column + 1), ha="center", va="bottom")
        text.set(
            size=6.5,
            color=MUTED_COLOUR,
            rotation=90 * (count > 32),
            transform=axes.get_xaxis_transform(),
        )
    inset = axes.inset_axes((0, -0.25 / inches, min(3 / inches, 1), 0.1 / inches))
    figure.colorbar(image, inset, orientation="horizontal", label="Distance: darker is nearer")
    styles.draw_legend(axes, 0.8)
    axes.set_title(wording.describe_distance(result), pad=24, y=1)


def _downsample_distances(result: Exploration) -> Floats:
    """Return the distances in the tree's order, averaged over blocks if there are too many."""
    order = np.array(result.tree.order)
    blocks = np.array_split(order, min(len(order), _MAX_HEAT_MAP_CELLS))
    sizes = np.array([len(block) for block in blocks])
    row_sums = np.array([result.distances[block].sum(axis=0)[order] for block in blocks])
    sums = np.add.reduceat(row_sums, compute_offsets(sizes)[:-1], axis=1)
    pair_counts = np.outer(sizes, sizes) - np.diag(sizes)  # no text is paired with itself
    return sums / np.where(pair_counts, pair_counts, np.nan)


class _TreeLines:
    """The lines of a tree. A subtree whose texts are all of one group has that group's colour."""

    def __init__(self, styles: GroupStyles) -> None:
        self._styles = styles
        self._vertices: dict[Any, list[tuple[float, float]]] = defaultdict(list)  # by colour

    def join_nodes(self, children: list[_Node], x: float) -> _Node:
        """Add the lines to a parent of ``children`` at ``x``, and return that parent."""
        children = sorted(children, key=lambda child: child.y)
        groups, get_colour = {child.group for child in children}, self._styles.get_colour
        top, bottom = children[0].y, children[-1].y
        parent = _Node(x, (top + bottom) / 2, groups.pop() if len(groups) == 1 else None)
        self._vertices[get_colour(parent.group)] += [(x, top), (x, bottom), _LINE_BREAK]
        for child in children:
            self._vertices[get_colour(child.group)] += [(x, child.y), child[:2], _LINE_BREAK]
        return parent

    def draw(self, axes: Axes) -> None:
        """Draw the lines, the coloured ones on top."""
        width = 1.2 if len(self._styles.result.texts) <= _MAX_LABELLED_TREE_ROWS else 0.4
        for colour, vertices in sorted(
            self._vertices.items(), key=lambda item: item[0] != MUTED_COLOUR
        ):
            style = {"color": colour, "linewidth": width, "solid_capstyle": "round", "zorder": 1}
            axes.plot(*np.transpose(vertices), clip_on=False, **style)


def _create_leaves(result: Exploration, order: Sequence[int]) -> list[_Node]:
    rows = np.argsort(order).tolist()
    return [_Node(0, y, text.group) for y, text in zip(rows, result.texts, strict=True)]


def _create_tree_axes(
    figure: Figure, styles: GroupStyles, order: Sequence[int], legend_offset: float
) -> Axes:
    is_labelled = len(order) <= _MAX_LABELLED_TREE_ROWS
    height = _ROW_HEIGHT * len(order) if is_labelled else _UNLABELLED_TREE_HEIGHT
    figure.set_size_inches(_TREE_WIDTH, height)
    axes = figure.add_axes((0, 0, 1, 1), yticks=[], ylim=(len(order) - 0.2, -0.6))
    axes.spines["left"].set_visible(False)
    labels = [styles.result.texts[row].label for row in order] if is_labelled else []
    _label_rows(axes, styles, order, labels, font_size=9, gap=0)
    styles.draw_legend(axes, legend_offset)
    return axes


def _label_rows(
    axes: Axes,
    styles: GroupStyles,
    order: Sequence[int],
    labels: list[str],
    font_size: int,
    gap: float,
) -> None:
    """Draw each row's marker and any ``labels``, ``gap`` inches to the right of ``axes``."""
    transform, width = axes.get_yaxis_transform(), axes.bbox.width / axes.figure.dpi
    points = np.column_stack([np.full(len(order), 1 + gap / width), np.arange(len(order))])
    # Unlabelled rows are so close that ordinary markers would cover each other.
    row_height = 72 * axes.bbox.height / axes.figure.dpi / len(order)
    stripe = {"marker": "_", "markersize": 7, "markeredgewidth": row_height, "snap": False}
    style = {"markersize": font_size / 2} if labels else stripe
    styles.draw_markers(axes, order, points, transform=transform, **style)
    label_x = 1 + (gap + 0.1) / width
    for row, label in enumerate(labels):
        axes.text(label_x, row, label, transform=transform, va="center", size=font_size)
