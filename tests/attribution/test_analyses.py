from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import ks_2samp

from quillprint.attribution.analyses import ANALYSES, RANDOM, analyse
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.errors import OptionError

DISTANCES = [name for name in ANALYSES if name != RANDOM]


def compute_reference_distance(name, left, right, vocabulary):
    """Return the textbook formula of the distance ``name`` between two lists of counts."""
    pairs = [(x / sum(left), y / sum(right)) for x, y in zip(left, right, strict=True)]
    present = [(p, q) for p, q in pairs if p or q]
    shared = [(p, q) for p, q in pairs if p and q]
    events = vocabulary | {event for event, count in enumerate(left) if count}
    jeffreys = {event: (right[event] + 0.5) / (sum(right) + 0.5 * len(events)) for event in events}
    laplace = {event: (right[event] + 1) / (sum(right) + len(vocabulary)) for event in vocabulary}
    lengths = sqrt(sum(p * p for p, _ in pairs) * sum(q * q for _, q in pairs))
    return {
        "manhattan": sum(abs(p - q) for p, q in pairs),
        "jgaap-ks": sum(abs(p - q) for p, q in pairs) / 2,
        "histogram": sum((p - q) ** 2 for p, q in pairs),
        "cosine": 1 - sum(p * q for p, q in pairs) / lengths,
        "intersection": 1 - len(shared) / len(present),
        "canberra": sum(abs(p - q) / (p + q) for p, q in present),
        "ks": max(abs(np.cumsum([p - q for p, q in pairs]))),
        "jgaap-kullback-leibler": abs(sum(p * log(p / q) for p, q in shared)),
        "kullback-leibler": sum(
            p * log(p / jeffreys[event]) for event, (p, _) in enumerate(pairs) if p
        ),
        "naive-bayes": -sum(pairs[event][0] * log(laplace[event]) for event in vocabulary),
    }[name]


def build_counts_strategy(width):
    row = st.lists(st.sampled_from([0, 0, 0, 1, 1, 2, 7, 400]), min_size=width, max_size=width)
    return st.lists(row.filter(any), min_size=1, max_size=4)


@given(questioned=build_counts_strategy(9), known=build_counts_strategy(6))
def test_every_distance_equals_its_reference_formula(questioned, known):
    distances = analyse(DISTANCES, csr_array(questioned), csr_array(known))
    vocabulary = set(np.flatnonzero(np.sum(known, axis=0)).tolist())
    for name, table in zip(DISTANCES, distances, strict=True):
        expected = [
            [
                compute_reference_distance(name, left, [*right, 0, 0, 0], vocabulary)
                for right in known
            ]
            for left in questioned
        ]
        assert table == pytest.approx(np.array(expected), abs=1e-12), name


def test_ks_on_word_lengths_is_scipys_statistic():
    known, questioned = "a cat had extraordinary whiskers", "incomprehensibilities vex us greatly"
    features, counts = FEATURE_SETS["word-lengths"].fit(Sample([known]))
    distances = ANALYSES["ks"](features.count(Sample([questioned])), counts, 0)
    lengths = [[len(word) for word in text.split()] for text in (known, questioned)]
    assert distances[0, 0] == pytest.approx(ks_2samp(*lengths).statistic)


@pytest.mark.parametrize("features", ["words", "word-bigrams", "hapax-legomena", "word-lengths"])
def test_distances_are_independent_of_the_batch(features):
    fitted, known = FEATURE_SETS[features].fit(Sample(["the cat sat down", "a dog sat on a log"]))
    query, others = "the zebra sat on a gnu", ["a gnu and incomprehensible yaks", "the zebra"]
    alone = analyse(list(ANALYSES), fitted.count(Sample([query])), known, seed=3)
    batched = analyse(list(ANALYSES), fitted.count(Sample([*others, query])), known, seed=3)
    assert batched[:, -1] == pytest.approx(alone[:, 0], abs=1e-14)


def test_batches_of_a_large_input_give_the_same_rows():
    counts = csr_array(np.random.default_rng(0).poisson(0.7, (150, 200)))
    all_rows = analyse(list(ANALYSES), counts, counts)
    assert np.array_equal(all_rows[:, -3:], analyse(list(ANALYSES), counts[-3:], counts))


def test_texts_without_events_give_finite_distances_and_are_never_nearest():
    distances = analyse(
        list(ANALYSES), csr_array([[0, 0, 0], [0, 0, 2]]), csr_array([[0, 0], [3, 1]])
    )
    assert np.isfinite(distances).all()
    assert (distances.argmin(axis=2) == 1).all()


def test_random_follows_the_seed():
    counts = csr_array([[1, 2], [3, 1]])
    first, repeated, other = (ANALYSES["random"](counts, counts, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)
    assert not np.array_equal(first[0], first[1])


def test_an_unknown_analysis_is_named():
    with pytest.raises(OptionError, match=r"'manhatan'.*manhattan"):
        analyse(["manhatan"], csr_array([[1]]), csr_array([[1]]))
