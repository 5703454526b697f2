"""The Markov chain generator: each token is sampled from the successors of its context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.copy_guard import MAX_COPIED_WORDS, MIN_PROTECTED_WORDS
from quillprint.imitation.generators.candidates import (
    GenerationRequest,
    concatenate_rows,
    extract_spans,
    sample_indices,
)
from quillprint.imitation.generators.ngrams import (
    ContextIndex,
    CopyLimit,
    NGramModel,
    build_context_index,
)
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import WORD
from quillprint.runtime.arrays import Floats, Ints, compute_row_indices

_COPY_LIMITS = (
    CopyLimit(),
    CopyLimit(MIN_PROTECTED_WORDS - 1),
    CopyLimit(2, min_order=0),
)
_NO_COPY_LIMIT = CopyLimit(2 * MAX_CANDIDATE_LENGTH)


@dataclass(frozen=True)
class MarkovChain:
    """A Markov chain over ``symbols``, which are aligned with the positions of ``corpus``.

    Symbol ``s`` is written as the token ``symbol_token_ids[s]``. ``weights`` has shape
    (n_sentences,), or is None for equal weights.
    """

    corpus: TrainingCorpus
    symbols: Ints
    symbol_token_ids: Ints
    delimiter_states: Ints
    order: int
    weights: Floats | None = None
    saved_context_index: ContextIndex | None = None

    @cached_property
    def forward(self) -> NGramModel:
        context_index = self.saved_context_index or build_context_index(
            self.symbols, self.delimiter_states, self.order
        )
        is_word = self.corpus.lexicon.has_flag(WORD)[self.symbol_token_ids]
        weights = self.weights
        if weights is not None:
            weights = np.append(np.repeat(weights, np.diff(self.corpus.boundaries)), 0)
        return NGramModel(self.symbols, is_word, self.order, context_index, weights)

    @cached_property
    def backward(self) -> NGramModel:
        """The model of the reversed corpus, which generates from a keyword to a sentence start."""
        symbols, weights = self.symbols[::-1].copy(), self.forward.weights
        context_index = build_context_index(
            symbols, np.roll(self.delimiter_states, 1)[::-1], self.order
        )
        weights = None if weights is None else np.roll(weights, 1)[::-1]
        return NGramModel(symbols, self.forward.is_word, self.order, context_index, weights)

    def generate_candidates(self, rng: np.random.Generator, request: GenerationRequest) -> Stream:
        copy_limit = _COPY_LIMITS[request.relaxation] if request.avoid_copying else _NO_COPY_LIMIT
        corpus, anchors = self.corpus, request.anchors
        if anchors is None:
            starts = corpus.boundaries[
                sample_indices(rng, len(corpus), request.count, self.weights)
            ]
            sampled = self.forward.sample_sequences(rng, starts, copy_limit)
        else:
            copied_words = (
                copy_limit.max_words - MAX_COPIED_WORDS // 2 if request.avoid_copying else 0
            )
            sampled = self.forward.sample_sequences(
                rng, anchors.stops - 1, copy_limit, copied_words
            )
        candidates = Stream(self.symbol_token_ids[sampled.symbols], sampled.offsets)
        if anchors is None or request.continuation_only:
            return candidates
        last_position = len(self.symbols) - 1
        reversed_prefixes = self.backward.sample_sequences(
            rng, last_position - anchors.starts, copy_limit, copied_words
        )
        offsets = reversed_prefixes.offsets
        mirror_sums = (offsets[:-1] + offsets[1:] - 1)[compute_row_indices(offsets)]
        prefix_symbols = reversed_prefixes.symbols[mirror_sums - np.arange(len(mirror_sums))]
        prefixes = Stream(self.symbol_token_ids[prefix_symbols], offsets)
        anchor_rows = extract_spans(corpus.token_ids, anchors.starts, anchors.stops)
        return concatenate_rows(prefixes, anchor_rows, candidates)
