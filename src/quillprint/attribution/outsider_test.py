"""The test of whether the leading candidate wrote a text, or an *outsider*, who is no candidate."""

from dataclasses import dataclass

import numpy as np

from quillprint.attribution.candidate_profiles import CandidateProfiles
from quillprint.attribution.genre_distances import count_peers
from quillprint.features.embedding_model import CHUNK_WORDS
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.scoring.calibration.constants import Features, OutsiderModel, load_constants
from quillprint.text.tokens import Tokens

MIN_WORDS_TO_ACCEPT, MIN_OTHER_WRITERS = 25, 5
MIN_OPEN_SET_PROBABILITY, MIN_CLOSED_SET_PROBABILITY = 0.8, 0.9

_MIN_WORDS_TO_REJECT, _MIN_KNOWN_WORDS_TO_REJECT = 250, 3000
# The features are clipped to these ranges.
_PROBABILITY_RANGE, _MATCH_RATIO_RANGE, _WORD_COUNT_RANGE = (0.01, 0.997), (0, 1.3), (100, 3000)
_MIN_OUTLIER_SCORE = 0.1
_MIN_PEER_COUNT = 0.5
_MAX_FEW_CANDIDATES = 3
# The candidates count as wholly mixed, and as not mixed, at these fractions of peers.
_MIXED_PEER_FRACTIONS = (0.32, 0.65)


@dataclass(frozen=True)
class RankingSignals:
    """What every attributor, including a saved one of format 1, knows about each text.

    Attributes:
        min_known_words: The word count of the candidate who has the least known text.
        probabilities: The leader's closed-set probability.
        match_ratios: The leader's score, relative to that of held-out texts for their own authors.
        style_agrees: Whether the topic-independent scorer does not contradict the leader.
        outlier_scores: The function-word distances (n_texts, 2) from the leader and the runner-up.
        has_held_out_works: False where calibration had to use parts of single works.
        accuracies: The cross-validated accuracy of the ranking at each text's length.
        nearest_distances: The genre distances from the leader to the nearest other candidates.
        punctuation_distances: The distance of the text's punctuation rates from the leader's.
    """

    candidate_count: int | Ints
    min_known_words: int | Ints
    word_counts: Ints
    probabilities: Floats
    match_ratios: Floats
    style_agrees: Bools
    outlier_scores: Floats
    has_held_out_works: Bools
    accuracies: Floats
    nearest_distances: Floats
    punctuation_distances: Floats

    def compute_features(self, max_peer_distance: float) -> dict[str, Floats]:
        peer_counts = count_peers(self.nearest_distances, max_peer_distance)
        probabilities = np.clip(self.probabilities, *_PROBABILITY_RANGE)
        log_odds = np.log(probabilities / (1 - probabilities))
        log_score = np.log(np.maximum(self.outlier_scores[:, 0], _MIN_OUTLIER_SCORE))
        log_length = np.log(np.clip(self.word_counts, *_WORD_COUNT_RANGE) / CHUNK_WORDS)
        typical_log_score = load_constants().signal_limits.typical_log_outlier_score
        peer_fractions = peer_counts / np.isfinite(self.nearest_distances).sum(axis=1)
        has_few = np.ones(len(log_odds)) * self.candidate_count <= _MAX_FEW_CANDIDATES
        return {
            # These two raise the threshold. The others enter the regression.
            "few_candidates": has_few.astype(float),
            "mixed_genres": ~has_few * np.interp(peer_fractions, _MIXED_PEER_FRACTIONS, (1, 0)),
            # An outsider easily leads over few candidates, and over any of another genre.
            "discounted_log_odds": log_odds * peer_counts / (peer_counts + 1),
            "inverse_candidate_count": np.ones(len(log_odds)) / self.candidate_count,
            "match_ratio": np.clip(self.match_ratios, *_MATCH_RATIO_RANGE),
            "log_outlier_score": log_score,
            "punctuation_distance": self.punctuation_distances,
            # The outlier score of a longer text has less sampling noise.
            "outlier_score_by_length": (log_score - typical_log_score) * log_length,
            "log_length_deficit": np.log(CHUNK_WORDS / np.clip(self.word_counts, 1, CHUNK_WORDS)),
        }

    @property
    def is_supported(self) -> Bools:
        """Whether the ranking was validated, and does not depend on the topic."""
        return (self.accuracies > 0) & self.style_agrees

    @property
    def is_atypical(self) -> Bools:
        """Whether the text is unlike the works on which the ranking was calibrated."""
        return self.outlier_scores[:, 0] > load_constants().signal_limits.max_outlier_score

    @property
    def is_typical(self) -> Bools:
        """Whether the text is like enough to the leader's works to rule out an outsider."""
        limit = load_constants().signal_limits.max_outlier_score_to_accept
        return self.outlier_scores[:, 0] <= limit

    @property
    def is_closed_set_match(self) -> Bools:
        """Whether the leader can be named, given that one of the candidates wrote the text."""
        is_probable = self.probabilities >= MIN_CLOSED_SET_PROBABILITY
        return self.is_supported & is_probable & ~self.is_atypical

    @property
    def can_accept(self) -> Bools:
        is_probable = self.probabilities >= MIN_OPEN_SET_PROBABILITY
        is_long_enough = self.word_counts >= MIN_WORDS_TO_ACCEPT
        return self.is_supported & is_probable & self.is_typical & is_long_enough

    @property
    def can_reject(self) -> Bools:
        """The test is of the leader, so it rules out the rest only if the ranking is accurate."""
        limits = load_constants().signal_limits
        return (
            (self.accuracies >= limits.min_accuracy_to_reject)
            & (self.outlier_scores.min(axis=1) >= limits.min_outlier_score_to_reject)
            & self.has_held_out_works
            & (self.min_known_words >= _MIN_KNOWN_WORDS_TO_REJECT)
            & (self.word_counts >= _MIN_WORDS_TO_REJECT)
        )


