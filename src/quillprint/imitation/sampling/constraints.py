"""Constrained generation, for any generator: candidates with a given opening and keywords."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from quillprint.corpus.documents import format_names
from quillprint.features.counting import Stream
from quillprint.imitation.generators.candidates import (
    CONTEXT_FREE,
    CandidateGenerator,
    GenerationRequest,
    concatenate_rows,
    sample_indices,
)
from quillprint.imitation.privacy.uncued_secrets import find_uncued_secrets
from quillprint.imitation.sampling.splicing import AnchoredRow, splice_rows
from quillprint.imitation.sampling.whole_words import flag_phrase
from quillprint.imitation.training_corpus.corpus import Spans, TrainingCorpus, build_phrase_corpus
from quillprint.imitation.training_corpus.lexicon import (
    BOUNDARY,
    JOINS_LEFT,
    WORD,
    Lexicon,
    concatenate_lexicons,
)
from quillprint.runtime.arrays import Bools, Floats, Ints, compute_offsets
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.messages import Message, OptionRef

_TOKENS_PER_COST = 10  # in a spliced candidate, this many tokens cost as much as a poor join
_MIN_INITIAL_OCCURRENCES = 3  # with fewer sentence-initial matches, medial ones are used too


@dataclass(frozen=True)
class GenerationConstraints:
    """The occurrences of the opening and keywords. ``lexicon`` includes the opening's tokens."""

    corpus: TrainingCorpus
    lexicon: Lexicon
    weights: Floats | None
    opening: Ints | None = None
    opening_spans: Spans | None = None
    keywords: tuple[str, ...] = ()
    keyword_spans: tuple[Spans, ...] = ()

    def generate_candidates(
        self, generator: CandidateGenerator, rng: np.random.Generator, request: GenerationRequest
    ) -> Stream:
        """Return up to ``request.count`` candidates. Several constraints are met by splicing."""
        if (self.opening is not None) + len(self.keywords) > 1:
            return self._generate_spliced(generator, rng, request)
        if self.opening is not None:
            return self._continue_opening(generator, rng, request)
        if self.keywords:
            anchors = self._sample_anchors(rng, self.keyword_spans[0], request.count)
            request = replace(request, anchors=anchors)
        return generator.generate_candidates(rng, request)

    def check_keywords(self, sentences: Sequence[str]) -> Bools:
        """Return a mask of the ``sentences`` that contain every keyword as whole words."""
        has_keywords = np.ones(len(sentences), dtype=bool)
        for keyword in self.keywords:
            has_keywords &= flag_phrase(sentences, keyword)
        return has_keywords

    def convert_to_source_ids(self, candidates: Stream) -> Stream:
        """Return ``candidates`` with the opening's tokens replaced by the source's equal ones."""
        if self.opening is None:
            return candidates
        return Stream(self._source_ids[candidates.symbols], candidates.offsets)

    @cached_property
    def _source_ids(self) -> Ints:
        source_hashes = self.corpus.lexicon.folded_hashes
        opening_hashes = self.lexicon.folded_hashes[len(source_hashes) :]
        # A token that the source lacks becomes the boundary, whose id is 0.
        opening_ids = [np.argmax(source_hashes == token_hash) for token_hash in opening_hashes]
        return np.append(np.arange(len(source_hashes)), opening_ids)

    def _sample_anchors(self, rng: np.random.Generator, spans: Spans, count: int) -> Spans:
        sentences = self.corpus.get_sentence_indices(spans.starts)
        weights = None if self.weights is None else self.weights[sentences]
        return spans[sample_indices(rng, len(spans), count, weights)]

    def _continue_opening(
        self, generator: CandidateGenerator, rng: np.random.Generator, request: GenerationRequest
    ) -> Stream:
        assert self.opening is not None and self.opening_spans is not None
        anchors = self._sample_anchors(rng, self.opening_spans, request.count)
        continuations = generator.generate_candidates(
            rng, replace(request, anchors=anchors, continuation_only=True)
        )
        offsets = np.arange(request.count + 1) * len(self.opening)
        return concatenate_rows(
            Stream(np.tile(self.opening, request.count), offsets), continuations
        )

    def _generate_spliced(
        self, generator: CandidateGenerator, rng: np.random.Generator, request: GenerationRequest
    ) -> Stream:
        """Splice candidates for each constraint, and return the short and well joined first."""
        parts = [
            self._generate_keyword_rows(generator, rng, request, spans)
            for spans in self.keyword_spans
        ]
        opening_parts = []
        if self.opening is not None:
            rows = self._split_rows(self._continue_opening(generator, rng, request))
            opening_parts.append([AnchoredRow(*row, 0, len(self.opening)) for row in rows])
        min_context_length = 0 if request.relaxation == CONTEXT_FREE else 1
        spliced: list[AnchoredRow] = []
        for first in range(len(parts)):  # each keyword comes first in some candidates
            left_rows, *other_parts = opening_parts + parts[first:] + parts[:first]
            left_rows = left_rows[first :: len(parts)]
            for right_rows in other_parts:
                left_rows = splice_rows(rng, left_rows, right_rows, min_context_length)
            spliced += left_rows
        spliced.sort(key=lambda row: row.cost + len(row.keys) / _TOKENS_PER_COST + rng.random())
        token_ids = np.fromiter(chain.from_iterable(row.token_ids for row in spliced), np.int32)
        return Stream(token_ids, compute_offsets([len(row.token_ids) for row in spliced]))

    def _generate_keyword_rows(
        self,
        generator: CandidateGenerator,
        rng: np.random.Generator,
        request: GenerationRequest,
        spans: Spans,
    ) -> list[AnchoredRow]:
        anchors = self._sample_anchors(rng, spans, request.count)
        candidates = generator.generate_candidates(rng, replace(request, anchors=anchors))
        rows = []
        for (token_ids, keys), start, stop in zip(
            self._split_rows(candidates), anchors.starts, anchors.stops, strict=True
        ):
            anchor = self.lexicon.folded_hashes[self.corpus.token_ids[start:stop]].tolist()
            for index in range(len(keys)):
                if keys[index] == anchor[0] and keys[index : index + len(anchor)] == anchor:
                    rows.append(AnchoredRow(token_ids, keys, index, index + len(anchor)))
                    break
        return rows

    def _split_rows(self, candidates: Stream) -> list[tuple[list[int], list[int]]]:
        """Return the token ids and the case-folded hashes of each candidate."""
        token_ids = candidates.symbols.tolist()
        keys = self.lexicon.folded_hashes[candidates.symbols].tolist()
        offsets = pairwise(candidates.offsets.tolist())
        return [(token_ids[start:stop], keys[start:stop]) for start, stop in offsets]


