"""Rule-based sentence and paragraph segmentation, from tokens.

Two properties are estimated for each text. If its sentences do not start with capitals, a
terminator before a lowercase word ends a sentence. If its lines do not continue each other, as
those of wrapped prose and verse do, each line is a paragraph, as in a list of posts.
"""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Floats, Hashes, Ints
from quillprint.text.abbreviations import match_non_final_periods, match_terminators
from quillprint.text.tokens import (
    BLANK_LINE,
    LINE_BREAK,
    LOWER,
    NO_GAP,
    NUMBER,
    PUNCTUATION,
    TITLE,
    UNSPACED_CHAR,
    UPPER,
    Tokens,
    match_words,
    tokenize,
)

_UNSPACED_TERMINATORS = "。 ！ ？ ｡"
_CLOSING_PUNCTUATION = "\" ' ) ] } » « › ‹ 」 』 ） 》 】 _ *"
_CONTINUING_PUNCTUATION = ", ; — – - ("
_GREEK_LETTER = re.compile("[\u0386-\u03ce\u1f00-\u1ffc]")
_GREEK_WORD_END = re.compile(rf"{_GREEK_LETTER.pattern}{{2}}[\u0300-\u036f»”)]*$|\b[ήηοω]$")
# "[3]", "[a][4, 5]", "[citation needed]", a superscript or a dagger. Plain digits, which are what
# remains of a superscript, count only between the end of a word and a capital.
_NOTE_MARKS = re.compile(
    r"(?:\[(?:\^?\d[\d,;– -]{0,20}|[a-z]|(?:note|n|nb) \d+|[a-z ]{1,20}(?:needed|\?))\]"
    r"|[⁰¹²³⁴-⁹†‡][⁰¹²³⁴-⁹†‡,⁻–]*)+"
    r"|(?:(?<=[^\W\d]{3}[.!?])|(?<=[)\]][.!?])|(?<=[.!?][\"”’')]))"
    r"\d{1,3}(?:[,–-]\d{1,3})*(?=\s+[\"“]?[A-ZÀ-ÞΑ-ΩА-Я]|\s*\n|\s*$)"
)
_GREEK_SAMPLE_LENGTH = 200
_MAX_WRAP_WIDTH = 160
_MAX_LINES_PER_TERMINATOR = 20


@dataclass(frozen=True)
class Sentences:
    """Sentence ``i`` is the tokens ``offsets[i]:offsets[i + 1]``. They cover all tokens."""

    offsets: Ints
    starts_paragraph: Bools

    def __len__(self) -> int:
        return len(self.offsets) - 1


def split_sentences(tokens: Tokens) -> Sentences:
    """Split ``tokens`` into sentences. No sentence spans two texts."""
    terminators, next_starts = _find_terminators(tokens)
    text_indices, text_count = tokens.get_text_indices(terminators), len(tokens.texts)
    next_is_lower = _next_word_is_lower(tokens, next_starts)
    is_period = match_words(tokens.folded_hashes[terminators], ".")
    is_uncased = _average_by_text(next_is_lower, is_period, text_indices, text_count) > 0.5

    starts_sentence = np.zeros(len(tokens) + 1, dtype=bool)
    starts_sentence[next_starts[~next_is_lower | is_uncased[text_indices]]] = True
    terminator_counts = np.bincount(text_indices, minlength=text_count)
    paragraphs = _find_paragraph_starts(tokens, starts_sentence, is_uncased, terminator_counts)
    starts_sentence[paragraphs] = starts_sentence[-1] = True
    offsets = np.flatnonzero(starts_sentence)
    return Sentences(offsets, np.isin(offsets[:-1], paragraphs, kind="table"))


def _average_by_text(values: Array, weights: Array, text_indices: Ints, text_count: int) -> Floats:
    """Return the weighted mean of ``values`` in each text, or 0 where there is no weight."""
    totals = np.bincount(text_indices, weights, text_count)
    return np.bincount(text_indices, values * weights, text_count) / np.maximum(totals, 1e-9)


