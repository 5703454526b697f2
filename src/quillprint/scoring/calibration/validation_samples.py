"""Out-of-fold scores at every text length: snippets, chunks, and runs of chunks."""

from dataclasses import dataclass, fields

import numpy as np

from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.folds import NO_FOLD, CrossValidationPlan, label_runs

_SHORT_WORK_WORDS = 128  # if the median work is shorter, runs of chunks cross works
_MAX_CROSS_WORK_WORDS = 2048


@dataclass(frozen=True)
class ValidationSamples:
    """Held-out samples and their scores. Samples with equal ``groups`` come from the same work."""

    labels: Ints
    groups: Ints
    word_counts: Ints
    scores: Floats

    def __getitem__(self, indices: Ints) -> ValidationSamples:
        return ValidationSamples(*(getattr(self, field.name)[indices] for field in fields(self)))

    @property
    def group_count(self) -> int:
        """The number of independent samples."""
        return len(np.unique(self.groups))

    def compute_proximity(self, word_count: int) -> Floats:
        """Return 1 for a sample of ``word_count`` words, falling to 0 at half and at twice that."""
        return 1 - abs(np.log2(self.word_counts / word_count))


def collect_validation_samples(plan: CrossValidationPlan, scores: Floats) -> ValidationSamples:
    """Return the held-out samples. Where a method averages chunks, so do the long samples."""
    chunk_indices = plan.sample_chunk_indices
    samples = ValidationSamples(
        plan.labels[chunk_indices], plan.groups[chunk_indices], plan.sample_word_counts, scores
    )
    levels = [samples[np.flatnonzero(plan.folds[chunk_indices] != NO_FOLD)]]
    if plan.averages_chunks:
        merged = samples[np.arange(len(plan.labels))]
        crosses_works = np.median(np.bincount(plan.groups, merged.word_counts)) < _SHORT_WORK_WORDS
        runs = label_runs(plan.labels, plan.folds) if crosses_works else plan.groups
        tested = np.flatnonzero(plan.folds != NO_FOLD)
        merged, runs = merged[tested], runs[tested]
        while True:
            merged, runs = _merge_pairs(merged, runs)
            if not len(runs):
                break
            if crosses_works and np.median(merged.word_counts) > _MAX_CROSS_WORK_WORDS:
                break
            levels.append(merged)
    columns = ([getattr(level, field.name) for level in levels] for field in fields(samples))
    return ValidationSamples(*map(np.concatenate, columns))


def _merge_pairs(samples: ValidationSamples, runs: Ints) -> tuple[ValidationSamples, Ints]:
    """Average the first and second sample of each run, the third and fourth, and so on."""
    odd_indices = np.flatnonzero((np.arange(len(runs)) - np.searchsorted(runs, runs)) % 2)
    left, right = samples[odd_indices - 1], samples[odd_indices]
    merged = ValidationSamples(
        left.labels,
        left.groups,
        left.word_counts + right.word_counts,
        (left.scores + right.scores) / 2,
    )
    return merged, runs[odd_indices]
