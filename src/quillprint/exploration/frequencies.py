"""The frequency table behind every tree and projection: texts or their samples, by features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.corpus.documents import Corpus, format_names
from quillprint.corpus.frequency_tables import FrequencyTable
from quillprint.exploration.options import ExploreOptions
from quillprint.features.feature_counts import FeatureCounts, count_features
from quillprint.features.most_frequent import (
    compute_percentages,
    cull_features,
    select_most_frequent,
)
from quillprint.features.pronouns import get_pronouns
from quillprint.features.sets import Sample
from quillprint.runtime.arrays import Array, Bools, Floats, Ints
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.languages import guess_language

MIN_ROWS, MAX_ROWS = 3, 10_000
_MAX_CELLS = 30_000_000
_MIN_RELIABLE_WORDS = 1000
_OPTIONS_THAT_NEED_TEXTS = ("features", "join", "sample_size", "contrast", "segment_size", "words")


@dataclass(frozen=True)
class Frequencies:
    """The ``percentages`` (n_rows, n_features) of ``features``, the most frequent first.

    Row ``i`` comes from document ``document_indices[i]``. ``excluded`` marks the features that no
    feature list may use.
    """

    document_indices: Ints
    word_counts: list[int | None]
    features: tuple[str, ...]
    percentages: Floats
    excluded: Bools | None
    notices: tuple[Notice, ...] = ()

    def select_columns(self, culling: float, options: ExploreOptions) -> Ints:
        """Return the columns that survive ``culling``, from ``start_at``, up to the largest mfw."""
        columns = np.flatnonzero(cull_features(self.percentages, culling, self.excluded))
        return columns[(options.start_at or 1) - 1 :][: options.mfw_values[-1]]


def count_frequencies(corpus: Corpus, sample: Sample, options: ExploreOptions) -> Frequencies:
    """Count the features in ``sample``, which holds the texts of ``corpus``."""
    ids = np.array([document.id for document in corpus.documents], dtype=object)
    features = count_features(str(options.features), sample)
    document_indices: Ints = np.arange(len(ids))
    counts, word_counts = features.counts, features.lengths
    if size := options.sample_size:
        check_row_count(features.estimate_sample_count(size, options.random_samples), minimum=0)
        counts, document_indices = features.draw_samples(size, options.random_samples, options.seed)
        word_counts = np.minimum(word_counts, size)[document_indices]
    non_empty = np.flatnonzero(np.diff(counts.indptr))
    counts, document_indices = counts[non_empty], document_indices[non_empty]
    check_row_count(len(non_empty))
    excluded = features.find_pronoun_features(options.language) if options.delete_pronouns else None
    columns = _select_required_columns(counts, features, excluded, options)
    return Frequencies(
        document_indices,
        word_counts[non_empty].tolist(),
        tuple(features.get_feature_names(columns)),
        compute_percentages(counts, columns).toarray(),
        None if excluded is None else excluded[columns],
        tuple(_create_notices(ids, features.lengths, document_indices, options)),
    )


def convert_frequency_table(table: FrequencyTable, options: ExploreOptions) -> Frequencies:
    """Return the frequencies of a table from stylo, unless an option needs the texts."""
    for name in _OPTIONS_THAT_NEED_TEXTS:
        if getattr(options, name) != getattr(ExploreOptions, name):
            raise OptionError(
                t"{OptionRef(name)} needs the texts, and {table.corpus.name} has only their "
                t"frequencies. Leave it out, or give the texts."
            )
    row_count, excluded = len(table.percentages), None
    check_row_count(row_count)
    if options.delete_pronouns:
        pronouns = get_pronouns(options.language or guess_language([" ".join(table.features[:50])]))
        excluded = np.array([not pronouns.isdisjoint(name.split()) for name in table.features])
    rows = np.arange(row_count)
    return Frequencies(rows, [None] * row_count, table.features, table.percentages, excluded)


def check_row_count(row_count: int, minimum: int = MIN_ROWS) -> None:
    """Raise ``InputError`` unless ``row_count`` is from ``minimum`` to ``MAX_ROWS``."""
    if row_count > MAX_ROWS:
        raise InputError(
            t"There are {row_count:,} texts or samples, and the limit is {MAX_ROWS:,}. Join short "
            t"texts ({OptionRef('join', 'author')}), cut longer samples "
            t"({OptionRef('sample_size')}), or give fewer."
        )
    if row_count < minimum:
        raise InputError(
            t"Too little text: {minimum} texts with something to count are needed, and there "
            t"{'is' if row_count == 1 else 'are'} {row_count}. Give more, or cut long ones into "
            t"samples ({OptionRef('sample_size', 2000)})."
        )


def _select_required_columns(
    counts: csr_array, features: FeatureCounts, excluded: Bools | None, options: ExploreOptions
) -> Ints:
    """Return the columns of every feature list, and the most frequent ones before culling.

    The latter allow the saved table to be culled differently.
    """
    max_rank = options.mfw_values[-1] + (options.start_at or 1) - 1
    required = np.zeros(counts.shape[1], dtype=bool)
    for culling, mask in [(0, None), *((culling, excluded) for culling in options.culling_values)]:
        allowed = cull_features(counts, culling, mask)
        required[select_most_frequent(counts, allowed, max_rank, features.get_feature_names)] = True
    if required.sum() * counts.shape[0] > _MAX_CELLS:
        raise OptionError(
            t"{required.sum():,} features of {counts.shape[0]:,} texts are more than the limit of "
            t"{_MAX_CELLS:,} frequencies. Give a smaller {OptionRef('mfw')}."
        )
    return select_most_frequent(counts, required, len(required), features.get_feature_names)


def _create_notices(
    ids: Array, word_counts: Ints, document_indices: Ints, options: ExploreOptions
) -> Iterator[Notice]:
    is_used, size = np.isin(np.arange(len(ids)), document_indices), options.sample_size or 0
    if empty := ids[~is_used].tolist():
        message = f"Left out, with no {options.features} to count: {format_names(empty)}."
        yield Notice("empty_texts", message)
    if unsampled := ids[is_used & (word_counts < size)].tolist():
        message = f"Shorter than a sample, and so kept whole: {format_names(unsampled)}."
        yield Notice("shorter_than_sample", message)
    is_consecutive = size and not options.random_samples
    if is_consecutive and (remainder := (word_counts[word_counts > size] % size).sum()):
        yield Notice(
            "sample_remainders",
            f"{remainder:,} words at the ends of texts were too few for a sample, "
            "and are left out.",
        )
    row_lengths = np.minimum(word_counts, size or _MIN_RELIABLE_WORDS)
    if short := ids[is_used & (row_lengths < _MIN_RELIABLE_WORDS)].tolist():
        yield Notice(
            "short_texts",
            f"With under {_MIN_RELIABLE_WORDS:,} words, a text's position in a tree or map owes "
            f"much to chance: {format_names(short)}.",
        )
