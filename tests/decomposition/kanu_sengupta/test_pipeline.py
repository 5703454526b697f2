from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.mixture import GaussianMixture

from quillprint.decomposition.decompose import decompose
from quillprint.decomposition.kanu_sengupta import pipeline
from quillprint.decomposition.kanu_sengupta.mixture import fit_mixture
from quillprint.decomposition.kanu_sengupta.pipeline import find_vital_segments, propagate_trusted
from quillprint.decomposition.kanu_sengupta.similarity import (
    compute_overall_term,
    compute_sentence_similarities,
    compute_sudden_change_term,
)
from quillprint.decomposition.options import PipelineFeatures, PipelineStage
from quillprint.studies.decomposition.merges import compute_matched_accuracy


@pytest.fixture(scope="module")
def lines(load_sentences):
    return load_sentences("Coolidge")[:120] + load_sentences("Obama")[:120]


def run_pipeline(text, **options):
    return decompose(text, method="kanu-sengupta", authors=2, unit="line", **options)


@pytest.mark.parametrize("features", get_args(PipelineFeatures))
def test_each_feature_set_separates_two_dissimilar_authors(lines, features):
    result = run_pipeline("\n".join(lines), features=features, without=["purity"])
    labels = np.array([unit.author for unit in result.units])
    assert compute_matched_accuracy(np.repeat([0, 1], 120), labels) > 0.7


def test_each_stage_changes_the_result(build_merge, monkeypatch):
    monkeypatch.setattr(pipeline, "_MAX_ELICITATION_WORDS", 200)  # the text has under 1,500
    text, _ = build_merge("Coolidge", "Obama", sentence_count=300, max_run_length=70)
    complete = [run_pipeline(text, features=name).units for name in ("pq-grams", "words")]
    for stage in get_args(PipelineStage):
        results = (run_pipeline(text, features=n, without=[stage]) for n in ("pq-grams", "words"))
        assert any(r.units != units for r, units in zip(results, complete, strict=True)), stage


def test_without_the_classifier_whole_segments_are_labelled(lines):
    result = run_pipeline("\n".join(lines), features="words", without=["purity", "classifier"])
    assert result.seams
    assert all(change.unit % 30 == 0 for change in result.seams)


def test_fewer_segments_than_authors_is_too_short(lines):
    assert run_pipeline("\n".join(lines[:45])).verdict == "too_short"


def test_mixture_matches_scikit_learn():
    rng = np.random.default_rng(0)
    points = 1.0 * (rng.random((120, 60)) < np.repeat(rng.random((2, 60)), [40, 80], axis=0))
    vectors = csr_array(points)
    mixture = fit_mixture(vectors, 2, initialization_count=2, added_variance=1e-3, rng=rng)
    reference = GaussianMixture(2, covariance_type="diag", reg_covar=1e-3, random_state=0)
    log_densities = np.logaddexp.reduce(mixture.compute_log_joint(vectors), axis=1)
    assert log_densities == pytest.approx(reference.fit(points).score_samples(points))


def test_overall_term_matches_its_definition():
    counts, segments = np.random.default_rng(0).poisson(0.8, (11, 9)), np.arange(11) // 4
    expected = [
        sum(
            np.minimum(first, second).sum() / (first.sum() * second.sum())
            for first, second in combinations(counts[segments == segment], 2)
        )
        for segment in range(3)
    ]
    similarities = compute_sentence_similarities(csr_array(counts), 4)
    assert compute_overall_term(similarities) == pytest.approx(expected)


def test_sudden_change_term_is_low_only_where_the_sentences_change_at_one_position():
    first, second = [2, 1, 0], [0, 1, 2]
    uniform, changing, alternating = (
        [first] * 30,
        [first] * 12 + [second] * 18,
        [first, second] * 15,
    )
    counts = csr_array(np.array(uniform + changing + alternating + [first] * 3))
    terms = compute_sudden_change_term(compute_sentence_similarities(counts, 30))
    assert terms == pytest.approx([1, 1 / 3, 1, 1], abs=0.02)


def test_the_fifth_of_each_cluster_with_the_smallest_margin_is_not_vital():
    counts = np.array([[9, 1]] * 4 + [[5, 5], [6, 5]] + [[1, 9]] * 4)
    is_vital = find_vital_segments(csr_array(counts), np.repeat([0, 1], 5), 2)
    assert np.flatnonzero(~is_vital).tolist() == [4, 5]


def test_trusted_sentences_label_their_neighbours():
    probabilities = np.array([0.4, 0.99, 0.2, 0.6, 0.01, 0.9])
    posteriors = propagate_trusted(np.column_stack([probabilities, 1 - probabilities]))
    assert posteriors.argmax(axis=1).tolist() == [0, 0, 0, 1, 1, 1]
