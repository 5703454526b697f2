"""Reader for EPUB: the content documents in spine order, without the publisher's pages."""

import posixpath
import re
from contextlib import suppress

from quillprint.corpus.archives import Archive, Element, parse_xml, resolve_member_path
from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.contents import Prose, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.html import NOTES_CUT, PUBLISHER_MATTER_CUT, collect_html
from quillprint.corpus.readers.markup import ParagraphCollector

_ENCRYPTION_PART = "META-INF/encryption.xml"
_EPUB_TYPE = "{http://www.idpf.org/2007/ops}type"
_NONLINEAR_CUT = "pages outside the reading order, such as the cover."
# By a page's type in the guide (EPUB 2) or the landmarks (EPUB 3), or else by its file name.
_CUTS_BY_PAGE_TYPE = {
    **dict.fromkeys(("imprint", "colophon", "copyright", "copyrightpage"), PUBLISHER_MATTER_CUT),
    **dict.fromkeys(("notes", "endnotes", "footnotes", "rearnotes"), NOTES_CUT),
}


def read_epub(data: bytes) -> Prose:
    archive = Archive(data, ".epub")
    cuts_by_page = _read_spine(archive)
    if archive.find(_ENCRYPTION_PART):
        references = parse_xml(archive.read(_ENCRYPTION_PART)).iterfind(".//{*}CipherReference")
        if any(archive.find(reference.get("URI", "")) in cuts_by_page for reference in references):
            raise UnreadableError("it is locked with DRM. Use an edition without it.")
    collector = ParagraphCollector(cuts=list(filter(None, cuts_by_page.values())))
    for page in archive.read_all(name for name, cut in cuts_by_page.items() if not cut).values():
        collect_html(collector, decode_text(page))
    return strip_boilerplate(join_paragraphs(collector.paragraphs, collector.cuts))


def _read_spine(archive: Archive) -> dict[str, str | None]:
    """Return each page's member name in reading order, with the report if it is omitted."""
    root_file = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile")
    if root_file is None:
        raise archive.build_corruption_error()
    path = root_file.get("full-path", "")
    package = parse_xml(archive.read(path))
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    page_types = _read_page_types(archive, path, package)
    cuts_by_page = {}
    for reference in package.iterfind(".//{*}itemref"):
        if (item := items.get(reference.get("idref"))) is None:
            raise archive.build_corruption_error()
        name = _find_page(archive, path, item.get("href", "").partition("#")[0])
        page_type = page_types.get(name) or posixpath.splitext(posixpath.basename(name))[0]
        is_linear = (
            reference.get("linear") != "no"
            and not _is_navigation(item)
            and not item.get("media-type", "").startswith("image/")
        )
        cut = _CUTS_BY_PAGE_TYPE.get(re.sub("[^a-z]", "", page_type.lower()))
        cuts_by_page[name] = cut if is_linear else _NONLINEAR_CUT
    return cuts_by_page if not all(cuts_by_page.values()) else dict.fromkeys(cuts_by_page)


def _read_page_types(archive: Archive, path: str, package: Element) -> dict[str, str]:
    """Return the declared types by page. A link to a fragment matches no whole page."""
    links = [(path, link, link.get("type")) for link in package.iterfind("{*}guide/{*}reference")]
    for item in filter(_is_navigation, package.iterfind(".//{*}item")):
        name = _find_page(archive, path, item.get("href", ""))
        with suppress(UnreadableError):  # the text can be read without the navigation document
            anchors = parse_xml(archive.read(name)).iter("{*}a")
            links += [(name, anchor, anchor.get(_EPUB_TYPE)) for anchor in anchors]
    return {
        _find_page(archive, source, link.get("href", "")): page_type
        for source, link, page_type in links
        if page_type
    }


def _is_navigation(item: Element) -> bool:
    return "nav" in item.get("properties", "").split()


def _find_page(archive: Archive, source: str, reference: str) -> str:
    name = resolve_member_path(source, reference)
    return archive.find(name) or name
