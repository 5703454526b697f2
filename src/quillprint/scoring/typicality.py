"""Whether a writer or a text is typical of a population of other writers.

Two novels look alike beside news reports, whoever wrote them. A comparison with other writers is
therefore valid only as far as they share the genre of the texts that are compared.
"""

from dataclasses import dataclass

import numpy as np

from quillprint.features.embeddings import Embeddings
from quillprint.runtime.arrays import Floats, Ints

_REFERENCE_QUANTILE, _MIN_REFERENCE_COSINE = 0.25, 0.1
_MIN_SIMILARITY = 1e-4


@dataclass(frozen=True)
class PopulationProfile:
    """A summary of the other writers' centroids.

    Attributes:
        mean: The mean of the centroids.
        mean_similarity: The mean product of two different writers' centroids, which is an unbiased
            estimate of the squared norm of the population's mean.
        reference_cosine: The lower quartile of the writers' own cosines with that mean.
    """

    mean: Embeddings
    mean_similarity: float
    reference_cosine: float

    def compute_typicality(self, centroids: Embeddings, chunk_counts: Ints) -> Floats:
        """Return each writer's cosine with the population's mean, free of sampling noise.

        It is scaled up where the population's own members have low cosines.
        """
        similarities = centroids.compute_products(self.mean)[:, 0]
        cosines = _compute_cosines(similarities, centroids, chunk_counts, self.mean_similarity)
        return cosines / np.sqrt(self.reference_cosine)

    def compute_relative_similarity(self, texts: Embeddings) -> Floats:
        """Return each text's similarity to the population, where a typical member has 1."""
        return texts.compute_products(self.mean)[:, 0] / self.mean_similarity


def fit_population_profile(centroids: Embeddings, chunk_counts: Ints) -> PopulationProfile:
    """Summarize two or more writers, each given as the mean of ``chunk_counts`` unit vectors."""
    count, mean = len(centroids), centroids.compute_mean()
    totals = count * centroids.compute_products(mean)[:, 0]
    similarities = (totals - centroids.compute_squared_norms()) / (count - 1)
    mean_similarity = max(float(similarities.mean()), _MIN_SIMILARITY)
    cosines = _compute_cosines(similarities, centroids, chunk_counts, mean_similarity)
    reference = max(float(np.quantile(cosines, _REFERENCE_QUANTILE)), _MIN_REFERENCE_COSINE)
    return PopulationProfile(mean, mean_similarity, reference)


def _compute_cosines(
    similarities: Floats, centroids: Embeddings, chunk_counts: Ints, mean_similarity: float
) -> Floats:
    """The squared norms are products of different chunks. With one chunk, the cosine is 1."""
    totals = centroids.compute_squared_norms() * chunk_counts
    squared_norms = (totals - 1) / np.maximum(chunk_counts - 1, 1)
    lower_bounds = np.maximum(similarities**2 / mean_similarity, _MIN_SIMILARITY)
    return similarities / np.sqrt(np.maximum(squared_norms, lower_bounds) * mean_similarity)
