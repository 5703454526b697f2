"""Craig's Zeta: the words that one group of texts uses consistently, and another seldom.

Each group's texts are split into segments of one length. A word's score is the fraction of one
group's segments that contain it, minus that of the other's. Craig's own figure is this plus 1.
``labels`` holds each text's group index, or -1 for a text that is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Stream, count_ngrams, sum_rows
from quillprint.features.feature_counts import split_stream
from quillprint.features.sample import WordSequences
from quillprint.runtime.arrays import (
    Floats,
    Ints,
    compute_offsets,
    compute_row_indices,
    concatenate_ranges,
)

MIN_SEGMENTS = 4
_MIN_SEGMENT_SIZE, _MAX_SEGMENT_SIZE, _TARGET_SEGMENT_COUNT = 50, 2000, 20
_MAX_CONTRAST_MARKERS, _MAX_DISTINCTIVE_WORDS = 100, 12


@dataclass(frozen=True)
class Marker:
    """A word, with the fractions of its ``own`` and the ``other`` side's segments that have it."""

    word: str
    zeta: float
    own: float
    other: float


@dataclass(frozen=True)
class ContrastGroup:
    """One side of a contrast. ``group`` is ``None`` for all the other groups together."""

    group: str | None
    segments: int
    markers: tuple[Marker, ...]


@dataclass(frozen=True)
class Contrast:
    """Two sides. ``rates`` (n_texts, 2) is the percentage of words that are each side's markers."""

    segment_size: int
    sides: tuple[ContrastGroup, ContrastGroup]
    rates: Floats


def find_distinctive_words(
    words: WordSequences, labels: Ints, names: Sequence[str], segment_size: int | None
) -> tuple[ContrastGroup, ...]:
    """Contrast each group with all the others, if both sides have enough segments."""
    group_lengths = _count_group_words(words, labels, len(names))
    segment_size = segment_size or _choose_segment_size(np.median(group_lengths))
    frequencies, segment_counts = _count_segment_frequencies(
        words, labels, len(names), segment_size
    )
    totals, other_counts = frequencies.sum(axis=0), segment_counts.sum() - segment_counts
    groups = []
    for group in np.flatnonzero(np.minimum(segment_counts, other_counts) >= MIN_SEGMENTS).tolist():
        row = frequencies[[group]]
        fractions = row.data / segment_counts[group]
        other_fractions = (totals[row.indices] - row.data) / other_counts[group]
        top = _select_top(fractions, other_fractions, _MAX_DISTINCTIVE_WORDS)
        markers = _build_markers(words, row.indices[top], fractions[top], other_fractions[top])
        groups.append(ContrastGroup(names[group], int(segment_counts[group]), markers))
    return tuple(groups)


def contrast_groups(
    words: WordSequences, labels: Ints, names: Sequence[str | None], segment_size: int | None
) -> Contrast | None:
    """Contrast group 0 with group 1. Return ``None`` if either has too few segments."""
    segment_size = segment_size or _choose_segment_size(_count_group_words(words, labels, 2).min())
    frequencies, segment_counts = _count_segment_frequencies(words, labels, 2, segment_size)
    if segment_counts.min() < MIN_SEGMENTS:
        return None
    table, sides, rates = frequencies.toarray() / segment_counts[:, None], [], []
    for side, (fractions, other_fractions) in enumerate((table, table[::-1])):
        top = _select_top(fractions, other_fractions, _MAX_CONTRAST_MARKERS)
        markers = _build_markers(words, top, fractions[top], other_fractions[top])
        sides.append(ContrastGroup(names[side], int(segment_counts[side]), markers))
        is_marker = np.isin(words.word_ids, top, kind="table")
        marker_counts = np.diff(compute_offsets(is_marker)[words.offsets])
        rates.append(100 * marker_counts / np.maximum(np.diff(words.offsets), 1))
    return Contrast(segment_size, (sides[0], sides[1]), np.column_stack(rates))


def _count_group_words(words: WordSequences, labels: Ints, group_count: int) -> Ints:
    return np.bincount(labels + 1, np.diff(words.offsets), group_count + 1)[1:].astype(np.int64)


def _choose_segment_size(word_count: float | np.integer) -> int:
    size = word_count // _TARGET_SEGMENT_COUNT // _MIN_SEGMENT_SIZE * _MIN_SEGMENT_SIZE
    return int(np.clip(size, _MIN_SEGMENT_SIZE, _MAX_SEGMENT_SIZE))


def _count_segment_frequencies(
    words: WordSequences, labels: Ints, group_count: int, segment_size: int
) -> tuple[csr_array, Ints]:
    """Return how many segments contain each word (n_groups, n_words), and each group's total."""
    order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    symbols = words.word_ids[concatenate_ranges(words.offsets[order], words.offsets[order + 1])]
    group_offsets = compute_offsets(_count_group_words(words, labels, group_count))
    segments, segment_labels = split_stream(Stream(symbols, group_offsets), segment_size)
    segment_labels = np.where(np.diff(segments.offsets) == segment_size, segment_labels, -1)
    counts = count_ngrams(segments)
    word_ids = segments.symbols[counts.first_positions][counts.matrix.indices]
    presence = csr_array(
        (np.ones(len(word_ids), np.int32), (compute_row_indices(counts.matrix.indptr), word_ids)),
        shape=(len(segments), len(words.token_texts)),
    )
    segment_counts = np.bincount(segment_labels + 1, minlength=group_count + 1)[1:]
    return sum_rows(presence, segment_labels, group_count), segment_counts


def _select_top(fractions: Floats, other_fractions: Floats, max_count: int) -> Ints:
    """Return the indices of up to ``max_count`` of the highest positive Zeta scores."""
    order = np.argsort(other_fractions - fractions, kind="stable")[:max_count]
    return order[fractions[order] > other_fractions[order]]


def _build_markers(
    words: WordSequences, word_ids: Ints, fractions: Floats, other_fractions: Floats
) -> tuple[Marker, ...]:
    rows = zip(word_ids.tolist(), fractions.tolist(), other_fractions.tolist(), strict=True)
    return tuple(
        Marker(words.token_texts[word_id], fraction - other_fraction, fraction, other_fraction)
        for word_id, fraction, other_fraction in rows
    )
