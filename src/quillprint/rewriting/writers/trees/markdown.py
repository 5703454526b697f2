"""A Markdown file as a tree. An unchanged block keeps its source, and any other is regenerated.

Links are written inline, without reference definitions, so no target outlives its link.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from quillprint.corpus.readers.markdown import FRONT_MATTER
from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.writers.markdown_targets import find_link_targets
from quillprint.rewriting.writers.trees.markdown_inlines import format_inlines
from quillprint.rewriting.writers.trees.markdown_parsing import format_destination, parse_blocks
from quillprint.rewriting.writers.trees.nodes import (
    Node,
    TreeFormat,
    build_text_nodes,
    is_blank,
    join_text,
)

_LISTS = ("bullet_list", "ordered_list")
_OTHER_MARKERS = {"-": "*", "*": "-", "+": "-", ".": ")", ")": "."}
_ALIGNMENTS = {"left": ":--", "center": ":-:", "right": "--:"}


class MarkdownTree:
    """``encode`` converts a source to the file's encoding and line ends."""

    format: TreeFormat = "markdown"

    def __init__(self, source: str, encode: Callable[[str], bytes]) -> None:
        self._encode = encode
        front_matter = match[0] if (match := FRONT_MATTER.match(source)) else ""
        blocks = parse_blocks(source[len(front_matter) :])
        self._sources = {
            _format_block(block): block_source
            for block, block_source in blocks
            if _is_self_contained(block, block_source)
        }
        content = [block for block, _ in blocks]
        if front_matter:
            content.insert(0, Node("raw_block", content=build_text_nodes(front_matter.strip())))
        self.tree = Node("doc", content=tuple(content) or (Node("paragraph"),))

    def build_file(self, tree: Node) -> bytes:
        parts, previous_type = [], ""
        for block, source in _format_blocks(tree.content):
            # An indented block would continue a list that now precedes it.
            original = self._sources.get(source, source)
            parts.append(source if previous_type in _LISTS and original[0].isspace() else original)
            previous_type = block.type
        return self._encode("\n\n".join(parts) + "\n")

    def list_details(self, tree: Node) -> tuple[IdentifyingDetail, ...]:
        sources = []
        for node in tree.iterate_nodes():
            if node.type in ("raw_block", "object"):
                sources.append(node.attrs.get("label") or join_text(node.content))
            if link := node.get_mark("link"):
                destination = format_destination(link.attrs["href"], link.attrs.get("title", ""))
                sources.append(f"[]{destination}")
        return find_link_targets("\n\n".join(sources))


def _is_self_contained(block: Node, source: str) -> bool:
    """Return whether ``source`` gives ``block`` without any definition, and ends where it does."""
    blocks = [parsed for parsed, _ in parse_blocks(f"{source}\n\nend")]
    has_definition = re.search(r"\[[^^].*\]:", source)
    return not has_definition and len(blocks) == 2 and blocks[0] == block


def _format_blocks(blocks: Sequence[Node]) -> list[tuple[Node, str]]:
    """Return each block that is not empty, with its source."""
    formatted: list[tuple[Node, str]] = []
    for block in blocks:
        # Two adjacent lists with the same marker would be read as one.
        marker = block.attrs.get("marker")
        if marker and formatted and formatted[-1][0].attrs.get("marker") == marker:
            block = replace(block, attrs=block.attrs | {"marker": _OTHER_MARKERS[marker]})
        if source := _format_block(block):
            formatted.append((block, source))
    return formatted


def _format_block(block: Node) -> str:
    match block.type:
        case "paragraph":
            return format_inlines(block.content)
        case "heading" if not is_blank(block.content):
            text = re.sub(r"(^|\s)(#+)$", r"\1\\\2", _format_line(block.content))
            return f"{'#' * block.attrs['level']} {text}"
        case "code_block" if text := join_text(block.content):
            info = block.attrs.get("info", "")
            character = "~" if "`" in info else "`"
            fence = character * max(
                [3, *(len(run) + 1 for run in re.findall(f"{character}+", text))]
            )
            return f"{fence}{info}\n{text}\n{fence}"
        case "raw_block":
            return join_text(block.content).strip("\n")
        case "horizontal_rule":
            return "___"
        case "blockquote":
            text = "\n\n".join(source for _, source in _format_blocks(block.content))
            return _prefix_lines(text, "> ", "> ")
        case "bullet_list" | "ordered_list":
            return _format_list(block)
        case "table":
            return _format_table(block)
    return ""


def _format_line(nodes: Sequence[Node]) -> str:
    """Return the source of ``nodes`` for a heading or a cell, which cannot have a second line."""
    line_break = Node("object", {"label": "<br>"})
    source = format_inlines([line_break if node.type == "line_break" else node for node in nodes])
    return source.replace("\n", " ")


def _format_list(block: Node) -> str:
    items, numbers = [], count(block.attrs.get("start", 1))
    is_tight = block.attrs["is_tight"]
    for item in block.content:
        text, previous_type = "", ""
        for child, source in _format_blocks(item.content):
            can_interrupt = child.type in _LISTS and re.match(r"([-+*]|1[.)]) ", source)
            is_adjacent = is_tight and can_interrupt and previous_type == "paragraph"
            text += ("" if not text else "\n" if is_adjacent else "\n\n") + source
            if child.type in _LISTS and not previous_type:
                text = f"\n{text}"  # The item has no text of its own.
            previous_type = child.type
        if text:
            number = next(numbers) if block.type == "ordered_list" else ""
            marker = f"{number}{block.attrs['marker']} "
            items.append(_prefix_lines(text, marker, " " * len(marker)))
    return ("\n" if is_tight else "\n\n").join(items)


def _format_table(table: Node) -> str:
    rows = [
        [_format_line(cell.content[0].content).replace("|", "\\|") for cell in row.content]
        for row in table.content
    ]
    alignments = (cell.attrs.get("align", "") for cell in table.content[0].content)
    rows.insert(1, [_ALIGNMENTS.get(alignment, "---") for alignment in alignments])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _prefix_lines(text: str, first_prefix: str, prefix: str) -> str:
    first, *rest = text.split("\n")
    lines = (prefix + line if line else prefix.rstrip() for line in rest)
    return (
        "\n".join([first_prefix + first if first else first_prefix.rstrip(), *lines])
        if text
        else ""
    )
