"""Reader for DOCX: the body text with tracked changes accepted.

``map_docx`` also maps each span of that text to its XML element, for writers of edited copies.
"""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from quillprint.corpus.archives import Element, get_local_name, parse_xml
from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import BlockKind
from quillprint.corpus.readers.contents import (
    PARAGRAPH_BREAK,
    Paragraph,
    Prose,
    classify_style_names,
    join_paragraphs,
)
from quillprint.corpus.readers.docx.package import Package
from quillprint.corpus.readers.docx.runs import get_attribute, is_deleted, is_hidden, is_on
from quillprint.corpus.readers.gutenberg import find_book_span, slice_book

_CHARACTERS_BY_TAG = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CUTS_BY_TAG = {
    **dict.fromkeys(("del", "moveFrom"), "tracked deletions."),
    **dict.fromkeys(("footnoteReference", "endnoteReference"), "footnotes and endnotes."),
    **dict.fromkeys(("drawing", "pict", "object"), "pictures and text boxes."),
    **dict.fromkeys(("oMath", "oMathPara"), "equations."),
    **dict.fromkeys(("pPr", "rPr", "sdtPr", "trPr", "tblPr", "tcPr", "Fallback", "rt"), ""),
    "commentReference": "comments.",
    "sym": "signs from symbol fonts.",
    "altChunk": "an embedded document, which Word takes in when it next saves the file.",
}


class TextSpan(NamedTuple):
    """The span ``text[start:end]`` of ``node``: a ``w:t``, tab, break, hyphen or emoji.

    It begins at ``node_offset`` in the node's NFC text; only a paragraph's leading whitespace is
    skipped. The node's parent is its run.
    """

    start: int
    end: int
    node_offset: int
    node: Element
    paragraph: Element


@dataclass(frozen=True)
class DocxMap:
    """``root`` is the XML of the package's main part. ``spans`` are in order."""

    prose: Prose
    root: Element
    spans: tuple[TextSpan, ...]


class _Fragment(NamedTuple):
    text: str
    node: Element
    paragraph: Element


def read_docx(data: bytes) -> Prose:
    return map_docx(data).prose


def map_docx(data: bytes) -> DocxMap:
    """Read the DOCX file ``data``. The spans cover all of its text except paragraph breaks."""
    package = Package(data)
    root = parse_xml(package.read(package.main))
    if get_local_name(root) != "document":
        raise package.build_corruption_error()
    cuts = ["page headers and footers."] if _has_header_or_footer_text(package) else []
    fragment_lists = [
        _compose_fragments(fragments)
        for fragments in _iterate_paragraphs(root, package.hidden_style_ids, cuts)
    ]
    kinds = {id_: get_style_kind(ancestry) for id_, ancestry in package.styles.items()}
    paragraphs = (
        Paragraph(
            "".join(fragment.text for fragment in fragments),
            _get_paragraph_kind(fragments[-1].paragraph, kinds),
        )
        for fragments in fragment_lists
    )
    prose = join_paragraphs(paragraphs, cuts)
    return DocxMap(
        slice_book(prose),
        root,
        tuple(_compute_spans(fragment_lists, *find_book_span(prose.text))),
    )


def _has_header_or_footer_text(package: Package) -> bool:
    parts = package.read_all(package.find_related_parts(package.main, "header", "footer"))
    return any(parse_xml(part).find(".//{*}t") is not None for part in parts.values())


def _iterate_paragraphs(
    root: Element, hidden_style_ids: Collection[str], cuts: list[str]
) -> Iterator[list[_Fragment]]:
    """Yield the fragments of each paragraph, and append what is omitted to ``cuts``."""
    fragments: list[_Fragment] = []
    paragraph = root
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = get_local_name(element)
        if event == "end":
            if tag == "p" and fragments and not _continues_in_next(element):
                yield fragments
                fragments = []
        elif (cut := _get_cut(tag, element, hidden_style_ids)) is not None:
            walk.skip_subtree()
            cuts += [cut] if cut else []
        elif tag == "p":
            paragraph = element
        elif text := _get_text(tag, element):
            fragments.append(_Fragment(normalize_text(text), element, paragraph))
    if fragments:
        yield fragments


def _continues_in_next(paragraph: Element) -> bool:
    """Return whether ``paragraph`` is a drop capital, or its end mark is a tracked deletion."""
    frame = paragraph.find("{*}pPr/{*}framePr")
    return get_attribute(frame, "dropCap") in ("drop", "margin") or is_deleted(paragraph)


def _get_cut(tag: str, element: Element, hidden_style_ids: Collection[str]) -> str | None:
    if tag == "r" and is_hidden(element, hidden_style_ids):
        return "hidden text."
    if tag == "tr" and is_deleted(element):
        return _CUTS_BY_TAG["del"]
    if tag == "sdt" and is_on(element.find("{*}sdtPr/{*}showingPlcHdr")):
        return "the prompts in boxes that were not filled in."
    return _CUTS_BY_TAG.get(tag)


def _get_text(tag: str, element: Element) -> str | None:
    # Word writes an emoji as a code, with its text as the fallback for older programs.
    if tag == "AlternateContent" and element.find("{*}Choice/{*}symEx") is not None:
        return element.findtext("{*}Fallback/{*}t")
    return element.text if tag == "t" else _CHARACTERS_BY_TAG.get(tag)


def _compose_fragments(fragments: list[_Fragment]) -> list[_Fragment]:
    """Normalize to NFC across runs: a leading combining mark joins the previous run's letter."""
    joined = "".join(fragment.text for fragment in fragments)
    if unicodedata.is_normalized("NFC", joined):
        return fragments
    composed: list[_Fragment] = []
    normalized, position, last_character = normalize_text(joined), 0, ""
    for fragment in fragments:
        size = len(normalize_text(last_character + fragment.text)) - len(last_character)
        composed.append(fragment._replace(text=normalized[position : position + size]))
        position, last_character = (
            position + size,
            normalize_text(last_character + fragment.text)[-1:],
        )
    composed[-1] = composed[-1]._replace(text=composed[-1].text + normalized[position:])
    return composed


def _compute_spans(
    fragment_lists: list[list[_Fragment]], book_start: int, book_end: int
) -> Iterator[TextSpan]:
    """Compute offsets as ``join_paragraphs`` does, clipped to ``book_start:book_end``."""
    paragraph_start = 0
    for fragments in fragment_lists:
        text = "".join(fragment.text for fragment in fragments)
        if not text.strip():
            continue
        paragraph_end = paragraph_start + len(text.strip())
        position = paragraph_start - (len(text) - len(text.lstrip()))
        for fragment in fragments:
            start, end = (
                max(position, paragraph_start, book_start),
                min(position + len(fragment.text), paragraph_end, book_end),
            )
            if start < end:
                yield TextSpan(
                    start - book_start, end - book_start, start - position, *fragment[1:]
                )
            position += len(fragment.text)
        paragraph_start = paragraph_end + len(PARAGRAPH_BREAK)


def get_style_kind(ancestry: list[Element]) -> BlockKind | None:
    """Return the block kind of a style, by its name: ids are localized, built-in names are not."""
    return classify_style_names(get_attribute(style.find("{*}name")) for style in ancestry)


def _get_paragraph_kind(paragraph: Element, kinds: dict[str, BlockKind | None]) -> BlockKind | None:
    if next(paragraph.iterancestors("{*}tbl"), None) is not None:
        return "table"
    return kinds.get(get_attribute(paragraph.find("{*}pPr/{*}pStyle")))
