"""Classification of periods: which of them end an abbreviation or an ordinal, not a sentence.

The English rules apply to every text. The abbreviations of another language apply only where its
stop words outnumber the English ones nearby, since many are also English words. They are in
``abbreviations.json``, which ``benchmarks/sentence_data.py`` generates from spaCy's data.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Hashes, Ints
from quillprint.text.tokens import (
    BLANK_LINE,
    LINE_BREAK,
    LOWER,
    NO_GAP,
    NUMBER,
    PUNCTUATION,
    TITLE,
    UPPER,
    Tokens,
    tokenize,
)

# Word classes, as bit flags.
(
    _PREFIX,
    _RANK,
    _SUFFIX,
    _BEFORE_NUMBER,
    _BEFORE_BRACKET,
    _COMPANY,
    _STARTER,
    _SURNAME,
    _AFTER_SURNAME,
    _PRONOUN,
    _PERIOD,
    _BRACKET,
    _MONTH,
    _BEFORE_CARDINAL,
) = (1 << bit for bit in range(14))
_WORDS_BY_CLASS = {
    _PREFIX: "mr mrs ms messrs mme mlle dr prof sra srta capt lt sgt gov mt vs viz "
    "cf hr fr bzw vgl",
    _RANK: "rev hon gen col maj sen rep",  # in lowercase, these are also ordinary words
    _SUFFIX: "st sr jr",  # these may also end a sentence
    _BEFORE_NUMBER: "no nos vol vols pp p ch chap fig figs art sec nr ca al eq eqs ref refs approx "
    "jan feb mar apr jun jul aug sep sept oct nov dec",
    _BEFORE_BRACKET: "al eq eqs fig figs ref refs ed eds",
    _COMPANY: "inc corp co ltd bros",  # a stock symbol in brackets may follow
    # With a capital, these start a sentence: they do not continue a name.
    _STARTER: "a the this that these those there it he she we they you his her its our their "
    "my then but and yet however meanwhile nevertheless moreover thus therefore also now after "
    "before when while although though because if since as in on at for with what why how who "
    "where some many most both later still instead",
    _SURNAME: "he you",
    _AFTER_SURNAME: "and et & , ; . (",
    _PRONOUN: "i я",
    _PERIOD: ".",
    _BRACKET: "( [",
    _MONTH: "januar jänner februar märz april mai juni juli august september oktober november "
    "dezember",
    _BEFORE_CARDINAL: "bin bist ist sind war waren wird wurde um erst schon",
}
# Dotted abbreviations that introduce what follows.
_INTRODUCTORY_ABBREVIATIONS = ("e.g", "i.e", "p.s", "n.b", "z.b", "d.h", "k.a")
_ORDINAL_LANGUAGES = ("cs", "da", "de", "et", "fi", "hr", "hu", "lv", "nb", "pl", "sk", "sl", "tr")
_MAX_ORDINAL_DIGITS = 3
_NARROW_RADIUS, _WIDE_RADIUS = 5, 24  # of the context, in tokens
_MIN_SCORE_RATIO = 0.75  # to the best language: related languages share many stop words
_MIN_ENGLISH_RATIO = 1.5  # to the count of English stop words
_CONTEXT_BATCH_SIZE = 4096
_FILTER_MASK = np.uint64((1 << 18) - 1)


@dataclass(frozen=True)
class _FlagTable:
    """A mapping from word hashes to bit flags. A bitmap filter makes most misses one lookup."""

    hashes: Hashes
    flags: Array
    may_contain: Bools

    def get_flags(self, hashes: Hashes) -> Array:
        flags = np.zeros(hashes.shape, dtype=np.uint32)
        is_candidate = self.may_contain[(hashes & _FILTER_MASK).view(np.int64)]
        candidates = hashes[is_candidate]
        indices = np.searchsorted(self.hashes[:-1], candidates)
        flags[is_candidate] = self.flags[indices] * (self.hashes[indices] == candidates)
        return flags


def _build_flag_table(words_by_flag: dict[int, str]) -> _FlagTable:
    tokens = tokenize(list(words_by_flag.values()))
    hashes, indices = np.unique(tokens.folded_hashes, return_inverse=True)
    flags, may_contain = np.zeros(len(hashes), np.uint32), np.zeros(int(_FILTER_MASK) + 1, bool)
    token_flags = np.repeat(np.array(list(words_by_flag), np.uint32), np.diff(tokens.offsets))
    np.bitwise_or.at(flags, indices, token_flags)
    may_contain[hashes & _FILTER_MASK] = True
    return _FlagTable(hashes, flags, may_contain)


@cache
def _load_data() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("abbreviations.json").read_bytes())


@cache
def _get_class_table() -> _FlagTable:
    return _build_flag_table(_WORDS_BY_CLASS)


@cache
def _get_language_table(field: str) -> _FlagTable:
    """Return the table of the words in ``field``. Bit ``i`` is language ``i``; 0 is English."""
    languages = _load_data()["languages"].values()
    return _build_flag_table({1 << bit: words[field] for bit, words in enumerate(languages)})


@cache
def _get_english_filter() -> Bools:
    """Return the bitmap filter of the stop words that no other language has."""
    table, is_english = _get_language_table("stop_words"), np.zeros(int(_FILTER_MASK) + 1, bool)
    is_english[table.hashes[table.flags == 1] & _FILTER_MASK] = True
    return is_english


@cache
def _get_terminator_table() -> _FlagTable:
    return _build_flag_table({1: f"{_load_data()['terminators']} … ។"})


def match_terminators(folded_hashes: Hashes) -> Bools:
    """Return whether each hash is that of a sentence terminator, in any script."""
    return _get_terminator_table().get_flags(folded_hashes) > 0


@dataclass(frozen=True)
class _Context:
    """The tokens around ``periods``, by offset. Those outside a period's text match nothing."""

    tokens: Tokens
    periods: Ints
    text_starts: Ints
    text_ends: Ints

    def select(self, rows: Array) -> _Context:
        return _Context(
            self.tokens, self.periods[rows], self.text_starts[rows], self.text_ends[rows]
        )

    def get_values(self, column: Array, offset: Any, default: int) -> Array:
        indices = self.periods + offset
        values = column.take(indices, mode="clip")
        values[(indices < self.text_starts) | (indices >= self.text_ends)] = default
        return values

    def get_hashes(self, offset: Any) -> Hashes:
        return self.get_values(self.tokens.folded_hashes, offset, 0)

    def get_kinds(self, offset: int) -> Ints:
        return self.get_values(self.tokens.kinds, offset, PUNCTUATION)

    def get_gaps(self, offset: int) -> Ints:
        return self.get_values(self.tokens.gaps, offset, BLANK_LINE)

    def get_lengths(self, offset: int) -> Ints:
        ends, starts = self.tokens.ends, self.tokens.starts
        return self.get_values(ends, offset, 0) - self.get_values(starts, offset, 0)

    def has_class(self, offset: int, word_class: int) -> Bools:
        return _get_class_table().get_flags(self.get_hashes(offset)) & word_class > 0

    def is_letter(self, offset: int) -> Bools:
        return (self.get_lengths(offset) == 1) & (self.get_kinds(offset) <= TITLE)


