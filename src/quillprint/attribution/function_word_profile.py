"""Topic-independent counts by author: unigrams and bigrams of function words and punctuation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Counts, Stream, Vocabulary, count_ngrams
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.arrays import Floats, Hashes, Ints
from quillprint.scoring.training_set import TrainingSet
from quillprint.text.tokens import Tokens

PSEUDOCOUNT = 2.0  # added to each author's count of each feature, at the pooled rate

_MAX_FEATURES, _MIN_COUNT = 800, 4
_PRIOR_DISPERSION, _PRIOR_WEIGHT = 0.1, 50
_STRAIGHT_QUOTES = str.maketrans("’‘“”", "''\"\"")


@dataclass(frozen=True)
class FunctionWordProfile:
    """The candidates' counts of the most frequent such features.

    Attributes:
        keys: The hash of each feature.
        counts: An array (n_authors, n_features).
        word_counts: Each author's number of words.
        dispersion: Each feature's squared coefficient of variation between one author's texts.
    """

    feature_names: tuple[str, ...]
    keys: Hashes
    counts: Floats
    word_counts: Ints
    dispersion: Floats

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.keys, (1, 2))

    def count_features(self, tokens: Tokens) -> csr_array:
        """Return counts (n_texts, n_features)."""
        stream = FEATURE_SETS["tokens"].build_stream(Sample.from_tokens(tokens))
        return self.vocabulary.count(stream)


def fit_profile(training_set: TrainingSet) -> tuple[FunctionWordProfile, csr_array]:
    """Return the profile, and the training texts' counts (n_texts, n_features)."""
    tokens = training_set.tokens
    sample = Sample.from_tokens(tokens, function_words=training_set.function_words)
    is_unmasked = ~tokens.is_word | sample.is_function_word
    counts = count_ngrams(Stream(tokens.folded_hashes * is_unmasked, tokens.offsets), (1, 2))
    totals = counts.totals * is_unmasked[_get_end_positions(counts)].all(axis=1)
    most_frequent = np.argsort(-totals, kind="stable")[:_MAX_FEATURES]
    counts = counts.select(most_frequent[totals[most_frequent] >= _MIN_COUNT])
    author_counts = counts.sum_by_group(training_set.labels).toarray().astype(np.float32)
    profile = FunctionWordProfile(
        _get_feature_names(counts, tokens),
        counts.vocabulary.keys,
        author_counts,
        training_set.author_word_counts,
        _estimate_dispersion(counts.matrix, training_set, author_counts),
    )
    return profile, counts.matrix


def _get_end_positions(counts: Counts) -> Ints:
    """Return the first and last token (n_features, 2) of each feature's first occurrence."""
    starts = counts.first_positions
    return np.column_stack([starts, starts + counts.ngram_orders - 1])


def _get_feature_names(counts: Counts, tokens: Tokens) -> tuple[str, ...]:
    texts = [*map(_normalize_token, tokens.get_token_texts(_get_end_positions(counts).ravel()))]
    ngrams = zip(texts[::2], texts[1::2], counts.ngram_orders, strict=True)
    return tuple(first if order == 1 else f"{first} {last}" for first, last, order in ngrams)


def _normalize_token(text: str) -> str:
    token = text.lower().translate(_STRAIGHT_QUOTES)
    if token.startswith("--"):
        return "—"
    return token.capitalize() if token.partition("'")[0] == "i" else token


def _estimate_dispersion(
    counts: csr_array, training_set: TrainingSet, author_counts: Floats
) -> Floats:
    """Return each feature's within-author variance in excess of Poisson's, by moments."""
    labels, word_counts = training_set.labels, training_set.tokens.count_words()
    fractions = word_counts / training_set.author_word_counts[labels]
    squared_totals = author_counts.astype(float) ** 2
    # The sum over texts of (count - expected) ** 2 / fraction, computed on the sparse matrix.
    weighted_squares = counts.astype(float).power(2).T @ (1 / np.maximum(fractions, 1e-12))
    observed = weighted_squares - squared_totals.sum(axis=0)
    poisson = (np.bincount(labels, word_counts > 0) - 1) @ author_counts
    excess = np.maximum(observed - poisson, 0) + _PRIOR_WEIGHT * _PRIOR_DISPERSION
    denominators = (1 - np.bincount(labels, fractions**2)) @ squared_totals + _PRIOR_WEIGHT
    return np.maximum(excess / denominators, _PRIOR_DISPERSION / 4)