@dataclass(frozen=True)
class OutsiderOutcomes:
    """The outcome of the test for each text.

    Attributes:
        is_accepted: Whether the leader can be named.
        is_rejected: Whether all candidates are ruled out.
        lacks_peers: Whether no other candidate shares the leader's genre, and no others apply.
        model_names: The key in ``Constants.outsider_models`` of the model that applied.
    """

    is_accepted: Bools
    is_rejected: Bools
    lacks_peers: Bools
    model_names: list[str]


def run_outsider_test(
    signals: RankingSignals, profiles: CandidateProfiles | None, tokens: Tokens, leaders: Ints
) -> OutsiderOutcomes:
    constants = load_constants()
    features, models = (
        signals.compute_features(constants.max_peer_distance),
        constants.outsider_models,
    )
    name, uses_others = "ranking", np.zeros(len(leaders), dtype=bool)
    is_accepted = is_rejected = np.zeros(len(leaders), dtype=bool)
    if profiles is not None:
        name = "profiles"
        if profiles.has_suitable_others is not None:
            uses_others = profiles.has_suitable_others[leaders]
    if len(rows := np.flatnonzero(signals.can_accept | signals.can_reject)):
        if profiles is not None:
            measured = profiles.compute_features(tokens.select_texts(rows), leaders[rows])
            features |= {key: np.bincount(rows, measured[key], len(leaders)) for key in measured}
        is_accepted, is_rejected = apply_thresholds(signals, features, models[name])
        if profiles is not None and profiles.other_centroids is not None:
            accepts, rejects = apply_thresholds(signals, features, models["others"])
            # Without a background corpus or enough writers, unsuitable others could go undetected.
            if (
                len(profiles.other_centroids) < MIN_OTHER_WRITERS
                or not profiles.embedding_model.rank
            ):
                accepts, rejects = accepts & is_accepted, rejects & is_rejected
            is_accepted = np.where(uses_others, accepts, is_accepted)
            is_rejected = np.where(uses_others, rejects, is_rejected)
    peer_counts = count_peers(signals.nearest_distances, constants.max_peer_distance)
    lacks_peers = (peer_counts < _MIN_PEER_COUNT) & ~uses_others
    model_names = np.where(uses_others, "others", name).tolist()
    return OutsiderOutcomes(is_accepted, is_rejected, lacks_peers, model_names)


def apply_thresholds(
    signals: RankingSignals, features: Features, model: OutsiderModel
) -> tuple[Bools, Bools]:
    """Return the texts that ``model`` accepts, and those that it rejects."""
    logits = model.compute_logits(features)
    margin = sum(weight * features[name] for name, weight in model.margins.items())
    return (
        signals.can_accept & (logits > model.accept_threshold + margin),
        signals.can_reject & (logits < model.reject_threshold),
    )
