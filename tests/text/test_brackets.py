import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.errors import InputError
from quillprint.text.annotation import annotate
from quillprint.text.brackets import read_brackets

TREEBANK = """
( (CODE <TURN>))
( (S (`` ``) (NP-SBJ-1 (NP (NNP Ann))
                       (PRN (-LRB- -LRB-) (NP (DT a) (NN nurse)) (-RRB- -RRB-)))
     (VP (VBD did) (RB n't)
         (VP (VB want) (S (NP-SBJ (-NONE- *PRO*-1)) (VP (TO to) (VP (VB go))))))
     (. .) ('' '')))
(ROOT (NP=2 (NP (NNP Bo) (POS 's)) (CD 1\\/2)))
"""
LEAVES = st.tuples(st.sampled_from(["NN", ",", "$", "Ü"]), st.sampled_from(["a", "'s", ".", "é"]))
TREES = st.recursive(
    LEAVES.map(lambda leaf: "({} {})".format(*leaf)),
    lambda inner: st.tuples(
        st.sampled_from(["S", "NP", "VP", "ZP"]), st.lists(inner, min_size=1, max_size=3)
    ).map(lambda node: f"({node[0]} {' '.join(node[1])})"),
    max_leaves=10,
).map("(S {})".format)
FRAGMENTS = [
    "(",
    "(",
    ")",
    ")",
    " ",
    "\n",
    "(NN a)",
    "(-NONE- *)",
    "(S",
    "ROOT",
    "x",
    "-LRB-",
    "\0",
]


def check_offsets(annotation):
    texts = annotation.get_text_indices(np.arange(len(annotation)))
    spans = zip(texts, annotation.starts, annotation.ends, strict=True)
    assert [
        annotation.texts[text_index][start:end] for text_index, start, end in spans
    ] == annotation.get_token_texts()


def test_a_treebank_becomes_plain_text_and_keeps_its_trees(monkeypatch, tmp_path):
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    text = read_brackets(TREEBANK)
    assert text == "\"Ann (a nurse) didn't want to go.\"\n\nBo's 1/2"
    annotation = annotate([text])
    assert annotation.bracketed(1) == "[NP [NP [NNP Bo] [POS 's]] [CD 1/2]]"
    assert "[VP [VB want] [S [VP [TO to] [VP [VB go]]]]]" in annotation.bracketed(0)
    assert "[PRN [( (] [NP [DT a] [NN nurse]] [) )]]" in annotation.bracketed(0)
    assert not (tmp_path / "models").exists()


def test_dependencies_are_derived_from_the_trees():
    annotation = annotate([read_brackets(TREEBANK)])
    relations = [annotation.label_names[label] for label in annotation.labels]
    arcs = set(
        zip(
            annotation.get_token_texts(),
            relations,
            annotation.get_token_texts(annotation.heads),
            strict=True,
        )
    )
    assert arcs >= {("Ann", "nsubj", "want"), ("did", "aux", "want"), ("want", "ROOT", "want")}


def test_feature_sets_use_given_trees_only_on_request():
    fragment_text, sentence_text = (
        read_brackets(f"({label} (NN dogs) (VBP bark))") for label in ("FRAG", "S")
    )
    counts = (
        FEATURE_SETS["productions"]
        .fit(Sample([fragment_text, sentence_text], given_trees=True))[1]
        .toarray()
    )
    assert sorted(counts.tolist()) == [[0, 1], [1, 0]]
    first, second = (
        FEATURE_SETS["productions"].fit(Sample([fragment_text, sentence_text]))[1].toarray()
    )
    assert np.array_equal(first, second)


def test_trees_among_plain_texts_are_parsed_like_them():
    mixed = annotate([read_brackets("(FRAG (NN Dogs) (NN bark))"), "Cats purr."], cache=False)
    assert "FRAG" not in mixed.bracketed(0)


@given(st.lists(st.lists(TREES, min_size=1, max_size=3), min_size=1, max_size=3))
def test_trees_round_trip(files):
    annotation = annotate([read_brackets("\n".join(trees)) for trees in files])
    expected = [tree.translate(str.maketrans("()", "[]")) for trees in files for tree in trees]
    assert [annotation.bracketed(sentence) for sentence in range(len(expected))] == expected
    assert np.count_nonzero(annotation.heads == np.arange(len(annotation))) == len(expected)
    check_offsets(annotation)


@settings(max_examples=400)
@given(
    TREES, st.lists(st.tuples(st.integers(0, 80), st.integers(0, 3), st.sampled_from(FRAGMENTS)))
)
def test_damaged_trees_are_read_or_refused_with_a_reason(source, mutations):
    for position, deleted_length, fragment in mutations[:4]:
        source = source[:position] + fragment + source[position + deleted_length :]
    try:
        text = read_brackets(source)
    except InputError as error:
        assert "trees" in str(error)
    else:
        annotation = annotate([text])
        assert len(annotation.trees.offsets) == len(text.trees) + 1
        check_offsets(annotation)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("(S (NN a))\n(S (NN b)\n(S (NN c))", "Line 2 .* never closed"),
        ("(S (NN a))\n\n(NN b))", "Line 3 .* not open"),
        ("Plain prose (with an aside).", "Line 1 .* without a tag"),
        ("( (-NONE- *))", "no bracketed trees"),
        ("".join(f"(S{n} (NN a))" for n in range(5000)), "limit is 4,096"),
        ("(NN a)\n" + "(S " * 10_001, "Line 2 .* limit of 10,000 levels"),
    ],
    ids=["open", "closed", "prose", "empty", "labels", "depth"],
)
def test_syntax_error_is_reported(source, message):
    with pytest.raises(InputError, match=message):
        read_brackets(source)


def test_depth_needs_no_recursion():
    depth = 5000
    assert len(annotate([read_brackets("(S (NN a) " * depth + ")" * depth)]).trees) == depth
