"""stylo's Gaussian classifiers on the z-scores of the most frequent features.

Both are fitted from sparse moments. scikit-learn's ``GaussianNB`` and ``NearestCentroid`` take 1.6
and 3.5 times as long, plus 0.7 s to import, and the latter gives NaN with one text per author.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.most_frequent import compute_percentages
from quillprint.runtime.arrays import Floats
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.classifiers.vector_models import LinearClassifier
from quillprint.scoring.classifiers.vectorizer import Vectorizer
from quillprint.scoring.distances.frequencies import ZScaler, fit_scaler
from quillprint.scoring.settings import MethodSettings


@dataclass(frozen=True)
class GaussianBayes:
    """Gaussian naive Bayes. ``means`` and ``variances`` have shape (n_authors, n_features)."""

    vectorizer: Vectorizer
    means: Floats
    variances: Floats

    def decision_function(self, counts: csr_array) -> Floats:
        vectors, precisions = self.vectorizer.transform(counts), 1 / self.variances
        constants = (self.means**2 * precisions + np.log(self.variances)).sum(axis=1)
        logits = vectors @ (self.means * precisions).T - (vectors**2 @ precisions.T + constants) / 2
        return logits - logits.mean(axis=1, keepdims=True)


def fit_gaussian_bayes(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> GaussianBayes:
    """Fit with ``alpha`` added to each variance, which is 0 for an author with one text."""
    scaler, means, variances = _compute_moments(training)
    vectorizer = Vectorizer(training.selected_columns, uses_percentages=True, scaler=scaler)
    return GaussianBayes(vectorizer, means, variances + (settings.alpha or 0))


def fit_shrunken_centroids(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> LinearClassifier:
    """Fit Tibshirani, Hastie, Narasimhan and Chu's (2002) classifier, with a uniform prior."""
    scaler, means, variances = _compute_moments(training)
    vectorizer = Vectorizer(training.selected_columns, uses_percentages=True, scaler=scaler)
    class_sizes, text_count = np.bincount(training.labels), len(training.labels)
    # The median is added to each pooled within-class deviation in the original units.
    stds = scaler.stds
    if text_count > len(class_sizes):
        stds = stds * np.sqrt(class_sizes @ variances / (text_count - len(class_sizes)))
    median_std = np.median(stds if stds.any() else scaler.stds) if len(stds) else 0
    stds = np.maximum((stds + median_std) / scaler.stds, 1e-6)
    standard_errors = np.outer(np.sqrt(1 / class_sizes - 1 / text_count), stds)
    thresholds = (settings.shrinkage or 0) * standard_errors
    centroids = np.sign(means) * np.maximum(abs(means) - thresholds, 0)
    weights = centroids / stds**2
    return LinearClassifier(vectorizer, weights.T.copy(), -(centroids * weights).sum(axis=1) / 2)


def _compute_moments(training: LabelledCounts) -> tuple[ZScaler, Floats, Floats]:
    """Return the scaler, and each author's means and variances of the z-scores."""
    percentages = compute_percentages(training.counts, training.selected_columns)
    scaler, means = fit_scaler(percentages), training.average_by_author(percentages)
    variances = np.maximum(training.average_by_author(percentages * percentages) - means**2, 0)
    return scaler, scaler.transform(means), variances[:, scaler.columns] / scaler.stds**2
