from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.extractors.stylo import split_english_words
from quillprint.features.feature_counts import count_features
from quillprint.features.most_frequent import cull_features, select_most_frequent
from quillprint.features.sample import Sample
from quillprint.features.sets import get_feature_set
from quillprint.runtime.errors import OptionError

texts = st.lists(st.lists(st.sampled_from(["a", "b", "cc", "we"]), min_size=1), min_size=1)


def get_named_counts(feature_counts, rows=None):
    names = feature_counts.get_feature_names(np.arange(feature_counts.counts.shape[1]))
    dense = (feature_counts.counts if rows is None else rows).toarray()
    return [{name: count for name, count in zip(names, row, strict=True) if count} for row in dense]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("don't o'clock 'tis it’s", "don^t o clock tis it s"),
        ("i'd've john's' give'em", "i^d ve john^s give^em"),
        ("well-to-do men--and - boys -ish", "well-to-do men and boys -ish"),
        ("_no_ 1st [2] café", "no st café"),
    ],
)
def test_english_words_are_split_as_in_stylo(text, words):
    assert split_english_words(text) == words.split()


@pytest.mark.parametrize(
    ("features", "counts"),
    [
        ("words:2", {"we ran": 2, "ran we": 1}),
        ("stylo-characters:6", {"we ran": 2, "e ran ": 1, " ran w": 1, "ran we": 1, "an we ": 1}),
        ("stylo-letter-runs", {"we": 2, "ran": 2}),
        ("jgaap-words", {"we": 2, "ran,": 1, "ran.": 1}),
        ("word-lengths", {"2": 2, "3": 2}),
        ("cased:2", {"<s> We": 1, "We ran": 1, "we ran": 1, ". </s>": 1}),
        ("frames", {"we <word>": 2, "<word> , we": 1}),
        ("token-characters:3", {"␂We": 1, "ran": 2}),
        ("tags", {"PRP": 2, "VBD": 2}),
    ],
)
def test_features_have_their_names(features, counts):
    actual = get_named_counts(count_features(features, Sample(["We ran, we ran."], cache=False)))[0]
    assert counts.items() <= actual.items()


@pytest.mark.parametrize("name", ["words:0", "words:x", "words:", "word-bigrams:2", "syllables:2"])
def test_only_single_events_make_ngrams(name):
    with pytest.raises(OptionError, match="words:2"):
        get_feature_set(name)


@given(texts, st.integers(1, 6))
def test_samples_are_consecutive_and_a_short_text_stays_whole(rows, size):
    feature_counts = count_features("words", Sample([" ".join(row) for row in rows]))
    counts, text_indices = feature_counts.draw_samples(size, None, 0)
    expected = [
        (text, Counter(row[start : start + size]))
        for text, row in enumerate(rows)
        for start in range(0, max(len(row) - size + 1, 1), size)
    ]
    assert (
        list(zip(text_indices, get_named_counts(feature_counts, counts), strict=True)) == expected
    )


@given(texts, st.integers(1, 6))
def test_random_samples_hold_only_words_of_their_text(rows, size):
    feature_counts = count_features("words", Sample([" ".join(row) for row in rows]))
    counts, text_indices = feature_counts.draw_samples(size, 2, 0)
    assert (counts.toarray() <= feature_counts.counts.toarray()[text_indices]).all()
    assert counts.sum(axis=1).tolist() == [min(size, len(rows[text])) for text in text_indices]


def test_the_word_list_is_sorted_by_count_and_then_alphabetically():
    feature_counts = count_features("words", Sample(["we we we z z y b", "we z a y c"]))

    def list_features(size, culling=0, excluded=None):
        allowed = cull_features(feature_counts.counts, culling, excluded)
        return " ".join(
            feature_counts.get_feature_names(
                select_most_frequent(
                    feature_counts.counts, allowed, size, feature_counts.get_feature_names
                )
            )
        )

    assert list_features(5) == "we z y a b"
    assert list_features(9, culling=51) == "we z y"
    assert list_features(2, excluded=feature_counts.find_pronoun_features("en")) == "z y"
    assert list_features(2, excluded=feature_counts.find_pronoun_features("EN-gb")) == "z y"


def test_pronouns_follow_the_language_of_the_texts():
    feature_counts = count_features("words:2", Sample(["Ich habe das Buch, und sie ist nicht da."]))
    excluded = feature_counts.get_feature_names(
        np.flatnonzero(feature_counts.find_pronoun_features(None))
    )
    assert sorted(excluded) == ["ich habe", "sie ist", "und sie"]
    with pytest.raises(OptionError, match="one of these languages"):
        feature_counts.find_pronoun_features("fi")
