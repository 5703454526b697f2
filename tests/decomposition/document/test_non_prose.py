import textwrap

import pytest

from quillprint.corpus.documents import Block, Document
from quillprint.decomposition.document.segments import segment_document

PROSE = (
    "The harbour had silted up long before the railway came. Nobody had the money to dredge it, "
    "and the boats went elsewhere. The town has looked inland ever since."
)
INTRODUCTION = PROSE + " One visitor wrote:"
QUOTATION = (
    "I never saw a place so wholly given over to mud, nor a people so content to sit beside it "
    "and talk of the ships that used to call there in their fathers' time."
)
ENTRIES = [
    "Adams, J. (1999). Ports of the North. Leeds: Tide Press.",
    "Brown, Mary. A History of Silt. York: Ouse, 2004.",
    "[3] C. Dunn, “Dredging,” Harbour Review, 2011.",
]


def collect_non_prose(*paragraphs, blocks=()):
    """Return the words that are set aside, by kind of block."""
    text = "\n\n".join(paragraphs)
    document = segment_document(Document("essay", text, blocks=blocks))
    words_by_kind = {}
    for kind, start, end in zip(document.block_kinds, *document.unit_spans, strict=True):
        if kind:
            words_by_kind.setdefault(kind, []).extend(text[start:end].split())
    return words_by_kind


def wrap_text(text, indent=""):
    return textwrap.fill(text, 70, initial_indent=indent, subsequent_indent=indent)


@pytest.mark.parametrize(
    "heading",
    ["Introduction", "2. The Railway Years", "What the town did next", "CHAPTER IV.", "## Why?"],
)
def test_a_heading_is_set_aside(heading):
    assert collect_non_prose(PROSE, heading, PROSE, PROSE) == {"heading": heading.split()}


@pytest.mark.parametrize(
    "quotation",
    [f"> {QUOTATION}", f"    {QUOTATION}", f"\t{QUOTATION}", f"“{QUOTATION}” (Adams 12)"],
)
def test_a_block_quotation_is_set_aside(quotation):
    assert collect_non_prose(PROSE, INTRODUCTION, quotation, PROSE) == {
        "quotation": quotation.split()
    }


def test_an_isolated_indented_paragraph_is_a_quotation():
    assert collect_non_prose(PROSE, PROSE, f"    {QUOTATION}", PROSE) == {
        "quotation": QUOTATION.split()
    }


def test_an_indented_block_in_wrapped_text_is_a_quotation():
    parts = wrap_text(PROSE), wrap_text(PROSE), wrap_text(QUOTATION, "    "), wrap_text(PROSE)
    assert collect_non_prose(*parts) == {"quotation": QUOTATION.split()}


@pytest.mark.parametrize("heading", [["Works Cited"], ["REFERENCES"], []])
@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_a_reference_list_is_set_aside_and_the_prose_after_it_is_not(heading, separator):
    references = separator.join([*heading, *ENTRIES])
    assert collect_non_prose(PROSE, PROSE, references, PROSE) == {"references": references.split()}


@pytest.mark.parametrize(
    "paragraph",
    [
        "It failed.",
        "Why?",
        "NO!",
        "Smith, J. argued in 1999 that the harbour was doomed.",
        f"“{QUOTATION}”",
        f"\t{PROSE}",
        "References to the harbour are rare after 1850.",
        "Three things went wrong:",
        "With a constant eye on",
        f"      {PROSE}",
    ],
)
def test_an_ordinary_paragraph_is_not_set_aside(paragraph):
    assert collect_non_prose(PROSE, paragraph, PROSE, PROSE) == {}


def test_one_sentence_per_line_has_no_headings():
    assert (
        collect_non_prose(
            "\n".join([QUOTATION, "Not Today", QUOTATION, "We should , too", QUOTATION])
        )
        == {}
    )


def test_blocks_from_markup_are_used():
    assert collect_non_prose(PROSE, QUOTATION, blocks=(Block("table", 0, len(PROSE)),)) == {
        "table": PROSE.split()
    }
