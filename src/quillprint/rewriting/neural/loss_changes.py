"""The change of a causal language model's loss under each edit.

A passage and its variants share prefixes, so they are evaluated as one prefix tree in which a token
attends only to its ancestors. An edit then costs a few tokens rather than a whole passage.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
lazy import torch

from quillprint.models.neural import NeuralModel, inference_mode
from quillprint.rewriting.edits import count_common_affixes
from quillprint.runtime.progress import track_progress

_SUFFIX_TOKENS = 3  # tokens after an edit that are scored too: they reveal a wrong complement
_NODES_PER_PASS = 400
_LOGIT_BATCH_SIZE = 256


class LossChange(NamedTuple):
    """The increase in total loss (nats) and in the number of tokens."""

    loss: float
    token_count: int


class _PrefixTree:
    """A trie of token sequences."""

    def __init__(self, start_token: int) -> None:
        self.tokens, self.parents = [start_token], [0]
        self._children: dict[tuple[int, int], int] = {}

    def add_sequence(self, sequence: Sequence[int]) -> list[int]:
        """Insert ``sequence``, and return the node of each token."""
        path = [0]
        for token in sequence:
            node = self._children.setdefault((path[-1], token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(path[-1])
            path.append(node)
        return path[1:]

    def compute_losses(self, neural: NeuralModel, target_nodes: list[int]) -> np.ndarray:
        """Return a loss per node given its ancestors: zero except at ``target_nodes``."""
        parents, losses = np.array(self.parents), np.zeros(len(self.tokens))
        input_nodes = np.unique(parents)  # a leaf is only predicted, so it is not an input
        rows = np.searchsorted(input_nodes, parents)
        is_ancestor = np.eye(len(input_nodes), dtype=bool)
        for row, node in enumerate(input_nodes[1:], start=1):
            is_ancestor[row] |= is_ancestor[rows[node]]
        model, tokens = neural.model, torch.tensor(self.tokens, device=neural.device)
        is_visible = torch.from_numpy(is_ancestor).to(neural.device)
        mask = torch.zeros(is_ancestor.shape, dtype=model.dtype, device=neural.device)
        hidden = model.base_model(
            input_ids=tokens[input_nodes][None],
            attention_mask=mask.masked_fill(~is_visible, torch.finfo(model.dtype).min)[None, None],
            position_ids=is_visible.sum(1)[None] - 1,
            use_cache=False,
        ).last_hidden_state[0]
        for start in range(0, len(target_nodes), _LOGIT_BATCH_SIZE):
            nodes = np.array(target_nodes[start : start + _LOGIT_BATCH_SIZE])
            parent_rows, row_indices = np.unique(rows[nodes], return_inverse=True)
            logits = model.get_output_embeddings()(hidden[parent_rows]).float()
            losses[nodes] = (
                (logits.logsumexp(-1)[row_indices] - logits[row_indices, tokens[nodes]])
                .cpu()
                .numpy()
            )
        return losses


def compute_loss_changes(
    neural: NeuralModel, passages: Sequence[tuple[str, Sequence[str]]]
) -> list[LossChange]:
    """Return a change for each variant of each (passage, variants) pair, in order."""
    loss_changes: list[LossChange] = []
    with inference_mode():
        trees = list(_build_trees(neural, passages))
        for tree, pairs in track_progress(trees, "Weighing fluency", len(trees)):
            target_nodes = sorted({node for pair in pairs for path in pair for node in path})
            losses = tree.compute_losses(neural, target_nodes)
            loss_changes += (
                LossChange(float(losses[new].sum() - losses[old].sum()), len(new) - len(old))
                for old, new in pairs
            )
    return loss_changes


def _build_trees(
    neural: NeuralModel, passages: Sequence[tuple[str, Sequence[str]]]
) -> Iterator[tuple[_PrefixTree, list[tuple[list[int], list[int]]]]]:
    """Yield trees sized for one forward pass, with each variant's old and new nodes."""
    # The start token is a line break, as before a paragraph.
    start_token = neural.tokenizer("\n", add_special_tokens=False).input_ids[-1]
    tree, pairs = _PrefixTree(start_token), list[tuple[list[int], list[int]]]()
    for passage, variants in passages:
        old, *variant_tokens = neural.tokenizer(
            [passage, *variants], add_special_tokens=False
        ).input_ids
        for new in variant_tokens:
            prefix_length, suffix_length = count_common_affixes(old, new)
            unscored_count = max(suffix_length - _SUFFIX_TOKENS, 0)
            old_nodes, new_nodes = (
                tree.add_sequence(tokens[: len(tokens) - unscored_count])[prefix_length:]
                for tokens in (old, new)
            )
            pairs.append((old_nodes, new_nodes))
        if len(tree.tokens) >= _NODES_PER_PASS:
            yield tree, pairs
            tree, pairs = _PrefixTree(start_token), []
    if pairs:
        yield tree, pairs
