"""The copy guard: no run of over 12 source words, and no whole source sentence of six or more.

The guard checks finished text, so it applies to every model. It ignores case and punctuation, and
uses two tokenizations: at spaces only, and at all punctuation too. The forbidden n-grams are in a
blocked Bloom filter, which may reject an original sentence but never accepts a copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Hashes, Ints, compute_offsets
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.text.alphabet import (
    COMBINING,
    LETTER,
    NEWLINE,
    UNSPACED,
    encode_code_points,
    get_character_tables,
)

MAX_COPIED_WORDS, MIN_PROTECTED_WORDS = 12, 6

# Entries of a character table. Any other entry is the folded letter, with _WHOLE_WORD set if it is
# a word by itself.
_SEPARATOR, _SENTENCE_END, _IGNORED, _WHOLE_WORD = 1, 2, 4, 1 << 31
_SENTENCE_END_CODES = encode_code_points(".!?…。！？")
_MULTIPLIER, _SALT = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_POWERS = np.array(
    [pow(int(_MULTIPLIER), n, 1 << 64) for n in range(MAX_COPIED_WORDS + 2)], dtype=np.uint64
)
_ONE, _HALF_BITS, _BIT_INDEX_MASK = np.uint64(1), np.uint64(32), np.uint64(63)


@dataclass(frozen=True)
class HashedWords:
    """Each word's hash and character offset, and whether sentence-final punctuation precedes it."""

    hashes: Hashes
    starts: Ints
    follows_stop: Bools
    offsets: Ints

    def hash_texts(self) -> Hashes:
        """Return one hash for the words of each text."""
        text_hashes = np.zeros(len(self.offsets) - 1, dtype=np.uint64)
        _hash_rows(self.hashes, self.offsets, text_hashes)
        return text_hashes


def split_words(texts: Sequence[str]) -> tuple[HashedWords, HashedWords]:
    """Return the words of ``texts`` split at spaces only, and split at punctuation too."""
    codes = encode_code_points(" ".join(texts))
    classes, folded_codes = get_character_tables(codes)
    actions = np.where(classes <= NEWLINE, _SEPARATOR, _IGNORED).astype(np.uint32)
    actions[_SENTENCE_END_CODES[len(actions) > _SENTENCE_END_CODES]] = _SENTENCE_END
    character_table = np.where(
        classes == UNSPACED, folded_codes | np.uint32(_WHOLE_WORD), folded_codes
    )
    is_letter = (classes >= LETTER) & (classes <= max(COMBINING, UNSPACED))
    offsets = compute_offsets([len(text) + 1 for text in texts])
    coarse = np.where(is_letter, character_table, actions)
    fine = np.where(is_letter, character_table, actions | _SEPARATOR)
    return _build_hashed_words(codes, coarse, offsets), _build_hashed_words(codes, fine, offsets)


@dataclass(frozen=True)
class CopyGuard:
    """The n-grams and sentences of a source that the output must not contain."""

    bloom_filter: Hashes

    def check_sentences(self, sentences: Sequence[str], *, preceding_text: str = "") -> Bools:
        """Return a mask of the ``sentences`` that copy nothing.

        Each is checked as a continuation of ``preceding_text`` and of the sentences accepted before
        it.
        """
        words = split_words([preceding_text, *sentences])
        return self.check_words(words, np.ones(len(sentences), dtype=bool))

    def check_words(self, words: tuple[HashedWords, HashedWords], is_candidate: Bools) -> Bools:
        """Like ``check_sentences``, for the ``words`` of the preceding text and the sentences.

        Sentences outside the mask ``is_candidate`` are rejected without a check.
        """
        coarse, fine = words
        is_allowed = np.append(True, is_candidate)
        hashes, offsets = (coarse.hashes, fine.hashes), (coarse.offsets, fine.offsets)
        prefix_hashes = np.zeros((2, len(fine.hashes) + 1), dtype=np.uint64)
        _check_rows(self.bloom_filter, hashes, offsets, prefix_hashes, is_allowed)
        return is_allowed[1:]


def hash_sentence_words(
    texts: Sequence[str], text_indices: Ints, starts: Ints
) -> list[tuple[Hashes, Bools]]:
    """For each tokenization, return the word hashes and a mask of the sentence starts.

    Sentence ``i`` begins at character ``starts[i]`` of text ``text_indices[i]``. Other splitters
    may disagree, so all sentence-final punctuation counts as a sentence end too.
    """
    sentence_starts = compute_offsets([len(text) + 1 for text in texts])[text_indices] + starts
    tokenizations = []
    for words in split_words(texts):
        starts_sentence = np.append(words.follows_stop, True)
        starts_sentence[np.searchsorted(words.starts, sentence_starts)] = True
        tokenizations.append((words.hashes.copy(), starts_sentence))
    return tokenizations


