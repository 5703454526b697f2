from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint import attribute
from quillprint.features.extractors.lexical import count_syllables, count_vowel_groups
from quillprint.features.porter import stem_word
from quillprint.features.sets import (
    FEATURE_SETS,
    FeatureExtractor,
    Sample,
    Segments,
    get_feature_set,
)
from quillprint.runtime.errors import OptionError
from quillprint.text.tokens import hash_folded_words, tokenize

KNOWN = ["The cat sat. The dog didn't run!", "A bird sang; and the  birds\nsing."]
WORDS = st.lists(st.sampled_from(["a", "A", "b,", "b", "cc"]), max_size=12)
# The events of an empty text: a start and an end symbol, or the length 0.
EMPTY_TEXT_EVENTS = {
    "shapes": 2,
    "boundaries": 14,
    "cased": 2,
    "masked": 2,
    "token-characters": 2,
    "segment-length-bins": 1,
}


def get_sorted_counts(name, text, **options):
    return sorted(FEATURE_SETS[name].fit(Sample([text], **options))[1].data.tolist())


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_every_set_survives_saving_and_counts_known_texts_alike_when_questioned(name):
    features, known = FEATURE_SETS[name].fit(Sample(KNOWN, cache=False))
    restored = get_feature_set(name).restore(features.keys.copy())
    questioned = restored.count(Sample(["", KNOWN[1], "Zebras graze.", KNOWN[0]], cache=False))
    assert known.sum(axis=1).all() or name == "segment-spacing"  # a whole text has no space before
    assert np.array_equal(questioned[[3, 1]].toarray()[:, : known.shape[1]], known.toarray())
    assert questioned[[3, 1]].sum() == known.sum()
    assert questioned[[0]].nnz == EMPTY_TEXT_EVENTS.get(name, 0)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_texts_without_events_can_be_fitted_and_counted(name):
    features, known = FEATURE_SETS[name].fit(Sample(["", " "], cache=False))
    assert known.shape[0] == 2
    assert features.count(Sample([""], cache=False)).nnz == EMPTY_TEXT_EVENTS.get(name, 0)


@given(known=WORDS, questioned=WORDS)
def test_events_that_no_known_text_has_are_kept(known, questioned):
    features, _ = FEATURE_SETS["jgaap-word-bigrams"].fit(Sample([" ".join(known)]))
    lower = [word.lower() for word in questioned]
    expected = Counter(zip(lower, lower[1:], strict=False))  # noqa: RUF007
    assert sorted(features.count(Sample([" ".join(questioned)])).data) == sorted(expected.values())


def test_words_drop_punctuation_and_jgaap_words_keep_it():
    assert get_sorted_counts("words", "Union, union. It’s it's") == [2, 2]
    assert get_sorted_counts("jgaap-words", "Union, union union") == [1, 2]
    assert get_sorted_counts("hapax-legomena", "a b b c") == [1, 1]
    assert get_sorted_counts("stems", "walks walked, walking") == [3]


def test_each_canonicalizer_can_be_left_out():
    for name in ("words", "jgaap-words"):
        assert get_sorted_counts(name, "The the", canonicalizers=()) == [1, 1]
    assert get_sorted_counts("character-tetragrams", "abc abc\n\nABC") == [2, 2, 2, 2]
    assert (
        max(
            get_sorted_counts("character-tetragrams", "ab c\n ab\tc", canonicalizers=["unify-case"])
        )
        == 1
    )
    with pytest.raises(OptionError, match="unify-case"):
        Sample([], canonicalizers=("lower",))


def test_common_words_are_chosen_from_the_known_texts_alone():
    extractor = FeatureExtractor(FEATURE_SETS["words"].extract, most_common=2)
    features, known = extractor.fit(Sample(["b b a a a c"]))
    assert known.toarray().tolist() == [[3, 2]]
    assert features.count(Sample(["c c c c z z z z b"])).toarray().tolist() == [[0, 1]]


