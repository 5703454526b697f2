"""From counts to a classifier's input: feature weighting, and optionally LSA."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
lazy from sklearn.feature_extraction.text import TfidfTransformer
lazy from sklearn.utils.extmath import randomized_svd

from quillprint.features.most_frequent import compute_percentages
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.distances.frequencies import ZScaler, fit_scaler
from quillprint.scoring.settings import MethodSettings

_MIN_DOCUMENT_FREQUENCY = 2  # as in Oele's thesis


@dataclass(frozen=True)
class Vectorizer:
    """Turns ``columns`` into counts, TF-IDF (given ``idf``), percentages or z-scores.

    ``lsa_components`` and ``lsa_offsets`` map the training rows to [0, 1], as in Oele's thesis.
    The fields are plain arrays, so a saved model is applied without importing scikit-learn.
    """

    columns: Ints
    idf: Floats | None = None
    lsa_components: Floats | None = None
    lsa_offsets: Floats | None = None
    uses_percentages: bool = False
    scaler: ZScaler | None = None

    def transform(self, counts: csr_array) -> Any:
        """Return a sparse or dense matrix (n_texts, n_features)."""
        rows: Any
        if self.uses_percentages:
            rows = compute_percentages(counts, self.columns)
        else:
            rows = counts[:, self.columns]
        rows = self.scaler.transform(rows.toarray()) if self.scaler else rows.astype(np.float32)
        if self.idf is not None:
            rows.data *= self.idf[rows.indices]
            norms = np.sqrt(rows.power(2).sum(axis=1))
            rows = diags_array(1 / np.maximum(norms, np.float32(1e-12))) @ rows
        if self.lsa_components is not None:
            return rows @ self.lsa_components - self.lsa_offsets
        return rows


def fit_vectorizer(training: LabelledCounts, settings: MethodSettings, seed: int) -> Vectorizer:
    """Fit the ``weighting`` and ``lsa`` of ``settings``."""
    vectorizer = _fit_weighting(training, settings)
    if not settings.lsa:
        return vectorizer
    rows = vectorizer.transform(training.counts)
    rank = min(settings.lsa, *rows.shape)
    components = randomized_svd(rows, rank, n_iter=5, random_state=seed % 2**32)[2].T
    projected = rows @ components
    ranges = np.ptp(projected, axis=0)
    ranges[ranges < 1e-6] = 1
    offsets = projected.min(axis=0) / ranges
    return replace(vectorizer, lsa_components=components / ranges, lsa_offsets=offsets)


def filter_rare_columns(counts: csr_array, columns: Ints, min_df: int) -> Ints:
    """Return the ``columns`` that ``min_df`` rows have or, if none, those that most rows have."""
    document_frequency = np.bincount(counts.indices, minlength=counts.shape[1])[columns]
    return columns[document_frequency >= min(min_df, int(document_frequency.max()))]


def _fit_weighting(training: LabelledCounts, settings: MethodSettings) -> Vectorizer:
    counts, columns = training.counts, training.selected_columns
    if not settings.mfw:
        columns = filter_rare_columns(counts, columns, _MIN_DOCUMENT_FREQUENCY)
    if settings.weighting == "tfidf":
        return Vectorizer(columns, TfidfTransformer().fit(counts).idf_[columns].astype(np.float32))
    if settings.weighting == "z-scores":
        scaler = fit_scaler(compute_percentages(counts, columns))
        if len(scaler.columns):
            return Vectorizer(columns, uses_percentages=True, scaler=scaler)
    return Vectorizer(columns, uses_percentages=settings.weighting != "counts")
