"""A DOCX file as a tree. The body is regenerated from the tree, and then filtered as usual."""

import copy
import re
from collections.abc import Sequence
from itertools import groupby

from lxml import etree

from quillprint.corpus.archives import Element
from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.writers.ooxml.output import MAIN_PART, OutputPackage
from quillprint.rewriting.writers.ooxml.schema import R, W
from quillprint.rewriting.writers.ooxml.tree import append_child, append_text
from quillprint.rewriting.writers.trees.docx_parsing import CHARACTERS_BY_TAG, BodyParser
from quillprint.rewriting.writers.trees.docx_sources import MarkerPair, Source, SourceTable
from quillprint.rewriting.writers.trees.docx_tables import append_table
from quillprint.rewriting.writers.trees.nodes import Node, TreeFormat, is_blank

_TAGS_BY_CHARACTER = {character: tag for tag, character in CHARACTERS_BY_TAG.items()} | {"\n": "br"}
_TEXT_PART = re.compile(f"[{''.join(_TAGS_BY_CHARACTER)}]|[^{''.join(_TAGS_BY_CHARACTER)}]+")
# New text in a cleared paragraph takes these properties of the paragraph's end mark.
_FONT_PROPERTIES = (f"{W}rFonts", f"{W}sz", f"{W}szCs")


class DocxTree:
    """``package`` is already filtered. ``details`` are those of its headers, notes and boxes."""

    format: TreeFormat = "docx"

    def __init__(self, package: OutputPackage, details: tuple[IdentifyingDetail, ...]) -> None:
        self._package, self._details = package, details
        parser = BodyParser(package.parts, package.get_targets())
        self._root = package.parts[MAIN_PART]
        bodies = self._root.findall(f"{W}body") or [append_child(self._root, "body")]
        blocks = tuple(block for body in bodies for block in parser.parse_blocks(body))
        self.tree, self._sources = Node("doc", content=blocks), parser.sources
        self._blank_sources = {
            node.attrs.get("source")
            for node in self.tree.iterate_nodes()
            if node.type in ("paragraph", "heading") and is_blank(node.content)
        }

    def build_file(self, tree: Node) -> bytes:
        root = self._root.makeelement(self._root.tag, nsmap=self._root.nsmap)
        root.extend(map(copy.deepcopy, self._root.iterfind(f"{W}background")))
        body = append_child(root, "body")
        builder = _BodyBuilder(self._package, self._sources, self._blank_sources)
        builder.append_blocks(body, tree.content)
        builder.insert_markers()
        body.extend(map(copy.deepcopy, self._root.findall(f"{W}body/{W}sectPr")[-1:]))
        return self._package.serialize(root)

    def list_details(self, tree: Node) -> tuple[IdentifyingDetail, ...]:
        return self._details


class _BodyBuilder:
    """``blank_sources`` are those of the paragraphs that were empty in the original file."""

    def __init__(
        self, package: OutputPackage, sources: SourceTable, blank_sources: set[int | None]
    ) -> None:
        self._package, self._sources, self._blank_sources = package, sources, blank_sources
        self._runs: list[tuple[Element, str, tuple[MarkerPair, ...]]] = []

    def append_blocks(self, parent: Element, blocks: Sequence[Node]) -> None:
        for block in blocks:
            index = block.attrs.get("source")
            elements = self._sources.get_source(index).copy_elements()
            if block.type == "table":
                if len(parent) and parent[-1].tag == f"{W}tbl":
                    append_child(parent, "p")  # Word would join the two tables.
                append_table(parent, block, self._sources, self.append_blocks)
            elif block.type == "block_object":
                for element in elements:
                    _append_object(parent, element)
            else:
                has_marker = block.type == "heading" or block.attrs.get("list")
                if not (has_marker and is_blank(block.content)) or index in self._blank_sources:
                    paragraph = append_child(parent, "p")
                    paragraph.extend(elements)
                    self._append_inlines(paragraph, block.content)
        if not len(parent) or parent[-1].tag in (f"{W}tbl", f"{W}tcPr"):
            append_child(parent, "p")  # Word requires one at the end of a cell.

    def insert_markers(self) -> None:
        """Put each field and bookmark around the first stretch of its runs that is left."""
        first_indices: dict[MarkerPair, int] = {}
        for index, (_, _, pairs) in enumerate(self._runs):
            for pair in pairs:
                first_indices.setdefault(pair, index)
        for pair, index in first_indices.items():
            end = index + 1
            while end < len(self._runs) and pair in self._runs[end][2]:
                end += 1
            stretch = self._runs[index:end]
            if pair.closing and pair.text in (None, "".join(text for _, text, _ in stretch)):
                _surround_runs(stretch[0][0], stretch[-1][0], pair)

    def _append_inlines(self, paragraph: Element, nodes: Sequence[Node]) -> None:
        for link, group in groupby(nodes, lambda node: node.get_mark("link")):
            parent = paragraph
            if link and (href := link.attrs["href"]).startswith("#"):
                parent = append_child(paragraph, "hyperlink", anchor=href[1:])
            elif link:
                parent = append_child(paragraph, "hyperlink")
                parent.set(f"{R}id", self._package.add_relationship("hyperlink", href))
            for node in group:
                self._append_inline(parent, paragraph, node)

    def _append_inline(self, parent: Element, paragraph: Element, node: Node) -> None:
        mark = node.get_mark("run")
        source = self._sources.get_source(mark.attrs["source"] if mark else None)
        if (direction := source.direction) is not None:
            parent = etree.SubElement(parent, direction.tag, dict(direction.attrib))
        if node.type == "object":
            elements = self._sources.get_source(node.attrs.get("source")).copy_elements()
            parent.extend(elements)
            self._runs += ((element, "", source.marker_pairs) for element in elements if mark)
            return
        run = append_child(parent, "r")
        run.extend(source.copy_elements())
        defaults = paragraph.iterfind(f"{W}pPr/{W}rPr/*")
        if not mark and (font := [item for item in defaults if item.tag in _FONT_PROPERTIES]):
            append_child(run, "rPr").extend(map(copy.deepcopy, font))
        for part in _TEXT_PART.findall("\n" if node.type == "line_break" else node.text):
            if part in _TAGS_BY_CHARACTER:
                append_child(run, _TAGS_BY_CHARACTER[part])
            else:
                append_text(run, part)
        self._runs.append((run, node.text, source.marker_pairs))


def _append_object(parent: Element, element: Element) -> None:
    """Append a block. A section break becomes a property of the paragraph that ends the section."""
    if element.tag != f"{W}sectPr":
        parent.append(element)
        return
    last = parent[-1] if len(parent) else parent
    if last.tag != f"{W}p" or last.find(f"{W}pPr/{W}sectPr") is not None:
        last = append_child(parent, "p")
    if (properties := last.find(f"{W}pPr")) is None:
        last.insert(0, properties := append_child(last, "pPr"))
    properties.append(element)


def _surround_runs(first: Element, last: Element, pair: MarkerPair) -> None:
    first_parent, last_parent = first.getparent(), last.getparent()
    if first_parent is not last_parent:  # The markers must not go inside a link at either end.
        first, last = (
            parent if parent is not None and parent.tag != f"{W}p" else run
            for run, parent in ((first, first_parent), (last, last_parent))
        )
    for element in Source(tuple(pair.opening)).copy_elements():
        first.addprevious(element)
    for element in Source(tuple(pair.closing)).copy_elements():
        last.addnext(element)