def _find_terminators(tokens: Tokens) -> tuple[Ints, Ints]:
    """Return the sentence terminators, and the token after each and its closing punctuation."""
    punctuation = np.flatnonzero(tokens.kinds == PUNCTUATION)
    hashes, gaps = tokens.folded_hashes[punctuation], np.append(tokens.gaps, BLANK_LINE)
    is_terminator = match_terminators(hashes)
    semicolons = np.flatnonzero(match_words(hashes, "; \u037e"))
    is_terminator[semicolons] = _match_greek_question_marks(tokens, punctuation[semicolons])
    terminators = punctuation[is_terminator]
    is_trailing = np.zeros(len(gaps), dtype=bool)
    is_trailing[punctuation] = is_terminator | match_words(hashes, _CLOSING_PUNCTUATION)
    is_trailing &= gaps == NO_GAP
    # In unspaced scripts, only the direction of a quotation mark shows whether it closes.
    is_unspaced = match_words(hashes[is_terminator], _UNSPACED_TERMINATORS)
    is_wide_period = match_words(hashes[is_terminator], "．") & (gaps[terminators] == NO_GAP)
    is_unspaced |= is_wide_period & (tokens.kinds[terminators - 1] == UNSPACED_CHAR)
    next_indices = terminators[is_unspaced & (terminators + 1 < len(tokens))] + 1
    is_opening = np.isin(tokens.exact_hashes[next_indices], _hash_opening_quotes())
    is_trailing[next_indices[is_opening]] = False
    # French has a space before its closing guillemet.
    is_trailing[punctuation[match_words(hashes, "»") & (gaps[punctuation + 1] > NO_GAP)]] = True
    # The periods of an ellipsis may be spaced.
    periods = punctuation[match_words(hashes, ".")]
    repeated_periods = periods[1:][np.diff(periods) == 1]
    is_trailing[repeated_periods[gaps[repeated_periods] < BLANK_LINE]] = True
    is_trailing[tokens.offsets] = False
    next_starts = terminators + 1
    run_ends = punctuation[is_trailing[punctuation] & ~is_trailing[punctuation + 1]] + 1
    has_trailing = is_trailing[next_starts]
    next_starts[has_trailing] = run_ends[
        np.searchsorted(run_ends, next_starts[has_trailing], "right")
    ]
    _skip_note_marks(tokens, next_starts, gaps[next_starts] == NO_GAP)
    ends_sentence = (gaps[next_starts] > NO_GAP) | is_unspaced
    is_period = match_words(hashes[is_terminator], ".") & (gaps[terminators] == NO_GAP)
    is_period &= ends_sentence
    ends_sentence[is_period] = ~match_non_final_periods(tokens, terminators[is_period])
    return terminators[ends_sentence], next_starts[ends_sentence]


@cache
def _hash_opening_quotes() -> Hashes:
    return tokenize(["“ ‘"]).exact_hashes


