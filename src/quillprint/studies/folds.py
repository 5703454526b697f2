"""Cross-validation folds of whole works, and the metrics of their predictions."""

from collections.abc import Iterator, Sequence

import numpy as np

from quillprint.corpus.documents import Corpus, format_names
from quillprint.runtime.arrays import Floats, Ints
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.scoring.folds import NO_FOLD, assign_folds
from quillprint.scoring.training_set import encode_works


def assign_document_folds(corpus: Corpus, labels: Ints, fold_count: int) -> Ints:
    """Return each document's fold, which is its work's. An author's only work has ``NO_FOLD``."""
    works, work_indices = np.unique(encode_works(corpus.documents), return_inverse=True)
    folds = assign_folds(labels[works], works, fold_count)[work_indices]
    if (folds == NO_FOLD).all():
        raise InputError(
            f"No author in {corpus.name} has two works, so none can be held out. Add a second work "
            "by some of them. The attribute job can test on pieces of single works."
        )
    return folds


def list_test_indices(folds: Ints) -> list[Ints]:
    """Return the indices of each fold's documents."""
    return [np.flatnonzero(folds == fold) for fold in np.unique(folds[folds != NO_FOLD])]


def iter_untested_notices(names: Sequence[str], labels: Ints, folds: Ints) -> Iterator[Notice]:
    """Yield a notice if some of the authors ``names`` have no document in any fold."""
    tested = set(labels[folds != NO_FOLD].tolist())
    if untested := [name for label, name in enumerate(names) if label not in tested]:
        yield Notice(
            "untested_authors",
            f"Only one work is known for {format_names(untested)}: a candidate, but never tested.",
        )


def compute_class_metrics(labels: Ints, predictions: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the precision, recall and F1 of each distinct label. A negative prediction is a miss.

    ``sklearn.metrics`` gives the same values, but takes 0.6 s to import.
    """
    size, classes = int(max(labels.max(), predictions.max())) + 1, np.unique(labels)
    support, predicted, correct = (
        np.bincount(values, minlength=size)[classes]
        for values in (labels, predictions[predictions >= 0], labels[labels == predictions])
    )
    return (
        correct / np.maximum(predicted, 1),
        correct / support,
        2 * correct / (support + predicted),
    )


def compute_macro_f1(labels: Ints, predictions: Ints) -> float:
    """Return the mean F1 over the distinct ``labels``."""
    return float(compute_class_metrics(labels, predictions)[2].mean())
