import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize


def split_texts(*texts):
    tokens = tokenize(texts)
    offsets = split_sentences(tokens).offsets
    return [
        " ".join(passage.split()) for passage in tokens.get_span_texts(offsets[:-1], offsets[1:])
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["Пришёл А. С. Пушкин.", "Он сел."],
        ["ok see you.", "bring the map.", "thanks."],
        ["Mr. Darcy bowed.", '"Is it you?" she asked.', "It was I.", "See No. 4, e.g. this."],
        ['"Stop!"', "He stopped (at once.)", "Really?!", "Yes."],
        ["I had hoped . . . but no. . . .", "It is over.", "Go."],
        ["यह मेरी किताब है।", "वह घर है।"],
        ["Il dit : « Viens ! »", "Elle vint."],
        ['"Why?" said he.', '"Who?" said she.'],
        ["Roe et al. (2011) and Li et al. [4] cite Eq. (3) in Marbury v. Madison.", "It holds."],
        ["It fell.[3]", 'He said "no."[a][4, 5]', "It rose.¹²", "It stood.7", "So it ends."],
        ["See Fig.3 Left and take a .45 Colt.", "[3] Roe, 2011."],
        [
            "She was in the U.S.",
            "Then she met the U.S. Navy at 5 p.m.",
            "It was John Li Jr.",
            "He left.",
        ],
        ["P.S. The book by J. A. Smith is good, e.g. The Wall.", "Q. What is it?"],
        ["Wir treffen uns am 3. Mai vor dem Rathaus.", "Er wurde 3.", "Dann ging er."],
        ["Das war im 19. Jahrhundert auf Seite 12.", "Peter war 30.", "Anna ist es nicht."],
        ["Wir brauchen Obst, z. B. Birnen und ggf. Kirschen usw.", "Dann gehen wir."],
        ["Gen. Lee read J. He and Y. An in May.", "He was a rep.", "Tom was not."],
        ["Han kom den 3. maj.", "Det var f.eks. Peter og hans far."],
        ["本研究は重要である．", "次に述べる．"],
        ["Πού είναι το βιβλίο;", "Το άφησα στο τραπέζι."],
        ["The angle is α; Then the rest follows."],
        ["Ayer vino la Srta. Roe con el Lic. Gómez.", "Luego se fue."],
        ["Он живёт в г. Москве на ул. Ленина, т. е. рядом с нами.", "Это так."],
        ["Mieszka przy ul. Długiej, ale nie jest tam sam.", "To prawda."],
        ["Oggi è arrivato il dott. Rossi con la moglie.", "Poi è partito."],
        ["He was number 3.", "May was next, and she was a red.", "Tom was the last."],
        ["ᱟᱢ ᱪᱮᱫ᱾", "What‽", "Yes."],
    ],
)
def test_splits(expected):
    assert split_texts(" ".join(expected)) == expected


def test_chinese_needs_no_spaces():
    assert split_texts("今天下雨。我们在家。") == ["今天下雨。", "我们在家。"]
    assert split_texts("他走了。“你呢？”她问。")[:2] == ["他走了。", "“你呢？”"]


def test_lines_without_terminators_are_sentences():
    lines = [f"post number {number} says {'very ' * (number % 5)}little" for number in range(500)]
    assert split_texts("\n".join(lines)) == lines


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_wrapping_changes_no_sentence(width):
    paragraph = "The ferry left before Anna and Tom had found the tickets, so they walked. " * 6
    blocks = ["CHAPTER I", paragraph, paragraph]
    wrapped = "\n\n".join(textwrap.fill(block, width) for block in blocks)
    assert split_texts(wrapped) == split_texts("\n\n".join(blocks))
    assert len(split_texts(wrapped)) == 13
    assert split_sentences(tokenize([wrapped])).starts_paragraph.sum() == 3


FRAGMENTS = [*'aA1 .!"\n。»,;(', ". ", "[1]", "der ", "ggf", "The", "al", "πού"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join), max_size=4))
def test_every_token_is_in_one_sentence_and_texts_do_not_affect_each_other(texts):
    assert split_texts(*texts) == [sentence for text in texts for sentence in split_texts(text)]
    assert "".join(split_texts(*texts)).replace(" ", "") == "".join("".join(texts).split())
