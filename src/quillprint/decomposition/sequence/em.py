"""Fit each author's word distribution to a long document, by expectation-maximization (EM).

Three measures keep the clusters from converging to topics or registers. Each row is scored with
counts from the other folds, so that a wrong label cannot reinforce itself. Bursty words have less
weight. Quoted and unquoted words have separate distributions, so the presence of dialogue is no
evidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.sequence.gamma_poisson import build_style_models, concatenate_models
from quillprint.decomposition.sequence.hmm import StateEstimates, estimate_states, smooth_scores
from quillprint.decomposition.sequence.slow_features import (
    MAX_INPUT_FEATURES,
    SlowFeatures,
    fit_slow_features,
)
from quillprint.features.counting import count_ngrams, sum_rows
from quillprint.features.streams import add_boundary_symbols, filter_stream
from quillprint.runtime.arrays import Bools, Floats, Ints

_MIN_SENTENCE_FREQUENCY = 5
_FOLD_COUNT, _FOLD_WINDOW_WORDS = 5, 220
_TOPIC_WINDOW_WORDS = 650
_SLOW_FEATURE_WINDOW_WORDS = (180, 60)  # the second detects changes every few sentences
_MAX_BURSTINESS = 1.5  # variance over squared mean; a word that one of two authors uses has 1
_MAX_WORDS_FOR_PRIOR_FEATURES = 200_000  # in more text the prior's feature selection adds nothing
_CONTENT_WEIGHT = 0.5  # the words of a recurring topic are not bursty
_SMOOTHING = 6.0
_SCORE_SCALE, _FINAL_SCORE_SCALE = 0.4, 0.3  # naive Bayes counts correlated features several times
_MAX_ITERATIONS, _TOLERANCE = 20, 0.001
_INITIAL_CHANGE_PRIOR = 0.02


@dataclass(frozen=True)
class EMFit:
    """The ``states`` of the hidden Markov model, and its emission scores (n_rows, n_clusters)."""

    states: StateEstimates
    row_scores: Floats

    @property
    def posteriors(self) -> Floats:
        return self.states.posteriors


@dataclass(frozen=True)
class _RegisterCounts:
    """The unigrams and bigrams of the quoted or of the unquoted text.

    ``folds`` has each fold's row indices and their weighted counts.
    """

    counts: csr_array
    burstiness: Floats
    has_content_word: Bools
    folds: Sequence[tuple[Ints, csr_array]]

    def compute_scores(self, posteriors: Floats, content_factor: float = 1.0) -> Floats:
        """Return out-of-fold naive Bayes log likelihood ratios (n_rows, n_clusters)."""
        # Sums over clusters are matrix products here, since NumPy is slow along a short axis.
        posteriors, scores = posteriors.astype(np.float32), np.empty(posteriors.shape)
        fold_totals = [counts.T @ posteriors[rows] for rows, counts in self.folds]
        totals, ones = sum(fold_totals), np.ones(posteriors.shape[1], dtype=np.float32)
        pseudocount = _SMOOTHING / len(ones)
        factors = np.where(self.has_content_word, content_factor, 1).astype(np.float32)[:, None]
        for (rows, counts), held_out in zip(self.folds, fold_totals, strict=True):
            training = np.maximum(totals - held_out, 0) + 1e-6
            feature_totals = training @ ones
            fractions = np.ones_like(feature_totals) @ training / feature_totals.sum()
            ratios = (training + pseudocount) / (training @ np.outer(ones, fractions) + pseudocount)
            ratios = ratios @ np.diag(feature_totals.sum() / (feature_totals @ ratios))
            scores[rows] = counts @ (np.log(ratios) * factors)
        return scores


@dataclass(frozen=True)
class EMClusterer:
    """Fits any number of clusters to the document of ``features``."""

    features: DocumentFeatures
    _slow_features: dict[tuple[bool, int], SlowFeatures] = field(default_factory=dict)

    @cached_property
    def registers(self) -> list[_RegisterCounts]:
        """The counts of the unquoted and of the quoted text, if they have repeated features."""
        is_prose, is_quoted = (
            self.features.document.token_rows >= 0,
            self.features.document.is_quoted,
        )
        masks = is_prose & ~is_quoted, is_prose & is_quoted
        registers = (_count_register(self.features, mask) for mask in masks)
        return [register for register in registers if register.counts.shape[1]]

    def generate_fits(self, cluster_count: int, rng: np.random.Generator) -> Iterator[EMFit]:
        """Yield a fit for each way to initialize by slow feature analysis."""
        document = self.features.document
        can_use_prior = document.total_word_count < _MAX_WORDS_FOR_PRIOR_FEATURES
        for key in product((False, True)[: 1 + can_use_prior], _SLOW_FEATURE_WINDOW_WORDS):
            if key not in self._slow_features:
                use_prior, window_words = key
                counts = self._prior_selected_counts if use_prior else self._non_bursty_counts
                windows = document.assign_windows(window_words)
                self._slow_features[key] = fit_slow_features(counts, windows)
            yield self.refine_posteriors(
                self._slow_features[key].fit_posteriors(cluster_count, rng)
            )

    def refine_posteriors(self, posteriors: Floats) -> EMFit:
        """Run EM from the initial ``posteriors`` until the labels converge."""
        change_priors = np.full(len(posteriors), _INITIAL_CHANGE_PRIOR)
        labels = posteriors.argmax(axis=1)
        for _ in range(_MAX_ITERATIONS):
            terms = (register.compute_scores(posteriors) for register in self.registers)
            scores = _SCORE_SCALE * reduce(np.add, terms)
            states = estimate_states(scores, change_priors)
            posteriors = states.posteriors
            previous_labels, labels = labels, posteriors.argmax(axis=1)
            change_priors = states.estimate_change_priors(self.features.document.starts_paragraph)
            if np.mean(labels != previous_labels) < _TOLERANCE:
                break
        return EMFit(states, scores)

    def relabel_rows(self, fit: EMFit) -> Floats:
        """Return the posteriors of one more pass, in which content words have their full weight.

        They locate the change points better. Within EM they would draw the clusters toward topics.
        """
        terms = (r.compute_scores(fit.posteriors, 1 / _CONTENT_WEIGHT) for r in self.registers)
        scores = _FINAL_SCORE_SCALE * reduce(np.add, terms)
        return smooth_scores(scores, self.features.document.starts_paragraph)

    @cached_property
    def _prior_selected_counts(self) -> csr_array:
        """The counts of the features that vary most between authors according to the prior."""
        model = concatenate_models(list(build_style_models(self.features).values()))
        priorities = (model.counts.sum(axis=0) >= 2 * _MIN_SENTENCE_FREQUENCY) / model.exposures
        return model.counts[:, np.argsort(-priorities, kind="stable")[:MAX_INPUT_FEATURES]]

    @cached_property
    def _non_bursty_counts(self) -> csr_array:
        """The counts of the features that are not bursty, most frequent first."""
        register = self.registers[0]
        is_selected = register.burstiness < _MAX_BURSTINESS
        order = np.argsort(-register.counts.sum(axis=0) * is_selected, kind="stable")
        return register.counts[:, order[: np.clip(is_selected.sum(), 1, MAX_INPUT_FEATURES)]]


def _count_sentence_frequencies(
    features: DocumentFeatures, token_mask: Bools
) -> tuple[csr_array, Bools]:
    """Return how many sentences of each row have each n-gram, and which have a content word."""
    document, tokens = features.document, features.document.tokens
    words, content_flags = (
        filter_stream(symbols, token_mask, document.sentence_offsets)
        for symbols in (
            tokens.folded_hashes ^ tokens.kinds,
            features.sample.is_content_word * np.uint8(1),
        )
    )
    ngrams = count_ngrams(add_boundary_symbols(words.symbols, words.offsets), (1, 2))
    is_content = add_boundary_symbols(content_flags.symbols, content_flags.offsets).symbols == 1
    starts = ngrams.first_positions
    has_content_word = is_content[starts] | is_content[starts + ngrams.ngram_orders - 1]
    presence, is_nonempty = ngrams.matrix.astype(np.float32), np.diff(words.offsets) > 0
    presence.data[:] = np.repeat(is_nonempty, np.diff(presence.indptr))
    is_prose = document.sentence_rows >= 0
    frequencies = is_prose @ presence
    selected = (frequencies >= _MIN_SENTENCE_FREQUENCY) & (
        frequencies < is_nonempty[is_prose].sum()
    )
    return document.sum_by_row(presence[:, selected]), has_content_word[selected]


def _count_register(features: DocumentFeatures, token_mask: Bools) -> _RegisterCounts:
    counts, has_content_word = _count_sentence_frequencies(features, token_mask)
    # Burstiness compares the pairs of occurrences in different rows of one window with chance.
    windows = features.document.assign_windows(_TOPIC_WINDOW_WORDS)
    totals, sizes = counts.sum(axis=0), counts.sum(axis=1)
    window_counts = sum_rows(counts, windows, int(windows[-1]) + 1)
    observed_pairs = window_counts.power(2).sum(axis=0) - counts.power(2).sum(axis=0)
    all_pairs = (np.bincount(windows, sizes) ** 2).sum() - (sizes.astype(float) ** 2).sum()
    expected_pairs = (totals / max(sizes.sum(), 1)) ** 2 * all_pairs + 1e-9
    dispersions = 1 + np.maximum(observed_pairs - expected_pairs, 0) / totals
    weights = (np.where(has_content_word, _CONTENT_WEIGHT, 1) / dispersions).astype(np.float32)

    row_folds = features.document.assign_windows(_FOLD_WINDOW_WORDS) % _FOLD_COUNT
    fold_rows = [np.flatnonzero(row_folds == fold) for fold in range(_FOLD_COUNT)]
    folds = [(rows, counts[rows]) for rows in fold_rows]
    for _, fold_counts in folds:
        fold_counts.data *= weights[fold_counts.indices]
    return _RegisterCounts(counts, observed_pairs / expected_pairs - 1, has_content_word, folds)
