"""The weights of the ridge classifiers, chosen by cross-validation on the known texts.

An author's subjects, names and layout identify a blogger, and mislead where reporters share a
subject. Cross-validation shows which case holds, but not whether a questioned text has a new one.
So the ridge ``"topic"`` has a cost, and gets no weight where style alone does about as well.
"""

from collections.abc import Mapping

import numpy as np

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.calibration.logit import fit_temperature
from quillprint.scoring.folds import NO_FOLD, CrossValidationPlan

# Each candidate weight, and what it must save in log loss per sample to be chosen.
_MASKED_COSTS = {0.1: 0, 0.25: 0.003, 0.4: 0.01}
_TOPIC_COSTS = {0: 0, 0.4: 0.06, 0.6: 0.065, 0.75: 0.07, 0.9: 0.075}
_MAX_SCORES = 200_000  # n_samples x n_authors
_MIN_SAMPLES = 20


def fit_ridge_weights(
    scores: Mapping[str, Floats], plan: CrossValidationPlan, min_topic_weight: float
) -> dict[str, float]:
    """Return the positive weights among those of ``"style"``, ``"masked"`` and ``"topic"``.

    ``scores`` are their out-of-fold scores (n_samples, n_authors). An author with a single work is
    not tested, since the chunks of one work share its subject.
    """
    masked_weight, topic_weight = min(_MASKED_COSTS), min_topic_weight
    tested = np.flatnonzero((plan.folds != NO_FOLD) & ~plan.has_one_work[plan.labels])
    if len(tested) >= _MIN_SAMPLES and not plan.needs_same_works:
        tested = tested[:: -(-len(tested) * plan.author_count // _MAX_SCORES)]
        style, masked, topic = (scores[name][tested] for name in ("style", "masked", "topic"))
        masked_weight = _select_weight(style, masked, plan.labels[tested], _MASKED_COSTS)
        mixed = (1 - masked_weight) * style + masked_weight * masked
        selected_weight = _select_weight(mixed, topic, plan.labels[tested], _TOPIC_COSTS)
        topic_weight = max(selected_weight, min_topic_weight)
    weights = {
        "style": (1 - topic_weight) * (1 - masked_weight),
        "masked": (1 - topic_weight) * masked_weight,
    }
    return weights | {"topic": topic_weight} if topic_weight else weights


def _select_weight(
    first: Floats, second: Floats, labels: Ints, costs: Mapping[float, float]
) -> float:
    """Return the weight of ``second`` in the mixture with the least log loss plus cost."""
    return min(
        costs,
        key=lambda weight: (
            _compute_log_loss((1 - weight) * first + weight * second, labels) + costs[weight]
        ),
    )


def _compute_log_loss(scores: Floats, labels: Ints) -> float:
    """Return the log loss at the best temperature, with all authors weighted equally."""
    sample_weight = 1 / np.bincount(labels)[labels]
    sample_weight *= len(labels) / sample_weight.sum()
    logits = scores * fit_temperature(scores, labels, sample_weight, 1 / (len(labels) + 2))
    logits -= logits.max(axis=1, keepdims=True)
    losses = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(labels)), labels]
    return float(np.average(losses, weights=sample_weight))
