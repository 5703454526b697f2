"""Beam search for a path through the corpus with cheap substitutions and little copying.

All hypotheses advance together, one token at a time. Each step is a node with a pointer to its
parent, so hypotheses share their prefixes.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.copy_guard import MAX_COPIED_WORDS, MIN_PROTECTED_WORDS
from quillprint.imitation.generators.usage import UsageStatistics
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH, MIN_COMPARED_WORDS
from quillprint.imitation.training_corpus.corpus import Spans
from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.runtime.parallel import start_background_task

_REJECTION_COST = 10_000.0
_REPETITION_COST = 50.0  # for a position that a candidate uses twice
_MAX_TEMPLATE_FRACTION = 0.7  # of its words; a candidate that keeps more is a near copy
_NO_ENTRY, _SELF_ENTRY = -1, -2
# A node emits ``position``, in a span that ends at ``stop`` and was entered at the node ``entry``.
# An entry node records where to ``resume`` afterwards, and the stop and entry that applied there.
# The last ``match_length`` words match the source, up to its word ``match_end``.
# ``template_words`` counts the words that come from the template itself.
_INTEGER_FIELDS = (
    "position stop entry resume outer_stop outer_entry parent match_length match_end word_count "
    "word_delta template_words"
)
_NODE_DTYPE = np.dtype(
    [*((name, "i4") for name in _INTEGER_FIELDS.split()), ("cost", "f4"), ("priority", "f4")]
)


class SearchGraph(NamedTuple):
    """``word_ids`` omits punctuation; ``word_offsets`` counts the words before each position."""

    substitutions: Array
    word_ids: Ints
    word_offsets: Ints


class Costs(NamedTuple):
    """The penalties of the search, in the units of a substitution's cost, and its limits."""

    copied_word: float = 7.0  # a word that completes a 6-gram of the source
    excess_template_word: float = 12.0  # a word kept beyond _MAX_TEMPLATE_FRACTION
    length_error: float = 60.0  # a relative length error of 1
    overused_position: float = 0.6  # a position used twice as often as the mean
    overused_token: float = 8.0  # a token generated e times as often as expected
    noise: float = 7.0  # the range of the uniform noise added to each substitution
    unchanged: float = 20.0  # a short sentence without any substitution
    margin: float = 20.0  # the pruning margin, relative to the best hypothesis
    beam_width: int = 8


def rewrite_spans(
    rng: np.random.Generator,
    graph: SearchGraph,
    usage: UsageStatistics,
    costs: Costs,
    spans: Spans,
    fixed_spans: Spans | None = None,
    *,
    abort_on_copy: bool = False,
) -> tuple[Stream, Floats]:
    """Rewrite ``spans`` except for ``fixed_spans``. Return rows of positions, and their costs.

    With ``abort_on_copy``, a span is returned unchanged once every hypothesis copies too much.
    """
    fixed_spans = fixed_spans or Spans(spans.starts, spans.starts)
    tasks = np.stack(
        [spans.starts, spans.stops, fixed_spans.starts, fixed_spans.stops], axis=1, dtype=np.int64
    )
    rewrite = partial(
        _rewrite_batch, graph, usage, costs, _REJECTION_COST / 2 if abort_on_copy else np.inf
    )
    # Each half has its own random generator, so the result does not depend on the core count.
    first_half, second_half = zip(rng.spawn(2), np.array_split(tasks, 2), strict=True)
    get_second_result = start_background_task(partial(rewrite, *second_half))
    positions, lengths, total_costs = map(
        np.concatenate, zip(rewrite(*first_half), get_second_result(), strict=True)
    )
    return Stream(positions, compute_offsets(lengths)), total_costs


