"""How far a text's function words and punctuation are from one author's, whatever the candidates.

A classifier only gives a direction. A text by an unknown author that lies far beyond one candidate
can score higher than that candidate's own texts, so the distance is tested separately.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.function_word_profile import PSEUDOCOUNT, FunctionWordProfile
from quillprint.features.background import load_rate_priors
from quillprint.features.counting import sum_rows
from quillprint.features.rates import compare_rates
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.training_set import TrainingSet

_MAX_SQUARED_Z = 9  # three standard deviations, so that no single feature decides
_MEDIAN_FACTOR, _TOP_DECILE_FACTOR = 1.6, 1.15
_MAX_WORKS, _PRIOR_WORK_COUNT = 1000, 3
_BATCH_SIZE = 2048  # texts


@dataclass(frozen=True)
class OutlierDetector:
    """Hardly any known work is farther than ``threshold`` from its author's other works."""

    threshold: float

    def score_texts(
        self, profile: FunctionWordProfile, counts: csr_array, word_counts: Ints, labels: Ints
    ) -> Floats:
        """Return each text's distance from its author in ``labels``, divided by ``threshold``."""
        distances = []
        for start in range(0, len(labels), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            reference = profile.counts[labels[rows]], profile.word_counts[labels[rows]]
            distances.append(
                _compute_distances(profile, counts[rows], word_counts[rows], *reference)
            )
        return np.concatenate(distances) / self.threshold


def compute_punctuation_distances(
    profile: FunctionWordProfile, counts: csr_array, word_counts: Ints, labels: Ints
) -> Floats:
    """Return how far each text's punctuation rates are from those of its author in ``labels``.

    It is about 0 for equal rates, and exactly 0 if no mark is frequent enough to compare.
    """
    prior = load_rate_priors()["punctuation"]
    columns = profile.vocabulary.find(prior.keys)
    is_found = columns >= 0
    pairs = np.zeros((2, len(labels), len(columns)))
    pairs[0][:, is_found] = counts[:, columns[is_found]].toarray()
    pairs[1][:, is_found] = profile.counts[:, columns[is_found]][labels]
    lengths = np.maximum([word_counts, profile.word_counts[labels]], 1).astype(float)
    log_ratios, weights = compare_rates(pairs, lengths, prior)
    return (weights * log_ratios).sum(axis=1) / (weights.sum(axis=1) + 1e-3)


def fit_outlier_detector(
    profile: FunctionWordProfile, counts: csr_array, training_set: TrainingSet
) -> OutlierDetector:
    """Fit the threshold by leave-one-work-out, on the training texts' ``counts``."""
    _, first_texts, works = np.unique(training_set.works, return_index=True, return_inverse=True)
    labels = training_set.labels[first_texts]
    word_counts = np.bincount(works, training_set.tokens.count_words())
    tested = np.flatnonzero((word_counts > 0) & (word_counts < profile.word_counts[labels]))
    tested = tested[:: len(tested) // _MAX_WORKS + 1]
    work_counts = sum_rows(counts, works, len(first_texts))[tested]
    labels, word_counts = labels[tested], word_counts[tested]
    other_counts = profile.counts[labels] - work_counts.toarray()
    other_words = profile.word_counts[labels] - word_counts
    distances = _compute_distances(profile, work_counts, word_counts, other_counts, other_words)
    # The expected distance under the model is 1, which enters as a prior of a few works.
    median, top_decile = np.quantile(np.append(distances, np.ones(_PRIOR_WORK_COUNT)), [0.5, 0.9])
    return OutlierDetector(float(max(_MEDIAN_FACTOR * median, _TOP_DECILE_FACTOR * top_decile, 1)))


def _compute_distances(
    profile: FunctionWordProfile,
    counts: csr_array,
    word_counts: Floats | Ints,
    reference_counts: Floats,
    reference_word_counts: Floats | Ints,
) -> Floats:
    """Return each row's weighted mean squared z-score of unigrams, as overdispersed Poisson."""
    unigrams = np.flatnonzero([" " not in name for name in profile.feature_names])
    observed, smoothed = counts[:, unigrams].toarray(), reference_counts[:, unigrams] + PSEUDOCOUNT
    pooled_rates = profile.counts[:, unigrams].sum(axis=0) / profile.word_counts.sum()
    smoothed_words = reference_word_counts[:, None] + PSEUDOCOUNT / pooled_rates
    expected = word_counts[:, None] * smoothed / smoothed_words
    variances = 1 + expected * (profile.dispersion[unigrams] + 1 / smoothed)
    # The Anscombe transform
    squared_z = 4 * (np.sqrt(observed + 3 / 8) - np.sqrt(expected + 3 / 8)) ** 2 / variances
    weights = np.minimum(expected / variances, 1)
    totals = (np.minimum(squared_z, _MAX_SQUARED_Z) * weights).sum(axis=1)
    return totals / np.maximum(weights.sum(axis=1), 1)
