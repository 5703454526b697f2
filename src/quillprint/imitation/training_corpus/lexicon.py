"""The lexicon: the distinct tokens of a training corpus, with their spacing and pairing flags."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from quillprint.features.counting import factorize, hash_ngrams
from quillprint.runtime.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_offsets,
    concatenate_ranges,
)
from quillprint.text.alphabet import NEWLINE, UNSPACED, encode_code_points, get_character_tables
from quillprint.text.delimiters import BRACKETS, CLOSING, OPENING, UNPAIRED, get_matching_delimiter
from quillprint.text.tokens import NO_GAP, Tokens

BOUNDARY = 0  # the token id that separates sentences
BLOCK_LENGTH = 8  # code points that the realizer copies at once
# Token flags. A SILENT token is never written.
WORD, JOINS_LEFT, JOINS_RIGHT, OPENER, CLOSER, QUOTE, SILENT = (1 << bit for bit in range(7))


@dataclass(frozen=True)
class Lexicon:
    """The token with id ``i`` has the code points ``codes[offsets[i]:offsets[i + 1]]``.

    For a quotation mark or a bracket, ``matching_codes`` has the code point of its counterpart.
    """

    codes: Array
    offsets: Ints
    flags: Ints
    matching_codes: Array

    def __len__(self) -> int:
        return len(self.flags)

    def has_flag(self, flag: int) -> Bools:
        """Return a mask of the token ids that have any bit of ``flag``."""
        return self.flags & flag > 0

    @cached_property
    def counts_as_word(self) -> Bools:
        """A mask of the ids that count as a word. A clitic such as n't does not."""
        first_codes = np.append(self.codes, np.uint32(0))[self.offsets[:-1]]
        return self.has_flag(WORD) & (
            ~self.has_flag(JOINS_LEFT)
            | (get_character_tables(first_codes)[0][first_codes] == UNSPACED)
        )

    @cached_property
    def token_lengths(self) -> Ints:
        return np.diff(self.offsets).astype(np.int32)

    @cached_property
    def padded_codes(self) -> Array:
        """``codes`` and ``BLOCK_LENGTH`` zeros, so that a block may be read at any offset."""
        return np.pad(self.codes, (0, BLOCK_LENGTH))

    @cached_property
    def token_texts(self) -> list[str]:
        return _split_texts(self.codes, self.offsets)

    @cached_property
    def folded_hashes(self) -> Hashes:
        """The hash of each case-folded token text, which does not depend on the ids."""
        return hash_rows(get_character_tables(self.codes)[1][self.codes], self.offsets)

    def match_words(self, words: str) -> Bools:
        """Return a mask of the ids whose text is in the lower-case, space-separated ``words``."""
        word_list = words.split()
        word_hashes = hash_rows(
            encode_code_points("".join(word_list)), compute_offsets(list(map(len, word_list)))
        )
        return np.isin(self.folded_hashes, word_hashes)

    @cached_property
    def ids_by_folded_text(self) -> Mapping[str, list[int]]:
        ids_by_text = defaultdict(list)
        for token_id, token_text in enumerate(
            _split_texts(get_character_tables(self.codes)[1][self.codes], self.offsets)
        ):
            ids_by_text[token_text].append(token_id)
        return dict(ids_by_text)

    def select(self, token_ids: Ints) -> Lexicon:
        starts, stops = self.offsets[token_ids], self.offsets[token_ids + 1]
        codes = self.codes[concatenate_ranges(starts, stops)]
        offsets = compute_offsets(stops - starts)
        return Lexicon(codes, offsets, self.flags[token_ids], self.matching_codes[token_ids])


def concatenate_lexicons(lexicons: Sequence[Lexicon]) -> Lexicon:
    """Concatenate ``lexicons``. The ids of each follow those of the previous one."""
    return Lexicon(
        np.concatenate([lexicon.codes for lexicon in lexicons]),
        compute_offsets(np.concatenate([np.diff(lexicon.offsets) for lexicon in lexicons])),
        np.concatenate([lexicon.flags for lexicon in lexicons]),
        np.concatenate([lexicon.matching_codes for lexicon in lexicons]),
    )


