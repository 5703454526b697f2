"""Removal of invisible characters from documents. Every analysis receives the visible text."""

from dataclasses import replace

from quillprint.corpus.documents import Block, Document, VisibleText
from quillprint.text.invisible import map_visible_offsets, remove_invisible


def make_visible(document: Document, *, strip: bool = False) -> Document:
    """Remove the invisible characters of ``document``, and move its blocks to match.

    ``strip`` also removes the white space that this exposes at either end of a text with no blocks.
    """
    if isinstance(document.text, VisibleText):
        return document
    if (visible := remove_invisible(document.text)) is document.text:
        return document
    text = VisibleText(visible.strip() if strip else visible)
    text.original, text.original_blocks = document.text, document.blocks
    blocks = []
    if document.blocks:
        offsets = map_visible_offsets(document.text)
        for block in document.blocks:
            start, end = offsets.searchsorted([block.start, block.end]).tolist()
            if start < end:
                blocks.append(Block(block.kind, start, end))
    return replace(document, text=text, blocks=tuple(blocks))


def restore_invisible(document: Document) -> Document:
    """Undo ``make_visible``."""
    if not isinstance(text := document.text, VisibleText):
        return document
    return replace(document, text=text.original, blocks=text.original_blocks)
