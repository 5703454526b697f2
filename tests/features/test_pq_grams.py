from collections import Counter

import numpy as np
import pytest

from quillprint.features.counting import hash_ngrams
from quillprint.features.extractors.grammar import compute_pq_grams, hash_labels
from quillprint.features.sample import Sample
from quillprint.features.sets import get_feature_set

TEXTS = [
    "My chair started squeaking a few days ago. It is driving me nuts, and I hate it.",
    "Yes.",
    "The cat sat on the mat.",
    "A dog slept in the sun.",
]


@pytest.fixture(scope="module")
def sample():
    return Sample(TEXTS, cache=False)


def compute_pq_grams_naively(parsed, node, ancestors, q):
    """The definition, by recursion. A negative node is the token ``~node``."""
    trees = parsed.trees

    def get_label(item):
        return parsed.tag_names[parsed.tags[~item]] if item < 0 else trees.names[trees.labels[item]]

    ancestors = [*ancestors[1:], get_label(node)]
    if node < 0:
        return [ancestors + ["*"] * q]
    children = trees.children.items[trees.children.offsets[node] : trees.children.offsets[node + 1]]
    row = ["*"] * (q - 1) + [get_label(child) for child in children] + ["*"] * (q - 1)
    grams = [ancestors + row[start : start + q] for start in range(len(row) - q + 1)]
    return grams + [
        gram for child in children for gram in compute_pq_grams_naively(parsed, child, ancestors, q)
    ]


@pytest.mark.parametrize(("p", "q"), [(2, 3), (1, 2), (3, 1)])
def test_pq_grams_match_the_recursive_definition(sample, p, q):
    parsed = sample.parsed
    grams = compute_pq_grams(parsed, p, q)
    assert len(grams) == 5
    for sentence, root in enumerate(parsed.trees.offsets[:-1]):
        expected = compute_pq_grams_naively(parsed, root, ["*"] * p, q)
        keys = [hash_ngrams(hash_labels(gram), p + q)[0] for gram in expected]
        assert Counter(grams.slice_rows(sentence, sentence + 1).symbols) == Counter(keys)


def test_the_feature_set_depends_on_structure_and_not_on_words(sample):
    counts = get_feature_set("pq-grams").fit(sample)[1].toarray()
    assert np.array_equal(counts[2], counts[3])
    assert not np.array_equal(counts[0], counts[2])
