"""The role of each quotation mark and bracket: opening, closing, apostrophe or inch mark."""

from itertools import zip_longest

import numpy as np

from quillprint.runtime.arrays import Bools, Ints
from quillprint.text.tokens import NO_GAP, NUMBER, PUNCTUATION, Tokens, match_words

# Roles. PLAIN is an apostrophe or any other token; STRAY is an inch mark.
NOT_DELIMITER, OPENING, CLOSING, UNPAIRED = range(4)
_AMBIGUOUS = -1

# Families of delimiters. A delimiter pairs only with one of its own family.
DOUBLE_QUOTES, SINGLE_QUOTES, ANGLE_QUOTES = '"“”„', "'‘’‚", "«»‹›"
BRACKETS = dict(zip("([{（【《「『〈", ")]}）】》」』〉", strict=True))
MAX_QUOTATION_LENGTH, MAX_PARENTHESIS_LENGTH = 1500, 150  # tokens

_CLOSING_BY_OPENING = {**BRACKETS, **dict(zip("\"'“„”‘‚«»‹›", "\"'”“”’‘»«›‹", strict=True))}
_OPENING_BY_CLOSING = {
    **{closing: opening for opening, closing in BRACKETS.items()},
    **dict(zip("\"'”“’‘»«›‹", "\"'“„‘‚«»‹›", strict=True)),
}
# Words that an apostrophe precedes ('tis) or follows (o').
_START_ELIDED_WORDS = (
    "tis twas twere twill twould twixt tween em til cause bout n s t un im ud ll re ve m d"
)
_END_ELIDED_WORDS = "o i t th wi an ha d"
_MAX_YEAR_LENGTH = 3  # characters, as in '76 and '90s


def find_paired_punctuation(tokens: Tokens, family: str) -> tuple[Ints, Ints]:
    """Return the token indices of the delimiters in ``family``, and the role of each.

    ``family`` is ``DOUBLE``, ``SINGLE``, ``ANGLED`` or a string of brackets. Roles depend on the
    whole text, so a quotation may span sentences.
    """
    indices = np.flatnonzero(tokens.kinds == PUNCTUATION)
    indices = indices[match_words(tokens.folded_hashes[indices], " ".join(family))]
    if not len(indices):
        return indices, np.zeros(0, dtype=np.uint8)
    marks = [text[0] for text in tokens.get_span_texts(indices, indices + 1)]
    if family in (DOUBLE_QUOTES, SINGLE_QUOTES, ANGLE_QUOTES):
        assign_roles = _assign_single_roles if family == SINGLE_QUOTES else _assign_double_roles
        roles = assign_roles(tokens, indices, marks, _infer_spacing_roles(tokens, indices).tolist())
    else:
        roles = [OPENING if mark in BRACKETS else CLOSING for mark in marks]
    return indices, np.array(roles, dtype=np.uint8)


def get_matching_delimiter(mark: str, role: int) -> str:
    """Return the delimiter that pairs with ``mark``, whose ``role`` is ``OPENS`` or ``CLOSES``."""
    return (_CLOSING_BY_OPENING if role == OPENING else _OPENING_BY_CLOSING).get(mark, mark)


def find_adjacent_words(tokens: Tokens, indices: Ints) -> tuple[Bools, Bools]:
    """Return whether a word directly precedes, and directly follows, each token in ``indices``."""
    next_indices = np.minimum(indices + 1, len(tokens) - 1)
    return (
        (tokens.gaps[indices] == NO_GAP) & (tokens.kinds[indices - 1] < PUNCTUATION),
        (tokens.gaps[next_indices] == NO_GAP) & (tokens.kinds[next_indices] < PUNCTUATION),
    )


def _infer_spacing_roles(tokens: Tokens, indices: Ints) -> Ints:
    """Return the role that the whitespace around each mark implies, or ``_AMBIGUOUS``."""
    next_indices = np.minimum(indices + 1, len(tokens) - 1)
    joined_left = tokens.gaps[indices] == NO_GAP
    joined_right = (tokens.gaps[next_indices] == NO_GAP) & (next_indices > indices)
    follows_word, precedes_word = find_adjacent_words(tokens, indices)
    ends_clause = match_words(tokens.folded_hashes[indices - 1], ". ! ? , ;")
    opens = (joined_right & ~joined_left) | (precedes_word & ~follows_word)
    closes = joined_left & (~joined_right | ((follows_word | ends_clause) & ~precedes_word))
    return np.select([opens, closes], [OPENING, CLOSING], _AMBIGUOUS)


