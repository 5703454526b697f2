"""Link targets and image paths in Markdown source, which the rendered text does not show."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import chain
from typing import Any

from markdown_it.token import Token

from quillprint.corpus.readers.markdown import FRONT_MATTER, get_markdown_parser
from quillprint.rewriting.details import IdentifyingDetail

_LINK, _IMAGE, _TITLE = "link target", "image path", "link title"
_HTML_ATTRIBUTE = re.compile(
    r"\b(href|src|srcset|poster|data|action|cite|background|title|alt)"
    r"""\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"""
    r"""|\b(url)\(([^()]*)\)""",
    re.I,
)
_ATTRIBUTE_KINDS = {
    **dict.fromkeys(("href", "action", "cite", "data"), _LINK),
    **dict.fromkeys(("title", "alt"), _TITLE),
}
# Common extensions that CommonMark parses as text: wiki links, and destinations with spaces.
_EXTENDED_LINK = re.compile(
    r"(!?)\[(?:\[([^\[\]|]{1,500})[^\[\]]{0,500}\]\]|[^\[\]]{0,500}\]\(([^()]{1,2000})\))"
)
_URL_OR_PATH = re.compile(r"\S[/\\]\S|^[/\\]|^mailto:|\w\.[A-Za-z]\w{1,4}$")
_METADATA_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|[^\s"',\[\]()<>]+""")
_IMAGE_SUFFIX = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|heic|tiff?|bmp)$", re.I)
_MAX_DATA_URI_LENGTH = 40


def find_link_targets(source: str) -> tuple[IdentifyingDetail, ...]:
    """Return each distinct target and title. None has offsets: it is not in the draft's text."""
    kinds: dict[str, str] = {}
    for kind, target in _iterate_targets(source):
        if target.startswith("data:"):
            target = f"{target[:_MAX_DATA_URI_LENGTH]}… (an embedded file, with its metadata)"
        if target := target.strip():
            kinds.setdefault(target, _IMAGE if _IMAGE_SUFFIX.search(target) else kind)
    return tuple(IdentifyingDetail(kind, target, ()) for target, kind in kinds.items())


def _iterate_targets(source: str) -> Iterator[tuple[str, str]]:
    if front_matter := FRONT_MATTER.match(source):
        yield from _iterate_metadata_targets(front_matter[0])
        source = source[front_matter.end() :]
    # By default the parser skips file: links and percent-encodes the rest.
    parser = get_markdown_parser()
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    environment: dict[str, Any] = {}
    yield from _iterate_token_targets(parser.parse(source, environment))
    definitions = environment.get("references", {}).values(), environment.get("duplicate_refs", ())
    for definition in chain(*definitions):
        if definition["href"] != "#":  # "[//]: # (text)" is the idiom for a comment.
            yield _LINK, definition["href"]
        yield _TITLE, definition["title"]


def _iterate_token_targets(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    for token in tokens:
        if token.type == "link_open":
            yield _LINK, str(token.attrs["href"])
        elif token.type == "image":
            yield _IMAGE, str(token.attrs["src"])
        elif token.type in ("html_block", "html_inline"):
            for match in _HTML_ATTRIBUTE.finditer(token.content):
                kind = _ATTRIBUTE_KINDS.get((match[1] or "").lower(), _IMAGE)
                yield kind, unescape((match[2] or match[4]).strip("\"'"))
            if token.content.startswith("<!--"):
                yield from _iterate_metadata_targets(token.content)
        yield _TITLE, str(token.attrs.get("title", ""))
        if token.type in ("text", "html_block", "code_block"):
            for match in _EXTENDED_LINK.finditer(token.content):
                yield _IMAGE if match[1] else _LINK, match[2] or match[3]
        yield from _iterate_token_targets(token.children or [])


def _iterate_metadata_targets(text: str) -> Iterator[tuple[str, str]]:
    values = (token.strip("\"'") for token in _METADATA_TOKEN.findall(text))
    return ((_LINK, value) for value in values if _URL_OR_PATH.search(value))
