"""The probability that a short document has one author, against three kinds of mixture.

A multinomial logistic model combines the tests, since each is sensitive to a different mixture.
"""

from typing import Literal, get_args

import numpy as np
from scipy.special import log_softmax

from quillprint.decomposition.constants import get_weights
from quillprint.decomposition.screening.pair_scores import PairStatistics
from quillprint.decomposition.screening.spans import SpanScan
from quillprint.runtime.arrays import Floats

# One passage by a second author; a long part each by two; a short part each by many.
Alternative = Literal["insertion", "two_parts", "compilation"]
ALTERNATIVES: tuple[Alternative, ...] = get_args(Alternative)
ALTERNATIVE_FEATURES = ("log_words", "sequence", "spans", "edge_span", "adjacency_gap", "intercept")


def build_alternative_features(
    word_count: int, sequence_log_odds: float, scan: SpanScan, pairs: PairStatistics
) -> Floats:
    """Return the values of ``ALTERNATIVE_FEATURES``."""
    span_scores = scan.compute_document_score(), scan.compute_edge_score(word_count)
    return np.array([np.log(word_count), sequence_log_odds, *span_scores, pairs.adjacency_gap, 1])


def score_alternatives(features: Floats) -> tuple[float, Alternative]:
    """Return the log probability of one author, and the most probable alternative."""
    logits = [features @ get_weights(name, ALTERNATIVE_FEATURES) for name in ALTERNATIVES]
    return float(log_softmax([0, *logits])[0]), ALTERNATIVES[np.argmax(logits)]
