"""The quotation finder: which tokens and characters lie between quotation marks.

An opening mark pairs with the next mark of its family if that one closes. A quotation whose next
paragraph starts with an opening mark continues there. Any other unmatched mark quotes up to the
edge of its paragraph, or of the segment that the caller gives. Quotations of different families
may nest.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from quillprint.runtime.arrays import Bools, Ints, concatenate_ranges
from quillprint.text.delimiters import (
    ANGLE_QUOTES,
    CLOSING,
    DOUBLE_QUOTES,
    MAX_QUOTATION_LENGTH,
    NOT_DELIMITER,
    OPENING,
    SINGLE_QUOTES,
    find_adjacent_words,
    find_paired_punctuation,
)
from quillprint.text.invisible import map_visible_offsets, remove_invisible
from quillprint.text.tokens import (
    BLANK_LINE,
    CASELESS,
    LINE_BREAK,
    LOWER,
    NO_GAP,
    NUMBER,
    PUNCTUATION,
    Tokens,
    match_words,
    tokenize,
)

_CORNER_BRACKETS = "「」『』"
_DIMENSION_WORDS = "x × by wide long tall high thick deep across"
_POSSIBLE_MARK = re.compile(
    rf"[{DOUBLE_QUOTES}{ANGLE_QUOTES}{_CORNER_BRACKETS}‚`]|['‘’](?:(?!\w)|(?<!\w.))"
)
_MAX_APOSTROPHE_PAIR_DISTANCE = 20  # tokens
_MAX_WRAPPED_LINE_LENGTH = 160  # characters; a longer line is a whole paragraph


@dataclass(frozen=True)
class _Marks:
    """The quotation marks of one family: their token indices, and whether each one opens."""

    indices: Ints
    is_opening: Bools
    token_count: int = 1


def find_quoted_tokens(
    tokens: Tokens, segment_offsets: Ints | None = None, *, include_marks: bool = True
) -> Bools:
    """Return a mask (n_tokens,) of the tokens that are quoted.

    Args:
        tokens: The tokens of any number of texts. No quotation spans two texts.
        segment_offsets: The token offsets of the segments, such as sentences, whose edges end a
            quotation with an unmatched mark. They include ``tokens.offsets``. Default: paragraphs.
        include_marks: Whether the quotation marks count as quoted.
    """
    is_quoted = np.zeros(len(tokens), dtype=np.bool_)
    for outer, inner in _find_quotations(tokens, segment_offsets):
        is_quoted[concatenate_ranges(*(outer if include_marks else inner))] = True
    return is_quoted


def find_quotation_spans(text: str) -> list[tuple[int, int]]:
    """Return the sorted character span of each quotation in ``text``, without its marks.

    Invisible characters have no effect on the result. Nested quotations give overlapping spans.
    """
    if not _POSSIBLE_MARK.search(text):  # spares short texts the fixed cost of the arrays
        return []
    visible_text = remove_invisible(text)
    tokens = tokenize([visible_text])
    character_offsets = None if visible_text is text else map_visible_offsets(text)
    spans: list[tuple[int, int]] = []
    for outer, inner in _find_quotations(tokens, None):
        # Whitespace between a mark and the quoted tokens belongs to the quotation.
        has_opening, has_closing = inner[0] > outer[0], inner[1] < outer[1]
        starts = np.where(has_opening, tokens.ends[inner[0] - 1], tokens.starts[outer[0]])
        closing_starts = tokens.starts.take(inner[1], mode="clip")
        ends = np.where(has_closing, closing_starts, tokens.ends[outer[1] - 1])
        if character_offsets is not None:
            starts = character_offsets[starts - has_opening] + has_opening
            ends = character_offsets[ends]
        spans += zip(starts.tolist(), ends.tolist(), strict=True)
    return sorted((start, end) for start, end in spans if start < end)


def _find_quotations(tokens: Tokens, segment_offsets: Ints | None) -> Iterator[tuple[Ints, Ints]]:
    """Yield each family's token ranges (2, n_quotations), with and then without their marks."""
    families = [marks for marks in _find_marks(tokens) if len(marks.indices)]
    if not families:
        return
    paragraph_offsets = _find_paragraph_offsets(tokens)
    if segment_offsets is None:
        segment_offsets = paragraph_offsets
    for marks in families:
        indices, is_opening, width = marks.indices, marks.is_opening, marks.token_count
        next_indices = np.append(indices[1:], len(tokens))
        next_is_opening = np.append(is_opening[1:], False)
        in_same_text = tokens.get_text_indices(next_indices) == tokens.get_text_indices(indices)
        reaches_next = is_opening & in_same_text
        is_paired = reaches_next & ~next_is_opening
        is_paired &= next_indices - indices < MAX_QUOTATION_LENGTH
        paragraph_ends = paragraph_offsets[np.searchsorted(paragraph_offsets, indices, "right")]
        is_continued = reaches_next & next_is_opening & (next_indices == paragraph_ends)

        segments = np.searchsorted(segment_offsets, indices, "right")
        previous_ends = np.append(0, indices[:-1] + width)
        has_closing = is_paired | ~is_opening
        starts = np.where(
            is_opening, indices, np.maximum(segment_offsets[segments - 1], previous_ends)
        )
        ends = np.select(
            [is_paired, is_continued, is_opening],
            [next_indices + width, paragraph_ends, segment_offsets[segments]],
            indices + width,
        )
        outer = np.array([starts, np.maximum(ends, indices + width)])
        inner = outer + width * np.array([is_opening, -1 * has_closing])
        is_quotation = ~np.append(False, is_paired[:-1])  # a paired closing mark starts none
        yield outer[:, is_quotation], inner[:, is_quotation]