def match_non_final_periods(tokens: Tokens, periods: Ints) -> Bools:
    """Return whether each of ``periods``, which are attached to a token, is inside a sentence."""
    text_indices = tokens.get_text_indices(periods)
    context = _Context(
        tokens, periods, tokens.offsets[text_indices], tokens.offsets[text_indices + 1]
    )
    hashes, is_number = context.get_hashes(-1), context.get_kinds(-1) == NUMBER
    is_non_final = is_number & (context.get_gaps(-1) == BLANK_LINE)  # the number of a list item
    rows = np.flatnonzero((_get_class_table().get_flags(hashes) > 0) | context.is_letter(-1))
    if len(rows):
        is_non_final[rows] |= _match_general_abbreviations(context.select(rows))

    languages = _get_language_table("abbreviations").get_flags(hashes)
    codes = list(_load_data()["languages"])
    if len(rows := np.flatnonzero(is_number)):
        rows = rows[_match_ordinal_positions(context.select(rows))]
        languages[rows] = sum(1 << codes.index(code) for code in _ORDINAL_LANGUAGES)
    rows = np.flatnonzero((languages > 0) & ~is_non_final)
    for start in range(0, len(rows), _CONTEXT_BATCH_SIZE):
        batch = rows[start : start + _CONTEXT_BATCH_SIZE]
        is_non_final[batch] = _match_by_language(context.select(batch), languages[batch])
    return is_non_final


