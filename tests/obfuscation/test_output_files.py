import csv
import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from PIL import Image

from quillprint.corpus.readers.docx.document import read_docx
from quillprint.obfuscation.obfuscate import obfuscate
from quillprint.runtime.errors import OutputError

REVISION_ATTRIBUTES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'w:id="7" w:author="Secret Reviewer" w:date="2020-01-02T03:04:05Z"'
)


@pytest.fixture
def obfuscate_file(writer, tmp_path):
    def run(name, data, output=None, **options):
        (tmp_path / name).write_bytes(data)
        output_path = tmp_path / (output or f"out-{name}")
        result = obfuscate(
            tmp_path / name, mine=writer, neural=False, output=output_path, **options
        )
        return output_path.read_bytes(), result

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_bytes_outside_the_edits(obfuscate_file, encoding):
    text = "The colour of the café was red.\r\n\r\nWe sat in the café all day.\r\n"
    # The file is too short to identify a legacy encoding. The option does not affect Unicode files.
    data, _ = obfuscate_file("a.txt", text.encode(encoding), encoding="cp1252")
    assert data == text.replace("colour", "color").encode(encoding)


def test_separate_accents_stay_separate(obfuscate_file):
    data, result = obfuscate_file("a.txt", "The cafe\u0301 had no colour.".encode())
    assert data == "The cafe\u0301 had no color.".encode()
    assert result.results[0].text == "The café had no color."


MARKDOWN = """---
author: Ann
---
# The neccessity

A TYPO was **a TYPO** in `the neccessity`, as [the neccessity](http://example.org/neccessity) says.

```python
neccessity = "the  neccessity"
```

    the neccessity

| the neccessity | b |
|---|---|
| the neccessity | 2 |

> The neccessity was red.

- The TYPO was red or `?`
- The TYPO was _blue_.

[neccessity]: http://example.org/neccessity
"""


def test_markdown_keeps_code_links_and_tables(obfuscate_file):
    data, result = obfuscate_file("a.md", MARKDOWN.replace("TYPO", "neccessity").encode())
    assert data.decode() == MARKDOWN.replace("TYPO", "necessity").removeprefix(
        "---\nauthor: Ann\n---\n"
    )
    assert "**" not in result.results[0].original
    assert "markdown_metadata_removed" in [notice.code for notice in result.notices]


def build_docx():
    document = docx.Document()
    document.core_properties.author = document.core_properties.last_modified_by = "Secret Author"
    paragraph = document.add_paragraph("The necc")
    paragraph.add_run("essity was ")
    bold = paragraph.add_run("a bright neccessity")
    bold.bold = True
    document.add_comment(bold, text="Secret remark", author="Secret Reviewer")
    paragraph._p.append(
        parse_xml(
            f"<w:del {REVISION_ATTRIBUTES}><w:r><w:delText>Secret cut</w:delText></w:r></w:del>"
        )
    )
    paragraph._p.append(
        parse_xml(
            f'<w:ins {REVISION_ATTRIBUTES}><w:r><w:t xml:space="preserve"> today.</w:t></w:r>'
            "</w:ins>"
        )
    )
    paragraph.add_run("Secret aside").font.hidden = True
    document.add_table(1, 1).cell(0, 0).text = "the neccessity"
    photo, exif = io.BytesIO(), Image.Exif()
    exif[315] = "Secret Photographer"
    Image.new("RGB", (4, 4)).save(photo, "JPEG", exif=exif)
    document.add_picture(photo)
    document.sections[0].header.paragraphs[0].text = "Page head"
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_docx_keeps_its_formatting_and_loses_its_metadata(obfuscate_file):
    data, result = obfuscate_file("a.docx", build_docx())
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
        assert {member.date_time[0] for member in archive.infolist()} == {1980}
    content = b"".join(members.values())
    assert not [
        word for word in (b"Secret", b"w:ins ", b"w:del ", b"rsid", b"docProps") if word in content
    ]
    assert not [name for name in members if "comment" in name]
    document = docx.Document(io.BytesIO(data))
    runs = [(run.text, run.bold) for run in document.paragraphs[0].runs if run.text]
    assert runs == [("The necessity was ", None), ("a bright necessity", True), (" today.", None)]
    assert document.tables[0].cell(0, 0).text == "the neccessity"
    picture = next(data for name, data in members.items() if "media" in name)
    assert Image.open(io.BytesIO(picture)).size == (4, 4)
    assert read_docx(data).text == result.results[0].text
    assert any(
        "headers" in notice for notice in result.notices if notice.code == "docx_content_unedited"
    )


@pytest.mark.parametrize(
    ("output", "expected"), [("b.txt", True), ("b.csv", True), ("b.docx", False)]
)
def test_docx_written_as_plain_text_reports_what_is_omitted(obfuscate_file, output, expected):
    _, result = obfuscate_file("a.docx", build_docx(), output)
    assert ("docx_body_only" in [notice.code for notice in result.notices]) == expected


def test_docx_takes_every_kind_of_edit_across_runs(obfuscate_file, ornate_text):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for start in range(0, len(ornate_text), 7):
        paragraph.add_run(ornate_text[start : start + 7])
    document.save(saved := io.BytesIO())
    data, result = obfuscate_file("a.docx", saved.getvalue())
    assert len(result.results[0].edits) > 3
    assert read_docx(data).text == result.results[0].text


def test_a_table_loses_its_authors_and_runs_no_formula(obfuscate_file):
    table = b"id,author,text\n007,Ann,The colour was red.\n008,Ann,=1+1 is the sum.\n"
    rows = list(csv.reader(io.StringIO(obfuscate_file("a.csv", table)[0].decode())))
    assert rows == [["id", "text"], ["007", "The color was red."], ["008", "'=1+1 is the sum."]]


def test_a_directory_is_written_file_by_file(writer, tmp_path):
    (tmp_path / "in/part").mkdir(parents=True)
    (tmp_path / "in/a.txt").write_text("The colour was red.\n")
    (tmp_path / "in/part/b.md").write_text("The *colour* was red.\n")
    obfuscate(tmp_path / "in", mine=writer, neural=False, output=tmp_path / "out")
    assert (tmp_path / "out/part/b.md").read_text() == "The *color* was red.\n"
    for output in ("in", "in/new", "one.txt"):
        with pytest.raises(OutputError):
            obfuscate(tmp_path / "in", mine=writer, neural=False, output=tmp_path / output)


@pytest.mark.parametrize("output", ["a.txt", "b.docx", "b.pdf"])
def test_output_that_is_the_draft_or_another_format_is_refused(obfuscate_file, tmp_path, output):
    with pytest.raises(OutputError):
        obfuscate_file("a.txt", b"The colour was red.", output)
    assert (tmp_path / "a.txt").read_bytes() == b"The colour was red."


def test_the_frame_has_the_edit_count_and_null_ranks_without_a_check(obfuscate_file):
    _, result = obfuscate_file("a.txt", b"The neccessity was red.", check=False)
    row = result.to_frame().iloc[0]
    assert (row["edit_count"], row["rank_before"], row["rank_after"]) == (1, None, None)
