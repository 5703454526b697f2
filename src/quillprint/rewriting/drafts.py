"""A text to rewrite, with the constraints that come from its file's markup."""

import re
from dataclasses import dataclass

from quillprint.text.invisible import IGNORABLE

type Span = tuple[int, int]

INVISIBLE_RUN = re.compile(f"[{IGNORABLE}]+")
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


@dataclass(frozen=True)
class Draft:
    """One document to rewrite.

    Attributes:
        id: The document's identifier, such as its file name.
        text: The text without markup.
        protected_spans: Character ranges that no edit may overlap, such as headings and code.
        markup_boundaries: Offsets at which the markup changes. An edit that crosses one must
            keep the text beside it, as ``markup.Markup`` describes.
        has_editable_layout: False where indentation and trailing spaces are part of the markup.
        mark_offsets: The ``markup_boundaries`` with one format on both sides, such as the offset
            of a footnote mark.
    """

    id: str
    text: str
    protected_spans: tuple[Span, ...] = ()
    markup_boundaries: tuple[int, ...] = ()
    has_editable_layout: bool = True
    mark_offsets: tuple[int, ...] = ()


def make_word_set(words: str) -> frozenset[str]:
    """Return the set of the whitespace-separated ``words``."""
    return frozenset(words.split())
