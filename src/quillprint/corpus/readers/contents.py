"""The return types of readers, and the joining of paragraphs into one text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import Block, BlockKind, Document

PARAGRAPH_BREAK = "\n\n"

REFERENCES_HEADING = re.compile(
    r"[\d.\s]*(references?( list)?|(select(ed)? )?bibliograph(y|ie)|(works|literature) cited"
    r"|literatur(verzeichnis)?|références|referencias|bibliograf[íi]a):?",
    re.IGNORECASE,
)
_STYLE_PATTERNS: dict[BlockKind, re.Pattern[str]] = {
    "heading": re.compile(r"^(heading ?\d|title|subtitle|toc heading)"),
    "quotation": re.compile(r"quot|^block ?text|^epigraph"),
    "references": re.compile(r"bibliograph|^references?$|works cited"),
    "code": re.compile(r"\bcode\b|preformatted"),
    "table": re.compile(r"^(toc ?\d|caption|table of figures)"),
}


@dataclass(frozen=True)
class Prose:
    """The contents of a single-document file. Each of ``cuts`` describes an omitted part."""

    text: str
    blocks: tuple[Block, ...] = ()
    cuts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Records:
    """The contents of a multi-document file: rows, messages or speeches.

    A document whose id is ``""`` is identified by its entry in ``numbers``. A play also has
    ``full_text``: all of its speeches as one text by the playwright.
    """

    documents: list[Document] = field(default_factory=list)
    numbers: list[int | str] = field(default_factory=list)
    cuts: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    full_text: Prose | None = None

    def add(self, number: int | str, document: Document) -> None:
        self.numbers.append(number)
        self.documents.append(document)


class Paragraph(NamedTuple):
    text: str
    kind: BlockKind | None = None


def join_paragraphs(paragraphs: Iterable[Paragraph], cuts: Iterable[str] = ()) -> Prose:
    """Join ``paragraphs`` with blank lines. Adjacent paragraphs of one kind form one block.

    The text under a heading such as "References" is a reference list, up to the next heading.
    """
    texts: list[str] = []
    blocks: list[Block] = []
    start, previous_kind, in_references = 0, None, False
    for raw_text, markup_kind in paragraphs:
        if not (text := normalize_text(raw_text).strip()):
            continue
        end, kind = start + len(text), markup_kind
        if kind == "heading":
            in_references = bool(REFERENCES_HEADING.fullmatch(text))
        elif in_references:
            kind = "references"
        if kind:
            extends_block = kind == previous_kind and kind != "heading"
            blocks.append(Block(kind, blocks.pop().start if extends_block else start, end))
        texts.append(text)
        start, previous_kind = end + len(PARAGRAPH_BREAK), kind
    return Prose(PARAGRAPH_BREAK.join(texts), tuple(blocks), tuple(dict.fromkeys(cuts)))


def classify_style_names(names: Iterable[str]) -> BlockKind | None:
    """Return the block kind of the first of a word processor's style ``names`` that has one."""
    for name in names:
        for kind, pattern in _STYLE_PATTERNS.items():
            if pattern.search(name.lower()):
                return kind
    return None


def remove_spans(prose: Prose, spans: list[tuple[int, int]], cut: str) -> Prose:
    """Return ``prose`` without the sorted, disjoint ``spans``, and with its blocks moved."""
    starts, ends = (
        [0, *(end for _, end in spans)],
        [*(start for start, _ in spans), len(prose.text)],
    )
    parts = [prose.text[start:end] for start, end in zip(starts, ends, strict=True)]
    new_starts = [0, *accumulate(map(len, parts))]

    def map_offset(offset: int) -> int:
        index = bisect_right(starts, offset) - 1
        return new_starts[index] + min(offset, ends[index]) - starts[index]

    blocks = (
        Block(block.kind, map_offset(block.start), map_offset(block.end)) for block in prose.blocks
    )
    nonempty_blocks = tuple(block for block in blocks if block.start < block.end)
    return Prose("".join(parts), nonempty_blocks, (*prose.cuts, cut))


def slice_prose(prose: Prose, start: int, end: int, cuts: Iterable[str] = ()) -> Prose:
    """Return the span ``start:end`` of ``prose`` with its blocks, and with ``cuts`` appended."""
    blocks = tuple(
        Block(block.kind, max(block.start, start) - start, min(block.end, end) - start)
        for block in prose.blocks
        if block.start < end and block.end > start
    )
    return Prose(prose.text[start:end], blocks, (*prose.cuts, *cuts))
