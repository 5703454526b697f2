"""Classifiers on vectorized counts: naive Bayes, a decision tree, nearest neighbours and an SVM.

scikit-learn fits the first three. The parameters are kept as plain arrays, which a file can hold.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.naive_bayes import MultinomialNB
lazy from sklearn.neighbors import KNeighborsClassifier
lazy from sklearn.tree import DecisionTreeClassifier

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.classifiers.svm import solve_svm
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.classifiers.vectorizer import Vectorizer, fit_vectorizer
from quillprint.scoring.settings import MethodSettings

_NO_CHILD = -1


@dataclass(frozen=True)
class LinearClassifier:
    """``weights`` has shape (n_features, n_authors), and ``intercepts`` (n_authors,)."""

    vectorizer: Vectorizer
    weights: Floats
    intercepts: Floats

    def decision_function(self, counts: csr_array) -> Floats:
        logits = self.vectorizer.transform(counts) @ self.weights + self.intercepts
        return logits - logits.mean(axis=1, keepdims=True)


@dataclass(frozen=True)
class DecisionTree:
    """Arrays by node. A row goes to the second child if its feature exceeds the threshold."""

    vectorizer: Vectorizer
    children: Ints
    features: Ints
    thresholds: Floats
    class_fractions: Floats

    def decision_function(self, counts: csr_array) -> Floats:
        used_features, node_columns = np.unique(np.maximum(self.features, 0), return_inverse=True)
        values = csr_array(self.vectorizer.transform(counts))[:, used_features].toarray()
        nodes = np.zeros(len(values), dtype=np.int64)
        for _ in self.features:  # bounds the depth, even if a damaged file has a cycle
            rows = np.flatnonzero(self.children[nodes, 0] != _NO_CHILD)
            if not len(rows):
                break
            exceeds = values[rows, node_columns[nodes[rows]]] > self.thresholds[nodes[rows]]
            nodes[rows] = self.children[nodes[rows], exceeds.astype(int)]
        return self.class_fractions[nodes]


@dataclass(frozen=True)
class NeighboursClassifier:
    """The ``neighbour_count`` nearest of the training ``vectors`` vote."""

    vectorizer: Vectorizer
    vectors: Any
    labels: Ints
    neighbour_count: int

    def decision_function(self, counts: csr_array) -> Floats:
        model = KNeighborsClassifier(self.neighbour_count, algorithm="brute")
        return model.fit(self.vectors, self.labels).predict_proba(self.vectorizer.transform(counts))


def fit_naive_bayes(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> LinearClassifier:
    vectorizer, vectors = _vectorize_counts(training, settings, seed)
    if settings.lsa:
        vectors = vectors.clip(0)  # rounding can leave the minimum just below zero
    model = MultinomialNB(alpha=settings.alpha).fit(vectors, training.labels)
    return LinearClassifier(vectorizer, model.feature_log_prob_.T.copy(), model.class_log_prior_)


def fit_tree(training: LabelledCounts, settings: MethodSettings, seed: int) -> DecisionTree:
    vectorizer, vectors = _vectorize_counts(training, settings, seed)
    model = DecisionTreeClassifier(max_depth=settings.depth, random_state=seed % 2**32)
    tree = model.fit(vectors, training.labels).tree_
    children = np.column_stack([tree.children_left, tree.children_right])
    arrays = tree.feature, tree.threshold, tree.value[:, 0]
    return DecisionTree(vectorizer, children, *(array.copy() for array in arrays))


def fit_neighbours(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> NeighboursClassifier:
    vectorizer, vectors = _vectorize_counts(training, settings, seed)
    neighbour_count = min(settings.neighbours or 1, len(training.labels))
    return NeighboursClassifier(vectorizer, vectors, training.labels, neighbour_count)


def fit_svm(training: LabelledCounts, settings: MethodSettings, seed: int) -> LinearClassifier:
    vectorizer, vectors = _vectorize_counts(training, settings, seed)
    # Divided by the mean squared norm, one cost suits every weighting and number of features.
    mean_squared_norm = float((vectors * vectors).sum()) / vectors.shape[0] or 1
    weights = solve_svm(vectors, training.labels, (settings.cost or 1) / mean_squared_norm)
    return LinearClassifier(vectorizer, weights[:-1], weights[-1])


def _vectorize_counts(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> tuple[Vectorizer, Any]:
    vectorizer = training.vectorizer or fit_vectorizer(training, settings, seed)
    return vectorizer, vectorizer.transform(training.counts)
