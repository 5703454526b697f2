import numpy as np
import pytest

from quillprint.corpus.documents import Document
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.explanations.change_points import SegmentationExplainer


def build_explainer(first, second, repeats=8):
    text = "\n".join([first] * repeats + [second] * repeats)
    document = segment_document(Document("essay", text), "line")
    return SegmentationExplainer(DocumentFeatures(document), np.repeat([0, 1], repeats))


def test_punctuation_on_one_side_only_is_a_reason():
    explainer = build_explainer("It is late; we go to the shop.", "It is late, we go to the shop.")
    assert (
        "semicolons: 8 times before this point, none after it"
        in explainer.explain_change_points()[0]
    )
    assert explainer.list_typical_markers(0) == ("semicolons",)
    assert explainer.list_typical_markers(1) == ("commas",)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("e-mail", "email"),
        ("colours", "colors"),
        ("organize", "organise"),
        ("centre", "center"),
        ("travelled", "traveled"),
    ],
)
def test_spelling_variants_are_a_reason(first, second):
    explainer = build_explainer(
        f"We like the {first} of it.", f"We like the {second} of it.", repeats=1
    )
    assert explainer.explain_change_points() == [
        (f"spelling: “{first}” before this point, “{second}” after it",)
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [("four", "for"), ("filled", "filed"), ("re-sign", "resign"), ("“grey”", "gray")],
)
def test_other_words_and_quoted_spellings_are_not_variants(first, second):
    explainer = build_explainer(
        f"We like the {first} of it.", f"We like the {second} of it.", repeats=1
    )
    assert explainer.explain_change_points() == [()]


def test_sentence_length_is_a_reason():
    explainer = build_explainer(
        "We go to the shop.", "We go to the shop and to the park by the river."
    )
    assert (
        "words per sentence: 5 before this point, 12 after it"
        in explainer.explain_change_points()[0]
    )


def test_topic_dependent_words_are_not_a_reason():
    assert build_explainer(
        "He is on the boat.", "She was on the lawn."
    ).explain_change_points() == [()]
