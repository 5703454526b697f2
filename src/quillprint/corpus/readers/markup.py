"""Extraction of paragraphs from an element tree. Each format supplies only the elements' roles."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from quillprint.corpus.archives import Element
from quillprint.corpus.documents import BlockKind
from quillprint.corpus.readers.contents import Paragraph
from quillprint.corpus.readers.hyphenation import BREAK_HYPHEN

_SOFT_HYPHEN = "\xad"  # a hyphenation hint, which would otherwise create a distinct word type
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")
_SPACED_BREAK = re.compile(r" ?([\n\t]) ?")
_BLANK_LINES = re.compile(r"\n\s*\n")
_DOUBLE_SPACE = re.compile(" {2,}")


class ElementRole(NamedTuple):
    """How an element is read.

    Args:
        block: Whether it starts and ends a paragraph.
        kind: The kind of block that its paragraphs form.
        cut: If not ``None``, the element is omitted, and reported with this text unless empty.
        prefix: The text that is inserted before it.
        verbatim: Whether its whitespace is preserved.
    """

    block: bool = False
    kind: BlockKind | None = None
    cut: str | None = None
    prefix: str = ""
    verbatim: bool = False


INLINE, BLOCK, OMITTED = ElementRole(), ElementRole(block=True), ElementRole(cut="")
LINE_BREAK, CELL = ElementRole(prefix="\n"), ElementRole(prefix="\t")
# These prefixes are control characters, which XML cannot contain.
WORD_BREAK = ElementRole(prefix="\b")  # a line or page break inside a word
SOURCE_LINE_BREAK, SOURCE_PAGE_BREAK = ElementRole(prefix="\v"), ElementRole(prefix="\x1c")
NO_SPACE = ElementRole(prefix="\x1d")  # removes the whitespace on both sides
PRESERVED_SPACE = "\x1f"
_CONTROL_PREFIX = re.compile("[\b\v\x1c\x1d]")
_LINE_END_HYPHEN = re.compile(r"(?<=\w)([-‐⸗=¬\xad]) *+[\v\x1c]\s*+(?=\w)")


@dataclass
class ParagraphCollector:
    """Accumulates paragraphs, and the descriptions of omitted elements."""

    paragraphs: list[Paragraph] = field(default_factory=list)
    cuts: list[str] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)

    def read(self, root: Element, classify: Callable[[Element], ElementRole]) -> None:
        """Add the text under ``root``. An outer element's block kind overrides an inner one's."""
        roles = [BLOCK]
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                if (closed_role := roles.pop()).block:
                    self._end_paragraph(closed_role)
                if element is not root:
                    self._append_text(element.tail, roles[-1])
                continue
            parent_role, role = (
                roles[-1],
                classify(element) if isinstance(element.tag, str) else OMITTED,
            )
            if role.block:
                self._end_paragraph(parent_role)
            roles.append(
                role._replace(
                    kind=parent_role.kind or role.kind,
                    verbatim=parent_role.verbatim or role.verbatim,
                )
            )
            if role.cut is None:
                self._parts.append(role.prefix)
                self._append_text(element.text, roles[-1])
            else:
                walk.skip_subtree()
                if role.cut and any(text.strip() for text in element.itertext()):
                    self.cuts.append(role.cut)
        self._end_paragraph(BLOCK)

    def _append_text(self, text: str | None, role: ElementRole) -> None:
        if text:
            self._parts.append(text if role.verbatim else _WHITESPACE.sub(" ", text))

    def _end_paragraph(self, role: ElementRole) -> None:
        text = "".join(self._parts)
        self._parts.clear()
        if not text or text.isspace():
            return
        if _CONTROL_PREFIX.search(text):
            text = _resolve_breaks(text)
        text = text.replace(_SOFT_HYPHEN, "")
        if not role.verbatim:
            text = _SPACED_BREAK.sub(r"\1", _DOUBLE_SPACE.sub(" ", text))
            text = _BLANK_LINES.sub("\n\n", text)
        self.paragraphs.append(Paragraph(text.replace(PRESERVED_SPACE, " "), role.kind))


def _resolve_breaks(text: str) -> str:
    """Apply the control prefixes. A hyphen that may belong to its word gets a marker."""
    text = "".join(part.strip(" ") for part in text.split("\x1d"))
    *broken_parts, last_part = (part.strip() for part in text.split("\b"))
    text = "".join(part.rstrip("-‐⸗=¬") for part in broken_parts) + last_part
    text = _LINE_END_HYPHEN.sub(lambda match: "" if match[1] in "¬\xad" else BREAK_HYPHEN, text)
    return text.replace("\v", " ").replace("\x1c", "")
