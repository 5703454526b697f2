"""The log odds that two long parts of one document have different authors.

A logistic model weighs the differences in the parts' feature rates, and how well those rates
separate the parts' chunks. The same-writer scorer is not an input: its level varies between genres,
and with it far fewer documents of a left-out genre were counted correctly.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from quillprint.decomposition.constants import get_weights, load_constants
from quillprint.features.background import PASSAGE_WORDS, RatePrior
from quillprint.features.rates import compare_rates, compute_precisions, estimate_rates
from quillprint.runtime.arrays import Floats, Ints

type ChunkSet = tuple[int, ...]  # the indices of some chunks

FEATURE_SETS = ("function-words", "lowercase-content-words", "punctuation", "typography")
WEIGHT_NAMES = (*FEATURE_SETS, "separation", "log_size", "intercept")
MIN_CHUNK_WORDS = 200
_MAX_RESIDUAL = 3.0  # in standard deviations


@dataclass(frozen=True)
class BlockPairModel:
    """Compares two sets of a document's consecutive chunks.

    Attributes:
        counts: The counts (n_chunks, n_features) of the features of ``prior``.
        prior: Their rates and variances in the background corpus.
        column_sets: Each feature's index into ``FEATURE_SETS``.
        word_counts: The number of words in each chunk.
    """

    counts: Floats
    prior: RatePrior
    column_sets: Ints
    word_counts: Floats
    _log_odds: dict[tuple[ChunkSet, ChunkSet], float] = field(default_factory=dict, init=False)

    def compute_log_odds(self, left: ChunkSet, right: ChunkSet) -> float:
        """Return the log odds of different authors. They are symmetric in the two sets."""
        if (key := (min(left, right), max(left, right))) not in self._log_odds:
            features = self.compute_features(left, right, **load_constants()["block_features"])
            self._log_odds[key] = float(features @ get_weights("block_pair", WEIGHT_NAMES))
        return self._log_odds[key]

    def compute_features(
        self,
        left: ChunkSet,
        right: ChunkSet,
        *,
        chunk_size_exponent: float,
        max_effective_words: float,
    ) -> Floats:
        """Return the values that the weights ``WEIGHT_NAMES`` multiply.

        Args:
            left: One set of chunks.
            right: The other set.
            chunk_size_exponent: Scales the separation to chunks of ``MIN_CHUNK_WORDS``.
            max_effective_words: Larger samples differ significantly even within an author.
        """
        sides = np.array(left), np.array(right)
        sizes = np.array([self.word_counts[side].sum() for side in sides])
        size = sizes.prod() / sizes.sum()
        totals = np.array([self.counts[side].sum(axis=0) for side in sides])
        correction = (MIN_CHUNK_WORDS / self.word_counts.mean()) ** chunk_size_exponent
        return np.array(
            [
                *self._compute_distances(totals, sizes),
                np.arcsinh(correction * self._compute_separation(*sides)),
                np.log(min(size / max_effective_words, 1)),
                1,
            ]
        )

    @cached_property
    def similarities(self) -> Floats:
        """The cosines of the chunks' weighted Pearson residuals, with a zero diagonal."""
        rates = estimate_rates(self.counts.sum(axis=0), self.word_counts.sum(), self.prior)
        expected = np.outer(self.word_counts.astype(np.float32), rates.astype(np.float32))
        vectors = np.clip(
            (self.counts - expected) / np.sqrt(expected), -_MAX_RESIDUAL, _MAX_RESIDUAL
        )
        precisions = compute_precisions(rates, self.prior, 2 * PASSAGE_WORDS)
        vectors *= np.sqrt(precisions * rates).astype(np.float32)
        vectors -= vectors.mean(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        similarities: Floats = vectors @ vectors.T
        np.fill_diagonal(similarities, 0)
        return similarities

    def _compute_distances(self, totals: Floats, sizes: Floats) -> Floats:
        """Return each feature set's mean log ratio of squared rate differences to their noise."""
        log_ratios, weights = compare_rates(totals, sizes, self.prior)
        sums = np.bincount(self.column_sets, weights * log_ratios, len(FEATURE_SETS))
        return sums / (np.bincount(self.column_sets, weights, len(FEATURE_SETS)) + 1e-3)

    def _compute_separation(self, left: Ints, right: Ints) -> float:
        """Return how much more the chunks resemble their own set than the other, in stds."""
        margins = []
        for side, other in ((left, right), (right, left)):
            is_distant = np.abs(side[:, None] - side) > 1  # neighbours share a topic
            within = (self.similarities[np.ix_(side, side)] * is_distant).sum(axis=1)
            across = self.similarities[np.ix_(side, other)].mean(axis=1)
            margins.append(within / np.maximum(is_distant.sum(axis=1), 1) - across)
        std = np.sqrt((margins[0].var() + margins[1].var()) / 2 + 1e-5)
        return float((margins[0].mean() + margins[1].mean()) / std)
