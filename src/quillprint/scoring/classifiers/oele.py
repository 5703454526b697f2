"""The adversary of Oele's thesis: naive Bayes on terms and eight stylometric features.

Oele's code min-max scales every column, terms included, which is why a smoothing as large as 1
suits it. Here the scaling is fitted on the training texts alone.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from quillprint.features.stylometric import STYLOMETRIC_FEATURES
from quillprint.runtime.arrays import Floats
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.classifiers.vector_models import LinearClassifier, fit_naive_bayes
from quillprint.scoring.classifiers.vectorizer import (
    Vectorizer,
    filter_rare_columns,
    fit_vectorizer,
)
from quillprint.scoring.settings import MethodSettings

_FEATURE_COUNT = len(STYLOMETRIC_FEATURES)


@dataclass(frozen=True)
class MinMaxVectorizer:
    """Scales rows of eight stylometric features followed by term counts.

    Only the first ``len(feature_minima)`` stylometric features are used. ``term_maxima`` is
    ``None`` if LSA has already scaled the terms.
    """

    term_vectorizer: Vectorizer
    feature_minima: Floats
    feature_ranges: Floats
    term_maxima: Floats | None

    def transform(self, counts: csr_array) -> Any:
        values = counts[:, : len(self.feature_minima)].toarray()
        # Unclipped, the length of a long questioned text would outweigh all of its terms.
        features = ((values - self.feature_minima) / self.feature_ranges).clip(0, 1)
        terms = self.term_vectorizer.transform(counts[:, _FEATURE_COUNT:])
        if self.term_maxima is None:
            return np.hstack([features, terms])
        terms = terms @ diags_array(1 / self.term_maxima)
        return hstack([csr_array(features), terms], format="csr")


def fit_oele(training: LabelledCounts, settings: MethodSettings, seed: int) -> LinearClassifier:
    return fit_naive_bayes(attach_scaled_vectorizer(training, settings, seed), settings, seed)


def attach_scaled_vectorizer(
    training: LabelledCounts,
    settings: MethodSettings,
    seed: int,
    feature_count: int = _FEATURE_COUNT,
    min_df: int = 2,
) -> LabelledCounts:
    """Return ``training`` with a fitted ``MinMaxVectorizer``, for any classifier to use.

    ``training.columns`` indexes the terms alone, without the stylometric features.
    """
    terms = training._replace(counts=training.counts[:, _FEATURE_COUNT:])
    columns = filter_rare_columns(terms.counts, terms.selected_columns, min_df)
    term_vectorizer = fit_vectorizer(
        terms._replace(columns=columns), replace(settings, mfw=len(columns)), seed
    )
    maxima = None
    if not settings.lsa:
        maxima = _replace_zeros(term_vectorizer.transform(terms.counts).max(axis=0).toarray())
    values = training.counts[:, :feature_count].toarray()
    minima, ranges = values.min(axis=0), _replace_zeros(np.ptp(values, axis=0))
    return training._replace(vectorizer=MinMaxVectorizer(term_vectorizer, minima, ranges, maxima))


def _replace_zeros(divisors: Floats) -> Floats:
    return np.where(divisors > 0, divisors, 1).ravel()
