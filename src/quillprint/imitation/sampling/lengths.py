"""Matching the output's distribution of sentence lengths to the source's, despite rejections."""

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.runtime.arrays import Bools, Floats, Ints, compute_offsets

_MAX_LENGTH = 300  # words; longer sentences are rare, and slow to generate again
_WINDOW, _TOLERANCE = 5, 1.02  # lengths pooled together, and the allowed observed/expected ratio
_MAX_DEFICIT_FACTOR = 3  # times the expected count in a batch, in case a length is infeasible


class LengthBalancer:
    """Counts the accepted sentences of each length, against the source's distribution."""

    def __init__(self, corpus: TrainingCorpus, weights: Floats | None) -> None:
        counts = np.bincount(np.minimum(corpus.word_counts, _MAX_LENGTH), weights, _MAX_LENGTH + 1)
        self._target_fractions, self._is_word = counts / counts.sum(), corpus.lexicon.counts_as_word
        self._accepted_counts = np.zeros(_MAX_LENGTH + 1, dtype=np.int64)

    def flag_overrepresented(self, candidates: Stream) -> Bools:
        """Return a mask of every second one of the ``candidates`` whose length is too frequent."""
        window = np.ones(_WINDOW)
        observed = np.convolve(self._accepted_counts, window, "same")
        expected = np.convolve(self._target_fractions, window, "same") * self._accepted_counts.sum()
        is_overrepresented: Bools = observed > _TOLERANCE * expected + np.sqrt(expected)
        is_flagged = is_overrepresented[self._count_words(candidates)]
        is_flagged[1::2] = False
        return is_flagged

    def record_accepted(self, candidates: Stream, is_accepted: Bools) -> None:
        lengths = self._count_words(candidates)[is_accepted]
        self._accepted_counts += np.bincount(lengths, minlength=_MAX_LENGTH + 1)

    def _count_words(self, candidates: Stream) -> Ints:
        offsets = compute_offsets(self._is_word[candidates.symbols])[candidates.offsets]
        return np.minimum(np.diff(offsets), _MAX_LENGTH)

    def compute_deficits(self, batch_size: int) -> tuple[int, ...]:
        """Return the underrepresented lengths, doubled since many will be rejected again."""
        deficits = 2 * (
            self._target_fractions * self._accepted_counts.sum() - self._accepted_counts
        )
        cumulative_deficits = np.cumsum(
            np.clip(deficits, 0, _MAX_DEFICIT_FACTOR * batch_size * self._target_fractions)
        )
        rounded_deficits = np.diff(cumulative_deficits.round(), prepend=0).astype(np.int64)
        return tuple(np.repeat(np.arange(1, _MAX_LENGTH), rounded_deficits[1:_MAX_LENGTH]).tolist())
