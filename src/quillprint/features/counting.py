"""The counting engine: the n-grams of any stream of integers, as a sparse matrix.

An n-gram is identified by a 64-bit hash of its symbols, its *key*, so no Python object is created
for one. Columns are in order of first occurrence, whatever the number of threads. Saved models
hold these keys, so the hash must never change. Kernels index with unsigned integers, which spares
Numba the check for negative indices.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from quillprint.runtime.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_offsets,
    split_into_batches,
)
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.runtime.parallel import get_job_count, parallel_map

Orders = tuple[int, int]  # the lowest and the highest n-gram order

_BLOCK_SIZE = 1 << 11  # positions hashed at a time, so that their keys stay in the CPU cache
_MIN_SHARD_SIZE, _MAX_SHARD_SIZE = 1 << 17, 1 << 24  # n-grams per task
_HASH_MULTIPLIER, _HASH_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
_HASH_SEED = np.uint64(0x243F6A8885A308D3)
_MAX_SPARSE_TABLE_CAPACITY = 1 << 13
_NOT_FOUND, _ONE = -1, np.uint64(1)
# A literal 0 would make Numba compile each kernel that it reaches a second time.
_ZERO = cast(int, np.int64(0))


@dataclass(frozen=True)
class Stream:
    """Concatenated rows of symbols: row ``i`` is ``symbols[offsets[i]:offsets[i + 1]]``."""

    symbols: Ints
    offsets: Ints

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def slice_rows(self, start: int, stop: int) -> Stream:
        """Return the rows ``start:stop``."""
        offsets = self.offsets[start : stop + 1]
        return Stream(self.symbols[offsets[0] : offsets[-1]], offsets - offsets[0])


@dataclass(frozen=True)
class Vocabulary:
    """A fixed set of n-grams: column ``i`` counts the one whose key is ``keys[i]``."""

    keys: Hashes
    orders: Orders

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _hash_table(self) -> Array:
        # Most lookups in a small vocabulary miss, and a low load factor ends them at once.
        capacity = max(len(self), min(4 * len(self), _MAX_SPARSE_TABLE_CAPACITY))
        return _build_hash_table(_to_uint64(self.keys), capacity)

    def count(self, stream: Stream) -> csr_array:
        """Return the counts of these n-grams in ``stream`` (n_rows, n_keys)."""
        count_shard = partial(_count_shard, self.orders, self._hash_table)
        parts = list(parallel_map(count_shard, _split_into_shards(stream, self.orders)))
        return _stack_shards(parts, len(self))

    def find(self, keys: Hashes) -> Ints:
        """Return the column of each of ``keys``, or -1."""
        columns = np.empty(len(keys), dtype=np.int32)
        _look_up_keys(self._hash_table, keys, columns, _NOT_FOUND)
        return columns


@dataclass(frozen=True)
class Counts:
    """The counts of every n-gram of a stream, as a ``matrix`` (n_rows, n_ngrams).

    Column ``i`` has ``ngram_orders[i]`` symbols, and first occurs at ``first_positions[i]``.
    """

    matrix: csr_array
    vocabulary: Vocabulary
    first_positions: Ints
    ngram_orders: Ints

    @property
    def totals(self) -> Ints:
        """The total count of each n-gram."""
        return self._summarize_columns()[0]

    @property
    def document_frequency(self) -> Ints:
        """The number of rows that contain each n-gram."""
        return self._summarize_columns()[1]

    def sum_by_group(self, groups: Ints) -> csr_array:
        """Return the sum of each group's rows, where ``groups`` gives each row's group index."""
        return sum_rows(self.matrix, groups, int(groups.max()) + 1)

    def select(self, columns: Ints) -> Counts:
        """Return only ``columns``, in that order."""
        return Counts(
            self.matrix[:, columns],
            Vocabulary(self.vocabulary.keys[columns], self.vocabulary.orders),
            self.first_positions[columns],
            self.ngram_orders[columns],
        )

    def _summarize_columns(self) -> Ints:
        sums = np.zeros((2, len(self.vocabulary)), dtype=np.int64)
        _accumulate_columns(self.matrix.indices, self.matrix.data, sums)
        return sums


def count_ngrams(stream: Stream, orders: Orders = (1, 1)) -> Counts:
    """Count all n-grams of these ``orders`` in each row of ``stream``."""
    shards = _split_into_shards(stream, orders)
    parts = list(parallel_map(partial(_count_shard, orders, None), shards, portable=True))
    starts = stream.offsets[0] + compute_offsets([len(shard.symbols) for shard in shards])[:-1]
    keys = np.concatenate([part.keys for part in parts])
    shifted = [part.first_positions + start for part, start in zip(parts, starts, strict=True)]
    positions = np.concatenate(shifted)
    ngram_orders = np.concatenate([part.ngram_orders for part in parts])
    if len(parts) > 1:
        merged_columns, distinct = factorize(keys)
        key_offsets = compute_offsets([len(part.keys) for part in parts])
        for part, offset in zip(parts[1:], key_offsets[1:-1], strict=True):
            _map_columns(part.columns, merged_columns[offset:])
        keys, positions, ngram_orders = keys[distinct], positions[distinct], ngram_orders[distinct]
    matrix = _stack_shards(parts, len(keys))
    return Counts(matrix, Vocabulary(keys, orders), positions, ngram_orders)


def sum_rows(matrix: csr_array, groups: Ints, group_count: int) -> csr_array:
    """Return the sum of each group's rows. A row whose entry in ``groups`` is -1 is left out."""
    rows = np.flatnonzero(groups >= 0).astype(np.int32)
    coordinates = (groups[rows].astype(np.int32), rows)
    ones = np.ones(len(rows), dtype=matrix.dtype)
    return csr_array((ones, coordinates), shape=(group_count, matrix.shape[0])) @ matrix


