"""The default decomposition on merged texts: accuracy, the number of authors, and speed.

    python benchmarks/decomposition.py DATA_DIRECTORY [PART ...]

The parts are the keys of ``PARTS``; all run if none is named. DATA_DIRECTORY holds
``becker-posner``, ``nyt``, ``british`` and ``ebg``. The constants were fitted on other seeds than
these. For the paper's method, run ``quillprint study decomposition``.
"""

import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from decomposition_merges import alternate_essays, load_lines, merge_lines, split_sentences
from joblib import Parallel, delayed

from quillprint import decompose, read_corpus
from quillprint.studies.decomposition.merges import compute_matched_accuracy

SEEDS = range(5)
MAX_NOVEL_SENTENCES = 5000


def evaluate_case(parts, true_labels, *, count_given, unit="line"):
    """Return the accuracy, the number of clusters and the mean confidence.

    The document is the concatenation of ``parts``, whose authors are ``true_labels``.
    """
    authors = int(true_labels.max()) + 1 if count_given else None
    result = decompose("".join(parts), authors=authors, unit=unit, jobs=1)
    ends = np.cumsum([len(part) for part in parts])
    unit_parts = np.searchsorted(ends, [span.start for span in result.units], side="right")
    labels = np.array([-1 if span.author is None else span.author for span in result.units])
    confidence = np.mean([span.confidence for span in result.units])
    return compute_matched_accuracy(true_labels[unit_parts], labels), result.authors, confidence


def evaluate_cases(cases, **options):
    tasks = (delayed(evaluate_case)(*case, **options) for case in cases)
    return np.array(Parallel(n_jobs=-1)(tasks)).T


def report_accuracy(sources, names, max_run_length):
    cases = (merge_lines([sources[name] for name in names], max_run_length, seed) for seed in SEEDS)
    accuracies, _, confidences = evaluate_cases(cases, count_given=True)
    print(
        f"{'-'.join(names)}, V={max_run_length}: {accuracies.mean():.3f} "
        f"(minimum {accuracies.min():.3f}; mean confidence {confidences.mean():.3f})"
    )


def report_blog_accuracy(data_directory):
    sources = load_lines(data_directory / "becker-posner")
    for max_run_length in (200, 100, 50, 20):
        report_accuracy(sources, ("Becker", "Posner"), max_run_length)


def report_columnist_accuracy(data_directory):
    sources = load_lines(data_directory / "nyt")
    for names in (*combinations(sources, 3), tuple(sources)):
        report_accuracy(sources, names, 200)


def report_counts(label, sources, name_sets):
    cases = (
        merge_lines([sources[name] for name in names], 200, seed)
        for seed, names in enumerate(name_sets)
    )
    counts = evaluate_cases(cases, count_given=False)[1]
    is_correct = counts == [len(names) for names in name_sets]
    print(f"{label}: number of authors correct in {is_correct.sum()} of {len(name_sets)}")
    for index in np.flatnonzero(~is_correct):
        print(f"  {counts[index]:.0f} for {', '.join(name_sets[index])}")


def report_blog_counts(data_directory):
    name_sets = [["Becker"], ["Posner"]] + [["Becker", "Posner"]] * 3
    report_counts("blog", load_lines(data_directory / "becker-posner"), name_sets)


def report_columnist_counts(data_directory):
    sources = load_lines(data_directory / "nyt")
    name_sets = [names for size in (1, 2, 3, 4) for names in combinations(sources, size)]
    report_counts("columnists", sources, name_sets)


def report_novel_counts(data_directory):
    """Use ten merges for each count, of the first sentences of one novel by each author."""
    novels = load_lines(data_directory / "british", "sentence")
    names_by_author, rng = {}, np.random.default_rng(0)
    for name in novels:
        names_by_author.setdefault(name.split("_")[0], []).append(name)
    name_sets = [
        [
            str(rng.choice(names_by_author[author]))
            for author in rng.choice(list(names_by_author), size, replace=False)
        ]
        for size in (1, 2, 3, 4)
        for _ in range(10)
    ]
    excerpts = {name: lines[:MAX_NOVEL_SENTENCES] for name, lines in novels.items()}
    report_counts("british", excerpts, name_sets)


