"""The imitation study under evaluators of syntax: tags, productions, pq-grams and sentence lengths.

    python benchmarks/imitation_study.py DATA_DIRECTORY [WORDS [SENTENCES [RUNS]]]

DATA_DIRECTORY holds ``british``. Every generated text must be parsed, so the study runs on
excerpts: WORDS words from the middle of the first two novels of each author who has several.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from quillprint import read_corpus, study_imitation

FEATURES = ("productions", "pq-grams", "tags", "tag-trigrams", "sentence-lengths", "words")


def extract_excerpt(novel, word_count):
    start = novel.text.index(". ", len(novel.text) // 3) + 2
    length = word_count * len(novel.text) // len(novel.text.split())
    stop = novel.text.find(". ", start + length) + 1 or len(novel.text)
    return replace(novel, text=novel.text[start:stop], blocks=())


def main(data_directory, word_count=15_000, sentences=300, runs=2):
    novels_by_author = defaultdict(list)
    for novel in read_corpus(data_directory / "british").documents:
        novels_by_author[novel.author].append(novel)
    excerpts = [
        extract_excerpt(novel, word_count)
        for novels in novels_by_author.values()
        if len(novels) > 1
        for novel in novels[:2]
    ]
    study = study_imitation(excerpts, features=FEATURES, sentences=sentences, runs=runs, jobs=1)
    accuracies = defaultdict(list)
    for cell in study.cells:
        if cell.analysis != "random":
            accuracies[cell.protocol, cell.features, cell.source].append(cell.mean)
    sources = [summary.source for summary in study.overall]
    for protocol in ("paper", "held-out"):
        print(f"\n{protocol:<18}", *(f"{source:>10}" for source in sources))
        for name in FEATURES:
            means = (np.mean(accuracies[protocol, name, source]) for source in sources)
            print(f"{name:<18}", *(f"{mean:>10.0%}" for mean in means))
    print(f"\n{'length gap':<18}", *(f"{item.length_gap:>10.3f}" for item in study.overall))
    print(f"{len(study.authors)} authors", *study.notices, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
