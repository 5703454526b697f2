"""Kanu and Sengupta's Table 2, and the effects of pq-grams and of the purity filter.

    python benchmarks/decomposition_paper.py DATA {rejoined,lines,columnists} [--merges N]

``lines`` is Becker and Posner's blog as the authors distribute it, in which many "sentences" are
wrapped lines with a full stop added. ``rejoined`` joins those again. The first run parses the text.
"""

import argparse
from pathlib import Path

import numpy as np
from decomposition_merges import load_lines
from sklearn.metrics import roc_auc_score

from quillprint.decomposition.kanu_sengupta import similarity
from quillprint.decomposition.kanu_sengupta.pipeline import (
    SEGMENT_SENTENCES,
    Pipeline,
    SentenceCounts,
)
from quillprint.features.sets import Sample
from quillprint.studies.decomposition.merges import compute_matched_accuracy, merge_sentences

MAX_RUN_LENGTHS = (200, 100, 50)
MAX_WRAPPED_LINE_LENGTH = 100
COLUMNIST_SENTENCES = 3900  # each; the paper's four have 15,584 in all
TABLE_FEATURES = ("words", "tag-bigrams", "tag-trigrams", "pq-grams", "pq-grams-tfidf")
PIPELINES = [
    *(Pipeline(name, ("purity",)) for name in (*TABLE_FEATURES, "word-bigrams")),
    *(Pipeline(name) for name in ("words", "pq-grams-tfidf")),
    Pipeline("words", ("purity", "second-revectorizing", "trust")),
    Pipeline("pq-grams-tfidf", ("purity", "revectorizing", "trust")),
]


def rejoin_fragments(lines):
    """Join a line to the previous one if it starts in lower case, or that one ends mid-clause."""
    sentences = [lines[0]]
    for line in lines[1:]:
        is_wrapped = len(line) < MAX_WRAPPED_LINE_LENGTH
        if line[0].islower() or (is_wrapped and sentences[-1].endswith((",.", " the.", " of."))):
            sentences[-1] = f"{sentences[-1].removesuffix('.')} {line}"
        else:
            sentences.append(line)
    return sentences


def load_sources(data_directory, corpus):
    if corpus == "columnists":
        return [
            lines[:COLUMNIST_SENTENCES] for lines in load_lines(data_directory / "nyt").values()
        ]
    sources = list(load_lines(data_directory / "becker-posner").values())
    return list(map(rejoin_fragments, sources)) if corpus == "rejoined" else sources


def report_similarity_terms(sentences, order, labels):
    """Print how well each term separates pure from mixed segments, and follows sentence length."""
    count = len(order) // SEGMENT_SENTENCES * SEGMENT_SENTENCES
    order, labels = order[:count], labels[:count].reshape(-1, SEGMENT_SENTENCES)
    is_pure = np.ptp(labels, axis=1) == 0
    lengths = sentences.get_counts("words").sum(axis=1)[order].reshape(labels.shape).mean(axis=1)
    terms = {"the whole index": Pipeline().compute_similarity_index(sentences, order)}
    for name in ("pq-grams", "words"):
        counts = sentences.get_counts(name)[order]
        similarities = similarity.compute_sentence_similarities(counts, SEGMENT_SENTENCES)
        terms[f"{name}, overall"] = similarity.compute_overall_term(similarities)
        terms[f"{name}, sudden change"] = similarity.compute_sudden_change_term(similarities)
    for name, term in terms.items():
        auc, correlation = roc_auc_score(is_pure, term), np.corrcoef(term, lengths)[0, 1]
        print(f"{name}: AUC {auc:.2f} for purity; r = {correlation:.2f} with sentence length")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("corpus", choices=("rejoined", "lines", "columnists"))
    parser.add_argument("--merges", type=int, default=3)
    arguments = parser.parse_args()
    sources = load_sources(arguments.data_directory, arguments.corpus)
    sentences = SentenceCounts(Sample([line for source in sources for line in source]))
    sentence_counts, seeds = list(map(len, sources)), range(arguments.merges)
    merges = {
        length: [merge_sentences(sentence_counts, length, np.random.default_rng(s)) for s in seeds]
        for length in MAX_RUN_LENGTHS
    }
    print(f"Sentences by each author: {sentence_counts}")
    report_similarity_terms(sentences, *merges[100][0])
    for pipeline in PIPELINES:
        accuracies = [
            np.mean([evaluate_pipeline(pipeline, sentences, *merge) for merge in merges[length]])
            for length in MAX_RUN_LENGTHS
        ]
        print(pipeline, " / ".join(f"{accuracy:.2f}" for accuracy in accuracies), flush=True)


def evaluate_pipeline(pipeline, sentences, order, labels):
    rng = np.random.default_rng(0)
    posteriors = pipeline.label_sentences(sentences, order, labels.max() + 1, rng)
    return compute_matched_accuracy(labels, posteriors.argmax(axis=1))


if __name__ == "__main__":
    main()
