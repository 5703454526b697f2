"""Normalization of scores, so that they are comparable between authors."""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.folds import NO_FOLD, CrossValidationPlan

# Up to this length bin, in words, each scorer's weight is fitted. Longer texts keep the method's
# fixed weights: validation on an author's usual topics would teach the model to rely on the topic.
MAX_ADAPTIVE_BIN = 64
MAX_ADAPTIVE_WORDS = 2 * MAX_ADAPTIVE_BIN

# The pseudocount with which an author's variance is shrunk towards the mean of all authors.
_PRIOR_IMPOSTOR_COUNT = 50


@dataclass(frozen=True)
class EnsembleWeights:
    """The fixed weights of a method's scorers.

    Attributes:
        weights: One for each scorer. A scorer with weight 0 gives mean log-likelihoods.
        style_index: The index of the topic-independent scorer, if there is one.
        is_adaptive: Whether the weights, zeros included, are refitted for short texts. If not,
            calibration never changes the order of the authors.
    """

    weights: Floats
    style_index: int | None = None
    is_adaptive: bool = False


@dataclass(frozen=True)
class ScoreNormalizer:
    """Per-author corrections of the scores.

    Attributes:
        scales: Divisors that equalize how much other authors' texts score by chance.
    """

    ensemble_weights: EnsembleWeights
    scales: Floats

    def normalize_scores(self, scores: Floats, word_counts: Ints) -> Floats:
        """Scale ``scores`` (n_texts, n_scorers, n_authors); log-likelihoods by sqrt(length)."""
        length_factors = np.sqrt(np.minimum(word_counts, MAX_ADAPTIVE_WORDS))[:, None, None]
        has_weight = self.ensemble_weights.weights[:, None] > 0
        return scores * np.where(has_weight, 1 / self.scales, length_factors)

    def combine_scores(self, scores: Floats) -> Floats:
        """Return the sum (n_texts, n_authors) of ``scores`` under the fixed weights."""
        weights = self.ensemble_weights.weights
        return (scores[:, weights > 0] * weights[weights > 0, None]).sum(axis=1)

    def get_style_scores(self, scores: Floats) -> Floats:
        """Return the topic-independent scorer's scores, or else the combined ones."""
        index = self.ensemble_weights.style_index
        return self.combine_scores(scores) if index is None else scores[:, index]


def fit_normalizer(
    plan: CrossValidationPlan, scores: Floats, ensemble_weights: EnsembleWeights
) -> ScoreNormalizer:
    author_count, tested = plan.author_count, np.flatnonzero(plan.folds != NO_FOLD)
    identity = ScoreNormalizer(ensemble_weights, np.ones(author_count))
    if not len(tested) or not ensemble_weights.is_adaptive:
        return identity
    combined, labels = identity.combine_scores(scores[tested]), plan.labels[tested]
    return ScoreNormalizer(ensemble_weights, _fit_scales(combined, labels))


def _fit_scales(scores: Floats, labels: Ints) -> Floats:
    """Return the fourth root of each author's relative variance of impostor scores."""
    is_impostor = labels[:, None] != np.arange(scores.shape[1])
    counts = is_impostor.sum(axis=0)
    means = (scores * is_impostor).sum(axis=0) / np.maximum(counts, 1)
    sums_of_squares = ((scores - means) ** 2 * is_impostor).sum(axis=0)
    pooled_variance = sums_of_squares.sum() / counts.sum() + 1e-12
    relative_sums = sums_of_squares / pooled_variance + _PRIOR_IMPOSTOR_COUNT
    return (relative_sums / (counts + _PRIOR_IMPOSTOR_COUNT)) ** 0.25
