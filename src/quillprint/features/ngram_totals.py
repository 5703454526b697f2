"""The total count of each n-gram in a collection of texts, under three feature sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.features.counting import Counts, Orders
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.arrays import Array, Floats, Hashes
from quillprint.text.invisible import remove_invisible
from quillprint.text.tokens import Tokens, tokenize

# View -> (its entry in ``FEATURE_SETS``, its n-gram orders).
USAGE_VIEWS: dict[str, tuple[str, Orders]] = {
    "characters": ("token-characters", (3, 4)),
    "tokens": ("tokens", (1, 2)),
    "frames": ("masked", (1, 3)),
}


@dataclass(frozen=True)
class NgramTotals:
    """The ``counts`` of n-grams by sorted 32-bit ``keys``. ``total`` includes pruned n-grams."""

    keys: Array
    counts: Array
    total: int

    def get_counts(self, keys: Hashes) -> Floats:
        """Return the count of the n-gram with each of the 64-bit ``keys``, or 0."""
        if not len(self.keys):
            return np.zeros(len(keys))
        short_keys = truncate_keys(keys)
        indices = np.searchsorted(self.keys, short_keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[indices] == short_keys, self.counts[indices], 0).astype(float)


@dataclass(frozen=True)
class NgramProfile:
    """The word count of some texts, and their n-gram totals for each of ``USAGE_VIEWS``."""

    word_count: int
    totals: dict[str, NgramTotals]


def truncate_keys(keys: Hashes) -> Array:
    """Return the upper 32 bits of each key."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def tokenize_visible_text(texts: Sequence[str]) -> Tokens:
    """Tokenize ``texts`` without their invisible characters."""
    return tokenize([remove_invisible(text) for text in texts])


def count_view(view: str, tokens: Tokens) -> Counts:
    """Count the n-grams of ``view``, a key of ``USAGE_VIEWS``, in each text."""
    feature_set, orders = USAGE_VIEWS[view]
    return FEATURE_SETS[feature_set].count_all(Sample.from_tokens(tokens), orders)


def sum_ngram_counts(counts: Counts) -> NgramTotals:
    """Sum ``counts`` over its rows."""
    keys, totals = truncate_keys(counts.vocabulary.keys), counts.totals
    order = np.argsort(keys, kind="stable")
    return NgramTotals(keys[order], totals[order], int(totals.sum()))


def build_ngram_profile(texts: Sequence[str]) -> NgramProfile:
    """Return the n-gram totals of ``texts``."""
    tokens = tokenize_visible_text(texts)
    totals = {view: sum_ngram_counts(count_view(view, tokens)) for view in USAGE_VIEWS}
    return NgramProfile(len(tokens.word_indices), totals)