def hash_ngrams(symbols: Ints, order: int) -> Hashes:
    """Return the key of the n-gram that starts at each position, ignoring row boundaries."""
    keys = np.empty(max(len(symbols) - order + 1, 0), dtype=np.uint64)
    _fill_ngram_keys(_to_uint64(symbols), order, keys)
    return keys


def hash_ngrams_at(symbols: Ints, starts: Ints, orders: Ints) -> Hashes:
    """Return the keys of the n-grams ``symbols[starts[i]:starts[i] + orders[i]]``."""
    keys = np.full(len(starts), _HASH_SEED)
    for offset in range(int(orders.max(initial=0))):
        longer = np.flatnonzero(orders > offset)
        mixed = (keys[longer] ^ _to_uint64(symbols[starts[longer] + offset])) * _HASH_MULTIPLIER
        keys[longer] = mixed ^ (mixed >> _HASH_SHIFT)
    return keys


def factorize(symbols: Ints) -> tuple[Ints, Ints]:
    """Return each symbol's id, in order of first occurrence, and the first position of each id."""
    ids, keys = np.empty(len(symbols), dtype=np.int32), np.empty(len(symbols), dtype=np.uint64)
    first_positions = np.empty(len(symbols), dtype=np.int64)
    id_count = _assign_ids(_to_uint64(symbols), ids, keys, first_positions)
    return ids, first_positions[:id_count].copy()


def find_frequent_keys(keys: Hashes, min_count: int) -> Bools:
    """Return whether each key occurs at least ``min_count`` times, which must be 2 or more.

    Most n-grams occur once, so sorting needs less memory than a hash table of them all.
    """
    ordered = np.sort(keys)
    frequent = ordered[min_count - 1 :][ordered[min_count - 1 :] == ordered[: 1 - min_count]]
    is_first = np.append(True, frequent[1:] != frequent[:-1])[: len(frequent)]
    return Vocabulary(frequent[is_first], (1, 1)).find(keys) >= 0


@dataclass(frozen=True)
class _ShardCounts:
    """The CSR arrays of one shard, and the n-grams that it added to its vocabulary."""

    row_lengths: Ints
    columns: Ints
    counts: Array
    keys: Hashes
    first_positions: Ints
    ngram_orders: Ints


def _to_uint64(symbols: Ints) -> Hashes:
    """Return one array type for every stream, so that each kernel is compiled once."""
    return np.require(symbols, np.uint64, ["C", "W"])


