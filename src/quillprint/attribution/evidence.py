"""Evidence that a reader can check: the features that best separate a text's top two authors.

It comes from the function word profile whatever the method, so it can contradict the ranking.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.function_word_profile import PSEUDOCOUNT, FunctionWordProfile
from quillprint.features.counting import hash_ngrams
from quillprint.runtime.arrays import Array, Bools, Floats, Ints, compute_offsets
from quillprint.runtime.kernels import kernel
from quillprint.text.tokens import Tokens

_MAX_SUPPORTING, _MAX_OPPOSING, _MAX_SPANS = 8, 2, 40
_MIN_WEIGHT = 0.25  # natural log of a likelihood ratio
_BATCH_SIZE = 512  # texts


@dataclass(frozen=True, slots=True)
class FeatureContribution:
    """One feature, with its rates per 1,000 words in the text and for the top two authors.

    ``weight`` is how strongly it ``favours`` one of the two, as the natural log of a likelihood
    ratio. ``spans`` are the character offsets of its first occurrences. There are none if the
    evidence is that the feature is absent or rare.
    """

    feature: str
    count: int
    rate: float
    leader_rate: float
    runner_up_rate: float
    favours: str
    weight: float
    spans: tuple[tuple[int, int], ...]


def find_evidence(
    profile: FunctionWordProfile,
    tokens: Tokens,
    counts: csr_array,
    top_pairs: Ints,
    author_names: tuple[str, ...],
) -> list[tuple[FeatureContribution, ...]]:
    """Return each text's evidence. ``top_pairs`` (n_texts, 2) are its top two author labels."""
    word_counts, rates = tokens.count_words(), 1000 * profile.counts / profile.word_counts[:, None]
    batches = _iter_selected_features(profile, counts, word_counts, top_pairs)
    rows, features, feature_counts, weights = map(np.concatenate, zip(*batches, strict=True))
    leader_rates, runner_up_rates = (rates[labels[rows], features] for labels in top_pairs.T)
    offsets = compute_offsets(np.bincount(rows, minlength=len(word_counts)))
    is_presence = (weights > 0) == (leader_rates > runner_up_rates)
    span_counts = np.minimum(feature_counts, _MAX_SPANS) * is_presence
    contributions = list(
        map(
            FeatureContribution,
            [profile.feature_names[feature] for feature in features.tolist()],
            feature_counts.tolist(),
            (1000 * feature_counts / np.maximum(word_counts[rows], 1)).round(2).tolist(),
            leader_rates.round(2).tolist(),
            runner_up_rates.round(2).tolist(),
            [author_names[label] for label in top_pairs[rows, (weights < 0).astype(int)].tolist()],
            abs(weights).round(2).tolist(),
            _find_spans(profile, tokens, offsets, features, span_counts),
            strict=True,
        )
    )
    return [tuple(contributions[start:stop]) for start, stop in pairwise(offsets.tolist())]


