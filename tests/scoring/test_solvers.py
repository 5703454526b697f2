"""The compiled and closed-form parts, against naive reference implementations."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import softmax

from quillprint.features.chunks import split_into_chunks
from quillprint.features.counting import Stream, count_ngrams
from quillprint.features.weighting import normalize_rows
from quillprint.scoring.calibration.logit import fit_temperature
from quillprint.scoring.ensemble import gram, ridge
from quillprint.scoring.ensemble.likelihoods import KneserNey
from quillprint.scoring.folds import NO_FOLD, Fold, assign_folds
from quillprint.text.tokens import tokenize


@pytest.mark.parametrize(
    ("solve", "tolerance"), [(ridge._solve_exactly, 1e-4), (ridge._solve_by_descent, 0.02)]
)
def test_fold_scores_equal_those_of_a_model_trained_without_the_fold(solve, tolerance):
    rng = np.random.default_rng(0)
    dense = rng.random((70, 200)) * (rng.random((70, 200)) < np.linspace(0.02, 0.3, 200))
    dense = (dense / np.linalg.norm(dense, axis=1, keepdims=True)).astype(np.float32)
    targets, mask = np.eye(3, dtype=np.float32)[np.arange(60) % 3], np.arange(60) >= 12
    fold = Fold(mask, np.r_[:12, 60:70])
    (weights,), (scores,) = solve([ridge.FeatureBlock(csr_array(dense))], targets, [fold], 0.7)

    def solve_primal(rows, labels):
        return np.linalg.solve(rows.T @ rows + 0.7 * np.eye(200), rows.T @ labels)

    assert weights == pytest.approx(solve_primal(dense[:60], targets), abs=tolerance)
    expected = dense[fold.test_indices] @ solve_primal(dense[:60][mask], targets[mask])
    assert scores == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("solve", [ridge._solve_exactly, ridge._solve_by_descent])
def test_weighted_blocks_score_as_their_concatenation(solve):
    rng = np.random.default_rng(3)
    first, second = (rng.random((50, 80)) * (rng.random((50, 80)) < 0.2) for _ in range(2))
    first, second = (
        (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("f4")
        for rows in (first, second)
    )
    joined = np.hstack([0.8 * first, 0.6 * second])
    targets = np.eye(3, dtype=np.float32)[np.arange(40) % 3]
    folds = [Fold(np.arange(40) >= 9, np.r_[:9, 40:50])]
    blocks = [
        ridge.FeatureBlock(csr_array(first), 0.64, gram.compute_gram_matrix(csr_array(first), 40)),
        ridge.FeatureBlock(csr_array(second), 0.36),
    ]
    (first_weights, second_weights), (scores,) = solve(blocks, targets, folds, 0.5)
    (weights,), (expected,) = solve([ridge.FeatureBlock(csr_array(joined))], targets, folds, 0.5)
    assert scores == pytest.approx(expected, abs=1e-4)
    actual = first @ first_weights + second @ second_weights
    assert actual == pytest.approx(joined @ weights, abs=1e-4)


def test_kneser_ney_weights_add_up_to_the_recursive_formula():
    rng = np.random.default_rng(1)
    first_text, second_text = rng.integers(1, 5, 200), rng.integers(1, 7, 200)
    text = [*rng.integers(1, 7, 30).tolist(), 99]  # nothing follows the last symbol
    stream = Stream(np.concatenate([first_text, second_text]), np.array([0, 200, 400]))
    counts = count_ngrams(stream, (1, 2))
    model = KneserNey(stream, counts).fit(counts.matrix)
    actual = model.compute_log_likelihoods(
        counts.vocabulary.count(Stream(np.array(text), np.array([0, 31]))), np.array([31])
    )

    def compute_log_likelihood(symbols):
        pairs = Counter(zip(symbols[:-1].tolist(), symbols[1:].tolist(), strict=True))
        continuation_counts = Counter(last for _, last in pairs)

        def interpolate(table, symbol, lower):
            discounted = max(table[symbol] - 0.9, 0)
            return (discounted + (0.9 * len(table) + 1) * lower) / (table.total() + 1)

        total = 0
        for previous, symbol in zip([None, *text], text, strict=False):
            successors = Counter(
                {last: count for (first, last), count in pairs.items() if first == previous}
            )
            total += np.log(
                interpolate(successors, symbol, interpolate(continuation_counts, symbol, 1 / 6))
            )
        return total / len(text)

    assert actual[0, 0] - actual[0, 1] == pytest.approx(
        compute_log_likelihood(first_text) - compute_log_likelihood(second_text), abs=1e-4
    )


def test_fit_temperature_recovers_the_generating_temperature():
    rng = np.random.default_rng(2)
    scores = rng.normal(size=(4000, 5))
    authors = (softmax(2.5 * scores, axis=1).cumsum(axis=1) < rng.random((4000, 1))).sum(axis=1)
    assert fit_temperature(scores, authors, np.ones(4000), 0) == pytest.approx(2.5, rel=0.06)


@given(st.lists(st.text("ab .!\n", max_size=200), min_size=1, max_size=6), st.integers(1, 9))
def test_chunks_cover_every_token_of_each_text_that_has_words(texts, size):
    tokens = tokenize(texts)
    mask = np.repeat(tokens.count_words() > 0, np.diff(tokens.offsets))
    chunks = split_into_chunks(tokens, size).to_tokens()
    assert chunks.get_token_texts() == tokens.get_token_texts(np.flatnonzero(mask))
    assert chunks.count_words().all()


@given(
    st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=7), min_size=2, max_size=5),
    st.integers(2, 6),
)
def test_folds_keep_works_whole_and_never_hold_all_of_an_author(sizes, count):
    authors = np.repeat(np.arange(len(sizes)), [sum(work_sizes) for work_sizes in sizes])
    lengths = [length for work_sizes in sizes for length in work_sizes]
    works = np.repeat(np.arange(len(lengths)), lengths)
    folds = assign_folds(authors, works, count)
    for author, work_sizes in enumerate(sizes):
        is_author = authors == author
        assert len(set(folds[is_author])) > 1 or (
            work_sizes == [1] and folds[is_author][0] == NO_FOLD
        )
        if len(work_sizes) > 1:
            assert all(len(set(folds[works == work])) == 1 for work in works[is_author])


@given(st.integers(1, 150), st.integers(0, 80), st.integers(0, 9))
def test_the_gram_matrix_and_its_inverse_agree_with_numpy(train_count, test_count, seed):
    rng = np.random.default_rng(seed)
    shape = train_count + test_count, 90
    dense = (rng.random(shape) * (rng.random(shape) < np.linspace(0, 0.5, 90))).astype("f4")
    gram_matrix = gram.compute_gram_matrix(csr_array(dense), train_count)
    expected = dense.astype(float) @ dense[:train_count].T
    assert np.allclose(np.tril(gram_matrix), np.tril(expected), atol=1e-4)
    penalty = np.eye(train_count, dtype="f4")
    inverse = gram.invert_in_place(gram_matrix[:train_count] + penalty)
    assert np.allclose(inverse, np.linalg.inv(expected[:train_count] + penalty), atol=1e-4)


@given(st.integers(0, 99))
def test_normalize_rows_keeps_only_weighted_features(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(0.4, (6, 9)).astype(np.int32)
    feature_weights = (rng.random(9) * rng.integers(2, size=9)).astype("f4")
    expected = np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0) * feature_weights
    expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1e-30)
    actual = normalize_rows(csr_array(counts), feature_weights).toarray()
    assert np.allclose(actual, expected[:, feature_weights > 0], atol=1e-6)
