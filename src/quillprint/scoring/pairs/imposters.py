"""General Imposters (Koppel and Winter 2014), with the min-max of Kestemont et al. (2016)."""

import numpy as np
from scipy.sparse import vstack

from quillprint.features.counting import count_ngrams
from quillprint.runtime.arrays import Floats, Ints
from quillprint.scoring.pairs.scorer import PairData, PairScorer

_MAX_FEATURES, _DRAW_COUNT, _MAX_IMPOSTERS = 1000, 100, 10


class GeneralImposters(PairScorer):
    """The fraction of draws in which the left text is nearer to the right than every imposter.

    Each draw takes a random half of the features and some random texts of the background.
    """

    def __init__(self, data: PairData) -> None:
        training, questioned = data.build_streams("tokens")
        counts = count_ngrams(training)
        counts = counts.select(np.argsort(-counts.totals, kind="stable")[:_MAX_FEATURES])
        chunks = vstack([counts.matrix, counts.vocabulary.count(questioned)], format="csr")
        lengths = data.membership @ np.append(
            np.diff(training.offsets), np.diff(questioned.offsets)
        )
        self._rates = ((data.membership @ chunks).toarray() / lengths[:, None]).astype(np.float32)
        self._seed = data.seed

    def score_pairs(self, left: Ints, right: Ints) -> Floats:
        rng, background = np.random.default_rng(self._seed), self.background
        rates = self._rates / (self._rates[background].std(axis=0) + np.float32(1e-4))
        feature_masks = (rng.random((rates.shape[1], _DRAW_COUNT)) < 0.5).astype(np.float32)
        imposter_count = min(_MAX_IMPOSTERS, -(-len(background) // 2))
        permutations = rng.random((len(background), _DRAW_COUNT)).argsort(axis=0)
        imposters = len(left) + permutations[:imposter_count]
        candidates = rates[np.concatenate([left, background])]
        totals, scores = candidates @ feature_masks, []
        for query in rates[right]:
            minima = np.minimum(candidates, query) @ feature_masks
            similarities = minima / np.maximum(totals + query @ feature_masks - minima, 1e-12)
            best_imposter = np.take_along_axis(similarities, imposters, axis=0).max(axis=0)
            scores.append((similarities[: len(left)] > best_imposter).mean(axis=1))
        return np.column_stack(scores)
