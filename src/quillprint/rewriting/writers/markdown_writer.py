"""Writing a Markdown file back. Only the prose of paragraphs and lists is edited."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from quillprint.corpus.readers.markdown import FRONT_MATTER, get_markdown_parser
from quillprint.rewriting.details import format_name_list
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Edit, apply_edits
from quillprint.rewriting.writers.markdown_metadata import Metadata, find_metadata
from quillprint.rewriting.writers.markdown_targets import find_link_targets
from quillprint.rewriting.writers.text_writer import TextWriter, normalize_source
from quillprint.rewriting.writers.trees.markdown import MarkdownTree
from quillprint.runtime.arrays import Bools
from quillprint.runtime.messages import Notice

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# A match is hidden, except for the text of a named group, which is visible and protected.
_INLINE_MARKUP = re.compile(
    r"""\\(?P<escaped>[^\w\s])
    | (?<!`)(?P<ticks>`{1,20}+)(?P<code>(?:[^\n]|\n(?!\n)){1,2000}?)(?P=ticks)
    | !?\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500})\]
      (?:\((?:[^()]|\([^()]{0,200}\)){0,2000}\)|\[[^\[\]]{0,200}\])
    | \[\^[\w-]{1,40}\]:?
    | (?P<literal>\[[^\[\]]{1,200}\]|&\#?\w{1,10};|\$[^\s$][^$\n]{0,200}(?<!\s)\$|(?:https?://|www\.)\S+)
    | <(?P<address>\w+[:@][^\s<>]+)> | </?[A-Za-z][^<>]{0,500}>
    | (?<!\s)(?:\*+|~~) | (?:\*+|~~)(?!\s) | (?<!\w)_+(?!\s) | (?<![\s_])_+(?!\w)
    """,
    re.VERBOSE,
)
_LINE_PREFIX = re.compile(
    r"^[ \t]*(?:(?:>|[-+*](?=\s)|\d{1,9}[.)](?=\s)|\[[ xX]\](?=\s)|\#{1,6}(?=\s))[ \t]*)*", re.M
)
_MARK = re.compile(r"(?:\[\^[\w-]+\]|<!--.*?-->)+", re.S)
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~).*\n?", re.M)


class MarkdownWriter(TextWriter):
    """Unless ``keep_metadata``, the output has no comments and only allowed front matter keys."""

    def __init__(self, name: str, data: bytes, keep_metadata: bool = False) -> None:
        self._keep_metadata = keep_metadata
        super().__init__(name, data)

    def read_tree(self) -> MarkdownTree:
        byte_order_mark = "\ufeff" if self._source.startswith("\ufeff") else ""
        return MarkdownTree(
            self._retained_text,
            lambda text: self._encode(byte_order_mark + self._convert_line_ends(text)),
        )

    def _edit_source(self, edits: Iterable[Edit]) -> str:
        source = super()._edit_source(edits)
        if self._retained_text == self._text:
            return source
        text, spans = normalize_source(source)
        return _delete_spans(
            source,
            [(spans[start][0], spans[end - 1][1]) for start, end in find_metadata(text).spans],
        )

    def _build_draft(self, name: str, text: str) -> tuple[Draft, tuple[Notice, ...]]:
        is_visible, is_protected = _classify_characters(text)
        visible_offsets = np.flatnonzero(is_visible)
        self._source_spans = [self._source_spans[offset] for offset in visible_offsets]
        protected_spans = (
            run.span() for run in re.finditer(b"\1+", is_protected[visible_offsets].tobytes())
        )
        boundaries = _map_boundaries(text, visible_offsets.tolist())
        draft = Draft(
            name,
            "".join(text[offset] for offset in visible_offsets),
            tuple(protected_spans),
            tuple(boundaries),
            False,
            tuple(offset for offset, markup in boundaries.items() if _MARK.fullmatch(markup)),
        )
        metadata = Metadata() if self._keep_metadata else find_metadata(text)
        self._retained_text = _delete_spans(text, metadata.spans)
        notices = list(self._generate_metadata_notices(name, metadata))
        self.details = find_link_targets(self._retained_text)
        if self.details:
            notices.append(
                Notice(
                    "link_targets_kept",
                    f"{name} keeps its link targets, link titles and image paths, which may "
                    "identify you. Check each: "
                    f"{format_name_list([detail.text for detail in self.details])}",
                )
            )
        return draft, tuple(notices)

    def _generate_metadata_notices(self, name: str, metadata: Metadata) -> Iterator[Notice]:
        removed = []
        if count := metadata.comment_count:
            removed.append(f"{count:,} comment{'s' * (count > 1)}")
        if keys := list(dict.fromkeys(metadata.keys)):
            removed.append(f"these front matter keys: {format_name_list(keys)}")
        if removed:
            yield Notice(
                "markdown_metadata_removed",
                f"{name} has metadata that may identify you. Removed from the output: "
                f"{' and '.join(removed)}",
            )
        retained = {
            "front matter": FRONT_MATTER.match(self._retained_text),
            "HTML comments": self._keep_metadata and _COMMENT.search(self._text),
        }
        for part, match in retained.items():
            if match:
                label = f"remaining {part}" if metadata.keys else part
                yield Notice(
                    "hidden_markdown_kept",
                    f"{name} keeps its {label} unread and unchanged. Look there for your name.",
                )


def _delete_spans(text: str, spans: Iterable[Span]) -> str:
    return apply_edits(text, [Edit(start, end, "", "") for start, end in spans])


def _map_boundaries(text: str, visible_offsets: list[int]) -> dict[int, str]:
    """Map each offset of the draft to the markup there, except a wrapped line's indentation."""
    return {
        index: markup
        for index, (left, right) in enumerate(pairwise(visible_offsets), start=1)
        if (markup := text[left + 1 : right])
        and not (markup.isspace() and text[left] == "\n" and text[left - 1 : left].strip())
    }


def _classify_characters(text: str) -> tuple[Bools, Bools]:
    """Return two masks over ``text``: the visible characters, and the protected ones."""
    is_visible, is_protected = np.ones(len(text), dtype=bool), np.ones(len(text), dtype=bool)
    line_offsets = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    quote_depth = 0
    for block in get_markdown_parser().disable("inline").parse(text):
        quote_depth += block.nesting * block.type.startswith("blockquote")
        start, end = (line_offsets[line] for line in block.map or (0, 0))
        if block.type == "fence":
            for fence in _FENCE.finditer(text, start, end):
                is_visible[slice(*fence.span())] = False
        elif block.type in ("paragraph_open", "heading_open"):
            is_protected[start:end] = bool(quote_depth) or block.type == "heading_open"
            _mask_markup(text, start, end, is_visible, is_protected)
    for match in (*FRONT_MATTER.finditer(text), *_COMMENT.finditer(text)):
        is_visible[slice(*match.span())] = False
    return is_visible, is_protected


def _mask_markup(text: str, start: int, end: int, is_visible: Bools, is_protected: Bools) -> None:
    for match in _LINE_PREFIX.finditer(text, start, end):
        is_visible[slice(*match.span())] = False
    for match in _INLINE_MARKUP.finditer(text, start, end):
        is_visible[slice(*match.span())] = False
        for part in ("escaped", "code", "label", "literal", "address"):
            if match[part]:
                is_visible[slice(*match.span(part))] = is_protected[slice(*match.span(part))] = True
