"""Summaries of the eight stylometric features: the thesis's Appendices B and C."""

from dataclasses import dataclass

import numpy as np
lazy from sklearn.ensemble import RandomForestClassifier

from quillprint.features.stylometric import STYLOMETRIC_FEATURES
from quillprint.runtime.arrays import Floats, Ints
from quillprint.runtime.parallel import get_job_count

_BIN_COUNT = 16
_TAIL_QUANTILE = 0.005  # one 861-word sentence would put all the others in the first bin


@dataclass(frozen=True)
class FeatureSummary:
    """A feature's importance, and its mean and histogram for each author.

    ``shares[a][b]`` is the fraction of author ``a``'s rows from ``edges[b]`` up to ``edges[b +
    1]``. The first and last bins include the values beyond them.
    """

    name: str
    importance: float
    means: tuple[float, ...]
    edges: tuple[float, ...]
    shares: tuple[tuple[float, ...], ...]


def summarize_features(values: Floats, labels: Ints, seed: int) -> tuple[FeatureSummary, ...]:
    """Summarize each column of ``values``, with its impurity importance in a random forest."""
    forest = RandomForestClassifier(random_state=seed % 2**32, n_jobs=get_job_count())
    importances = forest.fit(values, labels).feature_importances_.tolist()
    columns = zip(STYLOMETRIC_FEATURES, importances, values.T, strict=True)
    return tuple(_summarize_feature(*column, labels) for column in columns)


def _summarize_feature(
    name: str, importance: float, values: Floats, labels: Ints
) -> FeatureSummary:
    low, high = np.quantile(values, [_TAIL_QUANTILE, 1 - _TAIL_QUANTILE], method="nearest")
    if (values % 1 == 0).all():  # equal integer counts per bin prevent aliasing
        step = np.ceil((high - low + 1) / _BIN_COUNT)
        edges = np.arange(low, high + step + 1, step) - 0.5
    else:
        edges = np.histogram_bin_edges([low, high], _BIN_COUNT)
    groups = [values[labels == author] for author in np.unique(labels)]
    fractions = [np.histogram(group.clip(low, high), edges)[0] / len(group) for group in groups]
    return FeatureSummary(
        name,
        importance,
        tuple(float(group.mean()) for group in groups),
        tuple(edges.tolist()),
        tuple(tuple(row.tolist()) for row in fractions),
    )
