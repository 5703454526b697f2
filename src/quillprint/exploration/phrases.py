"""Stock phrases: word n-grams that one author uses often, and the others less."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from quillprint.features.counting import factorize, find_frequent_keys, hash_ngrams, hash_ngrams_at
from quillprint.runtime.arrays import Array, Bools, Floats, Ints, compute_offsets
from quillprint.text.tokens import BLANK_LINE, LOWER, NUMBER, TITLE, UPPER, Tokens, match_words

_MIN_WORDS, _MAX_WORDS = 3, 8
_MIN_USES = 3
_TOPICAL_WEIGHT = 0.1  # for a phrase that contains a name, or occurs in only one text
_CANDIDATES_PER_PHRASE = 40  # many candidates overlap a better one


@dataclass(frozen=True)
class Phrase:
    """A phrase, with its author's ``uses`` in so many ``documents``, and other authors' uses."""

    text: str
    uses: int
    documents: int
    uses_by_others: int


class _Candidates(NamedTuple):
    """Parallel arrays with an entry per author and phrase. ``start`` is a word index."""

    author: Ints
    start: Ints
    length: Ints
    uses: Ints
    documents: Ints
    uses_by_others: Ints


def find_stock_phrases(
    tokens: Tokens, labels: Ints, author_count: int, max_phrases: int
) -> list[list[Phrase]]:
    """Return up to ``max_phrases`` for each author. A text whose label is -1 is left out."""
    symbols = tokens.folded_hashes[tokens.word_indices]
    by_length = _find_candidates(tokens, symbols, labels)
    candidates = _Candidates(*map(np.concatenate, zip(*by_length, strict=True)))
    included = labels >= 0
    word_counts = np.bincount(labels[included], tokens.count_words()[included], author_count)
    text_counts = np.bincount(labels[included], minlength=author_count)
    scores = _score_candidates(candidates, word_counts, text_counts)
    scores *= np.where(_contains_name(tokens, candidates), _TOPICAL_WEIGHT, 1)
    order = np.lexsort((-scores, candidates.author))
    offsets = np.searchsorted(candidates.author[order], np.arange(author_count + 1))
    phrases = []
    for first, stop in pairwise(offsets.tolist()):
        ranked = order[first:stop][: max_phrases * _CANDIDATES_PER_PHRASE]
        best = _select_non_overlapping(candidates, ranked, symbols, max_phrases)
        first_tokens = tokens.word_indices[candidates.start[best]]
        last_tokens = tokens.word_indices[candidates.start[best] + candidates.length[best] - 1]
        texts = (" ".join(t.split()) for t in tokens.get_span_texts(first_tokens, last_tokens + 1))
        counts = candidates.uses, candidates.documents, candidates.uses_by_others
        rows = zip(texts, *(column[best].tolist() for column in counts), strict=True)
        phrases.append([Phrase(*row) for row in rows])
    return phrases


def _find_candidates(tokens: Tokens, symbols: Ints, labels: Ints) -> Iterator[_Candidates]:
    """Yield the frequent phrases of each length. Each extends a frequent shorter one."""
    max_lengths, word_counts = _count_words_to_boundary(tokens), tokens.count_words()
    text_offsets, included = compute_offsets(word_counts), np.repeat(labels >= 0, word_counts)
    starts: Ints = np.flatnonzero(find_frequent_keys(hash_ngrams(symbols, _MIN_WORDS), _MIN_USES))
    starts = starts[included[starts]]
    for length in range(_MIN_WORDS, _MAX_WORDS + 1):
        starts = starts[max_lengths[starts] >= length]
        phrase_ids, _ = factorize(hash_ngrams_at(symbols, starts, np.full(len(starts), length)))
        totals = np.bincount(phrase_ids)[phrase_ids]
        frequent = totals >= _MIN_USES
        starts, phrase_ids, totals = starts[frequent], phrase_ids[frequent], totals[frequent]
        text_indices = np.searchsorted(text_offsets, starts, side="right") - 1
        authors = labels[text_indices]
        candidate_ids, first_uses = factorize(authors.astype(np.int64) << 32 | phrase_ids)
        uses = np.bincount(candidate_ids)
        documents = np.bincount(candidate_ids[factorize(text_indices << 32 | candidate_ids)[1]])
        # Prefer an example from inside a sentence, which starts in lower case.
        examples = starts[first_uses]
        is_lowercase = tokens.kinds[tokens.word_indices[starts]] == LOWER
        examples[candidate_ids[is_lowercase]] = starts[is_lowercase]
        lengths = np.full(len(first_uses), length)
        columns = authors[first_uses], examples, lengths, uses, documents, totals[first_uses] - uses
        yield _Candidates(*(column[uses >= _MIN_USES] for column in columns))


def _count_words_to_boundary(tokens: Tokens) -> Ints:
    """Return the words from each word up to the next punctuation, number or paragraph break."""
    words = tokens.word_indices
    is_number = tokens.kinds[words] == NUMBER
    starts_paragraph = tokens.gaps[words[1:]] == BLANK_LINE
    is_boundary = (np.diff(words) > 1) | starts_paragraph | is_number[1:] | is_number[:-1]
    stops: Array = np.append(np.flatnonzero(is_boundary) + 1, len(words)).astype(np.int32)
    return np.repeat(stops, np.diff(stops, prepend=0)) - np.arange(len(words), dtype=np.int32)


def _contains_name(tokens: Tokens, candidates: _Candidates) -> Bools:
    """Return whether a capitalized word, other than "I", follows each phrase's first word."""
    is_pronoun = match_words(tokens.folded_hashes, "i i'm i'll i've i'd")
    is_name = ((tokens.kinds == TITLE) | (tokens.kinds == UPPER)) & ~is_pronoun
    names_before = compute_offsets(is_name[tokens.word_indices])
    return names_before[candidates.start + candidates.length] > names_before[candidates.start + 1]


def _score_candidates(candidates: _Candidates, word_counts: Array, text_counts: Ints) -> Floats:
    """Favour phrases that are frequent, long, rare in other authors, and in several texts."""
    author_words = word_counts[candidates.author]
    other_words = word_counts.sum() - author_words
    expected = (candidates.uses_by_others + 1) * (author_words + 1) / (other_words + 1)
    in_one_text = (candidates.documents == 1) & (text_counts[candidates.author] > 1)
    scores = np.sqrt(candidates.uses * candidates.documents) * np.log1p(candidates.uses / expected)
    return scores * np.sqrt(candidates.length - 2) * np.where(in_one_text, _TOPICAL_WEIGHT, 1)


def _select_non_overlapping(
    candidates: _Candidates, ranked: Ints, symbols: Ints, max_phrases: int
) -> Ints:
    """Return the first of ``ranked``, skipping any that shares a bigram with a selected one."""
    selected: list[int] = []
    used_bigrams: set[tuple[int, int]] = set()
    for index in ranked.tolist():
        start = candidates.start[index]
        bigrams = set(pairwise(symbols[start : start + candidates.length[index]].tolist()))
        if used_bigrams.isdisjoint(bigrams):
            selected.append(index)
            used_bigrams |= bigrams
            if len(selected) == max_phrases:
                break
    return np.array(selected, dtype=np.int64)
