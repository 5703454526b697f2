"""Style markers: features of a draft that are frequent for its writer and rare for others."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import log

import numpy as np

from quillprint.features.counting import count_ngrams, hash_ngrams
from quillprint.features.function_words import get_english_function_words
from quillprint.features.ngram_totals import (
    NgramProfile,
    NgramTotals,
    sum_ngram_counts,
    tokenize_visible_text,
)
from quillprint.features.streams import build_token_stream, find_unmasked_tokens
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.invisible import INVISIBLE_MARKER_LABEL
from quillprint.rewriting.rules.spelling import correct_spelling, is_unknown_word
from quillprint.rewriting.rules.typography import TYPOGRAPHY_RULES
from quillprint.runtime.arrays import (
    Bools,
    Floats,
    Hashes,
    Ints,
    compute_offsets,
    compute_row_indices,
)
from quillprint.text.invisible import find_invisible, map_visible_offsets, remove_invisible
from quillprint.text.quotations import find_quoted_tokens
from quillprint.text.tokens import LOWER, Tokens, hash_folded_words, tokenize

_MIN_RATE_RATIO, _MIN_Z_SCORE = 1.5, 3.0
_MIN_PHRASE_WORDS = 4
_MAX_MARKERS_PER_KIND = 12
_TYPOGRAPHY_WEIGHT = 2.5


@dataclass(frozen=True)
class StyleMarker:
    """A feature that a text shares with the writer's earlier texts.

    Attributes:
        kind: ``misspelling``, ``typography``, ``phrase``, ``word`` or ``habit``.
        label: The feature's text or name.
        weight: How strongly it identifies the writer.
        places: Its spans in the text.
        mine: Its count in the writer's earlier texts.
        ratio: Its rate there divided by other writers' rate, for a ``habit``.
    """

    kind: str
    label: str
    weight: float
    places: tuple[Span, ...]
    mine: int
    ratio: float | None = None


class MarkerIndex:
    """An index of the writer's earlier ``texts``, whose parts are built on first use."""

    def __init__(
        self, texts: Sequence[str], writer_usage: NgramProfile, other_usages: Sequence[NgramProfile]
    ) -> None:
        self._writer_totals = writer_usage.totals["tokens"]
        self._other_totals = [usage.totals["tokens"] for usage in other_usages]
        self._originals, self._typography_counts = texts, dict[str, int]()
        self._texts = [remove_invisible(text) for text in texts]

    def get_counts(self, keys: Hashes) -> tuple[Floats, Floats]:
        """Return the writer's counts of ``keys``, and others' counts scaled to the same size."""
        other_counts = sum(other.get_counts(keys) for other in self._other_totals)
        scale = self._writer_totals.total / max(sum(other.total for other in self._other_totals), 1)
        return self._writer_totals.get_counts(keys), np.asarray(other_counts) * scale

    def find_markers(self, texts: Sequence[str]) -> list[list[StyleMarker]]:
        """Return all markers of each text outside its quotations, highest weight first."""
        visible_markers = self._find_visible_markers([remove_invisible(text) for text in texts])
        return [
            sorted(
                [*self._find_invisible_marker(text), *_restore_offsets(markers, text)],
                key=lambda marker: -marker.weight,
            )
            for text, markers in zip(texts, visible_markers, strict=True)
        ]

    def _find_invisible_marker(self, text: str) -> Iterator[StyleMarker]:
        if (spans := tuple(find_invisible(text))) and self._invisible_count > 1:
            weight = _TYPOGRAPHY_WEIGHT + log(len(spans)) / 2
            yield StyleMarker(
                "typography", INVISIBLE_MARKER_LABEL, weight, spans, self._invisible_count
            )

    @cached_property
    def _invisible_count(self) -> int:
        return sum(1 for text in self._originals for _ in find_invisible(text))

    def _find_visible_markers(self, texts: Sequence[str]) -> list[list[StyleMarker]]:
        tokens = tokenize(texts)
        is_unquoted = ~find_quoted_tokens(tokens, include_marks=False)
        markers = [list(self._find_typography(text)) for text in texts]
        finders = self._find_spellings, self._find_shared_phrases, self._find_function_words
        for find_markers in finders:
            for row, marker in find_markers(tokens, is_unquoted):
                markers[row].append(marker)
        return markers

    @cached_property
    def _phrase_totals(self) -> NgramTotals:
        stream = build_token_stream(tokenize_visible_text(self._texts))
        return sum_ngram_counts(count_ngrams(stream, (_MIN_PHRASE_WORDS,) * 2))

    def _count_typography(self, name: str) -> int:
        if name not in self._typography_counts:
            pattern, _ = TYPOGRAPHY_RULES[name]
            self._typography_counts[name] = sum(len(pattern.findall(text)) for text in self._texts)
        return self._typography_counts[name]

    def _find_typography(self, text: str) -> Iterator[StyleMarker]:
        for name, (pattern, _) in TYPOGRAPHY_RULES.items():
            spans = tuple(match.span() for match in pattern.finditer(text))
            if spans and (writer_count := self._count_typography(name)) > 1:
                # Word processors curl quotation marks for nearly everyone.
                weight = 1.0 if name.startswith("curly") else _TYPOGRAPHY_WEIGHT
                yield StyleMarker(
                    "typography", name, weight + log(len(spans)) / 2, spans, writer_count
                )

    def _find_spellings(
        self, tokens: Tokens, is_unquoted: Bools
    ) -> Iterator[tuple[int, StyleMarker]]:
        writer_counts, expected_counts = self.get_counts(hash_ngrams(tokens.folded_hashes, 1))
        indices = np.flatnonzero(
            is_unquoted
            & (tokens.kinds == LOWER)
            & (writer_counts > 0)
            & (expected_counts < writer_counts / 8)
        )
        for row, word, first, spans in _group_spans(tokens, indices, indices + 1, _normalize_label):
            writer_count = int(writer_counts[first])
            if correct_spelling(word):
                marker = StyleMarker(
                    "misspelling", word, 6 + log(writer_count), spans, writer_count
                )
                yield row, marker
            elif word.isalpha() and len(word) > 3 and is_unknown_word(word):
                yield row, StyleMarker("word", word, 2 + log(writer_count) / 2, spans, writer_count)

    def _find_shared_phrases(
        self, tokens: Tokens, is_unquoted: Bools
    ) -> Iterator[tuple[int, StyleMarker]]:
        """Yield the writer's phrases of four or more words with a bigram that others lack."""
        size = _MIN_PHRASE_WORDS
        phrase_counts = self._phrase_totals.get_counts(hash_ngrams(tokens.folded_hashes, size))
        is_rare_bigram = self.get_counts(hash_ngrams(tokens.folded_hashes, 2))[1] == 0
        is_shared = (phrase_counts > 0) & _mask_ngrams(tokens, tokens.is_word & is_unquoted, size)
        stops = {}
        for run in re.finditer(b"\1+", is_shared.tobytes()):
            first, stop = run.start(), run.end() + size - 1
            if (
                is_rare_bigram[first : stop - 1].any()
                and (tokens.kinds[first:stop] == LOWER).sum() >= 3
            ):
                stops[first] = stop
        starts, ends = (np.fromiter(values, dtype=np.int64) for values in (stops, stops.values()))
        for row, phrase, first, spans in _group_spans(tokens, starts, ends, _collapse_whitespace):
            weight, stop = 2 * log(stops[first] - first - 1), stops[first] - size + 1
            marker = StyleMarker(
                "phrase", phrase, weight, spans, int(phrase_counts[first:stop].min())
            )
            yield row, marker

    def _find_function_words(
        self, tokens: Tokens, is_unquoted: Bools
    ) -> Iterator[tuple[int, StyleMarker]]:
        """Yield the unigrams and bigrams of function words and punctuation that are overused."""
        is_function_token = is_unquoted & find_unmasked_tokens(tokens, get_english_function_words())
        # A pair of brackets is counted once, at its opening.
        is_function_token &= ~np.isin(tokens.folded_hashes, hash_folded_words(")]"))
        for size in (1, 2):
            writer_counts, expected_counts = self.get_counts(
                hash_ngrams(tokens.folded_hashes, size)
            )
            ratios = (writer_counts + 1) / (expected_counts + 1)
            is_significant = (
                writer_counts - expected_counts >= _MIN_Z_SCORE * (expected_counts + 1) ** 0.5
            )
            is_favoured = (
                (ratios >= _MIN_RATE_RATIO)
                & is_significant
                & _mask_ngrams(tokens, is_function_token, size)
            )
            starts = np.flatnonzero(is_favoured)
            for row, label, first, spans in _group_spans(
                tokens, starts, starts + size, _normalize_label
            ):
                ratio = float(ratios[first])
                weight = log(ratio) * len(spans) ** 0.5
                marker = StyleMarker(
                    "habit", label, weight, spans, int(writer_counts[first]), ratio
                )
                yield row, marker


