"""A hidden Markov model in which a change of author leads to any other author with equal odds."""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Floats
from quillprint.runtime.kernels import kernel

_SMOOTHING_ITERATIONS = 5


@dataclass(frozen=True)
class StateEstimates:
    """The ``posteriors`` (n_rows, n_states), and the probability of a change before each row."""

    posteriors: Floats
    change_posteriors: Floats
    log_likelihood: float

    def estimate_change_priors(self, starts_paragraph: Bools) -> Floats:
        """Return each row's rate of change: one rate at paragraph starts, and one elsewhere."""
        kinds = starts_paragraph.astype(int)
        rates = (np.bincount(kinds, self.change_posteriors) + 0.05) / (np.bincount(kinds) + 2)
        return np.minimum(rates, 0.5)[kinds]


def estimate_states(log_likelihoods: Floats, change_priors: Floats) -> StateEstimates:
    """Run the forward-backward algorithm.

    Args:
        log_likelihoods: The emission scores (n_rows, n_states).
        change_priors: The prior probability of a change of state before each row.
    """
    likelihoods = np.array(log_likelihoods, dtype=np.float64, order="C")
    maxima_sum = _subtract_row_maxima(likelihoods)
    np.exp(likelihoods, out=likelihoods)
    posteriors, changes = np.empty_like(likelihoods), np.zeros(len(likelihoods))
    priors = change_priors.astype(np.float64)
    scales = _run_forward_backward(likelihoods, priors, posteriors, changes)
    return StateEstimates(posteriors, changes, float(maxima_sum - np.log(scales).sum()))


def smooth_scores(scores: Floats, starts_paragraph: Bools) -> Floats:
    """Return the hidden Markov model's posteriors, with the change rates fitted by EM."""
    change_priors = np.full(len(scores), 0.01)
    for _ in range(_SMOOTHING_ITERATIONS):
        states = estimate_states(scores, change_priors)
        change_priors = states.estimate_change_priors(starts_paragraph)
    return states.posteriors


@kernel
def _subtract_row_maxima(scores: Array) -> float:
    """Subtract each row's maximum in place, and return their sum. NumPy is slow on short rows."""
    maxima_sum = 0.0
    for row in range(len(scores)):
        maximum = scores[row, 0]
        for state in range(scores.shape[1]):
            maximum = max(maximum, scores[row, state])
        for state in range(scores.shape[1]):
            scores[row, state] -= maximum
        maxima_sum += maximum
    return maxima_sum


@kernel
def _run_forward_backward(
    likelihoods: Array, change_priors: Array, posteriors: Array, changes: Array
) -> Array:
    """Fill ``posteriors`` and ``changes``, and return each row's normalizing factor."""
    row_count, state_count = likelihoods.shape
    fraction_per_state = 1 / (state_count - 1) if state_count > 1 else 0.0
    scales = np.empty(row_count)
    for row in range(row_count):
        off_diagonal, total = change_priors[row] * fraction_per_state, 0.0
        diagonal_excess = 1 - state_count * off_diagonal
        for state in range(state_count):
            previous = posteriors[row - 1, state] * scales[row - 1] if row else 1 / state_count
            predicted = previous * diagonal_excess + off_diagonal
            posteriors[row, state] = predicted * likelihoods[row, state]
            total += posteriors[row, state]
        scales[row] = 1 / total
    backward = np.ones(state_count)
    for row in range(row_count - 1, -1, -1):
        off_diagonal, total, change = change_priors[row] * fraction_per_state, 0.0, 0.0
        for state in range(state_count):
            posteriors[row, state] *= backward[state] * scales[row]
            backward[state] *= likelihoods[row, state] * scales[row]
            total += backward[state]
        for state in range(state_count if row else 0):
            outgoing = (total - backward[state]) * off_diagonal
            change += posteriors[row - 1, state] * outgoing
            backward[state] = backward[state] * (1 - (state_count - 1) * off_diagonal) + outgoing
        changes[row] = change * scales[row - 1]
    return scales
