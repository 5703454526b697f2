"""Counts of the registry's feature sets in each row of a document, outside quotations."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.features.background import RatePrior, load_rate_priors
from quillprint.features.counting import Vocabulary, sum_rows
from quillprint.features.function_words import find_function_words, get_english_function_words
from quillprint.features.sets import FEATURE_SETS, Sample, Segments
from quillprint.runtime.arrays import Hashes

_WINDOW_WORDS = 400  # outside English, the function words are those that most windows contain
_MIN_FEATURE_COUNT = 3  # outside English
# Only the English prior can tell which features of these sets do not depend on the topic.
_ENGLISH_ONLY_SETS = ("lowercase-content-words", "token-bigrams")


@dataclass(frozen=True)
class RowCounts:
    """``matrix[row, column]`` is the count of the feature ``keys[column]`` in that row."""

    matrix: csr_array
    keys: Hashes

    def align(self, keys: Hashes) -> csr_array:
        """Return the counts with one column for each of ``keys``."""
        columns = Vocabulary(keys, (1, 1)).find(self.keys)
        return csr_array(sum_rows(csr_array(self.matrix.T), columns, len(keys)).T)


@dataclass(frozen=True)
class DocumentFeatures:
    """Counts features in the rows of ``document``, and caches the counts that the models share.

    ``function_words`` are folded hashes. By default they are chosen for the document's language.
    """

    document: SegmentedDocument
    function_words: Hashes | None = None
    _cache: dict[str, tuple[csr_array, RatePrior]] = field(default_factory=dict)

    @cached_property
    def sample(self) -> Sample:
        """The sentences, with quoted tokens masked and the function words of their language."""
        document, function_words = self.document, self.function_words
        segments = Segments(document.tokens, document.sentence_offsets, ~document.is_quoted)
        if function_words is None:
            windows = document.assign_windows(_WINDOW_WORDS)
            first_units = document.row_units[np.flatnonzero(np.diff(windows, prepend=-1))]
            starts = np.append(0, document.unit_offsets[first_units[1:]])
            stops = np.append(starts[1:], len(document.tokens))
            window_tokens = document.tokens.select_spans(starts, stops)
            function_words = find_function_words(window_tokens, np.arange(len(starts)))
        return Sample(segments, function_words=function_words)

    @cached_property
    def is_english(self) -> bool:
        return np.array_equal(self.sample.function_words, get_english_function_words())

    @cached_property
    def topic_counts(self) -> RowCounts:
        """The counts of content words' prefixes, quoted or not."""
        return self.count_features("topic-prefixes")

    def is_applicable(self, feature_set: str) -> bool:
        """Return whether ``feature_set`` measures style, not topic, in the document's language."""
        return self.is_english or feature_set not in _ENGLISH_ONLY_SETS

    def count_features(self, feature_set: str) -> RowCounts:
        """Return the counts of every feature of ``feature_set`` that occurs in the document."""
        counts = FEATURE_SETS[feature_set].count_all(self.sample)
        return RowCounts(self.document.sum_by_row(counts.matrix), counts.vocabulary.keys)

    def get_counts_and_prior(self, feature_set: str) -> tuple[csr_array, RatePrior]:
        """Return the counts (n_rows, n_features) of the prior's features, and that prior.

        Outside English, the prior is extrapolated to the features that the document repeats.
        """
        if feature_set not in self._cache:
            counts, prior = self.count_features(feature_set), load_rate_priors()[feature_set]
            if not self.is_english:
                totals = counts.matrix.sum(axis=0)
                word_count = max(self.document.unquoted_word_counts.sum(), 1)
                is_repeated = totals >= _MIN_FEATURE_COUNT
                rates = totals[is_repeated] / word_count
                prior = prior.extrapolate(counts.keys[is_repeated], rates)
            self._cache[feature_set] = counts.align(prior.keys), prior
        return self._cache[feature_set]
