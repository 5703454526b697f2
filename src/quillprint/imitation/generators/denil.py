"""Denil's three models, composed of a Markov chain over tagged words and a grammar.

The content model is the chain. The combined model samples tag sequences from the grammar and words
for them from the chain (Algorithm 1). The structure model is the combined one at order 0.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.counting import Stream, factorize
from quillprint.imitation.generators.candidates import (
    RELAXED,
    STRICT,
    GenerationRequest,
    concatenate_rows,
    extract_spans,
)
from quillprint.imitation.generators.grammar import Grammar, Treebank, build_treebank
from quillprint.imitation.generators.markov import MarkovChain
from quillprint.imitation.generators.ngrams import TaggedNGramModel
from quillprint.imitation.training_corpus.corpus import Spans, TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import JOINS_LEFT, WORD
from quillprint.runtime.arrays import Floats, Ints


def build_content_model(corpus: TrainingCorpus, order: int, weights: Floats | None) -> MarkovChain:
    """Build the Markov chain over (word, tag) pairs, with ``order`` pairs of history."""
    assert corpus.syntax is not None
    token_ids = _normalize_token_ids(corpus)
    symbols, first_indices = factorize(token_ids.astype(np.int64) << 16 | corpus.syntax.tags)
    no_delimiters = np.zeros_like(corpus.delimiter_states)  # the paper's chain ignores quotations
    return MarkovChain(corpus, symbols, token_ids[first_indices], no_delimiters, order, weights)


@dataclass(frozen=True)
class CombinedModel:
    """Samples tags from the source's grammar, then words from left to right from ``content``."""

    content: MarkovChain

    @cached_property
    def treebank(self) -> Treebank:
        return build_treebank(self.content.corpus)

    @cached_property
    def grammar(self) -> Grammar:
        return self.treebank.estimate_grammar(self.content.forward.weights)

    @cached_property
    def tagged_model(self) -> TaggedNGramModel:
        return TaggedNGramModel(self.content.forward, self.treebank.tags)

    def generate_candidates(self, rng: np.random.Generator, request: GenerationRequest) -> Stream:
        """Generate candidates. Around an anchor, only the productions above it are kept."""
        corpus, anchors = self.content.corpus, request.anchors
        order = {STRICT: self.content.order, RELAXED: 1}.get(request.relaxation, 0)
        if anchors is None:
            zeros = np.zeros(request.count, dtype=np.int64)
            return self._resample_spans(rng, zeros + 1, zeros + corpus.boundaries[1], order)
        sentences = corpus.get_sentence_indices(anchors.starts)
        suffixes = self._resample_spans(rng, anchors.stops, corpus.boundaries[sentences + 1], order)
        if request.continuation_only:
            return suffixes
        prefixes = self._resample_spans(
            rng, corpus.boundaries[sentences] + 1, anchors.starts, order
        )
        anchor_rows = extract_spans(self.content.symbols, anchors.starts, anchors.stops)
        anchor_rows = Stream(
            self.content.symbol_token_ids[anchor_rows.symbols], anchor_rows.offsets
        )
        return concatenate_rows(prefixes, anchor_rows, suffixes)

    def _resample_spans(
        self, rng: np.random.Generator, starts: Ints, stops: Ints, order: int
    ) -> Stream:
        """Sample new words for each span, from the highest phrases that cover it."""
        tag_sequences = self.grammar.sample_derivations(
            rng, self.treebank.compute_frontier(Spans(starts, stops))
        )
        symbols = self.tagged_model.sample_symbols(rng, tag_sequences, starts - 1, order)
        return Stream(self.content.symbol_token_ids[symbols], tag_sequences.offsets)


def _normalize_token_ids(corpus: TrainingCorpus) -> Ints:
    """Return the token ids in forms that are valid at any position.

    A word loses a capital that is only sentence-initial, and ``not`` is detached from ``can``.
    """
    lexicon, token_ids = corpus.lexicon, corpus.token_ids.copy()
    token_texts, flags = lexicon.token_texts, lexicon.flags.tolist()
    ids_by_entry = {
        entry: token_id for token_id, entry in enumerate(zip(token_texts, flags, strict=True))
    }
    word_positions = np.flatnonzero(lexicon.has_flag(WORD)[token_ids])
    is_initial = np.diff(corpus.get_sentence_indices(word_positions), prepend=-1) > 0
    medial_counts = np.bincount(
        token_ids[word_positions[~is_initial]], minlength=len(lexicon)
    ).tolist()
    normalized_ids = np.arange(len(lexicon), dtype=np.int32)
    initial_positions = word_positions[is_initial]
    initial_ids = np.unique(token_ids[initial_positions]).tolist()
    for token_id in initial_ids if corpus.capitalizes_sentences else ():
        lowercase_id = ids_by_entry.get((token_texts[token_id].lower(), flags[token_id]), token_id)
        if medial_counts[lowercase_id] > medial_counts[token_id]:
            normalized_ids[token_id] = lowercase_id
    token_ids[initial_positions] = normalized_ids[token_ids[initial_positions]]
    joined_not_id = ids_by_entry.get(("not", WORD | JOINS_LEFT))
    separate_not_id = ids_by_entry.get(("not", WORD), 0)
    if joined_not_id and medial_counts[separate_not_id]:
        token_ids[token_ids == joined_not_id] = separate_not_id
    return token_ids