def _match_general_abbreviations(context: _Context) -> Bools:
    is_letter, is_capital = context.is_letter(-1), context.get_kinds(-1) == TITLE
    is_pronoun, follows_period = context.has_class(-1, _PRONOUN), context.has_class(-2, _PERIOD)
    precedes_initial = context.has_class(2, _PERIOD) & context.is_letter(1)
    is_dotted = is_letter & follows_period & (context.get_gaps(-1) == NO_GAP)  # "U.S."
    is_spaced = (follows_period & context.is_letter(-3)) | precedes_initial  # "z. B."
    is_initial = is_letter & ~is_pronoun & (is_capital | is_spaced)
    # A letter at the start of a line or a sentence is a label: "Q. What did you see?"
    is_label = ~is_dotted & (
        (context.get_gaps(-1) >= LINE_BREAK) | (context.get_kinds(-2) > NUMBER)
    )
    is_final = context.has_class(1, _STARTER) & (context.get_kinds(1) == TITLE) & ~precedes_initial
    is_final &= ~(context.has_class(1, _SURNAME) & context.has_class(2, _AFTER_SURNAME))
    is_final &= ~is_label & ~_match_introductory(context, is_final & is_dotted)
    is_ordinary_word = (context.get_kinds(-1) == LOWER) & (context.get_kinds(1) == TITLE)
    may_precede_bracket = context.has_class(-1, _BEFORE_BRACKET) | (
        context.has_class(-1, _COMPANY) & (context.get_kinds(2) == UPPER)
    )
    is_versus = is_letter & ~is_capital & (context.get_hashes(-1) == _hash_versus())
    return (
        ((is_dotted | is_initial | context.has_class(-1, _SUFFIX)) & ~is_final)
        | (is_versus & (context.get_kinds(-2) < NUMBER))
        | context.has_class(-1, _PREFIX)
        | (context.has_class(-1, _RANK) & ~is_ordinary_word)
        | (context.has_class(-1, _BEFORE_NUMBER) & (context.get_kinds(1) == NUMBER))
        | (may_precede_bracket & context.has_class(1, _BRACKET))
    )


@cache
def _hash_versus() -> np.uint64:
    return tokenize(["v"]).folded_hashes[0]


def _match_introductory(context: _Context, is_candidate: Bools) -> Bools:
    periods, is_introductory = context.periods[is_candidate], np.zeros_like(is_candidate)
    texts = context.tokens.get_span_texts(np.maximum(periods - 3, 0), periods)
    is_introductory[is_candidate] = [text.lower() in _INTRODUCTORY_ABBREVIATIONS for text in texts]
    return is_introductory


def _match_ordinal_positions(context: _Context) -> Bools:
    """Return whether the number before each period could be an ordinal: "am 3. Mai"."""
    follows_stop_word = _get_language_table("stop_words").get_flags(context.get_hashes(-2)) > 0
    follows_stop_word &= ~context.has_class(-2, _BEFORE_CARDINAL)
    return (context.get_lengths(-1) <= _MAX_ORDINAL_DIGITS) & (
        follows_stop_word
        | (context.get_kinds(-2) == PUNCTUATION)
        | np.isin(context.get_kinds(1), (LOWER, NUMBER))
        | context.has_class(1, _MONTH)
    )


def _match_by_language(context: _Context, languages: Array) -> Bools:
    """Return whether each context is in one of its ``languages``, and its sentence continues."""
    is_match = np.zeros(len(languages), dtype=bool)
    hashes = context.get_hashes(np.arange(-_NARROW_RADIUS, _NARROW_RADIUS + 1)[:, None])
    english_counts = _get_english_filter()[(hashes & _FILTER_MASK).view(np.int64)].sum(axis=0)
    rows = np.flatnonzero(english_counts < 2)  # this excludes most English text at little cost
    if not len(rows):
        return is_match
    context, stop_words = context.select(rows), _get_language_table("stop_words")
    flags = stop_words.get_flags(
        context.get_hashes(np.arange(-_WIDE_RADIUS, _WIDE_RADIUS + 1)[:, None])
    )
    bits = 1 << np.arange(len(_load_data()["languages"]), dtype=np.uint32)[:, None]
    scores = (flags & bits[:, None] > 0).sum(axis=1)  # (n_languages, n_rows)
    is_likely = (scores >= _MIN_SCORE_RATIO * scores.max(axis=0)) & (
        scores > _MIN_ENGLISH_RATIO * scores[0]
    )
    is_likely &= languages[rows] & bits > 0
    is_starter = (is_likely & (flags[_WIDE_RADIUS + 1] & bits > 0)).any(axis=0)
    is_starter &= (context.get_kinds(1) == TITLE) & ~context.has_class(2, _PERIOD)
    is_match[rows] = is_likely.any(axis=0) & ~(is_starter & ~context.has_class(1, _MONTH))
    return is_match
