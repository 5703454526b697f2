"""Fit the verdicts' constants on tables of measurements."""

from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from verdict_corpora import GENRES
from verdict_measurements import PROFILE_FEATURES, get_signals, select_rows

from quillprint.scoring.calibration.constants import (
    Constants,
    LinearModel,
    OutsiderModel,
    PopulationConstants,
    SignalLimits,
)
from quillprint.verification.suitability import weigh_distance_ratio, weigh_typicality

MODEL_FEATURES = {"ranking": (), "profiles": PROFILE_FEATURES[:-1], "others": PROFILE_FEATURES}

# The rates on the fitted genres are below the targets, to leave a margin for other genres.
# By model: the rate of outsiders who are named overall, in any one genre, and with two candidates.
# The last is low because Hamilton's papers, with Madison and Jay as candidates, need it.
_MAX_OUTSIDERS_NAMED = {
    "ranking": (0.03, 0.04, 0.008),
    "profiles": (0.052, 0.075, 0.008),
    "others": (0.035, 0.05, 0.014),
}
_MAX_OUTSIDERS_NAMED_IF_MIXED = 0.04
_MIXED_MARGINS = (np.arange(31) / 10).tolist()
_MAX_AUTHORS_REJECTED_IN_GENRE = 0.015
_MAX_FALSE_SAME, _MAX_FALSE_SAME_WITHOUT_BACKGROUND = 0.023, 0.035
_CONDITION_WEIGHTS = {"standard": 1, "mixed": 0.7, "short": 0.3, "sparse": 0.3}
_ISOLATED_PAIR_RATE = 0.15  # the fraction of pairs within a genre that are less than half peers
# These are chosen, not fitted. After a change, run the script twice, the second time with no cache.
_SIGNAL_LIMITS = SignalLimits(1.0, 0.85, -0.5, 0.8, 0.8)
_MIN_TEXT_SIMILARITY = 1.25
# The recalibration is limited, so that the case's own calibration pairs still set the ratio.
_GAINS, _OFFSETS = (1.0, 1.05, 1.1, 1.15), (0.0, -0.05, -0.1)


def compute_cell_weights(table, *columns):
    """Give equal total weight to each combination of values in ``columns``."""
    codes = [np.unique(table[name], return_inverse=True)[1] for name in columns]
    cells = np.ravel_multi_index(codes, [code.max() + 1 for code in codes])
    return 1 / np.bincount(cells)[cells]


def compute_attribution_weights(table):
    return compute_cell_weights(table, "genre", "condition", "candidate_count", "is_true")


def fit_constants(tables):
    """Fit on the tables ``attribution``, ``pairs`` and ``verification``. The rates are empty."""
    return Constants(
        {name: fit_outsider_model(tables["attribution"], name) for name in MODEL_FEATURES},
        {name: fit_pair_model(tables["pairs"], name) for name in ("background", "cohort")},
        fit_population_constants(tables["verification"]),
        _SIGNAL_LIMITS,
        fit_max_peer_distance(tables["attribution"]),
        {},
    )


def fit_max_peer_distance(table):
    rows = (table["condition"] == "standard") & (table["candidate_count"] == 2)
    distances = table["nearest_distances"][rows, 0]
    return round(float(np.quantile(distances, 1 - _ISOLATED_PAIR_RATE)), 3)


def fit_linear_model(features, labels, weights):
    regression = LogisticRegression(max_iter=500)
    regression.fit(np.column_stack(list(features.values())), labels, weights / weights.mean())
    coefficients = dict(zip(features, regression.coef_[0].round(4).tolist(), strict=True))
    return LinearModel(coefficients, round(float(regression.intercept_[0]), 4))


def select_applicable_rows(table, model_name):
    if model_name != "others":
        return table
    return select_rows(table, np.isfinite(table[PROFILE_FEATURES[-1]]))