def _match_greek_question_marks(tokens: Tokens, semicolons: Ints) -> Bools:
    """Return whether each semicolon follows a Greek word. NFC makes the two marks one character."""
    is_question_mark = np.zeros(len(semicolons), dtype=bool)
    offsets = np.searchsorted(semicolons, tokens.offsets)
    for text_index in np.flatnonzero(np.diff(offsets)).tolist():
        if (text := tokens.texts[text_index]).isascii():
            continue
        rows = slice(offsets[text_index], offsets[text_index + 1])
        positions = tokens.starts[semicolons[rows]]
        middle = positions[len(positions) // 2]
        sample = text[max(middle - _GREEK_SAMPLE_LENGTH, 0) : middle]
        if 4 * len(_GREEK_LETTER.findall(sample)) > len(sample):
            is_question_mark[rows] = [
                bool(_GREEK_WORD_END.search(text, max(position - 8, 0), position))
                for position in positions.tolist()
            ]
    return is_question_mark


def _skip_note_marks(tokens: Tokens, next_starts: Ints, is_attached: Bools) -> None:
    """Advance ``next_starts``, in place, past the note marks that are attached to a terminator."""
    if not len(rows := np.flatnonzero(is_attached)):
        return
    indices = next_starts[rows]
    is_mark = (tokens.kinds[indices] == NUMBER) | match_words(
        tokens.folded_hashes[indices], "[ † ‡"
    )
    rows, indices = rows[is_mark], indices[is_mark]
    for row, index, text_index in zip(rows, indices, tokens.get_text_indices(indices), strict=True):
        if marks := _NOTE_MARKS.match(tokens.texts[text_index], tokens.starts[index]):
            starts = tokens.starts[index : tokens.offsets[text_index + 1]][: len(marks[0])]
            next_starts[row] += np.searchsorted(starts, marks.end())


def _next_word_is_lower(tokens: Tokens, indices: Ints) -> Bools:
    """Return whether a lowercase word is at or just after each index, within the same text."""
    is_lower = np.zeros(len(indices), dtype=bool)
    is_text_start = np.zeros(len(tokens) + 1, dtype=bool)
    is_text_start[tokens.offsets] = True
    is_in_text = ~is_text_start[indices]
    indices = indices[is_in_text]
    is_skipped = (tokens.kinds[indices] == PUNCTUATION) & ~is_text_start[indices + 1]
    is_lower[is_in_text] = tokens.kinds[indices + is_skipped] == LOWER
    return is_lower


def _find_paragraph_starts(
    tokens: Tokens, starts_sentence: Bools, is_uncased: Bools, terminator_counts: Ints
) -> Ints:
    """Return the first token of each line that does not continue wrapped prose or verse."""
    line_starts = np.flatnonzero(tokens.gaps >= LINE_BREAK)
    text_indices, text_count = tokens.get_text_indices(line_starts), len(tokens.texts)
    last_tokens = np.append(line_starts[1:], len(tokens))[: len(line_starts)] - 1
    lengths = tokens.ends[last_tokens] - tokens.starts[line_starts]
    lengths = np.minimum(lengths, _MAX_WRAP_WIDTH).astype(float)
    wrap_widths = _average_by_text(lengths, lengths, text_indices, text_count)

    previous_lengths = np.roll(lengths, 1)
    unwrapped_lengths = previous_lengths + 1 + tokens.ends[line_starts] - tokens.starts[line_starts]
    follows_full_line = unwrapped_lengths >= 0.8 * wrap_widths[text_indices]
    follows_full_line &= previous_lengths < _MAX_WRAP_WIDTH
    follows_line_break = tokens.gaps[line_starts] == LINE_BREAK
    is_mid_sentence = ~starts_sentence[line_starts]
    line_counts = np.bincount(text_indices, minlength=text_count)
    has_terminators = terminator_counts * _MAX_LINES_PER_TERMINATOR >= line_counts
    weights = previous_lengths * (follows_line_break & is_mid_sentence)
    full_line_fractions = _average_by_text(follows_full_line, weights, text_indices, text_count)
    is_wrapped = has_terminators & (full_line_fractions >= 0.75)
    continues_paragraph = follows_line_break & is_wrapped[text_indices] & follows_full_line

    capitals = np.flatnonzero((tokens.kinds == TITLE) | (tokens.kinds == UPPER))
    is_cased = has_terminators & ~is_uncased & (np.diff(capitals.searchsorted(tokens.offsets)) > 0)
    is_unfinished = match_words(tokens.folded_hashes[line_starts - 1], _CONTINUING_PUNCTUATION)
    is_unfinished = (is_unfinished & follows_line_break) | _next_word_is_lower(tokens, line_starts)
    continues_paragraph |= is_cased[text_indices] & is_unfinished & is_mid_sentence
    return line_starts[~continues_paragraph]
