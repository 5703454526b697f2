"""The terms of the *similarity index*, which should be high for a segment that one author wrote."""

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Floats, compute_row_indices

_MIN_SIDE_SENTENCES = 5  # on each side of a sudden change


def compute_sentence_similarities(counts: csr_array, segment_length: int) -> Floats:
    """Return, for two sentences of a segment, their shared count / the product of their totals.

    The shape is (n_segments, segment_length, segment_length). The diagonal is NaN, and so is the
    padding of the last segment.
    """
    sentence_count, feature_count = counts.shape
    rows = compute_row_indices(counts.indptr)
    # Each segment gets its own columns, so that the products below are block diagonal.
    keys = (rows // segment_length).astype(np.int64) * feature_count + counts.indices
    columns = np.unique(keys, return_inverse=True)[1]
    scales = 1 / np.maximum(counts.sum(axis=1), 1)
    padded_count = -(-sentence_count // segment_length) * segment_length
    similarities = np.zeros((padded_count, segment_length))
    for level in range(int(counts.data.max(initial=0))):  # min(a, b) levels are below both
        mask = counts.data > level
        presence = csr_array((scales[rows[mask]], (rows[mask], columns[mask])))
        products = (presence @ presence.T).tocoo()
        similarities[products.row, products.col % segment_length] += products.data
    similarities[sentence_count:] = np.nan
    similarities = similarities.reshape(-1, segment_length, segment_length)
    is_missing = np.isnan(similarities.transpose(0, 2, 1)) | np.eye(segment_length, dtype=bool)
    return np.where(is_missing, np.nan, similarities)


def compute_overall_term(similarities: Floats) -> Floats:
    """Return each segment's sum of ``similarities`` over its pairs of sentences."""
    return np.asarray(np.nansum(similarities, axis=(1, 2)) / 2)


def compute_sudden_change_term(similarities: Floats) -> Floats:
    """Return each segment's lowest ratio of the similarity across a split to that within its sides.

    It is near 1 for a uniform segment, and lower if the sentences change at one position.
    """
    length = similarities.shape[1]
    splits = np.arange(_MIN_SIDE_SENTENCES, length - _MIN_SIDE_SENTENCES + 1)
    is_left = np.arange(length) < splits[:, None]
    is_across = (is_left[:, :, None] != is_left[:, None, :]).reshape(len(splits), -1)
    values = similarities.reshape(len(similarities), -1)
    across, within = (
        (np.nan_to_num(values) @ mask.T + 1e-9) / (1.0 * np.isfinite(values) @ mask.T + 1e-9)
        for mask in (is_across, ~is_across)
    )
    return np.asarray(np.minimum(across / within, 1).min(axis=1))
