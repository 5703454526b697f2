"""No edit is proposed for wording that has a second reading."""

import pytest

from quillprint.rewriting.edits import apply_edits
from quillprint.rewriting.rules.rewriter import apply_rules
from quillprint.rewriting.rules.syntax import parse_sentences

# Each sentence, and the wording that every proposal must keep.
AMBIGUOUS = [
    ("She's no idea where he went.", "She's"),
    ("He's a wife and two daughters.", "He's"),
    ("It's no windows on that side.", "It's"),
    ("She's good reason to leave.", "She's"),
    ("He's nothing to say.", "He's"),
    ("He's about ten dollars.", "He's"),
    ("He's to leave at noon.", "He's"),
    ("He's drunk.", "He's"),
    ("He's for years wanted it.", "He's"),
    ("She's of late grown tired.", "She's"),
    ("There's of late been no rain.", "There's"),
    ("He's in his pocket a knife.", "He's"),
    ("She's me to thank.", "She's"),
    ("He's it in him.", "He's"),
    ("That's nothing to do with it.", "That's"),
    ("He's already cut the rope.", "He's"),
    ("I saw a dog that's no tail.", "that's"),
    ("The dog chased it's own tail.", "it's"),
    ("I like you're car.", "you're"),
    ("He'd put it there.", "He'd"),
    ("If I'd have known, I would have come.", "I'd have known"),
    ("It ain't so.", "ain't"),
    ("Let's go home.", "Let's"),
    ("He don't care.", "don't"),
    ("You can not go, if you prefer.", "can not"),
    ("He would put it there.", "He would"),
    ("He is beaten.", "He is"),
    ("The growth due to GDP was small.", "due to"),
    ("We paid the money owing to the bank.", "owing to"),
    ("The rent fell due to the landlord.", "due to"),
    ("The error due to the fact that we rounded was small.", "due to the fact that"),
    ("He was angry, because she left.", "because"),
    ("While I cook, he may sleep.", "While"),
    ("Everyone spoke at once.", "at once"),
    ("She put the papers in order to find the will.", "in order to"),
    ("I opened the boxes, and every one was empty.", " one was"),
    ("He stood before me.", "before"),
    ("He comes across a little rude.", "comes across"),
    ("It looks like a good plan.", "looks like"),
    ("Much can change between now and then.", "now and then"),
    ("Sadly, he turned away.", "Sadly"),
    ("He appeared to testify.", "appeared"),
    ("They require a deposit.", "require a"),
    ("I was stressed that the train was late.", "stressed"),
    ("He lost the ticket which meant a long walk.", "which"),
    ("It changed the opinion of my father.", "opinion of my father"),
    ("We came back in.", "came back"),
]
UNAMBIGUOUS = [
    ("She's leaving today.", "She is leaving today."),
    ("He's very tall.", "He is very tall."),
    ("She's in the garden.", "She is in the garden."),
    ("It's me.", "It is me."),
    ("There's no time.", "There is no time."),
    ("That's a lie.", "That is a lie."),
    ("She's been here.", "She has been here."),
    ("You're late.", "You are late."),
    ("We cannot stay here.", "We can't stay here."),
    ("Due to the rain, we stayed.", "Because of the rain, we stayed."),
    ("The match was postponed due to rain.", "The match was postponed because of rain."),
]


@pytest.fixture(scope="module")
def edited_texts():
    texts = [text for text, _ in AMBIGUOUS + UNAMBIGUOUS]
    return {
        text: [apply_edits(text, [proposal]) for proposal in apply_rules(sentences)]
        for text, sentences in zip(texts, parse_sentences(texts), strict=True)
    }


@pytest.mark.parametrize(("text", "wording"), AMBIGUOUS)
def test_ambiguous_wording_is_not_edited(edited_texts, text, wording):
    assert wording in text
    assert [edited for edited in edited_texts[text] if wording not in edited] == []


@pytest.mark.parametrize(("text", "expected"), UNAMBIGUOUS)
def test_unambiguous_wording_is_edited(edited_texts, text, expected):
    assert expected in edited_texts[text]
