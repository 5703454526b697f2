"""A text's position between the leader's own held-out works (1) and other writers' works (0).

A classifier only compares the candidates with each other. These positions are in units of the
leader's own within-writer similarity, so one threshold on them serves different genres.
"""

from dataclasses import dataclass

import numpy as np

from quillprint.features.background import select_embedding_model
from quillprint.features.embedding_model import (
    CHUNK_WORDS,
    EmbeddingModel,
    sample_chunks,
    split_for_embedding,
)
from quillprint.features.embeddings import Embeddings
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.scoring.calibration.constants import Features
from quillprint.scoring.pairs.same_writer import score_similarities
from quillprint.scoring.training_set import TrainingSet
from quillprint.text.tokens import Tokens

_MAX_TOTAL_WORDS, _MIN_WORDS_PER_WRITER, _MAX_WORDS_PER_WRITER = 400_000, 2000, 10_000
_PRIOR_WORK_COUNT = 0.3  # the weight of the candidates' pooled separation in each one's own
_MIN_SEPARATION = 0.003
_POSITION_RANGE = (-0.5, 1.5)


@dataclass(frozen=True)
class CandidateProfiles:
    """One entry per candidate. A candidate's *cohort* is all the other candidates.

    Attributes:
        centroids: The mean of each candidate's chunk vectors, of which there are ``chunk_counts``.
        separations: The similarity between a candidate's different works, minus
            ``mean_cohort_similarities``.
        other_centroids: The centroids of writers who are no candidates, if there are any.
        has_suitable_others: Whether those writers are a suitable population for the candidate.
    """

    embedding_model: EmbeddingModel
    centroids: Embeddings
    chunk_counts: Ints
    mean_cohort_similarities: Floats
    max_cohort_similarities: Floats
    separations: Floats
    other_centroids: Embeddings | None = None
    has_suitable_others: Bools | None = None

    def compute_features(self, tokens: Tokens, leaders: Ints) -> Features:
        """Return each text's positions and same-writer ratio for its one of ``leaders``."""
        texts, count = self.embedding_model.embed_texts(tokens), len(self.centroids)
        similarities = np.zeros(len(texts))
        for leader in np.unique(leaders):
            rows = np.flatnonzero(leaders == leader)
            similarities[rows] = texts[rows].compute_products(self.centroids[leader[None]])[:, 0]
        totals = count * texts.compute_products(self.centroids.compute_mean())[:, 0]
        cohort_similarities = (totals - similarities) / (count - 1)
        mean_cohort_baselines = (cohort_similarities + self.mean_cohort_similarities[leaders]) / 2
        baselines = {
            "mean_cohort_position": mean_cohort_baselines,
            "nearest_cohort_position": self.max_cohort_similarities[leaders],
        }
        if self.other_centroids is not None:
            # Others who are all farther than the cohort's mean must not favour the leader more.
            nearest = texts.compute_products(self.other_centroids).max(axis=1)
            baselines["nearest_other_position"] = np.maximum(nearest, mean_cohort_baselines)
        word_counts = tokens.count_words(), CHUNK_WORDS * self.chunk_counts[leaders]
        ratios = score_similarities(similarities, *word_counts, mean_cohort_baselines)
        return {"same_writer_ratio": ratios} | {
            name: np.clip((similarities - baseline) / self.separations[leaders], *_POSITION_RANGE)
            for name, baseline in baselines.items()
        }


def fit_candidate_profiles(training_set: TrainingSet) -> CandidateProfiles:
    chunks, text_indices = sample_writer_chunks(training_set.tokens, training_set.labels)
    labels, count = training_set.labels[text_indices], len(training_set.author_names)
    model = select_embedding_model(chunks)
    vectors = model.embed_chunks(chunks)
    centroids = vectors.average_groups(labels, count)
    products = centroids.compute_products(centroids)
    np.fill_diagonal(products, np.nan)
    mean_cohort, max_cohort = np.nanmean(products, axis=1), np.nanmax(products, axis=1)
    within, work_counts = _compute_within_similarities(
        vectors, centroids, labels, training_set.works[text_indices]
    )
    separations = np.full(count, np.inf)  # without any held-out text, every position is 0
    if work_counts.any():
        totals = work_counts * (within - mean_cohort)
        prior = _PRIOR_WORK_COUNT * totals.sum() / work_counts.sum()
        separations = np.maximum(
            (totals + prior) / (work_counts + _PRIOR_WORK_COUNT), _MIN_SEPARATION
        )
    return CandidateProfiles(
        model, centroids, np.bincount(labels), mean_cohort, max_cohort, separations
    )


def sample_writer_chunks(tokens: Tokens, labels: Ints) -> tuple[Tokens, Ints]:
    """Return evenly spaced chunks by each of the sorted ``labels``, and each chunk's text index."""
    chunks, word_limit = split_for_embedding(tokens), _MAX_TOTAL_WORDS / (labels.max() + 1)
    word_limit = np.clip(word_limit, _MIN_WORDS_PER_WRITER, _MAX_WORDS_PER_WRITER)
    chunks = sample_chunks(chunks, labels[chunks.text_indices], word_limit)
    return chunks.to_tokens(), chunks.text_indices


def _compute_within_similarities(
    vectors: Embeddings, centroids: Embeddings, labels: Ints, works: Ints
) -> tuple[Floats, Ints]:
    """Return each author's mean similarity of chunks from different works, and the work count.

    The chunks of an author's only work count as works. With only one chunk, both results are 0.
    """
    first_chunks = np.unique(works, return_index=True)[1]
    has_one_work = np.bincount(labels[first_chunks]) == 1
    units = np.where(has_one_work[labels], works.max() + 1 + np.arange(len(works)), works)
    _, first_chunks, unit_indices, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    unit_labels, author_sizes = labels[first_chunks], np.bincount(labels)
    unit_sums = sizes**2 * vectors.average_groups(unit_indices, len(sizes)).compute_squared_norms()
    sums = author_sizes**2 * centroids.compute_squared_norms() - np.bincount(unit_labels, unit_sums)
    pair_counts = author_sizes**2 - np.bincount(unit_labels, sizes**2)
    has_pairs = pair_counts > 0
    return has_pairs * sums / np.maximum(pair_counts, 1), has_pairs * np.bincount(unit_labels)