def test_fitting_on_some_rows_equals_fitting_on_those_texts():
    for name in ("words", "hapax-legomena", "word-lengths"):
        extractor = FEATURE_SETS[name]
        from_rows, counts = extractor.fit_counts(extractor.count_all(Sample(KNOWN)), np.array([1]))
        from_texts, expected = extractor.fit(Sample(KNOWN[1:]))
        assert np.array_equal(from_rows.keys, from_texts.keys)
        assert np.array_equal(counts.toarray(), expected.toarray())


def test_a_numeric_feature_has_the_column_of_its_value():
    features, known = FEATURE_SETS["sentence-lengths"].fit(Sample(["Go. We all went. We did so."]))
    assert known.toarray().tolist() == [[0, 1, 0, 2]]
    longer = features.count(Sample(["He saw that we went. Good boy!"]))
    assert longer.toarray().tolist() == [[0, 0, 1, 0, 0, 1]]


def test_grammar_sets_ignore_the_words():
    # S -> NP VP .   NP -> DT NN (twice)   VP -> VBD NP
    assert get_sorted_counts("productions", "The dog chased the cat.", cache=False) == [1, 1, 2]
    for name in ("productions", "tag-trigrams"):
        texts = ["The dog chased the cat.", "A woman wrote a letter."]
        first, second = FEATURE_SETS[name].fit(Sample(texts, cache=False))[1].toarray()
        assert np.array_equal(first, second)


def test_syllables_skip_a_silent_e_and_vowel_groups_do_not():
    words = "the came table walked wanted makes places lately tongue beautiful книга"
    assert [count_syllables(word) for word in words.split()] == [1, 1, 2, 1, 2, 1, 2, 2, 1, 3, 2]
    assert [count_vowel_groups(word) for word in ("came", "1787", "beautiful")] == [2, 1, 3]


def test_stems_follow_each_step_of_porters_algorithm():
    pairs = (
        "caresses caress ponies poni cats cat feed feed agreed agre hopping hop filing file "
        "falling fall happy happi sky sky relational relat generalizations gener adoption adopt "
        "opinion opinion controlling control possibly possibl analogy analog is is rate rate"
    )
    assert [stem_word(word) for word in pairs.split()[::2]] == pairs.split()[1::2]


def test_an_unknown_set_is_named():
    with pytest.raises(OptionError, match=r"'bigrams'.*word-bigrams"):
        get_feature_set("bigrams")


def test_segments_are_counted_separately_without_their_masked_tokens():
    tokens = tokenize(["The cat sat.  “In the box.” The end."])
    mask = (np.arange(len(tokens)) < 4) | (np.arange(len(tokens)) >= 10)
    sample = Sample(Segments(tokens, np.array([0, 4, 10, 13]), mask))

    def count_events(name):
        return FEATURE_SETS[name].count_all(sample).matrix.sum(axis=1).tolist()

    assert sample.texts == ["The cat sat.", "“In the box.”", "The end."]
    assert count_events("function-words") == [1, 0, 1]
    assert count_events("token-bigrams") == [5, 0, 4]
    assert count_events("segment-spacing") == [0, 1, 1]
    assert count_events("words") == [3, 3, 2]


def test_masking_uses_the_function_words_of_the_sample():
    texts = ["der Hund bellt", "die Katze bellt", "der Vogel singt"]
    sample = Sample(texts, function_words=hash_folded_words(["der", "die"]))
    first, second, third = FEATURE_SETS["masked"].fit(sample)[1].toarray().tolist()
    assert first == third != second


def test_a_new_entry_is_a_valid_features_option(monkeypatch):
    def extract_initials(sample):
        return sample.words.encode_words(lambda word: ord(word[0]))

    monkeypatch.setitem(FEATURE_SETS, "initials", FeatureExtractor(extract_initials))
    known = {"A": ["an ant ate", "all apes argue"], "B": ["big bees buzz", "but birds bite"]}
    result = attribute(known, ["both boys bowl"], features="initials", method="manhattan")
    assert result.results[0].ranking[0].author == "B"
