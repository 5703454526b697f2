"""Ridge regression from unit-norm rows to one-hot author labels, for all rows and for every fold.

Up to ``MAX_EXACT_ROWS`` rows are solved exactly in the dual, where one matrix inverse serves all
folds. More rows are solved by dual coordinate descent, in time linear in their number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from quillprint.runtime.arrays import Array, Floats, Ints
from quillprint.runtime.kernels import fastmath_kernel
from quillprint.scoring.ensemble.gram import (
    SparseArrays,
    add_scaled_lower_triangle,
    compute_gram_matrix,
    get_first_rows,
    invert_in_place,
    unpack_matrix,
)
from quillprint.scoring.folds import Fold

MAX_EXACT_ROWS = 6000

_MIN_EPOCHS, _MAX_EPOCHS = 4, 7
_MIN_STRONG_PENALTY = 0.3  # from which descent converges in _MIN_EPOCHS
_SIMD_WIDTH = 8  # floats
_LEARNING_CURVE_EXPONENT = 0.65


class FeatureBlock(NamedTuple):
    """Unit-norm ``samples``, their share of the kernel, and their Gram matrix if it is known."""

    samples: csr_array
    weight: float = 1
    gram: Floats | None = None


def fit_ridge(
    blocks: Sequence[FeatureBlock], labels: Ints, folds: Sequence[Fold], penalty: float
) -> tuple[list[Floats], list[Floats]]:
    """Return each block's weights (n_features, n_authors), and each fold's test scores.

    The first ``len(labels)`` samples are the training rows; the others are only tested. The blocks'
    weights sum to 1. A row's scores are the sum of its blocks' scores.
    """
    # The penalty is relative to the variance of the rows, which excludes their common component.
    means = [
        get_first_rows(block.samples, len(labels)).sum(axis=0) / len(labels) for block in blocks
    ]
    common = sum(
        block.weight * float(mean @ mean) for block, mean in zip(blocks, means, strict=True)
    )
    penalty *= max(1 - common, 0.05)
    targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    solve = _solve_exactly if len(labels) <= MAX_EXACT_ROWS else _solve_by_descent
    weights, scores = solve(blocks, targets, folds, penalty)
    sizes = [np.bincount(labels[fold.train_mask], minlength=targets.shape[1]) for fold in folds]
    scale = _fit_learning_curve(labels, folds, sizes, scores)
    balanced = [_balance_classes(*pair, scale) for pair in zip(scores, sizes, strict=True)]
    return [_balance_classes(part, np.bincount(labels), scale) for part in weights], balanced


def _fit_learning_curve(
    labels: Ints, folds: Sequence[Fold], fold_class_sizes: Sequence[Ints], fold_scores: list[Floats]
) -> float:
    """Return the scale in: a held-out row's score = scale * class_size ** exponent."""
    observed = predicted = 0.0
    for fold, class_sizes, scores in zip(folds, fold_class_sizes, fold_scores, strict=True):
        test_labels = labels[fold.test_indices[fold.test_indices < len(labels)]]
        priors = class_sizes[test_labels] / class_sizes.sum()
        sample_weight = 1 / np.bincount(labels)[test_labels]
        baselines = priors * scores[: len(test_labels)].sum(axis=1)
        margins = scores[np.arange(len(test_labels)), test_labels] - baselines
        observed += float(sample_weight @ (margins / (1 - priors)))
        predicted += float(sample_weight @ class_sizes[test_labels] ** _LEARNING_CURVE_EXPONENT)
    return max(observed / predicted, 0.01) if predicted else 1.0


def _balance_classes(scores: Floats, class_sizes: Ints, scale: float) -> Floats:
    """Equalize the expected genuine scores of all authors. One with no rows gets NaN."""
    sizes = np.where(class_sizes > 0, class_sizes, np.nan).astype(np.float32)
    priors = sizes / np.float32(class_sizes.sum())
    expected_scores = np.minimum(np.float32(scale) * sizes**_LEARNING_CURVE_EXPONENT, 1)
    totals = scores.sum(axis=1, keepdims=True)
    centred_priors = priors - np.float32(1 / np.count_nonzero(class_sizes))
    return (scores - totals * priors) / expected_scores + totals * centred_priors


