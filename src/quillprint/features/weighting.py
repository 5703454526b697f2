"""A variant of TF-IDF in which stylistic n-grams weigh more than topical ones."""

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Counts
from quillprint.runtime.arrays import Array, Bools, Floats
from quillprint.runtime.kernels import kernel


def compute_feature_weights(
    counts: Counts,
    usable: Bools,
    *,
    idf_power: float,
    burstiness_power: float,
    max_features: int,
    min_document_frequency: int = 2,
) -> Floats:
    """Return each n-gram's weight: a power of its IDF, times a power of its dispersion.

    Topic words are bursty and stylistic ones are not. Dispersion is the number of rows that contain
    an n-gram, relative to the number that a Poisson distribution of its occurrences would give.
    Only the ``usable`` n-grams that occur in the most rows, up to a limit, get a weight above 0.
    """
    row_count, document_frequency = counts.matrix.shape[0], counts.document_frequency
    selected = np.flatnonzero(usable & (document_frequency >= min_document_frequency))
    if len(selected) > max_features:
        selected = selected[np.argsort(-document_frequency[selected], kind="stable")[:max_features]]
    observed, totals = document_frequency[selected], counts.totals[selected]
    dispersion = np.minimum(observed / (row_count * -np.expm1(-totals / row_count)), 1)
    idf = 1 + np.log((1 + row_count) / (1 + observed))
    weights = np.zeros(len(document_frequency), dtype=np.float32)
    weights[selected] = idf**idf_power * dispersion**burstiness_power
    return weights


def normalize_rows(
    counts: csr_array, feature_weights: Floats, count_power: float | None = None
) -> csr_array:
    """Return ``count ** count_power * weight`` in L2-normalized rows, without zero-weight columns.

    If ``count_power`` is ``None``, the first factor is ``1 + log(count)``.
    """
    # The reshape rejects the weights of a damaged model file before the kernel indexes them.
    weights = feature_weights.astype(np.float32).reshape(counts.shape[1])
    new_columns = np.cumsum(weights > 0, dtype=np.int32) - np.int32(1)
    all_counts = np.arange(1, counts.data.max(initial=0) + 1, dtype=np.float32)
    table = 1 + np.log(all_counts) if count_power is None else all_counts ** np.float32(count_power)
    values = np.empty(counts.nnz + 1, dtype=np.float32)
    columns, indptr = np.empty(len(values), dtype=np.int32), np.zeros_like(counts.indptr)
    source = counts.data, counts.indices, counts.indptr
    _fill_normalized_rows(source, table, weights, new_columns, (values, columns, indptr))
    shape = (counts.shape[0], np.count_nonzero(weights > 0))
    return csr_array((values[: indptr[-1]], columns[: indptr[-1]], indptr), shape=shape)


@kernel
def _fill_normalized_rows(
    source: tuple[Array, Array, Array],
    values_by_count: Array,
    weights: Array,
    new_columns: Array,
    output: tuple[Array, Array, Array],
) -> None:
    (counts, source_columns, source_indptr), (values, columns, indptr) = source, output
    entry_count = np.uint64(0)
    for row in range(len(indptr) - 1):
        first_entry, squared_norm = entry_count, 0.0
        for entry in range(np.uint64(source_indptr[row]), np.uint64(source_indptr[row + 1])):
            column = np.uint64(source_columns[entry])
            value = values_by_count[np.uint64(counts[entry] - 1)] * weights[column]
            values[entry_count], columns[entry_count] = value, new_columns[column]
            squared_norm += value * value
            entry_count += np.uint64(value > 0)
        norm = np.float32(np.sqrt(squared_norm))
        for entry in range(first_entry, entry_count):
            values[entry] /= norm
        indptr[row + 1] = entry_count
