"""The default method: an ensemble of scorers on several views of a text."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from quillprint.features.chunks import split_into_chunks
from quillprint.features.extractors.layout import unwrap_lines
from quillprint.runtime.arrays import Floats, Hashes
from quillprint.runtime.parallel import parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.scoring.author_scorer import TrainingOutput
from quillprint.scoring.calibration.normalization import EnsembleWeights
from quillprint.scoring.ensemble.configs import EnsembleConfig, RidgeConfig, select_config
from quillprint.scoring.ensemble.gram import compute_gram_matrix
from quillprint.scoring.ensemble.ridge import MAX_EXACT_ROWS, FeatureBlock, fit_ridge
from quillprint.scoring.ensemble.ridge_weights import fit_ridge_weights
from quillprint.scoring.ensemble.score_profiles import ScoreProfiles, fit_score_profiles
from quillprint.scoring.ensemble.views import PreparedView, RidgeClassifier, View, prepare_view
from quillprint.scoring.folds import CrossValidationPlan, plan_cross_validation
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training_set import CHUNK_TOLERANCE, TrainingSet
from quillprint.text.tokens import Tokens


@dataclass(frozen=True)
class Ensemble:
    """Scores a text by the mean over its chunks of about ``chunk_size`` words.

    A scorer is a sum of outputs of the views. ``scorer_indices`` gives each output's scorer.
    The ridge classifiers come first, and ``score_profiles`` transforms their scores.
    """

    chunk_size: int
    function_words: Hashes
    views: tuple[View, ...]
    scorer_indices: tuple[int, ...]
    chunk_tolerance: int
    score_profiles: ScoreProfiles | None = None

    def decision_function(self, tokens: Tokens) -> Floats:
        """Return scores (n_texts, n_scorers, n_authors). Each text is scored independently."""
        chunks = split_into_chunks(unwrap_lines(tokens), self.chunk_size, self.chunk_tolerance)
        chunk_tokens = chunks.to_tokens()
        outputs_by_view = parallel_map(
            lambda view: view.score_chunks(chunk_tokens, self.function_words), self.views
        )
        outputs = [output for view_outputs in outputs_by_view for output in view_outputs]
        chunk_count, author_count = outputs[0].shape
        scores = np.zeros((chunk_count, max(self.scorer_indices) + 1, author_count))
        for scorer_index, output in zip(self.scorer_indices, outputs, strict=True):
            scores[:, scorer_index] += output
        if self.score_profiles is not None:
            ridges = slice(
                scores.shape[1] - sum(len(view.likelihood_models) for view in self.views)
            )
            scores[:, ridges] = self.score_profiles.transform_scores(scores[:, ridges])
        return chunks.average_by_text(scores)


class _TrainedRidge(NamedTuple):
    """The weights for each view, by name, and out-of-fold scores (n_samples, n_authors)."""

    weights: dict[str, Floats]
    scores: Floats


def train_ensemble(
    training_set: TrainingSet, settings: MethodSettings, seed: int
) -> TrainingOutput:
    """Train and cross-validate the views that suit the chunk size."""
    plan = plan_cross_validation(*training_set.sample_chunks(), seed)
    config, function_words = select_config(training_set.chunk_size), training_set.function_words
    ridge_counts = Counter(name for ridge in config.ridges.values() for name in ridge.view_weights)
    prepare = partial(_prepare_block, config, plan, function_words, ridge_counts)
    results = parallel_map(prepare, list(config.views), portable=True)
    tracked = track_progress(results, "Counting", len(config.views))
    prepared = dict(zip(config.views, tracked, strict=True))
    blocks = {name: block for name, (_, block) in prepared.items()}
    trained = parallel_map(partial(_train_ridge, blocks, plan), list(config.ridges.values()))
    tracked_ridges = track_progress(trained, "Learning", len(config.ridges))
    ridges = dict(zip(config.ridges, tracked_ridges, strict=True))

    scores_by_ridge = {name: ridge.scores for name, ridge in ridges.items()}
    weights = fit_ridge_weights(scores_by_ridge, plan, config.min_topic_weight)
    ridges, ridge_weights = {name: ridges[name] for name in weights}, np.array([*weights.values()])
    ridge_scores = np.stack([ridge.scores for ridge in ridges.values()], axis=1)
    profiles, ridge_scores = fit_score_profiles(ridge_scores, ridge_weights, plan)
    prepared_views = {name: view for name, (view, _) in prepared.items()}
    views, scorer_indices = _assemble_views(config, prepared_views, list(ridges.values()))
    scores = np.hstack(
        [ridge_scores, *(view.likelihood_scores for view in prepared_views.values())]
    )
    all_weights = np.pad(ridge_weights, (0, scores.shape[1] - len(weights)))
    ensemble_weights = EnsembleWeights(all_weights, list(ridges).index("masked"), is_adaptive=True)
    ensemble = Ensemble(
        training_set.chunk_size, function_words, views, scorer_indices, CHUNK_TOLERANCE, profiles
    )
    return TrainingOutput(ensemble, plan, scores, ensemble_weights)


def _prepare_block(
    config: EnsembleConfig,
    plan: CrossValidationPlan,
    function_words: Hashes,
    ridge_counts: Counter[str],
    name: str,
) -> tuple[PreparedView, FeatureBlock]:
    """Prepare the view ``name``. If several ridges use it, they share its Gram matrix."""
    view = prepare_view(config.views[name], plan, function_words, ridge_counts[name])
    if ridge_counts[name] > 1 and len(plan.labels) <= MAX_EXACT_ROWS:
        return view, FeatureBlock(view.rows, gram=compute_gram_matrix(view.rows, len(plan.labels)))
    return view, FeatureBlock(view.rows)


def _train_ridge(
    blocks: Mapping[str, FeatureBlock], plan: CrossValidationPlan, config: RidgeConfig
) -> _TrainedRidge:
    total, folds = sum(config.view_weights.values()), plan.list_folds()
    selected = [
        blocks[name]._replace(weight=weight / total) for name, weight in config.view_weights.items()
    ]
    weights, scores_by_fold = fit_ridge(selected, plan.labels, folds, config.penalty)
    scores = plan.allocate_scores(scorer_count=1)[:, 0]
    for fold, fold_scores in zip(folds, scores_by_fold, strict=True):
        scores[fold.test_indices] = fold_scores
    return _TrainedRidge(dict(zip(config.view_weights, weights, strict=True)), scores)


def _assemble_views(
    config: EnsembleConfig, prepared: Mapping[str, PreparedView], ridges: list[_TrainedRidge]
) -> tuple[tuple[View, ...], tuple[int, ...]]:
    """Return the views in use and their outputs' scorers: ``ridges``, then likelihood models."""
    views, scorer_indices, next_index = [], [], len(ridges)
    for name, prepared_view in prepared.items():
        view = prepared_view.view
        if indices := [index for index, ridge in enumerate(ridges) if name in ridge.weights]:
            weights = np.stack([ridges[index].weights[name] for index in indices], axis=1)
            count_power = config.views[name].count_power
            view = replace(
                view, ridge=RidgeClassifier(prepared_view.feature_weights, weights, count_power)
            )
        scorer_indices += [*indices, *range(next_index, next_index + len(view.likelihood_models))]
        next_index += len(view.likelihood_models)
        if view.output_count:
            views.append(view)
    return tuple(views), tuple(scorer_indices)
