import io
import zipfile

import pytest

from quillprint.corpus.sources import read_corpus

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture
def write_file(tmp_path):
    """Write a file under the test's directory, and return its path."""

    def write(name, contents, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode(encoding))
        return path

    return write


@pytest.fixture
def read_document(write_file):
    """Read one file of one document: its text, its blocks' kinds and texts, and its cuts."""

    def read_one(name, contents):
        corpus = read_corpus(write_file(name, contents))
        (document,) = corpus.documents
        blocks = [(block.kind, document.text[block.start : block.end]) for block in document.blocks]
        return document.text, blocks, " ".join(note.message for note in corpus.notes)

    return read_one


@pytest.fixture(scope="session")
def pack_zip():
    def pack(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, contents in members.items():
                archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    return pack


@pytest.fixture(scope="session")
def build_docx(pack_zip):
    """A Word file with this XML for its body and its styles."""

    def build(body, styles="", namespace=WORD_NAMESPACE, main="word/document.xml", target=None):
        format_relationship = '<Rs><R Type="x/{}" Target="{}"/></Rs>'.format
        directory, _, file = main.rpartition("/")
        return pack_zip(
            {
                "[Content_Types].xml": "<Types/>",
                "_rels/.rels": format_relationship("officeDocument", target or main),
                main: f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>',
                f"{directory}/_rels/{file}.rels": format_relationship("styles", "styles2.xml"),
                f"{directory}/styles2.xml": f'<w:styles xmlns:w="{namespace}">{styles}</w:styles>',
            }
        )

    return build


@pytest.fixture(scope="session")
def build_epub(pack_zip):
    """A book whose pages are stored in the opposite order to that of reading."""

    def build(*pages, extra=()):
        numbers = range(len(pages))
        items = "".join(f'<item id="p{index}" href="page%20{index}.xhtml"/>' for index in numbers)
        spine = "".join(f'<itemref idref="p{index}"/>' for index in numbers)
        head = '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body>'
        members = {
            f"B/page {index}.xhtml": f"{head}{pages[index]}</body></html>"
            for index in numbers[::-1]
        }
        return pack_zip(
            {
                "META-INF/container.xml": '<c><rootfile full-path="B/book.opf"/></c>',
                "B/book.opf": f"<package>{items}<spine>{spine}</spine></package>",
                **members,
                **dict(extra),
            }
        )

    return build


@pytest.fixture(scope="session")
def build_pdf():
    """A PDF whose pages are lists of (x, y, text), in 10-point Courier."""

    def build(pages):
        kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Courier>>",
        ]
        for page in pages:
            commands = "\n".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET" for x, y, text in page)
            objects.append(
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 800]/Resources<</Font<</F 3 0 R>>>>"
                f"/Contents {len(objects) + 2} 0 R>>"
            )
            objects.append(f"<</Length {len(commands)}>>\nstream\n{commands}\nendstream")
        body = "".join(
            f"{index} 0 obj\n{part}\nendobj\n" for index, part in enumerate(objects, start=1)
        )
        return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()

    return build
