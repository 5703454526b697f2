"""Array type aliases, and index arithmetic for ragged arrays.

A ragged array stores its rows consecutively. Row ``i`` is ``array[offsets[i]:offsets[i + 1]]``.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Hashes = NDArray[np.uint64]


def compute_offsets(lengths: ArrayLike) -> Ints:
    """Return the offsets (n_rows + 1,) of rows with these ``lengths``."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def compute_row_indices(offsets: Ints) -> Ints:
    """Return the row index of each element."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def concatenate_ranges(starts: Ints, ends: Ints) -> Ints:
    """Return the concatenation of ``arange(start, end)`` for each of ``starts`` and ``ends``."""
    offsets = compute_offsets(ends - starts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)


def find_split_points(offsets: Ints, size: int, max_length: int) -> Ints:
    """Return the offsets that split each row longer than ``max_length`` every ``size`` elements."""
    lengths = np.diff(offsets)
    split_counts = np.where(lengths > max_length, (lengths - 1) // size, 0)
    return np.repeat(offsets[:-1], split_counts) + size * concatenate_ranges(
        np.ones_like(split_counts), split_counts + 1
    )


def split_into_batches(offsets: Ints, size: int) -> list[tuple[int, int]]:
    """Group whole rows into (start, end) row ranges of about ``size`` elements each."""
    inner_boundaries = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    boundaries = np.unique(np.concatenate([[0], inner_boundaries, [len(offsets) - 1]])).tolist()
    return list(pairwise(boundaries)) or [(0, 0)]
