"""The risk that a rewrite drifts from its original's meaning in a way that no rule names.

The entailment model accepts most wrong paraphrases, but the further their words are from the
original's, the more often they are wrong. A logistic model combines both kinds of evidence.
``benchmarks/fidelity.py`` fits ``constants.json``.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from quillprint.rewriting.fidelity.alignment import Coverage, align_words
from quillprint.rewriting.fidelity.cross_encoder import encode_pairs
from quillprint.rewriting.rules.syntax import Sentence

type ParsedPair = tuple[Sequence[Sentence], Sequence[Sentence]]

_MAX_LOG_ODDS = 6.0  # the entailment model's output saturates below this


@dataclass(frozen=True)
class Comparison:
    """What the entailment model finds in one pair.

    Attributes:
        entailment: The log odds that the original entails the rewrite, and the reverse.
        contradiction: The higher probability of a contradiction, of both directions.
    """

    original: Coverage
    rewrite: Coverage
    entailment: tuple[float, float]
    contradiction: float

    def compute_features(self) -> dict[str, float]:
        """Return the inputs of the logistic model. Each rises with the risk."""
        features = {}
        for name, coverage, log_odds in zip(
            ("original", "rewrite"), (self.original, self.rewrite), self.entailment, strict=True
        ):
            features[f"{name}_distance"] = np.sqrt(1 - coverage.cosines.clip(max=1).mean())
            features[f"{name}_replaced"] = np.sqrt(coverage.weights[~coverage.is_retained].sum())
            features[f"{name}_non_entailment"] = np.log(np.clip(_MAX_LOG_ODDS - log_odds, 0.3, 9))
        return {name: float(value) for name, value in features.items()}

    def has_drifted(self) -> bool:
        """Return whether the risk exceeds the fitted threshold."""
        constants = _load_constants()
        features = self.compute_features()
        score = sum(weight * features[name] for name, weight in constants["weights"].items())
        return score > constants["max_score"]


def compare_pairs(pairs: Sequence[ParsedPair]) -> list[Comparison]:
    """Run the entailment model in both directions on each (original, rewrite) pair."""
    texts = [(original[0].text, rewrite[0].text) for original, rewrite in pairs]
    encoded = encode_pairs([*texts, *((rewrite, original) for original, rewrite in texts)])
    comparisons = []
    for pair, forward, backward in zip(pairs, encoded, encoded[len(pairs) :], strict=False):
        words = [[word for sentence in text for word in sentence.words] for text in pair]
        old_spans, new_spans = ([(word.start, word.end) for word in side] for side in words)
        cosines = sum(
            old.embed_spans(old_spans) @ new.embed_spans(new_spans).T / 2
            for old, new in (
                (forward.premise, forward.hypothesis),
                (backward.hypothesis, backward.premise),
            )
        )
        comparisons.append(
            Comparison(
                *align_words(words[0], words[1], np.asarray(cosines)),
                (forward.entailment, backward.entailment),
                max(forward.contradiction, backward.contradiction),
            )
        )
    return comparisons


@cache
def _load_constants() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("constants.json").read_bytes())
