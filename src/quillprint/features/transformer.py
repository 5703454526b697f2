"""Any feature set as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, diags_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from quillprint.corpus.decoding import normalize_text
from quillprint.features.exclusions import parse_exclusions, remove_exclusions
from quillprint.features.extractor import DenseExtractor
from quillprint.features.feature_counts import count_features
from quillprint.features.most_frequent import cull_features, select_most_frequent
from quillprint.features.sets import FEATURE_SETS, Sample, get_feature_set
from quillprint.runtime.arrays import Array
from quillprint.runtime.errors import InputError, OptionError
from quillprint.text.invisible import remove_invisible


class FeatureVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns raw texts into a sparse matrix (n_texts, n_features), with the columns of ``fit``.

    Args:
        features: A key of ``FEATURE_SETS``, with an optional n-gram order, as in ``characters:3``.
        mfw: How many of the most frequent features to keep. Default: all.
        relative: Whether to divide a text's counts by the number of all its events. The values of
            ``stylometric`` are not counts, so neither this nor ``mfw`` applies to them.
        exclude: Words, punctuation and spans such as ``[...]`` to delete from the texts first.
        language: The language code, for features that need a tagger.
    """

    def __init__(
        self,
        features: str = "words",
        *,
        mfw: int | None = None,
        relative: bool = False,
        exclude: str | Iterable[str] | None = None,
        language: str = "en",
    ) -> None:
        self.features, self.mfw, self.relative = features, mfw, relative
        self.exclude, self.language = exclude, language

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Choose the columns. If that fails, the transformer is left as it was.

        Args:
            X: The texts.
            y: Ignored.
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> csr_array:
        """Choose the columns, and return the matrix of the same texts.

        Args:
            X: The texts.
            y: Ignored.
        """
        if self.mfw is not None and not (isinstance(self.mfw, int | np.integer) and self.mfw > 0):
            raise OptionError(f"`mfw` is {self.mfw!r}. Give a whole number, 1 or more, or None.")
        sample = self._create_sample(X)
        if isinstance(extractor := FEATURE_SETS.get(self.features), DenseExtractor):
            features, values = extractor.fit(sample)
            self.keys_, self.feature_names_ = features.keys, list(extractor.names)
            return values
        counted = count_features(self.features, sample)
        if not counted.counts.nnz:
            raise InputError(f"The texts have no {self.features}. Give longer texts.")
        is_used = cull_features(counted.counts, None, None)
        columns = select_most_frequent(counted.counts, is_used, self.mfw, counted.get_feature_names)
        self.feature_names_ = counted.get_feature_names(columns)
        self.keys_ = counted.features.keys[columns]
        return self._scale_rows(counted.counts)[:, columns]

    def transform(self, X: Iterable[str]) -> csr_array:
        """Return the matrix of other texts. Features that ``fit`` did not keep are left out.

        Args:
            X: The texts.
        """
        check_is_fitted(self)
        sample = self._create_sample(X)
        if isinstance(extractor := FEATURE_SETS.get(self.features), DenseExtractor):
            return extractor.count_all(sample).matrix
        counts = get_feature_set(self.features).restore(self.keys_).count(sample)
        return self._scale_rows(counts)[:, : len(self.keys_)]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the name of each column.

        Args:
            input_features: Ignored.
        """
        check_is_fitted(self)
        return np.array(self.feature_names_, dtype=object)

    def _create_sample(self, values: Iterable[str]) -> Sample:
        exclusions = parse_exclusions(self.exclude or ())
        return Sample(remove_exclusions(validate_texts(values), exclusions), self.language)

    def _scale_rows(self, counts: csr_array) -> csr_array:
        if not self.relative:
            return counts
        return csr_array(diags_array(1 / np.maximum(counts.sum(axis=1), 1)) @ counts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def validate_texts(values: Iterable[str]) -> list[str]:
    """Return an estimator's input ``X`` as normalized texts, or raise ``InputError``."""
    is_column = isinstance(values, Iterable) and not isinstance(values, str)
    texts = list(values) if is_column and not hasattr(values, "columns") else []
    if not texts or not all(isinstance(text, str) for text in texts):
        raise InputError("X must be a list or a column of texts, each of them a string.")
    return [remove_invisible(normalize_text(text)) for text in texts]
