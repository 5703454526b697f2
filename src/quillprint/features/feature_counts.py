"""An extractor fitted on some texts, with what is needed to name features and draw samples."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Stream
from quillprint.features.pronouns import get_pronouns
from quillprint.features.sets import FittedExtractor, Sample, get_feature_set
from quillprint.runtime.arrays import (
    Bools,
    Floats,
    Ints,
    compute_offsets,
    compute_row_indices,
    concatenate_ranges,
)
from quillprint.runtime.errors import OptionError
from quillprint.text.languages import guess_language


@dataclass(frozen=True)
class FeatureCounts:
    """The ``counts`` (n_texts, n_features) of the feature set ``name`` in ``sample``.

    Feature ``i`` has ``ngram_orders[i]`` events, and first occurs at ``first_positions[i]`` of
    ``stream``.
    """

    name: str
    sample: Sample
    stream: Stream
    features: FittedExtractor
    counts: csr_array
    first_positions: Ints
    ngram_orders: Ints

    @property
    def counts_words(self) -> bool:
        """Whether each event is a word."""
        return self.features.extractor.get_words is not None

    @cached_property
    def lengths(self) -> Ints:
        """The word count of each text, by the extractor's own tokenizer if it counts words."""
        if get_words := self.features.extractor.get_words:
            return np.diff(get_words(self.sample).offsets)
        return self.sample.tokens.count_words()

    def get_feature_names(self, columns: Ints) -> list[str]:
        """Return the names of ``columns``. Unnamed features, such as pq-grams, are numbered."""
        extractor = self.features.extractor
        if extractor.numeric:
            return [str(value) for value in columns.tolist()]
        if not extractor.name_events:
            return [f"{self.name} {column + 1}" for column in columns.tolist()]
        starts, orders = self.first_positions[columns], self.ngram_orders[columns]
        positions = concatenate_ranges(starts, starts + orders)
        names = extractor.name_events(self.sample, self.stream, positions)
        spans = pairwise(compute_offsets(orders).tolist())
        return [extractor.separator.join(names[start:stop]) for start, stop in spans]

    def find_pronoun_features(self, language: str | None) -> Bools:
        """Return whether each feature contains a pronoun. ``language`` is detected if ``None``."""
        extractor = self.features.extractor
        if not extractor.get_words:
            raise OptionError(
                f"Pronouns cannot be deleted from {self.name}. Keep them, or count words."
            )
        words = extractor.get_words(self.sample)
        pronouns = get_pronouns(language or guess_language(self.sample.texts))
        is_pronoun = np.array([word in pronouns for word in words.token_texts], dtype=bool)
        positions = self.first_positions[:, None] + np.arange(extractor.orders[0])
        return is_pronoun[words.word_ids[positions]].sum(axis=1) > 0

    def estimate_sample_count(self, sample_size: int, draw_count: int | None) -> int:
        """Return the approximate number of rows of ``draw_samples``."""
        sample_counts = draw_count or self.lengths // sample_size
        return int(np.where(self.lengths > sample_size, sample_counts, 1).sum())

    def draw_samples(
        self, sample_size: int, draw_count: int | None, seed: int
    ) -> tuple[csr_array, Ints]:
        """Return the counts of samples of ``sample_size`` words, and each sample's text index.

        The samples are consecutive, unless ``draw_count`` random ones per text are requested. If
        the events are not words, a sample has its text's mean number of events per
        ``sample_size`` words.
        """
        fractions = np.minimum(sample_size / np.maximum(self.lengths, 1), 1)
        if draw_count:
            rng = np.random.default_rng(seed)
            return _draw_random_samples(self.counts, fractions, draw_count, rng)
        samples, text_indices = split_stream(self.stream, fractions * np.diff(self.stream.offsets))
        counts = self.features.align(self.features.extractor.count_stream(samples))
        return counts[:, : self.counts.shape[1]], text_indices


def count_features(name: str, sample: Sample) -> FeatureCounts:
    """Fit the feature set ``name`` on ``sample``."""
    extractor = get_feature_set(name)
    stream = extractor.build_stream(sample)
    all_counts = extractor.count_stream(stream)
    features, counts = extractor.fit_counts(all_counts)
    columns = all_counts.vocabulary.find(features.keys)
    first_positions, orders = all_counts.first_positions[columns], all_counts.ngram_orders[columns]
    return FeatureCounts(name, sample, stream, features, counts, first_positions, orders)


def split_stream(stream: Stream, sizes: Floats | int) -> tuple[Stream, Ints]:
    """Split row ``i`` into segments of ``sizes[i]`` symbols; return them and their row indices.

    The remainder of a row is dropped, but a row that is shorter than its size stays whole.
    """
    lengths = np.diff(stream.offsets)
    steps = np.minimum(np.maximum(np.round(sizes), 1), lengths).astype(np.int64)
    segment_counts = np.maximum(lengths // np.maximum(steps, 1), 1)
    row_indices, starts = compute_row_indices(compute_offsets(segment_counts)), stream.offsets[:-1]
    symbols = stream.symbols[concatenate_ranges(starts, starts + segment_counts * steps)]
    return Stream(symbols, compute_offsets(steps[row_indices])), row_indices


def _draw_random_samples(
    counts: csr_array, fractions: Floats, draw_count: int, rng: np.random.Generator
) -> tuple[csr_array, Ints]:
    """Draw ``fractions[i]`` of the events of row ``i`` without replacement, repeatedly."""
    counts = counts.sorted_indices()
    text_indices = np.repeat(np.arange(len(fractions)), np.where(fractions < 1, draw_count, 1))
    values, columns = [], []
    for text_index in text_indices.tolist():
        row = slice(*counts.indptr[text_index : text_index + 2])
        population = counts.data[row]
        sample_size = round(fractions[text_index] * population.sum())
        drawn = rng.multivariate_hypergeometric(population, sample_size)
        values.append(drawn[drawn > 0].astype(population.dtype))
        columns.append(counts.indices[row][drawn > 0])
    indptr = compute_offsets([len(row) for row in values]).astype(counts.indptr.dtype)
    shape = (len(text_indices), counts.shape[1])
    return csr_array((np.concatenate(values), np.concatenate(columns), indptr), shape), text_indices
