"""A view of the ensemble: the n-grams of one feature set, and the scorers trained on them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array, vstack

from quillprint.features.counting import Counts, Stream, Vocabulary, count_ngrams, sum_rows
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.features.streams import classify_characters
from quillprint.features.weighting import compute_feature_weights, normalize_rows
from quillprint.runtime.arrays import (
    Floats,
    Hashes,
    Ints,
    compute_offsets,
    compute_row_indices,
    concatenate_ranges,
)
from quillprint.scoring.calibration.normalization import MAX_ADAPTIVE_WORDS
from quillprint.scoring.ensemble.configs import ViewConfig
from quillprint.scoring.ensemble.likelihoods import (
    KneserNey,
    LikelihoodModel,
    binarize_counts,
    fit_binary_naive_bayes,
)
from quillprint.scoring.folds import CrossValidationPlan
from quillprint.text.tokens import LOWER, PUNCTUATION, Tokens

# A view's name is its key in FEATURE_SETS, except where saved models hold another name.
_FEATURE_SET_NAMES = {"characters": "token-characters"}
_DISCOUNT = 0.7  # of the language models
_MAX_RIDGE_WEIGHTS = 24_000_000  # n_features x n_classifiers x n_authors


@dataclass(frozen=True)
class RidgeClassifier:
    """One view's part of one or more ridge classifiers.

    ``weights`` (n_features, n_classifiers, n_authors) apply to the n-grams with non-zero
    ``feature_weights``, after ``normalize_rows`` with ``count_power``.
    """

    feature_weights: Floats
    weights: Floats
    count_power: float | None

    def decision_function(self, counts: csr_array) -> Floats:
        """Return scores (n_classifiers, n_chunks, n_authors)."""
        rows = normalize_rows(counts, self.feature_weights, self.count_power)
        feature_count, classifier_count, author_count = self.weights.shape
        scores = rows @ self.weights.reshape(feature_count, classifier_count * author_count)
        return scores.reshape(-1, classifier_count, author_count).swapaxes(0, 1)


@dataclass(frozen=True)
class View:
    """A trained view."""

    name: str
    vocabulary: Vocabulary
    ridge: RidgeClassifier | None
    likelihood_models: tuple[LikelihoodModel, ...]

    @property
    def output_count(self) -> int:
        return (self.ridge.weights.shape[1] if self.ridge else 0) + len(self.likelihood_models)

    def score_chunks(self, chunks: Tokens, function_words: Hashes) -> list[Floats]:
        """Return each output (n_chunks, n_authors): the ridges', then the likelihood models'."""
        stream = _build_stream(self.name, chunks, function_words)
        counts, lengths = self.vocabulary.count(stream), np.diff(stream.offsets)
        scores = [
            model.compute_log_likelihoods(counts, lengths) for model in self.likelihood_models
        ]
        return [*self.ridge.decision_function(counts), *scores] if self.ridge else scores


@dataclass(frozen=True)
class PreparedView:
    """A view before its ridge classifiers are fitted.

    Attributes:
        view: The view with its likelihood models only.
        feature_weights: The weight of each n-gram of its vocabulary.
        rows: The samples' weighted and normalized counts.
        likelihood_scores: Out-of-fold scores (n_samples, n_likelihood_models, n_authors).
    """

    view: View
    feature_weights: Floats
    rows: csr_array
    likelihood_scores: Floats


def prepare_view(
    config: ViewConfig, plan: CrossValidationPlan, function_words: Hashes, ridge_count: int
) -> PreparedView:
    """Count and weigh the n-grams of ``plan``'s samples, and fit the likelihood models.

    ``ridge_count`` classifiers will use the view, which limits its number of features.
    """
    stream = _build_stream(config.name, plan.chunks, function_words)
    counts = count_ngrams(stream, (1, config.max_order))
    feature_weights = compute_feature_weights(
        counts,
        counts.ngram_orders <= len(config.order_weights),
        idf_power=config.idf_power,
        burstiness_power=config.burstiness_power,
        max_features=_MAX_RIDGE_WEIGHTS // (plan.author_count * max(ridge_count, 1)),
        min_document_frequency=config.min_document_frequency,
    )
    columns = np.flatnonzero(feature_weights)
    feature_weights[columns] *= _compute_ngram_factors(config, counts, columns, stream, plan.chunks)
    model_count = bool(config.bayes_smoothing) + config.has_language_model
    if not model_count and len(columns) < len(feature_weights):
        counts, feature_weights = counts.select(columns), feature_weights[columns]
    snippet_stream = _build_stream(config.name, plan.snippets, function_words)
    samples = vstack([counts.matrix, counts.vocabulary.count(snippet_stream)], format="csr")
    lengths = np.concatenate([np.diff(stream.offsets), np.diff(snippet_stream.offsets)])
    models, scores = [], plan.allocate_scores(model_count)
    if config.bayes_smoothing:
        fit = partial(fit_binary_naive_bayes, smoothing=config.bayes_smoothing)
        models.append(_train_likelihood(fit, binarize_counts(samples), lengths, plan, scores[:, 0]))
    if config.has_language_model:
        language_model = KneserNey(stream, counts, _DISCOUNT)
        models.append(_train_likelihood(language_model.fit, samples, lengths, plan, scores[:, -1]))
    view = View(config.name, counts.vocabulary, None, tuple(models))
    rows = normalize_rows(samples, feature_weights, config.count_power)
    return PreparedView(view, feature_weights, rows, scores)


def _compute_ngram_factors(
    config: ViewConfig, counts: Counts, columns: Ints, stream: Stream, tokens: Tokens
) -> Floats:
    """Return the product of the order weight and the kind weight of the n-grams in ``columns``."""
    starts, orders = counts.first_positions[columns], counts.ngram_orders[columns]
    factors = np.array(config.order_weights, dtype=float)[orders - 1]
    if not config.kind_weights:
        return factors
    log_weights = np.log([config.kind_weights.get(kind, 1) for kind in range(PUNCTUATION + 1)])
    offsets = compute_offsets(orders)
    positions = concatenate_ranges(starts, starts + orders)
    if config.name == "characters":
        kinds = classify_characters(stream.symbols[positions])
    else:
        kinds = np.insert(tokens.kinds, np.repeat(tokens.offsets, 2)[1:-1], LOWER)[positions]
    sums = np.bincount(compute_row_indices(offsets), log_weights[kinds], len(columns))
    return factors * np.exp(sums / orders)


def _build_stream(view_name: str, tokens: Tokens, function_words: Hashes) -> Stream:
    extractor = FEATURE_SETS[_FEATURE_SET_NAMES.get(view_name, view_name)]
    return extractor.build_stream(Sample.from_tokens(tokens, function_words=function_words))


def _train_likelihood(
    fit: Callable[[csr_array], LikelihoodModel],
    samples: csr_array,
    lengths: Ints,
    plan: CrossValidationPlan,
    output_scores: Floats,
) -> LikelihoodModel:
    """Return the model of all chunks, and write the short samples' out-of-fold scores."""
    labels = np.append(plan.labels, np.full(len(plan.snippet_chunk_indices), -1))
    totals = sum_rows(samples, labels, plan.author_count)
    for fold in plan.list_folds():
        tested = fold.test_indices
        short = tested[plan.sample_word_counts[tested] <= MAX_ADAPTIVE_WORDS]
        if len(short):
            model = fit(totals - sum_rows(samples[tested], labels[tested], plan.author_count))
            output_scores[short] = model.compute_log_likelihoods(samples[short], lengths[short])
    return fit(totals)
