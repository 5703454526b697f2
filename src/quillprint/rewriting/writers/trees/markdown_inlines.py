"""Inline nodes to Markdown source, with no more escaping than they need to be read back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, takewhile

from quillprint.rewriting.writers.trees.markdown_parsing import format_destination, parse_blocks
from quillprint.rewriting.writers.trees.nodes import Mark, Node, build_text_nodes, join_text

_DELIMITERS = {"em": ("*", "*"), "strong": ("**", "**"), "strike": ("~~", "~~")}
_TAGS = {"em": ("<em>", "</em>"), "strong": ("<strong>", "</strong>"), "strike": ("<s>", "</s>")}
_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<~$#]|&(?=#?\w+;)|!$|^[->+=:|]|(?<=\d)[.)](?!\S)")


def format_inlines(nodes: Sequence[Node]) -> str:
    """Return the source of a paragraph with ``nodes``.

    Delimiters cannot express all emphasis, such as bold text that ends in a comma before a letter.
    HTML tags are then used.
    """
    nodes = _strip_lines(nodes)
    expected = _list_characters(nodes)
    for escapes in (False, True):
        source = _format_nodes(nodes, escapes, _DELIMITERS)
        # Dashes alone could form a thematic break with a list's marker.
        if escapes or source.strip("-* "):
            blocks = [block for block, _ in parse_blocks(source)]
            is_paragraph = [block.type for block in blocks] == ["paragraph"]
            if is_paragraph and _list_characters(blocks[0].content) == expected:
                return source
    return _format_nodes(nodes, True, _TAGS)


def _strip_lines(nodes: Sequence[Node]) -> list[Node]:
    """Drop empty lines and each line's outer whitespace, which a paragraph cannot hold."""
    stripped: list[Node] = []
    line_break = None
    for is_break, group in groupby(nodes, lambda node: node.type == "line_break"):
        line = list(group)
        if is_break:
            line_break = line[0]
            continue
        for index, strip in ((0, str.lstrip), (-1, str.rstrip)):
            while line and line[index].type == "text":
                if text := strip(line[index].text):
                    line[index] = replace(line[index], text=text)
                    break
                del line[index]
        stripped += [line_break, *line] if line and stripped and line_break else line
    return stripped


def _list_characters(nodes: Sequence[Node]) -> list[object]:
    """Return what ``nodes`` display. Marks on whitespace are ignored."""
    characters: list[object] = []
    for node in nodes:
        marks = {(mark.type, mark.attrs.get("href")) for mark in node.marks}
        characters += (c if c.isspace() else (c, marks) for c in node.text)
        if node.type != "text":
            characters.append((node.attrs.get("label"), bool(node.attrs.get("is_soft"))))
    return characters


def _format_nodes(nodes: Sequence[Node], escapes: bool, tags: dict[str, tuple[str, str]]) -> str:
    parts = []
    for mark, group in _group_by_outer_mark(nodes):
        if mark is None:
            parts.append(_format_leaf(group[0], escapes))
            continue
        inner = _format_nodes(group, escapes, tags)
        href, title = mark.attrs.get("href", ""), mark.attrs.get("title", "")
        if mark.type == "link" and not title and _is_autolink(href, group):
            parts.append(f"<{join_text(group)}>")
        elif mark.type == "link":
            parts.append(f"[{inner}]{format_destination(href, title)}")
        else:
            # A delimiter next to whitespace is literal text.
            before, text, after = (
                inner.partition(inner.strip()) if inner.strip() else (inner, "", "")
            )
            opening, closing = tags[mark.type] if text else ("", "")
            parts.append(f"{before}{opening}{text}{closing}{after}")
    return "".join(parts)


def _group_by_outer_mark(nodes: Sequence[Node]) -> Iterator[tuple[Mark | None, list[Node]]]:
    """Yield each longest run of nodes that share a mark, without it, or an unmarked node."""
    index = 0
    while index < len(nodes):
        runs = [
            (mark, _take_marked_nodes(nodes[index:], mark))
            for mark in nodes[index].marks
            if mark.type != "code"
        ]
        mark, group = max(runs, key=lambda run: len(run[1]), default=(None, [nodes[index]]))
        yield mark, group
        index += len(group)


def _take_marked_nodes(nodes: Sequence[Node], mark: Mark) -> list[Node]:
    return [
        replace(node, marks=tuple(other for other in node.marks if other != mark))
        for node in takewhile(lambda node: mark in node.marks, nodes)
    ]


def _is_autolink(href: str, nodes: Sequence[Node]) -> bool:
    is_address = re.fullmatch(r"https?://[^\s<>]+|mailto:[\w.+-]+@[a-z\d.-]+", href, re.I | re.A)
    return bool(is_address) and tuple(nodes) == build_text_nodes(href.removeprefix("mailto:"))


def _format_leaf(node: Node, escapes: bool) -> str:
    if node.type == "line_break":
        return "\n" if node.attrs.get("is_soft") else "  \n"
    if node.type == "object":
        return str(node.attrs["label"])
    if not node.get_mark("code"):
        return _SPECIAL_CHARACTER.sub(r"\\\g<0>", node.text) if escapes else node.text
    fence = "`" * (1 + max(map(len, re.findall("`+", node.text)), default=0))
    padding = " " if node.text.strip() and {node.text[0], node.text[-1]} & set("` ") else ""
    return f"{fence}{padding}{node.text}{padding}{fence}"