def select_top_markers(markers: Sequence[StyleMarker]) -> tuple[StyleMarker, ...]:
    """Return the first few markers of each kind. Misspellings and rare words are one kind."""
    selected, kind_counts = [], Counter[str]()
    for marker in markers:
        kind = "word" if marker.kind == "misspelling" else marker.kind
        kind_counts[kind] += 1
        if kind_counts[kind] <= _MAX_MARKERS_PER_KIND:
            selected.append(marker)
    return tuple(selected)


def count_remaining_markers(
    markers: Sequence[StyleMarker], remaining: Sequence[StyleMarker]
) -> tuple[int, ...]:
    """Return how often each of ``markers`` occurs in the text with the markers ``remaining``."""
    counts = {(marker.kind, marker.label): len(marker.places) for marker in remaining}
    return tuple(counts.get((marker.kind, marker.label), 0) for marker in markers)


def _restore_offsets(markers: list[StyleMarker], text: str) -> list[StyleMarker]:
    """Convert the spans of ``markers`` from offsets in the visible text to offsets in ``text``."""
    if remove_invisible(text) is text:
        return markers
    offsets = map_visible_offsets(text).tolist()
    return [
        replace(
            marker,
            places=tuple((offsets[start], offsets[end - 1] + 1) for start, end in marker.places),
        )
        for marker in markers
    ]


