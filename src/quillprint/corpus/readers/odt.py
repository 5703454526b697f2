"""Reader for OpenDocument text (ODF 1.3), zipped or flat, with tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import partial

from quillprint.corpus.archives import Archive, Element, get_local_name, parse_xml
from quillprint.corpus.documents import BlockKind, UnreadableError
from quillprint.corpus.readers.contents import Prose, classify_style_names, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.markup import (
    CELL,
    INLINE,
    LINE_BREAK,
    OMITTED,
    PRESERVED_SPACE,
    ElementRole,
    ParagraphCollector,
)

_TEXT, _STYLE, _DRAWING = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "style", "drawing")
)
_INDEX_TAGS = "table-of-content alphabetical-index illustration-index table-index object-index"
_HIDDEN = ElementRole(cut="hidden text.")
_ROLES_BY_TAG = {
    **dict.fromkeys(_INDEX_TAGS.split(), ElementRole(block=True, cut="contents and indexes.")),
    **dict.fromkeys(("number", "ruby-text", "forms", "script", "bibliography-source"), OMITTED),
    **dict.fromkeys(("hidden-text", "hidden-paragraph"), _HIDDEN),
    "note": ElementRole(cut="footnotes and endnotes."),
    "annotation": ElementRole(cut="comments."),
    "tracked-changes": OMITTED,
    "placeholder": ElementRole(cut="the prompts in boxes that were not filled in."),
    "table": ElementRole(block=True, kind="table"),
    "bibliography": ElementRole(block=True, kind="references"),
    "line-break": LINE_BREAK,
    "tab": CELL,
}
_ESCAPED_CHARACTER = re.compile("_[0-9a-f]{2}_")  # "Heading_20_1" is the style "Heading 1"
_MAX_STYLE_DEPTH, _MAX_SPACE_RUN = 20, 99

type StyleTraits = tuple[BlockKind | None, bool]  # the block kind, and whether text is hidden


def read_odt(data: bytes) -> Prose:
    parts = (
        [parse_xml(data)] if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else _unpack(data)
    )
    body = parts[0].find("{*}body/{*}text")
    if body is None:
        raise UnreadableError("it is not an OpenDocument text. Save it as .odt or .docx.")
    collector = ParagraphCollector()
    if body.find("{*}tracked-changes//{*}deletion") is not None:
        collector.cuts.append("tracked deletions.")
    page_styles = (style for part in parts for style in part.iterfind("{*}master-styles"))
    if any("".join(style.itertext()).strip() for style in page_styles):
        collector.cuts.append("page headers and footers.")
    collector.read(body, partial(_classify_element, dict(_resolve_styles(parts))))
    return strip_boilerplate(join_paragraphs(collector.paragraphs, collector.cuts))


def _unpack(data: bytes) -> list[Element]:
    """Return the parsed ``content.xml``, followed by ``styles.xml`` if there is one."""
    archive = Archive(data, ".odt")
    manifest = archive.find("META-INF/manifest.xml")
    if manifest and b"encryption-data" in archive.read(manifest):
        raise UnreadableError("it has a password. Save a copy without one.")
    names = ["content.xml", *filter(archive.find, ["styles.xml"])]
    return list(map(parse_xml, archive.read_all(names).values()))


def _resolve_styles(parts: list[Element]) -> Iterator[tuple[str, StyleTraits]]:
    """Yield each style's name and inherited traits. Styles of the content override the others."""
    styles = {
        style.get(f"{_STYLE}name", ""): style
        for part in reversed(parts)
        for style in part.iterfind(f"*/{_STYLE}style")
    }
    for name in styles:
        ancestry, display = [name], None
        while len(ancestry) < _MAX_STYLE_DEPTH and (style := styles.get(ancestry[-1])) is not None:
            if display is None and (properties := style.find("{*}text-properties")) is not None:
                display = properties.get(f"{_TEXT}display")
            ancestry.append(style.get(f"{_STYLE}parent-style-name", ""))
        kind = classify_style_names(_ESCAPED_CHARACTER.sub(" ", each) for each in ancestry)
        yield name, (kind, display == "none")


def _classify_element(styles: dict[str, StyleTraits], element: Element) -> ElementRole:
    tag = get_local_name(element)
    kind, is_hidden = styles.get(element.get(f"{_TEXT}style-name", ""), (None, False))
    if str(element.tag).startswith(_DRAWING):
        return ElementRole(cut="pictures and text boxes.")
    if is_hidden or (tag == "section" and element.get(f"{_TEXT}display") == "none"):
        return _HIDDEN._replace(block=tag in ("p", "h", "section"))
    if tag in ("p", "h"):
        return ElementRole(block=True, kind="heading" if tag == "h" else kind)
    if tag == "s":
        count = element.get(f"{_TEXT}c", "1")
        is_valid = count.isdecimal() and len(count) <= len(str(_MAX_SPACE_RUN))
        return ElementRole(prefix=PRESERVED_SPACE * (int(count) if is_valid else 1))
    return _ROLES_BY_TAG.get(tag, INLINE)
