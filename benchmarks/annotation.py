"""The trees' labelled-bracket F1, and the annotator's time beside bare spaCy's.

    python benchmarks/annotation.py DATA_DIRECTORY [accuracy | speed]

Accuracy needs DATA_DIRECTORY/masc, with gold trees as .mrg files. Each gold sentence is written out
as plain text, and is then tokenized, tagged and parsed with no help from the gold. Scoring follows
EVALB with COLLINS.prm: no function tags, traces or punctuation, and PRT counts as ADVP. No sentence
is left out for its length or for tokens that differ. The rules were tuned on every other file.

Speed needs DATA_DIRECTORY/british. Each side is a fresh process, timed from start to end.
"""

import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from quillprint.runtime.arrays import compute_offsets, compute_row_indices
from quillprint.runtime.cache import get_cache_directory
from quillprint.text.annotation import annotate
from quillprint.text.brackets import read_brackets
from quillprint.text.syntax.pipelines import fetch_pipeline

UNSCORED_TAGS = {",", ":", "``", "''", "."}
NOVELS = ("Austen_Pride.txt", "Dickens_Hard.txt")

ANNOTATE_PROGRAM = """
import sys
from pathlib import Path
from quillprint.text.annotation import annotate
annotate([Path(path).read_text() for path in sys.argv[2:]]).trees
"""
SPACY_PROGRAM = """
import sys, spacy
from pathlib import Path
nlp = spacy.load(sys.argv[1], exclude=["ner", "lemmatizer", "attribute_ruler", "senter"])
novels = [Path(path).read_text() for path in sys.argv[2:]]
texts = [" ".join(part.split()) for novel in novels for part in novel.split("\\n\\n")]
for doc in nlp.pipe(texts, n_process={}, batch_size=64):
    pass
"""


def count_brackets(gold, parsed):
    """Count gold and predicted brackets as (sentence, label, start, end), in scored letters."""
    gold_brackets, scored_offsets = Counter(), []
    for sentence_index, tree in enumerate(gold):
        sizes = [len(word) * (tag not in UNSCORED_TAGS) for tag, word in tree.leaves]
        letter_offsets = compute_offsets(sizes).tolist()
        gold_brackets.update(
            (
                sentence_index,
                label.replace("PRT", "ADVP"),
                letter_offsets[start],
                letter_offsets[end],
            )
            for label, start, end in tree.phrases
            if letter_offsets[start] < letter_offsets[end]
        )
        letters = np.repeat(np.array(sizes) > 0, [len(leaf.word) for leaf in tree.leaves])
        is_scored = np.array([letter != " " for letter in str(tree)])
        is_scored[is_scored] = letters
        scored_offsets.append(compute_offsets(is_scored).tolist())
    trees = parsed.trees
    spans = (
        parsed.get_text_indices(trees.starts),
        parsed.starts[trees.starts],
        parsed.ends[trees.ends - 1],
    )
    predicted_brackets = Counter(
        (
            sentence_index,
            trees.names[label].replace("PRT", "ADVP"),
            scored_offsets[sentence_index][start],
            scored_offsets[sentence_index][end],
        )
        for label, sentence_index, start, end in zip(
            trees.labels, *(column.tolist() for column in spans), strict=True
        )
        if scored_offsets[sentence_index][start] < scored_offsets[sentence_index][end]
    )
    return gold_brackets, predicted_brackets


def read_gold_trees(directory):
    """The gold trees, and for each whether its file was used in tuning."""
    files = [read_brackets(path.read_text()).trees for path in sorted(directory.glob("*.mrg"))]
    is_tuning = compute_row_indices(compute_offsets([len(trees) for trees in files])) % 2 == 0
    return [tree for trees in files for tree in trees], is_tuning


def measure_accuracy(directory):
    gold, is_tuning = read_gold_trees(directory / "masc")
    gold_brackets, predicted_brackets = count_brackets(gold, annotate([str(tree) for tree in gold]))
    for name, is_selected in (
        ("tuning files", is_tuning),
        ("other files", ~is_tuning),
        ("all", is_tuning | ~is_tuning),
    ):
        correct_count, gold_count, predicted_count = (
            sum(count for key, count in bracket_counts.items() if is_selected[key[0]])
            for bracket_counts in (
                gold_brackets & predicted_brackets,
                gold_brackets,
                predicted_brackets,
            )
        )
        print(
            f"{name:>12}: {is_selected.sum():,} sentences,"
            f" precision {100 * correct_count / predicted_count:.1f}, "
            f"recall {100 * correct_count / gold_count:.1f},"
            f" F1 {200 * correct_count / (gold_count + predicted_count):.1f}"
        )


def measure_speed(directory):
    paths = [directory / "british" / name for name in NOVELS]
    pipeline = fetch_pipeline("en").directory
    print(f"{sum(len(path.read_text().split()) for path in paths):,} words")
    with TemporaryDirectory() as cache:
        # An empty cache of parses, beside the usual model and compiled kernels.
        annotate(["This compiles the kernels."], cache=False).trees  # noqa: B018
        default_cache = get_cache_directory()
        for entry in default_cache.iterdir():
            if entry.is_dir():
                (Path(cache) / entry.name).symlink_to(entry)
        for name, code in (
            ("bare spaCy, one process", SPACY_PROGRAM.format(1)),
            ("bare spaCy, two processes", SPACY_PROGRAM.format(2)),
            ("annotate, with trees", ANNOTATE_PROGRAM),
            ("annotate again, from the cache", ANNOTATE_PROGRAM),
        ):
            start_time, start_cpu_time = time.perf_counter(), sum(os.times()[2:4])
            environment = os.environ | {"QUILLPRINT_CACHE": cache}
            subprocess.run(
                [sys.executable, "-c", code, pipeline, *paths], env=environment, check=True
            )
            wall_seconds, cpu_seconds = (
                time.perf_counter() - start_time,
                sum(os.times()[2:4]) - start_cpu_time,
            )
            print(f"{name:>30}: {wall_seconds:.1f} s ({cpu_seconds:.1f} s of processor time)")


if __name__ == "__main__":
    for name, measure in {"accuracy": measure_accuracy, "speed": measure_speed}.items():
        if sys.argv[2:] in ([], [name]):
            measure(Path(sys.argv[1]))
