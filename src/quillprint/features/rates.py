"""Statistics of feature rates under a ``RatePrior``."""

from typing import SupportsFloat

import numpy as np

from quillprint.features.background import PASSAGE_WORDS, RatePrior
from quillprint.runtime.arrays import Floats

MAX_TOPIC_WORDS = 1500  # the variance within an author stops falling at this sample size
MIN_FEATURE_COUNT = 5  # in two samples together

_VARIANCE_FLOOR = 0.2  # times the variance between authors
_NULL_NOISE_FACTOR = 1.75  # centres the log ratio at about 0 when the true rates are equal


def estimate_rates(totals: Floats, word_count: SupportsFloat, prior: RatePrior) -> Floats:
    """Return each feature's posterior mean rate per word, given its ``totals`` in a document."""
    shapes = 1 / prior.between
    return (totals + shapes) / (float(word_count) + shapes / prior.rates)


def compute_precisions(
    rates: Floats, prior: RatePrior, word_count: float = PASSAGE_WORDS
) -> Floats:
    """Return the weight of each feature's squared rate difference in a log likelihood ratio.

    The ratio is that of two authors to one, for passages of ``word_count`` words.
    """
    noise, signal = 1 / (word_count * rates) + prior.within, 2 * prior.between
    return signal / (noise * (noise + signal)) / rates**2


def compare_rates(counts: Floats, word_counts: Floats, prior: RatePrior) -> tuple[Floats, Floats]:
    """Return each feature's log ratio of squared rate difference to noise, and its weight.

    The logarithm favours many moderate differences (two authors) over a few large ones.

    Args:
        counts: The counts in two samples, of shape (2, ..., n_features).
        word_counts: The samples' positive lengths, of shape (2, ...).
        prior: The features' variances.
    """
    lengths = word_counts[..., None]
    (left, right), size = counts / lengths, lengths.prod(axis=0) / lengths.sum(axis=0)
    rates = (left + right) / 2 + 1e-7
    noise, floor = 1 / (size * rates), _VARIANCE_FLOOR * prior.between
    within = prior.within * PASSAGE_WORDS / np.minimum(size, MAX_TOPIC_WORDS)
    weights = prior.between / (2 * prior.between + noise + within)
    ratios = (noise + floor + ((left - right) / rates) ** 2) / (_NULL_NOISE_FACTOR * noise + floor)
    return np.log(ratios), weights * (counts.sum(axis=0) >= MIN_FEATURE_COUNT)