def fit_outsider_model(table, model_name):
    max_peer_distance = fit_max_peer_distance(table)
    table = select_applicable_rows(table, model_name)
    signals = get_signals(table)
    max_rate, max_rate_in_genre, max_rate_of_two = _MAX_OUTSIDERS_NAMED[model_name]
    features = signals.compute_features(max_peer_distance)
    has_few, mixing = features.pop("few_candidates"), features.pop("mixed_genres")
    features |= {name: table[name] for name in MODEL_FEATURES[model_name]}
    is_true, conditions = table["is_true"], table["condition"]
    is_standard = conditions == "standard"
    weights = compute_attribution_weights(table) * [_CONDITION_WEIGHTS[name] for name in conditions]
    rows = table["is_leader"] | ~is_true
    model = fit_linear_model(select_rows(features, rows), is_true[rows], weights[rows])
    logits = model.compute_logits(features)

    def find_threshold(scores, rows, rate):
        return np.quantile(scores[rows], 1 - rate, weights=weights[rows], method="inverted_cdf")

    genres = [is_standard & (table["genre"] == genre) for genre in np.unique(table["genre"])]
    high = np.where(signals.can_accept, logits, logits.min())
    low = np.where(signals.can_reject, -logits, -logits.max())
    most_mixed = (conditions == "mixed") & ~is_true & (table["candidate_count"] == len(GENRES))
    for mixed_margin in _MIXED_MARGINS:
        scores = high - mixed_margin * mixing
        accept = max(
            find_threshold(scores, is_standard & ~is_true, max_rate),
            *(find_threshold(scores, rows & ~is_true, max_rate_in_genre) for rows in genres),
        )
        if find_threshold(scores, most_mixed, _MAX_OUTSIDERS_NAMED_IF_MIXED) <= accept:
            break
    # Ruling out all candidates needs odds at least as long as naming one.
    reject = max(
        accept,
        *(find_threshold(low, rows & is_true, _MAX_AUTHORS_REJECTED_IN_GENRE) for rows in genres),
    )
    of_two = is_standard & ~is_true & (has_few == 1)
    few_margin = max(find_threshold(high, of_two, max_rate_of_two) - accept, 0)
    accept, few_margin, reject = np.round([accept, few_margin, -reject], 4).tolist()
    margins = {"few_candidates": few_margin, "mixed_genres": mixed_margin}
    return OutsiderModel(model.coefficients, model.intercept, accept, margins, reject)


def fit_population_constants(table):
    """Recalibrate by Cllr with suitable others, then find the most lenient safe thresholds."""
    suitable = select_rows(table, table["is_suitable"])
    gain, offset = min(
        product(_GAINS, _OFFSETS),
        key=lambda line: compute_cllr(_recalibrate(suitable, *line), suitable["is_true"]),
    )
    outsiders = select_rows(table, ~table["is_suitable"] & ~table["is_true"])
    thresholds = PopulationConstants(1.0, _MIN_TEXT_SIMILARITY, 1.0, gain, offset)

    def find_first_safe(field, values, has_background):
        max_rate = _MAX_FALSE_SAME if has_background else _MAX_FALSE_SAME_WITHOUT_BACKGROUND
        for value in values.round(2).tolist():
            ratios = predict_ratios(
                outsiders, replace(thresholds, **{field: value}), has_background
            )
            if np.mean(ratios >= 1) <= max_rate:
                return value
        raise ValueError(f"No {field} keeps the false-same rate under {max_rate}.")

    return replace(
        thresholds,
        min_typicality=find_first_safe("min_typicality", np.arange(0.2, 1.5, 0.01), True),
        max_distance_ratio=find_first_safe("max_distance_ratio", np.arange(4, 0.5, -0.02), False),
    )


def predict_ratios(table, constants, has_background):
    suitability = (
        weigh_typicality(table["typicality"], table["similarity"], constants)
        if has_background
        else weigh_distance_ratio(table["distance_ratio"], constants)
    )
    return _recalibrate(table, constants.gain, constants.offset) * suitability


def get_pair_features(table, model_name):
    prefix = f"{model_name}/"
    return {key.removeprefix(prefix): table[key] for key in table if key.startswith(prefix)}


def fit_pair_model(table, model_name):
    weights = compute_cell_weights(table, "genre", "is_true")
    return fit_linear_model(get_pair_features(table, model_name), table["is_true"], weights)


def compute_cllr(log10_ratios, is_true):
    costs = np.log2(1 + 10 ** np.where(is_true, -log10_ratios, log10_ratios))
    return float(costs[is_true].mean() + costs[~is_true].mean()) / 2


def compute_ratio_quality(log10_ratios, is_true):
    return {
        "auc": round(float(roc_auc_score(is_true, log10_ratios)), 3),
        "cllr": round(compute_cllr(log10_ratios, is_true), 3),
    }


def _recalibrate(table, gain, offset):
    """Apply ``gain`` and ``offset`` inside the bound that the verifier applies with tanh."""
    fractions = np.clip(table["log10_ratio"] / table["bound"], -1 + 1e-9, 1 - 1e-9)
    return table["bound"] * np.tanh(gain * np.arctanh(fractions) + offset / table["bound"])