def _find_marks(tokens: Tokens) -> Iterator[_Marks]:
    if not len(tokens):
        return
    tokens = _mask_mojibake(tokens)
    gaps = np.append(tokens.gaps, BLANK_LINE)
    tex_marks = _find_tex_marks(tokens, gaps)
    yield tex_marks
    for family in (DOUBLE_QUOTES, SINGLE_QUOTES, ANGLE_QUOTES, _CORNER_BRACKETS):
        indices, roles = find_paired_punctuation(tokens, family)
        if family == SINGLE_QUOTES:
            _pair_apostrophes(tokens, indices, roles)
        is_inch_mark = (tokens.kinds[indices - 1] == NUMBER) & (gaps[indices] == NO_GAP)
        next_hashes = tokens.folded_hashes.take(indices + 1, mode="clip")
        is_inch_mark &= match_words(next_hashes, _DIMENSION_WORDS)
        is_mark = ((roles == OPENING) | (roles == CLOSING)) & ~is_inch_mark
        is_mark &= ~np.isin(indices, [tex_marks.indices, tex_marks.indices + 1])
        # Whatever its shape, no mark closes at the start of a paragraph or opens at its end.
        is_opening = (roles == OPENING) | (gaps[indices] == BLANK_LINE)
        is_opening &= gaps[indices + 1] < BLANK_LINE
        if family == SINGLE_QUOTES:
            # An unmatched closing mark is an apostrophe unless it follows a clause's punctuation.
            ends_clause = match_words(tokens.folded_hashes[indices - 1], ", . ! ? ; … —")
            follows_opening = np.zeros(len(indices), dtype=np.bool_)
            follows_opening[np.flatnonzero(is_mark)[1:]] = is_opening[is_mark][:-1]
            is_mark &= is_opening | follows_opening | ends_clause
        yield _Marks(indices[is_mark], is_opening[is_mark])


def _mask_mojibake(tokens: Tokens) -> Tokens:
    """Reclassify the last character of "â€”" and the like: UTF-8 decoded as Windows-1252."""
    indices = np.flatnonzero((tokens.kinds[2:] == PUNCTUATION) & (tokens.gaps[2:] == NO_GAP)) + 1
    indices = indices[match_words(tokens.folded_hashes[indices], "€")]
    texts = tokens.get_span_texts(indices - 1, indices + 1)
    indices = indices[np.array([text.endswith("â€") for text in texts], dtype=np.bool_)]
    if not len(indices):
        return tokens
    kinds = tokens.kinds.copy()
    kinds[indices + 1] = CASELESS
    return replace(tokens, kinds=kinds)


def _pair_apostrophes(tokens: Tokens, indices: Ints, roles: Ints) -> None:
    """Update ``roles`` where a short quotation starts like an elision, as in 'UN troops'."""
    follows_word, precedes_word = find_adjacent_words(tokens, indices)
    is_lowercase = tokens.kinds.take(indices + 1, mode="clip") == LOWER
    may_open = (roles == NOT_DELIMITER) & precedes_word & ~follows_word & ~is_lowercase
    may_close = (roles == NOT_DELIMITER) & follows_word & ~precedes_word
    is_pair = may_open[:-1] & may_close[1:] & (np.diff(indices) <= _MAX_APOSTROPHE_PAIR_DISTANCE)
    is_pair &= np.diff(tokens.get_text_indices(indices)) == 0
    roles[:-1][is_pair], roles[1:][is_pair] = OPENING, CLOSING


def _find_tex_marks(tokens: Tokens, gaps: Ints) -> _Marks:
    """Find the doubled backticks and apostrophes with which TeX and treebanks write quotations."""
    indices = np.flatnonzero((tokens.kinds[:-1] == PUNCTUATION) & (gaps[1:-1] == NO_GAP))
    indices = indices[tokens.exact_hashes[indices] == tokens.exact_hashes[indices + 1]]
    indices = indices[match_words(tokens.folded_hashes[indices], "` '")]
    indices = indices[np.diff(indices, append=len(tokens) + 1) > 1]  # the last two of a longer run
    is_backtick = match_words(tokens.folded_hashes[indices], "`")
    precedes_word = tokens.kinds.take(indices + 2, mode="clip") < PUNCTUATION
    precedes_word &= gaps[indices + 2] == NO_GAP
    is_opening = is_backtick | ((gaps[indices] > NO_GAP) & precedes_word)
    is_inch_mark = ~is_opening & (tokens.kinds[indices - 1] == NUMBER)
    is_inch_mark &= ~np.append(False, is_opening[:-1])[: len(indices)]
    return _Marks(indices[~is_inch_mark], is_opening[~is_inch_mark], token_count=2)


def _find_paragraph_offsets(tokens: Tokens) -> Ints:
    """Split only where wrapping cannot explain a line break, so that no quotation is cut short."""
    line_starts = np.flatnonzero(tokens.gaps >= LINE_BREAK)
    line_lengths = tokens.ends[line_starts[1:] - 1] - tokens.starts[line_starts[:-1]]
    starts_paragraph = tokens.gaps[line_starts] == BLANK_LINE
    starts_paragraph[1:] |= line_lengths > _MAX_WRAPPED_LINE_LENGTH
    return np.append(line_starts[starts_paragraph], len(tokens))
