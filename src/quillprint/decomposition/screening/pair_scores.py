"""Score a document's chunks with the same-writer scorer that ``attribute`` and ``verify`` use."""

from typing import NamedTuple

import numpy as np

from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.runtime.arrays import Floats, Ints, compute_offsets
from quillprint.text.tokens import Tokens
lazy from quillprint.scoring.pairs.same_writer import SameWriterScorer

CHUNK_WORDS = 200
_MIN_CHUNK_COUNT = 4
_MIN_PART_FRACTION = 0.2


class PairStatistics(NamedTuple):
    """Summaries of the log10 likelihood ratios of one writer, over a document's pairs of chunks.

    Attributes:
        adjacency_gap: The mean for adjacent chunks minus that for the others. It is high in a
            compilation, where no passage is an outlier because all differ.
        weakest_split: The lowest mean across any division of the document into two parts.
    """

    adjacency_gap: float
    weakest_split: float


def select_chunk_tokens(document: SegmentedDocument, starts: Ints, stops: Ints) -> Tokens:
    """Return the tokens of the rows ``starts[i]:stops[i]`` as text ``i``."""
    units, offsets = document.row_units, document.unit_offsets
    return document.tokens.select_spans(offsets[units[starts]], offsets[units[stops - 1] + 1])


def _score_chunk_pairs(document: SegmentedDocument, chunk_offsets: Ints) -> Floats:
    """Return the log10 likelihood ratios (n_chunks, n_chunks) of one writer; 0 on the diagonal.

    Only about the first ``CHUNK_WORDS`` of a chunk are read, so that the scores are comparable.
    """
    word_offsets, starts = compute_offsets(document.word_counts), chunk_offsets[:-1]
    stops = np.searchsorted(word_offsets, word_offsets[starts] + 1.25 * CHUNK_WORDS)
    chunks = select_chunk_tokens(document, starts, np.minimum(stops, chunk_offsets[1:]))
    indices = np.arange(len(starts))
    scores = SameWriterScorer(chunks).score_pairs(indices, indices)
    np.fill_diagonal(scores, 0)
    return scores


def compute_pair_statistics(document: SegmentedDocument) -> PairStatistics | None:
    """Return the statistics of a short document, or None if it has too few rows to compare."""
    word_offsets = compute_offsets(document.word_counts)
    count = max(round(word_offsets[-1] / CHUNK_WORDS), _MIN_CHUNK_COUNT)
    starts = np.searchsorted(word_offsets, np.arange(count) * word_offsets[-1] / count)
    offsets = np.unique(np.append(starts, document.row_count))
    if (count := len(offsets) - 1) < _MIN_CHUNK_COUNT - 1:
        return None
    scores, margin = _score_chunk_pairs(document, offsets), max(int(_MIN_PART_FRACTION * count), 1)
    return PairStatistics(
        float(scores.diagonal(1).mean() - scores[np.triu_indices(count, 2)].mean()),
        min(float(scores[:split, split:].mean()) for split in range(margin, count - margin + 1)),
    )
