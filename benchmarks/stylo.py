"""Compare ``explore`` on stylo's words with the output of stylo 0.7.7 itself.

    python benchmarks/stylo.py DATA_DIRECTORY

DATA_DIRECTORY/oracle holds six texts in texts/, and stylo_token_counts.csv,
stylo_frequencies_100mfw.csv and stylo_distances.csv. The exit status is 1 if anything differs.
"""

import sys
from pathlib import Path

from oracle import TOLERANCE, read_csv_rows

from quillprint import explore

METHODS = {
    "dist.delta": "burrows-delta",
    "dist.eder": "eder-delta",
    "dist.argamon": "argamon-delta",
    "dist.wurzburg": "cosine-delta",
    "dist.simple": "simple-delta",
    "dist.minmax": "min-max",
    "dist.cosine": "stylo-cosine",
    "canberra": "stylo-canberra",
    "manhattan": "stylo-manhattan",
}


def main(oracle_directory):
    results = {
        stylo_name: explore(
            oracle_directory / "texts", features="stylo-words", mfw=100, method=method
        )
        for stylo_name, method in METHODS.items()
    }
    table = results["dist.delta"]
    row_indices = {text.label: row for row, text in enumerate(table.texts)}

    lengths = [
        abs(table.texts[row_indices[row["text"]]].words - int(row["tokens"]))
        for row in read_csv_rows(oracle_directory / "stylo_token_counts.csv")
    ]
    frequency_rows = read_csv_rows(oracle_directory / "stylo_frequencies_100mfw.csv")
    ranks = [
        actual != expected
        for actual, expected in zip(table.features, [*frequency_rows[0]][1:], strict=True)
    ]
    frequencies = [
        abs(actual - float(expected))
        for row in frequency_rows
        for actual, expected in zip(
            table.frequencies[row_indices[row["text"]]], [*row.values()][1:], strict=True
        )
    ]
    distances = [
        abs(
            results[row["distance"]].distances[row_indices[row["a"]], row_indices[row["b"]]]
            - float(row["value"])
        )
        for row in read_csv_rows(oracle_directory / "stylo_distances.csv")
    ]
    checks = {
        "word counts": lengths,
        "ranks": ranks,
        "frequencies": frequencies,
        "distances": distances,
    }
    for name, errors in checks.items():
        equal = sum(error <= TOLERANCE for error in errors)
        print(f"{name}: {equal} of {len(errors)} equal; largest difference {max(errors):.1e}")
    return any(not error <= TOLERANCE for errors in checks.values() for error in errors)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) / "oracle"))
