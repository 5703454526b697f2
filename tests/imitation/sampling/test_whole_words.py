import pytest

from quillprint.imitation.sampling.whole_words import flag_phrase


@pytest.mark.parametrize(
    ("phrase", "matching_text", "other_text"),
    [
        ("school", "Our SCHOOL, at last", "our preschool schools"),
        ("schools", "the 'schools' won", "the schools's roof"),
        ("can", "We can.", "We can't"),
        ("don't", "I don’t", "I dont"),
        ("a part", "a  part of it", "a party"),
        ("art", "start with art", "a start"),
        ("école", "l'école", "les écoles"),
        ("किताब", "मेरी किताब है", "मेरी किताबें"),
        ("下雨", "今天下雨了", "下午有雨"),
        ("tea", "我喝tea了", "我喝teas了"),
        ("ก", "มากไป", "กิน"),
        (":)", "ok:)", "ok :("),
    ],
)
def test_only_whole_words_match(phrase, matching_text, other_text):
    texts = [other_text, matching_text, "", other_text]
    assert flag_phrase(texts, phrase).tolist() == [False, True, False, False]


def test_match_does_not_span_two_texts():
    assert not flag_phrase(["a big", "dog"], "big dog").any()
