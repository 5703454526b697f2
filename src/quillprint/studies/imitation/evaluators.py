"""Denil's evaluators: one feature set, fitted on reference works, under several analyses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.attribution.analyses import BY_AUTHOR
from quillprint.features.counting import Counts, sum_rows
from quillprint.features.sets import FeatureExtractor, FittedExtractor
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.scoring.distances.events import Profiles, compute_author_distances


@dataclass(frozen=True)
class Evaluator:
    """Attributes a text to the author of the nearest reference work.

    The works are sorted by author, and ``author_starts`` has the index of each author's first one.
    """

    features: FittedExtractor
    work_profiles: Profiles
    author_profiles: Profiles
    author_starts: Ints

    def score_texts(
        self, feature_counts: Counts, true_authors: Ints, analyses: Sequence[str], seed: int
    ) -> Floats:
        """Return accuracies (n_analyses, n_texts): 1 if correct, and 1/k in a tie of k authors."""
        counts = self.features.align(feature_counts)
        distances_by_analysis: dict[str, Floats] = {}
        for by_author, profiles, starts in (
            (False, self.work_profiles, self.author_starts),
            (True, self.author_profiles, np.arange(len(self.author_starts))),
        ):
            if names := [name for name in analyses if (name in BY_AUTHOR) == by_author]:
                distances = compute_author_distances(names, counts, profiles, starts, seed)
                distances_by_analysis.update(zip(names, distances, strict=True))
        distances = np.stack([distances_by_analysis[name] for name in analyses])
        is_nearest = distances == distances.min(axis=2, keepdims=True)
        return is_nearest[:, np.arange(len(true_authors)), true_authors] / is_nearest.sum(axis=2)


def fit_evaluator(
    extractor: FeatureExtractor, feature_counts: Counts, author_indices: Ints, is_reference: Bools
) -> Evaluator:
    """Fit an evaluator on the rows ``is_reference`` of ``feature_counts``, sorted by author."""
    features, counts = extractor.fit_counts(feature_counts, np.flatnonzero(is_reference))
    counts.sort_indices()  # in place, so that the KS analysis needs no copy
    reference_authors = author_indices[is_reference]
    author_counts = sum_rows(counts, reference_authors, int(author_indices.max()) + 1)
    author_starts = np.unique(reference_authors, return_index=True)[1]
    return Evaluator(features, Profiles(counts), Profiles(author_counts), author_starts)
