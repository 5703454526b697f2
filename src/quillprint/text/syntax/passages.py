"""The parser's input: texts without line wrapping, in passages of a few sentences.

Passage boundaries are content-defined, and no passage spans two texts. A passage therefore has the
same cache key in any corpus, and an edit leaves most passages unchanged.
"""

import hashlib
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from quillprint.runtime.arrays import Bools, Hashes, Ints, compute_offsets, find_split_points
from quillprint.text.sentences import Sentences
from quillprint.text.tokens import NO_GAP, PUNCTUATION, UNSPACED_CHAR, Tokens, match_words

MIN_CACHED_WORD_COUNT = 4  # a shorter passage could be recovered from its hash
_MEAN_PASSAGE_SENTENCES = 16
_MAX_PASSAGE_LENGTH = 4096  # units
_START_ELIDED_WORDS = "s d ll re ve m em tis twas twere twill twould"
_TO_COMPOUND_ENDINGS = "day morrow night"  # "to-day" is not a preposition and a noun
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Passages:
    """Concatenated units. A unit is a token, or several that a treebank joins (``U.S.``).

    Arrays are (n_units,) unless noted.

    Attributes:
        vocabulary: The distinct unit texts.
        words: The index of each unit's text in ``vocabulary``.
        hashes: The hash of each unit's text.
        first_tokens: The index of its first token.
        last_tokens: The index of its last token.
        is_spaced: Whether the parser is given a space before it.
        starts_sentence: Whether it is the first of a sentence.
        text_offsets: (n_texts + 1,). The unit offsets of the texts.
        offsets: (n_passages + 1,). The unit offsets of the passages.
        word_counts: (n_passages,). The number of words in each passage.
    """

    vocabulary: list[str]
    words: Ints
    hashes: Hashes
    first_tokens: Ints
    last_tokens: Ints
    is_spaced: Bools
    starts_sentence: Bools
    text_offsets: Ints
    offsets: Ints
    word_counts: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def compute_digests(self) -> list[bytes]:
        """Return the SHA-256 of the parser's whole input for each passage."""
        hashes = self.hashes * _HASH_MULTIPLIER + self.is_spaced
        data = (hashes * _HASH_MULTIPLIER + self.starts_sentence).astype("<u8").data
        spans = pairwise(self.offsets.tolist())
        return [hashlib.sha256(data[start:end]).digest() for start, end in spans]


def build_passages(tokens: Tokens, sentences: Sentences) -> Passages:
    """Group ``tokens`` into units and passages. Underscores that mark emphasis are dropped."""
    is_sentence_start = np.zeros(len(tokens), dtype=bool)
    is_sentence_start[sentences.offsets[:-1]] = True
    is_attached = (tokens.gaps == NO_GAP) & ~is_sentence_start
    continues_unit, is_emphasis = _find_unit_continuations(tokens, is_attached, is_sentence_start)
    starts_unit = ~continues_unit & ~is_emphasis
    first_tokens = np.flatnonzero(starts_unit)
    last_tokens = np.flatnonzero(~is_emphasis & ~_shift_left(continues_unit))
    hashes = _hash_units(tokens.exact_hashes, first_tokens, last_tokens)
    _, example_units, words = np.unique(hashes, return_index=True, return_inverse=True)
    unit_texts = tokens.get_span_texts(first_tokens[example_units], last_tokens[example_units] + 1)

    unit_offsets = compute_offsets(starts_unit)
    sentence_offsets, text_offsets = unit_offsets[sentences.offsets], unit_offsets[tokens.offsets]
    starts_sentence = np.zeros(len(first_tokens), dtype=bool)
    starts_sentence[sentence_offsets[:-1]] = True
    word_offsets = compute_offsets(tokens.is_word[last_tokens] | tokens.is_word[first_tokens])
    sentence_lengths = np.diff(word_offsets[sentence_offsets])
    offsets = _find_passage_offsets(hashes, sentence_lengths, sentence_offsets, text_offsets)
    return Passages(
        vocabulary=["".join(word.replace("\xad", "").split()) or word for word in unit_texts],
        words=words.astype(np.int32),
        hashes=hashes,
        first_tokens=first_tokens,
        last_tokens=last_tokens,
        is_spaced=_find_spaced_units(tokens, first_tokens, last_tokens) | starts_sentence,
        starts_sentence=starts_sentence,
        text_offsets=text_offsets,
        offsets=offsets,
        word_counts=np.diff(word_offsets[offsets]),
    )


