"""The default pair scorer: the partial correlation of two texts' deviations from the background.

Whatever the background texts explain, such as a shared genre or topic, is regressed out first.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from quillprint.features.counting import count_ngrams
from quillprint.features.weighting import compute_feature_weights, normalize_rows
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.pairs.scorer import PairData, PairScorer


class _ViewConfig(NamedTuple):
    feature_set: str
    max_order: int
    idf_power: float
    burstiness_power: float
    weight: float


_VIEWS = (_ViewConfig("cased", 2, 0.6, 2, 0.6), _ViewConfig("masked", 3, 0.5, 1, 0.4))
# A feature's minimum number of works. Two would do, but a calibration pair's own two are counted.
_MIN_WORKS = 3
_MAX_FEATURES = 8000
_RIDGE_PENALTY = 1.0


class PartialCorrelation(PairScorer):
    """The cosine of centred n-gram vectors, given their ridge regression on the background."""

    def __init__(self, data: PairData) -> None:
        self._kernels = [(_CosineKernel(data, view), view.weight) for view in _VIEWS]

    def score_pairs(self, left: Ints, right: Ints) -> Floats:
        background, n_left, n_right = self.background, len(left), len(right)
        rows, columns = np.concatenate([left, background]), np.concatenate([right, background])
        cosines = np.zeros((len(rows), len(columns)))
        for kernel, weight in self._kernels:
            cosines += weight * kernel.compute_cosines(rows, columns, background)
        inverse = np.linalg.inv(
            cosines[n_left:, n_right:] + _RIDGE_PENALTY * np.eye(len(background))
        )
        left_cosines, right_cosines = cosines[:n_left, n_right:], cosines[n_left:, :n_right].T
        residual_variances = [
            1 + _RIDGE_PENALTY - (block @ inverse * block).sum(axis=1)
            for block in (left_cosines, right_cosines)
        ]
        covariances = cosines[:n_left, :n_right] - left_cosines @ inverse @ right_cosines.T
        return covariances / np.sqrt(np.outer(*residual_variances))


class _CosineKernel:
    """Each chunk set's dot product with itself, and with every set of training chunks."""

    def __init__(self, data: PairData, view: _ViewConfig) -> None:
        vectors = _compute_mean_vectors(data, view)
        training_set_count = np.count_nonzero(data.membership[:, : len(data.works)].sum(axis=1))
        self._products = vectors @ vectors[:training_set_count].toarray().T
        self._squared_norms = vectors.power(2).sum(axis=1)

    def compute_cosines(self, rows: Ints, columns: Ints, background: Ints) -> Floats:
        """Return cosines (n_rows, n_columns) after subtracting the mean of ``background``."""
        mean_products = self._products[:, background].mean(axis=1)
        shifts = mean_products - mean_products[background].mean() / 2
        norms = np.sqrt(np.maximum(self._squared_norms - 2 * shifts, 1e-12))
        products = self._products[np.ix_(columns, rows)].T - shifts[rows, None] - shifts[columns]
        return products / np.outer(norms[rows], norms[columns])


def _compute_mean_vectors(data: PairData, view: _ViewConfig) -> csr_array:
    """Return the mean of each set's normalized chunk vectors (n_chunk_sets, n_features)."""
    training, questioned = data.build_streams(view.feature_set)
    counts = count_ngrams(training, (1, view.max_order))
    work_counts = np.bincount(counts.sum_by_group(data.works).indices, None, len(counts.vocabulary))
    feature_weights = compute_feature_weights(
        counts,
        work_counts >= _MIN_WORKS,
        idf_power=view.idf_power,
        burstiness_power=view.burstiness_power,
        max_features=_MAX_FEATURES,
    )
    chunks: csr_array = vstack([counts.matrix, counts.vocabulary.count(questioned)], format="csr")
    vectors = (data.membership @ normalize_rows(chunks, feature_weights)).astype(float)
    vectors.data /= np.repeat(data.membership.sum(axis=1), np.diff(vectors.indptr))
    return vectors
