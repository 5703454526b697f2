"""Distances between sparse event counts. Each returns an (n_questioned, n_known) array.

``p`` is an event's relative frequency in a questioned text, and ``q`` that in a known text. Every
formula is rearranged into a sum over the events that both texts have, plus terms of one text alone,
so the cost grows with the overlap and not with the vocabulary.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array

from quillprint.features.counting import hash_ngrams
from quillprint.runtime.arrays import (
    Array,
    Floats,
    Ints,
    compute_offsets,
    compute_row_indices,
    split_into_batches,
)
from quillprint.runtime.kernels import kernel
from quillprint.runtime.parallel import parallel_map
from quillprint.scoring.registry import SCORERS

_JEFFREYS_PSEUDOCOUNT, _LAPLACE_PSEUDOCOUNT = 0.5, 1.0
_SHARED_EVENTS_PER_BATCH = 1 << 18  # fits the processor's cache


@dataclass(frozen=True)
class Profiles:
    """Counts (n_texts, n_events), with cached statistics of each text and event."""

    counts: csr_array

    def __len__(self) -> int:
        return int(self.counts.shape[0])

    @cached_property
    def totals(self) -> Floats:
        return np.diff(compute_offsets(self.counts.data)[self.counts.indptr]).astype(np.float64)

    @cached_property
    def type_counts(self) -> Ints:
        return np.diff(self.counts.indptr)

    @cached_property
    def probability_mass(self) -> Floats:
        """The sum of each text's relative frequencies: 1, or 0 if it has no events."""
        return np.minimum(self.totals, 1)

    @cached_property
    def squared_norms(self) -> Floats:
        return self.sum_terms(np.square)

    @cached_property
    def csc_counts(self) -> csc_array:
        return self.counts.tocsc()

    @cached_property
    def sorted_counts(self) -> csr_array:
        return self.counts if self.counts.has_sorted_indices else self.counts.sorted_indices()

    @cached_property
    def document_frequency(self) -> Ints:
        """How many texts have each event. A final 0 stands for all columns past the last."""
        return np.append(np.diff(self.csc_counts.indptr), np.int32(0))

    @cached_property
    def vocabulary_size(self) -> int:
        """The number of events that any of the texts has."""
        return int(np.count_nonzero(self.document_frequency))

    def sum_terms(self, term: Callable[[Floats], Floats]) -> Floats:
        """Return each text's sum of ``term(relative_frequency)`` over its events."""
        rows = compute_row_indices(self.counts.indptr)
        values = term(self.counts.data / self.totals[rows])
        return np.bincount(rows, values, len(self)).astype(np.float64)


@dataclass(frozen=True)
class Comparison:
    """All pairs of a questioned and a known text. ``questioned`` may have more columns."""

    questioned: Profiles
    known: Profiles
    seed: int = 0

    @cached_property
    def known_document_frequency(self) -> Ints:
        """For each stored count of ``questioned``, how many known texts have its event."""
        return self.known.document_frequency.take(self.questioned.counts.indices, mode="clip")

    @cached_property
    def _shared_events(self) -> tuple[Ints, Floats, Floats]:
        """The flat pair index, ``p`` and ``q`` of every event that a pair shares."""
        size = int(self.known_document_frequency.sum())
        outputs = np.empty(size, dtype=np.int64), np.empty(size), np.empty(size)
        matrices = _unpack_matrix(self.questioned.counts), _unpack_matrix(self.known.csc_counts)
        _gather_shared_events(*matrices, self.questioned.totals, self.known.totals, *outputs)
        return outputs

    @cached_property
    def shared_type_counts(self) -> Floats:
        return self._sum_by_pair(None)

    @cached_property
    def minimum_sums(self) -> Floats:
        return self.sum_shared_terms(np.minimum)

    @cached_property
    def dot_products(self) -> Floats:
        return self.sum_shared_terms(np.multiply)

    def sum_shared_terms(self, term: Callable[[Floats, Floats], Floats]) -> Floats:
        """Return each pair's sum of ``term(p, q)`` over the events that both texts have."""
        return self._sum_by_pair(term(*self._shared_events[1:]))

    def add_statistics(self, get_statistic: Callable[[Profiles], Array]) -> Floats:
        """Return each pair's sum of the two texts' statistics."""
        statistics = get_statistic(self.questioned), get_statistic(self.known)
        return np.add.outer(*statistics, dtype=np.float64)

    def sum_log_counts(self, pseudocount: float) -> Floats:
        """Return each pair's sum of p ln(1 + c / pseudocount), for the known text's counts c."""
        pair_indices, p, q = self._shared_events
        scales = np.tile(self.known.totals / pseudocount, len(self.questioned))
        return self._sum_by_pair(p * np.log(1 + q * scales[pair_indices]))

    def count_unseen_events(self) -> tuple[Floats, Floats]:
        """Return the type count and mass (n_questioned, 1) of events that no known text has."""
        counts, is_unseen = self.questioned.counts, self.known_document_frequency == 0
        type_counts = np.diff(compute_offsets(is_unseen)[counts.indptr])
        totals = np.diff(compute_offsets(counts.data * is_unseen)[counts.indptr])
        return type_counts[:, None], (totals / np.maximum(self.questioned.totals, 1))[:, None]

    def _sum_by_pair(self, values: Floats | None) -> Floats:
        shape = len(self.questioned), len(self.known)
        sums = np.bincount(self._shared_events[0], values, shape[0] * shape[1])
        return sums.reshape(shape).astype(np.float64)


