import pytest

from quillprint.rewriting.fidelity.vocabulary import (
    find_class_changes,
    list_forbidden_words,
    list_required_words,
    load_word_classes,
)


def test_forbidden_words_are_those_of_the_classes_that_a_sentence_lacks():
    forbidden = list_forbidden_words("I can't say, but perhaps two of them left.")
    assert {"we", "she", "very", "often", "three", "must"} <= forbidden
    assert not {"i", "my", "not", "never", "maybe", "might", "two", "however"} & forbidden


def test_no_word_of_a_sentence_is_forbidden_for_it():
    words = (word for item in load_word_classes() for word in item.words.split())
    for word in (*filter(str.isalpha, words), "US", "May"):
        assert word.lower() not in list_forbidden_words(f"It is {word} here.")


def test_required_words_are_persons_negations_names_and_numbers():
    required = list_required_words("Perhaps we didn't pay Olga her 40 euros or the two bills.")
    assert required == {"we", "not", "olga", "her", "40", "two"}


@pytest.mark.parametrize(
    ("original", "rewrite"),
    [
        ("She'll come, but he won't.", "She will come, though he will not."),
        ("They'd finished it.", "They had finished it."),
        ("It is not only cheap but fast.", "It is not just cheap but fast."),
        ("We do not have a map.", "We lack a map."),
        ("They did not win.", "They failed to win."),
        ("It rained in the US in May.", "In May it rained in the US."),
        ("You must go.", "Thou must go."),
        ("It is very cold.", "It is cold."),
    ],
)
def test_equivalent_wording_changes_no_class(original, rewrite):
    assert list(find_class_changes(original, rewrite)) == []


def test_an_equivalent_in_both_texts_replaces_nothing():
    changes = find_class_changes("A powerful tool is risky.", "A powerful tool can be risky.")
    assert list(changes) == ["It adds an ability or possibility."]
