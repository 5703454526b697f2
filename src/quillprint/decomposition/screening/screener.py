"""Add the authors whom the sequence model missed, and decide whether one author is a finding.

The tests are the sequence model, the span scan, the block clustering and the same-writer scorer. A
document is *cleared* only if their statistics are typical of one-author documents of its length.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from quillprint.corpus.documents import Corpus, Document
from quillprint.decomposition.constants import (
    MIN_LONG_DOCUMENT_WORDS,
    get_length_bin,
    load_constants,
)
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.languages import find_mixed_languages
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.screening.alternatives import (
    Alternative,
    build_alternative_features,
    score_alternatives,
)
from quillprint.decomposition.screening.blocks import (
    BlockClustering,
    build_pair_model,
    cluster_blocks,
    label_rows,
)
from quillprint.decomposition.screening.pair_scores import compute_pair_statistics
from quillprint.decomposition.screening.spans import SpanScan, scan_spans
from quillprint.decomposition.segmentation import Segmentation, count_clusters
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.runtime.parallel import single_threaded_blas
from quillprint.text.languages import is_english
lazy from quillprint.decomposition.screening.samples import differs_from_samples

type UncertaintyReason = (
    Alternative
    | Literal["unmeasured", "few_words", "low_similarity", "unlike_samples", "no_division"]
)

MIN_CLEARED_WORDS = 600  # two passages of 300 words, the shortest that were measured
_MIN_REFERENCE_WORDS, _MAX_REFERENCE_WORDS, _REFERENCE_WINDOW_WORDS = 300, 4000, 500
_MAX_UNMATCHED_SPANS = 5
_MIN_PURITY = 0.9
_MAX_SENTENCES_PER_ROW = 1.5
_MIN_SPLIT_CONFIDENCE, _MAX_SPLIT_CONFIDENCE = 0.7, 0.9


@dataclass(frozen=True)
class Screener:
    """The tests of the document ``source``, given its ``features`` and any ``known`` samples."""

    source: Document
    features: DocumentFeatures
    known: Corpus | None = None

    @property
    def is_long(self) -> bool:
        return self.features.document.total_word_count >= MIN_LONG_DOCUMENT_WORDS

    @property
    def is_calibrated(self) -> bool:
        """Whether the thresholds and error rates were measured on this kind of text."""
        is_only_english = self.features.is_english and not self.mixed_languages
        return is_only_english and not self.features.document.lacks_sentence_ends

    @cached_property
    def mixed_languages(self) -> list[str]:
        """The codes of the document's languages, if it has more than one."""
        return find_mixed_languages(self.features.document)

    @cached_property
    def reference(self) -> DocumentFeatures | None:
        """Evenly spaced excerpts of ``known``, if it is enough text by a single author."""
        if self.known is None or len({sample.author for sample in self.known.documents}) != 1:
            return None
        samples = segment_document(Document("samples", "\n\n".join(self.known.texts)))
        if samples.unquoted_word_counts.sum() < _MIN_REFERENCE_WORDS:
            return None
        step = int(np.ceil(samples.total_word_count / _MAX_REFERENCE_WORDS))
        excerpts = samples.select_rows(samples.assign_windows(_REFERENCE_WINDOW_WORDS) % step == 0)
        if not excerpts.unquoted_word_counts.any():
            return None
        return DocumentFeatures(excerpts, self.scanned_features.sample.function_words)

    @cached_property
    def scanned_features(self) -> DocumentFeatures:
        """The features whose rows the spans index. A short document is scanned by sentence."""
        document = self.features.document
        sentences_per_row = len(document.sentence_offsets) / len(document.unit_offsets)
        if sentences_per_row > _MAX_SENTENCES_PER_ROW and not self.is_long:
            return DocumentFeatures(segment_document(self.source))
        return self.features

    @cached_property
    def internal_scan(self) -> SpanScan:
        """The spans, compared only with the rest of the document."""
        with single_threaded_blas():
            return scan_spans(self.scanned_features)

    @cached_property
    def scan(self) -> SpanScan:
        """The spans, compared also with ``reference`` if there is one."""
        if self.reference is None:
            return self.internal_scan
        with single_threaded_blas():
            return scan_spans(self.scanned_features, self.reference)

    def get_error_rate(self, name: str) -> float | None:
        """Return the measured "false_split_rate" or "miss_rate" for documents like this one."""
        condition = "with_reference" if self._tests_reference else self._length_bin
        return load_constants()[name][condition] if self.is_calibrated else None

    def add_missed_authors(self, segmentation: Segmentation) -> Segmentation:
        """Return the sequence model's ``segmentation``, or a finer one by long blocks.

        No span becomes a cluster, however high its score: that splits too many one-author texts.
        """
        if self.is_long and (posteriors := self._split_blocks(segmentation)) is not None:
            segmentation = Segmentation(posteriors)
        return replace(segmentation, false_split_rate=self.get_error_rate("false_split_rate"))

    @cached_property
    def differs_from_reference(self) -> bool:
        """Whether the whole document is unlike ``reference``, and not only a passage of it."""
        document = self.scanned_features.document
        is_testable = (
            self.is_calibrated and document.unquoted_word_counts.sum() >= _MIN_REFERENCE_WORDS
        )
        if (
            self.reference is None
            or not is_testable
            or not is_english(self.reference.document.tokens.texts)
        ):
            return False
        with single_threaded_blas():
            return differs_from_samples(document, self.reference.document)

    def find_uncertainty(self, segmentation: Segmentation) -> UncertaintyReason | None:
        """Return why a second author is not ruled out, or None if the document is cleared.

        ``segmentation`` is the result of ``add_missed_authors``.
        """
        if not self.is_calibrated:
            return "unmeasured"
        if count_clusters(segmentation.posteriors) > 1:
            return "two_parts"
        word_count = self.features.document.total_word_count
        if word_count < MIN_CLEARED_WORDS or not len(self.internal_scan.starts):
            return "few_words"
        if self._tests_reference and not self.differs_from_reference:
            max_score = load_constants()["reference_thresholds"]["max_cleared"]
            if self.scan.compute_document_score() > max_score:
                return "unlike_samples"
        test = self._test_long_document if self.is_long else self._test_short_document
        thresholds = load_constants()[f"cleared_{self._length_bin}"]
        return test(float(-logit(segmentation.count_confidence)), thresholds)

    def remove_refuted_matches(self, segmentation: Segmentation) -> Segmentation:
        """Remove the match of each cluster whose text mostly differs from ``reference``."""
        if self.reference is None:
            return segmentation
        if self.differs_from_reference:
            return replace(segmentation, matches=())
        labels, word_counts = (
            segmentation.posteriors.argmax(axis=1),
            self.features.document.word_counts,
        )
        margins = np.where(self._unmatched_rows, word_counts, -word_counts)
        is_refuted = np.bincount(labels, margins, len(segmentation.matches)) > 0
        matches = tuple(None if is_refuted[i] else m for i, m in enumerate(segmentation.matches))
        return replace(segmentation, matches=matches)

    def _test_short_document(
        self, sequence_log_odds: float, thresholds: dict[str, float]
    ) -> UncertaintyReason | None:
        document = self.scanned_features.document
        with single_threaded_blas():
            pairs = compute_pair_statistics(document)
        if pairs is None:
            return "few_words"
        log_probability, alternative = score_alternatives(
            build_alternative_features(
                document.total_word_count, sequence_log_odds, self.internal_scan, pairs
            )
        )
        if log_probability < thresholds["min_log_probability"]:
            return alternative
        is_dissimilar = pairs.weakest_split < thresholds.get("min_weakest_split", -np.inf)
        return "low_similarity" if is_dissimilar else None

    def _test_long_document(
        self, sequence_log_odds: float, thresholds: dict[str, float]
    ) -> UncertaintyReason | None:
        if not self._blocks[1].log_odds <= thresholds["max_blocks"]:  # NaN is not cleared
            return "two_parts"
        if sequence_log_odds > thresholds["max_sequence"]:
            return "two_parts"
        is_unusual = self.internal_scan.compute_document_score() > thresholds["max_spans"]
        return "insertion" if is_unusual else None

    @property
    def _length_bin(self) -> str:
        return get_length_bin(self.features.document.total_word_count)

    @property
    def _tests_reference(self) -> bool:
        """Whether the thresholds on the scores against ``reference`` apply."""
        return self.reference is not None and self.is_calibrated and not self.is_long

    @cached_property
    def _blocks(self) -> tuple[Ints, BlockClustering]:
        """The chunks' row offsets, and their clustering."""
        with single_threaded_blas():
            chunk_offsets, model = build_pair_model(self.features)
            return chunk_offsets, cluster_blocks(model)

    @cached_property
    def _unmatched_rows(self) -> Bools:
        """A mask of the rows in spans that differ from ``reference`` beyond the threshold."""
        document, scanned = self.features.document, self.scanned_features.document
        is_unmatched = np.zeros(document.row_count, dtype=bool)
        if not self._tests_reference:
            return is_unmatched
        starts, ends = (offsets[scanned.row_units] for offsets in scanned.unit_spans)
        midpoints = np.mean(document.unit_spans, axis=0)[document.row_units]
        scores = self.scan.compute_scores()
        for index in self.scan.select_disjoint_spans(_MAX_UNMATCHED_SPANS):
            if scores[index] > load_constants()["reference_thresholds"]["min_unmatched"]:
                start, end = starts[self.scan.starts[index]], ends[self.scan.stops[index] - 1]
                is_unmatched |= (midpoints >= start) & (midpoints < end)
        return is_unmatched

    def _split_blocks(self, segmentation: Segmentation) -> Floats | None:
        """Return the blocks' posteriors if they subdivide the clusters of ``segmentation``."""
        (chunk_offsets, blocks), posteriors = self._blocks, segmentation.posteriors
        is_significant = blocks.log_odds > load_constants()["block_thresholds"]["split"]
        if not is_significant or blocks.cluster_count <= count_clusters(posteriors):
            return None
        labels = label_rows(self.features, chunk_offsets, blocks.labels)
        overlap = np.zeros((blocks.cluster_count, posteriors.shape[1]))
        np.add.at(overlap, (labels, posteriors.argmax(axis=1)), self.features.document.word_counts)
        # Where authors alternate often, a block is a mixture of them and not a further author.
        if overlap.max(axis=1).sum() < _MIN_PURITY * overlap.sum():
            return None
        confidence = np.clip(expit(blocks.log_odds), _MIN_SPLIT_CONFIDENCE, _MAX_SPLIT_CONFIDENCE)
        return _smooth_labels(labels, float(confidence))


def _smooth_labels(labels: Ints, confidence: float) -> Floats:
    """Return posteriors with ``confidence`` for each row's label, and the rest spread evenly."""
    label_count = labels.max() + 1
    return np.where(np.eye(label_count)[labels], confidence, (1 - confidence) / (label_count - 1))
