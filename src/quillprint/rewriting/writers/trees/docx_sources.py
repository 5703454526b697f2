"""The parts of a DOCX body that a tree does not hold, but refers to by a ``source`` index.

They come from the rebuilt package, so an edited tree can bring back nothing that was removed.
"""

import copy
from dataclasses import dataclass, field

from quillprint.corpus.archives import Element
from quillprint.runtime.errors import InputError


@dataclass(eq=False)
class MarkerPair:
    """A field or a bookmark: the elements that go before its runs, and those that go after.

    ``text`` is the result of a field within one paragraph. A word processor would undo an edit of
    it at the next update, so the edited text is written without the field.
    """

    opening: list[Element]
    closing: list[Element] = field(default_factory=list)
    is_field: bool = False
    text: str | None = None


@dataclass(frozen=True)
class Source:
    """The ``elements`` to copy for a node or a mark. A run also has what encloses it."""

    elements: tuple[Element, ...] = ()
    marker_pairs: tuple[MarkerPair, ...] = ()
    direction: Element | None = None  # a w:dir or w:bdo

    def copy_elements(self) -> list[Element]:
        return [copy.deepcopy(element) for element in self.elements]


class SourceTable:
    def __init__(self) -> None:
        self._sources: list[Source] = []

    def add_source(self, source: Source) -> int:
        self._sources.append(source)
        return len(self._sources) - 1

    def get_source(self, index: int | None) -> Source:
        """Return the source at ``index``. A new node has the index ``None``, and an empty one."""
        if index is None:
            return Source()
        if not (isinstance(index, int) and 0 <= index < len(self._sources)):
            raise InputError("The document has a part of another file. Undo the last paste.")
        return self._sources[index]
