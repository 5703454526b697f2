"""The map from texts to style vectors that the verdicts compare.

Texts are compared by their cased token unigrams and bigrams. An n-gram outside the vocabulary is
hashed into a bucket, since rare n-grams that two texts share are much of the evidence.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.chunks import Chunks, sample_evenly, split_into_chunks
from quillprint.features.counting import Counts, Vocabulary
from quillprint.features.embeddings import Embeddings
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.arrays import Floats, Hashes, Ints
from quillprint.text.tokens import Tokens

CHUNK_WORDS = 400
MAX_SAMPLED_WORDS = 20_000  # more words per text or writer hardly change a mean vector

_ORDERS = (1, 2)
_MAX_VOCABULARY_SIZE, _BUCKET_BITS = 20_000, 18
_UNKNOWN_WEIGHT_RATIO = 0.5  # unknown n-grams are mostly topic words


@dataclass(frozen=True)
class EmbeddingModel:
    """Weights for n-grams, and the directions in which genres differ.

    Attributes:
        keys: The hash of each n-gram of the vocabulary.
        weights: One for each of ``keys``, followed by that of any other n-gram.
        basis: An array (n_keys, rank) of the principal directions of the writers' mean vectors.
    """

    keys: Hashes
    weights: Floats
    basis: Floats

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.keys, _ORDERS)

    @property
    def rank(self) -> int:
        """The number of directions that are projected out: 0 without a background corpus."""
        return self.basis.shape[1]

    def embed_chunks(self, chunks: Tokens) -> Embeddings:
        """Return a unit vector for each text of ``chunks``, with the basis projected out."""
        counts, size = _count_ngrams(chunks), len(self.keys)
        keys, matrix, row_count = counts.vocabulary.keys, counts.matrix, len(chunks.texts)
        key_indices = self.vocabulary.find(keys)
        buckets = size + (keys >> np.uint64(64 - _BUCKET_BITS)).astype(np.int32)
        columns = np.where(key_indices < 0, buckets, key_indices)[matrix.indices]
        weights = self.weights.astype(np.float32)[key_indices][matrix.indices]
        values = (1 + np.log(matrix.data, dtype=np.float32)) * weights
        vectors = csr_array((values, columns, matrix.indptr), (row_count, size + 2**_BUCKET_BITS))
        # All buckets share one last column here, in which the basis is 0.
        merged = csr_array(
            (values, np.minimum(columns, size), matrix.indptr), (row_count, size + 1)
        )
        projections = merged @ np.pad(self.basis.astype(np.float32), ((0, 1), (0, 0)))
        return Embeddings(vectors, projections).normalize_rows()

    def embed_texts(self, tokens: Tokens) -> Embeddings:
        """Return the mean chunk vector of each text. A text without words gets a zero vector."""
        chunks = split_for_embedding(tokens)
        chunks = sample_chunks(chunks, chunks.text_indices, MAX_SAMPLED_WORDS)
        vectors = self.embed_chunks(chunks.to_tokens())
        return vectors.average_groups(chunks.text_indices, len(tokens.texts))


def split_for_embedding(tokens: Tokens) -> Chunks:
    """Split texts into chunks of similar length, because similarity grows with length."""
    return split_into_chunks(tokens, CHUNK_WORDS, CHUNK_WORDS // 2)


def sample_chunks(chunks: Chunks, groups: Ints, max_words: float) -> Chunks:
    """Return evenly spaced chunks, about ``max_words`` from each of the sorted ``groups``."""
    fractions = np.minimum(max_words / np.bincount(groups, chunks.word_counts)[groups], 1)
    return chunks[np.flatnonzero(sample_evenly(fractions, groups))]


def fit_embedding_model(chunks: Tokens) -> EmbeddingModel:
    """Fit the vocabulary and the weights on ``chunks``. The basis is empty."""
    counts, chunk_count = _count_ngrams(chunks), len(chunks.texts)
    chunk_counts = counts.document_frequency
    selected = np.argsort(-chunk_counts, kind="stable")[:_MAX_VOCABULARY_SIZE]
    selected = selected[chunk_counts[selected] >= 2]
    document_frequency = np.append(chunk_counts[selected], 1) / chunk_count
    mean_counts = np.append(counts.totals[selected], 1) / chunk_count
    # Topic words are bursty: they occur in fewer chunks than a Poisson process would reach.
    evenness = np.minimum((document_frequency + 1e-3) / (1e-3 - np.expm1(-mean_counts)), 1)
    idf = np.sqrt(1 - np.log(document_frequency + 0.002)) / (document_frequency + 0.02) ** 0.25
    weights = idf * evenness**2
    weights[-1] *= _UNKNOWN_WEIGHT_RATIO
    keys = counts.vocabulary.keys[selected]
    return EmbeddingModel(keys, weights.astype(np.float16), np.zeros((len(keys), 0), np.float16))


def _count_ngrams(chunks: Tokens) -> Counts:
    return FEATURE_SETS["cased"].count_all(Sample.from_tokens(chunks), _ORDERS)
