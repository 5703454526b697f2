from hypothesis import given
from hypothesis import strategies as st

from quillprint.imitation.training_corpus.batches import InputText, process_texts

SOURCE = (
    "We walked along the river until the light failed and the bells began to ring for supper. "
    "Nobody spoke of the letter again. It was cold."
)
GUARD, _ = process_texts([InputText(SOURCE)])
WORDS = SOURCE.split()


def check_sentences(*sentences):
    return GUARD.check_sentences(sentences).tolist()


def test_twelve_words_pass_and_thirteen_do_not():
    assert check_sentences(" ".join(WORDS[1:13])) == [True]
    assert check_sentences(" ".join(WORDS[1:14])) == [False]


def test_a_whole_sentence_of_six_words_is_a_copy():
    assert check_sentences("NOBODY spoke, of the letter -- again!", "It was cold.") == [False, True]


def test_copy_spanning_two_sentences_is_detected():
    assert check_sentences(" ".join(WORDS[:7]), " ".join(WORDS[7:14]), "So we left.") == [
        True,
        False,
        True,
    ]


@given(
    st.integers(0, len(WORDS) - 13),
    st.lists(st.sampled_from([" ", ", ", "; ", " - ", "—", '" ']), min_size=13, max_size=13),
    st.sampled_from([str.upper, str.lower, str.title]),
)
def test_no_case_or_punctuation_hides_a_copy(start, separators, case):
    copy = "".join(
        word + separator for word, separator in zip(WORDS[start:], separators, strict=False)
    )
    assert check_sentences(case(f"And so {copy} indeed")) == [False]
