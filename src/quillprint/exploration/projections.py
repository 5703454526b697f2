"""Projections of texts onto a plane: PCA and classical multidimensional scaling (MDS)."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse.linalg import eigsh

from quillprint.runtime.arrays import Floats
from quillprint.scoring.distances.frequencies import fit_scaler

_MAX_TEXTS_FOR_FULL_EIGENDECOMPOSITION = 3000  # it takes cubic time


@dataclass(frozen=True)
class Projection:
    """The ``points`` (n_texts, 2), and in ``shares`` each axis's explained variance ratio."""

    points: Floats
    shares: tuple[float, float] | None


@dataclass(frozen=True)
class PrincipalComponents(Projection):
    """A PCA projection, with the ``loadings`` (n_features, 2) of ``features``."""

    shares: tuple[float, float]
    features: tuple[str, ...]
    loadings: Floats


def compute_pca(frequencies: Floats, features: list[str], matrix: str) -> PrincipalComponents:
    """Project ``frequencies``. ``matrix`` is ``"correlation"`` or ``"covariance"``."""
    scaler = fit_scaler(frequencies)
    centred = scaler.transform(frequencies) * (scaler.stds if matrix == "covariance" else 1)
    vectors, singular_values, _ = np.linalg.svd(centred, full_matrices=False)
    points, variance_ratios = _project(singular_values**2, vectors)
    loadings = centred.T @ points / np.maximum((points**2).sum(axis=0), 1e-300)
    names = tuple(features[column] for column in scaler.columns)
    return PrincipalComponents(points, variance_ratios, names, loadings)


def compute_mds(distances: Floats) -> Projection:
    """Apply Torgerson's method, as R's ``cmdscale``. With very many texts, ``shares`` is None."""
    gram = distances**2
    means = gram.mean(axis=0)
    gram -= means
    gram -= means[:, None] - means.mean()
    gram /= -2
    if len(gram) <= _MAX_TEXTS_FOR_FULL_EIGENDECOMPOSITION:
        values, vectors = np.linalg.eigh(gram)
        return Projection(*_project(values[::-1], vectors[:, ::-1]))
    values, vectors = eigsh(gram, 2, which="LA", v0=np.cos(np.arange(len(gram))))
    return Projection(_project(values[::-1], vectors[:, ::-1])[0], None)


def _project(eigenvalues: Floats, eigenvectors: Floats) -> tuple[Floats, tuple[float, float]]:
    """Return the points and variance ratios of the first two axes. ``eigenvalues`` descend."""
    # Non-Euclidean distances give negative eigenvalues, and one feature gives only one axis.
    eigenvalues = np.append(np.where(eigenvalues > 1e-12 * abs(eigenvalues[0]), eigenvalues, 0), 0)
    eigenvectors = eigenvectors.take([0, 1], axis=1, mode="clip")
    # An eigenvector's sign is arbitrary: fix it, so that every machine gives the same points.
    signs = np.sign(eigenvectors[abs(eigenvectors).round(9).argmax(axis=0), [0, 1]])
    first, second = (eigenvalues[:2] / max(float(eigenvalues.sum()), 1e-300)).tolist()
    return eigenvectors * signs * np.sqrt(eigenvalues[:2]), (first, second)
