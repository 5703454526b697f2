"""The network of each text's nearest neighbours (Eder 2017)."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Floats

EdgeWeights = Counter[tuple[int, int]]

_NEIGHBOUR_WEIGHTS = (3, 2, 1)


@dataclass(frozen=True)
class Edge:
    """An undirected edge between two text indices. Both texts contribute to its ``weight``."""

    source: int
    target: int
    weight: int


def weigh_nearest_neighbours(distances: Floats) -> EdgeWeights:
    """Add 3 to the edge from each text to its nearest neighbour, 2 to the next, and then 1."""
    weights = EdgeWeights()
    for text, row in enumerate(distances):
        remaining = row.copy()
        remaining[text] = np.inf
        for weight in _NEIGHBOUR_WEIGHTS[: len(row) - 1]:
            nearest = int(remaining.argmin())
            weights[min(text, nearest), max(text, nearest)] += weight
            remaining[nearest] = np.inf
    return weights


def build_edges(weights: EdgeWeights) -> tuple[Edge, ...]:
    """Return the edges of ``weights``, sorted by their text indices."""
    return tuple(Edge(*pair, weight) for pair, weight in sorted(weights.items()))
