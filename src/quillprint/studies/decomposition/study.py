"""The ``study_decomposition`` job."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Document
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.kanu_sengupta.pipeline import (
    SEGMENT_SENTENCES,
    Pipeline,
    SentenceCounts,
)
from quillprint.decomposition.options import MAX_AUTHORS
from quillprint.decomposition.sequence.assignment import assign_authors
from quillprint.features.sets import Sample
from quillprint.runtime.arrays import compute_offsets, concatenate_ranges
from quillprint.runtime.errors import InputError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.parallel import map_on_cluster
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Result, Signature
from quillprint.studies.decomposition.merges import (
    compute_matched_accuracy,
    merge_sentences,
    split_into_lines,
)
from quillprint.studies.decomposition.options import DecompositionStudyOptions

_RECORDED_SETTINGS = ("runs", "methods", "purity", "merges", "unit", "language")


@dataclass(frozen=True)
class MethodScore:
    """The accuracy of one method on the merged documents of one condition.

    Attributes:
        authors: The authors who were merged.
        sentences: The number of sentences in each merged document.
        longest_run: The maximum number of consecutive sentences by one author in a round.
        method: "sequence", or the features of Kanu and Sengupta's pipeline.
        purity: Whether the pipeline's purity filter was on.
        accuracy: The mean of ``accuracies``.
        accuracies: The fraction of correctly labelled sentences in each merged document.
    """

    authors: tuple[str, ...]
    sentences: int
    longest_run: int
    method: str
    purity: bool
    accuracy: float
    accuracies: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class DecompositionStudy(Result):
    """The paper's Table 1, ``by_authors``, and its Table 2, ``by_run`` length."""

    main_table = "by_authors"

    by_authors: tuple[MethodScore, ...]
    by_run: tuple[MethodScore, ...]


class _Condition(NamedTuple):
    authors: tuple[str, ...]
    max_run_length: int
    method: str
    purity: bool


@job_function(DecompositionStudyOptions)
def study_decomposition(options: DecompositionStudyOptions) -> DecompositionStudy:
    """Score each method on merged documents, given the number of authors and nothing else."""
    corpus = read_labelled_corpus(options.corpus, options.metadata)
    lines: dict[str, list[str]] = {}
    for document in corpus.documents:
        lines.setdefault(str(document.author), []).extend(split_into_lines(document, options.unit))
    sentence_counts = {author: len(texts) for author, texts in lines.items()}
    _check_sentence_counts(sentence_counts, corpus.name)
    texts = [text for author_lines in lines.values() for text in author_lines]
    sentences = SentenceCounts(Sample(texts, options.language))
    conditions = _list_conditions(tuple(lines), options)
    if any(condition.purity or condition.method.startswith("pq") for condition in conditions):
        sentences.get_counts("pq-grams")  # a parse includes the tags, so it comes first
    seeds = range(options.seed, options.seed + options.merges)
    pending = map_on_cluster(partial(_score_method, sentences, sentence_counts, seeds), conditions)
    scores = list(track_progress(pending, "Splitting", len(conditions)))
    return DecompositionStudy(
        by_authors=tuple(score for score in scores if score.longest_run == options.runs[0]),
        by_run=tuple(score for score in scores if score.authors == tuple(lines)),
        notices=corpus.notices,
        signature=Signature(
            job="study decomposition",
            settings={name: getattr(options, name) for name in _RECORDED_SETTINGS},
            seed=options.seed,
            inputs={"corpus": corpus.compute_fingerprint()},
        ),
    )


def _list_conditions(
    authors: tuple[str, ...], options: DecompositionStudyOptions
) -> list[_Condition]:
    variants = [(method, False) for method in dict.fromkeys(options.methods)]
    if options.purity:
        variants += [(method, True) for method, _ in variants if method != "sequence"]
    # The paper scores its four columnists together, and three at a time.
    subsets: list[tuple[str, ...]] = list(combinations(authors, 3)) if len(authors) == 4 else []
    merges = [(subset, options.runs[0]) for subset in subsets]
    merges += [(authors, max_run_length) for max_run_length in dict.fromkeys(options.runs)]
    return [_Condition(*merge, *variant) for merge in merges for variant in variants]


def _score_method(
    sentences: SentenceCounts, sentence_counts: dict[str, int], seeds: range, condition: _Condition
) -> MethodScore:
    authors, max_run_length, method, purity = condition
    offsets = compute_offsets(list(sentence_counts.values()))
    selected = np.flatnonzero([author in authors for author in sentence_counts])
    indices, accuracies = concatenate_ranges(offsets[selected], offsets[selected + 1]), []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        order, labels = merge_sentences(np.diff(offsets)[selected].tolist(), max_run_length, rng)
        if method == "sequence":
            text = "\n".join(sentences.sample.texts[index] for index in indices[order])
            document = segment_document(Document("merged", text), "line", set_aside=False)
            posteriors = assign_authors(DocumentFeatures(document), len(authors), rng).posteriors
        else:
            pipeline = Pipeline(method, () if purity else ("purity",))
            posteriors = pipeline.label_sentences(sentences, indices[order], len(authors), rng)
        accuracies.append(compute_matched_accuracy(labels, posteriors.argmax(axis=1)))
    return MethodScore(
        authors, len(indices), max_run_length, method, purity, fmean(accuracies), tuple(accuracies)
    )


def _check_sentence_counts(sentence_counts: dict[str, int], corpus_name: str) -> None:
    if not 2 <= len(sentence_counts) <= MAX_AUTHORS:
        raise InputError(
            f"A merge takes 2 to {MAX_AUTHORS} authors, and {corpus_name} has "
            f"{len(sentence_counts)}. Give a directory with a subdirectory for each."
        )
    for author, count in sentence_counts.items():
        if count < SEGMENT_SENTENCES:
            raise InputError(
                f"{author} has {count} sentences, fewer than one segment of {SEGMENT_SENTENCES}. "
                "Add text, or leave this author out."
            )