class CopyGuardBuilder:
    """Builds a guard from batches, which must be in order since an n-gram may span two texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        word_estimate = sum(len(text) // 5 if text.isascii() else len(text) // 3 for text in texts)
        self.guard = CopyGuard(np.zeros(word_estimate // 2 + 64, dtype=np.uint64))
        self._tails = [np.zeros(0, dtype=np.uint64)] * 2

    def add(self, tokenizations: list[tuple[Hashes, Bools]]) -> None:
        for tokenization, (hashes, starts_sentence) in enumerate(tokenizations):
            hashes = np.concatenate([self._tails[tokenization], hashes])
            starts_sentence = np.concatenate(
                [np.zeros(len(self._tails[tokenization]), dtype=bool), starts_sentence]
            )
            prefix_hashes = np.zeros(len(hashes) + 1, dtype=np.uint64)
            _insert_ngrams(self.guard.bloom_filter, hashes, starts_sentence, prefix_hashes)
            self._tails[tokenization] = hashes[-MAX_COPIED_WORDS:].copy()


def _build_hashed_words(codes: Array, character_table: Array, offsets: Ints) -> HashedWords:
    # The sizes are upper bounds; the system commits only the pages that are written.
    hashes, starts = np.empty(len(codes) + 1, dtype=np.uint64), np.empty(len(codes) + 1, np.int64)
    follows_stop = np.empty(len(codes) + 1, dtype=bool)
    word_count = _hash_words(codes, character_table, hashes, starts, follows_stop)
    starts = starts[:word_count]
    return HashedWords(
        hashes[1 : word_count + 1],
        starts,
        follows_stop[:word_count],
        np.searchsorted(starts, offsets),
    )


@kernel
def _hash_words(
    codes: Array, character_table: Array, hashes: Array, starts: Array, follows_stop: Array
) -> int:
    """Fill ``hashes`` from index 1, and the other arrays from index 0. Return the word count.

    Word boundaries are unpredictable, so the loop uses bit masks in place of branches: it writes
    every slot for every character, and a slot is final once the count has passed it.
    """
    word_count, word_hash = np.uint64(0), _SALT
    skipped_flags = np.uint64(_SEPARATOR)  # of the characters since the last letter
    for index in range(len(codes)):
        entry = np.uint64(character_table[codes[index]])
        is_letter, is_whole = np.uint64(entry >= np.uint64(2 * _IGNORED)), entry >> np.uint64(31)
        starts_word = is_letter & (skipped_flags | is_whole)
        starts[word_count] = index
        follows_stop[word_count] = skipped_flags & np.uint64(_SENTENCE_END) != np.uint64(0)
        word_count += starts_word
        letter_mask, start_mask = ~(is_letter - _ONE), ~(starts_word - _ONE)
        extended_hash = ((word_hash & ~start_mask | _SALT & start_mask) ^ entry) * _MULTIPLIER
        hashes[word_count] = word_hash = extended_hash & letter_mask | word_hash & ~letter_mask
        skipped_flags = is_whole | (skipped_flags | entry) & ~letter_mask
    for index in range(1, np.int64(word_count) + 1):
        hashes[index] ^= hashes[index] >> _HALF_BITS
    return np.int64(word_count)  # type: ignore[return-value]


@kernel
def _hash_rows(hashes: Array, offsets: Array, row_hashes: Array) -> None:
    for row in range(len(row_hashes)):
        for index in range(offsets[row], offsets[row + 1]):
            row_hashes[row] = row_hashes[row] * _MULTIPLIER + hashes[index]


@inline_kernel
def _locate_bits(ngram_hash: np.uint64, block_count: int) -> tuple[np.uint64, np.uint64]:
    """Return the Bloom filter's block for ``ngram_hash``, and the bits within that block."""
    mixed_hash = (ngram_hash ^ (ngram_hash >> _HALF_BITS)) * _SALT
    block = ((mixed_hash >> _HALF_BITS) * np.uint64(block_count)) >> _HALF_BITS
    mixed_hash = (mixed_hash ^ (mixed_hash >> _HALF_BITS)) * _MULTIPLIER
    bits = np.uint64(0)
    for shift in range(34, 64, 6):
        bits |= _ONE << ((mixed_hash >> np.uint64(shift)) & _BIT_INDEX_MASK)
    return block, bits


@kernel
def _insert_ngrams(
    bloom_filter: Array, hashes: Array, starts_sentence: Array, prefix_hashes: Array
) -> None:
    """Insert every 13-gram, every shorter sentence, and a marker for its last six words.

    ``prefix_hashes`` receives a rolling hash, from which any n-gram's is found by subtraction.
    """
    for index in range(len(hashes)):
        prefix_hashes[index + 1] = prefix_hashes[index] * _MULTIPLIER + hashes[index]
    # A loop without branches lets the filter's cache misses overlap.
    for end in range(MAX_COPIED_WORDS + 1, len(hashes) + 1):
        ngram_hash = _hash_ngram(prefix_hashes, end, MAX_COPIED_WORDS + 1)
        block, bits = _locate_bits(ngram_hash, len(bloom_filter))
        bloom_filter[block] |= bits
    for end in range(len(starts_sentence)):
        if not starts_sentence[end]:
            continue
        for length in range(MIN_PROTECTED_WORDS, min(MAX_COPIED_WORDS, end) + 1):
            if starts_sentence[end - length]:
                ngram_hash = _hash_ngram(prefix_hashes, end, length)
                block, bits = _locate_bits(ngram_hash, len(bloom_filter))
                bloom_filter[block] |= bits
                suffix_hash = _hash_ngram(prefix_hashes, end, MIN_PROTECTED_WORDS)
                block, bits = _locate_bits(~suffix_hash, len(bloom_filter))
                bloom_filter[block] |= bits


