"""The outsider test under conditions that its fit did not include.

    python benchmarks/verdict_transfer.py DATA_DIRECTORY [CONDITION ...]

``cipher`` stands in for another language: ROT13 hides the text from the English background corpus
and function-word list. Any other condition names an attribution method.
"""

import argparse
import codecs
from dataclasses import replace
from pathlib import Path

import numpy as np
from verdict_corpora import GENRES
from verdict_evaluation import compute_attribution_rates, print_rates
from verdict_measurements import concatenate_tables
from verdict_protocols import draw_attribution_cases

from quillprint import attribute

_SEED, _CASE_STEP = 3, 4


def encipher_documents(documents):
    return [replace(document, text=codecs.encode(document.text, "rot13")) for document in documents]


def evaluate_condition(data_directory, condition):
    for genre in GENRES:
        cases = [
            case
            for case in draw_attribution_cases(data_directory, genre, _SEED)
            if case.conditions[0] == "standard"
        ]
        for case in cases[::_CASE_STEP]:
            queries = case.queries[: case.conditions.count("standard")]
            if condition == "cipher":
                result = attribute(*map(encipher_documents, (case.known, queries)), jobs=1)
            else:
                result = attribute(case.known, queries, method=condition, jobs=1)
            authors = np.array([query.author for query in queries])
            yield {
                "verdict": np.array([row.verdict for row in result.results]),
                "genre": genre,
                "condition": "standard",
                "candidate_count": case.candidate_count,
                "is_true": np.isin(authors, [candidate.author for candidate in result.candidates]),
                "is_leader": authors == [row.ranking[0].author for row in result.results],
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("conditions", nargs="*", default=["cipher", "burrows-delta", "naive-bayes"])
    arguments = parser.parse_args()
    for name in arguments.conditions:
        table = concatenate_tables(evaluate_condition(arguments.data_directory, name))
        print_rates(name, compute_attribution_rates(table, table["verdict"]))
