"""The template sentences of the graft model. Sampling one also samples the candidate's length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.imitation.generators.candidates import GenerationRequest, sample_indices
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import CLOSER, SILENT, WORD
from quillprint.runtime.arrays import Floats, Ints

_PASSAGE_SENTENCES, _MAX_STRIDE = 12, 8  # a passage's templates come from one part of the source


@dataclass(frozen=True)
class TemplateSentences:
    """The indices of the template sentences, ascending, with their word counts and weights."""

    sentences: Ints
    word_counts: Ints
    weights: Floats

    @cached_property
    def _length_index(self) -> tuple[Ints, Ints, Floats]:
        order = np.argsort(self.word_counts, kind="stable")
        return order, self.word_counts[order], np.append(0.0, np.cumsum(self.weights[order]))

    def sample_sentences(self, rng: np.random.Generator, request: GenerationRequest) -> Ints:
        count = request.count
        indices = sample_indices(rng, len(self.sentences), count, self.weights)
        if request.is_passage:
            steps = np.cumsum(1 + sample_indices(rng, _MAX_STRIDE, count, None))
            passage_starts = np.arange(count) // _PASSAGE_SENTENCES * _PASSAGE_SENTENCES
            indices = (indices[passage_starts] + steps - steps[passage_starts]) % len(
                self.sentences
            )
        sentences = self.sentences[indices]
        deficits = np.array(request.length_deficits, dtype=np.int64)
        rows = np.argsort(rng.random(count))[: min(len(deficits), count // 2)]
        sentences[rows] = self.sample_by_length(
            rng, deficits[np.argsort(rng.random(len(deficits)))[: len(rows)]]
        )
        return sentences

    def sample_by_length(self, rng: np.random.Generator, requested_lengths: Ints) -> Ints:
        """Sample a sentence of each requested length, or of the next available length."""
        order, word_counts, cumulative_weights = self._length_index
        low = np.minimum(np.searchsorted(word_counts, requested_lengths), len(word_counts) - 1)
        high = np.searchsorted(word_counts, word_counts[low], "right")
        targets = cumulative_weights[low] + rng.random(len(requested_lengths)) * (
            cumulative_weights[high] - cumulative_weights[low]
        )
        ranks = np.clip(np.searchsorted(cumulative_weights, targets, "right") - 1, low, high - 1)
        return self.sentences[order[ranks]]


def find_templates(corpus: TrainingCorpus, weights: Floats | None) -> TemplateSentences:
    """Select the sentences with final punctuation, or all of them if under half have it."""
    lexicon = corpus.lexicon
    visible_positions = np.append(
        0, np.flatnonzero(~lexicon.has_flag(CLOSER | SILENT)[corpus.token_ids])
    )
    last_ids = corpus.token_ids[
        visible_positions[np.searchsorted(visible_positions, corpus.boundaries[1:]) - 1]
    ]
    is_complete = ~(lexicon.has_flag(WORD) | lexicon.match_words(", : ;"))[last_ids] & (
        corpus.word_counts > 0
    )
    sentences = np.flatnonzero(is_complete | (is_complete.mean() < 0.5))
    weights = np.ones(len(corpus)) if weights is None else weights
    return TemplateSentences(sentences, corpus.word_counts[sentences], weights[sentences])
