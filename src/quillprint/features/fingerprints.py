"""Fingerprints detect a questioned text that is also among the known ones, whole or as a passage.

A text's fingerprints are a hash of all its words, and one in 16 of its shingles (word 8-grams).
A saved model can therefore detect copies without holding any text.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from quillprint.corpus.documents import format_names
from quillprint.features.counting import Stream, hash_ngrams
from quillprint.features.streams import build_word_stream
from quillprint.runtime.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_offsets,
    split_into_batches,
)
from quillprint.runtime.messages import Notice
from quillprint.runtime.parallel import parallel_map
from quillprint.text.tokens import Tokens

_SHINGLE_WORDS, _SAMPLING_MODULUS = 8, 16
_BATCH_WORDS = 1 << 16
_MIN_OVERLAP, _MIN_SHARED_SHINGLES = 0.3, 2


@dataclass(frozen=True)
class Fingerprints:
    """Sorted hashes: ``keys[i]`` occurs in the known text ``ids[texts[i]]``."""

    ids: tuple[str, ...]
    keys: Hashes
    texts: Ints

    def find_originals(self, tokens: Tokens) -> list[str | None]:
        """Return, for each text, the id of a known text that contains much of it, or ``None``."""
        text_indices, positions, is_match = self._look_up(tokens)
        text_count = len(tokens.texts)
        is_identical, shingle_texts = is_match[:text_count], text_indices[text_count:]
        shingle_counts = np.bincount(shingle_texts, minlength=text_count)
        shared_counts = np.bincount(shingle_texts, is_match[text_count:], text_count)
        is_copy = is_identical | _has_overlap(shared_counts, shingle_counts)
        offsets = text_count + compute_offsets(shingle_counts)
        originals: list[str | None] = [None] * text_count
        for text in np.flatnonzero(is_copy & (tokens.count_words() > 0)):
            span = slice(text, text + 1) if is_identical[text] else slice(*offsets[text : text + 2])
            known_texts = self.texts[positions[span][is_match[span]]]
            originals[text] = self.ids[np.bincount(known_texts).argmax()]
        return originals

    def find_containing_texts(self, tokens: Tokens) -> Ints:
        """Return the indices of the texts that contain much of some known text."""
        text_indices, positions, is_match = self._look_up(tokens)
        pairs = np.column_stack([text_indices[is_match], self.texts[positions[is_match]]])
        pairs, shared_counts = np.unique(pairs, axis=0, return_counts=True)
        shingle_counts = np.bincount(self.texts)[pairs[:, 1]] - 1  # minus the whole-text hash
        return pairs[_has_overlap(shared_counts, shingle_counts), 0]

    def _look_up(self, tokens: Tokens) -> tuple[Ints, Ints, Bools]:
        """Return each fingerprint's text index, its position in ``keys``, and if it is there."""
        keys, text_indices = hash_texts(tokens)
        positions = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return text_indices, positions, self.keys[positions] == keys


def create_duplicate_notices(matches: Iterable[tuple[str, str | None]]) -> list[Notice]:
    """Return a notice if any (questioned id, known id) of ``matches`` has a known id."""
    pairs = [f"{questioned} (in {known})" for questioned, known in matches if known]
    message = (
        f"Also among the known texts, wholly or in large part: {format_names(pairs)}. A match then "
        "only repeats the label that was given. Take the copy out of the known texts."
    )
    return [Notice("questioned_text_is_known", message)] if pairs else []


def compute_fingerprints(tokens: Tokens, ids: tuple[str, ...]) -> Fingerprints:
    """Return the fingerprints of the texts ``tokens``, which have these ``ids``."""
    return build_fingerprints(*hash_texts(tokens), ids)


def build_fingerprints(keys: Hashes, text_indices: Ints, ids: tuple[str, ...]) -> Fingerprints:
    """Sort ``keys``, and keep the first of ``text_indices`` for each distinct key."""
    distinct, first_positions = np.unique(keys, return_index=True)
    return Fingerprints(ids, distinct, text_indices[first_positions].astype(np.int32))


def hash_texts(tokens: Tokens) -> tuple[Hashes, Ints]:
    """Return the hash of each whole text and then the sampled shingles, with their text indices."""
    words = build_word_stream(tokens)
    batches = [
        (start, words.slice_rows(start, stop))
        for start, stop in split_into_batches(words.offsets, _BATCH_WORDS)
    ]
    text_keys, shingle_keys, text_indices = zip(*parallel_map(_hash_batch, batches), strict=True)
    keys = np.concatenate(text_keys + shingle_keys)
    return keys, np.concatenate([np.arange(len(words)), *text_indices])


def _has_overlap(shared_counts: Array, shingle_counts: Ints) -> Bools:
    return shared_counts >= np.maximum(_MIN_OVERLAP * shingle_counts, _MIN_SHARED_SHINGLES)


def _hash_batch(batch: tuple[int, Stream]) -> tuple[Hashes, Hashes, Ints]:
    first_text, words = batch
    positions = np.arange(len(words.symbols))  # within each text
    positions -= np.repeat(words.offsets[:-1], np.diff(words.offsets))
    prefix_sums = np.zeros(len(positions) + 1, dtype=np.uint64)
    np.cumsum(hash_ngrams(words.symbols ^ positions.view(np.uint64), 1), out=prefix_sums[1:])
    shingles = hash_ngrams(words.symbols, _SHINGLE_WORDS)
    starts = np.flatnonzero(shingles.astype(np.uint8) & (_SAMPLING_MODULUS - 1) == 0)
    starts = starts[positions[starts + _SHINGLE_WORDS - 1] >= _SHINGLE_WORDS - 1]
    text_indices = np.searchsorted(words.offsets, starts, side="right") - 1
    return np.diff(prefix_sums[words.offsets]), shingles[starts], first_text + text_indices
