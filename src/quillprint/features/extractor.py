"""The feature extractor: n-grams of a stream of events, fitted on some texts, counted in others."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import (
    Counts,
    Orders,
    Stream,
    Vocabulary,
    count_ngrams,
    hash_ngrams,
)
from quillprint.features.sample import Sample, WordSequences
from quillprint.features.streams import add_boundary_symbols
from quillprint.runtime.arrays import Floats, Hashes, Ints
from quillprint.runtime.errors import OptionError


@dataclass(frozen=True)
class FeatureExtractor:
    """What to count in each segment of a ``Sample``.

    Attributes:
        extract: Returns the events, as a stream with one row per segment.
        orders: The lowest and the highest n-gram order.
        most_common: Keeps only this many features, the most frequent in the fitted texts.
        once: Counts an event only in a segment that has it exactly once.
        numeric: The events are small numbers, and column ``n`` counts the number ``n``.
        add_boundaries: N-grams include a start and an end symbol of each non-empty segment.
        name_events: Given the sample, its stream and some positions in the stream, returns the
            names of the events there. Without it, the features are numbered.
        separator: Joins the names of an n-gram's events.
        get_words: If each event is a word, returns those words. Pronoun deletion needs it.
    """

    extract: Callable[[Sample], Stream]
    orders: Orders = (1, 1)
    most_common: int | None = None
    once: bool = False
    numeric: bool = False
    add_boundaries: bool = False
    name_events: Callable[[Sample, Stream, Ints], list[str]] | None = None
    separator: str = " "
    get_words: Callable[[Sample], WordSequences] | None = None

    def build_stream(self, sample: Sample) -> Stream:
        """Return the events of ``sample``, with any boundary symbols."""
        stream = self.extract(sample)
        if self.add_boundaries:
            return add_boundary_symbols(stream.symbols, stream.offsets)
        return stream

    def count_all(self, sample: Sample, orders: Orders | None = None) -> Counts:
        """Count every n-gram of ``sample`` without fitting. ``orders`` overrides the default."""
        return self.count_stream(self.build_stream(sample), orders)

    def count_stream(self, stream: Stream, orders: Orders | None = None) -> Counts:
        """Count every n-gram of ``stream``, from ``build_stream``, of these ``orders`` if given."""
        counts = count_ngrams(stream, orders or self.orders)
        matrix = counts.matrix
        if self.add_boundaries:
            has_only_boundaries = np.diff(stream.offsets) == 2
            matrix.data[np.repeat(has_only_boundaries, np.diff(matrix.indptr))] = 0
            matrix.eliminate_zeros()
        if self.once:
            matrix.data[matrix.data > 1] = 0
            matrix.eliminate_zeros()
        if not self.numeric:
            return counts
        values = np.arange(int(stream.symbols.max(initial=0)) + 1)
        matrix = _map_columns(matrix, stream.symbols[counts.first_positions], len(values))
        vocabulary = Vocabulary(hash_ngrams(values, 1), self.orders)
        return Counts(matrix, vocabulary, np.zeros_like(values), np.ones_like(values))

    def fit(self, known: Sample) -> tuple[FittedExtractor, csr_array]:
        """Choose the features from the known texts.

        Args:
            known: The texts that define the columns.

        Returns:
            The fitted features, and the counts of ``known`` (n_texts, n_features).
        """
        return self.fit_counts(self.count_all(known))

    def fit_counts(
        self, known: Counts, rows: Ints | None = None
    ) -> tuple[FittedExtractor, csr_array]:
        """Do as ``fit`` with ``known``, a result of ``count_all``, or with only its ``rows``."""
        if rows is not None:
            known = replace(known, matrix=known.matrix[rows])
        totals, keys = known.totals, known.vocabulary.keys
        columns = np.flatnonzero(totals)
        if self.numeric:
            columns = np.arange(columns.max(initial=0) + 1)
        else:
            columns = columns[np.argsort(keys[columns])]
            columns = columns[np.argsort(-totals[columns], kind="stable")][: self.most_common]
        return self.restore(keys[columns]), known.matrix[:, columns]

    def restore(self, keys: Hashes) -> FittedExtractor:
        """Return the fitted features whose ``keys`` a saved model holds."""
        return FittedExtractor(self, Vocabulary(keys, self.orders))


def _refuse_stream(sample: Sample) -> Stream:
    raise OptionError(
        "These features are measurements and not counts, so this method cannot use them. "
        "Choose another feature set, or the method oele, which adds them to its counts."
    )


@dataclass(frozen=True, kw_only=True)
class DenseExtractor(FeatureExtractor):
    """A fixed list of measurements, such as rates, in place of counts of events.

    Attributes:
        names: The name of each column.
        compute_values: Returns the values (n_segments, n_names).
    """

    extract: Callable[[Sample], Stream] = _refuse_stream
    names: tuple[str, ...]
    compute_values: Callable[[Sample], Floats]

    def count_all(self, sample: Sample, orders: Orders | None = None) -> Counts:
        columns = np.arange(len(self.names))
        vocabulary = Vocabulary(hash_ngrams(columns, 1), self.orders)
        matrix = csr_array(self.compute_values(sample))
        return Counts(matrix, vocabulary, np.zeros_like(columns), np.ones_like(columns))

    def fit_counts(
        self, known: Counts, rows: Ints | None = None
    ) -> tuple[FittedExtractor, csr_array]:
        matrix = known.matrix if rows is None else known.matrix[rows]
        return self.restore(known.vocabulary.keys), matrix


@dataclass(frozen=True)
class FittedExtractor:
    """An extractor with fixed columns: by descending frequency, or by value if it is numeric."""

    extractor: FeatureExtractor
    vocabulary: Vocabulary

    @property
    def keys(self) -> Hashes:
        """The hash of each feature."""
        return self.vocabulary.keys

    def count(self, questioned: Sample) -> csr_array:
        """Count the features in other texts.

        Args:
            questioned: The texts to count.

        Returns:
            A row per text. Events that no known text has get further columns, on the right.
        """
        return self.align(self.extractor.count_all(questioned))

    def align(self, counts: Counts) -> csr_array:
        """Do as ``count`` with the result of ``count_all``, which several fits can share."""
        columns, feature_count = self.vocabulary.find(counts.vocabulary.keys), len(self.vocabulary)
        unseen = np.flatnonzero(columns < 0)
        columns[unseen] = feature_count + np.arange(len(unseen))
        matrix = _map_columns(counts.matrix, columns, feature_count + len(unseen))
        return matrix[:, :feature_count] if self.extractor.most_common else matrix


def _map_columns(matrix: csr_array, new_columns: Ints, column_count: int) -> csr_array:
    indices = new_columns.astype(matrix.indices.dtype)[matrix.indices]
    shape = (matrix.shape[0], column_count)
    return csr_array((matrix.data.copy(), indices, matrix.indptr), shape=shape)
