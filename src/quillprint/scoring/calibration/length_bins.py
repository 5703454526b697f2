"""Calibration of scores to probabilities, by text length.

The parameters are fitted on out-of-fold scores, in length bins of 4, 8, 16... words. A questioned
text's parameters are interpolated between the two nearest bins.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.runtime.parallel import parallel_map
from quillprint.scoring.calibration.logit import fit_temperature, fit_weights
from quillprint.scoring.calibration.normalization import (
    MAX_ADAPTIVE_BIN,
    EnsembleWeights,
    ScoreNormalizer,
    fit_normalizer,
)
from quillprint.scoring.calibration.validation_samples import (
    ValidationSamples,
    collect_validation_samples,
)
from quillprint.scoring.folds import CrossValidationPlan

_BIN_WORD_COUNTS = tuple(2**power for power in range(2, 19))
_MIN_SAMPLES = 8
_MAX_WEIGHT_PER_WORK = 4  # samples from one work are not independent
_MAX_AUTHORS_WITH_INTERCEPTS = 10
_MAX_SCORES_PER_BIN = 400_000  # n_samples x n_authors
_MAX_STYLE_ODDS = 4  # against the top author, beyond which the style scorer disagrees
_MIN_GENUINE_SCORE = 0.02


class CalibratedScores(NamedTuple):
    """The calibrated output of a scorer.

    Attributes:
        probabilities: The closed-set probabilities (n_texts, n_authors).
        match_ratios: The top author's score, divided by ``LengthBin.genuine_score``.
        style_agrees: Whether the topic-independent scorer does not contradict the top author.
    """

    probabilities: Floats
    match_ratios: Floats
    style_agrees: Bools


@dataclass(frozen=True)
class LengthBin:
    """The parameters and the validation accuracy at one text length.

    Attributes:
        word_count: The centre of the bin.
        median_word_count: The median length of its test samples, to two significant digits.
        weights: The logit weights (n_scorers,).
        offsets: What is subtracted from each author's logit.
        style_temperature: The scale from the style scorer's scores to logits.
        genuine_score: The mean score of a held-out text for its own author.
        uses_same_works: Whether other parts of the test samples' works were in training.
    """

    word_count: int
    median_word_count: int
    weights: Floats
    offsets: Floats
    style_temperature: float
    genuine_score: float
    test_count: int
    correct_count: int
    uses_same_works: bool


@dataclass(frozen=True)
class Calibration:
    """The score normalizer and the length bins, from the shortest."""

    normalizer: ScoreNormalizer
    bins: tuple[LengthBin, ...]

    def find_nearest_bins(self, word_counts: Ints) -> Ints:
        return self._compute_bin_weights(word_counts).argmax(axis=1)

    def calibrate_scores(self, scores: Floats, word_counts: Ints) -> CalibratedScores:
        bin_weights = self._compute_bin_weights(word_counts)

        def interpolate_field(name: str) -> Floats:
            values = (getattr(length_bin, name) for length_bin in self.bins)
            return sum(map(np.multiply.outer, bin_weights.T, values, strict=True), np.zeros(()))

        normalized = self.normalizer.normalize_scores(scores, word_counts)
        weights, offsets = interpolate_field("weights"), interpolate_field("offsets")
        logits = (normalized * weights[:, :, None]).sum(axis=1) - offsets
        # The softmax is written out, since importing scipy.special slows every short run.
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        leaders = np.arange(len(logits)), logits.argmax(axis=1)
        genuine_scores = np.maximum(interpolate_field("genuine_score"), _MIN_GENUINE_SCORE)
        style_scores = self.normalizer.get_style_scores(normalized)
        style_deficits = style_scores.max(axis=1) - style_scores[leaders]
        return CalibratedScores(
            odds / odds.sum(axis=1, keepdims=True),
            self.normalizer.combine_scores(normalized)[leaders] / genuine_scores,
            style_deficits * interpolate_field("style_temperature") < np.log(_MAX_STYLE_ODDS),
        )

    def _compute_bin_weights(self, word_counts: Ints) -> Floats:
        """Return weights (n_texts, n_bins) that interpolate linearly in log length."""
        centres = np.log2([length_bin.word_count for length_bin in self.bins])
        log_lengths = np.log2(np.maximum(word_counts, 1))
        return np.column_stack(
            [np.interp(log_lengths, centres, one_hot) for one_hot in np.eye(len(centres))]
        )


def fit_calibration(
    plan: CrossValidationPlan, scores: Floats, ensemble_weights: EnsembleWeights
) -> Calibration:
    """Fit every length bin that has enough validation samples."""
    samples = collect_validation_samples(plan, scores)
    normalizer = fit_normalizer(plan, scores, ensemble_weights)
    word_counts = [
        word_count
        for word_count in _BIN_WORD_COUNTS
        if (samples.compute_proximity(word_count) >= 0.5).sum() >= _MIN_SAMPLES
    ]
    bins = list(parallel_map(partial(_fit_bin, samples, plan, normalizer), word_counts))
    for index in range(1, len(bins) if plan.averages_chunks else 0):
        # A mean over more chunks is no less reliable, although fewer samples can show it.
        if bins[index - 1].word_count > MAX_ADAPTIVE_BIN:
            weights = np.maximum(bins[index].weights, bins[index - 1].weights)
            bins[index] = replace(bins[index], weights=weights)
    return Calibration(normalizer, tuple(bins) or (_create_untested_bin(normalizer),))


def _fit_bin(
    all_samples: ValidationSamples,
    plan: CrossValidationPlan,
    normalizer: ScoreNormalizer,
    word_count: int,
) -> LengthBin:
    samples, uses_same_works = _select_samples(all_samples, word_count, plan)
    scores = normalizer.normalize_scores(samples.scores, samples.word_counts)
    labels, proximity = samples.labels, samples.compute_proximity(word_count)
    # Every author has the same prior probability, however much of their text there is.
    sample_weight = proximity / np.bincount(labels, proximity)[labels]
    total_weight = min(float(proximity.sum()), samples.group_count * _MAX_WEIGHT_PER_WORK)
    sample_weight *= total_weight / sample_weight.sum()
    label_smoothing = 1 / ((samples.group_count if uses_same_works else sample_weight.sum()) + 2)
    targets = labels, sample_weight, label_smoothing

    temperature = fit_temperature(normalizer.combine_scores(scores), *targets)
    weights = normalizer.ensemble_weights.weights * temperature
    offsets = np.zeros_like(normalizer.scales)
    if normalizer.ensemble_weights.is_adaptive and word_count <= MAX_ADAPTIVE_BIN:
        weights, offsets = _fit_adaptive_weights(scores, *targets, weights)
    predictions = (np.nan_to_num(scores).transpose(0, 2, 1) @ weights - offsets).argmax(axis=1)
    in_bin = proximity >= 0.5
    genuine_scores = normalizer.combine_scores(scores)[np.arange(len(labels)), labels]
    return LengthBin(
        word_count=word_count,
        median_word_count=int(float(f"{np.median(samples.word_counts[in_bin]):.2g}")),
        weights=weights,
        offsets=offsets,
        style_temperature=fit_temperature(normalizer.get_style_scores(scores), *targets),
        genuine_score=max(float(genuine_scores.mean()), 0),
        test_count=int(in_bin.sum()),
        correct_count=int((predictions == labels)[in_bin].sum()),
        uses_same_works=uses_same_works,
    )


def _select_samples(
    samples: ValidationSamples, word_count: int, plan: CrossValidationPlan
) -> tuple[ValidationSamples, bool]:
    """Return the samples near ``word_count``, and whether those of one-work authors are included.

    Such samples overestimate the accuracy, so they are used only if there are too few others.
    """
    proximity = samples.compute_proximity(word_count)
    is_cross_work = ~plan.has_one_work[samples.labels]
    cross_work_count = (is_cross_work & (proximity >= 0.5)).sum()
    uses_same_works = bool(plan.needs_same_works or cross_work_count < _MIN_SAMPLES)
    indices = np.flatnonzero((proximity > 0) & (is_cross_work | uses_same_works))
    max_samples = max(_MAX_SCORES_PER_BIN // plan.author_count, 1000)
    return samples[indices[:: -(-len(indices) // max_samples)]], uses_same_works


def _fit_adaptive_weights(
    scores: Floats, labels: Ints, sample_weight: Floats, label_smoothing: float, prior_mean: Floats
) -> tuple[Floats, Floats]:
    """Return each scorer's weight, and offsets that cancel the scorers' bias for each author."""
    author_count, targets = scores.shape[2], (labels, sample_weight, label_smoothing)
    if len(np.unique(labels)) < author_count:
        return fit_weights(scores, *targets, prior_mean), np.zeros(author_count)
    means = np.tensordot(sample_weight / sample_weight.sum(), scores, 1)
    intercept_count = author_count if author_count <= _MAX_AUTHORS_WITH_INTERCEPTS else 0
    indicators = np.eye(intercept_count, author_count)
    features = np.hstack(
        [scores - means, np.broadcast_to(indicators, (len(labels), *indicators.shape))]
    )
    coefficients = fit_weights(features, *targets, np.append(prior_mean, np.zeros(intercept_count)))
    weights, intercepts = np.split(coefficients, [len(prior_mean)])
    return weights, weights @ means - intercepts @ indicators


def _create_untested_bin(normalizer: ScoreNormalizer) -> LengthBin:
    """Return a bin that keeps the order of the authors. It has no tests, so it names nobody."""
    weights, offsets = normalizer.ensemble_weights.weights, np.zeros_like(normalizer.scales)
    return LengthBin(4, 4, weights, offsets, 0, 0, 0, 0, uses_same_works=True)
