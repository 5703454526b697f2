"""Distances between dense tables of the most frequent features: the Delta family and others.

Frequencies are percentages, with the most frequent feature first. Each distance takes tables of
shapes (n_left, n_features) and (n_right, n_features), and returns (n_left, n_right). It gives the
same value as R's stylo, constant factors included.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.spatial.distance import cdist

from quillprint.runtime.arrays import Array, Floats, Ints
from quillprint.runtime.kernels import fastmath_kernel
from quillprint.runtime.parallel import parallel_map
from quillprint.scoring.registry import SCORERS

_BLOCK_ROWS = 400
_CACHED_ROWS = 32  # rows that fit the processor's cache


@dataclass(frozen=True)
class ZScaler:
    """Standardizes the ``columns`` columns. A constant column has no z-score and is dropped."""

    columns: Ints
    means: Floats
    stds: Floats

    def transform(self, frequencies: Floats) -> Floats:
        return (frequencies[:, self.columns] - self.means) / self.stds


def fit_scaler(frequencies: Floats | csr_array) -> ZScaler:
    """Fit each column's mean and sample standard deviation (``StandardScaler`` has no ddof)."""
    row_count = frequencies.shape[0]
    means = frequencies.sum(axis=0) / row_count
    sums_of_squares = (frequencies * frequencies).sum(axis=0) - row_count * means**2
    variances = sums_of_squares / max(row_count - 1, 1)
    columns = np.flatnonzero(variances > 1e-12 * means**2)
    return ZScaler(columns, means[columns], np.sqrt(variances[columns]))


def compute_distance_matrix(frequencies: Floats, method: str) -> Floats:
    """Return the symmetric matrix of distances between all rows, standardized over all rows."""
    entry = SCORERS[method]
    compute_distances = entry.load_function("frequency_distance")
    points = fit_scaler(frequencies).transform(frequencies) if entry.uses_z_scores else frequencies
    matrix = np.empty((len(points), len(points)))

    def fill_block(start: int) -> None:  # computes the upper triangle only, and mirrors it in place
        rows = slice(start, start + _BLOCK_ROWS)
        block = compute_distances(points[rows], points[start:])
        upper = np.triu(block[:, :_BLOCK_ROWS], 1)
        block[:, :_BLOCK_ROWS] = upper + upper.T
        matrix[rows, start:], matrix[start:, rows] = block, block.T

    list(parallel_map(fill_block, range(0, len(points), _BLOCK_ROWS)))
    return matrix


def compute_manhattan(left: Floats, right: Floats) -> Floats:
    distances = np.empty((len(left), len(right)))
    left, right = (
        np.require(table, float, ["C", "W"]).reshape(len(table), left.shape[1])
        for table in (left, right)
    )
    _fill_manhattan(left, right, distances)
    return distances


@fastmath_kernel
def _fill_manhattan(left: Array, right: Array, distances: Array) -> None:
    for start in range(0, len(right), _CACHED_ROWS):
        for left_index in range(len(left)):
            for right_index in range(start, min(start + _CACHED_ROWS, len(right))):
                left_row, right_row, total = left[left_index], right[right_index], 0.0
                for column in range(len(left_row)):
                    total += abs(left_row[column] - right_row[column])
                distances[left_index, right_index] = total


def compute_euclidean(left: Floats, right: Floats) -> Floats:
    return cdist(left, right, "euclidean")


def compute_burrows_delta(left: Floats, right: Floats) -> Floats:
    return compute_manhattan(left, right) / max(left.shape[1], 1)


def compute_eder_delta(left: Floats, right: Floats) -> Floats:
    rank_weights = np.arange(left.shape[1] + 1, 1, -1) / max(left.shape[1], 1)
    return compute_manhattan(left * rank_weights, right * rank_weights)


def compute_argamon_delta(left: Floats, right: Floats) -> Floats:
    return compute_euclidean(left, right) / max(left.shape[1], 1)


def compute_simple_delta(left: Floats, right: Floats) -> Floats:
    return compute_manhattan(np.sqrt(left), np.sqrt(right))


def compute_cosine(left: Floats, right: Floats) -> Floats:
    """Return 1 - cosine similarity, which is 1 for a zero vector."""
    norms = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
    return np.maximum(1 - left @ right.T / np.where(norms > 0, norms, 1), 0)


def compute_min_max(left: Floats, right: Floats) -> Floats:
    """Return 1 - sum(minima) / sum(maxima). The two sums differ by the Manhattan distance."""
    manhattan = compute_manhattan(left, right)
    totals = np.add.outer(left.sum(axis=1), right.sum(axis=1))
    return 2 * manhattan / np.maximum(totals + manhattan, 1e-300)


def compute_canberra(left: Floats, right: Floats) -> Floats:
    """Return R's Canberra distance, which is scaled up for the features that both rows lack."""
    absent_counts = (left == 0).astype(float) @ (right == 0).astype(float).T
    feature_count = left.shape[1]
    distances = cdist(left, right, "canberra")
    return distances * feature_count / np.maximum(feature_count - absent_counts, 1)
