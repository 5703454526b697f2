"""Training a registered method on a training set, with its out-of-fold scores."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from quillprint.features.feature_counts import count_features
from quillprint.features.sets import Sample, get_feature_set
from quillprint.runtime.arrays import Bools, Floats, Hashes
from quillprint.runtime.parallel import parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.scoring.author_scorer import TrainingOutput
from quillprint.scoring.calibration.normalization import EnsembleWeights
from quillprint.scoring.classifiers.training import (
    Classifier,
    add_method_features,
    build_training_matrix,
    fit_classifier,
    score_in_batches,
)
from quillprint.scoring.folds import Fold, plan_cross_validation
from quillprint.scoring.registry import SCORERS
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training_set import TrainingSet
from quillprint.text.tokens import Tokens

_MAX_TEST_WORKS = 3000


@dataclass(frozen=True)
class ClassifierPipeline:
    """One feature set, fitted to the vocabulary ``keys``, followed by a classifier."""

    settings: MethodSettings
    keys: Hashes
    classifier: Classifier

    def decision_function(self, tokens: Tokens) -> Floats:
        """Return scores (n_texts, 1, n_authors)."""
        # The feature set is not cached, because its closures would make the model unpicklable.
        features = get_feature_set(str(self.settings.features)).restore(self.keys)
        sample = _create_sample(tokens, self.settings)
        counts = add_method_features(features.count(sample), sample, self.settings)
        return score_in_batches(self.classifier, counts)[:, None, :]


def train_scorer(training_set: TrainingSet, settings: MethodSettings, seed: int) -> TrainingOutput:
    """Fit ``settings.method`` on all of ``training_set``, and cross-validate it."""
    train = _train_pipeline if settings.features else SCORERS[settings.method].load_function("fit")
    return train(training_set, settings, seed)


def _train_pipeline(
    training_set: TrainingSet, settings: MethodSettings, seed: int
) -> TrainingOutput:
    plan = plan_cross_validation(
        *training_set.get_whole_texts(), seed, max_test_works=_MAX_TEST_WORKS, averages_chunks=False
    )
    feature_counts = count_features(str(settings.features), _create_sample(plan.chunks, settings))
    matrix = build_training_matrix(feature_counts, settings, seed)
    features, snippets = feature_counts.features, _create_sample(plan.snippets, settings)
    snippet_counts = add_method_features(features.count(snippets), snippets, settings)
    text_counts = _pad_columns(matrix.text_counts, snippet_counts.shape[1])
    sample_counts = vstack([text_counts, snippet_counts], format="csr")
    scores = plan.allocate_scores(scorer_count=1)

    def fit_rows(train_mask: Bools) -> Classifier:
        return fit_classifier(matrix.select_rows(train_mask, plan.labels), settings, seed)

    def score_fold(fold: Fold) -> None:
        fold_scores = score_in_batches(fit_rows(fold.train_mask), sample_counts[fold.test_indices])
        trained_labels = np.unique(plan.labels[fold.train_mask])
        scores[fold.test_indices[:, None], 0, trained_labels] = fold_scores

    classifier, folds = fit_rows(np.ones(len(plan.labels), dtype=bool)), plan.list_folds()
    list(track_progress(parallel_map(score_fold, folds), "Testing", len(folds)))
    pipeline = ClassifierPipeline(settings, features.keys, classifier)
    return TrainingOutput(pipeline, plan, scores, EnsembleWeights(np.ones(1)))


def _create_sample(tokens: Tokens, settings: MethodSettings) -> Sample:
    return Sample.from_tokens(tokens, settings.language or "en")


def _pad_columns(counts: csr_array, width: int) -> csr_array:
    return csr_array((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], width))
