"""Tokens as streams of symbols for the counting engine.

No stream depends on where a line was wrapped, or on the typography of an edition.
"""

import re

import numpy as np

from quillprint.features.counting import Stream, Vocabulary, factorize
from quillprint.runtime.arrays import Array, Bools, Hashes, Ints, compute_offsets
from quillprint.runtime.kernels import kernel
from quillprint.text.alphabet import (
    APOSTROPHE,
    CAPITAL,
    DIGIT,
    encode_code_points,
    get_character_tables,
)
from quillprint.text.tokens import (
    LOWER,
    NO_GAP,
    NUMBER,
    PUNCTUATION,
    TITLE,
    UNSPACED_CHAR,
    Tokens,
    hash_folded_words,
)

START_SYMBOL, END_SYMBOL = 2, 3  # the control codes STX and ETX, which no token contains
_SPACE, _ONE = ord(" "), np.uint64(1)
_PLAIN_TYPOGRAPHY = str.maketrans("’‘ʼ“”‐‑", "'''\"\"--", "\xad")


def filter_stream(symbols: Ints, keep: Bools, offsets: Ints) -> Stream:
    """Return the rows ``offsets`` of ``symbols``, with only the symbols where ``keep`` is true."""
    return Stream(symbols[keep], compute_offsets(keep)[offsets])


def build_word_stream(tokens: Tokens, offsets: Ints | None = None) -> Stream:
    """Return the words, ignoring case. A row is a text, or a span of the token ``offsets``."""
    rows = np.searchsorted(tokens.word_indices, tokens.offsets if offsets is None else offsets)
    return Stream(tokens.folded_hashes[tokens.word_indices], rows)


def build_token_stream(tokens: Tokens, offsets: Ints | None = None) -> Stream:
    """Return the words and punctuation, ignoring case. Rows are as in ``build_word_stream``."""
    return Stream(tokens.folded_hashes, tokens.offsets if offsets is None else offsets)


def build_cased_stream(tokens: Tokens) -> Stream:
    """Return the words and punctuation, with ``the``, ``The`` and ``THE`` as different symbols."""
    return add_boundary_symbols(tokens.folded_hashes ^ tokens.kinds, tokens.offsets)


def find_unmasked_tokens(tokens: Tokens, function_words: Hashes) -> Bools:
    """Return whether each token is a function word or punctuation."""
    return ~tokens.is_word | (Vocabulary(function_words, (1, 1)).find(tokens.folded_hashes) >= 0)


def build_masked_stream(tokens: Tokens, function_words: Hashes) -> Stream:
    """Return function words, punctuation and spacing, with each other word reduced to its case."""
    is_unmasked = find_unmasked_tokens(tokens, function_words)
    flags = tokens.kinds + np.uint8(8) * (has_space_before(tokens) + np.uint8(1))
    return add_boundary_symbols(tokens.folded_hashes * is_unmasked ^ flags, tokens.offsets)


def build_character_stream(tokens: Tokens) -> Stream:
    """Return the characters with their case, and one space for each run of white space."""
    type_ids, first_positions = factorize(tokens.exact_hashes)
    type_texts = tokens.get_span_texts(first_positions, first_positions + 1)
    joined = "\n".join([*type_texts, ""]).translate(_PLAIN_TYPOGRAPHY)
    code_points = encode_code_points(re.sub(r"\.{2,}", "…", re.sub("-{2,}", "—", joined)))
    type_offsets = np.append(0, np.flatnonzero(code_points == ord("\n")) + 1)
    has_space = has_space_before(tokens)
    token_lengths = (np.diff(type_offsets) - 1)[type_ids] + has_space
    offsets = compute_offsets(token_lengths)[tokens.offsets] + 2 * np.arange(len(tokens.offsets))
    symbols = np.empty(offsets[-1], dtype=np.uint64)
    _write_characters(type_ids, has_space, tokens.offsets, code_points, type_offsets, symbols)
    return Stream(symbols, offsets)


def classify_characters(code_points: Ints) -> Ints:
    """Return a token kind for each character. Spaces and small letters are ``LOWER``."""
    classes = get_character_tables(code_points)[0][code_points]
    conditions = [classes == CAPITAL, classes == DIGIT, classes >= APOSTROPHE]
    return np.select(conditions, [TITLE, NUMBER, PUNCTUATION], LOWER)


def add_boundary_symbols(symbols: Ints, offsets: Ints) -> Stream:
    """Add a start and an end symbol to each row: how a short text opens and closes is evidence."""
    positions = np.repeat(offsets, 2)[1:-1]
    padded = np.insert(symbols, positions, np.tile([START_SYMBOL, END_SYMBOL], len(offsets) - 1))
    return Stream(padded, offsets + 2 * np.arange(len(offsets)))


def has_space_before(tokens: Tokens) -> Bools:
    """Return whether a space precedes each token, ignoring those that line wrapping can add."""
    is_hyphen, is_dash = (tokens.folded_hashes == key for key in hash_folded_words("-—"))
    has_space = np.append(tokens.gaps > NO_GAP, False)
    has_space[tokens.offsets] = False
    before, after = has_space[:-1], has_space[1:]
    before[is_dash] &= after[is_dash]
    after[is_hyphen | is_dash] &= before[is_hyphen | is_dash]
    in_unspaced_script = tokens.kinds == UNSPACED_CHAR
    before[in_unspaced_script] = after[in_unspaced_script] = False
    return before


@kernel
def _write_characters(
    type_ids: Array,
    has_space: Array,
    text_offsets: Array,
    code_points: Array,
    type_offsets: Array,
    symbols: Array,
) -> None:
    """Fill ``symbols`` with each text's characters, between a start and an end symbol."""
    position = np.uint64(0)
    for text in range(len(text_offsets) - 1):
        symbols[position] = START_SYMBOL
        position += _ONE
        for token in range(text_offsets[text], text_offsets[text + 1]):
            symbols[position] = _SPACE
            position += np.uint64(has_space[token])
            type_id = type_ids[token]
            start, stop = type_offsets[type_id], type_offsets[type_id + 1] - 1
            for index in range(np.uint64(start), np.uint64(stop)):
                symbols[position] = code_points[index]
                position += _ONE
        symbols[position] = END_SYMBOL
        position += _ONE