def report_single_author_counts(data_directory):
    """Use 400 to 1,200 consecutive sentences: once from each novel, twice from other sources."""
    columns = load_lines(data_directory / "becker-posner") | load_lines(data_directory / "nyt")
    novels = load_lines(data_directory / "british", "sentence")
    rng, cases = np.random.default_rng(0), []
    for lines in (*columns.values(), *columns.values(), *novels.values()):
        size = rng.integers(400, 1201)
        cases.append(merge_lines([lines[rng.integers(len(lines) - size) :][:size]], 200, 0))
    counts = evaluate_cases(cases, count_given=False)[1]
    print(f"one author, 400 to 1,200 sentences: {np.sum(counts > 1)} of {len(cases)} wrongly split")


def load_essays(data_directory):
    """Return each author's essays as lists of sentences. A file is named author_number_essay."""
    authors = {}
    documents = read_corpus([data_directory / "ebg/train", data_directory / "ebg/test"]).documents
    for document in sorted(documents, key=lambda document: Path(document.id).name):
        essay_name = Path(document.id).stem.split("_")[:3][-1]
        essay = authors.setdefault(document.author, {}).setdefault(essay_name, [])
        essay.extend(split_sentences(document.text))
    return [list(essays.values()) for essays in authors.values()]


def generate_short_cases(authors, author_count, case_count, word_range, unit):
    rng = np.random.default_rng(author_count)
    for _ in range(case_count):
        selected = [authors[i] for i in rng.choice(len(authors), author_count, replace=False)]
        word_count = rng.integers(word_range[0], word_range[1] + 1)
        parts, labels = alternate_essays(selected, rng, word_count)
        yield [" ".join(part.split()) + "\n" for part in parts] if unit == "line" else parts, labels


def report_short_documents(
    data_directory, unit="sentence", case_count=200, word_range=(1500, 4000), author_counts=(2, 3)
):
    """The text keeps its paragraphs and spacing, unless ``unit`` is "line"."""
    authors = load_essays(data_directory)
    cases = generate_short_cases(authors, 1, case_count, word_range, unit)
    counts = evaluate_cases(cases, count_given=False, unit=unit)[1]
    print(f"{word_range[0]} to {word_range[1]} words by {unit}: {np.mean(counts > 1):.1%} split")
    for count in author_counts:
        size = case_count // (count - 1) ** 2
        cases = list(generate_short_cases(authors, count, size, word_range, unit))
        counts = evaluate_cases(cases, count_given=False, unit=unit)[1]
        accuracies, _, confidences = evaluate_cases(cases, count_given=True, unit=unit)
        print(
            f"  {count} authors: {np.mean(counts > 1):.1%} split, "
            f"{np.mean(counts == count):.1%} counted correctly; given the count, accuracy "
            f"{accuracies.mean():.3f} at a mean confidence of {confidences.mean():.3f}"
        )


def report_other_lengths(data_directory):
    for word_range in ((400, 1500), (4000, 7500)):
        report_short_documents(data_directory, "sentence", 100, word_range, (2,))


def report_speed(data_directory):
    sources = load_lines(data_directory / "becker-posner").values()
    with tempfile.TemporaryDirectory() as directory:
        for label, divisor in (("warm-up", 8), ("a quarter", 4), ("half", 2), ("whole", 1)):
            path = Path(directory, "merged.txt")
            lines, _ = merge_lines([source[: len(source) // divisor] for source in sources], 200, 0)
            path.write_text("".join(lines), "utf-8")
            for options in (["--authors", "2"], []):
                command = [sys.executable, "-m", "quillprint", "decompose", path, "--unit", "line"]
                start_time = time.perf_counter()
                subprocess.run([*command, "--json", *options], check=True, capture_output=True)
                seconds = time.perf_counter() - start_time
                megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
                print(f"{label} {options}: {seconds:.1f} s, {megabytes:.0f} MB")


PARTS = {
    "speed": report_speed,
    "blog": report_blog_accuracy,
    "columnists": report_columnist_accuracy,
    "count-blog": report_blog_counts,
    "count-columnists": report_columnist_counts,
    "count-british": report_novel_counts,
    "count-single": report_single_author_counts,
    "short": report_short_documents,
    "short-lines": partial(report_short_documents, unit="line", author_counts=(2,)),
    "other-lengths": report_other_lengths,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](Path(sys.argv[1]))
