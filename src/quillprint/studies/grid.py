"""A grid of features, methods and settings: each one's accuracy, and whether they agree.

The texts are counted once for each feature set, and every combination is tested on the same folds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.attributor import fit_attributor
from quillprint.attribution.predictions import AttributionPrediction, Verdict
from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Corpus, Note
from quillprint.corpus.sources import read_corpus
from quillprint.features.exclusions import apply_exclusions, iter_unused_notices
from quillprint.features.feature_counts import FeatureCounts, count_features
from quillprint.features.fingerprints import compute_fingerprints, create_duplicate_notices
from quillprint.features.sets import Sample
from quillprint.runtime.arrays import Bools, Ints
from quillprint.runtime.errors import InputError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice
from quillprint.runtime.parallel import parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Result, Signature
from quillprint.runtime.tables import Row
from quillprint.scoring.classifiers.training import (
    LabelledCounts,
    add_method_features,
    build_training_matrix,
    fit_classifier,
    score_in_batches,
)
from quillprint.scoring.folds import NO_FOLD
from quillprint.scoring.registry import DEFAULT_METHOD, SCORERS, WORD_LIST_SETTINGS
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training_set import TrainingSet, build_training_set, encode_authors
from quillprint.studies.attribution_options import GridOptions
from quillprint.studies.cross_validation import attribute_out_of_fold
from quillprint.studies.folds import (
    assign_document_folds,
    compute_macro_f1,
    iter_untested_notices,
    list_test_indices,
)
from quillprint.text.tokens import Tokens, tokenize

AgreementLevel = Literal["unanimous", "mostly", "divided", "too_short"]

_NO_PREDICTION = -1
_MIN_MAJORITY = 2 / 3
_MIN_VOTING_WORDS = 100  # or half the median length of the known texts, if that is less


@dataclass(frozen=True)
class Cell:
    """One combination. ``choices`` is its top-ranked author for each questioned text."""

    settings: dict[str, Any]
    accuracy: float
    macro_f1: float
    choices: tuple[str | None, ...]


@dataclass(frozen=True)
class Agreement:
    """How the cells voted on one text. ``verdict`` and ``author`` are the default method's.

    Votes go to the nearest candidate, so they are no evidence that the writer is a candidate.
    """

    id: str
    words: int
    agreement: AgreementLevel
    votes: dict[str, int]
    verdict: Verdict | None = None
    author: str | None = None


@dataclass(frozen=True, kw_only=True)
class Grid(Result):
    """``cells`` are sorted by descending macro F1, each on the same ``tested`` held-out texts."""

    main_table = "cells"

    authors: tuple[str, ...]
    tested: int
    cells: tuple[Cell, ...]
    results: tuple[Agreement, ...]

    def _build_main_row(self, record: Cell) -> Row:
        metrics = {"accuracy": record.accuracy, "macro_f1": record.macro_f1}
        return {"method": record.settings["method"], **metrics, **record.settings}


@dataclass(frozen=True)
class _GridData:
    """The known texts with each one's fold, and the questioned texts.

    An array of predicted labels has an item for each known text, then for each questioned one.
    """

    training_set: TrainingSet
    folds: Ints
    questioned: Tokens | None
    seed: int

    @cached_property
    def is_too_short(self) -> Bools:
        """For each questioned text, whether it is too short to vote on."""
        if self.questioned is None:
            return np.zeros(0, dtype=bool)
        median_length = np.median(self.training_set.tokens.count_words())
        return self.questioned.count_words() < min(_MIN_VOTING_WORDS, median_length / 2)


@job_function(GridOptions)
def grid(options: GridOptions) -> Grid:
    """Cross-validate every combination of settings, and let each vote on the questioned texts.

    Each method setting takes one value or several: a list, a string such as ``"a,b"`` or, for
    numbers, a range such as ``"100-1000:100"``. With no ``method``, the grid is a survey of seven
    methods on words and character trigrams, at 100, 300 and 1,000 features.
    """
    combinations = options.list_combinations()
    original = read_labelled_corpus(options.source, options.metadata)
    corpus, inputs = _remove_duplicates(original), {"known": original.compute_fingerprint()}
    corpus = replace(corpus, documents=apply_exclusions(corpus.documents, options.exclude))
    questioned = None
    if options.questioned is not None:
        questioned = read_corpus(options.questioned, keep_empty=True)
        inputs["questioned"] = questioned.compute_fingerprint()
        documents = apply_exclusions(questioned.documents, options.exclude)
        questioned = replace(questioned, documents=documents)
    folds = assign_document_folds(corpus, encode_authors(corpus.documents)[1], options.folds)
    training_set = build_training_set(corpus.documents)
    document_indices = {document.id: index for index, document in enumerate(corpus.documents)}
    order = [document_indices[text_id] for text_id in training_set.ids]
    tokens = tokenize(questioned.texts) if questioned else None
    data = _GridData(training_set, folds[order], tokens, options.seed)

    errors: list[str] = []
    predictions = dict(_iter_classifier_predictions(data, combinations, errors))
    verdicts: Sequence[AttributionPrediction] = ()
    if (default := combinations[0]).method == DEFAULT_METHOD:
        # The default method extracts its own features, so it shares only the folds.
        held_out = attribute_out_of_fold(corpus, folds, default, options.seed)
        if questioned:
            model = fit_attributor(corpus, default, options.seed)
            verdicts = model.attribute_documents(questioned.documents)
        names, results = training_set.author_names, [*map(held_out.get, order), *verdicts]
        predictions[default] = np.array(
            [names.index(item.ranking[0].author) if item else _NO_PREDICTION for item in results]
        )
    if not predictions:
        raise InputError(errors[0])
    cells = [_build_cell(data, settings, labels) for settings, labels in predictions.items()]
    cells.sort(key=lambda cell: (-cell.macro_f1, -cell.accuracy))
    settings = {**options.axes, "folds": options.folds}
    settings |= {"exclude": options.exclude} if options.exclude else {}
    return Grid(
        signature=Signature(job="study grid", settings=settings, seed=options.seed, inputs=inputs),
        notices=(
            *corpus.notices,
            *iter_unused_notices(original.texts, options.exclude),
            *_iter_notices(data, questioned, errors),
        ),
        authors=training_set.author_names,
        tested=int((folds != NO_FOLD).sum()),
        cells=tuple(cells),
        results=tuple(_iter_agreements(data, questioned, cells, verdicts)) if questioned else (),
    )


def _remove_duplicates(corpus: Corpus) -> Corpus:
    first_ids: dict[tuple[str | None, str], str] = {}
    documents, notes = [], list(corpus.notes)
    for document in corpus.documents:
        if first_ids.setdefault((document.author, document.text), document.id) == document.id:
            documents.append(document)
        else:
            notes.append(Note("skipped", document.id, "it repeats another text, word for word."))
    return Corpus(corpus.name, tuple(documents), tuple(notes))


def _iter_classifier_predictions(
    data: _GridData, combinations: list[MethodSettings], errors: list[str]
) -> Iterator[tuple[MethodSettings, Ints]]:
    """Yield the predicted labels of each combination that has ``features``, or add its error."""
    language = combinations[0].language or "en"
    known = Sample.from_tokens(data.training_set.tokens, language)
    questioned = None if data.questioned is None else Sample.from_tokens(data.questioned, language)
    for name in dict.fromkeys(settings.features for settings in combinations if settings.features):
        feature_counts = count_features(name, known)
        counts = feature_counts.features.count(questioned) if questioned else None
        # Combinations that the features make equal are merged, so that none votes twice.
        distinct = dict.fromkeys(
            _clamp_settings(settings, feature_counts)
            for settings in combinations
            if settings.features == name
        )
        groups = defaultdict(list)  # the combinations of a group share one training matrix
        for settings in distinct:
            word_list = (getattr(settings, setting) for setting in WORD_LIST_SETTINGS)
            groups[SCORERS[settings.method].dense_features, *word_list].append(settings)
        for group in track_progress(groups.values(), "Testing", len(groups)):
            rows = add_method_features(counts, questioned, group[0]) if questioned else None
            try:
                yield from zip(
                    group, _predict_group(data, feature_counts, rows, group), strict=True
                )
            except InputError as error:
                errors.append(str(error))


def _clamp_settings(settings: MethodSettings, feature_counts: FeatureCounts) -> MethodSettings:
    return replace(
        settings,
        mfw=settings.mfw and min(settings.mfw, max(feature_counts.counts.shape[1], 1)),
        delete_pronouns=settings.delete_pronouns if feature_counts.counts_words else None,
    )


def _predict_group(
    data: _GridData,
    feature_counts: FeatureCounts,
    questioned_counts: csr_array | None,
    group: list[MethodSettings],
) -> Ints:
    """Return the predicted labels (n_combinations, n_known + n_questioned)."""
    matrix = build_training_matrix(feature_counts, group[0], data.seed)
    known_indices = np.arange(len(data.folds))
    tests = [(indices, matrix.text_counts[indices]) for indices in list_test_indices(data.folds)]
    if questioned_counts is not None:
        tests.append((len(known_indices) + np.arange(len(data.is_too_short)), questioned_counts))
    tasks = [
        (matrix.select_rows(~np.isin(known_indices, indices), data.training_set.labels), counts)
        for indices, counts in tests
    ]
    results = parallel_map(partial(_predict_fold, group, data.seed), tasks, portable=True)
    predictions = np.full((len(group), len(known_indices) + len(data.is_too_short)), _NO_PREDICTION)
    for (indices, _), fold_predictions in zip(tests, results, strict=True):
        predictions[:, indices] = fold_predictions
    return predictions


def _predict_fold(
    group: list[MethodSettings], seed: int, task: tuple[LabelledCounts, csr_array]
) -> Ints:
    training, counts = task
    predictions = [
        score_in_batches(fit_classifier(training, settings, seed), counts).argmax(axis=1)
        for settings in group
    ]
    return np.where(np.diff(counts.indptr), predictions, _NO_PREDICTION)


def _build_cell(data: _GridData, settings: MethodSettings, predictions: Ints) -> Cell:
    known_predictions, choices = np.split(predictions, [len(data.folds)])
    names, is_tested = data.training_set.author_names, data.folds != NO_FOLD
    true_labels, predicted_labels = (
        data.training_set.labels[is_tested],
        known_predictions[is_tested],
    )
    choices = np.where(data.is_too_short, _NO_PREDICTION, choices)
    return Cell(
        settings.get_given_settings(),
        float((true_labels == predicted_labels).mean()),
        compute_macro_f1(true_labels, predicted_labels),
        tuple(None if label == _NO_PREDICTION else names[label] for label in choices.tolist()),
    )


def _iter_agreements(
    data: _GridData,
    questioned: Corpus,
    cells: list[Cell],
    verdicts: Sequence[AttributionPrediction],
) -> Iterator[Agreement]:
    word_counts = [] if data.questioned is None else data.questioned.count_words().tolist()
    for index, document in enumerate(questioned.documents):
        votes = Counter(choice for cell in cells if (choice := cell.choices[index]))
        level: AgreementLevel = "unanimous" if votes else "too_short"
        if len(votes) > 1:
            level = "mostly" if max(votes.values()) / votes.total() >= _MIN_MAJORITY else "divided"
        verdict = (verdicts[index].verdict, verdicts[index].author) if verdicts else (None, None)
        yield Agreement(document.id, word_counts[index], level, dict(votes.most_common()), *verdict)


def _iter_notices(
    data: _GridData, questioned: Corpus | None, errors: list[str]
) -> Iterator[Notice]:
    known = data.training_set
    yield from questioned.notices if questioned else ()
    for error in dict.fromkeys(errors):
        yield Notice("combinations_skipped", f"Some combinations are left out. {error}")
    yield from iter_untested_notices(known.author_names, known.labels, data.folds)
    if questioned and data.questioned is not None:
        known_ids = compute_fingerprints(known.tokens, known.ids).find_originals(data.questioned)
        ids = (document.id for document in questioned.documents)
        yield from create_duplicate_notices(zip(ids, known_ids, strict=True))
