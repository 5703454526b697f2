from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.counting import Stream
from quillprint.imitation.generators.ngrams import (
    CopyLimit,
    NGramModel,
    TaggedNGramModel,
    build_context_index,
)

SENTENCES = st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=6), min_size=1, max_size=8)


def build_model(sentences, order):
    symbols = np.array(
        [0, *(symbol for sentence in sentences for symbol in [*sentence, 0])], dtype=np.int32
    )
    context_index = build_context_index(symbols, np.zeros(len(symbols), dtype=np.uint8), order)
    return NGramModel(symbols, np.arange(7) > 0, order, context_index)


def list_ngrams(sentence, order):
    padded = [0] * order + list(sentence) + [0]
    return [tuple(padded[index : index + order + 1]) for index in range(len(sentence) + 1)]


def sample_walks(model, count):
    sampled = model.sample_sequences(
        np.random.default_rng(0), np.zeros(count, dtype=np.int64), CopyLimit(10_000)
    )
    return [tuple(sampled.slice_rows(row, row + 1).symbols.tolist()) for row in range(count)]


@given(SENTENCES, st.integers(1, 4))
def test_walk_uses_only_source_ngrams(sentences, order):
    source_ngrams = {ngram for sentence in sentences for ngram in list_ngrams(sentence, order)}
    for walk in sample_walks(build_model(sentences, order), 20):
        assert set(list_ngrams(walk, order)) <= source_ngrams


def test_symbols_are_sampled_by_frequency():
    counts = Counter(sample_walks(build_model([[1, 2], [1, 2], [1, 2], [1, 3]], 1), 4000))
    assert counts[1, 2] / 4000 == pytest.approx(0.75, abs=0.03)


@given(SENTENCES, st.integers(0, 3), st.data())
def test_tagged_sampling_uses_the_longest_matching_context(sentences, order, data):
    model = build_model(sentences, order)
    source_ngrams = {
        ngram for sentence in sentences for ngram in list_ngrams(sentence, order) if ngram[-1]
    }
    tags = sorted({ngram[-1] % 3 for ngram in source_ngrams})
    tag_sequence = data.draw(st.lists(st.sampled_from(tags), min_size=1, max_size=8))
    rows = Stream(np.array(tag_sequence, dtype=np.int32), np.array([0, len(tag_sequence)]))
    tagged_model = TaggedNGramModel(model, model.symbols % 3)
    symbols = tagged_model.sample_symbols(
        np.random.default_rng(0), rows, np.zeros(1, dtype=np.int64), order
    )
    assert (symbols % 3).tolist() == tag_sequence
    for ngram in list_ngrams(symbols.tolist(), order)[:-1]:
        for skip in range(order + 1):
            allowed_symbols = {
                other[-1]
                for other in source_ngrams
                if other[skip:-1] == ngram[skip:-1] and other[-1] % 3 == ngram[-1] % 3
            }
            if allowed_symbols:
                assert ngram[-1] in allowed_symbols
                break
