"""The default generator: a source sentence whose spans are replaced by compatible ones.

A candidate starts from a template sentence, whose length it aims to keep. It follows the source
token by token, and at any position may substitute another span, recursively. When a span ends, the
one that it interrupted resumes, so the search has no dead ends.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from quillprint.features.counting import Stream, factorize
from quillprint.imitation.generators.candidates import (
    CONTEXT_FREE,
    RELAXED,
    GenerationRequest,
    concatenate_rows,
    extract_spans,
    sample_indices,
)
from quillprint.imitation.generators.graft.beam_search import Costs, SearchGraph, rewrite_spans
from quillprint.imitation.generators.graft.substitutions import (
    MAX_SUBSTITUTIONS,
    find_substitutions,
)
from quillprint.imitation.generators.graft.templates import TemplateSentences, find_templates
from quillprint.imitation.generators.markov import MarkovChain
from quillprint.imitation.generators.usage import UsageCounts
from quillprint.imitation.training_corpus.corpus import Spans
from quillprint.runtime.arrays import Floats, Ints, compute_offsets

# Few sentences contain a given phrase, and a small source has few at all, so these add noise.
_ANCHORED_COSTS = Costs(noise=20.0)
_RELAXED_COSTS = Costs(copied_word=12.0, length_error=250.0, noise=50.0)
_RETRY_FRACTION = 1 / 3  # of the candidates are generated a second time
_MAX_ANCHOR_DISTANCE = 6  # positions before a keyword at which its substituted span may begin

type _RewriteFunction = Callable[..., tuple[Stream, Floats]]


@dataclass(frozen=True)
class GraftGenerator:
    """``chain`` supplies the corpus and settings, and is the fallback if no candidate is new."""

    chain: MarkovChain

    @cached_property
    def search_graph(self) -> SearchGraph:
        corpus = self.chain.corpus
        is_word = corpus.lexicon.counts_as_word[corpus.token_ids]
        word_ids = factorize(corpus.lexicon.folded_hashes)[0][corpus.token_ids[is_word]]
        return SearchGraph(
            find_substitutions(corpus, self.chain.order, self.chain.weights),
            np.append(word_ids, -1).astype(np.int32),
            compute_offsets(is_word).astype(np.int32),
        )

    @cached_property
    def templates(self) -> TemplateSentences:
        return find_templates(self.chain.corpus, self.chain.weights)

    def generate_candidates(self, rng: np.random.Generator, request: GenerationRequest) -> Stream:
        corpus, anchors = self.chain.corpus, request.anchors
        if request.relaxation == CONTEXT_FREE:
            return self.chain.generate_candidates(rng, request)
        costs = _ANCHORED_COSTS if anchors else Costs()
        if request.relaxation == RELAXED:
            costs = _RELAXED_COSTS
        usage = request.usage or UsageCounts(corpus)
        rewrite = partial(rewrite_spans, rng, self.search_graph, usage.compute_statistics(), costs)
        if anchors is None:
            positions = self._generate_unanchored(
                rng, request, partial(rewrite, abort_on_copy=request.avoid_copying)
            )
        elif request.continuation_only:
            ends = self._get_sentence_spans(corpus.get_sentence_indices(anchors.starts)).stops
            positions = rewrite(Spans(anchors.stops, ends))[0]
        else:
            positions = self._generate_anchored(rng, anchors, rewrite)
        usage.add(positions.symbols)
        return Stream(corpus.token_ids[positions.symbols], positions.offsets)

    def _get_sentence_spans(self, sentence_indices: Ints) -> Spans:
        boundaries = self.chain.corpus.boundaries
        return Spans(boundaries[sentence_indices] + 1, boundaries[sentence_indices + 1])

    def _generate_unanchored(
        self, rng: np.random.Generator, request: GenerationRequest, rewrite: _RewriteFunction
    ) -> Stream:
        """Rewrite sampled templates, and retry the costliest with others of the same length."""
        sentences = self.templates.sample_sentences(rng, request)
        word_counts = self.chain.corpus.word_counts[sentences]
        candidates, costs = rewrite(self._get_sentence_spans(sentences))
        # A substitution is seldom needed before the sixth word.
        worst_rows = np.argsort(-costs / np.maximum(word_counts - 2, 4), kind="stable")
        worst_rows = worst_rows[: round(_RETRY_FRACTION * len(word_counts))]
        retry_spans = self._get_sentence_spans(
            self.templates.sample_by_length(rng, word_counts[worst_rows])
        )
        retries, retry_costs = rewrite(retry_spans)
        offsets = np.append(candidates.offsets, retries.offsets[1:] + candidates.offsets[-1])
        rows, improved = np.arange(len(candidates)), np.flatnonzero(retry_costs < costs[worst_rows])
        rows[worst_rows[improved]] = len(candidates) + improved
        return extract_spans(
            np.append(candidates.symbols, retries.symbols), offsets[rows], offsets[rows + 1]
        )

    def _generate_anchored(
        self, rng: np.random.Generator, anchors: Spans, rewrite: _RewriteFunction
    ) -> Stream:
        """Substitute a span around each anchor into another sentence, or else keep its own."""
        corpus, count = self.chain.corpus, len(anchors)
        anchor_sentences = self._get_sentence_spans(corpus.get_sentence_indices(anchors.starts))
        donor_starts = np.maximum(
            anchors.starts - sample_indices(rng, _MAX_ANCHOR_DISTANCE, count, None),
            anchor_sentences.starts,
        )
        substitutions = self.search_graph.substitutions[
            donor_starts, sample_indices(rng, MAX_SUBSTITUTIONS, count, None)
        ]
        donor_stops = donor_starts + substitutions["replaced_length"]
        target_ranges = substitutions["start"], substitutions["start"] + substitutions["length"]
        is_movable = (substitutions["length"] > 0) & (donor_stops >= anchors.stops)
        sentence_ranges = anchor_sentences.starts, anchor_sentences.stops
        donor = Spans(*np.where(is_movable, (donor_starts, donor_stops), sentence_ranges))
        target = Spans(*np.where(is_movable, target_ranges, sentence_ranges))
        template = self._get_sentence_spans(corpus.get_sentence_indices(target.starts))
        return concatenate_rows(
            rewrite(Spans(template.starts, target.starts))[0],
            rewrite(donor, anchors)[0],
            rewrite(Spans(target.stops, template.stops))[0],
        )
