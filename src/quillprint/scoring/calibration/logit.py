"""Conditional logit: one weight per scorer, shared by all authors, however many there are."""

import numpy as np

from quillprint.runtime.arrays import Floats, Ints

_MAX_ITERATIONS = 40


def fit_temperature(
    scores: Floats, labels: Ints, sample_weight: Floats, label_smoothing: float
) -> float:
    """Return the positive scale of ``scores`` (n_samples, n_authors) with the least log loss."""
    std = float(scores.std(axis=1).mean()) + 1e-12
    (scale,) = fit_weights(
        scores[:, None, :],
        labels,
        sample_weight,
        label_smoothing,
        np.zeros(1),
        prior_precision=0.05,
    )
    return max(float(scale), 0.01 / std)


def fit_weights(
    features: Floats,
    labels: Ints,
    sample_weight: Floats,
    label_smoothing: float,
    prior_mean: Floats,
    prior_precision: float = 4.0,
) -> Floats:
    """Return the weights (n_scorers,) that minimize the penalized log loss, by Newton's method.

    Args:
        features: Scores (n_samples, n_scorers, n_authors).
        labels: Each sample's author.
        sample_weight: Each sample's weight in the loss.
        label_smoothing: The fraction of each label that is spread over all authors (Platt 1999),
            so that a few samples, all classified correctly, do not give certainty.
        prior_mean: The mean of the Gaussian prior on the weights, and their initial value.
        prior: The precision of that prior, for standardized features.
    """
    centred = (features - features.mean(axis=2, keepdims=True)).astype(float)
    stds = np.sqrt((centred**2).mean(axis=(0, 2))) + 1e-12
    centred /= stds[:, None]
    # The mean over authors is zero, so the smoothed part of a label adds nothing to this sum.
    target = (1 - label_smoothing) * (sample_weight @ centred[np.arange(len(labels)), :, labels])
    design = np.ascontiguousarray(centred.transpose(0, 2, 1))
    flat_design, initial_weights = design.reshape(-1, len(prior_mean)), prior_mean * stds

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        """Return the loss and the probabilities (n_samples, n_authors)."""
        values = np.dot(flat_design, weights).reshape(len(labels), -1)
        maxima = values.max(axis=1)
        np.exp(values - maxima[:, None], out=values)
        totals = values.sum(axis=1)
        values /= totals[:, None]
        penalty = prior_precision / 2 * ((weights - initial_weights) ** 2).sum()
        return float(sample_weight @ (maxima + np.log(totals)) - target @ weights + penalty), values

    weights, (loss, probabilities) = initial_weights, compute_loss(initial_weights)
    for _ in range(_MAX_ITERATIONS):
        means = (probabilities[:, None, :] @ design)[:, 0]
        gradient = sample_weight @ means - target + prior_precision * (weights - initial_weights)
        row_weights = (probabilities * sample_weight[:, None]).ravel()
        hessian = (flat_design.T * row_weights) @ flat_design - (means.T * sample_weight) @ means
        step = np.linalg.solve(hessian + prior_precision * np.eye(len(weights)), gradient)
        if gradient @ step < 1e-3:
            break
        while (candidate := compute_loss(weights - step))[0] > loss:
            step /= 2
        weights, (loss, probabilities) = weights - step, candidate
    return weights / stds
