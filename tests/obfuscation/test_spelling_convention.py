"""The output has one spelling convention, British or American."""

import re

import pytest

from quillprint import obfuscate
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.reasons import CONVERSION_REASON
from quillprint.rewriting.rules.rewriter import apply_rules
from quillprint.rewriting.rules.spelling import get_american_spelling, get_british_spelling
from quillprint.rewriting.rules.spelling_convention import SpellingConvention
from quillprint.rewriting.rules.syntax import parse_sentences

BRITISH_SENTENCE = "The colour of the door was grey, and it was old."


@pytest.fixture
def rewrite_draft(writer):
    def run(draft, strength="strong", **options):
        options |= {"mine": writer, "neural": False, "check": False, "strength": strength}
        return obfuscate(draft, **options).results[0]

    return run


def build_convention(text):
    (sentences,) = parse_sentences([text])
    return SpellingConvention(text, sentences, ProtectedSpans(Draft("", text))), sentences


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("They demonised the man.", "demonized"),
        ("It was a misdemeanour.", "misdemeanor"),
        ("They tunnelled under it.", "tunneled"),
        ("He is colour-blind.", "color-blind"),
        ("It was my neighbour's.", "neighbor's"),
        ("It was a vain endeavour; but we went on.", "endeavor"),
        ("Rumours were all that he had.", "Rumors"),
    ],
)
def test_conversion_covers_every_british_word(rewrite_draft, sentence, expected):
    text = rewrite_draft([f"{BRITISH_SENTENCE} {sentence}"]).text
    assert "color of the door was gray" in text
    assert expected in text


@pytest.mark.parametrize(
    "sentence",
    [
        'He said "it is an honour" to me.',
        "It is in `centre` now.",
        "We read The Honour Roll.",
        "It was an HONOUR to go.",
        "It was a small haemorrhage.",
        "It stood by the kerb.",
        "They problematised it.",
        "It was a lacklustre day.",
    ],
)
def test_a_british_word_that_cannot_be_respelled_prevents_conversion(rewrite_draft, sentence):
    assert "colour of the door was grey" in rewrite_draft([f"{BRITISH_SENTENCE} {sentence}"]).text


def test_a_heading_or_a_kept_word_prevents_conversion(rewrite_draft, tmp_path):
    (tmp_path / "draft.md").write_text(f"# A matter of honour\n\n{BRITISH_SENTENCE}\n")
    assert "colour" in rewrite_draft(tmp_path / "draft.md").text
    assert "colour" in rewrite_draft([BRITISH_SENTENCE], keep=["grey"]).text


@pytest.mark.parametrize("strength", ["light", "normal", "strong"])
def test_a_mixed_draft_is_unified_at_every_strength(rewrite_draft, strength):
    draft = "The flavour of the soup was odd, and the theater was gray."
    assert "flavor" in rewrite_draft([draft], strength).text


def test_a_mixed_draft_follows_its_locked_words(rewrite_draft):
    text = rewrite_draft([f"{BRITISH_SENTENCE} We organized a dealer."], keep=["colour"]).text
    assert re.search("colour.*grey.*organised a dealer", text)


def test_an_american_draft_is_not_converted_by_one_quotation(rewrite_draft):
    draft = 'The color of the harbor was odd. He said "it is grey" to me.'
    assert "color of the harbor" in rewrite_draft([draft]).text


@pytest.mark.parametrize(
    ("rejected_words", "expected_words"),
    [((), ["color", "gray"]), (("grey",), ["colour", "grey"]), (("colour",), ["colour", "grey"])],
)
def test_review_accepts_a_conversion_whole_or_not_at_all(
    rewrite_draft, rejected_words, expected_words
):
    def review(draft, edits):
        assert [edit.old for edit in edits if edit.reason == CONVERSION_REASON] == [
            "colour",
            "grey",
        ]
        return [edit for edit in edits if edit.old not in rejected_words]

    text = rewrite_draft([f"{BRITISH_SENTENCE} We recieve it."], review=review).text
    assert re.findall("colou?r|gr[ae]y", text) == expected_words
    assert "receive" in text


def test_a_corrected_misspelling_follows_the_draft(rewrite_draft):
    text = rewrite_draft([f"{BRITISH_SENTENCE} We were reallizing it."]).text
    assert re.search("colour.*realising", text)


@pytest.mark.parametrize(("spelling", "is_proposed"), [("color", True), ("colour", False)])
def test_a_swap_adds_no_american_word_to_a_british_draft(spelling, is_proposed):
    convention, sentences = build_convention(
        f"We saw that {spelling} matters, and we walked towards it."
    )
    proposals = convention.harmonize_edits(apply_rules(sentences))
    assert any(proposal.new == "toward" for proposal in proposals) == is_proposed


def test_a_paraphrase_adds_no_word_of_the_other_convention():
    american, _ = build_convention("The middle of the door had no color.")
    british, _ = build_convention("The middle of the door had no colour.")
    assert american.allows_edit(Proposal(4, 10, "center", "paraphrase"))
    assert not american.allows_edit(Proposal(4, 10, "centre", "paraphrase"))
    assert not british.allows_edit(Proposal(4, 10, "center", "paraphrase"))


@pytest.mark.parametrize(
    "word",
    [
        "dealer",
        "feeling",
        "journalist",
        "paralleled",
        "prize",
        "capsize",
        "citizen",
        "advertise",
        "surprise",
        "hour",
        "contour",
        "called",
        "controlled",
        "appalling",
        "entre",
    ],
)
def test_a_word_of_both_conventions_has_no_variant(word):
    assert (get_american_spelling(word), get_british_spelling(word)) == ("", "")
