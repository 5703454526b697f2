"""stylo's distances, classifiers and settings. ``benchmarks/stylo.py`` compares with stylo."""

import inspect
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import zscore
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid
from sklearn.svm import LinearSVC

from quillprint import (
    AuthorClassifier,
    attribute,
    cross_validate,
    grid,
    load_attributor,
    train_attributor,
)
from quillprint.corpus.demo import load_address
from quillprint.runtime.errors import InputError, OptionError
from quillprint.scoring.classifiers.centroids import fit_gaussian_bayes, fit_shrunken_centroids
from quillprint.scoring.classifiers.delta import fit_delta
from quillprint.scoring.classifiers.svm import solve_svm
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.distances.frequencies import compute_distance_matrix
from quillprint.scoring.registry import FunctionRole, get_scorers
from quillprint.scoring.settings import resolve_settings

DISTANCES = get_scorers("frequency_distance")
AUTHORS = np.repeat([0, 1, 2], [4, 5, 6])


def compute_cosine(a, b):
    return 1 - a @ b / np.sqrt((a @ a) * (b @ b))


def compute_canberra(a, b):
    used = a + b > 0
    return (abs(a - b)[used] / (a + b)[used]).sum() * len(a) / used.sum()


FORMULAS = {
    "burrows-delta": lambda a, b: abs(a - b).mean(),
    "cosine-delta": compute_cosine,
    "eder-delta": lambda a, b: sum(
        difference * (len(a) - rank + 2) / len(a)
        for rank, difference in enumerate(abs(a - b), start=1)
    ),
    "argamon-delta": lambda a, b: np.sqrt(((a - b) ** 2).sum()) / len(a),
    "simple-delta": lambda a, b: abs(np.sqrt(a) - np.sqrt(b)).sum(),
    "min-max": lambda a, b: 1 - np.minimum(a, b).sum() / np.maximum(a, b).sum(),
    "stylo-manhattan": lambda a, b: abs(a - b).sum(),
    "stylo-canberra": compute_canberra,
    "stylo-cosine": compute_cosine,
    "stylo-euclidean": lambda a, b: np.sqrt(((a - b) ** 2).sum()),
}


def generate_counts(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(0.8, 8, (3, 20))[AUTHORS] + 0.5)
    percentages = 100 * counts / counts.sum(axis=1, keepdims=True)
    return LabelledCounts(csr_array(counts), AUTHORS), percentages


@pytest.fixture(scope="module")
def passages():
    years = {
        "Reagan": (1982, 1983, 1984),
        "Clinton": (1994, 1995, 1996),
        "Obama": (2010, 2011, 2012),
    }
    return {
        name: [" ".join(load_address(year, name).split()[:900]) for year in author_years]
        for name, author_years in years.items()
    }


@given(st.sampled_from(sorted(DISTANCES)), st.integers(0, 1000))
def test_each_distance_equals_its_reference_formula(method, seed):
    training, rates = generate_counts(seed)
    rows = zscore(rates, ddof=1) if DISTANCES[method].uses_z_scores else rates
    expected = np.array([[FORMULAS[method](a, b) for b in rows] for a in rows])
    assert compute_distance_matrix(rates, method) == pytest.approx(expected, abs=1e-9)
    delta = fit_delta(training, resolve_settings({"method": method, "against": "texts"}), 0)
    nearest = [expected[:, author == AUTHORS].min(axis=1) for author in range(3)]
    assert pytest.approx(np.array(nearest), abs=1e-9) == delta.compute_distances(training.counts).T


def test_centroids_shrink_as_in_scikit_learn():
    training, rates = generate_counts(1)
    actual = fit_shrunken_centroids(training, resolve_settings({"method": "shrunken-centroids"}), 0)
    reference = NearestCentroid(shrink_threshold=1).fit(rates, AUTHORS)
    stds = reference.within_class_std_dev_ + np.median(reference.within_class_std_dev_)
    expected = -(((rates[:, None] - reference.centroids_) / stds) ** 2).sum(axis=2) / 2
    assert actual.decision_function(training.counts) == pytest.approx(
        expected - expected.mean(axis=1, keepdims=True)
    )


@given(st.integers(0, 1000), st.sampled_from([0.01, 0.3, 3]), st.booleans())
def test_the_svm_is_that_of_scikit_learn(seed, cost, is_sparse):
    scores = zscore(generate_counts(seed)[1])
    actual = solve_svm(csr_array(scores) if is_sparse else scores, AUTHORS, cost)
    reference = LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-8).fit(
        scores, AUTHORS
    )
    expected = np.vstack([reference.coef_.T, reference.intercept_])
    assert np.linalg.norm(actual - expected) < 0.02 * np.linalg.norm(expected)


