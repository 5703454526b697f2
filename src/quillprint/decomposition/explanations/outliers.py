"""The passages that differ most in style from the rest of a document, and how they differ."""

import numpy as np

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.explanations.change_points import MAX_REASONS
from quillprint.decomposition.explanations.markers import (
    QUOTATION_MARK_MARKERS,
    StyleMarkers,
    count_style_markers,
)
from quillprint.decomposition.result import Outlier
from quillprint.decomposition.screening.spans import SpanScan
from quillprint.runtime.arrays import Floats, Ints

MAX_OUTLIERS = 5
_MIN_SENTENCE_LENGTH_RATIO = 1.3
_MIN_MARKER_COUNT = 3  # in the span, for a marker that is more frequent there


def rank_outliers(
    features: DocumentFeatures,
    markers: StyleMarkers,
    scan: SpanScan,
    reference: DocumentFeatures | None,
) -> tuple[Outlier, ...]:
    """Return the highest-scoring disjoint spans of ``scan``, with reasons.

    The reasons compare a span with ``reference`` if there is one, else with the other rows.
    """
    document, scores, sizes = features.document, scan.compute_scores(), _measure_rows(features)
    totals, total_sizes, location = markers.counts.sum(axis=0), sizes.sum(axis=0), "elsewhere"
    if reference is not None:
        known = count_style_markers(reference)
        totals_by_name = dict(zip(known.names, known.counts.sum(axis=0), strict=True))
        totals = np.array([totals_by_name.get(name, 0) for name in markers.names])
        total_sizes, location = _measure_rows(reference).sum(axis=0), "in the samples"
    starts, ends = (offsets[document.row_units] for offsets in document.unit_spans)
    outliers = []
    for index in scan.select_disjoint_spans(MAX_OUTLIERS):
        rows = slice(scan.starts[index], scan.stops[index])
        pair_totals = np.array([markers.counts[rows].sum(axis=0), totals])
        pair_sizes = np.array([sizes[rows].sum(axis=0), total_sizes])
        if reference is None:
            pair_totals[1] -= pair_totals[0]
            pair_sizes[1] -= pair_sizes[0]
        else:  # these are not counted in a text that has only one kind
            pair_totals[:, np.isin(markers.names, QUOTATION_MARK_MARKERS)] = 0
        reasons = _describe_differences(markers, pair_totals, pair_sizes + 1e-9, location) or [
            f"many small differences, mostly in {scan.find_strongest_view(index).description}"
        ]
        start, end = int(starts[rows.start]), int(ends[rows.stop - 1])
        outliers.append(Outlier(start, end, round(float(scores[index]), 2), tuple(reasons)))
    return tuple(outliers)


def _measure_rows(features: DocumentFeatures) -> Floats:
    """Return each row's numbers of unquoted words, of all words and of sentences."""
    document = features.document
    columns = document.unquoted_word_counts, document.word_counts, document.sentence_counts
    return np.column_stack(columns)


def _describe_differences(
    markers: StyleMarkers, totals: Ints, sizes: Floats, location: str
) -> list[str]:
    """Compare a span (the first row of ``totals`` and ``sizes``) with the text at ``location``."""
    unquoted_counts, word_counts, sentence_counts = sizes.T
    inside, outside = 1000 * totals / unquoted_counts[:, None]
    reasons = [
        f"{markers.names[i]}: {_format_rate(inside[i])} per 1,000 words here, "
        f"{_format_rate(outside[i])} {location}"
        for i in markers.rank_differences(totals, unquoted_counts)
        if totals[0, i] >= _MIN_MARKER_COUNT or inside[i] < outside[i]
    ]
    lengths = word_counts / sentence_counts
    if lengths.max() > _MIN_SENTENCE_LENGTH_RATIO * lengths.min():
        reason = f"words per sentence: {lengths[0]:.0f} here, {lengths[1]:.0f} {location}"
        reasons.insert(1, reason)
    return reasons[:MAX_REASONS]


def _format_rate(rate: float) -> str:
    return f"{rate:.0f}" if rate >= 10 or rate == 0 else f"{rate:.2g}"
