"""The ratio of distinct bigrams to distinct trigrams: how little choice a Markov chain has.

At 1, each bigram has one continuation, and a chain of order 2 can only reproduce its source.
"""

from typing import NamedTuple

import numpy as np

from quillprint.features.counting import hash_ngrams
from quillprint.runtime.arrays import Ints


class TupleCounts(NamedTuple):
    """The numbers of distinct bigrams and trigrams. ``ratio`` is ``None`` without trigrams."""

    pairs: int
    triples: int
    ratio: float | None


def count_tuples(symbols: Ints) -> TupleCounts:
    """Count the distinct bigrams and trigrams of one sequence."""
    pairs, triples = (_count_distinct(hash_ngrams(symbols, order)) for order in (2, 3))
    return TupleCounts(pairs, triples, min(pairs / triples, 1.0) if triples else None)


def _count_distinct(keys: Ints) -> int:
    keys.sort()
    return int(np.count_nonzero(keys[1:] != keys[:-1])) + bool(len(keys))
