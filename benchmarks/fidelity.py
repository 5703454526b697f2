"""Measure the fidelity checks on labelled rewrites, and refit their drift model.

    python benchmarks/fidelity.py LABELS.jsonl [--fit]

A line has ``original``, ``rewrite`` and ``label``: ``correct``, ``loose`` (a nuance differs) or
``wrong`` (the meaning changes, or it is ungrammatical). Figures are cross-validated by original.
"""

import argparse
import json
import time
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from quillprint.rewriting.fidelity.checks import apply_rules

LABELS = ("correct", "loose", "wrong")
MAX_ERROR_RATE = 0.04


def fit_constants(features, labels):
    """Return weights, and the highest score up to which few enough rewrites are wrong."""
    scales = features.std(0)
    # A loose rewrite counts as half wrong.
    model = LogisticRegression(alpha=10).fit(
        np.tile(features / scales, (2, 1)), np.r_[labels == 2, labels > 0]
    )
    weights = model.coef_[0].clip(min=0) / scales
    order = np.argsort(scores := features @ weights)
    # The added error offsets part of the optimism of choosing the threshold on these rewrites.
    error_rates = (np.cumsum(labels[order] == 2) + 1) / np.arange(1, len(order) + 1)
    return weights, scores[order][np.flatnonzero(error_rates <= MAX_ERROR_RATE)[-1]]


def evaluate_results(rows, results, *, writes_constants):
    indices = [index for index, result in enumerate(results) if not isinstance(result, str)]
    tables = [results[index].compute_features() for index in indices]
    features = np.array([list(table.values()) for table in tables])
    labels = np.array([LABELS.index(rows[index]["label"]) for index in indices])
    is_accepted = np.zeros(len(labels), dtype=bool)
    originals = [rows[index]["original"] for index in indices]
    for train, test in GroupKFold(10).split(features, groups=originals):
        weights, max_score = fit_constants(features[train], labels[train])
        is_accepted[test] = features[test] @ weights <= max_score
    print("all", Counter(row["label"] for row in rows))
    for stage, selected in (("after the rules", labels), ("accepted", labels[is_accepted])):
        print(stage, Counter(LABELS[label] for label in selected))
    if writes_constants:
        weights, max_score = fit_constants(features, labels)
        constants = {
            "weights": dict(zip(tables[0], weights.round(3).tolist(), strict=True)),
            "max_score": round(float(max_score), 3),
        }
        path = Path(str(files("quillprint.rewriting.fidelity") / "constants.json"))
        path.write_text(json.dumps(constants, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--fit", action="store_true", help="write constants.json")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.labels.read_text("utf-8").splitlines()]
    apply_rules(["It is late."], ["The hour is late."])  # loads the models
    start = time.process_time()
    results = apply_rules([row["original"] for row in rows], [row["rewrite"] for row in rows])
    print(f"{(time.process_time() - start) / len(rows):.3f} s of CPU per pair")
    evaluate_results(rows, results, writes_constants=arguments.fit)


if __name__ == "__main__":
    main()
