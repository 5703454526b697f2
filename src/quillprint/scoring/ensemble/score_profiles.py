"""Matching a text's scores for all authors against each author's held-out texts.

An author's texts also score high for similar authors, so those scores are evidence too. And an
author whose own texts score very high is a poor match for a text that scores moderately.
"""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.folds import NO_FOLD, CrossValidationPlan

# The weights of an author's scores for other authors, and of their genuine score.
_PROFILE_WEIGHT, _GENUINE_WEIGHT = 0.75, 0.125
_PRIOR_WORK_COUNT = 4  # an author with this many works gets half of those weights
_MIN_RELATIVE_GENUINE_SCORE = 0.5  # in standard deviations; below it the profiles are noise


@dataclass(frozen=True)
class ScoreProfiles:
    """An affine map of scores: ``profiles`` is (n_authors, n_authors), one unit row per author."""

    profiles: Floats
    offsets: Floats

    def transform_scores(self, scores: Floats) -> Floats:
        """Transform ``scores`` (..., n_authors)."""
        means = scores.mean(axis=-1, keepdims=True)
        products = (scores - means).reshape(-1, scores.shape[-1]) @ self.profiles.T
        return products.reshape(scores.shape) + means - self.offsets


def fit_score_profiles(
    scores: Floats, weights: Floats, plan: CrossValidationPlan
) -> tuple[ScoreProfiles, Floats]:
    """Return the profiles, and the samples' scores as transformed without their own fold.

    ``scores`` (n_samples, n_scorers, n_authors) are out of fold, and ``weights`` combines them.
    """
    combined = np.tensordot(weights, scores[: len(plan.labels)], (0, 1))
    work_counts = np.bincount(plan.labels[np.unique(plan.works, return_index=True)[1]])
    # The chunks of a single work say little about their author's other works.
    reliability = (work_counts > 1) * work_counts / (work_counts + _PRIOR_WORK_COUNT)
    is_usable, transformed = (plan.folds != NO_FOLD) & (reliability > 0)[plan.labels], scores.copy()
    for fold in plan.list_folds():
        rows = is_usable & fold.train_mask
        profiles = _fit_profiles(combined[rows], plan.labels[rows], reliability)
        transformed[fold.test_indices] = profiles.transform_scores(scores[fold.test_indices])
    return _fit_profiles(combined[is_usable], plan.labels[is_usable], reliability), transformed


def _fit_profiles(scores: Floats, labels: Ints, reliability: Floats) -> ScoreProfiles:
    """``labels`` is sorted."""
    profiles, offsets = np.eye(len(reliability), dtype="f4"), np.zeros(len(reliability), dtype="f4")
    authors, starts, counts = np.unique(labels, return_index=True, return_counts=True)
    if len(authors) < 2:
        return ScoreProfiles(profiles, offsets)
    centred = scores - scores.mean(axis=1, keepdims=True)
    means, diagonal = (
        np.add.reduceat(centred, starts) / counts[:, None],
        (np.arange(len(authors)), authors),
    )
    genuine_scores = means[diagonal]
    if genuine_scores.mean() > _MIN_RELATIVE_GENUINE_SCORE * centred.std():
        means[diagonal] = 0
        profiles[authors] += (
            _PROFILE_WEIGHT * reliability[authors, None] * means / genuine_scores.mean()
        )
        profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
        deviations = genuine_scores - genuine_scores.mean()
        offsets[authors] = _GENUINE_WEIGHT * reliability[authors] * deviations
    return ScoreProfiles(profiles, offsets)
