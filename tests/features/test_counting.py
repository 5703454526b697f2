from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.counting import (
    Stream,
    count_ngrams,
    factorize,
    find_frequent_keys,
    hash_ngrams,
)
from quillprint.runtime.arrays import compute_offsets
from quillprint.runtime.parallel import using_jobs

rows = st.lists(st.lists(st.integers(0, 4), max_size=12), max_size=5)
orders = st.tuples(st.integers(1, 3), st.integers(0, 2)).map(lambda o: (o[0], sum(o)))


def build_stream(rows):
    symbols = np.array([symbol for row in rows for symbol in row], dtype=np.int64)
    return Stream(symbols, compute_offsets([len(row) for row in rows]))


def count_naively(row, orders):
    order_range = range(orders[0], orders[1] + 1)
    return Counter(
        tuple(row[start : start + n]) for n in order_range for start in range(len(row) - n + 1)
    )


@given(rows, rows, orders)
def test_counts_equal_a_naive_count(known, other, orders):
    stream = build_stream(known)
    counts = count_ngrams(stream, orders)
    ngrams = [
        tuple(stream.symbols[start : start + order].tolist())
        for start, order in zip(counts.first_positions, counts.ngram_orders, strict=True)
    ]
    assert sorted(ngrams) == sorted(
        {ngram for row in known for ngram in count_naively(row, orders)}
    )
    recounted = counts.vocabulary.count(build_stream(other))
    for matrix, source in ((counts.matrix, known), (recounted, other)):
        expected = [[count_naively(row, orders)[ngram] for ngram in ngrams] for row in source]
        assert matrix.toarray().tolist() == expected


def test_counts_do_not_depend_on_the_thread_count():
    symbols = np.random.default_rng(0).zipf(1.3, 300_000)
    stream = Stream(symbols, np.arange(0, 300_001, 5_000))
    with using_jobs(1):
        serial = count_ngrams(stream, (1, 3))
    with using_jobs(4):
        parallel = count_ngrams(stream, (1, 3))
        recounted = serial.vocabulary.count(stream)
    assert np.array_equal(serial.vocabulary.keys, parallel.vocabulary.keys)
    assert np.array_equal(serial.first_positions, parallel.first_positions)
    assert (serial.matrix != parallel.matrix).nnz == (serial.matrix != recounted).nnz == 0
    assert serial.totals.sum() == 60 * (5000 + 4999 + 4998)


def test_keys_locate_ngrams():
    counts = count_ngrams(build_stream([[7, 8, 9]]), (2, 2))
    assert counts.vocabulary.find(hash_ngrams(np.array([8, 9, 7, 8]), 2)).tolist() == [1, -1, 0]


@given(st.lists(st.integers(0, 9), max_size=30))
def test_factorize_assigns_ids_by_first_occurrence(symbols):
    ids, first_positions = factorize(np.array(symbols, dtype=np.int64))
    distinct = list(dict.fromkeys(symbols))
    assert ids.tolist() == [distinct.index(symbol) for symbol in symbols]
    assert first_positions.tolist() == [symbols.index(symbol) for symbol in distinct]


@given(st.lists(st.integers(0, 9), max_size=30), st.integers(2, 4))
def test_frequent_keys_are_those_with_the_minimum_count(keys, min_count):
    is_frequent = find_frequent_keys(np.array(keys, dtype=np.uint64), min_count)
    assert is_frequent.tolist() == [keys.count(key) >= min_count for key in keys]
