"""Typing, suggestions, undo and downloads, in Chromium and in Firefox."""

import io
import os
import random
import shutil
import subprocess
import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from quillprint.corpus.readers.docx.document import read_docx
from quillprint.corpus.readers.markdown import read_markdown

# A character outside the BMP is one code point on the server and two code units in the browser.
DRAFT = """\
Hello 😀 </script><script>window.ran=1</script> to all.  Cut this sentence.

We can't go today, because the road is shut.

The last line stays.
"""
MINE = [("mine.txt", b"We can't go and I don't care, since it's late and we can't stay. " * 250)]
MARKDOWN = """\
# Pumps

See [my blog](https://jane.example/blog) and write to <jane@example.org>. It is **very bold** text.

We can't go *there* today.

- first item
- second item

| Name | Part |
| --- | --- |
| Jane | valve |

Read [the manual][1] too.

[1]: https://jane.example/manual
"""


def accept_suggestion(page, new_text, value="accepted"):
    index = page.evaluate(
        """text => [...document.querySelectorAll("#suggestion-list > li")]
            .findIndex(item => item.querySelector("ins")?.textContent.includes(text))""",
        new_text,
    )
    assert index >= 0, page.list_texts("#suggestion-list .change")
    page.click(f"#suggestion-list > li:nth-child({index + 1}) [value={value}]")


def has_suggestion(page, new_text):
    return any(new_text in text for text in page.list_texts("#suggestion-list ins"))


def test_one_history_covers_typing_and_suggestions(open_editor):
    page = open_editor("draft.txt", DRAFT.replace("\n", "\r\n").encode(), mine=MINE)
    assert (page.get_text(), page.evaluate("() => window.ran")) == (DRAFT, None)
    page.select_text("Cut this sentence.")
    page.press("Backspace")
    deleted = DRAFT.replace("Cut this sentence.", "")
    accept_suggestion(page, "cannot")
    assert page.get_text() == deleted.replace("can't", "cannot")
    assert page.get_counts().startswith("1 of")
    for expected in (deleted, DRAFT):
        page.press("Control+z")  # The focus is on the button.
        assert (page.get_text(), page.get_counts()[:4]) == (expected, "0 of")

    # Typing over a suggestion, or beside it, withdraws it. Undo brings it back.
    for select, text in ((page.select_text, "won't"), (page.move_cursor_after, " really")):
        select("can't")
        page.type(text)
        assert not has_suggestion(page, "cannot")
        while page.get_text() != DRAFT:
            page.press("Control+z")
        assert has_suggestion(page, "cannot")

    # Further suggestions are for the present text, and share the history.
    accept_suggestion(page, "cannot")
    page.move_cursor_after("stays.")
    page.press("Enter")
    page.type("I don't mind.")
    typed = DRAFT.replace("can't", "cannot").replace("stays.", "stays.\nI don't mind.")
    page.search("edits")
    assert page.get_text() == typed
    accept_suggestion(page, "do not")
    final = typed.replace("don't", "do not")
    page.run_command("undo")
    assert page.get_text() == typed
    page.run_command("redo")
    assert page.download("disguised.txt").read_bytes() == final.replace("\n", "\r\n").encode()
    accept_suggestion(page, "cannot")  # A second press takes the decision back.
    assert page.get_text() == final.replace("cannot", "can't")


def test_markdown_metadata_is_not_downloaded(open_editor):
    source = b"---\ntitle: Pumps\nauthor: Jane Roe\n---\n\n<!-- Roe -->\n\nWe left. <!-- Roe -->\n"
    page = open_editor("draft.md", source, mine=MINE)
    assert "Removed from the output: 2 comments" in page.list_texts("body")[0]
    assert page.download("disguised.md").read_text() == "---\ntitle: Pumps\n---\n\nWe left.\n"


def test_markdown_stays_valid(open_editor):
    page = open_editor("draft.md", MARKDOWN.encode(), mine=MINE)
    assert "jane.example/blog" in page.list_texts("#markers")[0]
    accept_suggestion(page, "cannot")
    page.select_text("my blog")
    page.type("the *site*")
    page.select_text("jane@")
    page.type("x")
    page.select_text("bold", " text")
    page.press("Delete")
    page.type("big")
    page.select_text("first item")
    page.press("Backspace")
    page.move_cursor_after("second item")
    page.press("Enter")
    page.type("third item")
    page.select_text("Pumps")
    page.press("Delete")
    page.move_cursor_after("valve")
    page.run_command("addRow")
    page.run_command("deleteRow")
    page.move_cursor_after("Name")
    page.run_command("addColumn")
    page.move_cursor_after("the man")
    page.run_command("removeLink")
    page.select_text("too")
    page.answer_prompts("example.com/a")
    page.run_command("addLink")
    assert page.download("disguised.md").read_text("utf-8") == (
        "See the \\*site\\* and write to xexample.org. It is **very big**.\n\n"
        "We cannot go *there* today.\n\n"
        "- second item\n- third item\n\n"
        "| Name |  | Part |\n| --- | --- | --- |\n|  |  |  |\n\n"
        "Read the manual [too](https://example.com/a).\n"
    )
    page.wait_for_scores()
    assert "jane" not in page.list_texts("#markers")[0].lower()


