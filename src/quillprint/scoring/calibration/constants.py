"""The fitted constants of the verdicts. ``benchmarks/fit_verdicts.py`` writes their data file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from quillprint.runtime.arrays import Floats

CONSTANTS_PATH = Path(__file__).with_suffix(".json")

type Features = Mapping[str, Floats]


@dataclass(frozen=True)
class LinearModel:
    """A logistic regression on named features."""

    coefficients: Mapping[str, float]
    intercept: float

    def compute_logits(self, features: Features) -> Floats:
        terms = (weight * features[name] for name, weight in self.coefficients.items())
        return sum(terms, start=np.array(self.intercept))


@dataclass(frozen=True)
class OutsiderModel(LinearModel):
    """The log odds that the leader, and not an outsider, wrote a text, and their thresholds.

    ``margins`` are the weights of the features that raise ``accept_threshold``. If the other
    candidates are few, or of other genres, every writer who is like the leader leads clearly.
    """

    accept_threshold: float
    margins: Mapping[str, float]
    reject_threshold: float


@dataclass(frozen=True)
class PopulationConstants:
    """The limits within which other writers are a suitable population.

    Attributes:
        min_typicality: The limit for a writer of English.
        min_text_similarity: The limit for a questioned text in English.
        max_distance_ratio: The limit for a language without a background corpus.
        gain: The factor on the log10 ratio of ``verify``, before it is bounded.
        offset: What is then added to that ratio.
    """

    min_typicality: float
    min_text_similarity: float
    max_distance_ratio: float
    gain: float
    offset: float


@dataclass(frozen=True)
class SignalLimits:
    """Settings of the fit, on which the outsider models' coefficients and thresholds depend.

    Attributes:
        max_outlier_score: Above it, a closed set gives no name.
        max_outlier_score_to_accept: Above it, an open set gives no name.
        typical_log_outlier_score: The centre of the feature ``outlier_score_by_length``.
    """

    max_outlier_score: float
    max_outlier_score_to_accept: float
    typical_log_outlier_score: float
    min_accuracy_to_reject: float
    min_outlier_score_to_reject: float


@dataclass(frozen=True)
class Constants:
    """The contents of the data file.

    Attributes:
        max_peer_distance: The genre distance at which a writer counts as half a peer.
        rates: The error rates on left-out genres, which the reports quote.
    """

    outsider_models: Mapping[str, OutsiderModel]
    pair_models: Mapping[str, LinearModel]
    population: PopulationConstants
    signal_limits: SignalLimits
    max_peer_distance: float
    rates: Mapping[str, Any]


@cache
def load_constants() -> Constants:
    stored = json.loads(CONSTANTS_PATH.read_text(encoding="utf-8"))
    return Constants(
        {name: OutsiderModel(**fields) for name, fields in stored["outsider_models"].items()},
        {name: LinearModel(**fields) for name, fields in stored["pair_models"].items()},
        PopulationConstants(**stored["population"]),
        SignalLimits(**stored["signal_limits"]),
        stored["max_peer_distance"],
        stored["rates"],
    )
