"""The roles of quotation marks and brackets, and which of them are open at each token."""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Ints
from quillprint.text.delimiters import (
    ANGLE_QUOTES,
    BRACKETS,
    CLOSING,
    DOUBLE_QUOTES,
    MAX_PARENTHESIS_LENGTH,
    MAX_QUOTATION_LENGTH,
    OPENING,
    SINGLE_QUOTES,
    UNPAIRED,
    find_adjacent_words,
    find_paired_punctuation,
)
from quillprint.text.tokens import Tokens, match_words

_MAX_LENGTH_BY_FAMILY = {
    **dict.fromkeys((DOUBLE_QUOTES, SINGLE_QUOTES, ANGLE_QUOTES), MAX_QUOTATION_LENGTH),
    "".join([*BRACKETS, *BRACKETS.values()]): MAX_PARENTHESIS_LENGTH,
}


@dataclass(frozen=True)
class DelimiterPairing:
    """Each token's delimiter role, and a bit for each delimiter family that is open after it."""

    roles: Ints
    delimiter_states: Ints


def pair_delimiters(tokens: Tokens, paragraph_offsets: Ints) -> DelimiterPairing:
    """Pair the delimiters. ``paragraph_offsets`` has shape (n_paragraphs + 1,), in tokens."""
    roles = np.zeros(len(tokens), dtype=np.uint8)
    delimiter_states = np.zeros(len(tokens), dtype=np.uint8)
    for bit, (family, max_length) in enumerate(_MAX_LENGTH_BY_FAMILY.items()):
        positions, family_roles = find_paired_punctuation(tokens, family)
        if len(positions):
            roles[positions] = family_roles
            delimiter_states |= (
                _mask_enclosed(tokens, positions, roles, paragraph_offsets, max_length) << bit
            )
    # Plain text marks italics as _this_. A generator could sample only one of the two underscores.
    underscores = np.flatnonzero(match_words(tokens.folded_hashes, "_"))
    has_word_before, has_word_after = find_adjacent_words(tokens, underscores)
    roles[underscores[~(has_word_before & has_word_after)]] = UNPAIRED
    return DelimiterPairing(roles, delimiter_states)


def _mask_enclosed(
    tokens: Tokens, positions: Ints, roles: Ints, paragraph_offsets: Ints, max_length: int
) -> Ints:
    """Return 1 from each opener up to its closer, or else up to the end of its paragraph."""
    positions = positions[(roles[positions] == OPENING) | (roles[positions] == CLOSING)]
    next_positions = np.append(positions[1:], len(tokens))[: len(positions)]
    is_closed = np.append(roles[positions[1:]] == CLOSING, False)[: len(positions)]
    is_closed &= next_positions - positions < max_length
    is_closed &= tokens.get_text_indices(next_positions) == tokens.get_text_indices(positions)
    paragraph_ends = paragraph_offsets[np.searchsorted(paragraph_offsets, positions, side="right")]
    stops = np.where(is_closed, next_positions, np.minimum(next_positions, paragraph_ends))
    is_opener = roles[positions] == OPENING
    depth_changes = np.zeros(len(tokens) + 1, dtype=np.int8)
    depth_changes[positions[is_opener]] += 1
    depth_changes[stops[is_opener]] -= 1
    return np.cumsum(depth_changes[:-1], dtype=np.int8).view(np.uint8)
