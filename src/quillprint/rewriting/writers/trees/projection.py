"""The text of a tree as a ``Draft``, and the conversion between its offsets and tree positions.

An offset counts the code points of the draft's text. A position is ProseMirror's: it counts UTF-16
code units of text, one for each leaf node, and one each for entering and leaving any other node.
"""

import re
from bisect import bisect_left, bisect_right

from quillprint.corpus.readers.contents import PARAGRAPH_BREAK, REFERENCES_HEADING
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.writers.trees.nodes import Node, join_text

_TEXT_BLOCKS = ("plain_text", "paragraph", "heading", "code_block")
_LEAF_BLOCKS = ("block_object", "horizontal_rule")
_PROTECTED_BLOCKS = ("heading", "code_block", "blockquote", "table")
_PROTECTED_MARKS = ("link", "code", "protected")


class TreeText:
    """``draft`` has the non-empty blocks of ``tree``, joined by blank lines."""

    def __init__(self, name: str, tree: Node) -> None:
        self._characters: list[str] = []
        self._starts: list[int] = []  # the position before each character
        self._ends: list[int] = []
        self._protected_spans: list[Span] = []
        self._boundaries: dict[int, bool] = {}  # whether each has equal marks on both sides
        self._is_in_references = False
        self._add_blocks(tree, 0, is_protected=False)
        self.draft = Draft(
            name,
            "".join(self._characters),
            tuple(self._protected_spans),
            tuple(self._boundaries),
            has_editable_layout=any(block.type == "plain_text" for block in tree.content),
            mark_offsets=tuple(filter(self._boundaries.get, self._boundaries)),
        )

    def to_positions(self, start: int, end: int) -> Span:
        """Return the positions of the span ``start:end``. An empty one follows the text before."""
        if start < end:
            return self._starts[start], self._ends[end - 1]
        follows_text = start and (start == len(self._ends) or self._characters[start - 1] != "\n")
        position = self._ends[start - 1] if follows_text else self._starts[start]
        return position, position

    def to_offsets(self, start: int, end: int) -> Span:
        """Return the span of the characters between the positions ``start`` and ``end``."""
        start_offset = bisect_left(self._starts, start)
        return start_offset, max(bisect_right(self._ends, end), start_offset)

    def split_span(self, start: int, end: int) -> list[Span]:
        """Return the positions of ``start:end`` in parts, without objects and block boundaries."""
        parts: list[Span] = []
        for before, after in zip(self._starts[start:end], self._ends[start:end], strict=True):
            if before < after:
                parts.append(
                    (parts.pop()[0] if parts and parts[-1][1] == before else before, after)
                )
        return parts or [self.to_positions(start, start)]

    def _add_blocks(self, parent: Node, position: int, is_protected: bool) -> int:
        """Add the blocks of ``parent``, which start at ``position``. Return where they end."""
        for block in parent.content:
            protects = is_protected or block.type in _PROTECTED_BLOCKS
            if block.type in _LEAF_BLOCKS:
                position += 1
            elif block.type == "raw_block":
                position += 2 + _count_code_units(join_text(block.content))
            elif block.type in _TEXT_BLOCKS:
                protects = protects or bool(block.attrs.get("kind"))
                position = self._add_text_block(block, position + 1, protects) + 1
            else:
                position = self._add_blocks(block, position + 1, protects) + 1
        return position

    def _add_text_block(self, block: Node, position: int, is_protected: bool) -> int:
        texts = ["\n" if node.type == "line_break" else node.text for node in block.content]
        text = "".join(texts)
        # Outer whitespace is part of a text file, but a formatted paragraph does not display it.
        visible = text if block.type == "plain_text" else text.strip()
        visible_start = text.find(visible)
        if visible and block.type == "heading":
            self._is_in_references = bool(REFERENCES_HEADING.fullmatch(visible))
        if visible and self._characters:
            self._characters += PARAGRAPH_BREAK
            self._starts += [self._ends[-1]] * len(PARAGRAPH_BREAK)
            self._ends += [self._ends[-1]] * len(PARAGRAPH_BREAK)
        block_start, index, previous, follows_object = len(self._characters), 0, None, False
        for node, node_text in zip(block.content, texts, strict=True):
            node_start = len(self._characters)
            if node.type == "object":
                position, follows_object = position + 1, True
                continue
            if previous and (follows_object or node.marks != previous.marks):
                self._boundaries[node_start] = node.marks == previous.marks
            for character in node_text:
                size = 1 + (character > "\uffff")
                if 0 <= index - visible_start < len(visible):
                    self._characters.append(character)
                    self._starts.append(position)
                    self._ends.append(position + size)
                index, position = index + 1, position + size
            if node.type == "line_break" and not node.attrs.get("is_soft"):
                self._protect(node_start, len(self._characters))
            if any(m.type in _PROTECTED_MARKS or m.attrs.get("is_field") for m in node.marks):
                self._protect(node_start, len(self._characters))
            previous, follows_object = node, False
        if is_protected or self._is_in_references:
            self._protect(block_start, len(self._characters))
        elif block.type != "plain_text":
            for tab in re.finditer("\t+", visible):
                self._protect(block_start + tab.start(), block_start + tab.end())
        return position

    def _protect(self, start: int, end: int) -> None:
        if start < end:
            self._protected_spans.append((start, end))


def _count_code_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
