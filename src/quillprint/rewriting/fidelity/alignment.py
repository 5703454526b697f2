"""The alignment of a rewrite's words with its original's, and what it leaves unmatched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from quillprint.features.background import compute_surprisal
from quillprint.rewriting.fidelity.clauses import get_stem
from quillprint.rewriting.rules.syntax import Word
from quillprint.runtime.arrays import Bools, Floats

_CONTENT_TAGS = ("NN", "VB", "JJ", "RB")
_SURPRISAL_RANGE = (5.5, 8.5)  # nats; a word's weight rises from 0 to 1 over it
_SAME_STEM_SIMILARITY, _SHARED_MATCH_PENALTY = 0.9, 0.15
_MIN_SIMILARITY = 0.4  # "dumb" and "stupid" have about 0.8, and unrelated words about 0.2
_MAX_UNMATCHED_WEIGHT, _PHRASE_WORDS = 2.2, 4


@dataclass(frozen=True)
class Coverage:
    """How well the other text covers each of ``words``. Arrays are (n_words,).

    Attributes:
        weights: From 0 for a function word to 1 for a rare content word.
        cosines: The highest cosine of a word's contextual vector with one of the other text.
        similarities: The same under a one-to-one matching, in which equal stems always match.
        is_retained: Whether the other text has the word's stem.
    """

    words: Sequence[Word]
    weights: Floats
    cosines: Floats
    similarities: Floats
    is_retained: Bools

    def find_unmatched_content(self) -> Iterator[str]:
        """Yield a description of each kind of content that has no counterpart."""
        weights = self.weights * (self.similarities < _MIN_SIMILARITY)
        for word, weight in zip(self.words, weights, strict=True):
            is_item = word.dep == "conj" or word.get_child("conj")
            if weight > 0.5 and is_item and word.tag.startswith(("NN", "JJ")):
                yield "an item of a list"
            if weight > 0.5 and word.is_clause and word.dep != "ROOT" and _is_unmatched(self, word):
                yield "a clause"
        window = np.ones(_PHRASE_WORDS)
        if weights.any() and (
            np.convolve(weights[self.weights > 0], window).max() > _MAX_UNMATCHED_WEIGHT
        ):
            yield "a phrase"


def align_words(
    old_words: Sequence[Word], new_words: Sequence[Word], cosines: Floats
) -> tuple[Coverage, Coverage]:
    """Return the coverage of each text, given the words' ``cosines`` (n_old, n_new)."""
    old_stems, new_stems = (
        np.array(list(map(get_stem, words))) for words in (old_words, new_words)
    )
    is_same = old_stems[:, None] == new_stems
    similarities = np.where(is_same, np.maximum(cosines, _SAME_STEM_SIMILARITY), cosines)
    matches = linear_sum_assignment(similarities, maximize=True)
    similarities -= _SHARED_MATCH_PENALTY
    similarities[matches] += _SHARED_MATCH_PENALTY
    old, new = (
        Coverage(
            words,
            np.array(list(map(_compute_weight, words))),
            cosines.max(axis),
            similarities.max(axis),
            is_same.any(axis),
        )
        for words, axis in ((old_words, 1), (new_words, 0))
    )
    return old, new


def _is_unmatched(coverage: Coverage, verb: Word) -> bool:
    """Return whether most words of the clause of ``verb`` have no counterpart."""
    clause = set(verb.get_subtree())
    in_clause = [word in clause for word in coverage.words]
    return bool(np.median(coverage.similarities[in_clause]) < _MIN_SIMILARITY)


def _compute_weight(word: Word) -> float:
    if not (word.tag.startswith(_CONTENT_TAGS) and word.lower.isalpha()) or "aux" in word.dep:
        return 0.0
    return float(np.interp(compute_surprisal(word.lower), _SURPRISAL_RANGE, (0, 1)))