@kernel
def _check_rows(
    bloom_filter: Array,
    hashes: tuple[Array, Array],
    offsets: tuple[Array, Array],
    prefix_hashes: Array,
    is_allowed: Array,
) -> None:
    """Append each row to the accepted ones, in both tokenizations, and undo that if it copies."""
    (coarse, fine), (coarse_offsets, fine_offsets) = hashes, offsets
    coarse_prefixes, fine_prefixes = prefix_hashes[0], prefix_hashes[1]
    queries = np.empty((2, 2 * np.diff(fine_offsets).max()), dtype=np.uint64)
    coarse_end = fine_end = 0
    for row in range(len(is_allowed)):
        if not is_allowed[row]:
            continue
        coarse_stop = _append_words(coarse_prefixes, coarse_end, coarse, coarse_offsets, row)
        fine_stop = _append_words(fine_prefixes, fine_end, fine, fine_offsets, row)
        # Where the tokenizations agree on the row and its context, one check serves for both.
        length = min(coarse_stop - coarse_end + MAX_COPIED_WORDS, coarse_stop)
        power = _ONE
        for _ in range(length):
            power *= _MULTIPLIER
        is_identical = (
            fine_stop - fine_end == coarse_stop - coarse_end
            and (length < coarse_stop or fine_stop == coarse_stop)
            and fine_stop >= length
            and coarse_prefixes[coarse_stop] - coarse_prefixes[coarse_stop - length] * power
            == fine_prefixes[fine_stop] - fine_prefixes[fine_stop - length] * power
        )
        is_allowed[row] = row == 0 or not (
            _has_copy(bloom_filter, coarse_prefixes, coarse_end, coarse_stop, queries)
            or (
                not is_identical
                and _has_copy(bloom_filter, fine_prefixes, fine_end, fine_stop, queries)
            )
        )
        if is_allowed[row]:
            coarse_end, fine_end = coarse_stop, fine_stop


@inline_kernel
def _append_words(prefix_hashes: Array, end: int, hashes: Array, offsets: Array, row: int) -> int:
    """Extend the rolling hash after ``end`` by the words of ``row``, and return the new end."""
    for index in range(offsets[row], offsets[row + 1]):
        prefix_hashes[end + 1] = prefix_hashes[end] * _MULTIPLIER + hashes[index]
        end += 1
    return end


@kernel
def _has_copy(
    bloom_filter: Array, prefix_hashes: Array, start: int, stop: int, queries: Array
) -> bool:
    """Return whether a forbidden n-gram ends at any of the words ``start:stop``.

    ``queries`` is scratch space. They are listed first, so that the filter's cache misses overlap.
    """
    count, block_count = np.uint64(0), len(bloom_filter)
    for length in (MAX_COPIED_WORDS + 1, MIN_PROTECTED_WORDS):
        # The marker of a sentence's last words is the complement of their hash.
        complement = ~np.uint64(0) if length == MIN_PROTECTED_WORDS else np.uint64(0)
        for end in range(max(start + 1, length), stop + 1):
            outside_hash = prefix_hashes[np.uint64(end - length)] * _POWERS[length]
            ngram_hash = (prefix_hashes[np.uint64(end)] - outside_hash) ^ complement
            queries[0, count], queries[1, count] = _locate_bits(ngram_hash, block_count)
            count += _ONE
    has_hit = False
    for index in range(count):
        has_hit |= bloom_filter[queries[0, index]] & queries[1, index] == queries[1, index]
    for end in range(start + 1, stop + 1 if has_hit else 0):
        if end < MIN_PROTECTED_WORDS:
            continue
        block, bits = _locate_bits(
            ~_hash_ngram(prefix_hashes, end, MIN_PROTECTED_WORDS), block_count
        )
        may_end_sentence = bloom_filter[block] & bits == bits
        min_length = MIN_PROTECTED_WORDS if may_end_sentence else MAX_COPIED_WORDS + 1
        for length in range(min_length, min(MAX_COPIED_WORDS + 1, end) + 1):
            block, bits = _locate_bits(_hash_ngram(prefix_hashes, end, length), block_count)
            if bloom_filter[block] & bits == bits:
                return True
    return False


@inline_kernel
def _hash_ngram(prefix_hashes: Array, end: int, length: int) -> np.uint64:
    return np.uint64(prefix_hashes[end] - prefix_hashes[end - length] * _POWERS[length])
