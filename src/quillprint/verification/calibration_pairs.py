"""Calibration pairs: comparisons that resemble the real one, and whose answers are known.

All works are split into chunks of one size, and a comparison is between two *chunk sets*. The
other writers are divided into folds. A fold compares its own writers and the known one against a
background of all the rest, so no writer in a comparison is ever in its background.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quillprint.features.chunks import split_into_chunks
from quillprint.runtime.arrays import Bools, Ints, compute_offsets
from quillprint.scoring.pairs.scorer import build_membership
from quillprint.text.tokens import Tokens
from quillprint.verification.population import KNOWN_WRITER, Population

MAX_QUESTIONED_WORDS = 2000  # in one chunk set; a longer text is compared part by part

_MAX_CHUNK_WORDS, _MAX_KNOWN_WORDS, _MAX_KNOWN_SETS = 400, 4000, 8
_TARGET_QUESTIONED_SETS, _MAX_FOLDS = 100, 5
_MIN_PAIRED_WORKS = 6  # works by writers who have two or more


class ChunkSet(NamedTuple):
    """The indices of some ``chunks`` by one ``writer``."""

    writer: int
    chunks: Ints


class Fold(NamedTuple):
    """The chunk sets of one fold, as indices into ``CalibrationPairs.chunk_sets``."""

    simulated_known: Ints
    simulated_questioned: Ints
    background: Ints


@dataclass(frozen=True)
class CalibrationPairs:
    """The chunk sets from which calibration pairs are formed.

    Attributes:
        chunks: Each chunk as a text.
        works: The work index of each chunk.
        chunk_words: The approximate length of a chunk.
        questioned_chunk_count: The number of chunks in a questioned set.
        known: The known writer's sets, which the real questioned texts are compared with.
        simulated_known: Sets by every writer, of the length of the known ones.
        simulated_questioned: Sets by every writer, of the length of the questioned texts.
        background: One set for each work of the other writers.
        within_works: Too few writers have two works, so same-author pairs come from one work.
    """

    chunks: Tokens
    works: Ints
    chunk_words: int
    questioned_chunk_count: int
    known: list[ChunkSet]
    simulated_known: list[ChunkSet]
    simulated_questioned: list[ChunkSet]
    background: list[ChunkSet]
    within_works: bool

    @property
    def chunk_sets(self) -> list[ChunkSet]:
        """All the chunk sets, in the order by which they are indexed."""
        return [*self.known, *self.simulated_known, *self.simulated_questioned, *self.background]

    def iter_folds(self) -> Iterator[Fold]:
        """Yield each fold."""
        writers = np.array([chunk_set.writer for chunk_set in self.chunk_sets])
        sizes = len(self.known), len(self.simulated_known), len(self.simulated_questioned)
        _, known, questioned, background = np.split(np.arange(len(writers)), np.cumsum(sizes))
        fold_count = min(int(writers.max()), _MAX_FOLDS)
        for fold in range(fold_count):
            in_fold = (writers == KNOWN_WRITER) | (writers % fold_count == fold)
            yield Fold(
                known[in_fold[known]],
                questioned[in_fold[questioned]],
                background[~in_fold[background]],
            )

    def find_overlaps(self, left: Ints, right: Ints) -> Bools:
        """Return whether sets share a work, or a chunk if ``within_works`` (n_left, n_right)."""
        units = np.arange(len(self.works)) if self.within_works else self.works
        membership = build_membership([units[chunks] for _, chunks in self.chunk_sets], len(units))
        return (membership[left] @ membership[right].T).toarray() > 0


def build_calibration_pairs(population: Population, questioned_words: int) -> CalibrationPairs:
    """Simulate comparisons of the known writer's length with texts of ``questioned_words``."""
    chunk_words = min(questioned_words, _MAX_CHUNK_WORDS)
    chunks = split_into_chunks(population.tokens, chunk_words, tolerance=0)
    work_offsets = compute_offsets(np.bincount(chunks.text_indices))
    works = np.split(np.arange(work_offsets[-1]), work_offsets[1:-1])
    works_by_writer = [
        [works[index] for index in np.flatnonzero(population.writers == writer)]
        for writer in range(population.writers.max() + 1)
    ]
    known_chunks = np.concatenate(works_by_writer[KNOWN_WRITER])
    known_size = min(len(known_chunks), _MAX_KNOWN_WORDS // chunk_words)
    median_work_size = int(np.median([len(work) for work in works]))
    questioned_size = max(min(round(questioned_words / chunk_words), median_work_size), 1)
    parts = np.array_split(known_chunks, round(len(known_chunks) / known_size))
    known = [ChunkSet(KNOWN_WRITER, parts[i]) for i in _select_evenly(len(parts), _MAX_KNOWN_SETS)]

    within_works = sum(size for size in map(len, works_by_writer) if size > 1) < _MIN_PAIRED_WORKS
    simulated_known = [
        ChunkSet(writer, selected)
        for writer, writer_works in enumerate(works_by_writer)
        for selected in _select_known_sets(writer_works, known_size, questioned_size, within_works)
    ]
    sets_per_work = -(-_TARGET_QUESTIONED_SETS // len(works))
    simulated_questioned = [
        ChunkSet(writer, selected)
        for writer, writer_works in enumerate(works_by_writer)
        for index in _select_evenly(len(writer_works), _TARGET_QUESTIONED_SETS // 2)
        for selected in _select_questioned_sets(
            writer_works[index], questioned_size, sets_per_work, within_works
        )
    ]
    background = [
        ChunkSet(int(writer), work[: max(known_size, questioned_size)])
        for writer, work in zip(population.writers, works, strict=True)
        if writer != KNOWN_WRITER
    ]
    groups = (known, simulated_known, simulated_questioned, background)
    used = np.unique(np.concatenate([chunk_set.chunks for group in groups for chunk_set in group]))
    for group in groups:
        group[:] = [ChunkSet(writer, np.searchsorted(used, indices)) for writer, indices in group]
    tokens, work_indices = chunks[used].to_tokens(), chunks.text_indices[used]
    return CalibrationPairs(
        tokens, work_indices, chunk_words, questioned_size, *groups, within_works
    )


def _select_known_sets(
    works: Sequence[Ints], size: int, questioned_size: int, within_works: bool
) -> list[Ints]:
    """Return up to two sets from one writer's ``works``, each leaving some text to question."""
    if len(works) > 1:
        return [np.concatenate(subset)[:size] for subset in (works[:-1], works[:0:-1])]
    (work,) = works
    reserved = min(questioned_size, len(work) // 2) if within_works else 0
    return [work[: min(size, len(work) - reserved)]]


def _select_questioned_sets(work: Ints, size: int, count: int, within_works: bool) -> list[Ints]:
    """Return up to ``count`` evenly spaced sets from the end, as known sets take the start."""
    size = min(size, max(len(work) // 2, 1) if within_works else len(work))
    ends = len(work) - size * _select_evenly(len(work) // size, count)
    return [work[end - size : end] for end in ends]


def _select_evenly(total: int, count: int) -> Ints:
    """Return up to ``count`` evenly spaced indices below ``total``, starting with 0."""
    return np.arange(min(total, count)) * total // min(total, count)
