"""The internal cross-validation on which an attributor is calibrated.

Each training chunk is scored with its work held out, which shows how often its author is ranked
first. Snippets of the chunks give the same for shorter texts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.chunks import Chunks
from quillprint.runtime.arrays import Bools, Floats, Ints, compute_offsets
from quillprint.text.tokens import Tokens

NO_FOLD = -1  # marks a chunk that is never held out, such as an author's only one

# n_chunks x n_folds. In a larger training set, fewer folds give enough validation samples.
_MAX_FOLD_TRAINING_CHUNKS = 100_000
# Snippet length in words -> the number of validation samples of that length.
_SNIPPET_COUNTS = dict.fromkeys((4, 8, 16, 32, 64), 500) | {128: 300, 256: 160, 512: 120, 1024: 100}
_SNIPPET_COUNTS |= {2048: 60, 4096: 40, 8192: 30, 16384: 20}


@dataclass(frozen=True)
class Fold:
    """Train on the chunks in ``train_mask``, then score the samples at ``test_indices``.

    The samples are all the chunks, followed by all the snippets.
    """

    train_mask: Bools
    test_indices: Ints


@dataclass(frozen=True)
class CrossValidationPlan:
    """The training chunks with each one's author label, work and fold, and their snippets.

    ``averages_chunks`` says that the method scores a long text by the mean over its chunks.
    """

    chunks: Tokens
    labels: Ints
    works: Ints
    folds: Ints
    snippets: Tokens
    snippet_chunk_indices: Ints
    averages_chunks: bool

    @property
    def author_count(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def sample_chunk_indices(self) -> Ints:
        """For each sample, the chunk that it is or that it was cut from."""
        return np.concatenate([np.arange(len(self.labels)), self.snippet_chunk_indices])

    @cached_property
    def sample_word_counts(self) -> Ints:
        return np.concatenate([self.chunks.count_words(), self.snippets.count_words()])

    @cached_property
    def groups(self) -> Ints:
        """For each chunk, an ID that it shares with the chunks of its work in the same fold."""
        return label_runs(self.labels, self.folds, self.works)

    @cached_property
    def has_one_work(self) -> Bools:
        """For each author, whether all their chunks come from a single work."""
        return _count_distinct_by_label(self.labels, self.works) == 1

    @property
    def needs_same_works(self) -> bool:
        """Whether too few authors have a second work to validate on held-out works alone."""
        return has_mostly_single_works(self.labels, self.works)

    def list_folds(self) -> list[Fold]:
        sample_folds = self.folds[self.sample_chunk_indices]
        return [
            Fold(self.folds != fold, np.flatnonzero(sample_folds == fold))
            for fold in np.unique(self.folds[self.folds != NO_FOLD])
        ]

    def allocate_scores(self, scorer_count: int) -> Floats:
        """Return out-of-fold scores (n_samples, n_scorers, n_authors), all NaN until written."""
        shape = len(self.sample_chunk_indices), scorer_count, self.author_count
        return np.full(shape, np.nan, dtype=np.float32)


def plan_cross_validation(
    chunks: Chunks,
    labels: Ints,
    works: Ints,
    seed: int,
    *,
    max_test_works: int | None = None,
    averages_chunks: bool = True,
) -> CrossValidationPlan:
    """Assign folds and draw snippets. ``labels`` is sorted, and each work is contiguous."""
    rng = np.random.default_rng(seed)
    fold_count = _choose_fold_count(len(labels))
    if not averages_chunks:
        # These classifiers favour the author with more texts, so every fold has some of everyone's.
        fold_count = int(np.clip(np.median(np.bincount(labels)), 2, fold_count))
    folds = assign_folds(labels, works, fold_count)
    if averages_chunks:
        folds[folds >= max(_MAX_FOLD_TRAINING_CHUNKS // len(labels), 1)] = NO_FOLD
    if max_test_works and len(np.unique(works)) > max_test_works:
        test_works = rng.choice(np.unique(works), max_test_works, replace=False)
        folds[~np.isin(works, test_works)] = NO_FOLD
    tested = np.flatnonzero(folds != NO_FOLD)
    parents, snippets = _draw_snippets(chunks[tested], labels[tested], rng)
    chunk_tokens, snippet_tokens = chunks.to_tokens(), snippets.to_tokens()
    return CrossValidationPlan(
        chunk_tokens, labels, works, folds, snippet_tokens, tested[parents], averages_chunks
    )


def has_mostly_single_works(labels: Ints, works: Ints) -> bool:
    return bool((_count_distinct_by_label(labels, works) == 1).mean() > 0.75)


def assign_folds(labels: Ints, works: Ints, fold_count: int) -> Ints:
    """Distribute each author's works, or the rows of their only work, over ``fold_count`` folds.

    Adjacent works stay together: consecutive files often share a topic, and testing on one while
    training on the other would overestimate the accuracy.
    """
    has_one_work = (_count_distinct_by_label(labels, works) == 1)[labels]
    units = np.where(has_one_work, works.max() + 1 + np.arange(len(works)), works)
    unit_indices = np.unique(labels * (units.max() + 1) + units, return_inverse=True)[1]
    counts_by_label = _count_distinct_by_label(labels, units)
    starts, unit_counts = compute_offsets(counts_by_label)[labels], counts_by_label[labels]
    blocks = (unit_indices - starts) * np.minimum(unit_counts, fold_count) // unit_counts
    return np.where(unit_counts > 1, (starts + blocks) % fold_count, NO_FOLD)


def label_runs(*keys: Ints) -> Ints:
    """Return each element's run index, where a run ends as soon as any of ``keys`` changes."""
    return compute_offsets(np.any(np.diff(keys), axis=0))


def _choose_fold_count(chunk_count: int) -> int:
    return 10 if chunk_count <= 4000 else 5


def _count_distinct_by_label(labels: Ints, values: Ints) -> Ints:
    stride = values.max() + 1
    return np.bincount(np.unique(labels * stride + values) // stride)


def _draw_snippets(chunks: Chunks, labels: Ints, rng: np.random.Generator) -> tuple[Ints, Chunks]:
    """Draw snippets, balanced by author, at the lengths that too few whole chunks have.

    Returns each snippet's index into ``chunks``, and the snippets.
    """
    word_counts = chunks.word_counts
    drawn, drawn_lengths = [np.zeros(0, dtype=np.int64)], [np.zeros(0, dtype=np.int64)]
    median_length = np.median(word_counts) if len(word_counts) else 0
    for length, target_count in _SNIPPET_COUNTS.items():
        if 1.5 * length > median_length:
            break
        capacities = word_counts // length
        whole_count = int((abs(np.log2(word_counts / length)) < 0.5).sum())
        count = min(target_count - whole_count, int(capacities.sum()))
        if count > 0:
            weights = capacities / np.maximum(np.bincount(labels, capacities), 1)[labels]
            drawn.append(rng.choice(len(word_counts), count, p=weights / weights.sum()))
            drawn_lengths.append(np.full(count, length))
    parents, lengths = np.concatenate(drawn), np.concatenate(drawn_lengths)
    starts = chunks.starts[parents] + rng.integers(word_counts[parents] - lengths + 1)
    return parents, Chunks(chunks.source, chunks.text_indices[parents], starts, starts + lengths)
