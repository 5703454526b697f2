"""Each author's log-likelihood of a text, as linear weights on its n-gram counts.

Both models have weights only for the n-grams that an author has used, so the weights are as sparse
as the counts, and scoring is one matrix product.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Counts, Stream, hash_ngrams_at
from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets
from quillprint.runtime.kernels import kernel

# The columns of the Kneser-Ney kernel's table of n-grams.
_COUNT, _CONTEXT_TOTAL, _CONTEXT_TYPES, _PROBABILITY = range(4)


@dataclass(frozen=True)
class LikelihoodModel:
    """``weights`` (n_ngrams, n_authors) apply to counts, or to their presence if ``is_binary``.

    ``symbol_intercepts`` is what any symbol adds to each author's log-likelihood.
    """

    weights: csr_array
    symbol_intercepts: Floats
    is_binary: bool

    def compute_log_likelihoods(self, counts: csr_array, symbol_counts: Ints) -> Floats:
        """Return means per symbol (n_texts, n_authors), up to a term common to all authors."""
        if counts.shape[1] != self.weights.shape[0]:
            raise ValueError(f"{self.weights.shape[0]} weights for {counts.shape[1]} n-grams")
        totals = np.zeros((counts.shape[0], self.weights.shape[1]))
        rows = counts.indptr, counts.indices, counts.data
        weights = self.weights.indptr, self.weights.indices, np.asarray(self.weights.data, "f4")
        _add_weights(rows, weights, self.is_binary, totals)
        return totals / np.maximum(symbol_counts, 1)[:, None] + self.symbol_intercepts


def binarize_counts(counts: csr_array) -> csr_array:
    return _replace_data(counts, np.ones_like(counts.data))


def fit_binary_naive_bayes(counts: csr_array, smoothing: float) -> LikelihoodModel:
    """Fit on chunk counts (n_authors, n_ngrams), smoothed in proportion to each author's total."""
    # The method ``sum`` would first sort the indices.
    totals = np.maximum(np.diff(compute_offsets(counts.data)[counts.indptr]), 1)
    scales = (totals.mean() / totals / smoothing).astype(np.float32)
    weights = np.log(1 + counts.data.astype(np.float32) * np.repeat(scales, np.diff(counts.indptr)))
    weight_matrix = _replace_data(counts, weights).T.tocsr()
    return LikelihoodModel(weight_matrix, np.zeros(len(totals)), is_binary=True)


class KneserNey:
    """Fits interpolated Kneser-Ney language models over all orders of one stream's ``counts``.

    Under such a model an n-gram changes a text's log-probability twice: by what it adds to the
    lower order's estimate and, as the context of the next symbol, by its back-off weight.
    ``discount`` and ``strength`` are the parameters of the Pitman-Yor form of the smoothing.
    """

    def __init__(
        self, stream: Stream, counts: Counts, discount: float = 0.9, strength: float = 1.0
    ) -> None:
        self._smoothing = discount, strength
        starts, orders = counts.first_positions, counts.ngram_orders
        # The empty n-gram has no column, so its index is -1: the last row of the kernel's table.
        prefixes = counts.vocabulary.find(hash_ngrams_at(stream.symbols, starts, orders - 1))
        suffixes = counts.vocabulary.find(hash_ngrams_at(stream.symbols, starts + 1, orders - 1))
        self._ngram_links = orders, prefixes, suffixes
        self._max_order = counts.vocabulary.orders[1]
        self._uniform_probability = 1 / max(int((orders == 1).sum()), 1)

    def fit(self, counts: csr_array) -> LikelihoodModel:
        """Fit one model for each row of ``counts`` (n_authors, n_ngrams)."""
        weights, intercepts = np.empty(counts.nnz, dtype=np.float32), np.empty(counts.shape[0])
        table = np.zeros((counts.shape[1] + 1, 4), dtype=np.float32)
        for author in range(counts.shape[0]):
            entries = slice(counts.indptr[author], counts.indptr[author + 1])
            intercepts[author] = _fill_kneser_ney_weights(
                counts.indices[entries],
                counts.data[entries],
                self._ngram_links,
                self._max_order,
                self._uniform_probability,
                self._smoothing,
                table,
                weights[entries],
            )
        weight_matrix = _replace_data(counts, weights).T.tocsr()
        return LikelihoodModel(weight_matrix, intercepts, is_binary=False)


def _replace_data(matrix: csr_array, data: Array) -> csr_array:
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


@kernel
def _add_weights(
    rows: tuple[Array, Array, Array],
    weights: tuple[Array, Array, Array],
    is_binary: bool,
    totals: Array,
) -> None:
    (offsets, ngrams, counts), (weight_offsets, authors, values) = rows, weights
    for row in range(len(totals)):
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            ngram, count = np.uint32(ngrams[entry]), 1.0 if is_binary else counts[entry]
            start, stop = weight_offsets[ngram], weight_offsets[ngram + np.uint32(1)]
            for index in range(np.uint64(start), np.uint64(stop)):
                totals[row, np.uint32(authors[index])] += count * values[index]


@kernel
def _fill_kneser_ney_weights(
    ngrams: Array,
    counts: Array,
    ngram_links: tuple[Array, Array, Array],
    max_order: int,
    uniform_probability: float,
    smoothing: tuple[float, float],
    table: Array,
    weights: Array,
) -> float:
    """Fill one author's ``weights``, and return their intercept. ``table`` is left as zeros."""
    (orders, prefixes, suffixes), (discount, strength) = ngram_links, smoothing
    for entry, ngram in enumerate(ngrams):
        if orders[ngram] == max_order:
            table[ngram, _COUNT] = counts[entry]
        table[suffixes[ngram], _COUNT] += 1  # lower orders use continuation counts
    for ngram in ngrams:
        table[prefixes[ngram], _CONTEXT_TOTAL] += table[ngram, _COUNT]
        table[prefixes[ngram], _CONTEXT_TYPES] += table[ngram, _COUNT] > 0
    table[-1, _PROBABILITY] = uniform_probability
    for order in range(1, max_order + 1):
        for entry, ngram in enumerate(ngrams):
            if orders[ngram] == order:
                prefix = prefixes[ngram]
                reserved = discount * table[prefix, _CONTEXT_TYPES] + strength
                lower_mass = reserved * table[suffixes[ngram], _PROBABILITY]
                mass = max(table[ngram, _COUNT] - discount, 0) + lower_mass
                table[ngram, _PROBABILITY] = mass / (table[prefix, _CONTEXT_TOTAL] + strength)
                backoff = discount * table[ngram, _CONTEXT_TYPES] + strength
                backoff /= table[ngram, _CONTEXT_TOTAL] + strength
                weights[entry] = np.log(mass / lower_mass * backoff)
    root_backoff = discount * table[-1, _CONTEXT_TYPES] + strength
    root_backoff /= table[-1, _CONTEXT_TOTAL] + strength
    for column in range(4):
        table[-1, column] = 0
    for ngram in ngrams:
        for column in range(4):
            table[ngram, column] = 0
    return np.log(root_backoff)
