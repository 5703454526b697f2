"""Writing a text file back in its own encoding and line ends. Only the edited bytes change."""

import codecs
import re
from collections.abc import Iterable

from quillprint.corpus.decoding import decode_with_encoding, normalize_text
from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Edit, apply_edits, trim_edit
from quillprint.rewriting.markup import split_edits
from quillprint.rewriting.writers.trees.nodes import TreeFile
from quillprint.rewriting.writers.trees.plain_text import PlainTextTree
from quillprint.runtime.messages import Notice
from quillprint.text.invisible import IGNORABLE

# Units that reading drops or changes: line ends, byte order marks, and decomposed letters.
# An invisible character is a cluster of its own, so that its removal deletes no letter or accent.
_CLUSTER = re.compile(
    rf"\r{{0,2}}\n|\x1a\Z|[{IGNORABLE}]|.[\u0300-\u034e\u0350-\u036f\u1dc0-\u1dff\u20d0-\u20ff]*",
    re.DOTALL,
)
_DROPPED_CHARACTERS = re.compile("[\0\ufeff]")


def normalize_source(source: str) -> tuple[str, list[Span]]:
    """Return the normalized text, and the span in ``source`` of each of its characters."""
    spans, characters = list[Span](), list[str]()
    for cluster in _CLUSTER.finditer(source):
        normalized = (
            "" if cluster[0] == "\x1a" else normalize_text(_DROPPED_CHARACTERS.sub("", cluster[0]))
        )
        characters += normalized
        spans += [cluster.span()] * len(normalized)
    return "".join(characters), spans


class TextWriter:
    """``draft`` is the normalized text, each character of which maps to a span of the file."""

    details: tuple[IdentifyingDetail, ...] = ()

    def __init__(self, name: str, data: bytes) -> None:
        self._encoding = decode_with_encoding(data)[1]
        if self._encoding in ("utf-16", "utf-32"):  # these would write the machine's byte order
            self._encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
        self._source = data.decode(self._encoding, "ignore")
        self._text, self._source_spans = normalize_source(self._source)
        self.draft, self.notices = self._build_draft(name, self._text)

    def _build_draft(self, name: str, text: str) -> tuple[Draft, tuple[Notice, ...]]:
        return Draft(name, text), ()

    def read_tree(self) -> TreeFile:
        return PlainTextTree(self.draft, self.build_file)

    def build_file(self, edits: Iterable[Edit]) -> bytes:
        return self._encode(self._edit_source(edits))

    def _edit_source(self, edits: Iterable[Edit]) -> str:
        source_edits = []
        for edit in split_edits(self.draft, edits):
            start, end, new = trim_edit(self.draft.text, edit)
            # An insertion attaches to the preceding character, unless it starts the edit.
            attaches_left = start == end and (
                start > edit.start or start == len(self._source_spans)
            )
            source_start = (
                self._source_spans[start - 1][1] if attaches_left else self._source_spans[start][0]
            )
            source_end = self._source_spans[end - 1][1] if end > start else source_start
            source_edits.append(Edit(source_start, source_end, self._convert_line_ends(new), ""))
        return apply_edits(self._source, source_edits)

    def _convert_line_ends(self, text: str) -> str:
        line_end = re.search("\r*\n|\r", self._source) if "\n" in text else None
        return text.replace("\n", line_end[0]) if line_end else text

    def _encode(self, text: str) -> bytes:
        # No edit reaches a byte order mark in mid-text, since the draft never holds one.
        text = text[:1] + text[1:].replace("\ufeff", "")
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError:
            return text.encode(errors="backslashreplace")
