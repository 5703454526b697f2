"""A fluency measure from skip-bigram statistics of held-out text, with no neural model.

An n-gram model evaluates a Markov chain poorly, because the chain's short n-grams are all real.
What a chain loses are dependencies longer than its context: "not ... but", "she ... her", a
consistent tense. So this model scores every pair of tokens up to ten apart by its pointwise mutual
information (PMI) at that distance. A rare word is represented by its last two letters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from quillprint.features.counting import Vocabulary, factorize
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.arrays import Floats, Hashes, Ints
from quillprint.text.tokens import Tokens, tokenize

_MAX_DISTANCE, _FREQUENT_COUNT, _SUFFIX_CLASS_COUNT = 10, 1000, 250
_PADDING_CLASS = _FREQUENT_COUNT + _SUFFIX_CLASS_COUNT  # of the positions before a sentence
_CLASS_COUNT = _PADDING_CLASS + 1
_PSEUDOCOUNT = 2  # added to the observed and the expected count, to smooth rare pairs


@dataclass(frozen=True)
class FluencyModel:
    """``pmi[d - 1, a * n_classes + b]`` is the PMI of class ``b`` at distance ``d`` after ``a``."""

    frequent_tokens: Vocabulary
    pmi: Floats

    def score_cohesion(self, sentences: Tokens) -> float:
        """Return the mean over tokens of the summed PMI with the preceding tokens, in nats."""
        classes, positions = _classify_tokens(sentences, self.frequent_tokens)
        mean_pmis = (
            self.pmi[distance - 1][_encode_pairs(classes, positions, distance)].mean()
            for distance in range(1, _MAX_DISTANCE + 1)
        )
        return float(sum(mean_pmis))


def fit_fluency_model(sentences: Sequence[str]) -> FluencyModel:
    tokens = tokenize(sentences)
    keys, counts = np.unique(_extract_symbols(tokens), return_counts=True)
    frequent_tokens = Vocabulary(keys[np.argsort(-counts, kind="stable")[:_FREQUENT_COUNT]], (1, 1))
    classes, positions = _classify_tokens(tokens, frequent_tokens)
    pmi = np.empty((_MAX_DISTANCE, _CLASS_COUNT**2), dtype=np.float32)
    for distance in range(1, _MAX_DISTANCE + 1):
        pairs = _encode_pairs(classes, positions, distance)
        observed = np.bincount(pairs, minlength=_CLASS_COUNT**2).reshape(_CLASS_COUNT, _CLASS_COUNT)
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0) / len(positions))
        pmi[distance - 1] = np.log((observed + _PSEUDOCOUNT) / (expected + _PSEUDOCOUNT)).ravel()
    return FluencyModel(frequent_tokens, pmi)


def _extract_symbols(tokens: Tokens) -> Hashes:
    stream = FEATURE_SETS["tokens"].build_stream(Sample.from_tokens(tokens))
    return stream.symbols.astype(np.uint64, copy=False)


def _classify_tokens(tokens: Tokens, frequent_tokens: Vocabulary) -> tuple[Ints, Ints]:
    """Return the token classes with padding before each sentence, and the tokens' positions."""
    symbols = _extract_symbols(tokens)
    type_ids, first_indices = factorize(symbols)
    classes = frequent_tokens.find(symbols[first_indices])
    rare_types = np.flatnonzero(classes < 0)
    words = tokens.get_token_texts(first_indices[rare_types])
    suffix_hashes = (crc32(word[-2:].lower().encode()) for word in words)
    classes[rare_types] = [_FREQUENT_COUNT + key % _SUFFIX_CLASS_COUNT for key in suffix_hashes]
    padding_positions = np.repeat(tokens.offsets[:-1], _MAX_DISTANCE)
    padded = np.insert(classes[type_ids], padding_positions, _PADDING_CLASS)
    return padded, np.flatnonzero(padded != _PADDING_CLASS)


def _encode_pairs(classes: Ints, positions: Ints, distance: int) -> Ints:
    return classes[positions - distance] * _CLASS_COUNT + classes[positions]
