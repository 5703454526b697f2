"""A sentence-wide paraphrase is written back with the markup of its sentence intact."""

import io

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit, Proposal, apply_edits
from quillprint.rewriting.invisible import map_edits
from quillprint.rewriting.markup import Markup
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.writers.docx_writer import DocxWriter
from quillprint.rewriting.writers.markdown_writer import MarkdownWriter


def write_paraphrase(writer, new):
    """Return the file with its whole text replaced by ``new``, or None if that is not allowed."""
    end = len(writer.draft.text.rstrip())
    if not ProtectedSpans(writer.draft).allows_edit(Proposal(0, end, new, "paraphrase")):
        return None
    return writer.build_file([Edit(0, end, new, "paraphrase")])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("We saw a **red** fox by the road.", "Beside the road, a **red** fox met us."),
        ("It was, we thought, *bad*.", "We found it *bad* that day."),
        ("**Note** that the door sticks.", "**Note** how the door jams."),
        ("Read [the guide](a.html) before you start.", "First see [the guide](a.html), then go."),
        ("Prices rose[^1] and wages fell in spring.", "In spring prices rose[^1], but pay fell."),
        ("Prices rose in the spring.[^1]", "The spring brought higher prices.[^1]"),
        ("Prices rose in the spring[^1].", "Spring came. It brought higher prices[^1]."),
        ("Run `make` and _then_ wait for it.", "Start `make`, _then_ be patient."),
        ("- The door is old and\n  it sticks in winter.", "- In winter the old door jams."),
        ("It is un**happy** news for us all.", "We all find the news un**happy** indeed."),
        ("The old dog saw the *old* cat go by.", "An old dog watched the *old* cat pass."),
    ],
)
def test_markdown_keeps_its_markup(source, expected):
    new = MarkdownWriter("b.md", expected.encode()).draft.text
    assert write_paraphrase(MarkdownWriter("a.md", source.encode()), new).decode() == expected


@pytest.mark.parametrize(
    ("source", "new"),
    [
        ("We saw a **red** fox by the road.", "We saw a brown fox by the road."),
        ("We saw a **red** fox and a *grey* owl today.", "A grey owl and a red fox came today."),
        ("We saw a **red** fox by the road.", "A red fox stood by the red road."),
        ("We saw a _red_ fox by the road.", "We saw a reddish fox by the road."),
        ("**Note** that the door sticks.", "Please Note that the door sticks."),
        ("Prices rose[^1] and wages fell in spring.", "In spring prices climbed and wages fell."),
        ("- Buy some milk\n- Call the bank", "Get some milk and phone the bank"),
    ],
)
def test_a_paraphrase_that_loses_or_reorders_an_anchor_is_rejected(source, new):
    assert write_paraphrase(MarkdownWriter("a.md", source.encode()), new) is None


def test_docx_keeps_formatted_runs_links_and_marks():
    document = docx.Document()
    paragraph = document.add_paragraph("We saw a ")
    paragraph.add_run("red ").bold = True
    paragraph.add_run("fox on ")
    link_id = document.part.relate_to("https://example.org", RELATIONSHIP_TYPE.HYPERLINK, True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): link_id})
    link.append(paragraph.add_run("example.org")._r)
    paragraph._p.append(link)
    paragraph.add_run(" at dawn")
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:r/></m:oMath>"))
    paragraph.add_run(" and it quickly ran off.")
    document.save(file := io.BytesIO())
    writer = DocxWriter("a.docx", file.getvalue())
    new = "There was a fox, red, at example.org when dawn came, and it fled."
    written = DocxWriter("b.docx", data := write_paraphrase(writer, new))
    assert written.draft.text.strip() == new
    assert [new[:offset].split()[-1] for offset in written.draft.mark_offsets] == ["dawn"]
    (paragraph,) = docx.Document(io.BytesIO(data)).paragraphs
    assert [run.text for run in paragraph.runs if run.bold] == ["red"]
    assert [link.text for link in paragraph.hyperlinks] == ["example.org"]


def test_a_paraphrase_across_markup_survives_invisible_characters():
    draft = MarkdownWriter("a.md", "We saw a **red** fox. It\u200b ran.".encode()).draft
    edits = map_edits(draft, [Proposal(0, 17, "A red fox came by.", "paraphrase")])
    assert apply_edits(draft.text, edits) == "A red fox came by. It ran."


@settings(max_examples=500, derandomize=True)
@given(st.data(), st.text("ab .\n", min_size=1, max_size=12), st.text("ab .", max_size=3))
def test_split_edits_give_the_same_text_and_cross_no_boundary(data, text, insertion):
    boundaries = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=4)))
    marks = tuple(offset for offset in boundaries if data.draw(st.booleans()))
    offset = data.draw(st.integers(0, len(text)))
    new = text[:offset] + insertion + text[offset + data.draw(st.integers(0, 2)) :]
    markup = Markup(Draft("", text, (), tuple(boundaries), mark_offsets=marks))
    if (edits := markup.split_edit(Edit(0, len(text), new, ""))) is not None:
        assert apply_edits(text, edits) == new
        assert not any(edit.start < offset < edit.end for edit in edits for offset in boundaries)
