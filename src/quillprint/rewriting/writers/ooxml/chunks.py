"""Replace each ``w:altChunk``, an embedded document, with its text."""

import email
import email.policy
import posixpath

from quillprint.corpus.archives import Element
from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.docx.document import read_docx
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.html import read_html
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.ooxml.tree import append_child, append_text, replace_element

MAX_CHUNK_COUNT = 100  # per part; each embedded DOCX has its own limit on unpacked size


def inline_chunks(
    root: Element, package: Package, part_names: dict[str, str | None], report: RebuildReport
) -> None:
    """``part_names`` maps the relationship ids of ``root`` to their target parts."""
    for index, chunk in enumerate(list(root.iter("{*}altChunk"))):
        part_name = next((part_names[id_] for id_ in chunk.values() if id_ in part_names), None)
        text = None
        if part_name and index < MAX_CHUNK_COUNT:
            text = _extract_text(part_name, package.read(part_name))
        if text is None:
            report.lost.add("embedded documents (altChunk) with all their text")
        else:
            package.count_unpacked(len(text))
            report.lost.add("all but the body text of embedded documents (altChunk)")
        paragraphs = []
        for line in filter(str.strip, (text or "").splitlines()):
            paragraphs.append(append_child(chunk, "p"))
            append_text(append_child(paragraphs[-1], "r"), line)
        replace_element(chunk, paragraphs)


def _extract_text(part_name: str, data: bytes) -> str | None:
    extension = posixpath.splitext(part_name)[1].lower()
    try:
        if data.startswith(b"PK"):
            return read_docx(data).text
        if extension in (".mht", ".mhtml"):
            body = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
            return None if body is None else read_html(body.get_content().encode()).text
        if extension in (".htm", ".html", ".xhtml"):
            return read_html(data).text
        return decode_text(data) if extension == ".txt" else None
    except UnreadableError, LookupError:
        return None
