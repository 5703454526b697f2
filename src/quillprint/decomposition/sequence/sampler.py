"""Sample the labels of a short document by Markov chain Monte Carlo, under a gamma-Poisson model.

A move starts at a random row and swaps two labels row by row in one direction. Its length is drawn
in proportion to the probability of the resulting labels. One move can therefore shift a change
point, start a new run or relabel a whole run.
"""

from functools import partial
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, softmax
lazy from scipy.optimize import linear_sum_assignment

from quillprint.decomposition.sequence.gamma_poisson import GammaPoissonModel
from quillprint.runtime.arrays import Array, Floats, compute_offsets, compute_row_indices
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.runtime.parallel import parallel_map

_CHAIN_COUNT, _MOVES_PER_ROW, _MAX_MOVE_LENGTH = 4, 4, 60
_EXPOSURE_BINS = np.geomspace(100, 3e5, 12)  # with rounded exposures, a move takes few logarithms
_SIZE_CONCENTRATION = 15.0  # of the Dirichlet prior on the clusters' fractions of the words
_INITIAL_TEMPERATURE = 3.0
_MAX_SCORE_DROP = 16.0  # a move is not extended once its score has fallen this far
_RUN_START_PROBABILITY = 0.6  # that a move starts at the edge of a run
_CHAIN_TEMPERATURE = 2.0  # of the softmax that weights the chains by their scores
_MAX_BRUTE_FORCE_CLUSTERS = 5  # trying every permutation is faster than importing the solver
_MAX_SERIAL_ROWS = 100  # such chains finish before threads could start


class _Tables(NamedTuple):
    """The model in the form that the kernels read. A bin holds the features of one exposure."""

    indptr: Array  # these three are a CSR matrix of the counts
    indices: Array
    counts: Array
    score_offsets: Array  # feature ``f`` with count ``n`` scores ``scores[score_offsets[f] + n]``
    scores: Array
    row_sums: Array  # each row's weighted count in each bin, and lastly its word count
    bin_shapes: Array  # the weighted sum of each bin's gamma shapes
    bin_weights: Array


class _State(NamedTuple):
    labels: Array
    score_indices: Array  # into ``_Tables.scores`` (n_clusters, n_features)
    cluster_sums: Array  # of ``_Tables.row_sums``


def sample_posteriors(
    model: GammaPoissonModel, change_priors: Floats, cluster_count: int, rng: np.random.Generator
) -> Floats:
    """Return posteriors (n_rows, n_clusters), given the prior of a change before each row."""
    change_costs = np.log((1 - change_priors) * (cluster_count - 1) / change_priors)
    run_chain = partial(_sample_chain, _build_tables(model), change_costs, cluster_count)
    map_chains = map if len(change_costs) <= _MAX_SERIAL_ROWS else parallel_map
    scores, chains = zip(*map_chains(run_chain, rng.spawn(_CHAIN_COUNT)), strict=True)
    aligned = [_align_clusters(chain, chains[int(np.argmax(scores))]) for chain in chains]
    return np.tensordot(softmax(np.array(scores) / _CHAIN_TEMPERATURE), aligned, 1)


def _align_clusters(posteriors: Floats, reference: Floats) -> Floats:
    """Permute the columns of ``posteriors`` to agree best with those of ``reference``."""
    overlap, clusters = reference.T @ posteriors, range(posteriors.shape[1])
    if len(clusters) > _MAX_BRUTE_FORCE_CLUSTERS:
        return posteriors[:, linear_sum_assignment(overlap, maximize=True)[1]]
    best_order = max(permutations(clusters), key=lambda order: overlap[clusters, order].sum())
    return posteriors[:, best_order]


def _build_tables(model: GammaPoissonModel) -> _Tables:
    bins = np.abs(np.log(model.exposures[:, None] / _EXPOSURE_BINS)).argmin(axis=1)
    bin_weights = np.eye(len(_EXPOSURE_BINS))[bins] * model.weights[:, None]
    # The shapes are rescaled with the exposures, so that rounding changes no expected rate.
    shapes = model.shapes * _EXPOSURE_BINS[bins] / model.exposures
    offsets = compute_offsets(model.counts.sum(axis=0) + 1)
    features = compute_row_indices(offsets)
    scaled_counts = (np.arange(offsets[-1]) - offsets[features]) * model.count_scales[features]
    repeated = csr_array(model.counts.multiply(np.diff(offsets) > 2))
    repeated.eliminate_zeros()  # a single occurrence has the same score in every cluster
    bin_counts = model.counts @ (bin_weights * model.count_scales[:, None])
    return _Tables(
        repeated.indptr.astype(np.int64),
        repeated.indices.astype(np.int64),
        repeated.data.astype(np.int64),
        offsets[:-1],
        model.weights[features] * gammaln(shapes[features] + scaled_counts),
        np.column_stack([bin_counts, model.word_counts]),
        shapes @ bin_weights,
        bin_weights.sum(axis=0),
    )


