"""Comments and front matter in Markdown source, which the rendered text does not show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from quillprint.corpus.readers.markdown import FRONT_MATTER, get_markdown_parser
from quillprint.rewriting.drafts import Span

_ALLOWED_KEYS = ("title", "subtitle", "lang", "language", "tags", "keywords", "categories")
# The start of a top-level entry, by the front matter's delimiter. Other lines continue an entry.
_ENTRY_STARTS = {
    "---": re.compile(r"(?![\s#\]]|-(?:\s|$))([^:=\n]+)"),
    "+++": re.compile(r"""\s*(\[+[\w.-]+\]+(?=\s*(?:#|$))|[\w."'-]+(?=\s*[=:]))"""),
}
_VALUE_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*+"|(?<!\w)'[^'\n]*+'|(?P<comment>[ \t]#.*)""")
# Escapes and code spans are matched so that a comment marker inside one is skipped.
_BODY_TOKEN = re.compile(
    r"""(?P<html><!--)
    | (?P<definition>^\ {0,3}\[(?://|comment)\]:[ \t]*(?:\#|<>).*)
    | (?P<literal>\\.|(?<!`)(?P<ticks>`{1,20}+)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)(?P=ticks)(?!`))
    """,
    re.VERBOSE | re.MULTILINE,
)
_EMPTY_LINES = re.compile(r"(?:[ \t]*(?:\n|\Z))*")


@dataclass
class Metadata:
    """The ``spans`` to delete, in order. They hold front matter ``keys`` and comments."""

    spans: list[Span] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    comment_count: int = 0


def find_metadata(text: str) -> Metadata:
    """Find the comments outside code, and the front matter entries not in ``_ALLOWED_KEYS``."""
    metadata, position = Metadata(), 0
    if front_matter := FRONT_MATTER.match(text):
        _add_front_matter(front_matter, metadata)
        position = front_matter.end()
    body, previous_end = text[position:], 0
    for start, end in _iterate_comments(body):
        start, end = _include_whitespace(body, start, end)
        metadata.spans.append((position + max(start, previous_end), position + end))
        metadata.comment_count += 1
        previous_end = end
    return metadata


def _add_front_matter(front_matter: re.Match[str], metadata: Metadata) -> None:
    text, delimiter = front_matter.string, front_matter[1]
    start = text.index("\n", front_matter.end(1)) + 1
    lines = front_matter[0][start:].rstrip().split("\n")[:-1]
    is_allowed = has_allowed_key = is_in_table = False
    for line in lines:
        if entry := _ENTRY_STARTS[delimiter].match(line):
            key = entry[1].strip(" \t\"'")
            is_in_table |= key.startswith("[")  # a TOML table has all the keys after its header
            is_allowed = key.lower() in _ALLOWED_KEYS and not is_in_table
            has_allowed_key |= is_allowed
            metadata.keys += [] if is_allowed else [key]
        is_comment = line.lstrip().startswith("#")
        if is_comment or not is_allowed:
            metadata.spans.append((start, start + len(line) + 1))
            metadata.comment_count += is_comment
        else:
            for token in _VALUE_TOKEN.finditer(text, start, start + len(line)):
                if token["comment"]:
                    metadata.spans.append(token.span())
                    metadata.comment_count += 1
        start += len(line) + 1
    if not has_allowed_key:
        metadata.spans = [front_matter.span()]


def _iterate_comments(text: str) -> Iterator[Span]:
    """Yield HTML comments, and link definitions that serve as comments: ``[//]: # (text)``."""
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    blocks = get_markdown_parser().disable("inline").parse(text)
    # A code span cannot cross a block boundary, so each block is scanned separately.
    types: dict[int, str] = {0: ""}
    for block in blocks:
        if block.map and block.type in ("fence", "code_block", "html_block", "inline"):
            types |= {line_offsets[block.map[0]]: block.type, line_offsets[block.map[1]]: ""}
    starts, position, last_close = sorted(types), 0, text.rfind("-->")
    for start, stop in zip(starts, [*starts[1:], len(text)], strict=True):
        if types[start] in ("fence", "code_block"):
            continue
        position, is_html = max(position, start), types[start] == "html_block"
        while token := _BODY_TOKEN.search(text, position, stop):
            position = token.end()
            if token["literal"] and is_html:  # HTML has no escapes or code spans
                position = token.start() + 1
            elif token["html"] and last_close >= token.start() + 2:
                position = text.index("-->", token.start() + 2) + len("-->")
                yield token.start(), position
            elif token["html"] and is_html:  # an unclosed comment hides the rest of the page
                yield token.start(), len(text)
                return
            elif token["definition"]:
                yield token.span()


def _include_whitespace(text: str, start: int, end: int) -> Span:
    """Extend a comment's span so that deleting it leaves no double space or extra empty line."""
    if start == 0 or text.endswith("\n\n", 0, start):
        empty_lines = _EMPTY_LINES.match(text, end)
        return start, empty_lines.end() if empty_lines else end
    is_after_word = text[start - 1] == " " and bool(text[max(start - 2, 0)].strip())
    return start - (is_after_word and not text[end : end + 1].strip()), end
