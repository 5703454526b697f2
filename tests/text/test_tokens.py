import dataclasses
import textwrap
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.text.tokens import (
    LOWER,
    NUMBER,
    PUNCTUATION,
    TITLE,
    UNSPACED_CHAR,
    UPPER,
    concatenate_tokens,
    tokenize,
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't own a cat.", "I|don't|own|a|cat|."),
        ("Où est le café ?", "Où|est|le|café|?"),
        ("यह मेरी किताब है", "यह|मेरी|किताब|है"),
        ("今天下雨。", "今|天|下|雨|。"),
        ("v2.1.4 costs $1,200.50...", "v2.1.4|costs|$|1,200.50|..."),
        ("'Tis so--well-known", "'|Tis|so|--|well|-|known"),
        ("hi 👩🏽‍🚀!", "hi|👩🏽‍🚀|!"),
        (unicodedata.normalize("NFD", "λόγος ἦν"), unicodedata.normalize("NFD", "λόγος|ἦν")),
    ],
)
def test_splits_any_script(text, expected):
    assert tokenize([text]).get_token_texts() == expected.split("|")


def test_compounds_stay_whole_when_asked_even_across_a_wrap():
    tokens = tokenize(["a well-\nknown well-known pre- and"], compounds=True)
    assert tokens.get_token_texts() == ["a", "well-known", "well-known", "pre", "-", "and"]
    assert tokens.exact_hashes[1] == tokens.exact_hashes[2]


def test_kinds():
    kinds = tokenize(["I saw NATO in 1949 中 !"]).kinds.tolist()
    assert kinds == [TITLE, LOWER, UPPER, LOWER, NUMBER, UNSPACED_CHAR, PUNCTUATION]


def test_only_folded_hashes_ignore_case_and_typography():
    plain, typeset = tokenize(['"don\'t"--x...']), tokenize(["“Don’t”—X…"])
    assert plain.folded_hashes.tolist() == typeset.folded_hashes.tolist()
    assert not (plain.exact_hashes == typeset.exact_hashes).any()


def test_hashes_match_saved_models():
    assert tokenize(["a"]).exact_hashes.tolist() == [0xAF63DC4C8601EC8C]  # FNV-1a's published value


@given(st.lists(st.text(max_size=40), max_size=5))
def test_tokens_are_ordered_and_do_not_depend_on_other_texts(texts):
    tokens = tokenize(texts)
    for text_index, text in enumerate(texts):
        text_slice = slice(*tokens.offsets[text_index : text_index + 2])
        starts, ends = tokens.starts[text_slice], tokens.ends[text_slice]
        assert (starts < ends).all() and (ends[:-1] <= starts[1:]).all()
        assert tokens.exact_hashes[text_slice].tolist() == tokenize([text]).exact_hashes.tolist()
        covered = {
            offset for start, end in zip(starts, ends, strict=True) for offset in range(start, end)
        }
        assert all(offset in covered for offset, letter in enumerate(text) if letter.isalnum())


@given(st.text("ab-.,' ", max_size=120), st.integers(5, 40))
def test_wrapping_changes_no_token(text, width):
    wrapped = textwrap.fill(text, width, break_long_words=False)
    assert tokenize([wrapped]).exact_hashes.tolist() == tokenize([text]).exact_hashes.tolist()


def assert_tokens_equal(actual, expected):
    for field in dataclasses.fields(expected):
        assert list(getattr(actual, field.name)) == list(getattr(expected, field.name)), field.name


@given(st.lists(st.text("aB1 '.-\n", max_size=12), min_size=1, max_size=5), st.data())
def test_selecting_joining_and_concatenating_equal_tokenizing(texts, data):
    tokens = tokenize(texts)
    indices = data.draw(st.lists(st.integers(0, len(texts) - 1), min_size=1, max_size=5))
    selected = tokens.select_texts(np.array(indices))
    assert_tokens_equal(selected, tokenize([texts[index] for index in indices]))
    assert_tokens_equal(concatenate_tokens([tokens, selected]), tokenize(texts + selected.texts))
    split = data.draw(st.integers(0, len(texts)))
    assert_tokens_equal(
        tokens.join_texts(np.array([0, split, len(texts)])),
        tokenize(["\n\n".join(texts[:split]), "\n\n".join(texts[split:])]),
    )
