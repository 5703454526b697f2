"""Convert a segmentation of rows into the units, clusters and change points of a result."""

import numpy as np

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.decomposition.explanations.change_points import SegmentationExplainer
from quillprint.decomposition.explanations.markers import count_style_markers
from quillprint.decomposition.explanations.outliers import rank_outliers
from quillprint.decomposition.result import AuthorCluster, ChangePoint, Outlier, Unit
from quillprint.decomposition.screening.screener import Screener
from quillprint.decomposition.segmentation import Segmentation
from quillprint.runtime.arrays import Floats

_CONTEXT_ROWS = 5  # on each side of a change point, for its confidence
_MAX_CONFIDENCE = 0.999


class ResultBuilder:
    """Builds the parts of a result. It renumbers the non-empty clusters by first appearance."""

    def __init__(self, features: DocumentFeatures, segmentation: Segmentation) -> None:
        original_labels = segmentation.posteriors.argmax(axis=1)
        clusters, first_rows = np.unique(original_labels, return_index=True)
        order = clusters[np.argsort(first_rows)] if len(clusters) else np.zeros(1, dtype=int)
        new_labels = np.zeros(segmentation.posteriors.shape[1], dtype=int)
        new_labels[order] = np.arange(len(order))
        self.document: SegmentedDocument = features.document
        self.labels = new_labels[original_labels]
        self.confidences: Floats = segmentation.posteriors.max(axis=1)
        self.count_confidence = segmentation.count_confidence
        self.matches = [segmentation.matches[i] if segmentation.matches else None for i in order]
        self.explainer = SegmentationExplainer(features, self.labels)

    def build_clusters(self) -> tuple[AuthorCluster, ...]:
        return tuple(
            AuthorCluster(
                author=cluster,
                name=match.author if match and match.is_attributed else None,
                resembles=match.author if match and not match.is_attributed else None,
                units=int(np.count_nonzero(self.labels == cluster)),
                words=int(self.document.word_counts[self.labels == cluster].sum()),
                habits=self.explainer.list_typical_markers(cluster) if self.labels.any() else (),
            )
            for cluster, match in enumerate(self.matches)
        )

    def build_units(self, max_count_confidence: float) -> tuple[Unit, ...]:
        """With one cluster, a unit's confidence is the probability that there is only one."""
        kinds, row_units = self.document.block_kinds, self.document.row_units
        labels, confidences = np.full(len(kinds), None), np.ones(len(kinds))
        labels[row_units] = self.labels.tolist()
        scale = 1.0 if self.labels.any() else min(self.count_confidence, max_count_confidence)
        confidences[row_units] = np.minimum(scale * self.confidences, _MAX_CONFIDENCE).round(3)
        columns = (*self.document.unit_spans, labels, confidences)
        return tuple(map(Unit, *(column.tolist() for column in columns), kinds, strict=True))

    def build_change_points(self) -> tuple[ChangePoint, ...]:
        rows = (np.flatnonzero(np.diff(self.labels)) + 1).tolist()
        if not rows:
            return ()
        run_offsets, starts = [0, *rows, len(self.labels)], self.document.unit_spans[0]
        change_points = []
        for index, reasons in enumerate(self.explainer.explain_change_points()):
            run_start, row, run_stop = run_offsets[index : index + 3]
            left = self.confidences[max(run_start, row - _CONTEXT_ROWS) : row].max()
            right = self.confidences[row : min(run_stop, row + _CONTEXT_ROWS)].max()
            confidence = round(min(float(self.count_confidence * left * right), _MAX_CONFIDENCE), 3)
            unit = int(self.document.row_units[row])
            before, after = self.labels[row - 1 : row + 1].tolist()
            change_points.append(
                ChangePoint(int(starts[unit]), unit, before, after, confidence, reasons)
            )
        return tuple(change_points)

    def build_outliers(self, screener: Screener) -> tuple[Outlier, ...]:
        if not len(screener.scan.starts):
            return ()
        features = screener.scanned_features
        is_shared = features is self.explainer.features
        markers = self.explainer.markers if is_shared else count_style_markers(features)
        return rank_outliers(features, markers, screener.scan, screener.reference)
