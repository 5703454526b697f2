"""A text file as a tree with a single block."""

from collections.abc import Callable, Iterable

from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.writers.trees.nodes import (
    Mark,
    Node,
    TreeFormat,
    build_text_nodes,
    join_text,
)


class PlainTextTree:
    """``write_edits`` returns the file of ``draft`` with edits. Protected spans become marks."""

    format: TreeFormat = "text"

    def __init__(self, draft: Draft, write_edits: Callable[[Iterable[Edit]], bytes]) -> None:
        self._length, self._write_edits = len(draft.text), write_edits
        nodes: list[Node] = []
        offset = 0
        for start, end in draft.protected_spans:
            nodes += build_text_nodes(draft.text[offset:start])
            nodes += build_text_nodes(draft.text[start:end], (Mark("protected"),))
            offset = end
        nodes += build_text_nodes(draft.text[offset:])
        self.tree = Node("doc", content=(Node("plain_text", content=tuple(nodes)),))

    def build_file(self, tree: Node) -> bytes:
        text = join_text(list(tree.iterate_nodes()))
        return self._write_edits([Edit(0, self._length, text, "typed")])

    def list_details(self, tree: Node) -> tuple[IdentifyingDetail, ...]:
        return ()