def _mask_ngrams(tokens: Tokens, flags: Bools, size: int) -> Bools:
    """Return whether the n-gram at each position has only flagged tokens, all in one text."""
    cumulative_counts, rows = compute_offsets(flags), compute_row_indices(tokens.offsets)
    count = max(len(tokens) - size + 1, 0)
    is_flagged = cumulative_counts[size:] - cumulative_counts[:count] == size
    return is_flagged & (rows[:count] == rows[size - 1 :])


def _group_spans(
    tokens: Tokens, starts: Ints, stops: Ints, make_label: Callable[[str], str]
) -> Iterator[tuple[int, str, int, tuple[Span, ...]]]:
    """Group token ranges by text and label. Yield (text index, label, first token, spans)."""
    groups: dict[tuple[int, str], tuple[int, list[Span]]] = {}
    columns = starts, tokens.get_text_indices(starts), tokens.starts[starts], tokens.ends[stops - 1]
    for first, row, start, end in zip(*(column.tolist() for column in columns), strict=True):
        key = row, make_label(tokens.texts[row][start:end])
        groups.setdefault(key, (first, []))[1].append((start, end))
    return ((*key, first, tuple(spans)) for key, (first, spans) in groups.items())


def _collapse_whitespace(passage: str) -> str:
    return " ".join(passage.split())


@lru_cache(maxsize=1 << 13)
def _normalize_label(passage: str) -> str:
    lower = _collapse_whitespace(passage).lower()
    return re.sub(r"\bi\b|(?<=[.!?] )\w", lambda letter: letter[0].upper(), lower)
