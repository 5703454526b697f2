"""The verdicts of ``decompose`` on blocks, insertions and one writer's documents.

    python benchmarks/decomposition_verdicts.py DATA PART... [--constants FILE]

A part is ``students``, ``british``, ``joined``, or a genre. No constant is fitted on ``students``,
``blogs`` or the Federalist papers in ``joined``. For another genre, give constants from
``decomposition_fit.py --leave-out GENRE``.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

import decomposition_corpora as corpora
import numpy as np

from quillprint import decompose
from quillprint.decomposition.constants import load_constants

SEED = 2027


def is_located(case, result):
    """Return whether the first outlier overlaps the insertion by half of their union."""
    insertions = [(start, end) for start, end, writer in case.spans if writer]
    if not insertions or not result.outliers:
        return False
    (start, end), outlier = insertions[0], result.outliers[0]
    shared = min(end, outlier.end) - max(start, outlier.start)
    return 2 * shared >= max(end, outlier.end) - min(start, outlier.start)


def report_outcomes(label, cases, *, insertions=False):
    """Decompose each ``(case, samples)``, and print the fraction of each outcome."""
    outcomes = defaultdict(list)
    for case, samples in cases:
        result = decompose(case.text, known={"writer": [samples]} if samples else None, jobs=1)
        for verdict in ("one_hand", "several_hands"):
            outcomes[verdict].append(result.verdict == verdict)
        if samples:
            outcomes["differs from the samples"].append(result.differs_from is not None)
        if case.writer_count > 1 and insertions:
            outcomes["located"].append(is_located(case, result))
        elif case.writer_count > 1:
            outcomes["within one"].append(abs(result.authors - case.writer_count) <= 1)
    fractions = ", ".join(f"{name} {np.mean(values):.0%}" for name, values in outcomes.items())
    print(f"{label} (n={len(outcomes['one_hand'])}): {fractions}", flush=True)


def report_students(data_directory):
    for plain in (False, True):
        cases = list(corpora.build_student_cases(data_directory, SEED + plain, plain=plain))
        for source in ("none", "human", "gpt", "claude"):
            label = f"students, insertion by {source}{', plain typography' * plain}"
            report_outcomes(
                label, ((c, None) for name, _, c in cases if name == source), insertions=True
            )


def report_genre(data_directory, genre):
    writers, rng = corpora.load_genre(data_directory, genre), np.random.default_rng(SEED)
    blocks = (corpora.build_block_case(writers, count, rng) for count in (2, 3, 5, 8) * 3)
    report_outcomes(f"{genre}, blocks", ((case, None) for case in blocks))
    singles = (corpora.build_block_case([texts], 1, rng) for texts in writers[-25:])
    report_outcomes(f"{genre}, one block", ((case, None) for case in singles))
    for with_samples in (False, True):
        for inserted in (False, True):
            options = {"inserted": inserted, "with_samples": with_samples}
            cases = (
                corpora.build_short_case(writers, (800, 3000), rng, **options) for _ in range(60)
            )
            label = f"{genre}, {'insertion' if inserted else 'short'}{', samples' * with_samples}"
            report_outcomes(label, cases, insertions=True)
    cases = (corpora.build_sampled_case(writers, rng, is_other=True) for _ in range(60))
    report_outcomes(f"{genre}, another writer's samples", cases)


def report_joined(data_directory):
    """Use writers whose styles are so similar that the right verdict is mostly ``uncertain``."""
    cases = list(corpora.generate_federalist_cases(data_directory))
    for label in dict(cases):
        report_outcomes(label, ((case, None) for name, case in cases if name == label))
    reporters = corpora.load_genre(data_directory, "news")
    stories = (
        [(texts[index], writer) for writer, texts in enumerate(reporters[start : start + 10])]
        for start in range(0, len(reporters), 10)
        for index in (1, 7, 12)
    )
    report_outcomes("ten reporters", ((corpora.join_parts(parts), None) for parts in stories))


def report_british(data_directory):
    excerpts, novels = (corpora.load_british(data_directory, n) for n in (300_000, None))
    documents = {
        "8 novelists": [(texts[0], writer) for writer, texts in enumerate(excerpts[:8])],
        "26 novels": [(text, writer) for writer, texts in enumerate(novels) for text in texts],
    }
    for label, parts in documents.items():
        case, start_time = corpora.join_parts(parts), time.process_time()
        result = decompose(case.text, jobs=1)
        print(
            f"{label} by {case.writer_count} writers: {result.verdict}, {result.authors} hands, "
            f"{len(result.seams)} seams, {time.process_time() - start_time:.1f} s"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("parts", nargs="+")
    parser.add_argument("--constants", type=Path)
    arguments = parser.parse_args()
    if arguments.constants:
        for group, values in json.loads(arguments.constants.read_text("utf-8")).items():
            load_constants()[group].update(values)
    for part in arguments.parts:
        if part == "students":
            report_students(arguments.data_directory)
        elif part == "joined":
            report_joined(arguments.data_directory)
        elif part == "british":
            report_british(arguments.data_directory)
        else:
            report_genre(arguments.data_directory, part)


if __name__ == "__main__":
    main()
