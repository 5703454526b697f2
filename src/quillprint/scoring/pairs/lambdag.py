"""LambdaG (Nini et al.): a grammar model of one text, against such models of the background."""

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Stream, count_ngrams
from quillprint.features.sets import Sample
from quillprint.features.streams import add_boundary_symbols
from quillprint.runtime.arrays import Floats, Ints, compute_row_indices
from quillprint.scoring.ensemble.likelihoods import KneserNey
from quillprint.scoring.pairs.scorer import PairData, PairScorer, build_membership
from quillprint.text.sentences import split_sentences

_MAX_ORDER, _DISCOUNT, _REFERENCE_MODEL_COUNT = 10, 0.75, 30
_FIRST_TAG_SYMBOL = np.uint64(16)  # above the boundary symbols


class LambdaG(PairScorer):
    """The mean log-likelihood ratio per token, with content words replaced by parts of speech.

    The left text's Kneser-Ney model is compared with 30 reference models. Each of these is trained
    on as many random background sentences as the left text has.
    """

    def __init__(self, data: PairData) -> None:
        training, training_chunks = _mask_sentences(data.training)
        questioned, questioned_chunks = _mask_sentences(data.questioned)
        counts = count_ngrams(training, (1, _MAX_ORDER))
        self._model = KneserNey(training, counts, _DISCOUNT, strength=1e-6)
        self._sentence_counts, self._seed = counts.matrix, data.seed
        # Both are (n_chunk_sets, n_sentences).
        self._membership = data.membership[:, training_chunks]
        questioned_membership = data.membership[:, len(data.works) + questioned_chunks]
        self._counts = self._membership @ counts.matrix
        self._counts += questioned_membership @ counts.vocabulary.count(questioned)
        self._lengths = self._membership @ np.diff(training.offsets)
        self._lengths += questioned_membership @ np.diff(questioned.offsets)

    def score_pairs(self, left: Ints, right: Ints) -> Floats:
        rng = np.random.default_rng(self._seed)
        pool = np.unique(self._membership[self.background].indices)
        scores = self._compute_log_likelihoods(self._counts[left], right)
        # Left texts with nearly the same number of sentences share their reference models.
        sizes = np.diff(self._membership[left].indptr)
        size_bins = np.round(3 * np.log2(sizes))
        for in_bin in (size_bins == size_bin for size_bin in np.unique(size_bins)):
            size = round(sizes[in_bin].mean())
            draws = [
                rng.choice(pool, size, size > len(pool)) for _ in range(_REFERENCE_MODEL_COUNT)
            ]
            references = build_membership(draws, self._sentence_counts.shape[0])
            reference_counts = references @ self._sentence_counts
            scores[in_bin] -= self._compute_log_likelihoods(reference_counts, right).mean(axis=0)
        return scores

    def _compute_log_likelihoods(self, counts: csr_array, right: Ints) -> Floats:
        """Return (n_models, n_right), with a model trained on each row of ``counts``."""
        return (
            self._model.fit(counts)
            .compute_log_likelihoods(self._counts[right], self._lengths[right])
            .T
        )


def _mask_sentences(chunks: Sample) -> tuple[Stream, Ints]:
    """Return a row per sentence, with content words as parts of speech, and its chunk index."""
    tokens, tagged = chunks.tokens, chunks.tagged
    # The tagger's tokens differ from ours, so align the two by (chunk index, character offset).
    tagged_keys = compute_row_indices(tagged.bounds) << 32 | tagged.starts
    token_keys = compute_row_indices(tokens.offsets) << 32 | tokens.starts
    tags = tagged.parts[np.searchsorted(tagged_keys, token_keys, side="right") - 1]
    tag_symbols = tags.astype(np.uint64) + _FIRST_TAG_SYMBOL
    symbols = np.where(chunks.is_content_word, tag_symbols, tokens.folded_hashes)
    offsets = split_sentences(tokens).offsets
    return add_boundary_symbols(symbols, offsets), tokens.get_text_indices(offsets[:-1])
