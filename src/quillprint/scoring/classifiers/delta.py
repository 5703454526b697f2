"""Nearest-author classifiers on the distances between frequency tables."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.most_frequent import compute_percentages
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.classifiers.training import LabelledCounts, convert_distances_to_scores
from quillprint.scoring.distances.frequencies import ZScaler, fit_scaler
from quillprint.scoring.registry import SCORERS
from quillprint.scoring.settings import MethodSettings

_MIN_SIGNAL_FRACTION = 0.1  # of a centroid's squared norm


@dataclass(frozen=True)
class DeltaClassifier:
    """Scores an author by the nearest of their ``points``, which begin at ``author_starts``.

    An author's points are the centroid of their texts or, as in stylo, each of their texts.
    """

    distance_name: str
    columns: Ints
    scaler: ZScaler | None
    points: Floats
    author_starts: Ints

    def compute_distances(self, counts: csr_array) -> Floats:
        """Return distances (n_texts, n_authors)."""
        percentages = compute_percentages(counts, self.columns).toarray()
        points = self.scaler.transform(percentages) if self.scaler else percentages
        distance_function = SCORERS[self.distance_name].load_function("frequency_distance")
        distances: Floats = distance_function(points, self.points)
        return np.minimum.reduceat(distances, self.author_starts, axis=1)

    def decision_function(self, counts: csr_array) -> Floats:
        return convert_distances_to_scores(self.compute_distances(counts))


def fit_delta(training: LabelledCounts, settings: MethodSettings, seed: int) -> DeltaClassifier:
    columns = training.selected_columns
    percentages = compute_percentages(training.counts, columns)
    scaler = fit_scaler(percentages) if SCORERS[settings.method].uses_z_scores else None
    if settings.against == "texts":
        points, author_starts = percentages.toarray(), training.author_starts
    else:
        points, author_starts = training.average_by_author(percentages), np.unique(training.labels)
    points = scaler.transform(points) if scaler else points
    return DeltaClassifier(settings.method, columns, scaler, points, author_starts)


@dataclass(frozen=True)
class DebiasedCosineDelta:
    """Cosine Delta for authors of very unequal sample sizes, on dense counts.

    Sampling noise inflates the norm of a small sample's centroid, which would rank its author low
    for every text. ``norms`` have the expected noise subtracted. Frequencies are not transformed:
    under a square root, any short text resembles the smallest sample.
    """

    scaler: ZScaler
    centroids: Floats
    norms: Floats

    def decision_function(self, counts: Floats) -> Floats:
        frequencies = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return self.scaler.transform(frequencies) @ self.centroids.T / self.norms


def fit_debiased_cosine_delta(counts: Floats, reference_rows: slice) -> DebiasedCosineDelta:
    """Fit on ``counts`` (n_authors, n_features), standardized by the ``reference_rows``."""
    totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    frequencies = counts / totals
    reference = frequencies[reference_rows]
    stds = reference.std(axis=0) + 1e-9
    scaler = ZScaler(np.arange(counts.shape[1]), reference.mean(axis=0), stds)
    centroids = scaler.transform(frequencies)
    squared_norms, noise = (centroids**2).sum(axis=1), (frequencies / totals / stds**2).sum(axis=1)
    signal = np.maximum(squared_norms - noise, _MIN_SIGNAL_FRACTION * squared_norms)
    return DebiasedCosineDelta(scaler, centroids, np.sqrt(signal))
