"""Hierarchical cluster trees, and their majority-rule consensus (Eder 2013).

A *split* is the division of the texts that cutting one branch gives. It is stored as the bitset of
its smaller side.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.cluster.hierarchy import leaves_list, linkage
lazy from scipy.spatial.distance import squareform

from quillprint.runtime.arrays import Floats

# Option value -> (SciPy's method, the power of the distances that it is given), where these differ.
# stylo's default is R's ward.D, which applies Ward's update to distances and not to their squares.
_SCIPY_LINKAGES = {"ward": ("ward", 0.5), "ward-d2": ("ward", 1), "mcquitty": ("weighted", 1)}


@dataclass(frozen=True)
class Tree:
    """A dendrogram. The texts are nodes 0 to n - 1, and node ``n + i`` joins ``merges[i]``.

    ``heights[i]`` is the height of that merge, and ``order`` lists the leaves from top to bottom.
    """

    merges: tuple[tuple[int, int], ...]
    heights: tuple[float, ...]
    order: tuple[int, ...]


@dataclass(frozen=True)
class Branch:
    """``texts`` that are split from all the others in the fraction ``support`` of the trees."""

    texts: tuple[int, ...]
    support: float


@dataclass(frozen=True)
class Consensus:
    """The ``branches`` of so many ``trees``, smallest first. Each is contiguous in ``order``."""

    trees: int
    branches: tuple[Branch, ...]
    order: tuple[int, ...]


def build_tree(distances: Floats, linkage_name: str) -> Tree:
    """Cluster texts by their ``distances`` (n_texts, n_texts)."""
    method, power = _SCIPY_LINKAGES.get(linkage_name, (linkage_name, 1))
    condensed = squareform(distances, checks=False)
    condensed **= power
    linkage_matrix = linkage(condensed, method)
    merges = tuple((left, right) for left, right in linkage_matrix[:, :2].astype(int).tolist())
    heights = tuple((linkage_matrix[:, 2] ** (1 / power)).tolist())
    return Tree(merges, heights, tuple(leaves_list(linkage_matrix).tolist()))


def find_splits(tree: Tree) -> set[int]:
    """Return the splits of ``tree`` that have two or more texts on each side."""
    text_count = len(tree.order)
    nodes = [1 << text for text in range(text_count)]
    for left, right in tree.merges:
        nodes.append(nodes[left] | nodes[right])
    splits = {
        min(node, node ^ nodes[-1], key=lambda side: (side.bit_count(), side))
        for node in nodes[text_count:]
    }
    return {split for split in splits if split.bit_count() > 1}


def to_bitset(indices: Iterable[int]) -> int:
    """Return the integer whose set bits are ``indices``."""
    return sum(1 << index for index in indices)


def find_consensus(trees: Sequence[Tree], min_support: float, order: Sequence[int]) -> Consensus:
    """Keep the splits of more than half of ``trees``, and of at least ``min_support`` of them.

    The leaves follow ``order`` as closely as the branches allow.
    """
    split_counts = Counter(split for tree in trees for split in find_splits(tree))
    branches = [
        Branch(_from_bitset(split), count / len(trees))
        for split, count in split_counts.items()
        if 2 * count > len(trees) and count / len(trees) >= min_support
    ]
    branches.sort(key=lambda branch: (len(branch.texts), branch.texts))
    return Consensus(len(trees), tuple(branches), _order_leaves(branches, order))


def _from_bitset(bitset: int) -> tuple[int, ...]:
    packed = np.frombuffer(bitset.to_bytes(bitset.bit_length() // 8 + 1, "little"), dtype=np.uint8)
    return tuple(np.flatnonzero(np.unpackbits(packed, bitorder="little")).tolist())


def _order_leaves(branches: Sequence[Branch], order: Sequence[int]) -> tuple[int, ...]:
    positions = {text: position for position, text in enumerate(order)}
    paths: dict[int, list[int]] = {text: [] for text in order}
    for branch in reversed(branches):
        first_position = min(positions[text] for text in branch.texts)
        for text in branch.texts:
            paths[text].append(first_position)
    return tuple(sorted(order, key=lambda text: [*paths[text], positions[text]]))
