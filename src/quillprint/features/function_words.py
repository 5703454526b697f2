"""Function words, which say little about a text's topic, in any language."""

from functools import cache

import numpy as np

from quillprint.features.counting import count_ngrams
from quillprint.features.streams import build_word_stream
from quillprint.runtime.arrays import Hashes, Ints
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS, is_english
from quillprint.text.tokens import Tokens, hash_folded_words

_MIN_RATE = 1 / 1500
_MAX_FUNCTION_WORDS, _MAX_CANDIDATES = 200, 2000


@cache
def get_english_function_words() -> Hashes:
    """Return the folded hashes of the English function words."""
    return hash_folded_words(ENGLISH_FUNCTION_WORDS.split())


def find_function_words(tokens: Tokens, labels: Ints) -> Hashes:
    """Return the English list, or in another language the words that most authors use often.

    ``labels`` holds each text's author index.
    """
    if is_english(tokens.texts):
        return get_english_function_words()
    stream = build_word_stream(tokens)
    counts = count_ngrams(stream)
    candidates = counts.select(np.argsort(-counts.totals, kind="stable")[:_MAX_CANDIDATES])
    word_counts = np.bincount(labels, tokens.count_words())
    rates = candidates.sum_by_group(labels).toarray() / np.maximum(word_counts, 1)[:, None]
    median_rates = np.quantile(rates, 0.5, axis=0, method="lower")
    top = np.argsort(-median_rates, kind="stable")[:_MAX_FUNCTION_WORDS]
    positions = candidates.first_positions[top[median_rates[top] >= _MIN_RATE]]
    return stream.symbols[positions].astype(np.uint64)
