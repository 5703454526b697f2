import io
import random

import docx as python_docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from quillprint.corpus.readers.docx.document import map_docx, read_docx
from quillprint.decomposition.decompose import decompose
from quillprint.decomposition.marked_docx import build_marked_docx
from quillprint.rewriting.writers.docx_writer import DocxWriter
from quillprint.runtime.errors import InputError


def build_run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_changes_are_accepted_and_what_is_left_out_is_reported(read_document, build_docx):
    body = (
        f"<w:p>{build_run('We ')}<w:ins>{build_run('gladly ')}</w:ins>"
        "<w:del><w:r><w:delText>never </w:delText></w:r></w:del>"
        f"<w:hyperlink>{build_run('agree')}</w:hyperlink><w:r><w:footnoteReference/></w:r>"
        f"<w:r><w:instrText>PAGE</w:instrText></w:r>{build_run('.')}</w:p>"
        f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs><w:rPr><w:del/></w:rPr></w:pPr>"
        f"{build_run('One ')}</w:p>"
        f"<w:p>{build_run('paragraph.')}</w:p>"
        f"<w:tbl><w:tr><w:tc><w:p>{build_run('A cell')}</w:p></w:tc></w:tr></w:tbl>"
    )
    text, blocks, cuts = read_document("a.docx", build_docx(body))
    assert text == "We gladly agree.\n\nOne paragraph.\n\nA cell"
    assert blocks == [("table", "A cell")]
    assert cuts == "tracked deletions. footnotes and endnotes."


def test_styles_give_blocks(read_document):
    document, buffer = python_docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading("Rain")
    document.add_paragraph("It fell.\tOn us.")
    document.add_paragraph("So wet.", style="Intense Quote")
    document.add_heading("Bibliography", 2)
    document.add_paragraph("A book.")
    document.save(buffer)
    text, blocks, cuts = read_document("a.docx", buffer.getvalue())
    assert text == "Rain\n\nIt fell.\tOn us.\n\nSo wet.\n\nBibliography\n\nA book."
    assert [kind for kind, _ in blocks] == ["heading", "quotation", "heading", "references"]
    assert cuts == "page headers and footers."


@given(st.lists(st.lists(st.text("aé \xa0")), max_size=5))
def test_spans_map_the_text_back_to_its_runs(build_docx, paragraphs):
    mapped = map_docx(
        build_docx("".join(f"<w:p>{''.join(map(build_run, runs))}</w:p>" for runs in paragraphs))
    )
    text = mapped.prose.text
    for start, end, node_offset, node, paragraph in mapped.spans:
        assert text[start:end] == node.text[node_offset : node_offset + end - start] != ""
        assert node.getparent().getparent() is paragraph
    assert "".join(text[span.start : span.end] for span in mapped.spans) == text.replace("\n", "")


def test_an_accent_in_a_run_of_its_own_does_not_shift_the_map(build_docx):
    mapped = map_docx(
        build_docx(
            "<w:p>" + build_run("cafe") + build_run("\u0301 noir") + build_run("!") + "</w:p>"
        )
    )
    assert [mapped.prose.text[span.start : span.end] for span in mapped.spans] == [
        "café",
        " noir",
        "!",
    ]


STYLES = (
    '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
    '<w:style w:styleId="Mine"><w:name w:val="Chapter"/><w:basedOn w:val="Titre1"/></w:style>'
    '<w:style w:styleId="Aside"><w:basedOn w:val="Aside"/><w:rPr><w:vanish/></w:rPr></w:style>'
)
BODY = (
    f'<w:p><w:pPr><w:pStyle w:val="Mine"/></w:pPr>{build_run("Rain")}</w:p>'
    f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{build_run("I")}</w:p>'
    f"<w:p><w:pPr><w:rPr><w:moveFrom/></w:rPr></w:pPr>{build_run('t fell ')}</w:p>"
    '<w:p><w:r><w:rPr><w:rStyle w:val="Aside"/></w:rPr><w:t>Secret</w:t></w:r>'
    '<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>on</w:t></w:r>'
    f"<w:sdt><w:sdtPr/><w:sdtContent>{build_run(' us ')}</w:sdtContent></w:sdt>"
    f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{build_run('Click')}</w:sdtContent>"
    f"</w:sdt><w:fldSimple w:instr='DATE'>{build_run('today')}</w:fldSimple>"
    '<w:r><AlternateContent><Choice><symEx char="1F60A"/></Choice>'
    "<Fallback><w:t>😊</w:t></Fallback></AlternateContent><w:sym/></w:r></w:p>"
)


@pytest.mark.parametrize(
    "package_options",
    [
        {},
        {"namespace": "http://purl.oclc.org/ooxml/wordprocessingml/main"},
        {"main": "word/document2.xml", "target": "/word/document2.xml"},
        {"main": "my text/Main.xml", "target": "./my%20text/main.xml"},
    ],
)
def test_each_package_layout_reads_the_same_before_and_after_scrubbing(
    read_document, build_docx, package_options
):
    data = build_docx(BODY, STYLES, **package_options)
    text, blocks, cuts = read_document("a.docx", data)
    assert (text, blocks) == ("Rain\n\nIt fell on us today😊", [("heading", "Rain")])
    assert all(cut in cuts for cut in ("hidden text", "not filled in", "symbol fonts"))
    copy = read_docx(DocxWriter("a.docx", data).build_file([]))
    assert copy.text == text
    assert "hidden text." not in copy.cuts


def test_the_readers_and_the_writers_have_the_same_limits(build_docx, monkeypatch):
    data, result = build_docx("<w:p/>" * 5000), decompose("A few words.")
    operations = (
        read_docx,
        lambda data: DocxWriter("a.docx", data),
        lambda data: build_marked_docx(data, result),
    )
    for limit, cause in (
        ("MAX_ELEMENTS", "limit of 1,000 elements"),
        ("MAX_UNPACKED_BYTES", "unp"),
    ):
        monkeypatch.setattr(f"quillprint.corpus.archives.{limit}", 1000)
        for operation in operations:
            with pytest.raises(InputError, match=cause):
                operation(data)


def test_photographs_do_not_count_as_unpacked(monkeypatch):
    document, buffer = python_docx.Document(), io.BytesIO()
    document.add_paragraph("Look.")
    photo = io.BytesIO()
    Image.frombytes("L", (1500, 1500), random.Random(0).randbytes(1500**2)).save(photo, "PNG")
    document.add_picture(photo)
    document.save(buffer)
    monkeypatch.setattr("quillprint.corpus.archives.MAX_UNPACKED_BYTES", 2_000_000)
    assert DocxWriter("a.docx", buffer.getvalue()).draft.text == "Look."