def build_constraints(
    corpus: TrainingCorpus,
    weights: Floats | None,
    *,
    opening: str | None = None,
    keywords: Sequence[str] = (),
    selected_authors: Sequence[str] = (),
) -> GenerationConstraints:
    """Find ``opening`` and ``keywords`` in ``corpus``; raise ``InputError`` if one is absent.

    ``selected_authors`` are named in that error, if the corpus is only their part of the source.
    """
    constraints = GenerationConstraints(corpus, corpus.lexicon, weights)
    if opening is not None:
        phrase = _tokenize_phrase(opening, "opening")
        tokens = _get_token_texts(phrase)
        if not len(corpus.find_phrase(tokens[-1:])):
            raise InputError(_format_unseen_error(corpus, tokens[-1], "opening", selected_authors))
        constraints = replace(
            constraints,
            lexicon=concatenate_lexicons([corpus.lexicon, phrase.lexicon]),
            opening=phrase.token_ids[1:-1] + np.int32(len(corpus.lexicon)),
            opening_spans=_find_opening_spans(corpus, tokens),
        )
    spans_by_keyword: dict[str, Spans] = {}
    for keyword in sorted(keywords, key=len, reverse=True):
        tokens = _get_token_texts(_tokenize_phrase(keyword, "keyword"))
        if flag_phrase([opening or "", *spans_by_keyword], keyword).any():
            continue  # another constraint implies it
        if not len(matches := corpus.find_phrase(tokens)):
            raise InputError(_format_unseen_error(corpus, keyword, "keyword", selected_authors))
        spans_by_keyword[keyword] = _prefer_word_ends(corpus, matches)
    return replace(
        constraints,
        keywords=tuple(spans_by_keyword),
        keyword_spans=tuple(spans_by_keyword.values()),
    )


