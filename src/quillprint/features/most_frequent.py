"""The list of most frequent words (MFW), or other features, and their relative frequencies."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Bools, Floats, Ints


def cull_features(rows: csr_array | Floats, culling: float | None, excluded: Bools | None) -> Bools:
    """Return whether each column is not ``excluded``, and in at least ``culling`` % of rows."""
    document_frequency = (rows > 0).sum(axis=0)
    is_common = 100 * document_frequency >= max((culling or 0) * rows.shape[0], 1)
    return is_common if excluded is None else is_common & ~excluded


def select_most_frequent(
    counts: csr_array, allowed: Bools, size: int | None, get_names: Callable[[Ints], list[str]]
) -> Ints:
    """Return up to ``size`` of the ``allowed`` columns, the most frequent first.

    Ties are broken alphabetically, as in stylo. Without a ``size`` a tie cannot change the
    selection, so ``get_names`` is not called.
    """
    totals, columns = counts.sum(axis=0), np.flatnonzero(allowed)
    if size is None or not len(columns):
        return columns[np.argsort(-totals[columns], kind="stable")]
    min_total = np.sort(totals[columns])[-min(size, len(columns))]
    columns = columns[totals[columns] >= min_total]
    sort_keys = (-totals[columns]).tolist(), get_names(columns), columns.tolist()
    ranked = sorted(zip(*sort_keys, strict=True))
    return np.array([column for _, _, column in ranked[:size]])


def compute_percentages(counts: csr_array, columns: Ints) -> csr_array:
    """Return the counts of ``columns`` as percentages of each row's total over all columns."""
    percentages = counts[:, columns].astype(float)
    percentages.data *= 100 / np.repeat(counts.sum(axis=1), np.diff(percentages.indptr))
    return percentages
