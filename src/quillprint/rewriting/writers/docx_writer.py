"""Writing a DOCX file back. An edit changes the runs that hold its text, so formatting is kept."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.readers.docx.document import DocxMap, map_docx
from quillprint.corpus.readers.docx.runs import serialize_formatting, set_text
from quillprint.rewriting.details import find_details
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit, apply_edits, trim_edit
from quillprint.rewriting.markup import split_edits
from quillprint.rewriting.writers.ooxml.rebuild import rebuild_package
from quillprint.rewriting.writers.ooxml.report import RebuildReport
from quillprint.rewriting.writers.trees.docx import DocxTree
from quillprint.runtime.errors import OutputError

_ANCHOR_TAGS = ("footnoteReference", "endnoteReference", "drawing", "pict", "oMath", "sym")


class DocxWriter:
    """The file is rebuilt first, so the draft's text is exactly what will be written."""

    def __init__(self, name: str, data: bytes) -> None:
        report = RebuildReport()
        self._package = rebuild_package(data, report)
        self._unfiltered = self._package.serialize_for_reading()
        mapped = map_docx(self._unfiltered)
        formats, protected_nodes = _inspect_formatting(mapped)
        protected_spans = [(block.start, block.end) for block in mapped.prose.blocks]
        protected_spans += [
            (span.start, span.end) for span in mapped.spans if span.node in protected_nodes
        ]
        # Maps each boundary to whether the run properties are equal on both sides.
        boundaries = {
            right.start: formats[left.node][1] == formats[right.node][1]
            for left, right in pairwise(mapped.spans)
            if formats[left.node] != formats[right.node]
        }
        self.draft = Draft(
            name,
            mapped.prose.text,
            tuple(protected_spans),
            tuple(boundaries),
            has_editable_layout=False,
            mark_offsets=tuple(filter(boundaries.get, boundaries)),
        )
        self._package.filter_parts(mapped.root, report)
        self.notices = report.format_notices(name)
        self.details = tuple(
            replace(detail, places=()) for detail in find_details(report.unedited_text)
        )

    def read_tree(self) -> DocxTree:
        return DocxTree(self._package.copy_filtered(), self.details)

    def build_file(self, edits: Iterable[Edit]) -> bytes:
        mapped = map_docx(self._unfiltered)
        spans = [span for span in mapped.spans if get_local_name(span.node) == "t"]
        starts = [span.start for span in spans]
        edits_by_span: dict[int, list[Edit]] = {}
        for edit in split_edits(self.draft, edits):
            start, end, new = trim_edit(self.draft.text, edit)
            if edit.kind == "typed" and "\n" in self.draft.text[start:end] + new:
                raise OutputError(
                    f"These edits add or join paragraphs, so they cannot be replayed on "
                    f"{self.draft.id}. Write a .txt file, or download the Word file in the editor."
                )
            first_index = max(bisect_right(starts, start - (edit.start < start == end)) - 1, 0)
            for index in range(first_index, max(bisect_left(starts, end), first_index + 1)):
                span = spans[index]
                clipped = (min(max(offset, span.start), span.end) for offset in (start, end))
                node_start, node_end = (
                    offset - span.start + span.node_offset for offset in clipped
                )
                edits_by_span.setdefault(index, []).append(
                    Edit(node_start, node_end, new if index == first_index else "", "")
                )
        for index, span_edits in edits_by_span.items():
            node = spans[index].node
            set_text(node, apply_edits(normalize_text(node.text or ""), span_edits))
        return self._package.serialize(mapped.root)


def _inspect_formatting(mapped: DocxMap) -> tuple[dict[Element, tuple[int, bytes]], set[Element]]:
    """Return a formatting key per text node, and the nodes of links, fields, tabs and breaks."""
    nodes = {span.node for span in mapped.spans}
    formats, protected_nodes = {}, set()
    anchor_count = field_depth = 0
    for element in mapped.root.iter():
        tag = get_local_name(element)
        anchor_count += tag in _ANCHOR_TAGS
        if tag == "fldChar":
            marker_types = set(element.attrib.values())
            field_depth = max(field_depth + ("begin" in marker_types) - ("end" in marker_types), 0)
        if element in nodes:
            formats[element] = anchor_count, serialize_formatting(element.getparent())
            is_in_link = next(element.iterancestors("{*}hyperlink"), None) is not None
            if is_in_link or field_depth or tag != "t":
                protected_nodes.add(element)
    return formats, protected_nodes