def build_word_file():
    document, output = docx.Document(), io.BytesIO()
    document.core_properties.author = "Jane Roe"
    document.add_heading("Old heading", 1)
    paragraph = document.add_paragraph()
    paragraph.add_run("Quokkas in bold.").bold = True
    paragraph.add_run(" We can't go today.")
    for address in ("jane@example.org", "roe@example.org"):
        paragraph = document.add_paragraph("Write to ")
        link = OxmlElement("w:hyperlink")
        target = f"mailto:{address}", RELATIONSHIP_TYPE.HYPERLINK
        link.set(qn("r:id"), document.part.relate_to(*target, is_external=True))
        link.append(paragraph.add_run(address)._r)
        paragraph._p.append(link)
    for text in ("first item", "second item"):
        document.add_paragraph(text, "List Bullet")
    for cell, text in zip(
        document.add_table(1, 2, "Table Grid")._cells, ("Left", "Right"), strict=True
    ):
        cell.text = text
    document.add_paragraph("Cleared paragraph")
    document.add_paragraph("The end.")
    document.save(output)
    return output.getvalue()


def read_with_libreoffice(path, directory):
    if not (executable := shutil.which("soffice")):
        assert not os.environ.get("QUILLPRINT_NEEDS_LIBREOFFICE"), "soffice is not installed"
        pytest.skip("soffice is not installed")
    profile = f"-env:UserInstallation={(directory / 'libreoffice').as_uri()}"
    command = [executable, profile, "--headless", "--cat", path]
    return subprocess.run(command, check=True, capture_output=True, timeout=300).stdout.decode()


def test_a_word_file_equals_what_is_shown(open_editor, server, tmp_path_factory):
    page = open_editor("letter.docx", build_word_file(), mine=MINE)
    page.click("#accept-all")
    page.move_cursor_after("Quokkas")
    page.type(" again")
    page.press("Enter")
    page.select_text("jane@example.org")
    page.type("the desk")
    page.select_text("roe@")
    page.press("Backspace")
    page.answer_prompts("example.com")
    page.run_command("addLink")
    for text in ("Old heading", "first item", "Cleared paragraph", "Right"):
        page.select_text(text)
        page.press("Delete")
    page.run_command("addRow")
    page.run_command("addColumn")
    for anchor, text in (("second item", "third item"), ("The end.", "A new end.")):
        page.move_cursor_after(anchor)
        page.press("Enter")
        page.type(text)
    page.press("Enter")

    path = page.download("disguised.docx")
    written = docx.Document(path)
    assert [p.text for p in written.paragraphs] == page.list_texts("#draft-text > p")
    assert [(run.text, run.bold) for p in written.paragraphs[:2] for run in p.runs] == [
        ("Quokkas again", True),
        (" in bold.", True),
        (" We cannot go today.", None),
    ]
    items = [p.text for p in written.paragraphs if p.style.name == "List Bullet"]
    assert items == ["second item", "third item"]
    assert [cell.text for cell in written.tables[0]._cells] == ["Left", *[""] * 5]
    archive = zipfile.ZipFile(path)
    content = b"".join(map(archive.read, archive.namelist()))
    assert [word for word in (b"mailto", b"Jane", b"Old heading") if word in content] == []
    assert b"https://example.com" in content
    assert list(server.temporary_directory.iterdir()) == []
    assert "Quokkas" not in server.log.read_text()
    words = read_with_libreoffice(path, tmp_path_factory.getbasetemp()).split()
    shown = " ".join(page.list_texts("#draft-text p")).split()
    assert [word for word in (word.strip("\ufeff\uf0b7•·") for word in words) if word] == shown


@pytest.mark.parametrize("suffix", ["md", "docx"])
def test_random_edits_are_written_and_can_all_be_undone(open_in_chromium, suffix):
    data = MARKDOWN.encode() if suffix == "md" else build_word_file()
    page, generator = open_in_chromium(f"a.{suffix}", data, mine=MINE), random.Random(1)
    original = page.get_text(), page.get_counts(), page.download(f"disguised.{suffix}").read_bytes()
    keys = ["Enter", "Backspace", "Delete", "Shift+Enter", "Shift+ArrowDown", "*", "x", "Control+z"]
    commands = ["addRow", "addColumn", "deleteRow", "deleteBlock", "addParagraph"]
    for _ in range(12):
        if words := " ".join(page.list_texts("#draft-text p")).split():
            generator.choice([page.select_text, page.move_cursor_after])(generator.choice(words))
        for key in generator.choices(keys, k=3):
            page.press(key)
        button = generator.choice([*(f"[data-command={name}]" for name in commands), "#accept-all"])
        page.evaluate("selector => document.querySelector(selector).click()", button)
    read_file = read_markdown if suffix == "md" else read_docx
    written = read_file(page.download(f"disguised.{suffix}").read_bytes()).text
    assert "".join(written.split()) == "".join(page.get_text().split()) != ""

    while page.list_texts("[data-command=undo][aria-disabled=false]"):
        page.press("Control+z")
    restored = page.get_text(), page.get_counts(), page.download(f"disguised.{suffix}").read_bytes()
    assert restored == original