def _tokenize_phrase(text: str, option_name: str) -> TrainingCorpus:
    if not text.strip():
        raise OptionError(
            t"{OptionRef(option_name)} is empty. Give a word or more, or leave it out."
        )
    return build_phrase_corpus(text)


def _get_token_texts(phrase: TrainingCorpus) -> list[str]:
    return [phrase.lexicon.token_texts[token_id] for token_id in phrase.token_ids[1:-1].tolist()]


def _find_opening_spans(corpus: TrainingCorpus, phrase_tokens: list[str]) -> Spans:
    """Find the longest suffix of the opening that ``corpus`` has, preferably sentence-initial."""
    matches = corpus.find_phrase(phrase_tokens[-1:])
    suffix_length = 1
    while suffix_length < len(phrase_tokens) and len(
        longer_matches := corpus.find_phrase(phrase_tokens[-suffix_length - 1 :])
    ):
        matches, suffix_length = longer_matches, suffix_length + 1
    matches = _prefer_word_ends(corpus, matches)
    previous_ids = corpus.token_ids[matches.starts - 1]
    is_second = corpus.token_ids[matches.starts - 2] == BOUNDARY
    follows_word = corpus.lexicon.has_flag(WORD)[previous_ids]
    is_initial = (previous_ids == BOUNDARY) | (is_second & ~follows_word)
    if suffix_length == len(phrase_tokens) and is_initial.sum() >= _MIN_INITIAL_OCCURRENCES:
        return matches[is_initial]
    return matches


def _prefer_word_ends(corpus: TrainingCorpus, matches: Spans) -> Spans:
    """Return the ``matches`` that no clitic follows, or all if there are none."""
    flags = corpus.lexicon.flags[corpus.token_ids[matches.stops]]
    ends_word = flags & (WORD | JOINS_LEFT) != WORD | JOINS_LEFT
    is_unspaced = corpus.lexicon.counts_as_word[corpus.token_ids[matches.stops]]
    return matches[is_whole] if (is_whole := ends_word | is_unspaced).any() else matches


def _format_unseen_error(
    corpus: TrainingCorpus, text: str, option_name: str, authors: Sequence[str]
) -> Message:
    used_ids = np.flatnonzero(np.bincount(corpus.token_ids)).tolist()
    words = {corpus.lexicon.token_texts[token_id].lower() for token_id in used_ids}
    suggestions = get_close_matches(
        text.lower(), sorted(word for word in words if word[:1] == text[0].lower()), 3
    )
    hint = f", such as {' or '.join(map(repr, suggestions))}" if suggestions else ""
    noun = "speaker" if corpus.is_mostly_posts else "author"
    if not authors:
        reason, owner = "it never occurs in the source", "the source"
    else:
        reason = f"these {noun}s never use it" if authors[1:] else f"this {noun} never uses it"
        owner = f"the texts by {format_names(list(authors))}"
    message = Message(
        t"{text!r} is unseen: {reason}. For {OptionRef(option_name)}, choose words from "
        t"{owner}{hint}."
    )
    if not any(find_uncued_secrets(text, is_post=corpus.is_mostly_posts)):
        return message
    return Message(
        t"{message} Words that look like a password or a code, as this one does, are removed "
        t"from the source unless {OptionRef('keep_private')} is set."
    )
