"""Reader for HTML: the page's own text, without the site's navigation and boilerplate."""

import re

from lxml import etree

from quillprint.corpus.archives import Element, check_element_count
from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.chats.html_exports import check_not_chat_export
from quillprint.corpus.readers.contents import Prose, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.markup import (
    BLOCK,
    CELL,
    INLINE,
    LINE_BREAK,
    OMITTED,
    ElementRole,
    ParagraphCollector,
)

NOTES_CUT = "footnotes and their marks."
PUBLISHER_MATTER_CUT = "the imprint, colophon and copyright page."

_BOILERPLATE = ElementRole(block=True, cut="menus, sidebars, and the page's header and footer.")
_CONTENTS = ElementRole(block=True, cut="the table of contents.")
_NOTES = ElementRole(cut=NOTES_CUT)
_QUOTATION = ElementRole(block=True, kind="quotation")
_BLOCK_TAGS = (
    "address article body center dd details div dl dt fieldset figure form header hgroup hr li "
    "main ol p section summary tr ul"
)
# The usual names, and those that pandoc, LibreOffice and Word give.
_NOTE_CLASSES = (
    "rearnote rearnotes "
    "footnote footnotes endnote endnotes noteref fnanchor footnote-ref footnote_20_anchor "
    "sdfootnote sdfootnoteanc sdendnote sdendnoteanc "
    "msofootnotereference msofootnotetext msoendnotereference msoendnotetext"
)
_UNRENDERED_TAGS = (
    "head title script style template noscript svg math iframe select button textarea rt rp"
)
_ROLES_BY_TAG = {
    **dict.fromkeys(_BLOCK_TAGS.split(), BLOCK),
    **dict.fromkeys(_UNRENDERED_TAGS.split(), OMITTED),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), ElementRole(block=True, kind="heading")),
    **dict.fromkeys(("nav", "aside", "footer"), _BOILERPLATE),
    **dict.fromkeys(("td", "th"), CELL),
    "blockquote": _QUOTATION,
    "br": LINE_BREAK,
    "del": ElementRole(cut="deleted text."),
    "figcaption": ElementRole(block=True, cut="captions."),
}
# By class, ARIA role or EPUB type.
_ROLES_BY_CLASS = {
    **dict.fromkeys(
        ("pagenum", "pageno", "pagebreak", "x-ebookmaker-pageno"), ElementRole(cut="page numbers.")
    ),
    **dict.fromkeys(_NOTE_CLASSES.split(), _NOTES),
    **dict.fromkeys(("msocomanchor", "msocomtxt"), ElementRole(cut="comments.")),
    **dict.fromkeys(("navigation", "banner", "contentinfo", "complementary"), _BOILERPLATE),
    **dict.fromkeys(("bibliography", "references"), ElementRole(block=True, kind="references")),
    **dict.fromkeys(("blockquote", "epigraph"), _QUOTATION),
    **dict.fromkeys(
        ("transnote", "tnote", "trans-note", "transcribers-note", "transcribers-notes"),
        ElementRole(block=True, cut="the transcriber's notes."),
    ),
    **dict.fromkeys(("toc", "loi", "lot", "landmarks", "page-list"), _CONTENTS),
    **dict.fromkeys(
        ("imprint", "colophon", "copyright-page", "copyrightpage", "other-credits", "seriespage"),
        ElementRole(block=True, cut=PUBLISHER_MATTER_CUT),
    ),
}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_MAX_DATA_CELL_LENGTH, _MAX_CODE_LENGTH, _MIN_CONTENTS_LINKS = 600, 5000, 5


def read_html(data: bytes) -> Prose:
    if b'<meta name="generator" content="Quillprint">' in data[:200]:
        raise UnreadableError("it is one of Quillprint's own reports, and nobody's writing.")
    check_not_chat_export(data)
    collector = ParagraphCollector()
    collect_html(collector, decode_text(data))
    return strip_boilerplate(join_paragraphs(collector.paragraphs, collector.cuts))


def collect_html(collector: ParagraphCollector, html: str) -> None:
    """Add the paragraphs of the page ``html`` to ``collector``."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # The parser would drop whatever follows the closing tags; a browser shows it.
    markup = (re.sub(r"(?i)</(?:body|html)\s*>", "", html) + " <p>").encode()
    check_element_count(markup)
    root = etree.fromstring(markup, parser)
    if root is None or parser.error_log.filter_from_fatals():
        raise UnreadableError(
            "its HTML is broken, or nested past the limit of 2,048 levels. Save it as plain text."
        )
    body = next(root.iter("body"), root)
    types = f"{body.get('epub:type', '')} {body.get('role', '')}"
    if (role := _find_role(types)) and role.cut:  # the whole page is, say, a colophon
        collector.cuts.append(role.cut)
        return
    main_elements = root.findall(".//main")
    if len(main_elements) == 1 and _measure_text(main_elements[0]):
        if _measure_text(body) > _measure_text(main_elements[0]):
            collector.cuts.append("everything outside the page's main part.")
        root = main_elements[0]
    collector.read(root, _classify_element)


def _classify_element(element: Element) -> ElementRole:
    tag = element.tag
    if element.attrib and tag not in ("html", "body", "main"):
        if "hidden" in element.attrib or _HIDDEN_STYLE.search(element.get("style", "")):
            return ElementRole(cut="hidden text.")
        if tag == "div" and element.get("title") in ("header", "footer"):  # LibreOffice's
            return _BOILERPLATE
        names = " ".join(element.get(key, "") for key in ("class", "role", "epub:type"))
        if role := _find_role(names):
            return role
    if tag == "table":
        return _classify_table(element)
    if tag == "pre":
        is_code = element.find("code") is not None or _measure_text(element) < _MAX_CODE_LENGTH
        return ElementRole(block=True, kind="code" if is_code else None, verbatim=True)
    if _is_note(element):
        return _NOTES
    if tag == "header" and next(element.iterancestors("article", "main", "section"), None) is None:
        return _BOILERPLATE
    return _ROLES_BY_TAG.get(str(tag), INLINE)


def _find_role(names: str) -> ElementRole | None:
    """Return the role of the first known class, ARIA role or EPUB type among ``names``."""
    roles = (_ROLES_BY_CLASS.get(name.removeprefix("doc-")) for name in names.lower().split())
    return next(filter(None, roles), None)


def _is_note(element: Element) -> bool:
    """Return whether ``element`` is a superscript link within the page, or a Google Docs note."""
    if element.tag == "sup":
        return any("#" in link.get("href", "") for link in element.iterfind("a"))
    if element.tag not in ("a", "p") or not len(element):
        return False
    if element.tag == "p":
        return element[0].get("href", "").startswith(("#ftnt_ref", "#cmnt_ref"))
    return element[0].tag == "sup" and not element.text and "#" in element.get("href", "")


def _classify_table(table: Element) -> ElementRole:
    """Distinguish data tables from layout tables and tables of contents."""
    has_nested_table = next(table.iterdescendants("table"), None) is not None
    if has_nested_table or any(
        _measure_text(cell) > _MAX_DATA_CELL_LENGTH for cell in table.iter("td")
    ):
        return BLOCK
    link_count = sum("#" in link.get("href", "") for link in table.iter("a"))
    if link_count >= _MIN_CONTENTS_LINKS and 2 * link_count >= sum(1 for _ in table.iter("tr")):
        return _CONTENTS
    return ElementRole(block=True, kind="table")


def _measure_text(element: Element) -> int:
    return len(etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip())
