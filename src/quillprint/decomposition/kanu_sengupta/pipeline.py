"""Kanu and Sengupta's pipeline, with the parameters of their code.

It splits the sentences into fixed segments, clusters the *pure* (homogeneous) segments, selects
each cluster's *vital* (most typical) segments, and trains naive Bayes on those to label every
sentence. With words and no purity filter, it is their baseline (Aldebei, He and Yang, 2015).
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, hstack
lazy from sklearn.feature_extraction.text import TfidfTransformer
lazy from sklearn.naive_bayes import MultinomialNB

from quillprint.decomposition.kanu_sengupta.mixture import fit_mixture
from quillprint.decomposition.kanu_sengupta.similarity import (
    compute_overall_term,
    compute_sentence_similarities,
    compute_sudden_change_term,
)
from quillprint.decomposition.options import PipelineStage
from quillprint.features.counting import sum_rows
from quillprint.features.sets import Sample, get_feature_set
from quillprint.runtime.arrays import Bools, Floats, Ints

SEGMENT_SENTENCES = 30
_PURE_FRACTION = 0.75  # the paper gives no threshold on the similarity index
_MIN_FEATURE_COUNT, _MAX_FEATURES, _MAX_ELICITATION_WORDS = 3, 20_000, 1500
_INITIALIZATION_COUNT, _VITAL_FRACTION, _MIN_TRUSTED_PROBABILITY = 5, 0.8, 0.95
_ADDED_VARIANCE = 1e-3  # the default of the scikit-learn release that the authors used
_FEATURE_SET_NAMES = {"pq-grams-tfidf": "pq-grams", "word-trigrams": "words:3"}


@dataclass(frozen=True)
class SentenceCounts:
    """Caches the counts of the sentences in ``sample``, so that a study can reorder them."""

    sample: Sample
    _cache: dict[str, csr_array] = field(default_factory=dict, repr=False)

    def get_counts(self, features: str) -> csr_array:
        """Return the counts (n_sentences, n_features) for a value of the ``features`` option."""
        name = _FEATURE_SET_NAMES.get(features, features)
        if name not in self._cache:
            self._cache[name] = get_feature_set(name).count_all(self.sample).matrix
        return self._cache[name]


@dataclass(frozen=True)
class Pipeline:
    """The pipeline that clusters ``features``, without the ``skipped_stages``."""

    features: str = "pq-grams-tfidf"
    skipped_stages: Collection[str] = ()

    def label_texts(
        self, texts: list[str], author_count: int, language: str, rng: np.random.Generator
    ) -> Floats:
        """Return the posteriors (n_texts, n_authors), with each text as one sentence."""
        sentences = SentenceCounts(Sample([" ".join(text.split()) for text in texts], language))
        return self.label_sentences(sentences, np.arange(len(texts)), author_count, rng)

    def label_sentences(
        self, sentences: SentenceCounts, order: Ints, author_count: int, rng: np.random.Generator
    ) -> Floats:
        """Return the posteriors for the document that consists of the sentences ``order``."""
        segments = np.arange(len(order)) // SEGMENT_SENTENCES
        segment_count = int(segments[-1]) + 1
        is_pure = np.ones(segment_count, dtype=bool)
        if self._has_stage("purity"):
            similarity = self.compute_similarity_index(sentences, order)
            pure_count = max(round(_PURE_FRACTION * segment_count), author_count)
            is_pure[np.argsort(-similarity, kind="stable")[pure_count:]] = False
        counts = _select_most_frequent(sentences.get_counts(self.features)[order], _MAX_FEATURES)
        use_tfidf = self.features.endswith("tfidf")
        vectors = _vectorize_segments(sum_rows(counts, segments, segment_count), use_tfidf)
        segment_posteriors = fit_mixture(
            vectors[is_pure],
            author_count,
            initialization_count=_INITIALIZATION_COUNT,
            added_variance=_ADDED_VARIANCE,
            rng=rng,
        ).predict_proba(vectors)
        if not self._has_stage("classifier"):
            return segment_posteriors[segments]
        labels, words = segment_posteriors.argmax(axis=1), sentences.get_counts("words")[order]
        if self._has_stage("revectorizing"):
            counts = _select_most_frequent(words, _MAX_ELICITATION_WORDS)
        if self._has_stage("elicitation"):
            segment_counts = sum_rows(counts, segments, segment_count)
            labels = np.where(find_vital_segments(segment_counts, labels, author_count), labels, -1)
        if self._has_stage("revectorizing") and self._has_stage("second-revectorizing"):
            counts = _select_most_frequent(words, _MAX_FEATURES)
        posteriors = _classify_sentences(counts, segments, labels, author_count)
        return propagate_trusted(posteriors) if self._has_stage("trust") else posteriors

    def compute_similarity_index(self, sentences: SentenceCounts, order: Ints) -> Floats:
        """Return each segment's sum of the standardized terms. The paper gives no weights."""
        matrices = [sentences.get_counts("pq-grams")]
        if self._has_stage("word-similarity"):
            word_counts = [sentences.get_counts(name) for name in ("words", "word-bigrams")]
            matrices.append(hstack(word_counts, format="csr"))
        terms = []
        for counts in matrices:
            similarities = compute_sentence_similarities(counts[order], SEGMENT_SENTENCES)
            terms.append(compute_overall_term(similarities))
            if self._has_stage("sudden-change"):
                terms.append(compute_sudden_change_term(similarities))
        return np.sum([(term - term.mean()) / (term.std() + 1e-12) for term in terms], axis=0)

    def _has_stage(self, stage: PipelineStage) -> bool:
        return stage not in self.skipped_stages


