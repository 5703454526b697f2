import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.counting import Stream
from quillprint.imitation.sampling.contractions import repair_contractions
from quillprint.imitation.sampling.realizer import join_sentences, realize_sentences
from quillprint.imitation.training_corpus.corpus import build_phrase_corpus

DELIMITED_CORPUS = build_phrase_corpus("so “one (two [three]) four,” and «five» ends.")


def realize_row(corpus, token_ids, **options):
    rows = Stream(np.array(token_ids, dtype=np.int32), np.array([0, len(token_ids)]))
    return realize_sentences(rows, corpus.lexicon, **{"capitalize": False} | options)[0]


@pytest.mark.parametrize(
    "sentence",
    [
        "\"Don't,\" said Ann (a well-known nurse); 'tis the boys' $3.50--or 5%.",
        "« Où est le café ? »",
        "今天下雨，我们在家。",
        "यह मेरी किताब है।",
    ],
)
def test_sentence_round_trips(sentence):
    corpus = build_phrase_corpus(sentence)
    assert realize_row(corpus, corpus.token_ids[1:-1]).replace(" ", "") == sentence.replace(" ", "")
    if "«" not in sentence:
        assert realize_row(corpus, corpus.token_ids[1:-1]) == sentence


def test_first_word_is_capitalized_inside_quotes():
    corpus = build_phrase_corpus('"well, yes."')
    assert realize_row(corpus, corpus.token_ids[1:-1], capitalize=True) == '"Well, yes."'


@given(st.lists(st.sampled_from(DELIMITED_CORPUS.token_ids[1:-1].tolist()), max_size=20))
def test_delimiters_always_nest(token_ids):
    pairs, expected_closers = dict(zip("“([«", "”)]»", strict=True)), []
    for character in realize_row(DELIMITED_CORPUS, token_ids):
        if character in pairs:
            expected_closers.append(pairs[character])
        elif character in pairs.values():
            assert expected_closers.pop() == character
    assert not expected_closers


@pytest.mark.parametrize(
    ("sampled", "expected"),
    [
        ("I don't think she'll go, and Ann's won't.", "I don't think she'll go, and Ann's won't."),
        ("I ca go and wo stay.", "I can go and will stay."),
        ("We willn't and cann't.", "We won't and can't."),
        ("He seemedn't happy,n't he?", "He seemed not happy, not he?"),
        ("Then,'ll come.", "Then, will come."),
    ],
)
def test_contractions_are_repaired(sampled, expected):
    assert repair_contractions(sampled) == expected


def test_adjacent_quotations_are_merged():
    assert join_sentences(['"Go."', '"Now!"', "He went."]) == '"Go. Now!" He went.'
