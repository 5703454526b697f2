"""A diagonal Gaussian mixture on sparse vectors. scikit-learn's accepts only dense ones."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax
lazy from sklearn.cluster import KMeans
lazy from sklearn.exceptions import ConvergenceWarning

from quillprint.runtime.arrays import Floats
from quillprint.runtime.parallel import single_threaded_blas

_MAX_ITERATIONS, _TOLERANCE = 100, 1e-3


@dataclass(frozen=True)
class GaussianMixture:
    """``means`` and ``variances`` have the shape (n_components, n_features)."""

    weights: Floats
    means: Floats
    variances: Floats

    def compute_log_joint(self, vectors: csr_array) -> Floats:
        """Return the joint log density (n_vectors, n_components)."""
        constant = (np.log(2 * np.pi * self.variances) + self.means**2 / self.variances).sum(axis=1)
        linear = vectors @ (self.means / self.variances).T
        quadratic = vectors.power(2) @ (1 / self.variances).T
        return np.log(self.weights) + linear - (quadratic + constant) / 2

    def predict_proba(self, vectors: csr_array) -> Floats:
        """Return the posteriors (n_vectors, n_components)."""
        return softmax(self.compute_log_joint(vectors), axis=1)


def fit_mixture(
    vectors: csr_array,
    component_count: int,
    *,
    initialization_count: int,
    added_variance: float,
    rng: np.random.Generator,
) -> GaussianMixture:
    """Return the mixture with the highest likelihood among several k-means initializations."""
    fits = []
    for seed in rng.integers(2**31, size=initialization_count):
        with warnings.catch_warnings(), single_threaded_blas():
            warnings.simplefilter("ignore", ConvergenceWarning)
            labels = KMeans(component_count, n_init=1, random_state=seed).fit_predict(vectors)
        fits.append(_run_em(vectors, np.eye(component_count)[labels], added_variance))
    return max(fits, key=lambda fit: fit[0])[1]


def _run_em(
    vectors: csr_array, posteriors: Floats, added_variance: float
) -> tuple[float, GaussianMixture]:
    squares, log_likelihood = vectors.power(2), -np.inf
    for _ in range(_MAX_ITERATIONS):
        sizes = posteriors.sum(axis=0) + 1e-12
        means = (vectors.T @ posteriors / sizes).T
        variances = (squares.T @ posteriors / sizes).T - means**2 + added_variance
        mixture = GaussianMixture(sizes / sizes.sum(), means, variances)
        log_joint = mixture.compute_log_joint(vectors)
        previous, log_likelihood = log_likelihood, float(logsumexp(log_joint, axis=1).mean())
        posteriors = softmax(log_joint, axis=1)
        if abs(log_likelihood - previous) < _TOLERANCE:
            break
    return log_likelihood, mixture
