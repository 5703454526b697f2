"""The tokenizer: texts as parallel integer arrays, with offsets into the original strings.

A token is identified by the 64-bit FNV-1a hash of its text, so separately tokenized texts can be
compared without a shared vocabulary. Saved models contain these hashes: they must never change.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from quillprint.runtime.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_offsets,
    compute_row_indices,
    concatenate_ranges,
    split_into_batches,
)
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.runtime.parallel import parallel_map
from quillprint.text.alphabet import (
    APOSTROPHE,
    CAPITAL,
    COMBINING,
    DIGIT,
    HYPHEN,
    LETTER,
    NEWLINE,
    SPACE,
    SYMBOL,
    UNCASED,
    UNSPACED,
    encode_code_points,
    get_character_tables,
)

# Token kinds. All but PUNCTUATION are words. CHARACTER is one character of an unspaced script.
LOWER, TITLE, UPPER, CASELESS, NUMBER, UNSPACED_CHAR, PUNCTUATION = range(7)
# The whitespace before a token. A text's first token follows a BLANK_LINE.
NO_GAP, GAP, LINE_BREAK, BLANK_LINE = range(4)

_KIND_BY_CHARACTER_CLASS = np.full(SYMBOL + 1, PUNCTUATION, dtype=np.uint8)
_KIND_BY_CHARACTER_CLASS[[LETTER, CAPITAL, UNCASED]] = LOWER, TITLE, CASELESS
_KIND_BY_CHARACTER_CLASS[[DIGIT, UNSPACED]] = NUMBER, UNSPACED_CHAR
_BATCH_LENGTH = 1 << 19
_TEXT_SEPARATOR = "\n\n"
_ZERO, _ONE = np.uint64(0), np.uint64(1)
_FNV_OFFSET_BASIS, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_DOT, _COMMA, _COLON, _EM_DASH, _ELLIPSIS, _SOFT_HYPHEN, _JOINER = map(ord, ".,:—…\xad\u200d")


@dataclass(frozen=True)
class Tokens:
    """The concatenated tokens of several texts. Arrays are (n_tokens,) unless noted.

    Attributes:
        texts: The original strings.
        offsets: (n_texts + 1,). Text ``i`` has the tokens ``offsets[i]:offsets[i + 1]``.
        starts: The code point offset of each token in its text.
        ends: The code point offset after each token.
        kinds: One of ``LOWER`` to ``PUNCTUATION``.
        gaps: The whitespace before the token, from ``NO_GAP`` to ``BLANK_LINE``.
        exact_hashes: The hash of the exact text.
        folded_hashes: The hash without case, or the typography of quotes, dashes and ellipses.
    """

    texts: Sequence[str]
    offsets: Ints
    starts: Ints
    ends: Ints
    kinds: Ints
    gaps: Ints
    exact_hashes: Hashes
    folded_hashes: Hashes

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def is_word(self) -> Bools:
        return self.kinds < PUNCTUATION

    @cached_property
    def word_indices(self) -> Ints:
        """The indices of the tokens that are words."""
        return np.flatnonzero(self.is_word)

    def count_words(self, offsets: Ints | None = None) -> Ints:
        """Return the word count of each text, or of each range between the token ``offsets``."""
        offsets = self.offsets if offsets is None else offsets
        return np.diff(np.searchsorted(self.word_indices, offsets))

    def get_text_indices(self, indices: Ints) -> Ints:
        """Return the index of the text that contains each token in ``indices``."""
        return np.searchsorted(self.offsets, indices, side="right") - 1

    def get_span_texts(self, starts: Ints, ends: Ints) -> list[str]:
        """Return the original text of each token range ``starts[i]:ends[i]``."""
        spans = self.get_text_indices(starts), self.starts[starts], self.ends[ends - 1]
        return [
            self.texts[text_index][start:end]
            for text_index, start, end in zip(*(column.tolist() for column in spans), strict=True)
        ]

    def select_spans(self, starts: Ints, ends: Ints) -> Tokens:
        """Return each token range as a text of its own. None may be empty or span two texts."""
        indices, offsets = concatenate_ranges(starts, ends), compute_offsets(ends - starts)
        shifts = np.repeat(self.starts[starts], ends - starts)
        gaps = self.gaps[indices]
        gaps[offsets[:-1]] = BLANK_LINE
        return Tokens(
            self.get_span_texts(starts, ends),
            offsets,
            self.starts[indices] - shifts,
            self.ends[indices] - shifts,
            self.kinds[indices],
            gaps,
            self.exact_hashes[indices],
            self.folded_hashes[indices],
        )

    def select_texts(self, text_indices: Ints) -> Tokens:
        """Return the tokens of the texts at ``text_indices``, in that order."""
        starts, ends = self.offsets[text_indices], self.offsets[text_indices + 1]
        indices = concatenate_ranges(starts, ends)
        return Tokens(
            [self.texts[index] for index in text_indices.tolist()],
            compute_offsets(ends - starts),
            *(column[indices] for column in self._columns),
        )

    def join_texts(self, group_offsets: Ints) -> Tokens:
        """Join each group of consecutive texts into one text, with blank lines between them.

        Group ``i`` is the texts ``group_offsets[i]:group_offsets[i + 1]``; together they are all
        the texts. The result equals that of tokenizing the joined strings.
        """
        positions = compute_offsets([len(text) + len(_TEXT_SEPARATOR) for text in self.texts])
        text_shifts = positions[:-1] - positions[group_offsets[compute_row_indices(group_offsets)]]
        shifts = np.repeat(text_shifts.astype(self.starts.dtype), np.diff(self.offsets))
        return replace(
            self,
            texts=[
                _TEXT_SEPARATOR.join(self.texts[start:end])
                for start, end in pairwise(group_offsets.tolist())
            ],
            offsets=self.offsets[group_offsets],
            starts=self.starts + shifts,
            ends=self.ends + shifts,
        )

    @property
    def _columns(self) -> tuple[Array, ...]:
        return self.starts, self.ends, self.kinds, self.gaps, self.exact_hashes, self.folded_hashes

    def get_token_texts(self, indices: Ints | None = None) -> list[str]:
        """Return the tokens at ``indices``, or all, as strings. Wrapped compounds are rejoined."""
        indices = np.arange(len(self)) if indices is None else indices
        joined = "\0".join(self.get_span_texts(indices, indices + 1))  # no token contains NUL
        return "".join(joined.split()).split("\0") if joined else []


def tokenize(texts: Sequence[str], *, compounds: bool = False) -> Tokens:
    """Split ``texts`` into words and punctuation.

    Contractions and numbers such as 3.14 are single tokens. With ``compounds``, so are hyphenated
    words. The default splits them, so that line wrapping cannot affect the result.
    """
    batches = [texts[start:end] for start, end in split_text_batches(texts, _BATCH_LENGTH)]
    columns, token_counts, token_count = _allocate_columns(sum(map(len, texts))), [], 0
    tokenize_batch = partial(_tokenize_batch, compounds=compounds)
    for batch_counts, *parts in parallel_map(tokenize_batch, batches):
        for column, part in zip(columns, parts, strict=True):
            column[token_count : token_count + len(part)] = part
        token_counts.append(batch_counts)
        token_count += len(parts[0])
    for column in columns:
        column.resize(token_count, refcheck=False)
    return Tokens(texts, compute_offsets(np.concatenate(token_counts)), *columns)


def concatenate_tokens(parts: Sequence[Tokens]) -> Tokens:
    """Return the texts of one or more ``parts``, in order, as one ``Tokens``."""
    return Tokens(
        [text for part in parts for text in part.texts],
        compute_offsets(np.concatenate([np.diff(part.offsets) for part in parts])),
        *map(np.concatenate, zip(*(part._columns for part in parts), strict=True)),
    )


def split_text_batches(texts: Sequence[str], batch_length: int = 2 << 20) -> list[tuple[int, int]]:
    """Return (start, end) ranges of ``texts`` of about ``batch_length`` characters each."""
    return split_into_batches(compute_offsets([len(text) + 1 for text in texts]), batch_length)


def hash_folded_words(words: Iterable[str]) -> Hashes:
    """Return the folded hash of each of ``words``, which must be single tokens."""
    return tokenize([" ".join(words)], compounds=True).folded_hashes


def _allocate_columns(capacity: int) -> list[Array]:
    """Allocate the arrays of ``Tokens``. Only the pages that are written use physical memory."""
    dtypes = (np.int32, np.int32, np.uint8, np.uint8, np.uint64, np.uint64)
    return [np.empty(capacity, dtype=dtype) for dtype in dtypes]


def match_words(folded_hashes: Hashes, words: str) -> Bools:
    """Return whether each hash is that of one of ``words``, a constant, space-separated list."""
    return np.isin(folded_hashes, _hash_word_list(words))


@cache
def _hash_word_list(words: str) -> Hashes:
    return hash_folded_words(words.split())


def _tokenize_batch(texts: Sequence[str], compounds: bool) -> list[Array]:
    codes = encode_code_points("".join(texts))
    offsets = compute_offsets([len(text) for text in texts]).astype(np.uint64)
    token_counts, columns = np.zeros(len(texts), dtype=np.int64), _allocate_columns(len(codes))
    tables = get_character_tables(codes)
    token_count = _scan_tokens(codes, offsets, *tables, compounds, token_counts, *columns)
    return [token_counts, *(column[:token_count] for column in columns)]


@kernel
def _scan_tokens(
    codes: Array,
    offsets: Array,
    classes: Array,
    folds: Array,
    compounds: bool,
    token_counts: Array,
    starts: Array,
    ends: Array,
    kinds: Array,
    gaps: Array,
    exact_hashes: Array,
    folded_hashes: Array,
) -> np.uint64:
    token_count = _ZERO
    for text_index in range(len(token_counts)):
        text_start, text_end = offsets[text_index], offsets[text_index + 1]
        position, gap, previous_count = text_start, BLANK_LINE, token_count
        while position < text_end:
            start, first_class = position, classes[codes[position]]
            if first_class <= NEWLINE:
                gap = max(gap, GAP) if first_class == SPACE else min(max(gap, GAP) + 1, BLANK_LINE)
                position += _ONE
                continue
            is_word = LETTER <= first_class <= DIGIT
            exact_hash, folded_hash, capital_count = _FNV_OFFSET_BASIS, _FNV_OFFSET_BASIS, 0
            end = start + _ONE if is_word else _skip_punctuation(codes, classes, start, text_end)
            while position < end:
                while position < text_end:  # a word continues past ``end`` while it has letters
                    code = codes[position]
                    character_class = classes[code]
                    if not (is_word and LETTER <= character_class <= COMBINING) and position >= end:
                        break
                    if character_class > NEWLINE and code != _SOFT_HYPHEN:
                        exact_hash = (exact_hash ^ np.uint64(code)) * _FNV_PRIME
                        folded_hash = (folded_hash ^ np.uint64(folds[code])) * _FNV_PRIME
                        capital_count += character_class == CAPITAL
                    position += _ONE
                if is_word and position + _ONE < text_end and character_class >= APOSTROPHE:
                    end = _skip_word_connector(codes, classes, position, text_end, compounds)
            length = np.int64(position - start)
            if not is_word and length > 1 and (first_class == HYPHEN or codes[start] == _DOT):
                folded_code = _EM_DASH if first_class == HYPHEN else _ELLIPSIS
                folded_hash = (_FNV_OFFSET_BASIS ^ np.uint64(folded_code)) * _FNV_PRIME
            is_upper = capital_count > 1 and 2 * capital_count > length
            kinds[token_count] = UPPER if is_upper else _KIND_BY_CHARACTER_CLASS[first_class]
            starts[token_count], ends[token_count] = start - text_start, position - text_start
            exact_hashes[token_count], folded_hashes[token_count] = exact_hash, folded_hash
            gaps[token_count] = gap
            token_count, gap = token_count + _ONE, NO_GAP
        token_counts[text_index] = token_count - previous_count
    return token_count


@inline_kernel
def _skip_word_connector(
    codes: Array, classes: Array, position: Any, text_end: Any, compounds: bool
) -> Any:
    """Return the position after a word-internal connector at ``position``, else ``position``."""
    code, next_position = codes[position], position + _ONE
    if compounds and classes[code] == HYPHEN:
        if classes[codes[next_position]] == NEWLINE and next_position + _ONE < text_end:
            next_position += _ONE
        is_connector = LETTER <= classes[codes[next_position]] <= DIGIT
    elif classes[code] == APOSTROPHE:
        is_connector = LETTER <= classes[codes[next_position]] <= CAPITAL
    else:
        between_digits = (
            classes[codes[position - _ONE]] == DIGIT and classes[codes[next_position]] == DIGIT
        )
        is_connector = between_digits and code in (_DOT, _COMMA, _COLON)
    return next_position if is_connector else position


@inline_kernel
def _skip_punctuation(codes: Array, classes: Array, start: Any, text_end: Any) -> Any:
    position = start + _ONE
    if codes[start] == _DOT or classes[codes[start]] == HYPHEN:
        while position < text_end and codes[position] == codes[start]:
            position += _ONE
        return position
    while position < text_end and (
        classes[codes[position]] == COMBINING
        or (codes[position - _ONE] == _JOINER and classes[codes[position]] == SYMBOL)
    ):
        position += _ONE
    return position
