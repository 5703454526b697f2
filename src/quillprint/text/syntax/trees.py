"""Phrase-structure trees as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from quillprint.runtime.arrays import Array, Ints, compute_offsets
from quillprint.runtime.kernels import kernel
from quillprint.text.syntax.labels import PHRASES


@dataclass(frozen=True)
class Children:
    """Phrase ``i`` has the children ``items[offsets[i]:offsets[i + 1]]``, left to right.

    An item of 0 or more is a phrase index. A negative one is the token ``~item``.
    """

    items: Ints
    offsets: Ints


@dataclass(frozen=True)
class Trees:
    """The phrases of all sentences, in preorder. Arrays are (n_phrases,) unless noted.

    Attributes:
        offsets: (n_sentences + 1,). The phrase offsets of the sentences. The first phrase of each
            is its root, and covers it.
        labels: Indices into ``names``. Tags are not phrases.
        starts: The index of the phrase's first token.
        ends: The index after its last token.
        heads: The token index of its head word.
        parents: The index of the enclosing phrase, or -1 for a root.
        token_parents: (n_tokens,). The phrase that directly contains each token.
        names: The phrase labels.
    """

    offsets: Ints
    labels: Ints
    starts: Ints
    ends: Ints
    heads: Ints
    parents: Ints
    token_parents: Ints
    names: tuple[str, ...] = field(default=PHRASES, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def children(self) -> Children:
        """Each phrase's children, which are the right-hand side of its production."""
        non_roots = np.flatnonzero(self.parents >= 0)
        tokens = np.arange(len(self.token_parents))
        parents = np.concatenate([self.parents[non_roots], self.token_parents]).astype(np.int64)
        sort_keys = parents << 32 | np.concatenate([self.starts[non_roots], tokens])
        items = np.concatenate([non_roots, ~tokens])[np.argsort(sort_keys, kind="stable")]
        offsets = compute_offsets(np.bincount(parents, minlength=len(self)))
        return Children(items.astype(np.int32), offsets)

    def format_brackets(self, sentence: int, leaves: Sequence[str]) -> str:
        """Return the tree of ``sentence`` on one line, with ``leaves`` for its tokens."""
        root, tree_end = self.offsets[sentence : sentence + 2]
        parts = list(leaves)
        for node in range(tree_end - 1, root - 1, -1):
            start, end = self.starts[node] - self.starts[root], self.ends[node] - self.starts[root]
            parts[start] = f"[{self.names[self.labels[node]]} {parts[start]}"
            parts[end - 1] += "]"
        return " ".join(parts)


def link_phrases(
    labels: Ints, starts: Ints, ends: Ints, heads: Ints, names: tuple[str, ...] = PHRASES
) -> Trees:
    """Build trees from nested phrases in preorder, whose roots cover every token."""
    starts, ends = starts.astype(np.int32), ends.astype(np.int32)
    parents = np.empty(len(starts), dtype=np.int32)
    token_parents = np.empty(ends.max(initial=0), dtype=np.int32)
    _assign_parents(starts, ends, parents, token_parents)
    offsets = np.append(np.flatnonzero(parents < 0), len(parents))
    labels, heads = labels.astype(np.int16), heads.astype(np.int32)
    return Trees(offsets, labels, starts, ends, heads, parents, token_parents, names)


@kernel
def _assign_parents(starts: Array, ends: Array, parents: Array, token_parents: Array) -> None:
    parent, node = -1, 0
    for token in range(len(token_parents)):
        while parent >= 0 and ends[parent] <= token:
            parent = parents[parent]
        while node < len(starts) and starts[node] == token:
            parents[node], parent = parent, node
            node += 1
        token_parents[token] = parent