def deduplicate_lexicon(lexicon: Lexicon) -> tuple[Lexicon, Ints]:
    """Return ``lexicon`` without duplicate entries, and the new id of each old id."""
    new_ids, first_indices = factorize(hash_rows(lexicon.codes, lexicon.offsets) ^ lexicon.flags)
    return lexicon.select(first_indices), new_ids


def hash_rows(symbols: Ints, offsets: Ints) -> Hashes:
    """Return a hash of each row ``symbols[offsets[i]:offsets[i + 1]]``."""
    columns = np.arange(len(symbols)) - np.repeat(offsets[:-1], np.diff(offsets))
    hashes = hash_ngrams(hash_ngrams(columns << 32 | symbols, 1), 1)
    return np.diff(np.append(np.uint64(0), np.cumsum(hashes))[offsets])


def fold_text(text: str) -> str:
    """Return ``text`` case-folded, with its quotation marks normalized."""
    codes = encode_code_points(text)
    return decode_code_points(get_character_tables(codes)[1][codes])


def decode_code_points(codes: Array) -> str:
    return str(np.ascontiguousarray(codes).data, "utf-32-le", "surrogatepass")


def build_lexicon(tokens: Tokens, roles: Ints) -> tuple[Lexicon, Ints]:
    """Return the lexicon of ``tokens`` and each token's id. ``roles`` are their delimiter roles."""
    flags = _compute_flags(tokens, roles)
    token_ids, first_indices = factorize(tokens.exact_hashes ^ flags)
    flags = np.append(np.uint8(SILENT), flags[first_indices])
    text_offsets = compute_offsets([len(text) for text in tokens.texts])
    starts = tokens.starts[first_indices] + text_offsets[tokens.get_text_indices(first_indices)]
    is_delimiter = flags & (OPENER | CLOSER) > 0
    lengths = np.where(
        is_delimiter[1:], 1, tokens.ends[first_indices] - tokens.starts[first_indices]
    )
    codes = encode_code_points("".join(tokens.texts))[concatenate_ranges(starts, starts + lengths)]
    # A compound may contain a line break.
    is_visible = get_character_tables(codes)[0][codes] > NEWLINE
    codes = codes[is_visible]
    offsets = np.append(0, compute_offsets(is_visible)[compute_offsets(lengths)])
    matching_codes = np.zeros(len(flags), dtype=np.uint32)
    for token_id in np.flatnonzero(is_delimiter).tolist():
        delimiter = chr(codes[offsets[token_id]])
        matching_delimiter = get_matching_delimiter(
            delimiter, OPENING if flags[token_id] & OPENER else CLOSING
        )
        matching_codes[token_id] = ord(matching_delimiter)
        if delimiter not in BRACKETS and matching_delimiter not in BRACKETS:
            flags[token_id] |= QUOTE
    token_ids += 1
    return Lexicon(codes, offsets, flags, matching_codes), token_ids


def _compute_flags(tokens: Tokens, roles: Ints) -> Ints:
    """Return each token's flags.

    Where a word and a punctuation token are adjacent, the punctuation gets the joining flag, so
    that it attaches to any word in generated text.
    """
    is_word, is_opener, is_silent = tokens.is_word, roles == OPENING, roles == UNPAIRED
    is_adjacent = tokens.gaps == NO_GAP
    # The last token that is not silent.
    previous_indices = np.arange(-1, len(tokens) - 1, dtype=np.int32)
    for index in np.flatnonzero(is_silent[:-1]).tolist():
        is_adjacent[index + 1] &= is_adjacent[index]
        previous_indices[index + 1] = previous_indices[index]
    is_joined_by_previous = (
        is_adjacent
        & ~is_silent
        & (is_opener[previous_indices] | (~is_word[previous_indices] & (is_word | is_opener)))
    )
    flags = np.zeros(len(tokens), dtype=np.uint8)
    flags[previous_indices[is_joined_by_previous]] = JOINS_RIGHT
    for flag, mask in (
        (WORD, is_word),
        (JOINS_LEFT, is_adjacent & ~is_joined_by_previous),
        (OPENER, is_opener),
        (CLOSER, roles == CLOSING),
    ):
        flags |= mask * np.uint8(flag)
    flags[is_silent] = SILENT
    return flags


def _split_texts(codes: Array, offsets: Ints) -> list[str]:
    text = decode_code_points(codes)
    return [text[start:end] for start, end in pairwise(offsets.tolist())]
