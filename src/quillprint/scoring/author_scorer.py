"""The interface of a fitted scorer of authors."""

from typing import NamedTuple, Protocol

from quillprint.runtime.arrays import Floats
from quillprint.scoring.calibration.normalization import EnsembleWeights
from quillprint.scoring.folds import CrossValidationPlan
from quillprint.text.tokens import Tokens


class AuthorScorer[Features](Protocol):
    """The immutable result of the ``fit`` function of a registry entry."""

    def decision_function(self, features: Features, /) -> Floats:
        """Return scores with texts on the first axis and authors on the last; higher is closer."""


class TrainingOutput(NamedTuple):
    """A scorer of tokens with output (n_texts, n_scorers, n_authors), and its calibration data."""

    scorer: AuthorScorer[Tokens]
    plan: CrossValidationPlan
    scores: Floats
    ensemble_weights: EnsembleWeights
