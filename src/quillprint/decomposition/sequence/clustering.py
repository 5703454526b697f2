"""Cluster a document's rows into a given number of authors, and score each pair of clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from quillprint.decomposition.constants import MIN_LONG_DOCUMENT_WORDS, get_weights
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.segmentation import count_clusters
from quillprint.decomposition.sequence.em import EMClusterer, EMFit
from quillprint.decomposition.sequence.gamma_poisson import (
    GammaPoissonModel,
    build_model,
    build_style_models,
    concatenate_models,
)
from quillprint.decomposition.sequence.long_pairs import LONG_PAIR_FEATURES, LongPairExtractor
from quillprint.decomposition.sequence.sampler import sample_posteriors
from quillprint.decomposition.sequence.short_pairs import (
    SHORT_PAIR_FEATURES,
    compute_short_pair_features,
)
from quillprint.decomposition.sequence.topic_shifts import compute_topic_shift_posteriors
from quillprint.features.background import RatePrior
from quillprint.runtime.arrays import Bools, Floats, compute_offsets

# Group of ``constants.json`` -> the names of its weights.
PAIR_WEIGHT_NAMES = {
    "short_pair": (*SHORT_PAIR_FEATURES, "intercept"),
    "long_pair": (*LONG_PAIR_FEATURES, "intercept"),
}
# EM is initialized by the sampler in shorter documents, and by slow features in longer ones.
_MIN_SLOW_FEATURE_WORDS, _MAX_SAMPLER_WORDS = 15_000, 30_000
_EARLY_STOP_LOG_ODDS = 4.0  # above this, no further initialization is tried
_MIN_EM_ROWS = 60
_MAX_LABEL_SMOOTHING = 0.6
_STYLE_WEIGHT, _TOPIC_WEIGHT = 3.0, 0.4
_TOPIC_BETWEEN_VARIANCE, _TOPIC_WITHIN_VARIANCE = 2.0, 5.0
_WORDS_PER_TOPIC_SEGMENT = 700
# A salutation or a signature is unlike any prose, and too short to be a run.
_EDGE_WORDS, _EDGE_CHANGE_PRIOR = 15, 1e-4


@dataclass(frozen=True)
class Clustering:
    """The ``posteriors``, and for each pair of clusters the log odds of different authors."""

    posteriors: Floats
    pair_log_odds: Mapping[tuple[int, int], float]

    @property
    def min_log_odds(self) -> float:
        return min(self.pair_log_odds.values())


@dataclass(frozen=True)
class SequenceClusterer:
    """Clusters one document: by the sampler if it is short, and by EM if it is long."""

    features: DocumentFeatures
    rng: np.random.Generator
    _clusterings: dict[int, Clustering] = field(default_factory=dict)

    @cached_property
    def em(self) -> EMClusterer:
        return EMClusterer(self.features)

    @cached_property
    def long_pair_extractor(self) -> LongPairExtractor:
        return LongPairExtractor(self.features)

    @cached_property
    def style_models(self) -> dict[str, GammaPoissonModel]:
        return build_style_models(self.features)

    @property
    def uses_em(self) -> bool:
        document = self.features.document
        is_long = document.total_word_count >= MIN_LONG_DOCUMENT_WORDS
        return is_long and document.row_count >= _MIN_EM_ROWS and bool(self.em.registers)

    def cluster_rows(self, cluster_count: int) -> Clustering:
        """Return the clustering with ``cluster_count`` clusters. It is computed once."""
        if cluster_count not in self._clusterings:
            cluster = self._cluster_by_em if self.uses_em else self._cluster_by_sampler
            self._clusterings[cluster_count] = cluster(cluster_count)
        return self._clusterings[cluster_count]

    def cluster_by_merging(self, cluster_count: int) -> Clustering:
        """Fit one extra cluster to absorb a topic or register, then merge the closest pair."""
        clustering = self.cluster_rows(cluster_count + 1)
        first, second = min(clustering.pair_log_odds, key=clustering.pair_log_odds.__getitem__)
        posteriors = clustering.posteriors.copy()
        posteriors[:, first] += posteriors[:, second]
        return self._score_fit(self.em.refine_posteriors(np.delete(posteriors, second, axis=1)))

    def extend_posteriors(self, posteriors: Floats, row_mask: Bools) -> Floats:
        """Return the posteriors of all rows, given the ``posteriors`` of those in ``row_mask``."""
        if posteriors.shape[1] == 1:
            return np.ones((len(row_mask), 1))
        initial = np.zeros((len(row_mask), posteriors.shape[1]))
        initial[row_mask] = posteriors
        return self._score_fit(self.em.refine_posteriors(initial)).posteriors

    def _cluster_by_sampler(self, cluster_count: int) -> Clustering:
        document = self.features.document
        offsets = compute_offsets(document.word_counts)
        is_near_edge = np.minimum(offsets, offsets[-1] - offsets)[:-1] < _EDGE_WORDS
        change_priors = np.where(is_near_edge, _EDGE_CHANGE_PRIOR, self._change_priors)
        posteriors = sample_posteriors(self._sampler_model, change_priors, cluster_count, self.rng)
        pair_features = compute_short_pair_features(self.style_models, document, posteriors)
        return Clustering(posteriors, _score_pairs(pair_features, "short_pair"))

    def _cluster_by_em(self, cluster_count: int) -> Clustering:
        word_count, fits = self.features.document.total_word_count, []
        if word_count < _MAX_SAMPLER_WORDS:
            model, change_priors = self._sampler_model, self._change_priors
            initial = sample_posteriors(model, change_priors, cluster_count, self.rng)
            fits.append(self.em.refine_posteriors(initial))
        if word_count >= _MIN_SLOW_FEATURE_WORDS:
            for fit in self.em.generate_fits(cluster_count, self.rng):
                if (clustering := self._score_fit(fit)).min_log_odds > _EARLY_STOP_LOG_ODDS:
                    return clustering
                fits.append(fit)
        return self._score_fit(
            max(fits, key=lambda fit: (count_clusters(fit.posteriors), fit.states.log_likelihood))
        )

    def _score_fit(self, fit: EMFit) -> Clustering:
        """EM is confident even of a split by topic, so low log odds smooth its posteriors."""
        log_odds = _score_pairs(self.long_pair_extractor.compute_features(fit), "long_pair")
        smoothing = _MAX_LABEL_SMOOTHING * expit(-min(log_odds.values()) - 2)
        posteriors = self.em.relabel_rows(fit)
        if count_clusters(posteriors) < count_clusters(fit.posteriors):
            posteriors = fit.posteriors
        return Clustering((1 - smoothing) * posteriors + smoothing / posteriors.shape[1], log_odds)

    @cached_property
    def _sampler_model(self) -> GammaPoissonModel:
        """Style and topic both locate the change points. Only style decides the cluster count."""
        topics, word_counts = (
            self.features.topic_counts,
            self.features.document.unquoted_word_counts,
        )
        totals = topics.matrix.sum(axis=0)
        keys, rates = topics.keys[totals > 1], totals[totals > 1] / word_counts.sum()
        between = np.full(len(keys), _TOPIC_BETWEEN_VARIANCE)
        prior = RatePrior(keys, rates, between, np.full(len(keys), _TOPIC_WITHIN_VARIANCE))
        models = [
            replace(model, weights=_STYLE_WEIGHT * model.weights)
            for model in self.style_models.values()
        ]
        models.append(build_model(topics.align(keys), prior, word_counts, _TOPIC_WEIGHT))
        return concatenate_models(models)

    @cached_property
    def _change_priors(self) -> Floats:
        """Authors change mostly at topic shifts, and between paragraphs if there are any."""
        document = self.features.document
        odds = np.where(document.starts_paragraph, 1.0, 0.1)
        odds *= document.total_word_count / _WORDS_PER_TOPIC_SEGMENT / odds.sum()
        topic_shifts = compute_topic_shift_posteriors(self.features.topic_counts.matrix, odds)
        return np.minimum(0.1 * odds, 0.1) + 0.5 * topic_shifts


def _score_pairs(
    pair_features: Mapping[tuple[int, int], Floats], group: str
) -> dict[tuple[int, int], float]:
    weights = get_weights(group, PAIR_WEIGHT_NAMES[group])
    return {pair: float(np.append(row, 1) @ weights) for pair, row in pair_features.items()}
