"""Compare a document, and each of its spans, with the samples of a single known author."""

import numpy as np

from quillprint.decomposition.constants import get_weights, load_constants
from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.decomposition.screening.chunks import split_into_chunks
from quillprint.decomposition.screening.pair_scores import select_chunk_tokens
from quillprint.decomposition.sequence.short_pairs import (
    CONTRAST_FEATURES,
    compute_sample_contrasts,
)
from quillprint.features.background import select_embedding_model
from quillprint.features.embedding_model import CHUNK_WORDS
from quillprint.runtime.arrays import Floats, Ints, compute_offsets
from quillprint.text.tokens import Tokens, concatenate_tokens
lazy from quillprint.scoring.pairs.same_writer import SameWriterScorer

MISMATCH_FEATURES = ("closest_chunk", "within_samples", "within_document", "rate_contrast")
_MIN_CHUNK_WORDS, _MAX_CHUNK_COUNT = 350, 100
_SIMILARITY_SCALE = 0.01  # arcsinh is linear below this similarity and logarithmic above it


def compute_similarity_gaps(
    document: SegmentedDocument,
    samples: SegmentedDocument,
    chunk_offsets: Ints,
    spans: tuple[Ints, Ints],
) -> Floats:
    """Return how much less similar to ``samples`` each span is than the rest of ``document``.

    ``spans`` has the start and the stop chunks. The similarity is the same-writer scorer's.
    """
    chunks = select_chunk_tokens(document, chunk_offsets[:-1], chunk_offsets[1:])
    sample_chunks = _select_chunks(samples)
    model = select_embedding_model(concatenate_tokens([chunks, sample_chunks]))
    centroid = model.embed_chunks(sample_chunks).compute_mean()
    products = model.embed_chunks(chunks).compute_products(centroid)[:, 0]
    word_offsets = compute_offsets(document.word_counts)[chunk_offsets]
    # A unit vector's product grows with the square root of its words; these terms are additive.
    sums = np.append(0, np.cumsum(products * np.sqrt(np.diff(word_offsets) * CHUNK_WORDS)))
    total, word_count = (values[spans[1]] - values[spans[0]] for values in (sums, word_offsets))
    inside, outside = total / word_count, (sums[-1] - total) / (word_offsets[-1] - word_count)
    return np.arcsinh(outside / _SIMILARITY_SCALE) - np.arcsinh(inside / _SIMILARITY_SCALE)


def differs_from_samples(document: SegmentedDocument, samples: SegmentedDocument) -> bool:
    """Return whether even the closest part of ``document`` is unlike the author of ``samples``."""
    features = combine_mismatch_inputs(*compute_mismatch_inputs(document, samples))
    score = features @ get_weights("sample_mismatch", MISMATCH_FEATURES)
    return bool(score > load_constants()["sample_mismatch"]["threshold"])


def compute_mismatch_inputs(
    document: SegmentedDocument, samples: SegmentedDocument
) -> tuple[Floats, Floats]:
    """Return the same-writer scores among ``MISMATCH_FEATURES``, and the ``CONTRAST_FEATURES``."""
    chunks = [_select_chunks(document), _select_chunks(samples)]
    count, indices = len(chunks[0].texts), np.arange(sum(len(side.texts) for side in chunks))
    scores = SameWriterScorer(concatenate_tokens(chunks)).score_pairs(indices, indices)
    across = scores[:count, count:].mean(axis=1)
    within = (
        block[np.triu_indices(len(block), min(len(block) - 1, 2))] if len(block) > 1 else across
        for block in (scores[count:, count:], scores[:count, :count])
    )
    contrasts = compute_sample_contrasts(document.build_excerpt(), samples.build_excerpt())
    return np.array([across.max(), *(values.mean() for values in within)]), contrasts


def combine_mismatch_inputs(scores: Floats, contrasts: Floats) -> Floats:
    """Return the ``MISMATCH_FEATURES``, given the result of ``compute_mismatch_inputs``."""
    return np.append(scores, contrasts @ get_weights("short_pair", CONTRAST_FEATURES))


def _select_chunks(document: SegmentedDocument) -> Tokens:
    """Return evenly spaced chunks. A short remainder at the end is joined to the last chunk."""
    offsets = split_into_chunks(document, _MIN_CHUNK_WORDS)
    if len(offsets) > 2 and document.word_counts[offsets[-2] :].sum() < _MIN_CHUNK_WORDS / 2:
        offsets = np.delete(offsets, -2)
    step = len(offsets) // _MAX_CHUNK_COUNT + 1
    return select_chunk_tokens(document, offsets[:-1:step], offsets[1::step])
