"""The grid search for an adversary: the thesis's Tables 3 and 4, on its Appendix D's grids.

Every choice is made by cross-validation within the training rows. The test rows are only scored.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from quillprint.features.sets import FittedExtractor, Sample, get_feature_set
from quillprint.features.stylometric import (
    STYLOMETRIC_FEATURES,
    compute_stylometric_features,
    prepend_features,
)
from quillprint.runtime.arrays import Floats, Ints
from quillprint.runtime.errors import InputError
from quillprint.runtime.parallel import parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.scoring.classifiers.oele import attach_scaled_vectorizer
from quillprint.scoring.classifiers.training import Classifier, LabelledCounts, score_in_batches
from quillprint.scoring.classifiers.vector_models import (
    DecisionTree,
    fit_naive_bayes,
    fit_neighbours,
    fit_tree,
)
from quillprint.scoring.folds import assign_folds
from quillprint.scoring.settings import MethodSettings
from quillprint.studies.folds import compute_macro_f1
from quillprint.studies.obfuscation.rows import Split

type Weighting = Literal["tfidf", "counts"]
type Terms = Literal["words", "lemmas"]

FOLD_COUNT = 5
NAIVE_BAYES = "naive-bayes"
PARAMETER_GRIDS = {
    NAIVE_BAYES: ("alpha", (0.01, 0.1, 1.0)),
    "decision-tree": ("depth", (3, 5, 10, 20, 25)),
    "nearest-neighbours": ("neighbours", (5, 10)),
}
_WEIGHTINGS: tuple[Weighting, ...] = ("tfidf", "counts")
TOP_FEATURES = (8, 7, 6)


@dataclass(frozen=True)
class ClassifierCell:
    """A cell of Table 3, with macro F1 by cross-validation and on the test rows."""

    model: str
    parameter: str
    value: float
    lsa: int | None
    cv_f1: float
    test_f1: float


@dataclass(frozen=True)
class AdversaryConfig:
    """A naive Bayes adversary. The defaults are the one that the thesis chose."""

    weighting: Weighting = "tfidf"
    drop_stop_words: bool = False
    min_df: int = 2
    top_features: int = len(STYLOMETRIC_FEATURES)
    alpha: float = 1.0
    terms: Terms = "words"


@dataclass(frozen=True)
class AdversaryCell:
    """A cell of Table 4."""

    recipe: AdversaryConfig
    cv_f1: float
    test_f1: float


class _Fold(NamedTuple):
    train_counts: csr_array
    train_labels: Ints
    test_counts: csr_array


@dataclass(frozen=True)
class AdversaryTrainer:
    """Trains adversaries on the ``counts`` of the training rows.

    In every matrix the stylometric features precede the terms, in the order of ``ranking``.
    """

    split: Split
    terms: Terms
    extractor: FittedExtractor
    ranking: Ints
    counts: csr_array
    seed: int

    def count_features(self, texts: Sequence[str]) -> csr_array:
        sample = Sample(texts)
        features = compute_stylometric_features(sample)[:, self.ranking]
        return prepend_features(features, self.extractor.count(sample))

    def fit_adversary(self, config: AdversaryConfig) -> Callable[[Sequence[str]], Ints]:
        """Train on all training rows, and return a function from texts to predicted labels."""
        model = self._fit_naive_bayes(self.folds[-1], config)
        return lambda texts: _predict_labels(model, self.count_features(texts))

    def search_classifiers(self, lsa: Sequence[int]) -> tuple[ClassifierCell, ...]:
        """Return Table 3: each classifier on all eight features and TF-IDF of every word."""
        grid_points = [
            (model, name, value)
            for model, (name, values) in PARAMETER_GRIDS.items()
            for value in values
        ]
        cells: list[ClassifierCell] = []
        for size in (None, *lsa):
            fit_models = partial(self._fit_classifiers, size)
            rows = zip(
                grid_points, self._evaluate_models(fit_models, "Trying classifiers"), strict=True
            )
            cells += (ClassifierCell(*cell, size, *f1_scores) for cell, f1_scores in rows)
        return tuple(cells)

    def search_vectorizers(self, alpha: float) -> tuple[AdversaryCell, ...]:
        """Return Table 4: naive Bayes on each choice of terms and features."""
        choices = product(_WEIGHTINGS, (False, True), (1, 2, 3), TOP_FEATURES)
        configs = [AdversaryConfig(*choice, alpha, self.terms) for choice in choices]

        def fit_models(fold: _Fold) -> Iterator[Classifier]:
            return (self._fit_naive_bayes(fold, config) for config in configs)

        rows = zip(configs, self._evaluate_models(fit_models, "Trying vectorizers"), strict=True)
        return tuple(AdversaryCell(config, *f1_scores) for config, f1_scores in rows)

    @cached_property
    def fold_indices(self) -> Ints:
        return assign_folds(self.split.train.authors, self.split.train.works, FOLD_COUNT)

    @cached_property
    def folds(self) -> list[_Fold]:
        """The cross-validation folds, followed by the split into training and test rows."""
        counts, authors = self.counts, self.split.train.authors
        masks = [self.fold_indices == fold for fold in np.unique(self.fold_indices)]
        folds = [_Fold(counts[~mask], authors[~mask], counts[mask]) for mask in masks]
        return [*folds, _Fold(counts, authors, self.count_features(self.split.test.texts))]

    @cached_property
    def _content_columns(self) -> Ints:
        stop_word_columns = self.extractor.count(Sample(sorted(ENGLISH_STOP_WORDS))).indices
        return np.setdiff1d(np.arange(len(self.extractor.keys)), stop_word_columns)

    def _evaluate_models(
        self, fit_models: Callable[[_Fold], Iterator[Classifier]], task: str
    ) -> list[tuple[float, float]]:
        """Return each model's validation and test F1. Folds are pooled: one may lack an author."""

        def predict_fold(fold: _Fold) -> Ints:
            models = fit_models(fold)
            return np.array([_predict_labels(model, fold.test_counts) for model in models])

        results = parallel_map(predict_fold, self.folds, portable=True)
        *cv_predictions, test_predictions = track_progress(results, task, len(self.folds))
        labels = self.split.train.authors[np.argsort(self.fold_indices, kind="stable")]
        return [
            (
                compute_macro_f1(labels, pooled),
                compute_macro_f1(self.split.test.authors, predictions),
            )
            for pooled, predictions in zip(np.hstack(cv_predictions), test_predictions, strict=True)
        ]

    def _fit_classifiers(self, lsa: int | None, fold: _Fold) -> Iterator[Classifier]:
        settings = MethodSettings(weighting="tfidf", lsa=lsa)
        training_data = attach_scaled_vectorizer(
            LabelledCounts(fold.train_counts, fold.train_labels), settings, self.seed, min_df=1
        )
        alphas, depths, neighbours = (values for _, values in PARAMETER_GRIDS.values())
        for alpha in alphas:
            yield fit_naive_bayes(training_data, replace(settings, alpha=alpha), self.seed)
        tree = fit_tree(training_data, replace(settings, depth=int(max(depths))), self.seed)
        for depth in depths:
            yield truncate_tree(tree, int(depth))
        for count in neighbours:
            yield fit_neighbours(training_data, replace(settings, neighbours=int(count)), self.seed)

    def _fit_naive_bayes(self, fold: _Fold, config: AdversaryConfig) -> Classifier:
        settings = MethodSettings(weighting=config.weighting, alpha=config.alpha)
        columns = self._content_columns if config.drop_stop_words else None
        training_data = LabelledCounts(fold.train_counts, fold.train_labels, columns)
        training_data = attach_scaled_vectorizer(
            training_data, settings, self.seed, config.top_features, config.min_df
        )
        return fit_naive_bayes(training_data, settings, self.seed)


def build_trainer(
    split: Split, sample: Sample, values: Floats, ranking: Ints, seed: int, terms: Terms
) -> AdversaryTrainer:
    """Count the ``terms`` of the training ``sample``, whose stylometric features are ``values``."""
    extractor, counts = get_feature_set(terms).fit(sample)
    if not counts.nnz:
        raise InputError("The training texts hold no words. Give texts with sentences in them.")
    counts = prepend_features(values[:, ranking], counts)
    return AdversaryTrainer(split, terms, extractor, ranking, counts, seed)


def _predict_labels(model: Classifier, counts: csr_array) -> Ints:
    return score_in_batches(model, counts).argmax(axis=1)


def truncate_tree(tree: DecisionTree, depth: int) -> DecisionTree:
    """Cut ``tree`` at ``depth``. Since trees grow greedily, this equals fitting at that depth."""
    nodes: Ints = np.zeros(1, dtype=np.int64)
    for _ in range(depth):
        nodes = tree.children[nodes].ravel()
        nodes = nodes[nodes > 0]
    children = tree.children.copy()
    children[nodes] = -1
    return replace(tree, children=children)
