"""The sequence model's kernels, compared with brute force or with known labels."""

from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from quillprint.decomposition.sequence.gamma_poisson import GammaPoissonModel
from quillprint.decomposition.sequence.hmm import estimate_states
from quillprint.decomposition.sequence.sampler import sample_posteriors
from quillprint.decomposition.sequence.topic_shifts import (
    CONCENTRATION,
    compute_topic_shift_posteriors,
)
from quillprint.studies.decomposition.merges import compute_matched_accuracy


@given(st.integers(1, 5), st.integers(2, 3), st.integers(0, 99))
def test_forward_backward_equals_the_sum_over_all_paths(length, state_count, seed):
    rng = np.random.default_rng(seed)
    scores, priors = 3 * rng.normal(size=(length, state_count)), rng.uniform(0.01, 0.9, length)
    posteriors, changes = np.zeros((length, state_count)), np.zeros(length)
    for path in map(np.array, product(range(state_count), repeat=length)):
        is_change = np.diff(path) != 0
        transitions = np.where(is_change, priors[1:] / (state_count - 1), 1 - priors[1:])
        weight = np.exp(scores[range(length), path].sum()) * transitions.prod() / state_count
        posteriors[range(length), path] += weight
        changes[1:] += weight * is_change
    states, total = estimate_states(scores, priors), posteriors[0].sum()
    assert states.posteriors == pytest.approx(posteriors / total)
    assert states.change_posteriors == pytest.approx(changes / total)
    assert states.log_likelihood == pytest.approx(np.log(total))


def test_topic_shift_posteriors_equal_the_sum_over_all_segmentations():
    counts = np.random.default_rng(0).poisson([[9, 9, 0, 0]] * 3 + [[0, 1, 9, 9]] * 3)
    odds, pseudocounts = np.linspace(0.1, 0.6, 6), np.sqrt(counts.sum(axis=0))
    pseudocounts *= CONCENTRATION / pseudocounts.sum()
    expected = np.zeros(6)
    for splits in (splits for size in range(6) for splits in combinations(range(1, 6), size)):
        weight = odds[[0, *splits]].prod()
        for start, stop in pairwise([0, *splits, 6]):
            totals = pseudocounts.copy()
            for word in np.repeat(range(4), counts[start:stop].sum(axis=0)):
                weight *= totals[word] / totals.sum()
                totals[word] += 1
        expected[[0, *splits]] += weight
    actual = compute_topic_shift_posteriors(csr_array(counts), odds)
    assert actual == pytest.approx(expected / expected[0])


@pytest.mark.parametrize("cluster_count", [2, 3])
def test_sampler_recovers_the_labels_that_generated_the_counts(cluster_count):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.tile(range(cluster_count), 2), rng.integers(12, 30, 2 * cluster_count))
    rates, ones = rng.gamma(2, 0.005, (cluster_count, 200)), np.ones(200)
    counts, word_counts = csr_array(rng.poisson(20 * rates[labels])), np.full(len(labels), 20.0)
    model = GammaPoissonModel(counts, word_counts, 2 * ones, 200 * ones, ones, ones)
    posteriors = sample_posteriors(model, np.full(len(labels), 0.03), cluster_count, rng)
    assert compute_matched_accuracy(labels, posteriors.argmax(axis=1)) > 0.98
    assert posteriors.sum(axis=1) == pytest.approx(1)
    is_first, is_odd = labels == 0, np.arange(len(labels)) % 2 == 1
    assert model.compute_log_bayes_factors(is_first, labels == 1).sum() > 0
    assert model.compute_log_bayes_factors(is_first & is_odd, is_first & ~is_odd).sum() < 0
