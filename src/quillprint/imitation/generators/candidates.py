"""The generators' interface: a request in, rows of token ids out, which are filtered later."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.generators.usage import UsageCounts
from quillprint.imitation.training_corpus.corpus import Spans
from quillprint.runtime.arrays import Floats, Ints, compute_offsets, concatenate_ranges

# Relaxation levels: how far a generator departs from its source when few candidates are new.
STRICT, RELAXED, CONTEXT_FREE = range(3)


@dataclass(frozen=True)
class GenerationRequest:
    """A request for ``count`` candidate sentences. A generator may ignore the last three fields.

    Attributes:
        anchors: Spans of the corpus; each candidate is built around one.
        continuation_only: Whether a candidate holds only the tokens after its anchor.
        relaxation: ``STRICT``, ``RELAXED`` or ``CONTEXT_FREE``.
        avoid_copying: Whether the copy guard will check the candidates.
        length_deficits: Sentence lengths, in words, that the output has too few of.
        is_passage: Whether the candidates will be read as one passage.
        usage: Counts of the source positions used, which persist between requests.
    """

    count: int
    anchors: Spans | None = None
    continuation_only: bool = False
    relaxation: int = STRICT
    avoid_copying: bool = True
    length_deficits: tuple[int, ...] = ()
    is_passage: bool = False
    usage: UsageCounts | None = None


class CandidateGenerator(Protocol):
    def generate_candidates(self, rng: np.random.Generator, request: GenerationRequest) -> Stream:
        """Return one row of token ids for each candidate; the row of a failed one is empty."""


def sample_indices(
    rng: np.random.Generator, population_size: int, count: int, weights: Floats | None
) -> Ints:
    """Sample ``count`` indices with replacement. ``rng.choice`` may change between versions."""
    if weights is None:
        return (rng.random(count) * population_size).astype(np.int64)
    cumulative_weights = np.cumsum(weights)
    return np.minimum(
        np.searchsorted(cumulative_weights, rng.random(count) * cumulative_weights[-1], "right"),
        population_size - 1,
    )


def extract_spans(values: Ints, starts: Ints, stops: Ints) -> Stream:
    """Return ``values[starts[i]:stops[i]]`` as row ``i``."""
    return Stream(values[concatenate_ranges(starts, stops)], compute_offsets(stops - starts))


def concatenate_rows(*parts: Stream) -> Stream:
    """Return a stream whose row ``i`` is the concatenation of row ``i`` of each of ``parts``."""
    offsets = compute_offsets([len(part.symbols) for part in parts])
    row_offsets = np.stack(
        [part.offsets + offset for part, offset in zip(parts, offsets, strict=False)], axis=1
    )
    symbols = np.concatenate([part.symbols for part in parts])
    joined = extract_spans(symbols, row_offsets[:-1].ravel(), row_offsets[1:].ravel())
    return Stream(joined.symbols, joined.offsets[:: len(parts)].copy())