def find_vital_segments(counts: csr_array, labels: Ints, cluster_count: int) -> Bools:
    """Return a mask of each cluster's segments with the largest naive Bayes margins."""
    totals = sum_rows(counts, labels, cluster_count).toarray() + 1.0
    scores = counts @ np.log(totals / totals.sum(axis=1, keepdims=True)).T
    membership = np.eye(cluster_count, dtype=bool)[labels]
    margins = scores[membership] - np.where(membership, -np.inf, scores).max(axis=1)
    is_vital = np.zeros(len(labels), dtype=bool)
    for members in map(np.flatnonzero, membership.T):
        ranked = members[np.argsort(-margins[members], kind="stable")]
        is_vital[ranked[: int(np.ceil(_VITAL_FRACTION * len(members)))]] = True
    return is_vital


def propagate_trusted(posteriors: Floats) -> Floats:
    """Give each sentence the posteriors of the nearest one that is classified with confidence."""
    trusted = np.flatnonzero(posteriors.max(axis=1) > _MIN_TRUSTED_PROBABILITY)
    if not len(trusted):
        return posteriors
    midpoints = (trusted[:-1] + trusted[1:]) / 2
    return posteriors[trusted[np.searchsorted(midpoints, np.arange(len(posteriors)))]]


def _select_most_frequent(counts: csr_array, max_features: int) -> csr_array:
    totals = counts.sum(axis=0)
    columns = np.argsort(-totals, kind="stable")[:max_features]
    return counts[:, columns[: max(np.count_nonzero(totals[columns] >= _MIN_FEATURE_COUNT), 1)]]


def _vectorize_segments(counts: csr_array, use_tfidf: bool) -> csr_array:
    """Return binary vectors, or TF-IDF vectors with the binary ones' root mean square norm."""
    presence = counts.sign().astype(float)
    if not use_tfidf:
        return presence
    # At unit norm, ``_ADDED_VARIANCE`` would exceed every variance.
    norm = np.sqrt(presence.nnz / presence.shape[0])
    return csr_array(TfidfTransformer().fit_transform(counts)) * norm


def _classify_sentences(
    counts: csr_array, segments: Ints, segment_labels: Ints, author_count: int
) -> Floats:
    """Return the posteriors of naive Bayes, trained on the segments whose label is not -1.

    It is multinomial, as in the authors' code, and so applies to texts of any length.
    """
    segment_counts, is_vital = sum_rows(counts, segments, len(segment_labels)), segment_labels >= 0
    model = MultinomialNB().fit(segment_counts[is_vital], segment_labels[is_vital])
    posteriors = np.zeros((len(segments), author_count))
    posteriors[:, model.classes_] = model.predict_proba(counts)
    return posteriors