def _split_into_shards(stream: Stream, orders: Orders) -> list[Stream]:
    order_count = orders[1] - orders[0] + 1
    ngram_count = int(stream.offsets[-1] - stream.offsets[0]) * order_count
    shard_size = min(max(ngram_count // get_job_count() + 1, _MIN_SHARD_SIZE), _MAX_SHARD_SIZE)
    batches = split_into_batches(stream.offsets, shard_size // order_count + 1)
    return [stream.slice_rows(start, stop) for start, stop in batches]


def _stack_shards(parts: list[_ShardCounts], column_count: int) -> csr_array:
    indptr = compute_offsets(np.concatenate([part.row_lengths for part in parts]))
    columns = np.concatenate([part.columns for part in parts])
    counts = np.concatenate([part.counts for part in parts])
    if indptr[-1] < 2**31:
        indptr = indptr.astype(np.int32)
    return csr_array((counts, columns, indptr), shape=(len(indptr) - 1, column_count))


def _count_shard(orders: Orders, table: Array | None, stream: Stream) -> _ShardCounts:
    """Count the n-grams of the hash ``table``, or all n-grams if it is ``None``."""
    # These sizes are upper bounds. The system allocates only the pages that are written.
    max_ngrams = len(stream.symbols) * (orders[1] - orders[0] + 1)
    max_new_keys = max_ngrams if table is None else 0
    row_lengths = np.zeros(len(stream), dtype=np.int64)
    columns, counts = np.empty(max_ngrams, dtype=np.int32), np.zeros(max_ngrams, dtype=np.int32)
    keys, positions, ngram_orders = (
        np.empty(max_new_keys, dtype=dtype) for dtype in (np.uint64, np.int64, np.uint8)
    )
    entry_count, key_count = _count_rows(
        _to_uint64(stream.symbols),
        stream.offsets.astype(np.int64),
        *orders,
        _build_hash_table(keys[:0], 0) if table is None else table,
        table is None,
        np.zeros(max_ngrams if table is None else len(table), dtype=np.int32),
        (row_lengths, columns, counts, keys, positions, ngram_orders),
    )
    new_ngrams: list[Array] = [array[:key_count] for array in (keys, positions, ngram_orders)]
    return _ShardCounts(row_lengths, columns[:entry_count], counts[:entry_count], *new_ngrams)


@kernel
def _build_hash_table(keys: Array, capacity: int) -> Array:
    """Return an open-addressing table of (key, column + 1), half full at ``capacity`` keys."""
    size = 16
    while size < 2 * capacity:
        size *= 2
    table = np.zeros((size, 2), dtype=np.uint64)
    mask = np.uint64(size - 1)
    for column in range(len(keys)):
        slot = keys[column] & mask
        while table[slot, 1]:
            slot = (slot + np.uint64(1)) & mask
        table[slot, 0], table[slot, 1] = keys[column], column + 1
    return table


@kernel
def _look_up_keys(table: Array, keys: Array, columns: Array, next_column: int) -> int:
    """Fill ``columns``. New keys are inserted from ``next_column``, unless it is ``_NOT_FOUND``."""
    mask = np.uint64(len(table) - 1)
    for index in range(len(keys)):
        key = keys[index]
        slot = key & mask
        while (table[slot, 0] != key) & (table[slot, 1] != 0):
            slot = (slot + _ONE) & mask
        if next_column != _NOT_FOUND and not table[slot, 1]:
            next_column += 1
            table[slot, 0], table[slot, 1] = key, next_column
        columns[index] = np.int64(table[slot, 1]) - 1
    return next_column


@inline_kernel
def _update_hash(key: Any, symbol: Any) -> Any:
    key = (key ^ symbol) * _HASH_MULTIPLIER
    return key ^ (key >> _HASH_SHIFT)


@kernel
def _fill_ngram_keys(symbols: Array, order: int, keys: Array) -> None:
    for start in range(0, len(keys), _BLOCK_SIZE):
        block = keys[start : start + _BLOCK_SIZE]
        block[:] = _HASH_SEED
        for offset in range(order):
            shifted = symbols[start + offset :]
            for index in range(len(block)):
                block[index] = _update_hash(block[index], shifted[index])


@kernel
def _hash_block(symbols: Array, min_order: int, max_order: int, keys: Array, spans: Array) -> Any:
    """Hash the n-grams that start in the first block of ``symbols``, and return their number.

    ``spans`` receives ``position << 8 | order`` for each of ``keys``.
    """
    count = np.uint64(0)
    for position in range(min(_BLOCK_SIZE, len(symbols))):
        key = _HASH_SEED
        for order in range(1, min(max_order, len(symbols) - position) + 1):
            key = _update_hash(key, symbols[np.uint64(position + order - 1)])
            keys[count], spans[count] = key, position << 8 | order
            count += np.uint64(order >= min_order)
    return np.int64(count)


@kernel
def _count_rows(
    symbols: Array,
    offsets: Array,
    min_order: int,
    max_order: int,
    table: Array,
    add_new_keys: bool,
    last_entries: Array,
    output: tuple[Array, Array, Array, Array, Array, Array],
) -> tuple[int, int]:
    """Fill ``output``, the arrays of ``_ShardCounts``; return the numbers of entries and new keys.

    ``last_entries[column]`` is one more than the index of that column's latest CSR entry. The inner
    loops have no branch that depends on the text, because the CPU could not predict it.
    """
    row_lengths, columns, counts, keys, first_positions, ngram_orders = output
    size = _BLOCK_SIZE * (max_order - min_order + 1) + 1
    block_keys, spans = np.empty(size, dtype=np.uint64), np.empty(size, dtype=np.int32)
    block_columns = np.empty(size, dtype=np.int32)
    entry_count = key_count = _ZERO
    for row in range(len(row_lengths)):
        first_entry, row_end = entry_count, offsets[row + 1]
        for start in range(offsets[row], row_end, _BLOCK_SIZE):
            count = _hash_block(symbols[start:row_end], min_order, max_order, block_keys, spans)
            if add_new_keys and 2 * (key_count + count) > len(table):
                table = _build_hash_table(keys[:key_count], 2 * (key_count + count))
            next_column = key_count if add_new_keys else _NOT_FOUND
            new_key_count = _look_up_keys(table, block_keys[:count], block_columns, next_column)
            if add_new_keys:
                source = np.uint64(0)
                while key_count < new_key_count:
                    target = np.uint64(key_count)
                    keys[target] = block_keys[source]
                    first_positions[target] = start + (spans[source] >> 8)
                    ngram_orders[target] = spans[source] & 255
                    key_count += block_columns[source] == key_count
                    source += _ONE
            else:
                count = _remove_not_found(block_columns[:count])
            for index in range(count):
                column = np.uint32(block_columns[index])
                is_new_in_row = last_entries[column] <= first_entry
                entry_count += is_new_in_row
                entry = last_entries[column] + is_new_in_row * (entry_count - last_entries[column])
                last_entries[column] = entry
                columns[np.uint64(entry - 1)] = column
                counts[np.uint64(entry - 1)] += 1
        row_lengths[row] = entry_count - first_entry
    return entry_count, key_count


@inline_kernel
def _remove_not_found(columns: Array) -> Any:
    """Move the valid ``columns`` to the front, and return their number."""
    count = np.uint64(0)
    for index in range(len(columns)):
        columns[count] = columns[index]
        count += np.uint64(columns[index] != _NOT_FOUND)
    return np.int64(count)


@kernel
def _assign_ids(symbols: Array, ids: Array, distinct_keys: Array, first_positions: Array) -> int:
    id_count = _ZERO
    table = _build_hash_table(distinct_keys[:0], id_count)
    keys = np.empty(_BLOCK_SIZE, dtype=np.uint64)
    for start in range(0, len(symbols), _BLOCK_SIZE):
        block = ids[start : start + _BLOCK_SIZE]
        if 2 * (id_count + len(block)) > len(table):
            table = _build_hash_table(distinct_keys[:id_count], 2 * (id_count + len(block)))
        _fill_ngram_keys(symbols[start:], _ZERO + 1, keys[: len(block)])
        _look_up_keys(table, keys[: len(block)], block, id_count)
        for index in range(len(block)):
            if block[index] == id_count:
                distinct_keys[id_count], first_positions[id_count] = keys[index], start + index
                id_count += 1
    return id_count


@kernel
def _map_columns(columns: Array, new_columns: Array) -> None:
    for index in range(len(columns)):
        columns[index] = new_columns[np.uint32(columns[index])]


@kernel
def _accumulate_columns(columns: Array, counts: Array, sums: Array) -> None:
    """Add each column's total to ``sums[0]``, and its number of entries to ``sums[1]``."""
    for index in range(len(columns)):
        sums[0, np.uint64(columns[index])] += counts[index]
        sums[1, np.uint64(columns[index])] += 1
