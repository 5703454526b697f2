"""Initial labels for a long document, by slow feature analysis.

The largest differences within a document are between dialogue and narration or between topics, but
those alternate quickly, whereas an author's style persists. Slow feature analysis finds the
projections of the counts with the highest autocorrelation between neighbouring windows. A hidden
Markov model with Gaussian emissions is then fitted to those few projections.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.linalg import eigh

from quillprint.decomposition.sequence.hmm import estimate_states
from quillprint.features.counting import sum_rows
from quillprint.runtime.arrays import Floats, Ints

MAX_INPUT_FEATURES = 800
_MIN_INPUT_FEATURES, _WINDOWS_PER_FEATURE = 100, 2
_COMPONENT_COUNT, _MAX_LAG, _RIDGE = 8, 2, 0.3
_INITIALIZATION_COUNT, _K_MEANS_ITERATIONS, _MAX_ITERATIONS, _TOLERANCE = 8, 8, 20, 0.2


@dataclass(frozen=True)
class SlowFeatures:
    """The windows of a document, projected onto its slowest components.

    Attributes:
        row_windows: The window index of each row.
        projections: The coordinates (n_windows, n_components), slowest component first.
        weights: Each window's size relative to the mean size.
    """

    row_windows: Ints
    projections: Floats
    weights: Floats

    def fit_posteriors(self, cluster_count: int, rng: np.random.Generator) -> Floats:
        """Return the posteriors (n_rows, n_clusters) of the best of several initializations."""
        fits = [
            self._fit_gaussian_hmm(self._run_k_means(cluster_count, rng))
            for _ in range(_INITIALIZATION_COUNT)
        ]
        return max(fits, key=lambda fit: fit[0])[1][self.row_windows]

    def _run_k_means(self, cluster_count: int, rng: np.random.Generator) -> Floats:
        """Return one-hot labels. Importing scikit-learn would take longer than the whole fit."""
        component_count = rng.integers(cluster_count - 1, cluster_count + 3)
        points = self.projections[:, :component_count] * self.weights[:, None]
        points = points + np.roll(points, 1, axis=0) + np.roll(points, -1, axis=0)
        indices = rng.choice(len(points), cluster_count, replace=len(points) < cluster_count)
        centroids = points[indices]
        for _ in range(_K_MEANS_ITERATIONS):
            labels = ((centroids**2).sum(axis=1) - points @ (2 * centroids.T)).argmin(axis=1)
            one_hot = np.eye(cluster_count).take(labels, axis=0)
            sizes = np.bincount(labels, minlength=cluster_count)
            centroids = one_hot.T @ points / (sizes[:, None] + 1e-9)
        return one_hot

    def _fit_gaussian_hmm(self, posteriors: Floats) -> tuple[float, Floats]:
        """Return the log likelihood and the posteriors after expectation-maximization.

        The covariance is tied, so a direction that varies within every cluster has little weight.
        """
        window_count = len(self.weights)
        weighted = np.column_stack([self.projections * self.weights[:, None], self.weights])
        scatter = weighted[:, :-1].T @ self.projections
        scatter += 1e-6 * (np.trace(scatter) + 1e-9) * np.eye(len(scatter))
        change_prior, log_likelihood = 0.2, -np.inf
        for _ in range(_MAX_ITERATIONS):
            sums = posteriors.T @ weighted
            cluster_weights = sums[:, -1] + 1e-6
            means = sums[:, :-1] / cluster_weights[:, None]
            covariance = (scatter - (means.T * cluster_weights) @ means) / window_count
            slopes = np.linalg.solve(covariance, means.T)
            scores = weighted @ np.vstack([slopes, -(means.T * slopes).sum(axis=0) / 2])
            states = estimate_states(scores, np.full(window_count, change_prior))
            posteriors = states.posteriors
            change_prior = float(states.change_posteriors.mean()) + 1e-5
            normalizer = window_count * np.linalg.slogdet(covariance)[1]
            normalizer += np.trace(np.linalg.solve(covariance, scatter))
            previous, log_likelihood = log_likelihood, states.log_likelihood - normalizer / 2
            if abs(log_likelihood - previous) < _TOLERANCE:
                break
        return log_likelihood, posteriors


def fit_slow_features(counts: csr_array, row_windows: Ints) -> SlowFeatures:
    """Project ``counts`` (n_rows, n_features), whose columns are in descending priority."""
    window_count = int(row_windows[-1]) + 1
    counts = counts[:, : max(window_count // _WINDOWS_PER_FEATURE, _MIN_INPUT_FEATURES)]
    residuals = sum_rows(counts, row_windows, window_count).astype(np.float32).toarray()
    sizes = residuals.sum(axis=1) + 1
    residuals -= np.outer(sizes, residuals.sum(axis=0) / sizes.sum())
    residuals /= np.sqrt(sizes)[:, None]
    residuals /= residuals.std(axis=0) + 1e-6
    lagged = sum(np.roll(residuals, lag, axis=0) for lag in range(1, _MAX_LAG + 1))
    autocovariance, feature_count = residuals.T @ lagged, residuals.shape[1]
    ridge = np.float32(_RIDGE * window_count) * np.eye(feature_count, dtype=np.float32)
    _, components = eigh(
        autocovariance + autocovariance.T,
        residuals.T @ residuals + ridge,
        subset_by_index=(max(feature_count - _COMPONENT_COUNT, 0), feature_count - 1),
    )
    projections = residuals @ components[:, ::-1] / np.sqrt(sizes)[:, None]
    weights = sizes / sizes.mean()
    return SlowFeatures(row_windows, projections.astype(float), weights.astype(float))
