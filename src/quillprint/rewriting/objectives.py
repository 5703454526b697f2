"""A style objective from the log odds of character, token and function-word n-grams.

An n-gram's weight is the log ratio of its rates in the avoided style and in a target style.
Removing a characteristic n-gram and adding one of the target's both count as gains, and an n-gram
that neither uses has no weight. An edit changes only nearby n-grams, so all are scored in one pass.

A text has reached the target when its loss is below that of typical text in the target style, by a
margin. Going further would make it unusual in the opposite direction, which is a signature too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import sqrt

import numpy as np
from scipy.sparse import csr_array, hstack

from quillprint.features.counting import factorize, sum_rows
from quillprint.features.ngram_totals import (
    NgramProfile,
    NgramTotals,
    count_view,
    tokenize_visible_text,
)
from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.protocols import EditLists
from quillprint.runtime.arrays import Floats, Hashes, Ints, compute_offsets, compute_row_indices
from quillprint.text.tokens import Tokens

# Each view's weight, and the pseudocount that smooths its rates.
_VIEW_PARAMETERS = {"characters": (0.2, 1.0), "tokens": (0.4, 0.5), "frames": (0.2, 3.0)}
_CONTEXT_LENGTH = 24  # characters on each side of an edit, enough for the longest n-gram
# Several targets are mixed by a softmax that favours those the text already resembles. Its
# temperature grows with the text's length, so that a long text is not steered toward one person.
_TEMPERATURE_PER_WORD = 0.1
_SATURATION_COUNT = 4.0
# The margin, per square root of a word. In this unit other writers' essays lie about 3 above the
# background's own loss, with a standard deviation of 5.
_MARGIN = 2.5


@dataclass(frozen=True)
class NgramEditScores:
    """The ``EditScores`` of one document.

    Attributes:
        counts: The document's n-gram counts, shape (n_ngrams,). Accepted edits update them.
        weights: The log odds of each n-gram, shape (n_ngrams,).
        count_changes: The change of each count under each edit, shape (n_edits, n_ngrams).
        target_loss: The loss at which the document needs no more edits.
    """

    counts: Floats
    weights: Floats
    count_changes: csr_array
    target_loss: float

    def compute_gains(self) -> Floats:
        changes = self.count_changes
        counts, weights = self.counts[changes.indices], self.weights[changes.indices]
        gains = (_saturate_counts(counts) - _saturate_counts(counts + changes.data)) * weights
        row_indices = compute_row_indices(changes.indptr)
        return np.bincount(row_indices, gains, changes.shape[0]).astype(float)

    def compute_excess(self) -> float:
        return float(self.counts @ self.weights) - self.target_loss

    def accept_edit(self, index: int) -> None:
        entries = slice(*self.count_changes.indptr[index : index + 2])
        self.counts[self.count_changes.indices[entries]] += self.count_changes.data[entries]

    def merge_edits(self, group_indices: Ints, group_count: int) -> NgramEditScores:
        count_changes = sum_rows(self.count_changes, group_indices, group_count)
        return replace(self, counts=self.counts.copy(), count_changes=count_changes)


@dataclass(frozen=True)
class NgramObjective:
    """The ``StyleObjective`` that moves a text from the ``avoided`` style toward ``targets``."""

    avoided: NgramProfile
    targets: tuple[NgramProfile, ...]

    def score_edits(
        self, documents: Sequence[ParsedDraft], edits: EditLists
    ) -> Iterator[NgramEditScores]:
        texts = [document.text for document in documents]
        windows = [
            _get_windows(text, edit)
            for text, text_edits in zip(texts, edits, strict=True)
            for edit in text_edits
        ]
        tokens = tokenize_visible_text(
            [*texts, *(old for old, _ in windows), *(new for _, new in windows)]
        )
        matrix, weights = self._count_ngrams(tokens)
        first_new_row = len(texts) + len(windows)
        changes = matrix[first_new_row:] - matrix[len(texts) : first_new_row]
        edit_offsets = compute_offsets([len(text_edits) for text_edits in edits])
        for index, word_count in enumerate(tokens.count_words()[: len(texts)]):
            indptr = changes.indptr[edit_offsets[index] : edit_offsets[index + 1] + 1]
            text_entries = slice(*matrix.indptr[index : index + 2])
            edit_entries = slice(indptr[0], indptr[-1])
            # Each text gets its own column numbers, so no sum depends on the rest of the batch.
            ngrams = np.concatenate([matrix.indices[text_entries], changes.indices[edit_entries]])
            columns, first_indices = factorize(ngrams)
            counts, entry_count = np.zeros(len(first_indices)), len(matrix.data[text_entries])
            counts[:entry_count] = matrix.data[text_entries]
            csr_parts = changes.data[edit_entries], columns[entry_count:], indptr - indptr[0]
            text_weights = weights[ngrams[first_indices]]
            mixture = _compute_mixture(text_weights, counts, word_count)
            yield NgramEditScores(
                counts,
                text_weights @ mixture,
                csr_array(csr_parts, shape=(len(indptr) - 1, len(first_indices))),
                word_count * (self._typical_losses @ mixture) - _MARGIN * sqrt(word_count),
            )

    def compute_losses(self, texts: Sequence[str]) -> Floats:
        matrix, weights = self._count_ngrams(tokenize_visible_text(texts))
        return matrix @ weights.mean(axis=1)

    def compute_distances(self, texts: Sequence[str]) -> Floats:
        """Return each text's loss, less that of typical text of its length in the target styles."""
        if not texts:
            return np.zeros(0)
        tokens = tokenize_visible_text(texts)
        matrix, weights = self._count_ngrams(tokens)
        return matrix @ weights.mean(axis=1) - tokens.count_words() * self._typical_losses.mean()

    def compare_token_counts(self, keys: Hashes) -> tuple[Floats, Floats]:
        """Return the counts of ``keys`` in equal amounts of the avoided and the target styles."""
        avoided, targets = self.avoided.totals["tokens"], [t.totals["tokens"] for t in self.targets]
        target_total = sum(target.total for target in targets)
        target_counts = np.sum([target.get_counts(keys) for target in targets], axis=0)
        size = min(avoided.total, target_total)
        return (
            avoided.get_counts(keys) * size / max(avoided.total, 1),
            target_counts * size / max(target_total, 1),
        )

    @cached_property
    def _typical_losses(self) -> Floats:
        """The loss per word of each target's own texts, shape (n_targets,)."""
        losses = np.zeros(len(self.targets))
        for index, target in enumerate(self.targets):
            for view, (view_weight, pseudocount) in _VIEW_PARAMETERS.items():
                totals = target.totals[view]
                keys = totals.keys.astype(np.uint64) << np.uint64(32)
                log_odds = _compute_log_odds(keys, self.avoided.totals[view], totals, pseudocount)
                losses[index] += view_weight * log_odds @ totals.counts / max(target.word_count, 1)
        return losses

    def _count_ngrams(self, tokens: Tokens) -> tuple[csr_array, Floats]:
        """Return the counts (n_texts, n_ngrams) and the weights (n_ngrams, n_targets)."""
        matrices, weights = [], []
        for view, (view_weight, pseudocount) in _VIEW_PARAMETERS.items():
            counts, avoided = count_view(view, tokens), self.avoided.totals[view]
            log_odds = [
                _compute_log_odds(counts.vocabulary.keys, avoided, target.totals[view], pseudocount)
                for target in self.targets
            ]
            matrices.append(counts.matrix)
            weights.append(view_weight * np.column_stack(log_odds))
        return hstack(matrices, format="csr"), np.concatenate(weights)


