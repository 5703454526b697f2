"""Calibration of a pair scorer's scores as likelihood ratios."""

from dataclasses import dataclass, replace

import numpy as np

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.calibration.constants import load_constants
from quillprint.scoring.calibration.logit import fit_weights
from quillprint.scoring.pairs.scorer import PairScorer
from quillprint.verification.calibration_pairs import CalibrationPairs, Fold
from quillprint.verification.population import KNOWN_WRITER

MIN_RELIABLE_WRITERS = 5  # with fewer other writers, the log ratios are shrunk toward 0

# Pairs that share a work or a writer are correlated, and count as at most this many.
_MAX_PAIRS_PER_WORK, _MAX_PAIRS_PER_WRITER = 4, 15
# A writer's known works tend to share topics, and two parts of one work always do. A questioned
# text need not, so the same-author scores are shrunk toward the different-author mean.
_SHRINKAGE, _WITHIN_WORK_SHRINKAGE = 0.75, 0.5
_MAX_WITHIN_WORK_MARGIN = 2.0  # standard deviations of the different-author scores
_BETWEEN_WRITER_VARIANCE = 3  # of different-author scores, relative to that within one writer
# A same-author score grows as this power of the product of the two lengths, which corrects for
# simulated sets that had to be shorter than the real ones.
_LENGTH_EXPONENT, _MAX_LENGTH_CORRECTION = 0.2, 1.6


@dataclass(frozen=True)
class LikelihoodRatioCalibrator:
    """A linear map from score to log odds, with the calibration scores that it was fitted on.

    No log10 ratio exceeds ``bound``, since n pairs cannot demonstrate odds much longer than n.
    """

    same_author_scores: Floats
    different_author_scores: Floats
    slope: float
    intercept: float
    bound: float

    def to_log10_ratios(self, scores: Floats) -> Floats:
        """Return the bounded log10 likelihood ratio of each of ``scores``."""
        log10_odds = (self.slope * scores + self.intercept) / np.log(10)
        return self.bound * np.tanh(log10_odds / self.bound)


def calibrate_and_score(
    pairs: CalibrationPairs, scorer: PairScorer, questioned: Ints
) -> tuple[LikelihoodRatioCalibrator, Floats]:
    """Return a calibrator, and the mean score over all folds of each chunk set ``questioned``."""
    folds = [_score_fold(pairs, scorer, questioned, fold) for fold in pairs.iter_folds()]
    questioned_scores, different_scores, same_scores = zip(*folds, strict=True)
    different, same = np.concatenate(different_scores), np.concatenate(same_scores)
    writer_count = pairs.background[-1].writer
    # Centring each fold on its own mean hides variance between writers, the more the fewer it has.
    different *= np.sqrt(1 + _BETWEEN_WRITER_VARIANCE * len(folds) / writer_count)
    if pairs.within_works and len(same):
        max_shrinkage = _MAX_WITHIN_WORK_MARGIN * different.std() / max(same.mean(), 1e-12)
        same *= min(_WITHIN_WORK_SHRINKAGE, max_shrinkage)
    else:
        same *= _SHRINKAGE
    effective_count = min(
        _MAX_PAIRS_PER_WORK * len(pairs.background),
        _MAX_PAIRS_PER_WRITER * writer_count,
        len(different),
    )
    calibrator = _shrink_ratios(_fit_calibrator(same, different, effective_count), writer_count)
    return calibrator, np.mean(questioned_scores, axis=0)


def _shrink_ratios(
    calibrator: LikelihoodRatioCalibrator, writer_count: int
) -> LikelihoodRatioCalibrator:
    """Scale the log ratios by the square root of ``writer_count / MIN_RELIABLE_WRITERS``, up to 1.

    A few writers may all differ from the known one in the same way, such as in period. Calibration
    pairs cannot detect that, and any outsider who lacks that difference gets a high score.
    """
    factor = min(writer_count / MIN_RELIABLE_WRITERS, 1) ** 0.5
    return replace(
        calibrator,
        slope=factor * calibrator.slope,
        intercept=factor * calibrator.intercept,
        bound=factor * calibrator.bound,
    )


def _score_fold(
    pairs: CalibrationPairs, scorer: PairScorer, questioned: Ints, fold: Fold
) -> tuple[Floats, Floats, Floats]:
    """Return the questioned, different-author and same-author scores of one fold.

    Each background shifts the scores, so all are centred on the different-author mean.
    """
    known, left, right = (
        np.arange(len(pairs.known)),
        fold.simulated_known,
        fold.simulated_questioned,
    )
    writers, sizes = np.array([(writer, len(chunks)) for writer, chunks in pairs.chunk_sets]).T
    scorer.fit(fold.background)
    scores = scorer.score_pairs(np.append(known, left), np.append(right, questioned))
    right_scores, questioned_scores = np.split(scores[known].mean(axis=0), [len(right)])
    different = right_scores[writers[right] != KNOWN_WRITER]

    simulated = scores[len(known) :, : len(right)]
    is_same_author = np.equal.outer(writers[left], writers[right])
    is_usable = is_same_author & ~pairs.find_overlaps(left, right)
    relative_sizes = np.outer(
        sizes[left] / sizes[known].mean(), sizes[right] / pairs.questioned_chunk_count
    )
    corrections = np.minimum(relative_sizes[is_usable] ** -_LENGTH_EXPONENT, _MAX_LENGTH_CORRECTION)
    same = (simulated[is_usable] - simulated[~is_same_author].mean()) * corrections
    return questioned_scores - different.mean(), different - different.mean(), same


def _fit_calibrator(
    same: Floats, different: Floats, effective_count: int
) -> LikelihoodRatioCalibrator:
    """Fit a logistic regression in which each class weighs as ``effective_count`` pairs."""
    bound = float(np.log10(2 * effective_count + 2))
    if not len(same) or same.mean() <= different.mean():
        return LikelihoodRatioCalibrator(same, different, 0, 0, bound)
    scores, midpoint = np.append(different, same), (same.mean() + different.mean()) / 2
    labels = np.repeat([0, 1], [len(different), len(same)])
    features = np.zeros((len(scores), 2, 2))  # (n_pairs, n_weights, n_classes)
    features[:, 0, 1], features[:, 1, 1] = scores - midpoint, 1
    sample_weight = min(effective_count, len(same)) / np.bincount(labels)[labels]
    smoothing = 1 / (sample_weight.sum() + 2)
    slope, bias = fit_weights(
        features, labels, sample_weight, smoothing, np.zeros(2), prior_precision=0.3
    )
    constants = load_constants().population
    intercept = float(constants.gain * (bias - slope * midpoint) + constants.offset * np.log(10))
    return LikelihoodRatioCalibrator(
        same, different, float(constants.gain * slope), intercept, bound
    )