def _rewrite_batch(
    graph: SearchGraph,
    usage: UsageStatistics,
    costs: Costs,
    max_cost: float,
    rng: np.random.Generator,
    tasks: Array,
) -> tuple[Array, ...]:
    """Return the candidates' concatenated positions, their lengths and their costs.

    Each row of ``tasks`` is (start, stop, fixed start, fixed stop).
    """
    positions = np.empty(len(tasks) * MAX_CANDIDATE_LENGTH, dtype=np.int32)
    offsets = np.zeros(len(tasks) + 1, dtype=np.int64)
    nodes = np.zeros(costs.beam_width * MAX_CANDIDATE_LENGTH + 2, dtype=_NODE_DTYPE)
    total_costs = np.empty(len(tasks))
    _search_rows(rng, graph, usage, costs, max_cost, tasks, nodes, positions, offsets, total_costs)
    visits = np.sort(compute_row_indices(offsets) << 32 | positions[: offsets[-1]])
    repetition_counts = np.bincount(
        visits[1:][visits[1:] == visits[:-1]] >> 32, minlength=len(tasks)
    )
    return (
        positions[: offsets[-1]],
        np.diff(offsets),
        total_costs + _REPETITION_COST * repetition_counts,
    )


@kernel
def _search_rows(
    rng: np.random.Generator,
    graph: SearchGraph,
    usage: UsageStatistics,
    costs: Costs,
    max_cost: float,
    tasks: Array,
    nodes: Array,
    positions: Array,
    offsets: Array,
    total_costs: Array,
) -> None:
    for row in range(len(tasks)):
        best_node, total_costs[row] = _search_row(
            rng, graph, usage, costs, max_cost, tasks[row], nodes
        )
        index, node = offsets[row], best_node
        while node:
            index, node = index + 1, nodes[node].parent
        is_aborted = not best_node and tasks[row, 1] - tasks[row, 0] < MAX_CANDIDATE_LENGTH
        if is_aborted:
            for position in range(tasks[row, 0], tasks[row, 1]):
                positions[index], index = position, index + 1
        offsets[row + 1] = index
        while best_node:
            index -= 1
            positions[index], best_node = nodes[best_node].position, nodes[best_node].parent


@kernel
def _search_row(
    rng: np.random.Generator,
    graph: SearchGraph,
    usage: UsageStatistics,
    costs: Costs,
    max_cost: float,
    task: Array,
    nodes: Array,
) -> tuple[int, float]:
    """Return the last node of the cheapest complete hypothesis (0 if none), and its cost."""
    (start, end, fixed_start, fixed_stop), (substitutions, word_ids, word_offsets) = task, graph
    target_words, root, successor = word_offsets[end] - word_offsets[start], nodes[0], nodes[-1]
    root.position, root.stop, root.entry = start - 1, end, _NO_ENTRY
    root.match_end = word_offsets[start] - 1
    first, last, best_node, best_cost = 0, 1, 0, np.inf
    cost_per_word = costs.length_error / (target_words + 2)
    max_template_words = (
        _MAX_TEMPLATE_FRACTION * target_words if target_words >= MIN_COMPARED_WORDS else np.inf
    )
    for _ in range(MAX_CANDIDATE_LENGTH):
        beam_size, threshold = 0, np.inf
        for parent in range(first, last):
            node = nodes[parent]
            position, stop, entry, is_resumed = node.position + 1, node.stop, node.entry, False
            while position == stop and entry != _NO_ENTRY:
                entry_node, is_resumed = nodes[entry], True
                position = entry_node.resume
                stop = entry_node.outer_stop
                entry = entry_node.outer_entry
            if position == stop:
                cost = _compute_final_cost(node, costs, cost_per_word)
                cost = cost * (target_words + 1) / (node.word_count + 1)
                if cost < best_cost:
                    best_node, best_cost = parent, cost
                continue
            # A substitution depends on the preceding tokens, which differ after a span has ended.
            for choice in range(-1, 0 if is_resumed else substitutions.shape[1]):
                successor.position = position
                successor.stop = stop
                successor.entry = entry
                successor.parent = parent
                successor.cost, successor.word_delta = node.cost, node.word_delta
                if choice >= 0:
                    substitution = substitutions[position, choice]
                    resume = position + substitution.replaced_length
                    min_cost = substitution.cost - costs.noise / 2
                    if (
                        not substitution.length
                        or node.cost + min_cost + costs.copied_word / 2 >= threshold
                    ):
                        break
                    if resume > stop or (position < fixed_stop and resume > fixed_start):
                        continue
                    successor.position = substitution.start
                    successor.stop = substitution.start + substitution.length
                    successor.entry = _SELF_ENTRY
                    successor.resume = resume
                    successor.outer_stop = stop
                    successor.outer_entry = entry
                    successor.cost += substitution.cost + costs.noise * (rng.random() - 0.5)
                    successor.word_delta += substitution.word_delta
                if successor.cost + cost_per_word * abs(successor.word_delta) >= threshold:
                    continue
                _update_match(successor, nodes, word_ids, word_offsets)
                successor.template_words = node.template_words
                if successor.word_count > node.word_count:
                    successor.cost += _compute_copy_cost(successor.match_length, costs)
                    if successor.entry == _NO_ENTRY:
                        successor.template_words += 1
                        is_excess = successor.template_words > max_template_words
                        successor.cost += costs.excess_template_word * is_excess
                successor.cost += _compute_usage_cost(successor.position, usage, costs)
                # A partial match will soon cost a substitution or more copying.
                expected_cost = (
                    min(successor.match_length, MIN_PROTECTED_WORDS) * costs.copied_word / 2
                )
                successor.priority = (
                    successor.cost + cost_per_word * abs(successor.word_delta) + expected_cost
                )
                beam_size = _insert_into_beam(nodes, last, beam_size, costs.beam_width)
                worst_priority = (
                    nodes[last + beam_size - 1].priority
                    if beam_size == costs.beam_width
                    else np.inf
                )
                threshold = min(worst_priority, nodes[last].priority + costs.margin)
        for node_index in range(last, last + beam_size):
            if nodes[node_index].entry == _SELF_ENTRY:
                nodes[node_index].entry = node_index
        first, last = last, last + beam_size
        if not beam_size or nodes[first].cost > max_cost:
            break
    return best_node, best_cost


