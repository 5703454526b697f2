"""The distance between two writers' function-word rates, as a test of whether they share a genre.

A *peer* of a writer is another within about ``max_peer_distance``. If the leader has no peer among
the candidates, every text of its genre leads by a large margin, whoever wrote it. The distance
needs no background corpus, so it applies to any language and to models of format 1.
"""

import numpy as np

from quillprint.attribution.function_word_profile import FunctionWordProfile
from quillprint.runtime.arrays import Floats, Ints

_RATE_SMOOTHING = 1e-3  # features with a lower rate per word get less weight
_SHORTLIST_SIZE = 20
_PEER_WEIGHT_EXPONENT = 4


def compute_distances(
    profile: FunctionWordProfile, label: int, counts: Floats, word_counts: Floats | Ints
) -> Floats:
    """Return the distance of each row of ``counts`` from the candidate ``label``.

    It is the weighted mean squared relative difference of the rates, less its Poisson variance.
    """
    own_word_count, lengths = (
        max(profile.word_counts[label], 1),
        np.maximum(word_counts, 1)[:, None],
    )
    own_rates, rates = profile.counts[label] / own_word_count, counts / lengths
    squares = (rates - own_rates) ** 2 - rates / lengths - own_rates / own_word_count
    sums = rates + own_rates
    weights = (sums + _RATE_SMOOTHING) ** -2
    return (weights * squares).sum(axis=1) / np.maximum((weights * sums**2).sum(axis=1), 1)


def compute_nearest_distances(profile: FunctionWordProfile, leaders: Ints) -> Floats:
    """Return the distances (n_leaders, 20) to the nearest other candidates, padded with inf."""
    labels, indices = np.unique(leaders, return_inverse=True)
    roots = np.sqrt(profile.counts / np.maximum(profile.word_counts, 1)[:, None])
    # The Hellinger distance, up to a constant per row, shortlists with one matrix product.
    estimates = (roots**2).sum(axis=1) - 2 * roots[labels] @ roots.T
    estimates[np.arange(len(labels)), labels] = np.inf
    shortlists = np.argsort(estimates, axis=1)[:, : min(_SHORTLIST_SIZE, len(roots) - 1)]
    distances = np.full((len(labels), _SHORTLIST_SIZE), np.inf)
    for row, label, columns in zip(distances, labels, shortlists, strict=True):
        counts, word_counts = profile.counts[columns], profile.word_counts[columns]
        row[: len(columns)] = np.sort(compute_distances(profile, label, counts, word_counts))
    return distances[indices]


def count_peers(distances: Floats, max_peer_distance: float) -> Floats:
    """Return each row's soft count of peers, in which a writer at the limit counts as a half."""
    ratios = np.maximum(distances, 0) / max_peer_distance
    return (1 / (1 + ratios**_PEER_WEIGHT_EXPONENT)).sum(axis=1)
