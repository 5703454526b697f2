"""Refit every constant of the verdicts, and measure the error rates that the reports quote.

    python benchmarks/fit_verdicts.py DATA_DIRECTORY [--cache DIRECTORY] [--jobs N]

It writes ``scoring/calibration/constants.json``. The constants are fitted on all five genres. Each
genre's rates are measured with constants and an embedding model that were fitted without it.
If the embedding model has changed, run ``benchmarks/background.py`` first. Attribution is measured
with the stored pair models and ``min_typicality``, so run the script again if those change. A
cache is valid only for the code that wrote it.
"""

import argparse
import json
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import verdict_evaluation as evaluation
import verdict_fitting as fitting
import verdict_measurements as measurements
from verdict_corpora import GENRES
from verdict_evaluation import print_rates
from verdict_measurements import concatenate_tables, select_rows

from quillprint.scoring.calibration.constants import CONSTANTS_PATH

# By table: its measurement function, and the seeds of its cases.
MEASUREMENTS = {
    "verification": (measurements.measure_verification, (0,)),
    "pairs": (measurements.measure_pairs, (0,)),
    "attribution": (measurements.measure_attribution, (2,)),
}


def load_table(arguments, measure, seed, genre):
    """Return the table of ``measure`` on ``genre``, from the cache if it is there."""
    path = arguments.cache and arguments.cache / f"{measure.__name__}-{genre}-{seed}.npz"
    if path and path.exists():
        with np.load(path) as stored:
            return dict(stored)
    table = concatenate_tables(measure(arguments.data_directory, genre, seed))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, **table)
    return table


def iter_folds(tables):
    """Yield each genre, its rows of ``tables``, and the constants fitted on the other rows."""
    for genre in GENRES:
        held_out, remaining = (
            {
                name: select_rows(table, test(table["genre"], genre))
                for name, table in tables.items()
            }
            for test in (np.equal, np.not_equal)
        )
        yield genre, held_out, fitting.fit_constants(remaining)


def compute_rates(tables):
    """Return the left-out rates. Each of ``tables`` must be in the order of ``GENRES``."""
    verdicts, ratios, pair_rates = defaultdict(list), defaultdict(list), {}
    for genre, held_out, constants in iter_folds(tables):
        for name, values in evaluation.predict_verdicts(held_out["attribution"], constants).items():
            verdicts[name].append(values)
        for name, has_background in (("english", True), ("without_background", False)):
            cases = held_out["verification"]
            ratios[name].append(fitting.predict_ratios(cases, constants.population, has_background))
        for name, model in constants.pair_models.items():
            logits = model.compute_logits(fitting.get_pair_features(held_out["pairs"], name))
            pair_rates[f"{genre}, {name}"] = fitting.compute_ratio_quality(
                logits / np.log(10), held_out["pairs"]["is_true"]
            )
    return {
        "attribute": {
            name: evaluation.compute_attribution_rates(tables["attribution"], np.concatenate(parts))
            for name, parts in verdicts.items()
        },
        "verify": {
            name: evaluation.compute_verification_rates(
                tables["verification"], np.concatenate(parts)
            )
            for name, parts in ratios.items()
        },
        "pair_scorer": {"same_writer": pair_rates},
    }


def write_constants(constants):
    CONSTANTS_PATH.write_text(json.dumps(asdict(constants), indent=1) + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the measurements in this directory")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.jobs) as executor:
        tables = {}
        for name, (measure, seeds) in MEASUREMENTS.items():
            genres, case_seeds = zip(*product(GENRES, seeds), strict=True)
            load = partial(load_table, arguments, measure)
            tables[name] = concatenate_tables(executor.map(load, case_seeds, genres))
    rates = compute_rates(tables)
    for job, variants in rates.items():
        for name, variant_rates in variants.items():
            print_rates(f"{job}, {name}", variant_rates)
    write_constants(replace(fitting.fit_constants(tables), rates=rates))


if __name__ == "__main__":
    main()
