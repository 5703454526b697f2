"""The input of the classifiers: labelled counts, with feature selection and sampling applied."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import sum_rows
from quillprint.features.feature_counts import FeatureCounts
from quillprint.features.most_frequent import cull_features, select_most_frequent
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.features.stylometric import prepend_features
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.runtime.errors import InputError
from quillprint.scoring.author_scorer import AuthorScorer
from quillprint.scoring.registry import SCORERS
from quillprint.scoring.settings import MethodSettings

# Scores counts (n_texts, n_features). Columns past those of its training counts are unseen events.
type Classifier = AuthorScorer[csr_array]

_MAX_EXTRA_SAMPLES = 20_000
_BATCH_SIZE = 512  # rows; some classifiers allocate (n_questioned, n_known)


class LabelledCounts(NamedTuple):
    """Training counts (n_texts, n_features), sorted by ``labels``, which run from 0 without gaps.

    Attributes:
        columns: The selected features, most frequent first, or ``None`` for all of them.
        vectorizer: A vectorizer that is already fitted on ``counts``, to reuse.
    """

    counts: csr_array
    labels: Ints
    columns: Ints | None = None
    vectorizer: Any = None

    @property
    def selected_columns(self) -> Ints:
        return np.arange(self.counts.shape[1]) if self.columns is None else self.columns

    @property
    def author_starts(self) -> Ints:
        """The index of each author's first row."""
        return np.unique(self.labels, return_index=True)[1]

    def average_by_author(self, rows: csr_array) -> Floats:
        """Return each author's mean of ``rows``, which has one row for each text."""
        text_counts = np.bincount(self.labels)
        return sum_rows(rows, self.labels, len(text_counts)).toarray() / text_counts[:, None]


@dataclass(frozen=True)
class TrainingMatrix:
    """Training ``rows``, where row ``r`` is the text ``text_indices[r]`` or a sample of it.

    ``text_counts`` has one row for each whole text, for testing.
    """

    feature_counts: FeatureCounts
    settings: MethodSettings
    text_counts: csr_array
    rows: csr_array
    text_indices: Ints
    excluded_features: Bools | None

    def select_rows(self, text_mask: Bools, labels: Ints) -> LabelledCounts:
        """Return the rows of the texts in ``text_mask``, with features selected on those alone."""
        row_mask, settings = text_mask[self.text_indices], self.settings
        counts = self.rows if row_mask.all() else self.rows[row_mask]
        row_labels = np.unique(labels[self.text_indices[row_mask]], return_inverse=True)[1]
        if not (settings.mfw or settings.start_at or settings.culling or settings.delete_pronouns):
            return LabelledCounts(counts, row_labels)
        start = (settings.start_at or 1) - 1
        stop = settings.mfw and settings.mfw + start
        is_allowed = cull_features(counts, settings.culling, self.excluded_features)
        get_names = self.feature_counts.get_feature_names
        columns = select_most_frequent(counts, is_allowed, stop, get_names)[start:]
        if not len(columns):
            raise InputError(
                f"None of the known texts' {settings.features} are left to compare. "
                "Cull less, start higher in the list, or give longer texts."
            )
        return LabelledCounts(counts, row_labels, columns)


def build_training_matrix(
    feature_counts: FeatureCounts, settings: MethodSettings, seed: int
) -> TrainingMatrix:
    """Apply the sampling and pronoun deletion of ``settings`` to ``feature_counts``."""
    if not feature_counts.counts.nnz:
        raise InputError(
            f"The known texts have no {settings.features}. Give longer texts, or other features."
        )
    text_counts = add_method_features(feature_counts.counts, feature_counts.sample, settings)
    rows, text_indices = text_counts, np.arange(text_counts.shape[0])
    if settings.sample_size:
        sampling = settings.sample_size, settings.random_samples
        sample_count = feature_counts.estimate_sample_count(*sampling)
        if sample_count > len(text_indices) + _MAX_EXTRA_SAMPLES:
            raise InputError(
                f"That would make {sample_count:,} samples, and the limit is "
                f"{_MAX_EXTRA_SAMPLES:,} more than there are texts. Take longer samples, or fewer."
            )
        rows, text_indices = feature_counts.draw_samples(*sampling, seed)
    excluded = None
    if settings.delete_pronouns:
        excluded = feature_counts.find_pronoun_features(settings.language)
    return TrainingMatrix(feature_counts, settings, text_counts, rows, text_indices, excluded)


def add_method_features(counts: csr_array, sample: Sample, settings: MethodSettings) -> csr_array:
    """Return ``counts``, preceded by the method's ``dense_features`` if it has any."""
    if name := SCORERS[settings.method].dense_features:
        return prepend_features(FEATURE_SETS[name].count_all(sample).matrix, counts)
    return counts


def fit_classifier(training: LabelledCounts, settings: MethodSettings, seed: int) -> Classifier:
    """Fit the registry's classifier ``settings.method``."""
    classifier: Classifier = SCORERS[settings.method].load_function("fit")(training, settings, seed)
    return classifier


def score_in_batches(classifier: Classifier, counts: csr_array) -> Floats:
    """Return the decision function (n_texts, n_authors) of ``classifier``, in bounded memory."""
    batches = (
        counts[start : start + _BATCH_SIZE] for start in range(0, counts.shape[0], _BATCH_SIZE)
    )
    return np.concatenate([classifier.decision_function(batch) for batch in batches])


def convert_distances_to_scores(distances: Floats) -> Floats:
    """Return how far each distance is below its row's mean, as a unit-free fraction of it."""
    means = distances.mean(axis=1, keepdims=True)
    return (means - distances) / np.maximum(abs(means), 1e-12)
