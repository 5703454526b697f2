"""Nested samples of each author's text, and the held-out text that is in no sample."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from quillprint.corpus.documents import Corpus, format_names
from quillprint.features.duplicates import find_duplicates
from quillprint.imitation.blends import resolve_blend
from quillprint.imitation.settings import Authors
from quillprint.runtime.arrays import Ints, compute_offsets
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import Tokens, tokenize

_MAX_AUTHORS = 5
_MIN_HELD_OUT, _RELIABLE_HELD_OUT, _MAX_HELD_OUT = 3000, 100_000, 1_000_000  # words
_MAX_SAMPLED_FRACTION = 2 / 3  # of an author's words


@dataclass(frozen=True)
class AuthorSample:
    author: str
    size: int
    corpus: Corpus


@dataclass(frozen=True)
class SampleSplit:
    samples: list[AuthorSample]
    held_out: list[str]
    held_out_words: int
    notices: list[Notice]


def split_samples(
    corpus: Corpus, requested: Authors | None, sizes: Sequence[int], seed: int
) -> SampleSplit:
    """Sample consecutive whole sentences from a random start. Duplicate texts are excluded."""
    rng, tokens = np.random.default_rng(seed), tokenize(corpus.texts)
    offsets = split_sentences(tokens).offsets
    text_indices, lengths = tokens.get_text_indices(offsets[:-1]), tokens.count_words(offsets)
    names = np.array([document.author or corpus.name for document in corpus.documents])
    is_available = ~np.isin(text_indices, [copy.text for copy in find_duplicates(tokens)])
    word_counts: Counter[str] = Counter()
    text_lengths = np.bincount(text_indices[is_available], lengths[is_available], len(names))
    for name, count in zip(names.tolist(), text_lengths.tolist(), strict=True):
        word_counts[name] += int(count)
    authors, notices = _select_authors(word_counts, requested, sizes[0])
    samples = []
    for author in authors:
        author_sentences = np.flatnonzero(is_available & (names == author)[text_indices])
        max_size = _MAX_SAMPLED_FRACTION * word_counts[author]
        feasible_sizes = [size for size in sizes if size <= max_size]
        nested = _sample_nested(author_sentences, lengths[author_sentences], feasible_sizes, rng)
        for size, sentence_indices in zip(feasible_sizes, nested, strict=True):
            excerpt = _build_excerpt(corpus, tokens, offsets, sentence_indices)
            samples.append(AuthorSample(author, size, excerpt))
            is_available[sentence_indices] = False
    remaining = rng.permutation(np.flatnonzero(is_available))
    remaining = remaining[np.cumsum(lengths[remaining]) <= _MAX_HELD_OUT]
    held_out_words = int(lengths[remaining].sum())
    notices += _check_held_out_size(held_out_words, corpus.name)
    held_out = tokens.get_span_texts(offsets[remaining], offsets[remaining + 1])
    return SampleSplit(samples, held_out, held_out_words, notices)


def _select_authors(
    word_counts: Counter[str], requested: Authors | None, min_size: int
) -> tuple[list[str], list[Notice]]:
    """Return the authors to study, and notices about those who were left out."""
    ranked = [name for name, _ in word_counts.most_common()]
    selected = ranked[:_MAX_AUTHORS] if requested is None else [*resolve_blend(requested, ranked)]
    too_short = [name for name in selected if min_size > _MAX_SAMPLED_FRACTION * word_counts[name]]
    min_words = min_size / _MAX_SAMPLED_FRACTION
    requirement = f"The smallest sample needs {min_words:,.0f} words by one author"
    if len(too_short) == len(selected):
        raise InputError(f"There is too little text by {format_names(too_short)}. {requirement}.")
    notices = []
    if too_short:
        message = f"{requirement}, so {format_names(too_short)} had too few."
        notices.append(Notice("authors_excluded", message))
    if requested is None and len(ranked) > len(selected):
        remedy = t"Name others with {OptionRef('author')}."
        summary = f"The {len(selected)} authors with most text are studied."
        notices.append(Notice("authors_limited", t"{summary} {remedy}"))
    return [name for name in selected if name not in too_short], notices


def _sample_nested(
    author_sentences: Ints, lengths: Ints, sizes: list[int], rng: np.random.Generator
) -> Iterator[Ints]:
    word_offsets = compute_offsets(lengths)
    first = rng.integers(np.searchsorted(word_offsets, word_offsets[-1] - sizes[-1], side="right"))
    for size in sizes:
        yield author_sentences[first : np.searchsorted(word_offsets, word_offsets[first] + size)]


def _build_excerpt(corpus: Corpus, tokens: Tokens, offsets: Ints, sentence_indices: Ints) -> Corpus:
    """Return the sentences as documents that keep their genre, paragraphs and line breaks."""
    starts, stops = offsets[sentence_indices], offsets[sentence_indices + 1]
    text_indices, first_indices = np.unique(tokens.get_text_indices(starts), return_index=True)
    last_indices = np.append(first_indices[1:], len(sentence_indices)) - 1
    passages = tokens.get_span_texts(starts[first_indices], stops[last_indices])
    documents = (
        replace(corpus.documents[text_index], text=passage, blocks=())
        for text_index, passage in zip(text_indices.tolist(), passages, strict=True)
    )
    return Corpus(corpus.name, tuple(documents))


def _check_held_out_size(word_count: int, corpus_name: str) -> list[Notice]:
    if word_count < _MIN_HELD_OUT:
        raise InputError(
            f"Fluency is estimated from text outside the samples, and {corpus_name} leaves only "
            f"{word_count:,} words of the {_MIN_HELD_OUT:,} needed. Give more text."
        )
    if word_count < _RELIABLE_HELD_OUT:
        message = f"Fluency is estimated from only {word_count:,} held-out words, so it is rough."
        return [Notice("little_held_out_text", message)]
    return []
