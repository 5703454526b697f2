"""Markdown source to a document tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from quillprint.corpus.readers.markdown import get_markdown_parser
from quillprint.rewriting.writers.trees.nodes import (
    Mark,
    Node,
    build_text_nodes,
    join_text,
    merge_text_nodes,
)

# Footnote marks, wiki links and formulas, which CommonMark would take for text.
_EXTENSION = re.compile(
    r"\[\^[\w-]{1,40}\]:?|!?\[\[[^\[\]\n]{1,500}\]\]"
    r"|\$\$[^$]{1,2000}\$\$|\$[^\s$][^$\n]{0,200}(?<![\s\\])\$(?!\d)|\$[^\s$\\]\$"
)
_MARK_TYPES = {"em": "em", "strong": "strong", "s": "strike"}
_MARK_ORDER = ("link", "em", "strong", "strike", "code")


def parse_blocks(source: str) -> list[tuple[Node, str]]:
    """Return each top-level block of ``source``, with its own source."""
    lines = source.split("\n")
    return [
        (_convert_block(block), "\n".join(lines[slice(*block.map or (0, 0))]).rstrip("\n"))
        for block in SyntaxTreeNode(_get_parser().parse(source)).children
    ]


def format_destination(url: str, title: str) -> str:
    """Return the part of a link or image that follows its label."""
    url = re.sub(r"[\\<>]|&(?=#?\w+;)", r"\\\g<0>", url).replace("\n", "%0A")
    title = re.sub(r'[\\"]|&(?=#?\w+;)', r"\\\g<0>", title).replace("\n", " ")
    destination = f"<{url}>" if re.search(r"[\s()]|^$", url) else url
    return f'({destination} "{title}")' if title else f"({destination})"


def build_link_mark(href: str, title: str, text: str) -> Mark:
    """Return the mark of a link. If ``text`` shows the address, an edit of it removes the link."""
    address = re.sub(r"^(?:\w+://|mailto:)", "", href).removesuffix("/")
    required_text = text if address and address in text else ""
    return Mark("link", {"href": href, "title": title, "required_text": required_text})


@cache
def _get_parser() -> MarkdownIt:
    # By default the parser skips file: links and percent-encodes the rest.
    parser = get_markdown_parser()
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    parser.normalizeLinkText = lambda link: link  # type: ignore[method-assign]
    parser.inline.ruler.before("escape", "extension", _parse_extension)
    parser.block.ruler.at("reference", _parse_reference)
    return parser


def _parse_extension(state: StateInline, silent: bool) -> bool:
    if not (match := _EXTENSION.match(state.src, state.pos, state.posMax)):
        return False
    if silent and match[0][0] == "[":  # The search for the end of a link's label counts brackets.
        return False
    if not silent:
        state.push("html_inline", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _parse_reference(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """Parse a link reference definition, unless the line defines a footnote."""
    is_footnote = state.src.startswith("[^", state.bMarks[start_line] + state.tShift[start_line])
    return not is_footnote and reference(state, start_line, end_line, silent)


def _convert_block(block: SyntaxTreeNode) -> Node:
    attrs: dict[str, Any] = {}
    match block.type:
        case "paragraph":
            return Node("paragraph", content=_convert_inline_content(block))
        case "heading":
            return Node("heading", {"level": int(block.tag[1])}, _convert_inline_content(block))
        case "fence" | "code_block":
            text = block.content.removesuffix("\n")
            return Node("code_block", {"info": block.info.strip()}, build_text_nodes(text))
        case "html_block":
            return Node("raw_block", content=build_text_nodes(block.content.rstrip("\n")))
        case "hr":
            return Node("horizontal_rule")
        case "table":
            rows = (row for section in block.children for row in section.children)
            return Node("table", content=tuple(map(_convert_row, rows)))
        case "bullet_list" | "ordered_list":
            paragraphs = (c for item in block.children for c in item.children if c.tag == "p")
            attrs = {"marker": block.markup, "is_tight": all(child.hidden for child in paragraphs)}
            attrs |= {"start": block.attrs.get("start", 1)} if block.tag == "ol" else {}
    content = tuple(map(_convert_block, block.children)) or (Node("paragraph"),)
    return Node(block.type, attrs, content)


def _convert_row(row: SyntaxTreeNode) -> Node:
    cells = (
        Node(
            "table_cell",
            {"align": str(cell.attrs.get("style", "")).removeprefix("text-align:")},
            (Node("paragraph", content=_convert_inline_content(cell)),),
        )
        for cell in row.children
    )
    return Node("table_row", content=tuple(cells))


def _convert_inline_content(block: SyntaxTreeNode) -> tuple[Node, ...]:
    return merge_text_nodes(_convert_inlines(block.children))


def _convert_inlines(inlines: Sequence[SyntaxTreeNode]) -> Iterator[Node]:
    for inline in inlines:
        match inline.type:
            case "text":
                yield from build_text_nodes(inline.content.replace("\n", " "))
            case "code_inline":
                yield from build_text_nodes(inline.content, (Mark("code"),))
            case "softbreak" | "hardbreak":
                yield Node("line_break", {"is_soft": inline.type == "softbreak"})
            case "html_inline":
                yield Node("object", {"label": inline.content})
            case "image":
                title = str(inline.attrs.get("title", ""))
                destination = format_destination(str(inline.attrs["src"]), title)
                yield Node("object", {"label": f"![{inline.content}]{destination}"})
            case "inline":
                yield from _convert_inlines(inline.children)
            case "link":
                nodes = list(_convert_inlines(inline.children))
                href, title = str(inline.attrs["href"]), str(inline.attrs.get("title", ""))
                mark = build_link_mark(href, title, join_text(nodes))
                yield from (_add_mark(node, mark) for node in nodes)
                if not nodes:  # A link without text could not be seen or deleted otherwise.
                    yield Node("object", {"label": f"[]{format_destination(href, title)}"})
            case _:
                mark = Mark(_MARK_TYPES[inline.type])
                yield from (_add_mark(node, mark) for node in _convert_inlines(inline.children))


def _add_mark(node: Node, mark: Mark) -> Node:
    marks = {item.type: item for item in (*node.marks, mark)}
    return replace(node, marks=tuple(marks[name] for name in _MARK_ORDER if name in marks))
