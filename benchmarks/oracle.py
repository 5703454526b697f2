"""Compare the jgaap-* feature sets and the analyses with JGAAP 8.0.3's own output.

    python benchmarks/oracle.py DATA_DIRECTORY

DATA_DIRECTORY/oracle holds six texts in texts/, and jgaap_distances.csv, jgaap_event_counts.csv and
jgaap_porter_stems.csv. The exit status is 1 if anything differs.
"""

import csv
import sys
from pathlib import Path

from quillprint.attribution.analyses import ANALYSES
from quillprint.features.porter import stem_word
from quillprint.features.sets import FEATURE_SETS, Sample

TOLERANCE = 1e-9
FEATURE_SET_NAMES = {
    "words": "jgaap-words",
    "word_bigrams": "jgaap-word-bigrams",
    "word_tetragrams": "jgaap-word-tetragrams",
    "hapax_legomena": "jgaap-hapax-legomena",
    "word_lengths": "jgaap-word-lengths",
    "most_common_50_words": "jgaap-common-words",
    "syllables_per_word": "jgaap-syllables",
    "porter_stems": "jgaap-stems",
}
ANALYSIS_NAMES = {"kullback_leibler": "jgaap-kullback-leibler", "ks": "jgaap-ks"}


def read_csv_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def main(oracle_directory):
    texts = {
        path.stem: path.read_text() for path in sorted((oracle_directory / "texts").glob("*.txt"))
    }
    row_indices = {name: index for index, name in enumerate(texts)}
    # JGAAP culls on all the texts, so all six are known here, and each is questioned too.
    sample = Sample(list(texts.values()))
    fitted_sets = {
        events: FEATURE_SETS[name].fit(sample) for events, name in FEATURE_SET_NAMES.items()
    }

    errors = []
    for row in read_csv_rows(oracle_directory / "jgaap_distances.csv"):
        features, known = fitted_sets[row["events"]]
        questioned = features.count(Sample([texts[row["a"]]]))
        analysis = ANALYSES[ANALYSIS_NAMES.get(row["distance"], row["distance"])]
        errors.append(
            abs(analysis(questioned, known, 0)[0, row_indices[row["b"]]] - float(row["value"]))
        )

    counts = []
    for row in read_csv_rows(oracle_directory / "jgaap_event_counts.csv"):
        text_counts = fitted_sets[row["events"]][1][[row_indices[row["text"]]]]
        counts.append(
            (text_counts.sum(), text_counts.nnz) == (int(row["tokens"]), int(row["types"]))
        )
    stems = [
        stem_word(row["token"]) == row["stem"]
        for row in read_csv_rows(oracle_directory / "jgaap_porter_stems.csv")
    ]

    distances = [error <= TOLERANCE for error in errors]
    for name, equal in (("distances", distances), ("event counts", counts), ("stems", stems)):
        print(f"{name}: {sum(equal):,} of {len(equal):,} equal")
    print(f"largest difference in a distance: {max(errors):.1e}")
    return not all(distances + counts + stems)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) / "oracle"))
