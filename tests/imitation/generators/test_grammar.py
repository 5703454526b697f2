from collections import Counter

import numpy as np
import pytest

from quillprint.features.counting import Stream
from quillprint.imitation.generators.grammar import Grammar, build_treebank
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH
from quillprint.imitation.training_corpus.annotated import build_annotated_corpus
from quillprint.runtime.arrays import compute_offsets
from quillprint.text.annotation import annotate

A, B, S = range(3)


def sample_sentences(productions, count):
    right_sides = [right for right, _ in productions]
    grammar = Grammar(
        np.full(len(right_sides), S),
        Stream(np.concatenate(right_sides), compute_offsets(list(map(len, right_sides)))),
        np.array([weight for _, weight in productions]),
    )
    derivations = grammar.sample_derivations(
        np.random.default_rng(0), Stream(np.full(count, S), np.arange(count + 1))
    )
    return [tuple(derivations.slice_rows(row, row + 1).symbols.tolist()) for row in range(count)]


def test_supercritical_grammar_terminates():
    for sample in sample_sentences([([S, S], 0.6), ([A], 0.4)], 1000):
        assert set(sample) == {A} and len(sample) <= MAX_CANDIDATE_LENGTH


@pytest.mark.parametrize("right", [[S], [S, S]])
def test_grammar_without_terminals_gives_empty_rows(right):
    assert sample_sentences([(right, 1.0)], 3) == [(), (), ()]


def test_productions_are_sampled_by_weight_and_in_order():
    counts = Counter(sample_sentences([([A, S, B], 1.0), ([A, B], 3.0)], 4000))
    assert counts[A, B] / 4000 == pytest.approx(3 / 4, abs=0.03)
    assert counts[A, A, B, B] / 4000 == pytest.approx(3 / 16, abs=0.03)


def test_estimated_productions_match_the_trees():
    annotation = annotate(["The cat saw the dog. The dog slept on the mat. Ann (a nurse) left."])
    trees, root = annotation.trees, len(annotation.tag_names)
    expected = Counter()
    for node in range(len(trees)):
        items = trees.children.items[
            trees.children.offsets[node] : trees.children.offsets[node + 1]
        ]
        right = [root + 1 + trees.labels[i] if i >= 0 else annotation.tags[~i] for i in items]
        expected[root if trees.parents[node] < 0 else root + 1 + trees.labels[node], *right] += 1
    grammar = build_treebank(
        build_annotated_corpus(annotation, np.zeros(1, dtype=np.int32))
    ).estimate_grammar(None)
    assert expected == {
        (left, *grammar.right_sides.slice_rows(row, row + 1).symbols): grammar.weights[row]
        for row, left in enumerate(grammar.left_sides)
    }
