"""Splicing of candidates that each satisfy one constraint into candidates that satisfy all.

The start of one candidate is joined to the end of another where both have the same preceding
tokens, so the join is a step that a Markov chain could have taken.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

_MAX_CONTEXT_LENGTH = 2  # tokens that the two sides of a join share


class AnchoredRow(NamedTuple):
    """A candidate whose tokens ``start:stop`` must be kept.

    ``keys`` has each token's case-folded hash. ``cost`` counts the context tokens that its joins
    lack.
    """

    token_ids: list[int]
    keys: list[int]
    start: int
    stop: int
    cost: int = 0


def splice_rows(
    rng: np.random.Generator,
    left_rows: list[AnchoredRow],
    right_rows: list[AnchoredRow],
    min_context_length: int,
) -> list[AnchoredRow]:
    """Continue each of ``left_rows``, after its anchor, with the anchor and end of a right row.

    A left row is dropped if no join shares ``min_context_length`` tokens.
    """
    entries: dict[tuple[int, ...], list[tuple[AnchoredRow, int]]] = defaultdict(list)
    for right in right_rows:
        entries[()].append((right, right.start))
        for length in range(1, _MAX_CONTEXT_LENGTH + 1):
            for index in range(length, right.start + 1):
                entries[tuple(right.keys[index - length : index])].append((right, index))
    spliced = []
    for left in left_rows:
        for length in range(_MAX_CONTEXT_LENGTH, min_context_length - 1, -1):
            # The last token is no exit, since it ends the sentence.
            exits = [
                (index, entries[context])
                for index in range(max(left.stop, length), max(len(left.keys), left.stop + 1))
                if (context := tuple(left.keys[index - length : index])) in entries
            ]
            if exits:
                # The square favours early exits, which keep the result short.
                exit_index, options = exits[int(rng.random() ** 2 * len(exits))]
                right, entry_index = options[int(rng.random() * len(options))]
                row = AnchoredRow(
                    left.token_ids[:exit_index] + right.token_ids[entry_index:],
                    left.keys[:exit_index] + right.keys[entry_index:],
                    left.start,
                    exit_index + right.stop - entry_index,
                    left.cost + _MAX_CONTEXT_LENGTH - length,
                )
                spliced.append(row)
                break
    return spliced
