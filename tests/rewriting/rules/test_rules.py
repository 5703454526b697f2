import re

import pytest

from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import apply_edits
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.rules.conditions import CONDITION_FUNCTIONS
from quillprint.rewriting.rules.lexicon import load_rules
from quillprint.rewriting.rules.rewriter import apply_rules
from quillprint.rewriting.rules.spelling import correct_spelling, is_unknown_word
from quillprint.rewriting.rules.syntax import parse_sentences
from quillprint.rewriting.rules.typography import propose_typography

EXPECTED_EDITS = [
    ("They shewed us the way.", "They showed us the way."),
    ("We recieve many letters.", "We receive many letters."),
    ("She did not go home.", "She didn't go home."),
    ("They can't stay here.", "They cannot stay here."),
    ("It's been a long day.", "It has been a long day."),
    ("He put the book upon the table.", "He put the book on the table."),
    ("She said that he had left.", "She said he had left."),
    ("I think he has left.", "I think that he has left."),
    ("We left early in order to catch the train.", "We left early to catch the train."),
    ("This is the house which stood on the hill.", "This is the house that stood on the hill."),
    (
        "The rain fell all day; we stayed in the house.",
        "The rain fell all day. We stayed in the house.",
    ),
    ("The rain fell. But we went out.", "The rain fell, but we went out."),
    ("The plan, however, was a failure.", "However, the plan was a failure."),
    ("If you need help, we will come.", "We will come if you need help."),
    ("I heard the voice of my father.", "I heard my father's voice."),
    ("We sell apples, pears and plums.", "We sell apples, pears, and plums."),
    ("In the morning we walked to town.", "In the morning, we walked to town."),
    ("They have commenced the work.", "They have begun the work."),
    ("She concealed the letter.", "She hid the letter."),
    ("It was a gigantic wave.", "It was an enormous wave."),
    ("Whilst he slept, we worked.", "While he slept, we worked."),
]
FORBIDDEN_EDITS = [
    ("Isn't it late?", "Is not it"),
    ("So why isn't being late a reason?", "is not being"),
    ("I paused before I recollected myself.", "remembered"),
    ("He is taller than she is.", "she's"),
    ("I have a car.", "I've"),
    ("It was more difficult to see.", "more hard"),
    ("Once upon a time there was a king.", "on a time"),
    ("They sat in row upon row of chairs.", "row on row"),
    ("It does the exact same thing.", "precise same"),
    ("He said that the road was long, and that it was late.", ". That"),
    ("If the road is long and it is late, we will stay at home tonight.", ". It"),
    ("When John came, he sat down.", "He sat down when"),
    ("The idea never occurred to me.", "happened"),
    ("We were exiting the hall.", "exciting"),
    ("The Labour Party met at the Centre.", "Labor"),
    ("He ate a big and large meal.", "large and large"),
    ("The rain fell all day; and WE stayed in the house.", "None"),
    ("It was a long, long road.", "long and long"),
    (
        "I passed a house full of men, whose songs, laughter, and shouts were very sad to me.",
        ". Shouts",
    ),
    # Swaps that a thesaurus, a masked model and an entailment model all tend to allow.
    ("He was dead when we found him.", "murdered"),
    ("She took my hand.", "paw"),
    ("The man told me the way.", "said"),
    ("We must comply with the law.", "follow"),
    ("There were tracks leading out of the wood.", "taking"),
    ("These questions may be answered later.", "replied"),
    ("We had lots of trouble.", "mountains|hassle"),
    ("I spoke to my daughter.", "girl"),
    ("They were old friends.", "acquaintances"),
    ("We waited for an hour.", r"\bhr\b"),
    ("They made arrangements for the journey.", "agreements"),
    ("He stayed a week, during which time it rained.", "that time"),
]


@pytest.fixture(scope="module")
def variants():
    """Map each case to the texts that result from applying each proposal alone."""
    texts = [text for text, _ in EXPECTED_EDITS + FORBIDDEN_EDITS]
    return {
        text: [
            apply_edits(text, [proposal])
            for proposal in filter(
                ProtectedSpans(Draft("", text)).allows_edit, apply_rules(sentences)
            )
        ]
        for text, sentences in zip(texts, parse_sentences(texts), strict=True)
    }


@pytest.mark.parametrize(("text", "expected"), EXPECTED_EDITS)
def test_expected_edit_is_proposed(variants, text, expected):
    assert expected in variants[text]


@pytest.mark.parametrize(("text", "forbidden"), FORBIDDEN_EDITS)
def test_forbidden_edit_is_not_proposed(variants, text, forbidden):
    pattern = forbidden if "|" in forbidden or "\\" in forbidden else re.escape(forbidden)
    assert not [variant for variant in variants[text] if re.search(pattern, variant)]


def test_typography_is_normalized():
    text = "It’s “odd”.  Really!!! We wait -- and wait , still.  \n"
    edits = propose_typography(Draft("", text), is_english=True)
    assert apply_edits(text, edits) == 'It\'s "odd". Really! We wait—and wait, still.\n'


def test_other_languages_keep_their_punctuation():
    text = "Où est le café ? « Là » — dit-il…"
    assert not list(propose_typography(Draft("", text), is_english=False))


@pytest.mark.parametrize("word", ["ontogeny", "mollusk", "shrubland", "honour", "travelled"])
def test_rare_and_british_words_are_not_corrected(word):
    assert not correct_spelling(word)


def test_every_verb_of_the_lexicon_inflects_to_real_words():
    rules = [
        rule
        for rule_list in load_rules().values()
        for rule in rule_list
        if rule.part_of_speech == "verb"
    ]
    forms = {
        new.split()[0]
        for rule in rules
        for replacements in rule.replacements.values()
        for new in replacements
    }
    assert set(filter(is_unknown_word, forms)) <= {"attaches"}  # which the dictionary lacks


def test_every_condition_of_the_lexicon_is_defined():
    conditions = [
        condition
        for rule_list in load_rules().values()
        for rule in rule_list
        for condition in rule.conditions
    ]
    assert {name.lstrip("!") for name, _ in conditions} <= {*CONDITION_FUNCTIONS, "takes"}
    assert all(values for _, values in conditions)
