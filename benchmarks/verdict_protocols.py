"""Seeded cases for the outsider and verification protocols."""

from dataclasses import dataclass, replace

import numpy as np
from verdict_corpora import GENRES, load_genre, slice_words

from quillprint import Document

CASE_COUNTS = {2: 30, 4: 16, 10: 8}  # by candidate count
OUTSIDER_COUNT = 15
# By the numbers of candidates of the questioned genre, and of other genres (one each).
MIXED_CASE_COUNTS = {(1, 1): 5, (1, 4): 8, (2, 2): 4}
VERIFICATION_WRITER_COUNT, VERIFICATION_OUTSIDER_COUNT, OTHER_WRITER_COUNT = 14, 6, 18

_SPARSE_TEXT_COUNTS, _SPARSE_TEXT_WORDS = (1, 2, 3), (300, 600, 1500)
_SHORT_QUERY_WORDS = (25, 50, 100, 200)
_OTHER_TEXT_COUNT = 4


@dataclass(frozen=True)
class AttributionCase:
    """``conditions`` labels each query: ``standard``, ``short``, ``sparse`` or ``mixed``."""

    genre: str
    candidate_count: int
    known: tuple[Document, ...]
    queries: tuple[Document, ...]
    conditions: tuple[str, ...]
    others: tuple[Document, ...]


@dataclass(frozen=True)
class VerificationCase:
    genre: str
    others_genre: str
    known: tuple[Document, ...]
    queries: tuple[Document, ...]
    others: tuple[Document, ...]


def draw_attribution_cases(data_directory, genre, seed):
    """Yield each draw twice: with all known texts, then with one to three short ones each.

    The cases of mixed genres follow.
    """
    writers = load_genre(data_directory, genre)
    rng = np.random.default_rng([seed, GENRES.index(genre)])
    for candidate_count, case_count in CASE_COUNTS.items():
        for _ in range(case_count):
            candidates, outsiders, remaining = _split_writers(
                writers, candidate_count, OUTSIDER_COUNT, rng
            )
            queries = _draw_queries(candidates, outsiders, rng)
            short = [_truncate(query, rng.choice(_SHORT_QUERY_WORDS)) for query in queries]
            yield AttributionCase(
                genre,
                candidate_count,
                tuple(text for writer in candidates for text in writer.training),
                (*queries, *short),
                ("standard",) * len(queries) + ("short",) * len(short),
                select_others(remaining),
            )
            count, words = rng.choice(_SPARSE_TEXT_COUNTS), rng.choice(_SPARSE_TEXT_WORDS)
            known = [
                _truncate(text, words) for writer in candidates for text in writer.training[:count]
            ]
            conditions = ("sparse",) * len(queries)
            yield AttributionCase(genre, candidate_count, tuple(known), queries, conditions, ())
    yield from _draw_mixed_cases(data_directory, genre, rng)


def _draw_mixed_cases(data_directory, genre, rng):
    """Yield cases with queries and others of ``genre``, and some candidates of other genres."""
    other_genres = [name for name in GENRES if name != genre]
    for (own_count, other_count), case_count in MIXED_CASE_COUNTS.items():
        for _ in range(case_count):
            candidates, outsiders, remaining = _split_writers(
                load_genre(data_directory, genre), own_count, OUTSIDER_COUNT, rng
            )
            queries = _draw_queries(candidates, outsiders, rng)
            for name in rng.permutation(other_genres)[:other_count].tolist():
                candidates += _split_writers(load_genre(data_directory, name), 1, 0, rng)[0]
            known = tuple(text for writer in candidates for text in writer.training)
            conditions, others = ("mixed",) * len(queries), select_others(remaining)
            yield AttributionCase(genre, len(candidates), known, queries, conditions, others)


def draw_verification_cases(data_directory, genre, seed):
    """Yield, for each known writer, one case with others from each genre."""
    writers = load_genre(data_directory, genre)
    rng = np.random.default_rng([seed, GENRES.index(genre), 1])
    for _ in range(VERIFICATION_WRITER_COUNT):
        known, outsiders, remaining = _split_writers(writers, 1, VERIFICATION_OUTSIDER_COUNT, rng)
        queries = _draw_queries(known, outsiders, rng)
        for others_genre in GENRES:
            pool = load_genre(data_directory, others_genre)
            shuffled = [pool[index] for index in rng.permutation(len(pool))]
            others = select_others(remaining if others_genre == genre else shuffled)
            yield VerificationCase(genre, others_genre, known[0].training, queries, others)


def _split_writers(writers, candidate_count, outsider_count, rng):
    shuffled = [writers[index] for index in rng.permutation(len(writers))]
    candidates = [writer for writer in shuffled if writer.training][:candidate_count]
    names = {writer.name for writer in candidates}
    remaining = [writer for writer in shuffled if writer.name not in names]
    remaining = [remaining[index] for index in rng.permutation(len(remaining))]
    return candidates, remaining[:outsider_count], remaining[outsider_count:]


def _draw_queries(candidates, outsiders, rng):
    return (
        *(query for writer in candidates for query in writer.queries),
        *(writer.queries[rng.integers(len(writer.queries))] for writer in outsiders),
    )


def select_others(writers):
    """Two passages of a writer's only work are marked as one work."""
    return tuple(
        text
        for writer in writers[:OTHER_WRITER_COUNT]
        for text in (
            (*writer.training[: _OTHER_TEXT_COUNT - 1], writer.queries[0])
            if writer.training
            else (replace(query, work=writer.name) for query in writer.queries)
        )
    )


def _truncate(document, word_count):
    text = slice_words(document.text, 0, int(word_count))
    return replace(document, id=f"{document.id}:{word_count}", text=text)
