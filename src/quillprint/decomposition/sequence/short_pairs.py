"""Features that tell whether two clusters of a short document are by different authors.

Their weights come from a logistic regression on the sequence model's splits of merged texts. The
intercept keeps false splits rare in every genre, since a false split can become an accusation.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from quillprint.corpus.documents import Document
from quillprint.decomposition.constants import get_weights, load_constants
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import SegmentedDocument, segment_document
from quillprint.decomposition.sequence.gamma_poisson import GammaPoissonModel, build_style_models
from quillprint.features.background import PRIOR_FEATURE_SETS
from quillprint.runtime.arrays import Bools, Floats

CONTRAST_FEATURES = (*PRIOR_FEATURE_SETS, "log_size", "log_words")
SHORT_PAIR_FEATURES = (*CONTRAST_FEATURES, "log_change_points", "quotation")
_SIZE_SMOOTHING_WORDS = 150
# Two authors differ in many features, and one author's passages differ strongly in a few.
_MAX_LOG_BAYES_FACTOR = 1.5


def compute_short_pair_features(
    models: Mapping[str, GammaPoissonModel], document: SegmentedDocument, posteriors: Floats
) -> dict[tuple[int, int], Floats]:
    """Return the ``SHORT_PAIR_FEATURES`` of each pair of clusters.

    More words and more change points give more ways to find a difference by chance. A cluster with
    far more quotation differs in punctuation and sentence length for that reason alone.
    """
    labels, pair_features = posteriors.argmax(axis=1), {}
    for first, second in combinations(range(posteriors.shape[1]), 2):
        left, right = labels == first, labels == second
        change_count = np.count_nonzero(np.diff(labels[left | right]))
        left_fraction, right_fraction = (
            (mask @ document.unquoted_word_counts + 1) / (mask @ document.word_counts + 1)
            for mask in (left, right)
        )
        pair_features[first, second] = np.append(
            _compute_contrasts(models, left, right, _MAX_LOG_BAYES_FACTOR),
            [np.log(change_count + 1), abs(left_fraction - right_fraction)],
        )
    return pair_features


def score_against_sample(text: str, sample: str) -> float:
    """Return the log odds that ``text`` and ``sample`` are by different authors."""
    weights = get_weights("short_pair", CONTRAST_FEATURES)
    intercept = load_constants()["sample_pair"]["intercept"]
    return float(compute_sample_contrasts(text, sample) @ weights) + intercept


def compute_sample_contrasts(text: str, sample: str) -> Floats:
    """Return the ``CONTRAST_FEATURES`` of ``text`` against ``sample``."""
    document = segment_document(Document("pair", f"{text}\n\n{sample}"), set_aside=False)
    is_sample = document.unit_spans[0] >= len(text)
    models = build_style_models(DocumentFeatures(document))
    return _compute_contrasts(models, ~is_sample, is_sample, np.inf)


def _compute_contrasts(
    models: Mapping[str, GammaPoissonModel], left: Bools, right: Bools, max_log_factor: float
) -> Floats:
    """Return the ``CONTRAST_FEATURES`` of two sets of rows.

    The arcsinh keeps one extreme feature set, as in an essay without commas, from deciding alone.
    """
    word_counts = np.array([left, right]) @ models["punctuation"].word_counts + 1
    size, contrasts = word_counts.prod() / word_counts.sum(), dict.fromkeys(PRIOR_FEATURE_SETS, 0.0)
    for name, model in models.items():
        scale = np.sqrt(len(model.shapes) + 1) * (size + _SIZE_SMOOTHING_WORDS) / 1000
        log_factors = np.minimum(model.compute_log_bayes_factors(left, right), max_log_factor)
        contrasts[name] = np.arcsinh(log_factors.sum() / scale)
    return np.array([*contrasts.values(), np.log(size), np.log(word_counts.sum())])
