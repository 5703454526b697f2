"""The sequence model's entry point: choose the number of authors, and assign the rows to them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.segmentation import Segmentation, count_clusters
from quillprint.decomposition.sequence.clustering import SequenceClusterer
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.parallel import single_threaded_blas

MAX_ESTIMATED_AUTHORS = 8
_SPLIT_MARGIN = 1.0  # the pair models' intercepts are this far below calibrated log odds
_FURTHER_SPLIT_LOG_ODDS = -0.5  # the threshold in a short document that already has two authors
# The short pair model was fitted on English, and its log odds are too high for other languages.
_NON_ENGLISH_MARGIN = 2.0
_SUBSAMPLE_WORDS, _SUBSAMPLE_WINDOW_WORDS = 1_000_000, 50_000  # more text improves no estimate


def assign_authors(
    features: DocumentFeatures, author_count: int | None, rng: np.random.Generator
) -> Segmentation:
    """Assign the rows to ``author_count`` clusters, or to an estimated number if it is None."""
    document, clusterer = features.document, SequenceClusterer(features, rng)
    step = max(round(document.total_word_count / _SUBSAMPLE_WORDS), 1)
    is_sampled = document.assign_windows(_SUBSAMPLE_WINDOW_WORDS) % step == 0
    # The matrices are small: threads gain little, and stall when the machine is busy.
    with single_threaded_blas():
        if is_sampled.all():
            return _segment_rows(clusterer, author_count)
        subsample = DocumentFeatures(document.select_rows(is_sampled))
        if not (subsample_clusterer := SequenceClusterer(subsample, rng)).uses_em:
            return _segment_rows(clusterer, author_count)
        segmentation = _segment_rows(subsample_clusterer, author_count)
        posteriors = clusterer.extend_posteriors(segmentation.posteriors, is_sampled)
    notice = Notice(
        "document_subsampled",
        "The document is very long, so its styles were learned from evenly spaced passages of "
        f"about {round(subsample.document.total_word_count, -5):,} words in all. A writer who "
        "appears in none of those passages may be missed.",
    )
    return replace(segmentation, posteriors=posteriors, notices=(*segmentation.notices, notice))


def _segment_rows(clusterer: SequenceClusterer, author_count: int | None) -> Segmentation:
    if author_count is None:
        return _estimate_author_count(clusterer)
    clustering = clusterer.cluster_rows(author_count)
    if clustering.min_log_odds < 0 and clusterer.uses_em:
        merged = clusterer.cluster_by_merging(author_count)
        clustering = max(clustering, merged, key=lambda candidate: candidate.min_log_odds)
    if clustering.min_log_odds < 0 and count_clusters(clustering.posteriors) > 1:
        text = (
            "At least two of the hands are so similar in style that one writer could have written "
            "both. The division may follow the subject instead, or there may be fewer writers. "
            f"The confidences do not reflect this doubt, since they assume {author_count} writers."
        )
        return Segmentation(clustering.posteriors, notices=(Notice("similar_hands", text),))
    return Segmentation(clustering.posteriors)


def _estimate_author_count(clusterer: SequenceClusterer) -> Segmentation:
    """Return the segmentation with the most clusters of which every pair has different authors.

    In a long document a cluster with two authors can fail the test, so larger counts are tried too.
    """
    row_count = clusterer.features.document.row_count
    best, best_count = None, 1
    for count in range(2, min(MAX_ESTIMATED_AUTHORS, row_count) + 1):
        if count > (max(best_count + 2, 4) if clusterer.uses_em else best_count + 1):
            break
        threshold = 0.0 if best is None or clusterer.uses_em else _FURTHER_SPLIT_LOG_ODDS
        if not clusterer.uses_em and not clusterer.features.is_english:
            threshold += _NON_ENGLISH_MARGIN
        if (clustering := clusterer.cluster_rows(count)).min_log_odds > threshold:
            best, best_count = clustering, count
        elif count - 1 > best_count:
            merged = clusterer.cluster_by_merging(count - 1)
            if merged.min_log_odds > 0:
                best, best_count = merged, count - 1
    if best is None:
        confidence = float(expit(-clusterer.cluster_rows(2).min_log_odds))
        return Segmentation(np.ones((row_count, 1)), confidence)
    notice = Notice(
        "author_count_limit",
        t"At most {MAX_ESTIMATED_AUTHORS} alternating writers are detected. "
        t"If there may be more, give {OptionRef('authors')}.",
    )
    return Segmentation(
        best.posteriors,
        float(expit(best.min_log_odds + _SPLIT_MARGIN)),
        notices=(notice,) if best_count == MAX_ESTIMATED_AUTHORS else (),
    )
