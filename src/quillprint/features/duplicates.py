"""Near-duplicate detection by shingles (word 5-grams), ignoring case, punctuation and wrapping.

A text is compared only with the longest texts that contain its shingles, so the cost grows with
the corpus and not with the number of pairs.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from quillprint.features.counting import Stream, factorize, find_frequent_keys, hash_ngrams
from quillprint.features.streams import build_word_stream
from quillprint.runtime.arrays import Ints, compute_offsets, compute_row_indices, concatenate_ranges
from quillprint.text.tokens import Tokens

_SHINGLE_WORDS = 5
_MIN_WORDS = 8  # shorter texts, such as "thank you so much", recur without being copies
_MIN_OVERLAP = 0.5  # the fraction of a text's shingles
_MIN_SHARED_SHINGLES = 10  # or all of them, if the text has fewer
_MIN_CANDIDATE_OVERLAP = 0.15  # pairs below this are not compared exactly

DuplicateKind = Literal["same", "near", "passage"]


@dataclass(frozen=True)
class DuplicateMatch:
    """Text ``original``, which is no shorter, has a fraction ``overlap`` of ``text``'s 5-grams."""

    text: int
    original: int
    kind: DuplicateKind
    overlap: float


def find_duplicates(tokens: Tokens) -> list[DuplicateMatch]:
    """Match each text that is mostly contained in another with the one that has most of it."""
    words = build_word_stream(tokens)
    lengths = np.diff(words.offsets)
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths >= _MIN_WORDS)]
    if len(order) < 2:
        return []
    symbols = words.symbols[concatenate_ranges(words.offsets[order], words.offsets[order + 1])]
    stream = Stream(symbols, compute_offsets(lengths[order]))
    matches = []
    for row, (original, shared_count) in _find_best_matches(stream).items():
        copy, source = (stream.slice_rows(index, index + 1).symbols for index in (row, original))
        shingle_count = len(copy) - _SHINGLE_WORDS + 1
        min_shared = max(_MIN_OVERLAP * shingle_count, min(_MIN_SHARED_SHINGLES, shingle_count))
        if shared_count < min_shared:
            continue
        kind: DuplicateKind = "near" if len(copy) >= _MIN_OVERLAP * len(source) else "passage"
        if np.array_equal(copy, source):
            kind = "same"
        overlap = shared_count / shingle_count
        matches.append(DuplicateMatch(int(order[row]), int(order[original]), kind, overlap))
    return sorted(matches, key=lambda match: (match.original, match.text))


def _find_best_matches(stream: Stream) -> dict[int, tuple[int, int]]:
    """Map rows, sorted longest first, to (the best earlier row, the count of shared shingles)."""
    row_count, keys = len(stream), hash_ngrams(stream.symbols, _SHINGLE_WORDS)
    positions = np.flatnonzero(find_frequent_keys(keys, 2))
    rows = np.searchsorted(stream.offsets, positions, side="right") - 1
    is_within_row = positions + _SHINGLE_WORDS <= stream.offsets[rows + 1]
    shingle_ids, first_positions = factorize(keys[positions[is_within_row]])
    rows = rows[is_within_row]
    first_rows = rows[first_positions][shingle_ids]
    pair_keys = (rows * row_count + first_rows)[first_rows != rows]
    pair_keys, counts = np.unique(pair_keys, return_counts=True)
    copies, originals = np.divmod(pair_keys, row_count)
    shingle_counts = np.diff(stream.offsets) - (_SHINGLE_WORDS - 1)
    is_candidate = counts >= _MIN_CANDIDATE_OVERLAP * shingle_counts[copies]
    copies, originals = copies[is_candidate], originals[is_candidate]
    if not len(copies):
        return {}
    shingles = Stream(shingle_ids, np.searchsorted(rows, np.arange(row_count + 1)))
    shared_counts = _count_shared_shingles(shingles, copies, originals)
    worst_first = np.lexsort((-originals, shared_counts))
    return {int(copies[i]): (int(originals[i]), int(shared_counts[i])) for i in worst_first}


def _count_shared_shingles(shingles: Stream, copies: Ints, originals: Ints) -> Ints:
    """Return how many shingles of row ``copies[i]`` are in row ``originals[i]``."""

    def build_keys(rows: Ints, prefixes: Ints) -> tuple[Ints, Ints]:
        starts, stops = shingles.offsets[rows], shingles.offsets[rows + 1]
        indices = compute_row_indices(compute_offsets(stops - starts))
        shingle_ids = shingles.symbols[concatenate_ranges(starts, stops)]
        return indices, prefixes[indices] << 32 | shingle_ids

    distinct = np.unique(originals)
    original_keys = np.sort(build_keys(distinct, distinct)[1])
    pair_indices, queries = build_keys(copies, originals)
    nearest = np.searchsorted(original_keys, queries).clip(max=len(original_keys) - 1)
    return np.bincount(pair_indices[original_keys[nearest] == queries], minlength=len(copies))