def compute_event_distances(
    names: Sequence[str], questioned: csr_array, known: Profiles, seed: int
) -> Floats:
    """Return the named registry distances, with shape (n_names, n_questioned, n_known)."""
    functions = [SCORERS[name].load_function("event_distance") for name in names]
    costs = Comparison(Profiles(questioned), known).known_document_frequency + 1
    batches = split_into_batches(
        compute_offsets(costs)[questioned.indptr], _SHARED_EVENTS_PER_BATCH
    )

    def compare_batch(batch: tuple[int, int]) -> Floats:
        comparison = Comparison(Profiles(questioned[slice(*batch)]), known, seed)
        return np.stack([function(comparison) for function in functions])

    # The first batch fills the cached properties of `known`, before other threads read them.
    distances = np.concatenate(
        [compare_batch(batches[0]), *parallel_map(compare_batch, batches[1:])], axis=1
    )
    has_events = known.probability_mass > 0
    if has_events.any() and not has_events.all():
        # Under several formulas, a known text with no events would be the nearest to every text.
        maxima = distances.max(axis=2, keepdims=True)
        distances = np.where(has_events, distances, np.nextafter(maxima, np.inf))
    return distances


def compute_author_distances(
    names: Sequence[str], questioned: csr_array, known: Profiles, author_starts: Ints, seed: int
) -> Floats:
    """Return the distances (n_names, n_questioned, n_authors) to each author's nearest text.

    ``known`` is sorted by author, and each author's rows begin at one of ``author_starts``.
    """
    distances = compute_event_distances(names, questioned, known, seed)
    return np.minimum.reduceat(distances, author_starts, axis=2)


def compute_manhattan(comparison: Comparison) -> Floats:
    """Return the sum of |p - q|."""
    masses = comparison.add_statistics(lambda profiles: profiles.probability_mass)
    return np.maximum(masses - 2 * comparison.minimum_sums, 0)


def compute_total_variation(comparison: Comparison) -> Floats:
    """Return half the Manhattan distance, which is what JGAAP calls "KS"."""
    return compute_manhattan(comparison) / 2


def compute_histogram(comparison: Comparison) -> Floats:
    """Return the sum of (p - q)²."""
    squared_norms = comparison.add_statistics(lambda profiles: profiles.squared_norms)
    return np.maximum(squared_norms - 2 * comparison.dot_products, 0)


def compute_cosine(comparison: Comparison) -> Floats:
    """Return 1 - the cosine similarity of p and q."""
    norms = np.sqrt(np.outer(comparison.questioned.squared_norms, comparison.known.squared_norms))
    return np.maximum(1 - comparison.dot_products / np.where(norms > 0, norms, 1), 0)


def compute_jaccard(comparison: Comparison) -> Floats:
    """Return the Jaccard distance between the two sets of events."""
    type_counts = comparison.add_statistics(lambda profiles: profiles.type_counts)
    union_sizes = type_counts - comparison.shared_type_counts
    return 1 - comparison.shared_type_counts / np.maximum(union_sizes, 1)


def compute_canberra(comparison: Comparison) -> Floats:
    """Return the sum of |p - q| / (p + q), to which an event of only one text adds 1."""
    type_counts = comparison.add_statistics(lambda profiles: profiles.type_counts)
    unshared_counts = type_counts - 2 * comparison.shared_type_counts
    return unshared_counts + comparison.sum_shared_terms(lambda p, q: np.abs(p - q) / (p + q))


def compute_kullback_leibler(comparison: Comparison) -> Floats:
    """Return the sum of p ln(p / q).

    It would be infinite for most pairs, so q is smoothed by half a count for each event that this
    questioned text or any known text has.
    """
    questioned, known, pseudocount = comparison.questioned, comparison.known, _JEFFREYS_PSEUDOCOUNT
    event_counts = np.maximum(known.vocabulary_size + comparison.count_unseen_events()[0], 1)
    unseen_log_q = np.log(pseudocount / (known.totals + pseudocount * event_counts))
    return (
        questioned.sum_terms(lambda p: p * np.log(p))[:, None]
        - questioned.probability_mass[:, None] * unseen_log_q
        - comparison.sum_log_counts(pseudocount)
    )


