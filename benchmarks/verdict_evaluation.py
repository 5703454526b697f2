"""The verdicts' error rates, from tables of measurements.

Every genre and every candidate count has equal weight.
"""

import numpy as np
from verdict_corpora import GENRES
from verdict_fitting import compute_attribution_weights
from verdict_measurements import PROFILE_FEATURES, get_signals

from quillprint.attribution.outsider_test import apply_thresholds


def predict_verdicts(table, constants):
    """Return the verdicts of each variant of ``attribute`` under ``constants``."""
    signals = get_signals(table)
    features = signals.compute_features(constants.max_peer_distance)
    features |= {name: table[name] for name in PROFILE_FEATURES}
    verdicts = {
        name: np.select(
            apply_thresholds(signals, features, model), ["attributed", "none_of_these"], "uncertain"
        )
        for name, model in constants.outsider_models.items()
    }
    is_named = signals.is_closed_set_match | (verdicts["profiles"] == "attributed")
    uses_others = np.isfinite(table[PROFILE_FEATURES[-1]])
    return {
        "default": verdicts["profiles"],
        "closed_set": np.where(is_named, "attributed", "uncertain"),
        "others": np.where(uses_others, verdicts["others"], verdicts["profiles"]),
        "format_1": verdicts["ranking"],
    }


def compute_attribution_rates(table, verdicts):
    weights, is_true = compute_attribution_weights(table), table["is_true"]
    is_named, is_rejected = verdicts == "attributed", verdicts == "none_of_these"
    counts, conditions = table["candidate_count"], table["condition"]
    groups = _group_by_genre(table) | {"2 candidates": counts == 2}
    groups = {name: rows & (conditions == "standard") for name, rows in groups.items()}
    for count in np.unique(counts[conditions == "mixed"]):
        groups[f"{count} of mixed genres"] = (conditions == "mixed") & (counts == count)
    groups |= {name: conditions == name for name in ("short", "sparse") if name in conditions}
    return {
        name: {
            "outsiders_named": _compute_rate(is_named, rows & ~is_true, weights),
            "authors_named": _compute_rate(is_named & table["is_leader"], rows & is_true, weights),
            "authors_rejected": _compute_rate(is_rejected, rows & is_true, weights),
            "outsiders_rejected": _compute_rate(is_rejected, rows & ~is_true, weights),
            "precision": _compute_rate(table["is_leader"], rows & is_true & is_named, weights),
        }
        for name, rows in groups.items()
    }


def compute_verification_rates(table, ratios):
    is_true, is_suitable, weights = table["is_true"], table["is_suitable"], np.ones(len(ratios))
    is_same = ratios >= 1
    events = {
        "false_same_unsuitable": (is_same, ~is_suitable & ~is_true),
        "withheld_unsuitable": (ratios == 0, ~is_suitable),
        "withheld_suitable": (ratios == 0, is_suitable),
        "true_same": (is_same, is_suitable & is_true),
        "false_same": (is_same, is_suitable & ~is_true),
        "false_different": (ratios <= -1, is_suitable & is_true),
    }
    return {
        group: {
            name: _compute_rate(event, rows & condition, weights)
            for name, (event, condition) in events.items()
        }
        for group, rows in _group_by_genre(table).items()
    }


def print_rates(title, rates):
    print(f"\n{title}\n{'':26}" + "  ".join(next(iter(rates.values()))))
    for name, row in rates.items():
        print(f"{name:26}" + "  ".join(f"{value!s:>{len(key)}}" for key, value in row.items()))


def _group_by_genre(table):
    groups = {genre: table["genre"] == genre for genre in GENRES}
    return {"all": np.isin(table["genre"], GENRES), **groups}


def _compute_rate(events, rows, weights):
    return round(float(np.average(events[rows], weights=weights[rows])), 3) if rows.any() else None
