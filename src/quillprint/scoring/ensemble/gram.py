"""The Gram matrix of sparse rows, and its inverse.

SciPy's BLAS and LAPACK wrappers hold the GIL, so views that used them could not train in parallel.
NumPy's matrix product and the kernels release it.
"""

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import Array, Floats
from quillprint.runtime.kernels import fastmath_kernel, kernel

_MIN_DENSE_FRACTION = 0.14  # a column that is non-zero in more of the rows is faster when dense
_TILE_COLUMNS, _BLOCK_ROWS = 64, 192  # sizes that fit the processor's cache

type SparseArrays = tuple[Array, Array, Array]


def compute_gram_matrix(rows: csr_array, train_count: int) -> Floats:
    """Return ``rows @ rows[:train_count].T``. Only the lower triangle is valid."""
    frequency = np.bincount(get_first_rows(rows, train_count).indices, minlength=rows.shape[1])
    is_common = frequency > _MIN_DENSE_FRACTION * train_count
    common, rare = rows[:, np.flatnonzero(is_common)], rows[:, np.flatnonzero(~is_common)]
    dense = get_first_rows(common, train_count).toarray()
    gram = np.zeros((rows.shape[0], train_count), dtype=np.float32)
    for start in range(0, train_count, 2 * _BLOCK_ROWS):
        stop = min(start + 2 * _BLOCK_ROWS, train_count)
        np.matmul(dense[start:stop], dense[:stop].T, out=gram[start:stop, :stop])
    test_rows = unpack_matrix(common[train_count:])
    tile = np.zeros((dense.shape[1], _TILE_COLUMNS), dtype=np.float32)
    for start in range(0, train_count, _TILE_COLUMNS):
        width = min(_TILE_COLUMNS, train_count - start)
        tile[:, :width] = dense[start : start + width].T
        gram[train_count:, start : start + width] = _multiply_tile(test_rows, tile)[:, :width]
    train_columns = unpack_matrix(get_first_rows(rare, train_count).tocsc())
    _add_sparse_products(unpack_matrix(rare), train_columns, gram)
    return gram


def get_first_rows(matrix: csr_array, count: int) -> csr_array:
    """Return ``matrix[:count]`` without copying."""
    arrays = matrix.data, matrix.indices, matrix.indptr[: count + 1]
    return csr_array(arrays, shape=(count, matrix.shape[1]))


def invert_in_place(matrix: Floats) -> Floats:
    """Invert a positive definite matrix, given its lower triangle, by block Gauss-Jordan."""
    size = min(_TILE_COLUMNS + len(matrix) // 512 * 32, _BLOCK_ROWS)
    blocks = [slice(start, start + size) for start in range(0, len(matrix), size)]
    for pivot in blocks:
        diagonal = np.tril(matrix[pivot, pivot])
        column = np.concatenate([matrix[pivot, : pivot.start].T, matrix[pivot.start :, pivot]])
        column[pivot] = -np.eye(len(diagonal))
        multipliers = column @ np.linalg.inv(diagonal + np.tril(diagonal, -1).T)
        matrix[pivot], matrix[:, pivot] = 0, 0
        for rows in blocks:
            matrix[rows, : rows.stop] -= multipliers[rows] @ column[: rows.stop].T
    _mirror_lower_triangle(matrix)
    return np.negative(matrix, out=matrix)


def unpack_matrix(matrix: csr_array) -> SparseArrays:
    """Return ``indptr``, ``indices`` and ``data``, with the unsigned types that kernels take."""
    return matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32), matrix.data


@kernel
def add_scaled_lower_triangle(source: Array, scale: np.float32, target: Array) -> None:
    """Add ``scale * source`` to ``target``, on and below the diagonal."""
    for row in range(len(target)):
        for column in range(min(row + 1, target.shape[1])):
            target[row, column] += scale * source[row, column]


@fastmath_kernel
def _multiply_tile(rows: SparseArrays, tile: Array) -> Array:
    offsets, indices, data = rows
    product = np.zeros((len(offsets) - 1, tile.shape[1]), dtype=np.float32)
    for row in range(len(product)):
        columns, values = indices[offsets[row] : offsets[row + 1]], data[offsets[row] :]
        for i in range(0, len(columns) - 3, 4):  # unrolled four times
            c0, c1, c2, c3 = columns[i], columns[i + 1], columns[i + 2], columns[i + 3]
            v0, v1, v2, v3 = values[i], values[i + 1], values[i + 2], values[i + 3]
            for j in range(tile.shape[1]):
                product[row, j] += (
                    v0 * tile[c0, j] + v1 * tile[c1, j] + v2 * tile[c2, j] + v3 * tile[c3, j]
                )
        for i in range(len(columns) // 4 * 4, len(columns)):
            for j in range(tile.shape[1]):
                product[row, j] += values[i] * tile[columns[i], j]
    return product


@kernel
def _add_sparse_products(rows: SparseArrays, columns: SparseArrays, gram: Array) -> None:
    row_offsets, row_columns, row_values = rows
    column_offsets, column_rows, column_values = columns
    column_stops = column_offsets[:-1].copy()  # each column's entries up to the current row
    for row in range(len(gram)):
        sums = gram[row]
        for entry in range(row_offsets[row], row_offsets[row + 1]):
            column, value = row_columns[entry], row_values[entry]
            column_stops[column] += np.uint64(row < len(sums))
            for column_entry in range(column_offsets[column], column_stops[column]):
                sums[column_rows[column_entry]] += value * column_values[column_entry]


@kernel
def _mirror_lower_triangle(matrix: Array) -> None:
    for start in range(0, len(matrix), 32):  # in tiles that fit the processor's cache
        for row in range(start, len(matrix)):
            for column in range(start, min(start + 32, row)):
                matrix[column, row] = matrix[row, column]
