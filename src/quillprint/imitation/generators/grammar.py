"""A probabilistic context-free grammar that generates sequences of tags (Denil 5.2.2)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.counting import Stream, factorize
from quillprint.imitation.generators.candidates import extract_spans
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH
from quillprint.imitation.training_corpus.corpus import Spans, TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import hash_rows
from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.kernels import kernel

_MAX_ATTEMPTS = 50  # restarts of a derivation that exceeds MAX_CANDIDATE_LENGTH


@dataclass(frozen=True)
class Grammar:
    """Production ``p`` rewrites ``left_sides[p]`` (sorted) as row ``p`` of ``right_sides``.

    A symbol with no production is a terminal: a tag.
    """

    left_sides: Ints
    right_sides: Stream
    weights: Floats

    @cached_property
    def _tables(self) -> tuple[Array, ...]:
        symbol_count = max(int(self.left_sides.max()), int(self.right_sides.symbols.max())) + 1
        rule_offsets = np.searchsorted(self.left_sides, np.arange(symbol_count + 1))
        probabilities = self.weights / np.bincount(self.left_sides, self.weights)[self.left_sides]
        cumulative = np.append(0.0, np.cumsum(probabilities))
        return (
            rule_offsets,
            cumulative,
            self.right_sides.symbols.astype(np.int32),
            self.right_sides.offsets,
        )

    def sample_derivations(self, rng: np.random.Generator, forms: Stream) -> Stream:
        """Derive tags from each sentential form. A derivation that fails gives an empty row."""
        tags = np.empty(len(forms) * MAX_CANDIDATE_LENGTH, dtype=np.int32)
        offsets = np.zeros(len(forms) + 1, dtype=np.int64)
        _derive_rows(
            rng, self._tables, forms.symbols.astype(np.int32), forms.offsets, tags, offsets
        )
        return Stream(tags[: offsets[-1]].copy(), offsets)


@dataclass(frozen=True)
class Treebank:
    """Phrase ``i`` has the label ``symbols[i]`` and covers ``spans[i]``, in preorder.

    Whole sentences have a separate start symbol, so that a full stop comes only at the end. The
    phrases that begin at position ``p`` are ``phrase_offsets[p]:phrase_offsets[p + 1]``.
    """

    tags: Ints
    symbols: Ints
    spans: Spans
    phrase_offsets: Ints

    def compute_frontier(self, spans: Spans, *, parents: Ints | None = None) -> Stream:
        """Return, for each span, the fewest phrases and tags that cover it.

        With ``parents``, row ``i`` uses only the phrases after ``parents[i]`` in preorder.
        """
        parents = np.full(len(spans), -1) if parents is None else parents
        symbols = np.empty(int((spans.stops - spans.starts).sum()), dtype=np.int32)
        offsets = np.zeros(len(spans) + 1, dtype=np.int64)
        phrases = self.symbols, self.spans.stops, self.phrase_offsets
        _cover_spans(self.tags, phrases, spans.starts, spans.stops, parents, symbols, offsets)
        return Stream(symbols[: offsets[-1]], offsets)

    def estimate_grammar(self, weights: Floats | None) -> Grammar:
        """Estimate the grammar by counting productions. ``weights`` has shape (n_positions,)."""
        right_sides = self.compute_frontier(self.spans, parents=np.arange(len(self.symbols)))
        hashes = hash_rows(right_sides.symbols, right_sides.offsets)
        rule_indices, first_indices = factorize(hashes + self.symbols.astype(np.uint64))
        counts = np.bincount(rule_indices, None if weights is None else weights[self.spans.starts])
        order = np.argsort(self.symbols[first_indices], kind="stable")
        first_indices = first_indices[order]
        distinct_right_sides = extract_spans(
            right_sides.symbols,
            right_sides.offsets[first_indices],
            right_sides.offsets[first_indices + 1],
        )
        return Grammar(
            self.symbols[first_indices], distinct_right_sides, counts[order].astype(float)
        )


def build_treebank(corpus: TrainingCorpus) -> Treebank:
    assert corpus.syntax is not None and corpus.syntax.parse is not None
    parse, root = corpus.syntax.parse, len(corpus.syntax.tag_names)
    phrase_offsets = compute_offsets(parse.phrase_counts)
    starts = compute_row_indices(phrase_offsets)
    symbols = parse.phrase_labels.astype(np.int32) + root + 1
    symbols[phrase_offsets[corpus.boundaries[:-1]]] = root
    return Treebank(
        corpus.syntax.tags, symbols, Spans(starts, starts + parse.phrase_lengths), phrase_offsets
    )


@kernel
def _cover_spans(
    tags: Array,
    phrases: tuple[Array, Array, Array],
    starts: Array,
    stops: Array,
    parents: Array,
    frontier_symbols: Array,
    offsets: Array,
) -> None:
    (symbols, ends, phrase_offsets), count = phrases, 0
    for row in range(len(starts)):
        position = starts[row]
        while position < stops[row]:
            frontier_symbols[count], end = tags[position], position + 1
            for phrase in range(
                max(phrase_offsets[position], parents[row] + 1), phrase_offsets[position + 1]
            ):
                if ends[phrase] <= stops[row]:
                    frontier_symbols[count], end = symbols[phrase], ends[phrase]
                    break
            position, count = end, count + 1
        offsets[row + 1] = count


@kernel
def _derive_rows(
    rng: np.random.Generator,
    tables: tuple[Array, ...],
    forms: Array,
    row_offsets: Array,
    tags: Array,
    offsets: Array,
) -> None:
    """Run leftmost derivations on an explicit stack, which bounds the recursion of any grammar."""
    rule_offsets, cumulative, right_sides, right_offsets = tables
    stack = np.empty(MAX_CANDIDATE_LENGTH, dtype=np.int32)
    for row in range(len(row_offsets) - 1):
        start = offsets[row + 1] = offsets[row]
        for _ in range(
            _MAX_ATTEMPTS if row_offsets[row + 1] - row_offsets[row] <= MAX_CANDIDATE_LENGTH else 0
        ):
            depth, tag_count = row_offsets[row + 1] - row_offsets[row], 0
            for index in range(depth):
                stack[index] = forms[row_offsets[row + 1] - 1 - index]
            for _ in range(8 * MAX_CANDIDATE_LENGTH):
                if not depth:
                    break
                symbol = stack[depth - 1]
                rule, stop = rule_offsets[symbol], rule_offsets[symbol + 1]
                if rule == stop:
                    tags[start + tag_count], tag_count, depth = symbol, tag_count + 1, depth - 1
                    continue
                target = cumulative[rule] + rng.random()
                while stop - rule > 1:
                    middle = (rule + stop) // 2
                    rule, stop = (middle, stop) if cumulative[middle] <= target else (rule, middle)
                rule_length = right_offsets[rule + 1] - right_offsets[rule]
                if tag_count + depth - 1 + rule_length > MAX_CANDIDATE_LENGTH:
                    break
                for index in range(rule_length):
                    stack[depth - 1 + index] = right_sides[right_offsets[rule + 1] - 1 - index]
                depth += rule_length - 1
            if not depth:
                offsets[row + 1] = start + tag_count
                break