def _shift_left(mask: Bools) -> Bools:
    return np.append(mask[1:], False)[: len(mask)]


def _shift_right(mask: Bools) -> Bools:
    return np.append(False, mask[:-1])[: len(mask)]


def _find_unit_continuations(
    tokens: Tokens, is_attached: Bools, is_sentence_start: Bools
) -> tuple[Bools, Bools]:
    """Return masks of the tokens that continue a unit, and of the emphasis underscores."""
    is_word = tokens.kinds < UNSPACED_CHAR
    follows_word = is_attached & _shift_right(is_word)
    precedes_word = _shift_left(is_attached & is_word)
    matches = partial(match_words, tokens.folded_hashes)
    is_word_or_comma = (tokens.kinds < PUNCTUATION) | matches(",")
    sentence_continues = _shift_left(~is_sentence_start & is_word_or_comma)
    is_underscore = matches("_")
    is_connector = (is_underscore | matches("@")) & precedes_word
    is_internal = follows_word & ((matches(".") & sentence_continues) | is_connector)
    apostrophes = np.flatnonzero(matches("'") & precedes_word & ~follows_word)
    is_elision = match_words(tokens.folded_hashes[apostrophes + 1], _START_ELIDED_WORDS)
    continues_unit = is_internal | _shift_right(is_internal & precedes_word)
    continues_unit[apostrophes[is_elision] + 1] = True
    follows_to = is_attached & _shift_right(matches("to"))
    hyphens = np.flatnonzero(matches("-") & follows_to & sentence_continues)
    hyphens = hyphens[match_words(tokens.folded_hashes[hyphens + 1], _TO_COMPOUND_ENDINGS)]
    continues_unit[hyphens] = continues_unit[hyphens + 1] = True
    # An underscore is dropped only beside another kind of token, so no sentence becomes empty.
    touches_other = is_attached | _shift_left(is_attached)
    touches_other &= ~_shift_right(is_underscore) & ~_shift_left(is_underscore)
    is_emphasis = is_underscore & ~continues_unit & (follows_word | precedes_word | touches_other)
    return continues_unit, is_emphasis


def _find_spaced_units(tokens: Tokens, first_tokens: Ints, last_tokens: Ints) -> Bools:
    """Normalize the spacing after hyphens and around dashes, where lines are often wrapped."""
    gap_counts = np.cumsum(tokens.gaps != NO_GAP)
    is_spaced = gap_counts[first_tokens] > np.roll(gap_counts[last_tokens], 1)
    is_dash = match_words(tokens.folded_hashes, "—")[first_tokens]
    is_word_hyphen = match_words(tokens.folded_hashes, "-")[first_tokens] & ~is_spaced
    return (is_spaced & ~_shift_right(is_word_hyphen)) | is_dash | _shift_right(is_dash)


def _hash_units(hashes: Hashes, first_tokens: Ints, last_tokens: Ints) -> Hashes:
    unit_hashes = hashes[first_tokens]
    long_units, step = np.flatnonzero(last_tokens > first_tokens), 1
    while len(long_units):
        unit_hashes[long_units] *= _HASH_MULTIPLIER
        unit_hashes[long_units] += hashes[first_tokens[long_units] + step]
        long_units = long_units[last_tokens[long_units] - first_tokens[long_units] > step]
        step += 1
    return unit_hashes


def _find_passage_offsets(
    hashes: Hashes, word_counts: Ints, sentence_offsets: Ints, text_offsets: Ints
) -> Ints:
    sentence_hashes = np.diff(np.append(np.uint64(0), np.cumsum(hashes))[sentence_offsets])
    mixed_hashes = (sentence_hashes * _HASH_MULTIPLIER) >> np.uint64(32)
    is_cacheable = word_counts >= MIN_CACHED_WORD_COUNT
    is_boundary = mixed_hashes % np.uint64(_MEAN_PASSAGE_SENTENCES) == 0
    is_boundary &= is_cacheable & _shift_left(is_cacheable)
    boundaries = np.union1d(sentence_offsets[1:][is_boundary], text_offsets)
    # An overlong passage is split at the start of a sentence, if one is near.
    splits = find_split_points(boundaries, _MAX_PASSAGE_LENGTH, _MAX_PASSAGE_LENGTH)
    sentence_starts = sentence_offsets[np.searchsorted(sentence_offsets, splits, side="right") - 1]
    is_near = splits - sentence_starts < _MAX_PASSAGE_LENGTH // 2
    return np.union1d(boundaries, np.where(is_near, sentence_starts, splits))