def _compute_log_odds(
    keys: Hashes, avoided: NgramTotals, target: NgramTotals, pseudocount: float
) -> Floats:
    """Scale both counts to the size of the smaller sample, which dominates the sampling error."""
    sample_size = min(avoided.total, target.total)
    avoided_counts, target_counts = (
        totals.get_counts(keys) * sample_size / max(totals.total, 1) for totals in (avoided, target)
    )
    return np.log((avoided_counts + pseudocount) / (target_counts + pseudocount))


def _compute_mixture(weights: Floats, counts: Floats, word_count: int) -> Floats:
    """Return the targets' fractions, by closeness to a text. ``weights``: (n_ngrams, n_targets)."""
    margins = _saturate_counts(counts) @ weights / (_TEMPERATURE_PER_WORD * max(word_count, 1))
    mixture = np.exp(margins.min() - margins)
    return mixture / mixture.sum()


def _saturate_counts(counts: Floats) -> Floats:
    """Return sublinear counts, since attributors weight the first uses of an n-gram most."""
    return _SATURATION_COUNT * np.log1p(np.maximum(counts, 0) / _SATURATION_COUNT)


def _get_windows(text: str, edit: Proposal) -> tuple[str, str]:
    """Return the context window of ``edit`` before and after it is applied."""
    prefix = text[max(edit.start - _CONTEXT_LENGTH, 0) : edit.start]
    suffix = text[edit.end : edit.end + _CONTEXT_LENGTH]
    return prefix + text[edit.start : edit.end] + suffix, prefix + edit.new + suffix
