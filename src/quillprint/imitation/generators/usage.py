"""Counts of how often each source position and token has been generated.

A search for cheap substitutions drifts toward frequent phrases and their words. A penalty on
overuse keeps a long output as varied as the source, with the source's word rates.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.runtime.arrays import Floats, Ints

_PSEUDOCOUNT = 8  # added to the observed and the expected count, to smooth rare tokens


class UsageStatistics(NamedTuple):
    """Use counts by position, and for each token id the log of its observed over expected count."""

    position_counts: Floats
    mean_count: float
    token_ids: Ints
    log_rate_ratios: Floats


class UsageCounts:
    def __init__(self, corpus: TrainingCorpus) -> None:
        self._token_ids, self._total_count = corpus.token_ids, 0
        self._position_counts = np.zeros(len(corpus.token_ids), dtype=np.float32)
        self._token_counts = np.zeros(len(corpus.lexicon))

    @cached_property
    def _source_rates(self) -> Floats:
        counts = np.bincount(self._token_ids, minlength=len(self._token_counts))
        return counts / counts[1:].sum()

    def add(self, positions: Ints) -> None:
        np.add.at(self._position_counts, positions, np.float32(1))
        np.add.at(self._token_counts, self._token_ids[positions], 1.0)
        self._total_count += len(positions)

    def compute_statistics(self) -> UsageStatistics:
        ratios = (self._token_counts + _PSEUDOCOUNT) / (
            self._source_rates * self._total_count + _PSEUDOCOUNT
        )
        log_rate_ratios = np.log(ratios).astype(np.float32)
        return UsageStatistics(
            self._position_counts,
            self._total_count / len(self._position_counts),
            self._token_ids,
            log_rate_ratios,
        )
