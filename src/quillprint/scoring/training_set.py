"""The known texts, sorted, labelled and split into chunks for training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.corpus.authors import LABELLING_HINT
from quillprint.corpus.documents import Document
from quillprint.features.chunks import Chunks, sample_evenly, split_evenly, split_into_chunks
from quillprint.features.extractors.layout import unwrap_lines
from quillprint.features.function_words import find_function_words
from quillprint.runtime.arrays import Hashes, Ints, compute_offsets
from quillprint.runtime.errors import InputError
from quillprint.scoring.ensemble.ridge import MAX_EXACT_ROWS
from quillprint.scoring.folds import has_mostly_single_works
from quillprint.text.tokens import Tokens, tokenize

CHUNK_TOLERANCE = 500  # words by which a text may exceed the chunk size and stay whole

_DEFAULT_CHUNK_SIZE, _MIN_CHUNK_SIZE = 500, 8  # words
_TARGET_CHUNK_COUNT = 1600  # above this, longer chunks are as accurate and faster
_MIN_CHUNKS_PER_AUTHOR = 6  # fewer leave too little to train on while one is held out
_MIN_RELATIVE_WORDS = 0.2  # of the median author's; an author with less does not set the chunk size
_MAX_TOTAL_WORDS, _MIN_WORD_LIMIT = 1_600_000, 10_000
_MAX_DESCENT_COST = 100_000_000  # words x authors that coordinate descent solves in seconds


@dataclass(frozen=True)
class TrainingSet:
    """Texts sorted by author label, with the texts of each work adjacent."""

    author_names: tuple[str, ...]
    ids: tuple[str, ...]
    tokens: Tokens
    labels: Ints
    works: Ints

    @cached_property
    def author_word_counts(self) -> Ints:
        return np.bincount(self.labels, self.tokens.count_words()).astype(np.int64)

    @cached_property
    def function_words(self) -> Hashes:
        return find_function_words(self.tokens, self.labels)

    @cached_property
    def max_words_per_author(self) -> int:
        """The limit of the default method. More words add little accuracy."""
        return max(compute_cap(self.author_word_counts, _MAX_TOTAL_WORDS), _MIN_WORD_LIMIT)

    @cached_property
    def chunk_size(self) -> int:
        """A word count that nearly every author's texts reach, so that length leaks no label."""
        totals, boundaries = self.author_word_counts, compute_offsets(np.bincount(self.labels))
        lengths_by_author = np.split(self.tokens.count_words(), boundaries[1:-1])
        medians = [np.median(lengths) for lengths in lengths_by_author]
        sizes = np.minimum(medians, totals / _MIN_CHUNKS_PER_AUTHOR)
        sizes = sizes[totals >= _MIN_RELATIVE_WORDS * np.median(totals)]
        total = min(int(totals.sum()), _MAX_TOTAL_WORDS)
        max_size = max(_DEFAULT_CHUNK_SIZE, total // _TARGET_CHUNK_COUNT)
        size = np.clip(np.quantile(sizes, 0.25, method="lower"), _MIN_CHUNK_SIZE, max_size)
        return max(int(size), self._exact_solver_chunk_size)

    @property
    def _exact_solver_chunk_size(self) -> int:
        """The chunk size that the exact ridge solver needs, or 0 if descent is fast enough."""
        total = int(np.minimum(self.author_word_counts, self.max_words_per_author).sum())
        is_large = total * len(self.author_names) > _MAX_DESCENT_COST
        return total * 3 // (2 * MAX_EXACT_ROWS) if is_large else 0

    def sample_chunks(self) -> tuple[Chunks, Ints, Ints]:
        """Return the default method's training chunks, with each one's label and work."""
        tokens, labels, works = unwrap_lines(self.tokens), self.labels, self.works
        if len(labels) > MAX_EXACT_ROWS // 2 and self._exact_solver_chunk_size:
            starts = self._find_merge_starts()
            tokens = tokens.join_texts(np.append(starts, len(labels)))
            labels, works = labels[starts], works[starts]
        chunks = split_into_chunks(tokens, self.chunk_size, CHUNK_TOLERANCE)
        chunk_labels = labels[chunks.text_indices]
        fractions = np.minimum(self.max_words_per_author / self.author_word_counts, 1)
        chunks = chunks[np.flatnonzero(sample_evenly(fractions[chunk_labels], chunk_labels))]
        return chunks, labels[chunks.text_indices], works[chunks.text_indices]

    def get_whole_texts(self) -> tuple[Chunks, Ints, Ints]:
        """Return the same for the published methods: texts are split only to allow validation."""
        chunk_counts = np.ones(len(self.labels), dtype=np.int64)
        if has_mostly_single_works(self.labels, self.works):
            chunk_counts = -(-_MIN_CHUNKS_PER_AUTHOR // np.bincount(self.labels)[self.labels])
        chunks = split_evenly(self.tokens, chunk_counts)
        return chunks, self.labels[chunks.text_indices], self.works[chunks.text_indices]

    def _find_merge_starts(self) -> Ints:
        """Return the first text of each run of one author's texts that makes about one chunk."""
        totals, labels = self.author_word_counts, self.labels
        text_starts = compute_offsets(self.tokens.count_words())[:-1]
        positions = text_starts - compute_offsets(totals)[labels]
        run_counts = np.maximum(np.round(totals / self.chunk_size), 1)
        runs = positions * run_counts[labels] // totals[labels]
        return np.flatnonzero((np.diff(runs, prepend=-1) != 0) | (np.diff(labels, prepend=-1) != 0))


def build_training_set(documents: Sequence[Document]) -> TrainingSet:
    """Sort and tokenize ``documents``, which all have authors."""
    author_names, labels = encode_authors(documents)
    works = encode_works(documents)
    order = np.lexsort((works, labels))
    ids = tuple(documents[index].id for index in order)
    tokens = tokenize([documents[index].text for index in order])
    training_set = TrainingSet(author_names, ids, tokens, labels[order], works[order])
    if not training_set.author_word_counts.all():
        raise InputError(
            f"The known texts of {author_names[training_set.author_word_counts.argmin()]} hold no "
            "words. Add some of their writing, or take them out."
        )
    return training_set


def encode_authors(documents: Sequence[Document]) -> tuple[tuple[str, ...], Ints]:
    """Return the sorted author names, and each document's index into them."""
    author_names = tuple(sorted({str(document.author) for document in documents}))
    if len(author_names) < 2:
        raise InputError(
            f"The known texts have only one author ({', '.join(author_names)}), and attribution "
            f"chooses between two or more. {LABELLING_HINT}"
        )
    labels = {name: label for label, name in enumerate(author_names)}
    return author_names, np.array([labels[str(document.author)] for document in documents])


def encode_works(documents: Sequence[Document]) -> Ints:
    """Return each document's work ID: the index of its author's first with that work or text."""
    first_by_text: dict[tuple[str | None, str], int] = {}
    first_by_work: dict[tuple[str | None, str], int] = {}
    works: list[int] = []
    for index, document in enumerate(documents):
        first = first_by_text.setdefault((document.author, document.text), index)
        if first == index and document.work:
            first = first_by_work.setdefault((document.author, document.work), index)
        works.append(index if first == index else works[first])
    return np.array(works)


def compute_cap(amounts: Ints, total: int) -> int:
    """Return the upper limit on each of ``amounts`` that reduces their sum to ``total``."""
    remainders = total - compute_offsets(np.sort(amounts))[:-1]
    return int((remainders / np.arange(len(amounts), 0, -1)).max())
