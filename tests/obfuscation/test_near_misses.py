"""Input that resembles a rule's pattern but must not be edited, and the reverse."""

import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from quillprint import QuillprintError, obfuscate


def obfuscate_text(text, writer):
    result = obfuscate([text], mine=writer, neural=False, check=False, strength="strong")
    return result.results[0].text


@pytest.mark.parametrize(
    ("text", "preserved"),
    [
        ("Run it with the --force flag -- and then wait.", "the --force flag"),
        ("The rate is cost - tax in all of them.", "cost - tax"),
        ("We saw Once Upon Summer and It Seemed To Be Spring.", "Once Upon Summer"),
        ("While he once backed Grant, the editor soon became the man.", "he once backed Grant,"),
        ("He wrote 'recieve' and “seperate” in the note.", """'recieve' and "seperate\""""),
        ("The word recieve is hard, but we recieve help.", "word recieve is hard"),
        ("She uses the words *whilst* and *recieve* in it.", "*whilst* and *recieve*"),
        ("He spelled it definately in the note.", "definately"),
        ("He spells separate as seperate in the note.", "as seperate"),
        ("They will recieve [sic] the goods.", "recieve [sic]"),
        (
            "The people deserve a code that helps small firms spend more time hiring; a code that "
            "ensures billionaires can't work the system and pay a lower rate than their clerks; a "
            "code that lowers incentives to move jobs overseas.",
            "hiring; a code",
        ),
        ("Of course, goverment is a common misspelling.", "goverment"),
    ],
)
def test_text_that_resembles_a_rule_is_unchanged(writer, text, preserved):
    assert preserved in obfuscate_text(text, writer)


def test_a_misspelling_beside_its_mention_is_corrected(writer):
    assert "we receive help" in obfuscate_text(
        "The word recieve is hard, but we recieve help.", writer
    )


def test_only_direction_marks_beside_hebrew_are_kept(writer):
    text = obfuscate_text(
        "He wrote שלום\u200f on the wall and then\u200b he left for\u2060 good.", writer
    )
    assert [character for character in text if character in "\u200f\u200b\u2060"] == ["\u200f"]


def test_hidden_text_unused_bookmarks_and_author_fields_are_removed(writer, tmp_path):
    document = docx.Document()
    document.styles.add_style("Secret", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph("We came upon the house. ")
    paragraph.add_run("ZELDA", style="Secret")
    for element in (
        '<w:bookmarkStart {} w:id="1" w:name="Zelda_mark"/>',
        '<w:bookmarkEnd {} w:id="1"/>',
        '<w:fldSimple {} w:instr=" AUTHOR "><w:r><w:t>Zelda</w:t></w:r></w:fldSimple>',
    ):
        paragraph._p.append(parse_xml(element.format(nsdecls("w"))))
    document.save(tmp_path / "draft.docx")
    options = {"mine": writer, "neural": False, "check": False, "output": tmp_path / "new.docx"}
    result = obfuscate(tmp_path / "draft.docx", **options)
    assert b"zelda" not in zipfile.ZipFile(tmp_path / "new.docx").read("word/document.xml").lower()
    assert "docx_identity_fields_deleted" in [notice.code for notice in result.notices]


def test_every_document_of_a_directory_gets_a_distinct_file(writer, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("0.html", "1.txt", "2.txt", "a.html"):
        (tmp_path / "in" / name).write_text(f"This is the text that was saved as {name} today.")
    obfuscate(tmp_path / "in", mine=writer, neural=False, check=False, output=tmp_path / "out")
    assert len({path.read_text() for path in (tmp_path / "out").iterdir()}) == 4


def test_a_draft_named_with_a_tilde_is_never_replaced(writer, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "draft.txt").write_text("We came upon the house.")
    with pytest.raises(QuillprintError, match="replace an input"):
        obfuscate("~/draft.txt", mine=writer, neural=False, output=tmp_path / "draft.txt")


def test_invisible_characters_are_removed_from_protected_markdown(writer, tmp_path):
    source = (
        "# Pum\u200bps\n\n> Sec\u2060ret `co\u200bde`\n\n| a\u200d |\n|---|\n| [b\u200b](/c) |\n"
    )
    (tmp_path / "draft.md").write_text(source, encoding="utf-8")
    output = tmp_path / "output.md"
    obfuscate(tmp_path / "draft.md", mine=writer, neural=False, check=False, output=output)
    assert output.read_bytes() == source.encode("ascii", "ignore")