def _solve_exactly(
    blocks: Sequence[FeatureBlock], targets: Floats, folds: Sequence[Fold], penalty: float
) -> tuple[list[Floats], list[Floats]]:
    row_count = len(targets)
    gram = np.zeros((blocks[0].samples.shape[0], row_count), dtype=np.float32)
    for samples, weight, known_gram in blocks:
        block_gram = compute_gram_matrix(samples, row_count) if known_gram is None else known_gram
        add_scaled_lower_triangle(block_gram, np.float32(weight), gram)
    gram[np.diag_indices(row_count)] += penalty
    inverse = invert_in_place(gram[:row_count])
    duals = np.ascontiguousarray((csr_array(targets.T) @ inverse).T)
    full_model_scores = gram[row_count:] @ duals
    fold_scores: list[Floats] = []
    for fold in folds:
        held_out = np.flatnonzero(~fold.train_mask)
        held_out_inverse = inverse[held_out]
        # The residuals of the held-out rows under the model that is trained on the other rows.
        residuals = invert_in_place(held_out_inverse.take(held_out, axis=1)) @ duals[held_out]
        is_chunk = fold.test_indices < row_count
        chunks, snippets = fold.test_indices[is_chunk], fold.test_indices[~is_chunk]
        chunk_scores = targets[chunks] - residuals[np.searchsorted(held_out, chunks)]
        corrections = np.linalg.multi_dot([gram[snippets], held_out_inverse.T, residuals])
        snippet_scores = full_model_scores[snippets - row_count] - corrections
        fold_scores.append(np.concatenate([chunk_scores, snippet_scores]))
    weights = [
        get_first_rows(block.samples, row_count).T @ (block.weight * duals) for block in blocks
    ]
    return weights, fold_scores


def _solve_by_descent(
    blocks: Sequence[FeatureBlock], targets: Floats, folds: Sequence[Fold], penalty: float
) -> tuple[list[Floats], list[Floats]]:
    """Solve all folds in the same epochs, as further columns of the targets."""
    scales, samples = [block.weight**0.5 for block in blocks], blocks[0].samples
    if len(blocks) > 1:
        scaled = [block.samples * scale for block, scale in zip(blocks, scales, strict=True)]
        samples = hstack(scaled, format="csr", dtype=np.float32)
    rows = get_first_rows(samples, len(targets))
    (row_count, author_count), model_count = targets.shape, 1 + len(folds)
    masks = np.column_stack([np.ones(row_count, dtype=bool), *(fold.train_mask for fold in folds)])
    width = author_count * model_count
    padded_width = -(-width // _SIMD_WIDTH) * _SIMD_WIDTH
    active, all_targets, duals = np.zeros((3, row_count, padded_width), np.float32)
    active[:, :width] = np.repeat(masks, author_count, axis=1)
    all_targets[:, :width] = np.tile(targets, model_count)
    weights, arrays = np.zeros((rows.shape[1], padded_width), np.float32), unpack_matrix(rows)
    rng = np.random.default_rng(0)  # any order that mixes the authors gives the same solution
    for _ in range(_MIN_EPOCHS if penalty >= _MIN_STRONG_PENALTY else _MAX_EPOCHS):
        order = rng.permutation(row_count)
        _run_epoch(arrays, order, all_targets, active, np.float32(penalty), duals, weights)
    full_weights, *fold_weights = np.split(weights[:, :width], model_count, axis=1)
    parts = np.split(
        full_weights, np.cumsum([block.samples.shape[1] for block in blocks[:-1]]).astype(int)
    )
    return [part * scale for part, scale in zip(parts, scales, strict=True)], [
        samples[fold.test_indices] @ model for model, fold in zip(fold_weights, folds, strict=True)
    ]


@fastmath_kernel
def _run_epoch(
    rows: SparseArrays,
    order: Array,
    targets: Array,
    active: Array,
    penalty: np.float32,
    duals: Array,
    weights: Array,
) -> None:
    offsets, indices, data = rows
    step = np.empty(weights.shape[1], dtype=np.float32)
    for row in order:
        columns, values = indices[offsets[row] : offsets[row + 1]], data[offsets[row] :]
        for j in range(len(step)):
            step[j] = targets[row, j] - penalty * duals[row, j]
        for i in range(0, len(columns) - 3, 4):  # unrolled, so that four cache misses overlap
            c0, c1, c2, c3 = columns[i], columns[i + 1], columns[i + 2], columns[i + 3]
            v0, v1, v2, v3 = values[i], values[i + 1], values[i + 2], values[i + 3]
            for j in range(len(step)):
                step[j] -= (
                    v0 * weights[c0, j]
                    + v1 * weights[c1, j]
                    + v2 * weights[c2, j]
                    + v3 * weights[c3, j]
                )
        for i in range(len(columns) // 4 * 4, len(columns)):
            for j in range(len(step)):
                step[j] -= values[i] * weights[columns[i], j]
        for j in range(len(step)):
            step[j] *= active[row, j] / (1 + penalty)
            duals[row, j] += step[j]
        for i in range(len(columns)):
            column, value = columns[i], values[i]
            for j in range(len(step)):
                weights[column, j] += value * step[j]
