"""The body of a rebuilt DOCX package to a document tree."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.readers.docx.document import get_style_kind
from quillprint.corpus.readers.docx.runs import get_attribute, is_on, serialize_formatting
from quillprint.rewriting.writers.ooxml.schema import R, W
from quillprint.rewriting.writers.ooxml.tree import get_text
from quillprint.rewriting.writers.trees.docx_sources import MarkerPair, Source, SourceTable
from quillprint.rewriting.writers.trees.docx_tables import parse_table
from quillprint.rewriting.writers.trees.nodes import (
    Mark,
    Node,
    build_text_nodes,
    join_text,
    merge_text_nodes,
)

CHARACTERS_BY_TAG = {"tab": "\t", "noBreakHyphen": "\u2011"}
_OBJECT_LABELS = {
    **dict.fromkeys(("drawing", "pict"), "picture or shape"),
    **dict.fromkeys(("oMath", "oMathPara"), "equation"),
    "footnoteReference": "footnote",
    "endnoteReference": "endnote",
    "br": "page or column break",
    "sym": "symbol",
    "ptab": "tab",
    "sdt": "placeholder",
    "pgNum": "page number",
}
_STYLE_CLASSES = {"b": "bold", "i": "italic", "strike": "strike", "caps": "uppercase"}
_MAX_LABEL_LENGTH = 200


class BodyParser:
    """``parts`` are the package's filtered parts, and ``targets`` its relationships by id."""

    def __init__(self, parts: Mapping[str, Element], targets: Mapping[str, str]) -> None:
        self.sources = SourceTable()
        self._parts, self._targets = parts, targets
        self._styles = {get_attribute(style, "styleId"): style for style in parts["styles.xml"]}
        self._run_indices: dict[object, int] = {}
        self._open_pairs: list[MarkerPair] = []
        self._empty_bookmarks: list[MarkerPair] = []  # these go around the next run
        self._field_nodes: dict[MarkerPair, list[Node]] = {}  # of the current paragraph
        self._used_pairs: set[MarkerPair] = set()

    def parse_blocks(self, parent: Element) -> tuple[Node, ...]:
        blocks: list[Node] = []
        for element in parent:
            tag = get_local_name(element)
            if tag == "p":
                blocks += self._parse_paragraph(element)
            elif tag == "tbl":
                blocks.append(parse_table(element, self.sources, self.parse_blocks))
            elif tag.startswith("bookmark"):
                self._read_bookmark(element)
            elif tag not in ("tcPr", "sectPr"):
                blocks.append(self._build_object(element, "block_object"))
        return tuple(blocks) or (Node("paragraph"),)

    def _parse_paragraph(self, paragraph: Element) -> Iterator[Node]:
        properties = paragraph.find(f"{W}pPr")
        section = paragraph.find(f"{W}pPr/{W}sectPr")
        if properties is not None and section is not None:
            properties.remove(section)
        styles = self._list_styles(paragraph.find(f"{W}pPr/{W}pStyle"))
        self._field_nodes = {}
        content = merge_text_nodes(_require_link_text(list(self._parse_inlines(paragraph))))
        source = Source(() if properties is None else (properties,))
        attrs: dict[str, Any] = {"source": self.sources.add_source(source)}
        if (kind := get_style_kind(styles)) == "heading":
            level = re.search(r"[1-6]", get_attribute(styles[0].find(f"{W}name")))
            yield Node("heading", attrs | {"level": int(level[0]) if level else 1}, content)
        else:
            attrs |= {"kind": kind or "", **self._get_list_attributes([paragraph, *styles])}
            yield Node("paragraph", attrs, content)
        if section is not None:
            index = self.sources.add_source(Source((section,)))
            yield Node("block_object", {"source": index, "label": "section break"})

    def _list_styles(self, reference: Element | None) -> list[Element]:
        """Return the style that ``reference`` names, followed by those that it is based on."""
        styles: list[Element] = []
        while reference is not None:
            if (style := self._styles.get(get_attribute(reference))) is None or style in styles:
                break
            styles.append(style)
            reference = style.find(f"{W}basedOn")
        return styles

    def _get_list_attributes(self, ancestry: list[Element]) -> dict[str, Any]:
        list_id, level = (
            _find_value(ancestry, f"{W}pPr/{W}numPr/{W}{tag}") for tag in ("numId", "ilvl")
        )
        if not list_id.isdecimal() or list_id == "0" or "numbering.xml" not in self._parts:
            return {}
        numbering, level = [self._parts["numbering.xml"]], level if level.isdecimal() else "0"
        abstract_id = _find_value(numbering, f"{W}num[@{W}numId='{list_id}']/{W}abstractNumId")
        path = f"{W}abstractNum[@{W}abstractNumId='{abstract_id}']/{W}lvl[@{W}ilvl='{level}']"
        is_bullet = _find_value(numbering, f"{path}/{W}numFmt") == "bullet"
        return {"list": "bullet" if is_bullet else "number", "level": int(level)}

    def _parse_inlines(self, parent: Element, link: Mark | None = None) -> Iterator[Node]:
        for element in parent:
            tag = get_local_name(element)
            if tag == "hyperlink":
                href = self._targets.get(element.get(f"{R}id", ""))
                mark = Mark("link", {"href": href or f"#{get_attribute(element, 'anchor')}"})
                yield from self._parse_inlines(element, mark)
            elif tag in ("dir", "bdo"):
                yield from self._parse_inlines(element, link)
            elif tag.startswith("bookmark"):
                self._read_bookmark(element)
            elif element.tag == f"{W}r":
                for child in element:
                    yield from self._parse_run_child(child, element, link)
            elif tag != "pPr":
                yield self._build_object(element)

    def _parse_run_child(self, child: Element, run: Element, link: Mark | None) -> Iterator[Node]:
        tag = get_local_name(child)
        if tag in ("fldChar", "instrText"):
            yield from self._read_field_marker(_wrap_in_run(child, run), child)
            return
        if tag == "rPr":
            return
        marks = self._build_marks(run, link)
        if tag == "t" or tag in CHARACTERS_BY_TAG:
            text = CHARACTERS_BY_TAG.get(tag) or re.sub(r"[\r\n]", " ", child.text or "")
            nodes = build_text_nodes(text, marks)
        elif tag in ("br", "cr") and get_attribute(child, "type") not in ("page", "column"):
            nodes = (Node("line_break", marks=marks),)
        else:
            nodes = (replace(self._build_object(_wrap_in_run(child, run)), marks=marks),)
        for field_nodes in self._field_nodes.values():
            field_nodes += nodes
        yield from nodes

    def _build_marks(self, run: Element, link: Mark | None) -> tuple[Mark, ...]:
        pairs: list[MarkerPair] = []
        for pair in (*self._open_pairs, *self._empty_bookmarks):
            if match := re.fullmatch(r' HYPERLINK "(.*)" ', _get_field_code(pair)):
                link = Mark("link", {"href": match[1]})
            else:
                pairs.append(pair)
        self._used_pairs.update(self._open_pairs)
        self._empty_bookmarks = []
        direction = next(run.iterancestors(f"{W}dir", f"{W}bdo"), None)
        key = serialize_formatting(run), tuple(pairs), direction
        if key not in self._run_indices:
            source = Source(tuple(run.findall(f"{W}rPr")), tuple(pairs), direction)
            self._run_indices[key] = self.sources.add_source(source)
        attrs = {
            "source": self._run_indices[key],
            "style": self._describe_style(run),
            "is_field": any(pair.is_field for pair in pairs),
        }
        return (*([link] if link else []), Mark("run", attrs))

    def _describe_style(self, run: Element) -> str:
        """Return the names of the formatting that the editor displays, such as ``bold italic``."""
        ancestry = [run, *self._list_styles(run.find(f"{W}rPr/{W}rStyle"))]
        names = [
            name
            for tag, name in _STYLE_CLASSES.items()
            if is_on(_find_element(ancestry, f"{W}rPr/{W}{tag}"))
        ]
        names += ["underline"] if _find_value(ancestry, f"{W}rPr/{W}u") not in ("", "none") else []
        return " ".join([*names, _find_value(ancestry, f"{W}rPr/{W}vertAlign")]).strip()

    def _read_bookmark(self, marker: Element) -> None:
        if get_local_name(marker) == "bookmarkStart":
            self._open_pairs.append(MarkerPair([marker]))
            return
        for pair in self._open_pairs:
            if get_attribute(pair.opening[0], "id") == get_attribute(marker, "id"):
                pair.closing.append(marker)
                self._open_pairs.remove(pair)
                self._empty_bookmarks += [] if pair in self._used_pairs else [pair]
                break

    def _read_field_marker(self, run: Element, marker: Element) -> Iterator[Node]:
        """Extend the innermost field by ``marker``. Yield an object if it ends without a result."""
        marker_type = get_attribute(marker, "fldCharType")
        if marker_type == "begin":
            self._open_pairs.append(MarkerPair([], is_field=True))
            self._field_nodes[self._open_pairs[-1]] = []
        if not (pair := next((p for p in reversed(self._open_pairs) if p.is_field), None)):
            return
        (pair.closing if marker_type == "end" else pair.opening).append(run)
        if marker_type == "end":
            self._open_pairs.remove(pair)
            if pair in self._field_nodes:
                pair.text = join_text(self._field_nodes.pop(pair))
            if pair not in self._used_pairs:
                index = self.sources.add_source(Source((*pair.opening, *pair.closing)))
                yield Node("object", {"source": index, "label": f"{_get_field_code(pair)}field"})

    def _build_object(self, element: Element, node_type: str = "object") -> Node:
        """Return a leaf node for ``element``, labelled with its kind and the text that it holds."""
        content = element[-1] if element.tag == f"{W}r" else element
        tag, text = get_local_name(content), get_text(content)
        if tag.endswith("noteReference"):
            notes = self._parts.get(f"{tag.removesuffix('Reference')}s.xml", ())
            note_id = get_attribute(content, "id")
            text = "".join(get_text(note) for note in notes if get_attribute(note, "id") == note_id)
        label = ": ".join(filter(None, (_OBJECT_LABELS.get(tag, tag), text.strip())))
        label = label if len(label) <= _MAX_LABEL_LENGTH else f"{label[:_MAX_LABEL_LENGTH]}…"
        return Node(
            node_type, {"source": self.sources.add_source(Source((element,))), "label": label}
        )


def _wrap_in_run(child: Element, run: Element) -> Element:
    """Return a new run with the properties of ``run`` and a copy of ``child`` alone."""
    wrapper = run.makeelement(run.tag)
    wrapper.extend(Source((*run.findall(f"{W}rPr"), child)).copy_elements())
    return wrapper


def _get_field_code(pair: MarkerPair) -> str:
    return "".join(element.findtext(f"{W}instrText", "") for element in pair.opening)


def _require_link_text(nodes: list[Node]) -> Iterator[Node]:
    """Record the text of each external link, since its target is kept only if the text shows it."""
    for link, group in groupby(nodes, lambda node: node.get_mark("link")):
        linked = list(group)
        if link and not link.attrs["href"].startswith("#"):
            link = Mark("link", link.attrs | {"required_text": join_text(linked)})
            linked = [replace(node, marks=(link, *node.marks[1:])) for node in linked]
        yield from linked


def _find_element(roots: list[Element], path: str) -> Element | None:
    return next((element for root in roots for element in root.iterfind(path)), None)


def _find_value(roots: list[Element], path: str) -> str:
    return get_attribute(_find_element(roots, path))