def _assign_double_roles(
    tokens: Tokens, indices: Ints, marks: list[str], spacing_roles: list[int]
) -> list[int]:
    follows_numbers = (tokens.kinds[indices - 1] == NUMBER).tolist()
    text_indices = tokens.get_text_indices(indices).tolist()
    roles, open_mark, previous_text_index = [], "", -1
    for mark, spacing_role, follows_number, text_index in zip(
        marks, spacing_roles, follows_numbers, text_indices, strict=True
    ):
        open_mark = open_mark if text_index == previous_text_index else ""
        role = _choose_double_role(mark, spacing_role, open_mark)
        roles.append(UNPAIRED if role == CLOSING and follows_number and not open_mark else role)
        open_mark, previous_text_index = mark if role == OPENING else "", text_index
    return roles


def _choose_double_role(mark: str, spacing_role: int, open_mark: str) -> int:
    """Editors curl some marks the wrong way, so ``spacing_role`` can override the character."""
    is_reversed = open_mark and spacing_role == CLOSING
    if mark == "„" or (mark == "“" and open_mark != "„" and not is_reversed):
        return OPENING
    if mark != '"' and open_mark and mark == _CLOSING_BY_OPENING.get(open_mark):
        return CLOSING
    if spacing_role != _AMBIGUOUS:
        return spacing_role
    return CLOSING if open_mark or mark in "”»›" else OPENING


def _assign_single_roles(
    tokens: Tokens, indices: Ints, marks: list[str], spacing_roles: list[int]
) -> list[int]:
    """A mark after a word is an apostrophe, unless no later mark closes the open quotation."""
    next_indices = np.minimum(indices + 1, len(tokens) - 1)
    follows_word = find_adjacent_words(tokens, indices)[0].tolist()
    next_lengths = tokens.ends[next_indices] - tokens.starts[next_indices]
    precedes_year = (tokens.kinds[next_indices] == NUMBER) & (next_lengths <= _MAX_YEAR_LENGTH)
    elides_start = match_words(tokens.folded_hashes[next_indices], _START_ELIDED_WORDS)
    elides_start = (elides_start | precedes_year).tolist()
    elides_end = match_words(tokens.folded_hashes[indices - 1], _END_ELIDED_WORDS).tolist()
    positions, text_indices = indices.tolist(), tokens.get_text_indices(indices).tolist()
    roles = [NOT_DELIMITER] * len(marks)
    opening = tentative_closing = -1  # indices into ``marks``
    for index, (mark, spacing_role) in enumerate(zip(marks, spacing_roles, strict=True)):
        max_length = MAX_PARENTHESIS_LENGTH if follows_word[index] else MAX_QUOTATION_LENGTH
        is_open = (
            opening >= 0
            and text_indices[opening] == text_indices[index]
            and positions[index] - positions[opening] < max_length
        )
        if spacing_role == OPENING or (spacing_role == _AMBIGUOUS and mark in "‘‚"):
            if mark != "’" and not elides_start[index]:
                roles[index], opening, tentative_closing = OPENING, index, -1
        elif spacing_role != CLOSING:
            continue
        elif not follows_word[index]:
            if is_open and tentative_closing >= 0:
                roles[tentative_closing] = NOT_DELIMITER
            roles[index], opening, tentative_closing = CLOSING, -1, -1
        elif is_open and tentative_closing < 0 and not elides_end[index]:
            roles[index], tentative_closing = CLOSING, index
    # A low mark that nothing closes is a misrecognized comma, or mojibake.
    delimiters = [index for index, role in enumerate(roles) if role != NOT_DELIMITER]
    for index, next_index in zip_longest(delimiters, delimiters[1:]):
        if marks[index] == "‚" and (next_index is None or roles[next_index] == OPENING):
            roles[index] = NOT_DELIMITER
    return roles
