"""Cross-validation of an attribution method, with whole works held out."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from quillprint.attribution.attributor import fit_attributor
from quillprint.attribution.predictions import AttributionPrediction, Verdict
from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Corpus
from quillprint.runtime.arrays import Ints
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.parallel import map_on_cluster
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Result, Signature
from quillprint.scoring.folds import NO_FOLD
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training_set import encode_authors
from quillprint.studies.attribution_options import CrossValidationOptions
from quillprint.studies.folds import (
    assign_document_folds,
    compute_class_metrics,
    compute_macro_f1,
    iter_untested_notices,
    list_test_indices,
)


@dataclass(frozen=True)
class Prediction:
    """One held-out text's true ``author``, and the top-ranked one with their ``probability``."""

    id: str
    author: str
    predicted: str
    probability: float
    verdict: Verdict


@dataclass(frozen=True)
class AuthorScore:
    """The metrics of one author, who has that many held-out ``texts``."""

    author: str
    texts: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, kw_only=True)
class CrossValidation(Result):
    """``confusion[a][b]`` counts the texts by ``authors[a]`` predicted as ``authors[b]``."""

    main_table = "predictions"

    accuracy: float
    macro_f1: float
    verdicts: dict[str, int]
    authors: tuple[str, ...]
    confusion: tuple[tuple[int, ...], ...]
    scores: tuple[AuthorScore, ...]
    predictions: tuple[Prediction, ...]


@job_function(CrossValidationOptions)
def cross_validate(options: CrossValidationOptions) -> CrossValidation:
    """Attribute each text by a model that was trained on no part of its work."""
    settings = options.resolve_settings()
    corpus = read_labelled_corpus(options.source, options.metadata)
    names, labels = encode_authors(corpus.documents)
    folds = assign_document_folds(corpus, labels, options.folds)
    results = attribute_out_of_fold(corpus, folds, settings, options.seed, options.closed_set)
    predictions = tuple(
        Prediction(result.id, names[labels[index]], top.author, top.probability, result.verdict)
        for index, result in results.items()
        for top in result.ranking[:1]
    )
    true_labels = labels[folds != NO_FOLD]
    predicted_labels = np.array([names.index(prediction.predicted) for prediction in predictions])
    confusion = np.zeros((len(names), len(names)), dtype=np.int64)
    np.add.at(confusion, (true_labels, predicted_labels), 1)
    classes, supports = np.unique(true_labels, return_counts=True)
    metrics = compute_class_metrics(true_labels, predicted_labels)
    columns = (column.tolist() for column in (supports, *metrics))
    class_names = [names[label] for label in classes]
    return CrossValidation(
        accuracy=float(confusion.trace() / confusion.sum()),
        macro_f1=compute_macro_f1(true_labels, predicted_labels),
        verdicts=dict(Counter(prediction.verdict for prediction in predictions).most_common()),
        authors=names,
        confusion=tuple(map(tuple, confusion.tolist())),
        scores=tuple(map(AuthorScore, class_names, *columns, strict=True)),
        predictions=predictions,
        signature=Signature(
            job="study cross-validate",
            settings={**settings.get_given_settings(), "folds": options.folds}
            | ({"closed_set": True} if options.closed_set else {}),
            seed=options.seed,
            inputs={"known": corpus.compute_fingerprint()},
        ),
        notices=(*corpus.notices, *iter_untested_notices(names, labels, folds)),
    )


def attribute_out_of_fold(
    corpus: Corpus, folds: Ints, settings: MethodSettings, seed: int, closed_set: bool = False
) -> dict[int, AttributionPrediction]:
    """Return the prediction for each document that has a fold, by its index, in order."""
    test_indices = list_test_indices(folds)
    results = map_on_cluster(
        partial(_attribute_fold, corpus, settings, seed, closed_set), test_indices
    )
    predictions = chain.from_iterable(
        track_progress(results, "Cross-validating", len(test_indices))
    )
    return dict(sorted(zip(np.concatenate(test_indices).tolist(), predictions, strict=True)))


def _attribute_fold(
    corpus: Corpus, settings: MethodSettings, seed: int, closed_set: bool, test_indices: Ints
) -> tuple[AttributionPrediction, ...]:
    train_indices = np.setdiff1d(np.arange(len(corpus.documents)), test_indices)
    train_documents, test_documents = (
        tuple(corpus.documents[index] for index in indices.tolist())
        for indices in (train_indices, test_indices)
    )
    model = fit_attributor(Corpus(corpus.name, train_documents), settings, seed)
    return model.attribute_documents(test_documents, closed_set=closed_set)
