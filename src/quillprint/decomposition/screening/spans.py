"""Score every span of consecutive paragraphs by how far its style differs from the other text.

For each view, the Gram matrix of the sentences' centred feature counts gives a U-statistic: the
similarity of distinct sentences inside the span, in standard deviations of the document's own
similarities. It is scale-free, so one set of weights serves every genre. No view reads content
words, except the few common ones in the prior's bigrams. The comparison with samples reads all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from quillprint.decomposition.constants import MIN_LONG_DOCUMENT_WORDS, get_weights
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.decomposition.screening.chunks import (
    build_summed_area_table,
    split_into_chunks,
    sum_chunks,
    sum_diagonal_blocks,
)
from quillprint.features.rates import compute_precisions, estimate_rates
from quillprint.runtime.arrays import Floats, Ints, compute_offsets
lazy from quillprint.decomposition.screening.samples import compute_similarity_gaps


class View(NamedTuple):
    """A feature set, weighted by the prior if ``uses_prior`` and else by inverse frequency."""

    feature_set: str
    uses_prior: bool
    description: str


VIEWS = {
    "function-words": View("function-words", True, "small words such as “the” and “of”"),
    "function-word-rates": View("function-words", False, "small words such as “the” and “of”"),
    "punctuation": View("punctuation", True, "punctuation"),
    "content-word-lengths": View("content-word-lengths", True, "word lengths"),
    "typography": View("typography", True, "the shapes of quotation marks and dashes"),
    "segment-spacing": View("segment-spacing", True, "spacing between sentences"),
    "token-bigrams": View("token-bigrams", True, "common phrases"),
    "frames": View("frames", False, "sentence patterns"),
}
SHAPE_FEATURES = ("log_length", "log_shortfall", "splits_paragraph", "touches_edge")
# Group of ``constants.json`` -> the names of its weights.
SPAN_WEIGHT_NAMES = {
    "span": (*SHAPE_FEATURES, *VIEWS),
    "reference_span": (*SHAPE_FEATURES, *VIEWS, "similarity_gap"),
}
_NGRAM_SETS, _MAX_NGRAM_WORDS = ("token-bigrams", "frames"), 50_000  # slow to count in more text
_MIN_CHUNK_WORDS, _MAX_CHUNK_COUNT, _MAX_SPAN_CHUNKS = 25, 400, 60
_MIN_SPAN_WORDS, _TYPICAL_SPAN_WORDS, _TYPICAL_CHUNK_WORDS = 150, 330, 100
_MAX_SPAN_FRACTION, _MAX_SPAN_FRACTION_WITH_REFERENCE = 0.55, 0.9
_MAX_GRAM_ROWS = 1000
_MIN_EDGE_SPAN_FRACTION = 0.25


@dataclass(frozen=True)
class SpanScan:
    """Spans (rows ``starts[i]:stops[i]``), with features ``SPAN_WEIGHT_NAMES[weight_group]``."""

    starts: Ints
    stops: Ints
    features: Floats
    weight_group: str

    def compute_scores(self) -> Floats:
        """Return each span's score: its views' evidence plus the log prior of its shape."""
        if not len(self.starts):
            return np.zeros(0)
        weights = get_weights(self.weight_group, SPAN_WEIGHT_NAMES[self.weight_group])
        log_priors = self.features[:, : len(SHAPE_FEATURES)] @ weights[: len(SHAPE_FEATURES)]
        return np.asarray(self.features @ weights - logsumexp(log_priors))

    def compute_document_score(self) -> float:
        """Return the evidence that some span is by another author; infinite without any span."""
        return float(logsumexp(self.compute_scores())) if len(self.starts) else np.inf

    def compute_edge_score(self, word_count: int) -> float:
        """Return the views' largest evidence, or 0, for a long span at either end of the document.

        The prior of ``compute_scores`` favours short spans, so it hides a document of two halves.
        """
        shapes = dict(zip(SHAPE_FEATURES, self.features.T, strict=False))
        min_log_length = np.log(_MIN_EDGE_SPAN_FRACTION * word_count / _TYPICAL_SPAN_WORDS)
        is_selected = (shapes["log_length"] > min_log_length) & (shapes["touches_edge"] > 0)
        statistics = self.features[is_selected, len(SHAPE_FEATURES) :][:, : len(VIEWS)]
        return float((statistics @ get_weights(self.weight_group, VIEWS)).max(initial=0))

    def select_disjoint_spans(self, max_count: int) -> list[int]:
        """Return the indices of up to ``max_count`` spans that do not overlap, best first."""
        scores, selected = self.compute_scores(), list[int]()
        while len(selected) < max_count and np.isfinite(scores).any():
            selected.append(best := int(scores.argmax()))
            scores[(self.starts < self.stops[best]) & (self.stops > self.starts[best])] = -np.inf
        return selected

    def find_strongest_view(self, index: int) -> View:
        """Return the view that adds most to the score of the span ``index``."""
        statistics = self.features[index, len(SHAPE_FEATURES) :][: len(VIEWS)]
        return list(VIEWS.values())[(statistics * get_weights(self.weight_group, VIEWS)).argmax()]


def scan_spans(features: DocumentFeatures, reference: DocumentFeatures | None = None) -> SpanScan:
    """Compare each span with the rest of the document, and with ``reference`` if there is one.

    ``reference`` is text by a known author. It tells which side of a difference is the other
    author's, so with it a span may be the larger part of the document.
    """
    document, word_count = features.document, features.document.total_word_count
    weight_group = "span" if reference is None else "reference_span"
    max_fraction = _MAX_SPAN_FRACTION if reference is None else _MAX_SPAN_FRACTION_WITH_REFERENCE
    chunk_offsets, starts, stops, shapes = _list_spans(document, max_fraction)
    values = np.zeros((len(starts), len(SPAN_WEIGHT_NAMES[weight_group])))
    values[:, : len(SHAPE_FEATURES)] = shapes
    scan = SpanScan(chunk_offsets[starts], chunk_offsets[stops], values, weight_group)
    if not len(starts):
        return scan

    # The Gram matrix has a row for each row of a short document, or each chunk of a long one.
    is_short = word_count < MIN_LONG_DOCUMENT_WORDS and document.row_count <= _MAX_GRAM_ROWS
    gram_offsets = np.arange(document.row_count + 1) if is_short else chunk_offsets
    sizes = np.add.reduceat(document.unquoted_word_counts, gram_offsets[:-1])
    fractions = (sizes + 1e-3) / (sizes + 1e-3).sum()
    spans = _SpanStatistics(fractions, np.searchsorted(gram_offsets, chunk_offsets), starts, stops)
    for column, (name, uses_prior, _) in enumerate(VIEWS.values(), start=len(SHAPE_FEATURES)):
        is_too_slow = name in _NGRAM_SETS and word_count >= _MAX_NGRAM_WORDS
        if is_too_slow or not features.is_applicable(name):
            continue
        counts, prior = features.get_counts_and_prior(name)
        counts = counts if is_short else sum_chunks(counts, gram_offsets)
        totals = np.bincount(counts.indices, counts.data, counts.shape[1]).astype(float)
        weights = 1 / (totals + 2)
        if uses_prior:
            weights = compute_precisions(estimate_rates(totals, sizes.sum(), prior), prior)
        repeated = np.flatnonzero(totals > 1)
        residuals = counts[:, repeated].astype(np.float32).toarray()
        residuals -= np.outer(fractions.astype(np.float32), totals[repeated].astype(np.float32))
        residuals *= np.sqrt(weights[repeated]).astype(np.float32)
        values[:, column] = spans.standardize_similarities(residuals @ residuals.T)
    if reference is not None:
        samples = reference.document
        values[:, -1] = compute_similarity_gaps(document, samples, chunk_offsets, (starts, stops))
    return scan


def _list_spans(
    document: SegmentedDocument, max_fraction: float
) -> tuple[Ints, Ints, Ints, Floats]:
    """Return the chunks' row offsets, and each span's start chunk, stop chunk and shape."""
    word_count = document.total_word_count
    chunk_words = max(_MIN_CHUNK_WORDS, word_count / _MAX_CHUNK_COUNT)
    offsets = split_into_chunks(document, chunk_words)
    scale = max(chunk_words / _TYPICAL_CHUNK_WORDS, 1)
    starts, stops = np.triu_indices(len(offsets), 1)
    word_offsets = compute_offsets(document.word_counts)[offsets]
    lengths = word_offsets[stops] - word_offsets[starts]
    is_valid = (lengths >= _MIN_SPAN_WORDS * scale) & (lengths <= max_fraction * word_count)
    is_valid &= (stops - starts <= _MAX_SPAN_CHUNKS) | (word_count < MIN_LONG_DOCUMENT_WORDS)
    starts, stops = starts[is_valid], stops[is_valid]
    log_lengths = np.log(lengths[is_valid] / (_TYPICAL_SPAN_WORDS * scale))
    splits_paragraph = ~np.append(document.starts_paragraph, True)[offsets] & (offsets > 0)
    shapes = (
        log_lengths,
        np.maximum(-log_lengths, 0),
        splits_paragraph[starts].astype(int) + splits_paragraph[stops],
        (starts == 0) | (stops == len(offsets) - 1),
    )
    return offsets, starts, stops, np.column_stack(shapes)


@dataclass(frozen=True)
class _SpanStatistics:
    """Computes the arcsinh of a z-score for the chunks ``starts[i]:stops[i]``, for each ``i``.

    ``fractions`` has each row's fraction of the words, and ``chunk_offsets`` index those rows.
    """

    fractions: Floats
    chunk_offsets: Ints
    starts: Ints
    stops: Ints

    def standardize_similarities(self, gram: Floats) -> Floats:
        """Average over two null hypotheses: independent rows, and independent chunks."""
        table = build_summed_area_table(gram)[np.ix_(self.chunk_offsets, self.chunk_offsets)]
        diagonal, inside = gram.diagonal().astype(float), self._sum_spans(self.fractions)
        std = np.sqrt(max(np.square(gram, dtype=float).sum() - diagonal @ diagonal, 0)) + 0.1
        scale = 2 * std * (inside * (1 - inside) + 5e-3)
        observed = sum_diagonal_blocks(table, self.starts, self.stops)
        chunks = np.arange(len(self.chunk_offsets) - 1)
        by_row = np.append(0, diagonal.cumsum())[self.chunk_offsets]
        by_chunk = np.append(0, sum_diagonal_blocks(table, chunks, chunks + 1).cumsum())
        statistics = np.zeros(len(observed))
        for cumulative in (by_row, by_chunk):
            span_sums = cumulative[self.stops] - cumulative[self.starts]
            expected = (1 - inside) ** 2 * span_sums + inside**2 * (cumulative[-1] - span_sums)
            statistics += np.arcsinh((observed - expected) / scale)
        return statistics / 2

    def _sum_spans(self, row_values: Floats) -> Floats:
        cumulative = np.append(0, row_values.cumsum())[self.chunk_offsets]
        return cumulative[self.stops] - cumulative[self.starts]