def compute_jgaap_kullback_leibler(comparison: Comparison) -> Floats:
    """Return JGAAP's variant: the absolute sum over shared events, and so 0 if there are none."""
    return np.abs(comparison.sum_shared_terms(lambda p, q: p * np.log(p / q)))


def compute_negative_log_likelihood(comparison: Comparison) -> Floats:
    """Return multinomial naive Bayes's negative log-likelihood per event, with Laplace smoothing.

    As in the textbook model, an event that no known text has is ignored.
    """
    known, pseudocount = comparison.known, _LAPLACE_PSEUDOCOUNT
    denominators = known.totals + pseudocount * max(known.vocabulary_size, 1)
    unseen_mass = comparison.count_unseen_events()[1]
    seen_mass = comparison.questioned.probability_mass[:, None] - unseen_mass
    return -seen_mass * np.log(pseudocount / denominators) - comparison.sum_log_counts(pseudocount)


def compute_kolmogorov_smirnov(comparison: Comparison) -> Floats:
    """Return the maximum difference of the two cumulative distributions, in column order."""
    questioned, known = comparison.questioned, comparison.known
    distances = np.empty((len(questioned), len(known)))
    matrices = _unpack_matrix(questioned.sorted_counts), _unpack_matrix(known.sorted_counts)
    totals = np.maximum(questioned.totals, 1), np.maximum(known.totals, 1)
    _fill_kolmogorov_smirnov(*matrices, *totals, distances)
    one_is_empty = np.not_equal.outer(questioned.probability_mass, known.probability_mass)
    return np.maximum(distances, one_is_empty)


def draw_random_distances(comparison: Comparison) -> Floats:
    """Return uniform random distances, seeded by ``comparison.seed`` and each text's counts."""
    counts, known_width = comparison.questioned.counts, comparison.known.counts.shape[1]
    columns = np.minimum(counts.indices, known_width).astype(np.int64)
    hashes = hash_ngrams(columns << 32 | counts.data.astype(np.int64), 1)
    seeds = (
        [comparison.seed, int(hashes[start:stop].sum())] for start, stop in pairwise(counts.indptr)
    )
    draws = [np.random.default_rng(seed).random(len(comparison.known)) for seed in seeds]
    return np.reshape(draws, (len(comparison.questioned), len(comparison.known)))


def _unpack_matrix(matrix: csr_array | csc_array) -> tuple[Array, Array, Array]:
    """Return ``indptr``, ``indices`` and ``data`` as int32, so that a kernel compiles once."""
    offsets, indices, counts = (
        np.require(array, np.int32, ["C", "W"])
        for array in (matrix.indptr, matrix.indices, matrix.data)
    )
    return offsets, indices, counts


@kernel
def _gather_shared_events(
    questioned_csr: tuple[Array, Array, Array],
    known_csc: tuple[Array, Array, Array],
    totals: Array,
    known_totals: Array,
    pair_indices: Array,
    p: Array,
    q: Array,
) -> None:
    offsets, events, counts = questioned_csr
    known_offsets, known_rows, known_counts = known_csc
    size = 0
    for row in range(len(totals)):
        for entry in range(offsets[row], offsets[row + 1]):
            event = events[entry]
            if event < len(known_offsets) - 1:
                frequency = counts[entry] / totals[row]
                for known_entry in range(known_offsets[event], known_offsets[event + 1]):
                    known_row = known_rows[known_entry]
                    pair_indices[size], p[size] = row * len(known_totals) + known_row, frequency
                    q[size] = known_counts[known_entry] / known_totals[known_row]
                    size += 1


@kernel
def _fill_kolmogorov_smirnov(
    questioned_csr: tuple[Array, Array, Array],
    known_csr: tuple[Array, Array, Array],
    totals: Array,
    known_totals: Array,
    distances: Array,
) -> None:
    offsets, events, counts = questioned_csr
    known_offsets, known_events, known_counts = known_csr
    for row in range(len(totals)):
        for known_row in range(len(known_totals)):
            entry, known_entry = offsets[row], known_offsets[known_row]
            total, known_total = np.int64(totals[row]), np.int64(known_totals[known_row])
            difference = maximum = 0  # integers, scaled by both totals, so that sums are exact
            # Once either row is exhausted, the difference only shrinks.
            while entry < offsets[row + 1] and known_entry < known_offsets[known_row + 1]:
                step = events[entry] <= known_events[known_entry]
                known_step = known_events[known_entry] <= events[entry]
                difference += step * counts[entry] * known_total
                difference -= known_step * known_counts[known_entry] * total
                entry, known_entry = entry + step, known_entry + known_step
                maximum = max(maximum, abs(difference))
            distances[row, known_row] = maximum / (known_total * total)