@inline_kernel
def _update_match(successor: Any, nodes: Array, word_ids: Array, word_offsets: Array) -> None:
    """Update the word count of ``successor``, and the length of its match with the source."""
    node, word_index = nodes[successor.parent], word_offsets[successor.position]
    is_word = word_offsets[successor.position + 1] - word_index
    successor.word_count = node.word_count + is_word
    successor.match_length = node.match_length
    successor.match_end = node.match_end
    if is_word and word_ids[node.match_end + 1] == word_ids[word_index]:
        successor.match_length, successor.match_end = node.match_length + 1, node.match_end + 1
    elif is_word:
        successor.match_length, successor.match_end, ancestor = 1, word_index, successor.parent
        while ancestor and successor.match_length <= min(word_index, MAX_COPIED_WORDS):
            previous_word = word_offsets[nodes[ancestor].position]
            if word_offsets[nodes[ancestor].position + 1] > previous_word:
                if word_ids[previous_word] != word_ids[word_index - successor.match_length]:
                    break
                successor.match_length += 1
            ancestor = nodes[ancestor].parent


@inline_kernel
def _compute_copy_cost(match_length: int, costs: Costs) -> float:
    if match_length > MAX_COPIED_WORDS:
        return _REJECTION_COST
    return costs.copied_word * (
        (match_length >= MIN_PROTECTED_WORDS) + (match_length > MAX_COPIED_WORDS - 3)
    )


@inline_kernel
def _compute_usage_cost(position: int, usage: UsageStatistics, costs: Costs) -> float:
    excess = max((usage.position_counts[position] + 1) / (usage.mean_count + 1) - 1, 0)
    return (
        costs.overused_position * excess
        + costs.overused_token * usage.log_rate_ratios[usage.token_ids[position]]
    )


@inline_kernel
def _compute_final_cost(node: Any, costs: Costs, cost_per_word: float) -> float:
    unchanged = _REJECTION_COST if node.word_count >= MIN_PROTECTED_WORDS else costs.unchanged
    return (
        node.cost
        + cost_per_word * abs(node.word_delta)
        + unchanged * (node.match_length >= node.word_count)
    )


@inline_kernel
def _insert_into_beam(nodes: Array, first: int, beam_size: int, beam_width: int) -> int:
    """Insert the successor ``nodes[-1]`` into the sorted beam at ``first``; return the new size."""
    slot = first + beam_size
    while slot > first and nodes[slot - 1].priority > nodes[-1].priority:
        slot -= 1
    if slot < first + beam_width:
        for index in range(first + min(beam_size, beam_width - 1), slot, -1):
            nodes[index] = nodes[index - 1]
        nodes[slot] = nodes[-1]
    return min(beam_size + 1, beam_width)
