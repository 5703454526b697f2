"""Rejection sampling: candidates are realized, checked and resampled until enough are accepted.

The sizes and random numbers of the batches depend only on the seed, so the first sentences of a
seed are the same however many are requested.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count

import numpy as np

from quillprint.imitation.copy_guard import (
    MAX_COPIED_WORDS,
    MIN_PROTECTED_WORDS,
    CopyGuard,
    HashedWords,
    split_words,
)
from quillprint.imitation.generators.candidates import (
    CONTEXT_FREE,
    RELAXED,
    STRICT,
    CandidateGenerator,
    GenerationRequest,
    extract_spans,
)
from quillprint.imitation.generators.usage import UsageCounts
from quillprint.imitation.privacy.redaction import flag_private
from quillprint.imitation.sampling.constraints import GenerationConstraints
from quillprint.imitation.sampling.lengths import LengthBalancer
from quillprint.imitation.sampling.near_copies import NearCopyIndex
from quillprint.imitation.sampling.realizer import realize_sentences
from quillprint.imitation.sampling.shortfall import Rejection, format_rejections
from quillprint.runtime.arrays import Bools
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Message, Notice

_MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 128, 2000
# The source is exhausted when a window of candidates has too few accepted ones.
_WINDOW_SIZE, _MIN_ACCEPTED_PER_WINDOW = 8192, 8
_MIN_NOVEL_FRACTION, _MIN_COPY_COUNT = 0.1, 16  # of a batch, for the generator to be relaxed

_RELAXATION_NOTICES = {
    RELAXED: Notice(
        "generation_relaxed",
        "Few candidates were both new and usable, so the model used less context. "
        "The output is less fluent as a result. A larger source would avoid this.",
    ),
    CONTEXT_FREE: Notice(
        "context_dropped",
        "The source is too small to give any new text in the usual way, so some words were "
        "sampled without context and may be ungrammatical. Give a larger source.",
    ),
}
_REPETITION_NOTICE = Notice(
    "repeated_sentences",
    "The source allows too few different sentences for this many words, so some repeat. "
    "Give a larger source, or ask for fewer words.",
)


@dataclass
class RejectionSampler:
    """An iterable of accepted sentences, which ends when the source allows no more new ones.

    Attributes:
        guard: With a guard, sentences are distinct and none is a post of the source.
        near_copies: Rejects sentences that are close to one of the source too.
        is_endless: Whether to repeat sentences, and not to end, when the new ones run out.
        notices: Receives the notices of relaxation and repetition.
    """

    generator: CandidateGenerator
    constraints: GenerationConstraints
    guard: CopyGuard | None
    seed: tuple[int, ...]
    max_chars: int | None = None
    keep_private: bool = False
    repair_contractions: bool = False
    balancer: LengthBalancer | None = None
    near_copies: NearCopyIndex | None = None
    is_passage: bool = False
    is_endless: bool = False
    notices: list[Notice] = field(default_factory=list)
    _relaxation: int = STRICT
    _allows_repeats: bool = False
    _preceding_text: str = ""
    _seen_keys: set[int] = field(default_factory=set)

    def __iter__(self) -> Iterator[str]:
        self._rejections: Counter[Rejection] = Counter()  # in the current window
        candidate_count = window_accepted = total_accepted = 0
        # The length balancer acts between batches, so it needs smaller ones.
        max_batch_size = 2 * _MIN_BATCH_SIZE if self.balancer else _MAX_BATCH_SIZE
        for batch_index in count():
            batch_size = min(_MIN_BATCH_SIZE << min(batch_index, 8), max_batch_size)
            rng = np.random.default_rng([*self.seed, batch_index])
            sentences, rejections = self._sample_batch(rng, batch_size)
            if sentences:
                self._update_notices()
            yield from sentences
            self._rejections += rejections
            candidate_count += batch_size
            window_accepted += len(sentences)
            total_accepted += len(sentences)
            self._update_relaxation(len(sentences), total_accepted, rejections)
            if candidate_count < _WINDOW_SIZE:
                continue
            if not total_accepted or (self._allows_repeats and not window_accepted):
                raise InputError(t"No new text could be generated. {self.explain_shortfall()}")
            if window_accepted < _MIN_ACCEPTED_PER_WINDOW:
                if not self.is_endless:
                    return
                self._allows_repeats = True
            self._rejections, candidate_count, window_accepted = Counter(), 0, 0

    def explain_shortfall(self) -> Message:
        """Return why the latest candidates were rejected, and the remedies."""
        return format_rejections(self._rejections, self.constraints, self.max_chars)

    @cached_property
    def _usage(self) -> UsageCounts:
        return UsageCounts(self.constraints.corpus)

    @cached_property
    def _short_source_keys(self) -> frozenset[int]:
        """The keys of the source's posts and paragraphs that are too short for the copy guard.

        A short sentence within a paragraph, such as "It was late.", may be generated.
        """
        corpus = self.constraints.corpus
        # The guard splits words differently, so it may count fewer of them.
        is_short = corpus.word_counts < MIN_PROTECTED_WORDS + 3
        ends_paragraph = np.append(corpus.starts_paragraph[1:], True)
        indices = np.flatnonzero(is_short & corpus.starts_paragraph & ends_paragraph)
        starts, stops = corpus.boundaries[indices] + 1, corpus.boundaries[indices + 1]
        rows = extract_spans(corpus.token_ids, starts, stops)
        texts = realize_sentences(rows, corpus.lexicon, capitalize=False)
        return frozenset(_compute_keys(texts, split_words(texts)[1]))

    def _sample_batch(
        self, rng: np.random.Generator, batch_size: int
    ) -> tuple[list[str], Counter[Rejection]]:
        """Return the accepted sentences, and how many candidates failed each check first."""
        constraints, balancer = self.constraints, self.balancer
        request = GenerationRequest(
            batch_size,
            relaxation=self._relaxation,
            avoid_copying=self.guard is not None,
            length_deficits=balancer.compute_deficits(batch_size) if balancer else (),
            is_passage=self.is_passage,
            usage=self._usage,
        )
        candidates = constraints.generate_candidates(self.generator, rng, request)
        texts = realize_sentences(
            candidates,
            constraints.lexicon,
            capitalize=constraints.corpus.capitalizes_sentences,
            contractions=self.repair_contractions,
            has_fixed_start=constraints.opening is not None,
        )
        is_accepted = np.ones(len(texts), dtype=bool)
        rejections = Counter({Rejection.INCOMPLETE: batch_size - len(texts)})

        def reject_rows(reason: Rejection, mask: Bools) -> None:
            rejections[reason] += int((is_accepted & mask).sum())
            is_accepted[mask] = False

        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        reject_rows(Rejection.INCOMPLETE, (lengths == 0) | ~constraints.check_keywords(texts))
        reject_rows(Rejection.TOO_LONG, lengths > (self.max_chars or np.inf))
        if not self.keep_private:
            reject_rows(Rejection.PRIVATE, flag_private(texts))
        if balancer:
            is_accepted &= ~balancer.flag_overrepresented(candidates)
        if self.near_copies:
            source_rows = constraints.convert_to_source_ids(candidates)
            reject_rows(Rejection.NOT_NEW, self.near_copies.flag_near_copies(source_rows))
        if self.guard:
            reject_rows(Rejection.NOT_NEW, ~self._check_novelty(self.guard, texts, is_accepted))
        if balancer:
            balancer.record_accepted(candidates, is_accepted)
        sentences = list(compress(texts, is_accepted.tolist()))
        context = " ".join([self._preceding_text, *sentences[-MAX_COPIED_WORDS:]])
        self._preceding_text = context[-1000:]
        return sentences, rejections

    def _check_novelty(self, guard: CopyGuard, texts: list[str], is_valid: Bools) -> Bools:
        """Return a mask of the valid ``texts`` that repeat neither the source nor each other."""
        all_texts = [self._preceding_text, *texts]
        words = split_words(all_texts)
        keys, is_new = _compute_keys(all_texts, words[1])[1:], is_valid.tolist()
        source_keys, seen_keys = self._short_source_keys, self._seen_keys
        for row in np.flatnonzero(is_valid).tolist():
            key = keys[row]
            is_new[row] = key not in source_keys and (self._allows_repeats or key not in seen_keys)
            seen_keys.add(key)
        return guard.check_words(words, np.array(is_new, dtype=bool))

    def _update_relaxation(
        self, accepted_count: int, total_accepted: int, rejections: Counter[Rejection]
    ) -> None:
        """Use less context if a batch has few new sentences, and none as a last resort."""
        failure_count = rejections[Rejection.NOT_NEW] + rejections[Rejection.INCOMPLETE]
        if self._relaxation == STRICT:
            is_scarce = accepted_count < _MIN_NOVEL_FRACTION * failure_count
            if is_scarce and failure_count >= _MIN_COPY_COUNT:
                self._relaxation = RELAXED
        elif not total_accepted and failure_count >= 2 * _MIN_BATCH_SIZE:
            self._relaxation = CONTEXT_FREE

    def _update_notices(self) -> None:
        """Report repetition, and the highest relaxation level that gave any sentence."""
        notices = dict.fromkeys(self.notices)
        if self._relaxation != STRICT:
            notices[_RELAXATION_NOTICES[self._relaxation]] = None
        if _RELAXATION_NOTICES[CONTEXT_FREE] in notices:
            notices.pop(_RELAXATION_NOTICES[RELAXED], None)
        if self._allows_repeats:
            notices[_REPETITION_NOTICE] = None
        self.notices[:] = notices


def _compute_keys(texts: list[str], words: HashedWords) -> list[int]:
    """Return keys that are equal for ``texts`` with the same ``words``, or the same symbols."""
    keys: list[int] = words.hash_texts().tolist()
    for row in np.flatnonzero(np.diff(words.offsets) == 0).tolist():
        keys[row] = hash("".join(texts[row].split()))
    return keys
