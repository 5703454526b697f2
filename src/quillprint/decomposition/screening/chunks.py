"""Chunks of consecutive rows, and sums over ranges of them."""

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.features.counting import sum_rows
from quillprint.runtime.arrays import Floats, Ints, compute_offsets, compute_row_indices

_MAX_PARAGRAPH_WORDS = 120  # a longer paragraph may be split between rows


def split_into_chunks(document: SegmentedDocument, min_words: float) -> Ints:
    """Return the row offsets of chunks of at least ``min_words``, at paragraph starts if possible.

    The last chunk may be shorter.
    """
    word_offsets, row_count = compute_offsets(document.word_counts), document.row_count
    paragraph_starts = np.append(np.flatnonzero(document.starts_paragraph), row_count)
    tolerance = max(_MAX_PARAGRAPH_WORDS, min_words / 2)
    offsets = [0]
    while offsets[-1] < row_count:
        start = word_offsets[offsets[-1]]
        earliest = min(int(np.searchsorted(word_offsets, start + min_words)), row_count)
        stop = int(paragraph_starts[np.searchsorted(paragraph_starts, earliest)])
        if word_offsets[stop] - start > max(min_words, tolerance) + tolerance:
            stop = int(np.searchsorted(word_offsets, start + max(min_words, tolerance)))
        offsets.append(stop)
    return np.array(offsets)


def sum_chunks(counts: csr_array, offsets: Ints) -> csr_array:
    """Return the sum of the rows ``offsets[i]:offsets[i + 1]`` of ``counts`` for each ``i``."""
    return sum_rows(counts, compute_row_indices(offsets), len(offsets) - 1)


def build_summed_area_table(matrix: Floats) -> Floats:
    """Return ``table`` with ``table[i, j] == matrix[:i, :j].sum()``."""
    table = np.zeros((len(matrix) + 1, len(matrix) + 1))
    table[1:, 1:] = matrix.cumsum(axis=0, dtype=float).cumsum(axis=1)
    return table


def sum_diagonal_blocks(table: Floats, starts: Ints, stops: Ints) -> Floats:
    """Return each ``matrix[start:stop, start:stop].sum()`` from a symmetric matrix's ``table``."""
    diagonal = table.diagonal()
    return diagonal[stops] + diagonal[starts] - 2 * table[starts, stops]
