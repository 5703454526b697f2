"""A one-vs-rest linear support vector machine with the squared hinge loss.

scikit-learn's ``LinearSVC`` solves the same problem one author at a time. Conjugate gradients for
all authors at once take two matrix products per step, and are 45 times as fast on 24 authors.
"""

from typing import Any

import numpy as np

from quillprint.runtime.arrays import Floats, Ints

_MAX_ITERATIONS, _LINE_SEARCH_STEPS = 500, 2
_TOLERANCE = 0.02  # relative; the gradient's norm bounds the distance to the optimal weights
_EPSILON = 1e-30


def solve_svm(vectors: Any, labels: Ints, cost: float) -> Floats:
    """Return class-balanced weights (n_features + 1, n_authors), with the intercepts last."""
    rows, class_sizes = vectors.astype(np.float32), np.bincount(labels)
    signs = np.where(labels[:, None] == np.arange(len(class_sizes)), 1, -1).astype(np.float32)
    class_weights = np.where(signs > 0, class_sizes.mean() / class_sizes, 1)
    costs = (2 * cost * class_weights).astype(np.float32)
    weights = np.zeros((rows.shape[1] + 1, len(class_sizes)))
    slacks = np.ones_like(signs)  # 1 - margin, for each text and author

    def compute_gradient() -> Floats:
        residuals = costs * signs * np.maximum(slacks, 0)
        return weights - np.vstack([rows.T @ residuals, residuals.sum(axis=0)])

    gradient = compute_gradient()
    direction = -gradient
    for _ in range(_MAX_ITERATIONS):
        squared_norms = _dot_columns(gradient, gradient)
        if (squared_norms <= _TOLERANCE**2 * _dot_columns(weights, weights)).all():
            break
        unit = direction / np.sqrt(_dot_columns(direction, direction) + _EPSILON)
        unit32 = unit.astype(np.float32)
        margin_slopes = signs * (rows @ unit32[:-1] + unit32[-1])
        for _ in range(_LINE_SEARCH_STEPS):  # Newton's method along the direction
            active = costs * margin_slopes * (slacks > 0)
            curvature = 1 + _dot_columns(active, margin_slopes)
            step = (_dot_columns(active, slacks) - _dot_columns(weights, unit)) / curvature
            weights += step * unit
            slacks -= step.astype(np.float32) * margin_slopes
        previous, gradient = gradient, compute_gradient()
        # Polak-Ribière
        beta = _dot_columns(gradient, gradient - previous) / (squared_norms + _EPSILON)
        direction = np.maximum(beta, 0) * direction - gradient
    return weights


def _dot_columns(left: Floats, right: Floats) -> Floats:
    return np.einsum("ij,ij->j", left, right)
