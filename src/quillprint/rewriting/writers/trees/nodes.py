"""The document tree that all formats share. Its JSON form is that of a ProseMirror document.

``web/static/editor/schema.js`` defines the types of nodes and marks, and their attributes.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from quillprint.rewriting.details import IdentifyingDetail

type TreeFormat = Literal["text", "markdown", "docx"]


@dataclass(frozen=True)
class Mark:
    """Inline formatting, or a link."""

    type: str
    attrs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Node:
    """A block with its ``content``, an inline object, or (with the type ``text``) a string."""

    type: str
    attrs: dict[str, Any] = field(default_factory=dict)
    content: tuple[Node, ...] = ()
    marks: tuple[Mark, ...] = ()
    text: str = ""

    def iterate_nodes(self) -> Iterator[Node]:
        """Yield this node and its descendants in document order."""
        yield self
        for child in self.content:
            yield from child.iterate_nodes()

    def get_mark(self, mark_type: str) -> Mark | None:
        return next((mark for mark in self.marks if mark.type == mark_type), None)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, without empty fields."""
        fields = {
            "type": self.type,
            "attrs": self.attrs,
            "content": [child.to_dict() for child in self.content],
            "marks": [vars(mark) for mark in self.marks],
            "text": self.text,
        }
        return {name: value for name, value in fields.items() if value}


class TreeFile(Protocol):
    """A file that was read as ``tree``, and that can be written from any edited form of it."""

    format: TreeFormat
    tree: Node

    def build_file(self, tree: Node) -> bytes: ...

    def list_details(self, tree: Node) -> tuple[IdentifyingDetail, ...]:
        """Return the details that the file of ``tree`` would hold outside its text."""
        ...


def build_text_nodes(text: str, marks: tuple[Mark, ...] = ()) -> tuple[Node, ...]:
    """Return one text node, or none for an empty ``text``, which ProseMirror forbids."""
    return (Node("text", marks=marks, text=text),) if text else ()


def merge_text_nodes(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """Join adjacent text nodes that have equal marks."""
    merged: list[Node] = []
    for node in nodes:
        if merged and merged[-1].type == node.type == "text" and merged[-1].marks == node.marks:
            node = Node("text", marks=node.marks, text=merged.pop().text + node.text)
        merged.append(node)
    return tuple(merged)


def join_text(nodes: Sequence[Node]) -> str:
    return "".join(node.text for node in nodes)


def is_blank(nodes: Sequence[Node]) -> bool:
    """Return whether the inline ``nodes`` display nothing but whitespace."""
    return not any(node.type == "object" or node.text.strip() for node in nodes)
