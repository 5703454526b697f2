from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from quillprint.exploration import projections
from quillprint.exploration.network import Edge, build_edges, weigh_nearest_neighbours
from quillprint.exploration.trees import build_tree, find_consensus
from quillprint.scoring.distances.frequencies import compute_distance_matrix


def compute_distances_1d(*positions):
    return abs(np.subtract.outer(positions, positions)).astype(float)


def test_ward_updates_the_distances_themselves():
    # Lance and Williams by hand: (2 * 10 + 2 * 9 - 1) / 3.
    assert build_tree(compute_distances_1d(0, 1, 10), "ward").heights == pytest.approx((1, 37 / 3))


def test_a_branch_needs_a_majority_and_the_minimum_support():
    majority, minority = (
        build_tree(compute_distances_1d(*coordinates), "average")
        for coordinates in ((0, 1, 9, 11, 30), (0, 9, 1, 11, 30))
    )
    consensus = find_consensus([majority, majority, minority], 0.5, majority.order)
    assert [(branch.texts, branch.support) for branch in consensus.branches] == [
        ((0, 1), 2 / 3),
        ((2, 3), 2 / 3),
    ]
    assert not find_consensus([majority, majority, minority], 0.7, majority.order).branches
    assert not find_consensus([majority, minority], 0.5, majority.order).branches


@given(st.integers(3, 14), st.integers(0, 10_000))
def test_branches_are_nested_or_disjoint_and_contiguous(count, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(count, 2))
    perturbed = [points + rng.normal(scale=0.2, size=points.shape) for _ in range(5)]
    trees = [build_tree(cdist(coordinates, coordinates), "ward") for coordinates in perturbed]
    consensus = find_consensus(trees, 0.5, trees[0].order)
    assert sorted(consensus.order) == list(range(count))
    for first, second in combinations((set(branch.texts) for branch in consensus.branches), 2):
        assert first < second or first.isdisjoint(second)
    for branch in consensus.branches:
        assert (
            np.ptp([consensus.order.index(text) for text in branch.texts]) == len(branch.texts) - 1
        )


def test_nearest_neighbours_add_edge_weights_three_two_and_one():
    weights = weigh_nearest_neighbours(compute_distances_1d(0, 1, 10))
    assert build_edges(weights) == (Edge(0, 1, 6), Edge(0, 2, 4), Edge(1, 2, 5))


def test_the_large_corpus_algorithms_match_the_exact_ones(monkeypatch):
    rates = np.random.default_rng(0).random((450, 6))
    distances = compute_distance_matrix(rates, "stylo-manhattan")
    assert np.allclose(distances, cdist(rates, rates, "cityblock"))
    exact = projections.compute_mds(distances)
    monkeypatch.setattr(projections, "_MAX_TEXTS_FOR_FULL_EIGENDECOMPOSITION", 100)
    approximate = projections.compute_mds(distances)
    assert np.allclose(approximate.points, exact.points)
    assert approximate.shares is None
