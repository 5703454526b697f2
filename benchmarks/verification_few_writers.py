"""Measure the verdicts of ``verify`` with few other writers.

Usage: python benchmarks/verification_few_writers.py DATA
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from verdict_corpora import GENRES
from verdict_protocols import draw_verification_cases

from quillprint import QuillprintError, verify

OTHER_WRITER_COUNTS = (2, 3, 4)


def measure_ratios(data_directory):
    """Return the log10 ratios by (number of other writers, whether the known writer is true)."""
    ratios = defaultdict(list)
    for genre in GENRES:
        for case in draw_verification_cases(data_directory, genre, seed=0):
            if case.others_genre != genre:
                continue
            names = list(dict.fromkeys(text.author for text in case.others))
            for count in OTHER_WRITER_COUNTS:
                others = [text for text in case.others if text.author in names[:count]]
                try:
                    result = verify(case.known, case.queries, others=others, jobs=1)
                except QuillprintError:  # too few words by the other writers
                    continue
                for query, row in zip(case.queries, result.results, strict=True):
                    ratios[count, query.author == case.known[0].author].append(row.log10_lr)
    return {key: np.array(values) for key, values in sorted(ratios.items())}


if __name__ == "__main__":
    for (count, is_true), values in measure_ratios(Path(sys.argv[1])).items():
        print(
            f"{count} others, {len(values)} {'true' if is_true else 'outsider'} texts: "
            f"same {np.mean(values >= 1):.1%}, different {np.mean(values <= -1):.1%}"
        )