def test_gaussian_bayes_is_that_of_scikit_learn():
    training, rates = generate_counts(2)
    actual = fit_gaussian_bayes(training, resolve_settings({"method": "gaussian-bayes"}), 0)
    scores = zscore(rates, ddof=1)
    reference = GaussianNB(priors=[1 / 3] * 3, var_smoothing=0.1 / scores.var(axis=0).max())
    expected = reference.fit(scores, AUTHORS).predict_joint_log_proba(scores)
    assert actual.decision_function(training.counts) == pytest.approx(
        expected - expected.mean(axis=1, keepdims=True)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"method": "eder-delta", "features": "stylo-words", "mfw": 200, "against": "texts"},
        {"method": "min-max", "features": "characters:3", "sample_size": 300},
        {"method": "simple-delta", "culling": 20, "start_at": 5, "delete_pronouns": True},
        {"method": "svm", "sample_size": 400, "random_samples": 3},
        {"method": "svm", "weighting": "tfidf", "features": "stylo-characters:4"},
        {"method": "shrunken-centroids", "shrinkage": 0.2},
        {"method": "gaussian-bayes", "mfw": 300},
        {"method": "nearest-neighbours", "weighting": "frequencies", "mfw": 100, "neighbours": 1},
        {"method": "decision-tree", "weighting": "z-scores", "lsa": 5},
        {"method": "naive-bayes", "delete_pronouns": True},
        {"method": "manhattan", "features": "jgaap-words", "mfw": 50},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_methods_fit_their_training_texts_and_round_trip_through_a_file(
    passages, options, tmp_path
):
    texts = [text for author_texts in passages.values() for text in author_texts]
    authors = [name for name, author_texts in passages.items() for _ in author_texts]
    classifier = AuthorClassifier(**options).fit(texts, authors)
    assert list(classifier.predict(texts)) == authors
    classifier.attributor_.save(tmp_path / "model.quill")
    questioned = [*texts[:2], "", "zzz"]
    saved = load_attributor(tmp_path / "model.quill").predict_proba(questioned)
    assert np.array_equal(saved, classifier.attributor_.predict_proba(questioned))
    assert saved.sum(axis=1) == pytest.approx(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["svm", "shrunken-centroids", "gaussian-bayes", "eder-delta"])
@pytest.mark.parametrize("second", ["a b b", "a a b"])
def test_minimal_corpora_give_valid_probabilities(method, second):
    model = train_attributor({"A": ["a a b"], "B": [second]}, method=method)
    assert model.predict_proba(["a b"]).sum() == pytest.approx(1)


def test_every_setting_is_a_parameter_of_each_interface_and_of_some_method():
    settings = set(vars(resolve_settings({})))
    assert set(AuthorClassifier().get_params()) - {"seed"} == settings
    for function in (attribute, train_attributor, cross_validate, grid):
        assert settings <= set(inspect.signature(function).parameters)
    used = {name for entry in get_scorers("fit").values() for name in entry.defaults}
    assert used == settings - {"method", "language", "exclude"}


@pytest.mark.parametrize("role", get_args(FunctionRole.__value__))
def test_every_function_in_the_registry_can_be_imported(role):
    for entry in get_scorers(role).values():
        assert callable(entry.load_function(role))


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        ("naive-bayes", "alpha", 0),
        ("naive-bayes", "alpha", float("nan")),
        ("shrunken-centroids", "shrinkage", float("inf")),
        ("svm", "cost", float("nan")),
        ("svm", "culling", 101),
        ("svm", "mfw", 2**31),
        ("svm", "random_samples", 0),
        ("svm", "weighting", "bm25"),
    ],
)
def test_a_setting_out_of_range_is_named_in_the_error(passages, method, name, value):
    for function in (train_attributor, grid):
        with pytest.raises(OptionError, match=f"`{name}` is"):
            function(passages, method=method, **{name: value})


def test_conflicting_settings_are_rejected(passages):
    with pytest.raises(OptionError, match="gaussian-bayes"):
        train_attributor(passages, method="naive-bayes", weighting="z-scores")
    with pytest.raises(OptionError, match="no setting `culling`"):
        train_attributor(passages, culling=20)
    with pytest.raises(InputError, match="longer samples, or fewer"):
        train_attributor(passages, method="svm", sample_size=100, random_samples=10**9)
    with pytest.raises(InputError, match="start higher"):
        train_attributor(passages, method="svm", start_at=100_000)
