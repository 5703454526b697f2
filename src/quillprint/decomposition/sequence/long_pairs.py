"""Features that tell whether two clusters of a long document are by different authors.

With so much text every split is statistically significant, even that of one novelist's dialogue and
description. Two authors differ in kind: their windows form two separate groups, whereas topics
overlap; their function words differ; and the vocabulary is discontinuous at their change points.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.constants import LENGTH_BINS
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.sequence.em import EMFit
from quillprint.decomposition.sequence.topic_shifts import apply_idf, compute_continuity
from quillprint.features.background import PASSAGE_WORDS, RatePrior
from quillprint.features.counting import sum_rows
from quillprint.features.rates import MAX_TOPIC_WORDS
from quillprint.runtime.arrays import Array, Bools, Floats, Ints, compute_offsets

LONG_PAIR_FEATURES = ("gap", "function-words", "continuity", "log_fraction", "log_shortfall")
_WINDOW_WORDS = 400
_MIN_WINDOWS_FOR_WIDE_GAP, _WIDE_GAP = 5, 6.0  # fewer windows may agree by chance
_RELIABLE_RUN_WORDS = 1500  # a change point next to a shorter run has less weight
_PRIOR_CONTINUITY, _MIN_CONTINUITY = 0.6, 0.45
_MIN_FEATURE_COUNT, _MIN_RATE = 10, 3e-4


@dataclass(frozen=True)
class LongPairExtractor:
    """Computes the pair features of any fit to the document of ``features``."""

    features: DocumentFeatures

    def compute_features(self, fit: EMFit) -> dict[tuple[int, int], Floats]:
        """Return the ``LONG_PAIR_FEATURES`` of each pair of clusters."""
        document, cluster_count = self.features.document, fit.posteriors.shape[1]
        labels, word_counts = fit.posteriors.argmax(axis=1), document.word_counts
        changes = np.flatnonzero(np.diff(labels)) + 1
        continuities = compute_continuity(self._topic_tfidf, word_counts, changes)
        run_words = np.diff(compute_offsets(word_counts)[[0, *changes, len(labels)]])
        reliability = np.minimum(np.minimum(run_words[1:], run_words[:-1]) / _RELIABLE_RUN_WORDS, 1)
        # Function words are compared only in rows that have no quotation.
        is_narration = document.unquoted_word_counts == word_counts
        counts, prior = self.features.get_counts_and_prior("function-words")
        totals = sum_rows(counts, np.where(is_narration, labels, -1), cluster_count).toarray()
        narration_words = np.bincount(labels, word_counts * is_narration, cluster_count) + 1
        pair_features = {}
        for first, second in combinations(range(cluster_count), 2):
            masks, pair = (labels == first, labels == second), [first, second]
            in_pair = masks[0] | masks[1]
            weights = reliability * (in_pair[changes] & in_pair[changes - 1])
            continuity = (weights @ continuities + _PRIOR_CONTINUITY) / (weights.sum() + 1)
            sizes = np.array([word_counts[mask].sum() + 1 for mask in masks])
            margins = fit.row_scores[:, first] - fit.row_scores[:, second]
            pair_features[first, second] = np.array(
                [
                    _compute_log_gap(margins, word_counts, masks),
                    _compute_rate_distance(totals[pair], narration_words[pair], prior),
                    max(continuity, _MIN_CONTINUITY),
                    np.log(sizes.min() / sizes.sum()),
                    # Chance differences are larger in a document that is shorter than a book.
                    np.log(max(LENGTH_BINS["report"] / document.total_word_count, 1)),
                ]
            )
        return pair_features

    @cached_property
    def _topic_tfidf(self) -> csr_array:
        return apply_idf(self.features.topic_counts.matrix)


def _compute_rate_distance(totals: Ints, word_counts: Array, prior: RatePrior) -> float:
    """Return how far the rates in ``totals`` (2, n_features) differ, relative to two authors'.

    The logarithm keeps a few features from deciding. Sampling noise alone gives about 0.
    """
    rates = totals.sum(axis=0) / word_counts.sum()
    is_frequent = (totals.sum(axis=0) >= _MIN_FEATURE_COUNT) & (rates > _MIN_RATE)
    size = word_counts.prod() / word_counts.sum()
    rates, between = rates[is_frequent], 2 * prior.between[is_frequent]
    differences = (totals[0] / word_counts[0] - totals[1] / word_counts[1])[is_frequent] / rates
    noise = 1 / (size * rates)
    within = prior.within[is_frequent] * PASSAGE_WORDS / min(float(size), MAX_TOPIC_WORDS)
    log_ratios = np.log((noise + between + differences**2) / (1.75 * noise + between))
    weights = between / (between + within + noise)
    return float(weights @ log_ratios / (weights.sum() + 1e-9))


def _compute_log_gap(margins: Floats, word_counts: Ints, masks: tuple[Bools, Bools]) -> float:
    """Return the log distance between two clusters' windows of ``margins``, in pooled stds."""
    sums = [
        np.bincount(np.cumsum(word_counts[mask]) // _WINDOW_WORDS, margins[mask], 1)
        for mask in masks
    ]
    left, right = (windows[:-1] if len(windows) > 2 else windows for windows in sums)
    gap = (left.mean() - right.mean()) / np.sqrt((left.var() + right.var() + 1) / 2)
    max_gap = _WIDE_GAP if min(len(left), len(right)) < _MIN_WINDOWS_FOR_WIDE_GAP else np.inf
    return float(np.log(np.clip(gap, 0.1, max_gap)))
