"""Reader for Rich Text Format (RTF 1.9.1): the body text with tracked changes accepted.

striprtf supplies the specification's tables. Its own converter is not used, because it keeps
deleted and hidden text, appends link targets, and reports neither styles nor omissions.
"""

import re
from dataclasses import dataclass, field, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from quillprint.corpus.documents import BlockKind, UnreadableError
from quillprint.corpus.limits import MAX_RTF_DEPTH
from quillprint.corpus.readers.contents import (
    Paragraph,
    Prose,
    classify_style_names,
    join_paragraphs,
)
from quillprint.corpus.readers.gutenberg import strip_boilerplate

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[\da-fA-F]{2})"
    rb"|\\(?P<symbol>(?s:.))|(?P<brace>[{}])|(?P<text>[^\\{}\r\n\0]+)"
)
_PARAGRAPH_ENDS = {"par", "sect", "page", "cell", "nestcell", "row", "\n", "\r"}
_CHARACTERS = {**specialchars, "_": "-", "-": "", "zwnj": "\u200c", "zwj": "\u200d"}
_DEFAULT_CODECS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_PAGE_AREAS = [f"{area}{side}" for area in ("header", "footer") for side in ("", "l", "r", "f")]
# The destinations that are omitted, each with its report.
_CUTS_BY_DESTINATION = {
    **dict.fromkeys((*destinations, "*", "listtext"), ""),
    **dict.fromkeys(_PAGE_AREAS, "page headers and footers."),
    **dict.fromkeys(("pict", "shp", "do", "object"), "pictures and text boxes."),
    "footnote": "footnotes and endnotes.",
    "annotation": "comments.",
    "mmath": "equations.",
}


@dataclass
class _GroupState:
    """The properties that a group inherits. ``destination`` is empty in the body."""

    destination: str = ""
    font: int | None = None
    style: int = 0
    fallback_length: int = 1
    is_hidden: bool = False
    is_deleted: bool = False
    is_in_table: bool = False
    is_heading: bool = False


@dataclass
class _Parser:
    """A state machine over tokens. Bytes are buffered, since a character can have several."""

    state: _GroupState = field(default_factory=_GroupState)
    default_codec: str = "cp1252"
    default_font: int = 0
    codecs_by_font: dict[int | None, str] = field(default_factory=dict)
    kinds_by_style: dict[int, BlockKind | None] = field(default_factory=dict)
    skip_count: int = 0  # of the fallback characters that follow a \u
    pending_bytes: bytearray = field(default_factory=bytearray)
    parts: list[str] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    cuts: dict[str, None] = field(default_factory=dict)

    def parse_document(self, data: bytes, position: int) -> None:
        stack: list[_GroupState] = []
        while token := _TOKEN.search(data, position):
            position = token.end()
            if token["text"] or token["hex"]:
                content = token["text"] or bytes.fromhex(token["hex"].decode())
                self.pending_bytes += content[self.skip_count :]
                self.skip_count = max(self.skip_count - len(content), 0)
                continue
            self._flush_bytes()
            if token["brace"] == b"{":
                stack.append(self.state)
                self.state, self.skip_count = replace(self.state), 0
                if len(stack) > MAX_RTF_DEPTH:
                    raise UnreadableError(
                        f"it nests past the limit of {MAX_RTF_DEPTH:,} levels. Save it as .docx."
                    )
            elif token["brace"]:
                if len(stack) == 1:
                    self._end_paragraph()
                    return
                self.state, self.skip_count = stack.pop(), 0
            elif token["word"] == b"bin":
                position += max(int(token["number"] or 0), 0)
            elif self.skip_count:
                self.skip_count -= 1
            else:
                word = (token["word"] or token["symbol"]).decode("latin-1")
                self._apply_control(word, int(token["number"] or 1))
        raise UnreadableError("it is not a whole .rtf file. Save or download it again.")

    def _apply_control(self, word: str, number: int) -> None:
        state = self.state
        match word:
            case _ if word in _CUTS_BY_DESTINATION:
                if state.destination in ("", "*"):
                    state.destination = word
                    self._record_cut(_CUTS_BY_DESTINATION[word] * (word not in _PAGE_AREAS))
            case _ if word in _PARAGRAPH_ENDS:
                if not (state.destination or state.is_deleted or state.is_hidden):
                    self._end_paragraph()
            case _ if word in _CHARACTERS:
                self._append_text(_CHARACTERS[word])
            case "u":
                self._append_text(chr(number % 0x10000))
                self.skip_count = state.fallback_length
            case "uc":
                state.fallback_length = max(number, 0)
            case "ansicpg" | "mac" | "pc" | "pca":
                self.default_codec = _DEFAULT_CODECS.get(word, f"cp{number}")
            case "deff":
                self.default_font = number
            case "f":
                state.font = number
            case "fcharset" if number and number in charset_map:
                self.codecs_by_font[state.font] = charset_map[number]
            case "s":
                state.style = number
            case "v":
                state.is_hidden = bool(number)
            case "deleted" | "mvf":
                state.is_deleted = bool(number)
            case "intbl":
                state.is_in_table = True
            case "outlinelevel":
                state.is_heading = number < 9
            case "plain":
                state.font, state.is_hidden, state.is_deleted = None, False, False
            case "pard":
                state.style, state.is_in_table, state.is_heading = 0, False, False

    def _flush_bytes(self) -> None:
        if not self.pending_bytes:
            return
        font = self.default_font if self.state.font is None else self.state.font
        is_ascii = self.state.destination or self.pending_bytes.isascii()
        codec = "latin-1" if is_ascii else self.codecs_by_font.get(font, self.default_codec)
        try:
            self._append_text(self.pending_bytes.decode(codec, "replace"))
        except LookupError:
            raise UnreadableError(f"its code page {codec} is unknown. Save it as .docx.") from None
        self.pending_bytes.clear()

    def _append_text(self, text: str) -> None:
        state = self.state
        if state.destination == "stylesheet":
            if state.style and (kind := classify_style_names([text.rstrip(";")])):
                self.kinds_by_style[state.style] = kind
        elif state.destination:
            self._record_cut(_CUTS_BY_DESTINATION[state.destination] * bool(text.strip()))
        elif state.is_deleted or state.is_hidden:
            self._record_cut("tracked deletions." if state.is_deleted else "hidden text.")
        else:
            self.parts.append(text)

    def _record_cut(self, cut: str) -> None:
        if cut:
            self.cuts[cut] = None

    def _end_paragraph(self) -> None:
        # \u gives UTF-16 code units, so an emoji arrives as two surrogates.
        text = "".join(self.parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        self.parts.clear()
        kind = "heading" if self.state.is_heading else self.kinds_by_style.get(self.state.style)
        self.paragraphs.append(Paragraph(text, "table" if self.state.is_in_table else kind))


def read_rtf(data: bytes) -> Prose:
    if not (header := _HEADER.match(data)):
        raise UnreadableError("it is not an RTF file. Open it, and save it as .rtf or .docx.")
    parser = _Parser()
    parser.parse_document(data, header.end())
    return strip_boilerplate(join_paragraphs(parser.paragraphs, parser.cuts))