def _sample_chain(
    tables: _Tables, change_costs: Floats, cluster_count: int, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return the mean score and the posteriors of one chain."""
    row_count, run_count = len(change_costs), 4 * cluster_count
    runs = np.arange(row_count) * run_count // row_count
    state = _State(
        rng.permutation(run_count)[runs] % cluster_count,
        np.tile(tables.score_offsets, (cluster_count, 1)),
        np.zeros((cluster_count, len(_EXPOSURE_BINS) + 1)),
    )
    label_counts = np.zeros((row_count, cluster_count))
    uniforms = rng.random((_MOVES_PER_ROW * max(row_count, 50) * (cluster_count - 1), 5))
    score = _run_moves(tables, change_costs, state, uniforms, label_counts)
    return score, label_counts / label_counts[0].sum()


@kernel
def _run_moves(
    tables: _Tables, costs: Array, state: _State, uniforms: Array, label_counts: Array
) -> float:
    """Anneal during burn-in, then add the samples to ``label_counts``. Return their mean score."""
    (row_count, cluster_count), labels, score = label_counts.shape, state.labels, 0.0
    for row in range(row_count):
        score += _add_row(tables, state, row, labels[row], 1)
        score -= costs[row] if row and labels[row] != labels[row - 1] else 0.0
    # By move length: the score without the size terms, and with them.
    partial_scores, scores = np.zeros(_MAX_MOVE_LENGTH + 1), np.zeros(_MAX_MOVE_LENGTH + 1)
    burn_in, mean_score = len(uniforms) // 2, 0.0
    for move in range(len(uniforms)):
        draws = uniforms[move]
        start, step = int(draws[0] * row_count), 1 if draws[1] < 0.5 else -1
        from_edge = draws[2] < _RUN_START_PROBABILITY
        while from_edge and 0 <= start - step < row_count and labels[start - step] == labels[start]:
            start -= step
        first = labels[start]
        second = (first + 1 + int(draws[3] * (cluster_count - 1))) % cluster_count
        max_length = min(_MAX_MOVE_LENGTH, row_count - start if step > 0 else start + 1)
        temperature = 1 + (_INITIAL_TEMPERATURE - 1) * max(1 - move / burn_in, 0.0)
        for length in range(max_length + 1):
            if length:
                row = start + step * (length - 1)
                score += _swap_label(tables, costs, state, row, first, second)
            partial_scores[length] = score
            scores[length] = score + _compute_size_terms(tables, state.cluster_sums)
            if scores[length] < scores[0] - _MAX_SCORE_DROP * temperature:
                max_length = length
                break
        accepted_length = _sample_softmax(scores, max_length + 1, temperature, draws[4])
        for length in range(max_length, accepted_length, -1):
            _swap_label(tables, costs, state, start + step * (length - 1), first, second)
        score = partial_scores[accepted_length]
        if move >= burn_in:
            mean_score += scores[accepted_length] / (len(uniforms) - burn_in)
        if move >= burn_in and (move - burn_in) % (1 + row_count // 20) == 0:
            for row in range(row_count):
                label_counts[row, labels[row]] += 1
    return mean_score


@kernel
def _sample_softmax(scores: Array, count: int, temperature: float, uniform: float) -> int:
    """Return an index below ``count``, drawn from the softmax of ``scores / temperature``."""
    maximum, total = scores[0], 0.0
    for index in range(count):
        maximum = max(maximum, scores[index])
    for index in range(count):
        total += np.exp((scores[index] - maximum) / temperature)
    for index in range(count):
        uniform -= np.exp((scores[index] - maximum) / temperature) / total
        if uniform <= 0:
            return index
    return count - 1


@kernel
def _swap_label(
    tables: _Tables, costs: Array, state: _State, row: int, first: int, second: int
) -> float:
    """Swap ``first`` and ``second`` in ``row``. Return the change of score, without size terms."""
    labels = state.labels
    old = labels[row]
    if old != first and old != second:
        return 0.0
    new = first + second - old
    gain = _add_row(tables, state, row, old, -1) + _add_row(tables, state, row, new, 1)
    if row:
        gain += costs[row] * (int(labels[row - 1] == new) - int(labels[row - 1] == old))
    if row + 1 < len(labels):
        gain += costs[row + 1] * (int(labels[row + 1] == new) - int(labels[row + 1] == old))
    labels[row] = new
    return gain


@inline_kernel
def _add_row(tables: _Tables, state: _State, row: int, cluster: int, sign: int) -> float:
    """Add ``row`` to ``cluster``, or remove it if ``sign`` is -1. Return the change of score."""
    indptr, indices, counts, _, scores, row_sums, _, _ = tables
    _, score_indices, cluster_sums = state
    gain = 0.0
    for entry in range(indptr[row], indptr[row + 1]):
        index = score_indices[cluster, indices[entry]]
        gain += scores[index + sign * counts[entry]] - scores[index]
        score_indices[cluster, indices[entry]] = index + sign * counts[entry]
    for column in range(cluster_sums.shape[1]):
        cluster_sums[cluster, column] += sign * row_sums[row, column]
    return gain


@kernel
def _compute_size_terms(tables: _Tables, cluster_sums: Array) -> float:
    """Return the part of the score that depends on each cluster's word count.

    The marginal likelihood penalizes each cluster's parameters, and an empty cluster's least. The
    number of clusters is fixed here, so the expected penalty is added back.
    """
    total = 0.0
    for cluster in range(len(cluster_sums)):
        word_count = cluster_sums[cluster, -1]
        total += _SIZE_CONCENTRATION * np.log(word_count + 1)
        for index in range(len(_EXPOSURE_BINS)):
            exposure = _EXPOSURE_BINS[index] + word_count
            log_exposure = np.log(exposure)
            total -= (tables.bin_shapes[index] + cluster_sums[cluster, index]) * log_exposure
            total += tables.bin_weights[index] * (log_exposure - word_count / exposure) / 2
    return total
