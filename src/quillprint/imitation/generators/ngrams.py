"""A back-off n-gram model, stored as the corpus positions sorted by their preceding symbols.

The positions that end one context form a range of the sorted array, and the range of a shorter
context contains those of its extensions. To sample the next symbol, pick a position from the range
and advance it. To back off, take the enclosing range. No counts or hashes are stored.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.copy_guard import MAX_COPIED_WORDS
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH
from quillprint.imitation.training_corpus.lexicon import BOUNDARY
from quillprint.runtime.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    compute_offsets,
)
from quillprint.runtime.kernels import inline_kernel, kernel

_FIRST, _STOP, _PARENT = range(3)
_MAX_ATTEMPTS = 4  # samples from a context before backing off to a shorter one
_COPY_MARGIN = 4  # words before the copy limit at which a walk starts to avoid the source
# A walk is in ``context``, of ``level`` symbols, and matches the source for ``match_length`` words
# up to the position ``match_end``. The last four fields describe the sample under consideration.
_WALK_FIELDS = (
    "row length context level attempts match_end match_length "
    "position symbol expected_symbol next_context"
)
_WALK_DTYPE = np.dtype([(name, "u4") for name in _WALK_FIELDS.split()])


@dataclass(frozen=True)
class ContextIndex:
    """Positions sorted by context, and how many context levels each shares with the previous.

    Level 0 is the delimiter state, and each further level is one more symbol.
    """

    positions: Ints
    shared_levels: Ints


@dataclass(frozen=True)
class CopyLimit:
    """How many consecutive source words a walk may copy, and the order it may back off to."""

    max_words: int = MAX_COPIED_WORDS
    min_order: int = 1


@dataclass(frozen=True)
class NGramModel:
    """A model of contexts of up to ``order`` symbols. ``is_word`` is indexed by symbol."""

    symbols: Ints
    is_word: Bools
    order: int
    context_index: ContextIndex
    weights: Floats | None = None

    @cached_property
    def contexts(self) -> tuple[Ints, Ints]:
        """Each position's longest context, and each context's (first, stop, parent) row."""
        shared_levels = np.minimum(self.context_index.shared_levels, self.order + 1)
        shared_levels[0] = 0
        context_count = len(shared_levels) * (self.order + 1) - int(
            shared_levels.sum(dtype=np.int64)
        )
        context_indices = np.zeros(len(self.symbols), dtype=np.int32)
        ranges = np.zeros((context_count, 3), dtype=np.int32)
        _find_context_ranges(
            self.context_index.positions, shared_levels, self.order, context_indices, ranges
        )
        return context_indices, ranges

    @cached_property
    def _cumulative_weights(self) -> Floats:
        if self.weights is None:
            return np.zeros(0)
        return np.append(0.0, np.cumsum(self.weights[self.context_index.positions]))

    def sample_sequences(
        self, rng: np.random.Generator, starts: Ints, copy_limit: CopyLimit, copied_words: int = 0
    ) -> Stream:
        """Sample a row of symbols from each position in ``starts`` up to a sentence boundary.

        ``copied_words`` count as already copied. A walk that reaches no boundary gives an empty
        row.
        """
        context_indices, ranges = self.contexts
        walks = np.zeros(len(starts), dtype=_WALK_DTYPE)
        walks["row"], walks["context"] = np.arange(len(starts)), context_indices[starts]
        walks["match_end"], walks["match_length"] = starts, max(copied_words, 0)
        walks["level"] = self.order
        sampled = np.empty((MAX_CANDIDATE_LENGTH, len(starts)), dtype=np.int32)
        lengths = np.zeros(len(starts), dtype=np.int64)
        tables = context_indices, ranges, self.context_index.positions, self._cumulative_weights
        limits = self.order, copy_limit.max_words, copy_limit.min_order
        _sample_walks(rng, self.symbols, self.is_word, tables, limits, walks, sampled, lengths)
        offsets = compute_offsets(lengths)
        return Stream(_concatenate_columns(sampled, offsets), offsets)


@dataclass(frozen=True)
class TaggedNGramModel:
    """An n-gram model whose samples are constrained to have a given tag.

    ``tags`` has one tag for each position. The ranks of the sorted positions are grouped by the
    next tag, so those of one context are again a range, which two binary searches find.
    """

    ngrams: NGramModel
    tags: Ints

    @cached_property
    def _tag_groups(self) -> tuple[Array, ...]:
        positions, weights = self.ngrams.context_index.positions, self.ngrams.weights
        boundary_tag = int(self.tags.max()) + 1
        next_tags = np.where(self.ngrams.symbols == BOUNDARY, boundary_tag, self.tags)[
            positions + 1
        ]
        ranks = counting_sort(np.arange(len(positions), dtype=np.int32), next_tags)
        cumulative_weights = (
            np.zeros(0) if weights is None else np.append(0, np.cumsum(weights[positions[ranks]]))
        )
        return (
            compute_offsets(np.bincount(next_tags)),
            ranks,
            positions[ranks] + 1,
            cumulative_weights,
        )

    def sample_symbols(
        self, rng: np.random.Generator, tag_sequences: Stream, starts: Ints, order: int
    ) -> Ints:
        """Sample a symbol for each tag, continuing from the positions ``starts``.

        History that never precedes the tag in the source is marginalized out, oldest symbol first.
        """
        sampled, model = np.empty(len(tag_sequences.symbols), dtype=np.int32), self.ngrams
        rows, orders = (tag_sequences.symbols, tag_sequences.offsets, starts), (order, model.order)
        _sample_tagged(rng, *model.contexts, self._tag_groups, rows, orders, sampled)
        return model.symbols[sampled]


def build_context_index(symbols: Ints, delimiter_states: Ints, order: int) -> ContextIndex:
    """Sort every position but the final boundary by its ``order`` preceding symbols."""
    positions: Ints = np.arange(len(symbols) - 1, dtype=np.int32)
    key, keys = symbols[:-1], [delimiter_states[:-1]]
    for _ in range(order):
        keys.append(key)
        key = np.roll(key, 1)
        key[keys[-1] == BOUNDARY] = BOUNDARY  # contexts do not cross sentences
    for key in reversed(keys):
        positions = counting_sort(positions, key)
    shared_levels = np.zeros(len(positions), dtype=np.uint8)
    is_equal = np.ones(len(positions) - 1, dtype=bool)
    for key in keys:
        sorted_values = key.take(positions)
        is_equal &= sorted_values[1:] == sorted_values[:-1]
        shared_levels[1:] += is_equal
    return ContextIndex(positions, shared_levels)


def counting_sort(items: Ints, keys: Ints) -> Ints:
    """Return ``items`` stably sorted by ``keys[item]``, in linear time."""
    sorted_values, item_keys = np.empty_like(items), keys.astype(np.int32, copy=False).take(items)
    _scatter_by_key(items, item_keys, np.zeros(int(keys.max()) + 2, dtype=np.int64), sorted_values)
    return sorted_values


@kernel
def _scatter_by_key(items: Array, keys: Array, next_slots: Array, sorted_values: Array) -> None:
    for key in keys:
        next_slots[key + 1] += 1
    for key in range(1, len(next_slots)):
        next_slots[key] += next_slots[key - 1]
    for index in range(len(items)):
        sorted_values[next_slots[keys[index]]] = items[index]
        next_slots[keys[index]] += 1


@kernel
def _find_context_ranges(
    positions: Array, shared_levels: Array, order: int, context_indices: Array, ranges: Array
) -> None:
    current = np.zeros(order + 1, dtype=np.int32)
    count = 0
    for rank in range(len(positions)):
        for level in range(order + 1):
            if level >= shared_levels[rank]:
                current[level] = count
                ranges[count, _FIRST], ranges[count, _PARENT] = rank, current[max(level - 1, 0)]
                count += 1
            ranges[current[level], _STOP] = rank + 1
        context_indices[positions[rank]] = current[order]


@inline_kernel
def _sample_rank(first: int, stop: int, cumulative_weights: Array, uniform: float) -> int:
    """Map ``uniform`` to a rank in ``first:stop``, by weight if ``cumulative_weights`` has any."""
    if not len(cumulative_weights):
        return first + int(uniform * (stop - first))
    target = cumulative_weights[first] + uniform * (
        cumulative_weights[stop] - cumulative_weights[first]
    )
    return max(_bisect_left(cumulative_weights, first, stop, target) - 1, first)


@inline_kernel
def _bisect_left(values: Array, first: int, stop: int, target: float) -> int:
    """Return the first index in the sorted ``values[first:stop]`` whose value is >= ``target``."""
    while first < stop:
        middle = (first + stop) // 2
        first, stop = (middle + 1, stop) if values[middle] < target else (first, middle)
    return first


@kernel
def _sample_tagged(
    rng: np.random.Generator,
    context_indices: Array,
    ranges: Array,
    groups: tuple[Array, ...],
    rows: tuple[Array, Array, Array],
    orders: tuple[int, int],
    sampled: Array,
) -> None:
    (tag_offsets, ranks, next_positions, cumulative_weights), (tags, offsets, starts) = groups, rows
    for row in range(len(starts)):
        position, level = starts[row], orders[1]
        for index in range(offsets[row], offsets[row + 1]):
            context, level = context_indices[position], min(level, orders[0], orders[1])
            for _ in range(orders[1] - level):
                context = ranges[context, _PARENT]
            first, stop = tag_offsets[tags[index]], tag_offsets[tags[index] + 1]
            while level:
                size = ranges[context, _STOP] - ranges[context, _FIRST]
                low = _bisect_left(ranks, first, stop, ranges[context, _FIRST])
                if low < stop and ranks[low] < ranges[context, _STOP]:
                    high = _bisect_left(ranks, low, min(stop, low + size), ranges[context, _STOP])
                    first, stop = low, high
                    break
                context, level = ranges[context, _PARENT], level - 1
            position = sampled[index] = next_positions[
                _sample_rank(first, stop, cumulative_weights, rng.random())
            ]
            level += 1


@kernel
def _concatenate_columns(matrix: Array, offsets: Array) -> Array:
    """Return the first ``offsets[i + 1] - offsets[i]`` values of each column ``i``, in order."""
    values = np.empty(offsets[-1], dtype=matrix.dtype)
    for column in range(len(offsets) - 1):
        for row in range(offsets[column + 1] - offsets[column]):
            values[offsets[column] + row] = matrix[row, column]
    return values


@kernel
def _sample_walks(
    rng: np.random.Generator,
    symbols: Array,
    is_word: Array,
    tables: tuple[Array, Array, Array, Array],
    limits: tuple[int, int, int],
    walks: Array,
    sampled: Array,
    lengths: Array,
) -> None:
    """Advance all walks in lockstep, so that their cache misses overlap.

    As a walk's match with the source nears ``max_words``, it backs off to find a symbol that ends
    the match. Column ``row`` of ``sampled`` receives its symbols, and ``lengths`` their number.
    """
    (context_indices, ranges, positions, cumulative_weights) = tables
    (order, max_words, min_order) = limits
    active_count, is_weighted = len(walks), len(cumulative_weights) > 0
    while active_count:
        uniforms = rng.random(active_count)
        for index in range(active_count):
            walk = walks[index]
            first, stop = ranges[walk.context, _FIRST], ranges[walk.context, _STOP]
            walk.position = first + int(uniforms[index] * (stop - first))
        for index in range(active_count if is_weighted else 0):
            walk = walks[index]
            first, stop = ranges[walk.context, _FIRST], ranges[walk.context, _STOP]
            walk.position = _sample_rank(first, stop, cumulative_weights, uniforms[index])
        for index in range(active_count):
            walks[index].position = positions[walks[index].position] + 1
        for index in range(active_count):
            walk = walks[index]
            walk.symbol, walk.next_context = symbols[walk.position], context_indices[walk.position]
            walk.expected_symbol = symbols[walk.match_end + 1]
        for index in range(active_count - 1, -1, -1):
            walk = walks[index]
            length, position = np.int64(walk.length), np.int64(walk.position)
            if walk.symbol == BOUNDARY or length == MAX_CANDIDATE_LENGTH:
                lengths[walk.row] = length * (walk.symbol == BOUNDARY)
                active_count -= 1
                walks[index] = walks[active_count]
                continue
            extends_match = walk.symbol == walk.expected_symbol
            remaining_words = max_words - np.int64(walk.match_length)
            if (remaining_words <= max(_COPY_MARGIN, order - 1)) & extends_match:
                walk.attempts += 1
                if walk.attempts < _MAX_ATTEMPTS:
                    continue
                if walk.level > max(min_order, remaining_words * (1 + (remaining_words <= 1))):
                    walk.context, walk.attempts = ranges[walk.context, _PARENT], 0
                    walk.level -= 1
                    continue
            sampled[length, walk.row], walk.length = walk.symbol, length + 1
            walk.context, walk.level, walk.attempts = walk.next_context, order, 0
            if extends_match:
                walk.match_end += 1
                walk.match_length += is_word[walk.symbol]
                continue
            walk.match_end, walk.match_length = position, is_word[walk.symbol]
            for distance in range(1, min(length + 1, position)):
                symbol = symbols[np.uint64(position - distance)]
                if symbol != sampled[np.uint64(length - distance), walk.row]:
                    break
                walk.match_length += is_word[np.uint32(symbol)]
