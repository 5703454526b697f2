"""A calibrated answer to the question whether two texts are by one writer.

The score is a log10 likelihood ratio of one writer against two writers of the same genre. It is a
logistic regression on the similarity of style vectors and on the texts' lengths, fitted on five
genres. A *cohort* of other writers' texts of that genre gives the baseline of the similarity.

Attribution's outsider test scores a text against the leader's stored centroid with it.
"""

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.background import select_embedding_model
from quillprint.features.embedding_model import CHUNK_WORDS, EmbeddingModel
from quillprint.features.embeddings import Embeddings
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.calibration.constants import Features, load_constants
from quillprint.scoring.pairs.scorer import PairData, PairScorer
from quillprint.text.tokens import Tokens, concatenate_tokens

_SIMILARITY_SCALE = 0.01  # arcsinh is linear below this similarity and logarithmic above it
_MAX_WORDS = 2000  # the longest texts in the fit
_MAX_LOG10_RATIO = 2.0


class SameWriterScorer(PairScorer):
    """Scores sets of segments. The cohort is the ``background`` given to ``fit``, if any.

    Args:
        segments: One text per segment, as ``Tokens.select_spans`` returns them.
        membership: A 0/1 matrix (n_sets, n_segments), whose members should be of similar length.
            By default each segment is a set.
        model: By default the built-in model for English, or else one fitted on ``segments``.
    """

    def __init__(
        self,
        segments: Tokens,
        membership: csr_array | None = None,
        model: EmbeddingModel | None = None,
    ) -> None:
        self._vectors = (model or select_embedding_model(segments)).embed_texts(segments)
        self._word_counts = segments.count_words()
        if membership is not None:
            sets, members = membership.nonzero()
            self._vectors = self._vectors[members].average_groups(sets, membership.shape[0])
            self._word_counts = membership @ self._word_counts
        self.background = np.zeros(0, dtype=np.int64)

    def score_pairs(self, left: Ints, right: Ints) -> Floats:
        """Return log10 likelihood ratios (n_left, n_right) of sets that share no segment."""
        vectors, word_counts = self._vectors, self._word_counts
        cohort = vectors[self.background] if len(self.background) else None
        return score_embeddings(
            vectors[left], vectors[right], word_counts[left], word_counts[right], cohort
        )


def create_verification_scorer(data: PairData) -> SameWriterScorer:
    """Return a scorer of the chunk sets of ``data``, whose questioned chunks choose no features."""
    chunks = concatenate_tokens([data.training.tokens, data.questioned.tokens])
    return SameWriterScorer(chunks, data.membership, select_embedding_model(data.training.tokens))


def score_embeddings(
    left: Embeddings,
    right: Embeddings,
    left_word_counts: Ints,
    right_word_counts: Ints,
    cohort: Embeddings | None = None,
) -> Floats:
    """Return log10 likelihood ratios (n_left, n_right), which are 0 for a text without words."""
    products, baselines = compute_similarities(left, right, cohort)
    return score_similarities(products, left_word_counts[:, None], right_word_counts, baselines)


def compute_similarities(
    left: Embeddings, right: Embeddings, cohort: Embeddings | None
) -> tuple[Floats, Floats | None]:
    """Return the pairs' similarities (n_left, n_right), and their mean with ``cohort``."""
    if cohort is None:
        return left.compute_products(right), None
    mean = cohort.compute_mean()
    baselines = (left.compute_products(mean) + right.compute_products(mean).T) / 2
    return left.compute_products(right), baselines


def score_similarities(
    similarities: Floats,
    left_word_counts: Ints,
    right_word_counts: Ints,
    baselines: Floats | None = None,
) -> Floats:
    """Return the log10 likelihood ratio of each pair. The arguments are broadcast together."""
    model = load_constants().pair_models["background" if baselines is None else "cohort"]
    features = compute_pair_features(similarities, left_word_counts, right_word_counts, baselines)
    ratios = model.compute_logits(features) / np.log(10)
    has_words = (left_word_counts > 0) & (right_word_counts > 0)
    return has_words * _MAX_LOG10_RATIO * np.tanh(ratios / _MAX_LOG10_RATIO)


def compute_pair_features(
    similarities: Floats, left_word_counts: Ints, right_word_counts: Ints, baselines: Floats | None
) -> Features:
    """Return the features of the pair models, for the arguments of ``score_similarities``."""
    left_length, right_length = (
        np.log(np.clip(counts, 1, _MAX_WORDS) / CHUNK_WORDS)
        for counts in (left_word_counts, right_word_counts)
    )
    log_length = (left_length + right_length) / 2
    similarity = np.arcsinh(similarities / _SIMILARITY_SCALE)
    if baselines is not None:
        similarity -= np.arcsinh(baselines / _SIMILARITY_SCALE)
    return {
        "similarity": similarity,
        "log_length": log_length,
        "similarity_by_length": similarity * log_length,
    }
