"""Find authors who each wrote long blocks of a document.

The sequence model learns from many changes of author, so it misses authors who appear once. Here
kernel change-point detection proposes too many segments, neighbours that one author could have
written are merged, and the remaining blocks are clustered by average linkage.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from quillprint.decomposition.constants import load_constants
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.screening import block_pairs
from quillprint.decomposition.screening.block_pairs import BlockPairModel, ChunkSet
from quillprint.decomposition.screening.chunks import (
    build_summed_area_table,
    split_into_chunks,
    sum_chunks,
    sum_diagonal_blocks,
)
from quillprint.features.background import RatePrior
from quillprint.features.counting import hash_ngrams
from quillprint.features.rates import MIN_FEATURE_COUNT
from quillprint.runtime.arrays import Ints
from quillprint.text.tokens import tokenize

_MAX_CHUNK_COUNT = 500
_MIN_SEGMENT_WORDS, _MIN_SEGMENT_CHUNKS = 2000, 3
_SEGMENT_PENALTY = 0.05  # in summed cosines per chunk; low, since merging follows
_PARAGRAPH_LOG_PRIOR = 8.0  # for a change point at a paragraph start
_BOUNDARY_FEATURE_SETS = ("function-words", "punctuation", "typography")
# Person and tense follow the narrator and the topic, which change between one author's works.
_NARRATIVE_WORDS = (
    "i me my myself we us our you your he him his himself she her hers herself they them their "
    "it its am is are was were has have had will would"
)


@dataclass(frozen=True)
class BlockClustering:
    """``labels`` has each chunk's cluster.

    ``log_odds`` is the evidence for more than one author: that of the most distinct clusters or,
    with one cluster, of the last merge. It is NaN if the document is too short for two segments.
    """

    labels: Ints
    log_odds: float

    @property
    def cluster_count(self) -> int:
        return int(self.labels.max()) + 1


def build_pair_model(features: DocumentFeatures) -> tuple[Ints, BlockPairModel]:
    """Split the document into chunks, and return their row offsets and their model."""
    document = features.document
    min_words = max(block_pairs.MIN_CHUNK_WORDS, document.total_word_count / _MAX_CHUNK_COUNT)
    offsets = split_into_chunks(document, min_words)
    narrative_keys = hash_ngrams(tokenize([_NARRATIVE_WORDS]).folded_hashes, 1)
    matrices, prior_fields, column_sets = [], [], []
    for name in filter(features.is_applicable, block_pairs.FEATURE_SETS):
        row_counts, prior = features.get_counts_and_prior(name)
        counts = sum_chunks(row_counts, offsets).astype(np.float32).toarray()
        mask = counts.sum(axis=0) >= MIN_FEATURE_COUNT
        mask &= ~np.isin(prior.keys, narrative_keys)
        matrices.append(counts[:, mask])
        prior_fields.append([values[mask] for values in vars(prior).values()])
        column_sets.append(np.full(mask.sum(), block_pairs.FEATURE_SETS.index(name)))
    return offsets, BlockPairModel(
        np.hstack(matrices),
        RatePrior(*map(np.concatenate, zip(*prior_fields, strict=True))),
        np.concatenate(column_sets),
        np.add.reduceat(document.unquoted_word_counts, offsets[:-1]) + 1,
    )


def cluster_blocks(model: BlockPairModel) -> BlockClustering:
    """Cluster the chunks of ``model`` by author."""
    thresholds, segments = load_constants()["block_thresholds"], propose_segments(model)
    blocks, log_odds = merge_neighbours(segments, model.compute_log_odds, thresholds["merge"])
    distances = np.array([[model.compute_log_odds(a, b) for b in blocks] for a in blocks])
    membership = np.eye(len(blocks))
    # Pooling the counts instead would make each cluster an average that attracts all the others.
    while len(membership) > 1:
        weights = membership / membership.sum(axis=1, keepdims=True)
        pairs = np.triu_indices(len(membership), 1)
        linkages = (weights @ distances @ weights.T)[pairs]
        log_odds, closest = float(linkages.max()), linkages.argmin()
        if linkages[closest] > thresholds["link"]:
            break
        membership[pairs[0][closest]] += membership[pairs[1][closest]]
        membership = np.delete(membership, pairs[1][closest], axis=0)
    return BlockClustering(np.repeat(membership.argmax(axis=0), list(map(len, blocks))), log_odds)


def propose_segments(model: BlockPairModel) -> list[ChunkSet]:
    """Return the segmentation that maximizes the penalized similarity within segments."""
    chunk_count = len(model.word_counts)
    min_length = max(round(_MIN_SEGMENT_WORDS / model.word_counts.mean()), _MIN_SEGMENT_CHUNKS)
    if chunk_count < 2 * min_length:
        return [tuple(range(chunk_count))]
    starts, stops = np.ogrid[: chunk_count + 1, : chunk_count + 1]
    gains = sum_diagonal_blocks(build_summed_area_table(model.similarities), starts, stops)
    gains = np.where(stops - starts >= min_length, gains / np.maximum(stops - starts, 1), -np.inf)
    gains[0, -1] = -np.inf  # at least two segments, so that there is a pair to test
    totals, previous = np.zeros(chunk_count + 1), np.zeros(chunk_count + 1, dtype=int)
    for stop in range(1, chunk_count + 1):
        candidates = totals[:stop] + gains[:stop, stop] - _SEGMENT_PENALTY
        previous[stop], totals[stop] = candidates.argmax(), candidates.max()
    offsets = [chunk_count]
    while offsets[-1]:
        offsets.append(int(previous[offsets[-1]]))
    return [tuple(range(start, stop)) for start, stop in pairwise(reversed(offsets))]


def merge_neighbours(
    segments: list[ChunkSet],
    compute_distance: Callable[[ChunkSet, ChunkSet], float],
    threshold: float,
) -> tuple[list[ChunkSet], float]:
    """Merge the closest neighbours until every distance between neighbours exceeds ``threshold``.

    Return the blocks and the last minimum distance, which is NaN for a single segment.
    """
    blocks, min_distance = list(segments), np.nan
    while len(blocks) > 1:
        distances = [compute_distance(left, right) for left, right in pairwise(blocks)]
        index, min_distance = int(np.argmin(distances)), min(distances)
        if min_distance > threshold:
            break
        blocks[index : index + 2] = [blocks[index] + blocks[index + 1]]
    return blocks, min_distance


def label_rows(features: DocumentFeatures, chunk_offsets: Ints, chunk_labels: Ints) -> Ints:
    """Return each row's cluster. A change point moves to the most probable row within a chunk."""
    document, labels = features.document, np.repeat(chunk_labels, np.diff(chunk_offsets))
    membership = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
    word_counts = membership @ document.unquoted_word_counts + 1
    matrices = [features.get_counts_and_prior(name)[0] for name in _BOUNDARY_FEATURE_SETS]
    models = [(counts, (membership @ counts + 0.5) / word_counts[:, None]) for counts in matrices]
    for chunk in np.flatnonzero(np.diff(chunk_labels)) + 1:
        rows = slice(chunk_offsets[chunk - 1], chunk_offsets[chunk + 1])
        before, after = chunk_labels[chunk - 1 : chunk + 1]
        log_ratios = np.zeros(rows.stop - rows.start)
        for counts, rates in models:
            log_ratios += counts[rows] @ np.log(rates[before] / rates[after])
            log_ratios -= document.unquoted_word_counts[rows] * (rates[before] - rates[after]).sum()
        scores = log_ratios.cumsum() - log_ratios
        best = (scores + _PARAGRAPH_LOG_PRIOR * document.starts_paragraph[rows]).argmax()
        labels[rows] = np.where(np.arange(len(scores)) < best, before, after)
    return labels
