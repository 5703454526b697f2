"""Excerpts for display: a span of a text with the whole words around it."""

import re
from typing import NamedTuple

from quillprint.text.invisible import remove_invisible

_WHITESPACE = re.compile(r"\s+")


class Excerpt(NamedTuple):
    """A span (``match``) and its context, on one line and without invisible characters."""

    before: str
    match: str
    after: str


def extract_excerpt(
    text: str, start: int, end: int, context_length: int, *, ellipsis: str = "…"
) -> Excerpt:
    """Return ``text[start:end]`` with up to ``context_length`` characters on each side.

    A side that is truncated ends at a space, if it contains one, and gets ``ellipsis``.
    """
    margin = 2 * context_length + 1  # runs of white space are collapsed
    parts = text[max(start - margin, 0) : start], text[start:end], text[end : end + margin]
    before, match, after = (_WHITESPACE.sub(" ", remove_invisible(part)) for part in parts)
    if len(before) > context_length or start > margin:
        before = ellipsis + before[-context_length - 1 :].split(" ", 1)[-1][-context_length:]
    if len(after) > context_length or end + margin < len(text):
        after = after[: context_length + 1].rsplit(" ", 1)[0][:context_length] + ellipsis
    return Excerpt(before, match, after)
