"""JGAAP's classifier: an author's distance is that of the nearest of their texts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.classifiers.training import LabelledCounts, convert_distances_to_scores
from quillprint.scoring.distances.events import Profiles, compute_author_distances
from quillprint.scoring.settings import MethodSettings


@dataclass(frozen=True)
class NearestTextClassifier:
    """Holds the training ``counts``, in which each author's rows begin at ``author_starts``.

    As with JGAAP's cullers, events outside ``columns`` are dropped before counts are normalized.
    """

    distance_name: str
    seed: int
    counts: csr_array
    author_starts: Ints
    columns: Ints | None = None

    @cached_property
    def _profiles(self) -> Profiles:
        return Profiles(self.counts)

    def decision_function(self, counts: csr_array) -> Floats:
        selected = counts if self.columns is None else counts[:, self.columns]
        (distances,) = compute_author_distances(
            [self.distance_name], selected, self._profiles, self.author_starts, self.seed
        )
        return convert_distances_to_scores(distances)


def fit_nearest_text(
    training: LabelledCounts, settings: MethodSettings, seed: int
) -> NearestTextClassifier:
    counts, columns = training.counts, training.columns
    if columns is not None:
        columns = np.sort(columns)  # numeric events stay in order, for the cumulative distribution
        counts = counts[:, columns]
    return NearestTextClassifier(settings.method, seed, counts, training.author_starts, columns)