def _iter_selected_features(
    profile: FunctionWordProfile, counts: csr_array, word_counts: Ints, top_pairs: Ints
) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
    """Yield, for each batch of texts, the contributions' rows, features, counts and weights."""
    end_tokens = [name.split(" ")[index] for name in profile.feature_names for index in (0, -1)]
    token_ids = np.unique(np.array(end_tokens, dtype=object), return_inverse=True)[1].reshape(-1, 2)
    for start in range(0, len(word_counts), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        dense = counts[batch].toarray()
        weights, leader_is_higher = _compute_weights(
            profile, dense, word_counts[batch, None], top_pairs[batch]
        )
        rows, features = _select_features(weights, (weights > 0) == leader_is_higher, token_ids)
        yield rows + start, features, dense[rows, features], weights[rows, features]


def _compute_weights(
    profile: FunctionWordProfile, counts: Ints, word_counts: Ints, top_pairs: Ints
) -> tuple[Floats, Bools]:
    """Return Poisson log-likelihood ratios for the leader, and whether the leader's rate is higher.

    A ratio is damped where the rates are overdispersed or estimated from few occurrences.
    """
    pairs, pair_indices = np.unique(top_pairs, axis=0, return_inverse=True)
    pair_indices = pair_indices.ravel()
    author_counts, author_words = profile.counts[pairs], profile.word_counts[pairs][:, :, None]
    pair_counts = author_counts.sum(axis=1, keepdims=True) + 0.5
    pooled_rates = pair_counts / author_words.sum(axis=1, keepdims=True)
    rates = (author_counts + PSEUDOCOUNT) / (author_words + PSEUDOCOUNT / pooled_rates)
    log_ratios, differences = np.log(rates[:, 0] / rates[:, 1]), rates[:, 0] - rates[:, 1]
    variances = (1 / (author_counts + PSEUDOCOUNT)).sum(axis=1)
    is_significant = log_ratios**2 > 3 * variances  # other features give no evidence at all
    damping = (pooled_rates[:, 0] * (profile.dispersion + variances / 4))[pair_indices]
    weights = counts * (log_ratios * is_significant)[pair_indices]
    weights -= word_counts * (differences * is_significant)[pair_indices]
    return weights / (1 + word_counts * damping), (log_ratios > 0)[pair_indices]


def _select_features(weights: Floats, is_presence: Bools, token_ids: Ints) -> tuple[Ints, Ints]:
    """Return the rows and columns of the strongest supporting, then opposing, features.

    Within each of these two groups, no two features share a token of ``token_ids`` (n_features, 2).
    """
    rows, features = np.nonzero(abs(weights) >= _MIN_WEIGHT)
    values = weights[rows, features]
    # A reader can check an occurrence, so it ranks above an absence of the same weight.
    priorities = abs(values) * np.where(is_presence[rows, features], 1, 0.5)
    order = np.lexsort((-priorities, values < 0, rows))
    rows, features, groups = rows[order], features[order], 2 * rows[order] + (values[order] < 0)
    keys = token_ids[features] + groups[:, None] * token_ids.size
    is_first = np.zeros(keys.shape, dtype=bool)
    is_first.flat[np.unique(keys, return_index=True)[1]] = True
    selected = np.flatnonzero(is_first[:, 0] & (is_first[:, 1] | (keys[:, 0] == keys[:, 1])))
    ranks = np.arange(len(selected)) - np.searchsorted(groups[selected], groups[selected])
    selected = selected[ranks < np.where(groups[selected] % 2, _MAX_OPPOSING, _MAX_SUPPORTING)]
    return rows[selected], features[selected]


def _find_spans(
    profile: FunctionWordProfile, tokens: Tokens, offsets: Ints, features: Ints, span_counts: Ints
) -> list[tuple[tuple[int, int], ...]]:
    """Return each contribution's first ``span_counts`` spans. ``offsets`` groups them by text."""
    span_offsets = compute_offsets(span_counts)
    token_spans = np.zeros((2, span_offsets[-1]), dtype=np.int64)
    contributions = offsets, features.astype(np.int64), span_offsets, span_offsets[:-1].copy()
    for order in (1, 2):
        token_features = profile.vocabulary.find(hash_ngrams(tokens.folded_hashes, order))
        lookup = np.full(len(profile.keys) + 1, -1)
        _fill_token_spans(token_features, order, tokens.offsets, contributions, lookup, token_spans)
    starts, ends = tokens.starts[token_spans[0]].tolist(), tokens.ends[token_spans[1]].tolist()
    spans = list(zip(starts, ends, strict=True))
    return [tuple(spans[start:stop]) for start, stop in pairwise(span_offsets.tolist())]


@kernel
def _fill_token_spans(
    token_features: Array,
    order: int,
    token_offsets: Array,
    contributions: tuple[Array, Array, Array, Array],
    contribution_by_feature: Array,
    token_spans: Array,
) -> None:
    offsets, features, span_offsets, cursors = contributions
    for row in range(len(token_offsets) - 1):
        for index in range(offsets[row], offsets[row + 1]):
            contribution_by_feature[features[index]] = index
        for token in range(token_offsets[row], token_offsets[row + 1] - order + 1):
            # An n-gram that is no feature has -1, and that last entry is never set.
            index = contribution_by_feature[token_features[token]]
            if index >= offsets[row] and cursors[index] < span_offsets[index + 1]:
                token_spans[0, cursors[index]] = token
                token_spans[1, cursors[index]] = token + order - 1
                cursors[index] += 1
