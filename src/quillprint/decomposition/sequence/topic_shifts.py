"""Lexical cohesion. A change of author is more probable at a topic shift, which proves none."""

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets, concatenate_ranges
from quillprint.runtime.kernels import kernel

CONCENTRATION = 1000.0  # of the Dirichlet prior on a segment's word distribution
_MAX_SEGMENT_ROWS = 80
_CONTEXT_WORDS, _BASELINE_POSITION_COUNT = 150, 300


def compute_topic_shift_posteriors(counts: csr_array, prior_odds: Floats) -> Floats:
    """Return the probability that a topic segment starts at each row of ``counts``.

    This is Eisenstein and Barzilay's (2008) model, in which each segment has its own word
    distribution, summed over all segmentations. ``prior_odds`` are each row's odds of starting one.
    """
    weights = counts.sum(axis=0) ** 0.5
    pseudocounts = CONCENTRATION * weights / max(weights.sum(), 1)
    scores = _score_segments(
        counts.indptr, counts.indices, counts.data, pseudocounts, _MAX_SEGMENT_ROWS
    )
    scores += np.log(prior_odds)[:, None]
    row_count = len(prior_odds)
    forward, backward = np.zeros(row_count + 1), np.zeros(row_count + 1)
    for stop in range(1, row_count + 1):
        starts = np.arange(max(stop - _MAX_SEGMENT_ROWS, 0), stop)
        forward[stop] = np.logaddexp.reduce(forward[starts] + scores[starts, stop - starts - 1])
        start = row_count - stop
        following = backward[start + 1 : start + 1 + _MAX_SEGMENT_ROWS]
        backward[start] = np.logaddexp.reduce(scores[start, : len(following)] + following)
    return np.exp(forward + backward - forward[-1])[:-1]


def apply_idf(counts: csr_array) -> csr_array:
    """Return ``counts`` times each column's inverse document frequency, with rows as documents."""
    document_frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return csr_array(counts.multiply(np.log((counts.shape[0] + 1) / (document_frequency + 1))))


def compute_continuity(tfidf: csr_array, word_counts: Ints, rows: Ints) -> Floats:
    """Return the similarity of the vocabulary before and after the start of each of ``rows``.

    It is relative to the mean at evenly spaced positions, so 1 is typical for the document.
    """
    baseline_rows = np.linspace(1, len(word_counts) - 1, _BASELINE_POSITION_COUNT).astype(int)
    positions = np.append(rows, baseline_rows)
    ends = compute_offsets(word_counts)[1:]
    starts = np.searchsorted(ends, ends[positions - 1] - _CONTEXT_WORDS)
    stops = np.minimum(np.searchsorted(ends, ends[positions - 1] + _CONTEXT_WORDS) + 1, len(ends))
    before, after = _sum_ranges(tfidf, starts, positions), _sum_ranges(tfidf, positions, stops)
    products = before.multiply(after).sqrt().sum(axis=1)
    cosines = products / np.sqrt(before.sum(axis=1) * after.sum(axis=1) + 1e-9)
    return (cosines[: len(rows)] + 1e-6) / (cosines[len(rows) :].mean() + 1e-6)


def _sum_ranges(matrix: csr_array, starts: Ints, stops: Ints) -> csr_array:
    rows = concatenate_ranges(starts, stops)
    membership = np.ones(len(rows)), rows, compute_offsets(stops - starts)
    return csr_array(membership, shape=(len(starts), matrix.shape[0])) @ matrix


@kernel
def _score_segments(
    indptr: Array, indices: Array, counts: Array, pseudocounts: Array, max_length: int
) -> Array:
    """Return the log marginal likelihood (n_rows, max_length) by a segment's start and length."""
    row_count, concentration = len(indptr) - 1, pseudocounts.sum()
    scores = np.zeros((row_count, max_length))
    for start in range(row_count):
        word_totals, total, score = pseudocounts.copy(), concentration, 0.0
        for row in range(start, min(start + max_length, row_count)):
            for entry in range(indptr[row], indptr[row + 1]):
                for _ in range(counts[entry]):
                    score += np.log(word_totals[indices[entry]] / total)
                    word_totals[indices[entry]] += 1
                    total += 1
            scores[start, row - start] = score
    return scores
