"""Extraction of a page's lines through PDFium. This runs in the worker process."""

import ctypes
import math
import re
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

lazy import pypdfium2.raw as pdfium
lazy from bidi import get_display

_LINE = re.compile(r"\S(?:[^\r\n\ufffe]*\S)?")  # PDFium ends a hyphenated line with U+FFFE
_WORD = re.compile(r"\S+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")  # ligatures and Arabic shapes
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
_CLUSTER = re.compile(
    ".[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670]*"
)  # with its marks
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_MIN_GUTTER, _MIN_SPACE = 0.7, 0.15  # in line heights
_SAMPLED_LINES = 4
_MAX_STAMP_LENGTH, _MIN_SCAN_COVERAGE = 100, 0.5


class Line(NamedTuple):
    """A line of text. Coordinates are points from the page's lower left corner.

    On a right-to-left page the x axis is negated, so ``left`` is always where a line starts.
    A line that has gaps as wide as a gutter also has the ``segments`` between them.
    """

    text: str
    left: float
    right: float
    bottom: float
    height: float
    segments: tuple[Line, ...] = ()


class _Glyph(NamedTuple):
    """A character and its position. The fields sort a letter before its combining marks."""

    origin: float
    is_mark: bool
    left: float
    right: float
    index_in_file: int  # orders the letters of a ligature, which share a box
    baseline: float
    height: float
    text: str


def join_segments(segments: list[Line]) -> Line:
    """Return the line that consists of ``segments``."""
    text = " ".join(segment.text for segment in segments)
    return segments[0]._replace(
        text=text, right=segments[-1].right, segments=tuple(segments) if segments[1:] else ()
    )


def read_page_lines(page: Any) -> list[Line]:
    """Return the lines of ``page``, or nothing if it is a scan with only a stamp for text."""
    with closing(page), closing(page.get_textpage()) as text_page:
        text = text_page.get_text_range(errors="replace")
        if len(text) <= _MAX_STAMP_LENGTH and _is_scan_without_ocr(page):
            return []
        if _RIGHT_TO_LEFT.search(text):
            is_rtl = 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
            return _read_bidirectional_lines(text_page, is_rtl)
        return _PageText(text_page, text).read_lines()


def _is_scan_without_ocr(page: Any) -> bool:
    """Return whether images cover ``page``, and it has none of the invisible text of OCR."""
    image_area = 0
    for item in page.get_objects():
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            image_area += (right - left) * (top - bottom)
        elif pdfium.FPDFTextObj_GetTextRenderMode(item) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            return False
    return image_area > _MIN_SCAN_COVERAGE * page.get_width() * page.get_height()


class _PageText:
    """The text of a left-to-right page in PDFium's order, with the position of each character."""

    def __init__(self, text_page: Any, text: str) -> None:
        self._text_page, self._text = text_page, text
        self._astral_offsets = [match.start() for match in _ASTRAL.finditer(text)]
        self._last_index = text_page.count_chars() - 1
        self._has_equal_indices = not self._astral_offsets and self._last_index == len(text) - 1

    def read_lines(self) -> list[Line]:
        spans = [match.span() for match in _LINE.finditer(self._text)]
        # Measuring every word is slow, so a sample of lines decides whether to look for gutters.
        sample = spans[len(spans) // (2 * _SAMPLED_LINES) :: len(spans) // _SAMPLED_LINES or 1]
        has_gaps = any(self._measure_words(*span).segments for span in sample)
        measure = self._measure_words if has_gaps else self._measure_span
        return [measure(*span) for span in spans]

    def _measure_words(self, start: int, end: int) -> Line:
        words = [
            self._measure_span(*word.span()) for word in _WORD.finditer(self._text, start, end)
        ]
        groups = [[words[0]]]
        for previous, word in pairwise(words):
            if word.left - previous.right > _MIN_GUTTER * previous.height:
                groups.append([])
            groups[-1].append(word)
        return join_segments([join_segments(group)._replace(segments=()) for group in groups])

    def _measure_span(self, start: int, end: int) -> Line:
        left, bottom, _, top = self._get_box(start)
        text = _normalize_line(self._text[start:end])
        return Line(text, left, self._get_box(end - 1)[2], bottom, top - bottom)

    def _get_box(self, offset: int) -> tuple[float, float, float, float]:
        """Return the box of ``text[offset]``. PDFium counts UTF-16 units, and omits some glyphs."""
        if self._has_equal_indices:
            return self._text_page.get_charbox(offset, loose=True)
        text_index = offset + bisect_left(self._astral_offsets, offset)
        index = pdfium.FPDFText_GetCharIndexFromTextIndex(self._text_page, text_index)
        return self._text_page.get_charbox(index if index >= 0 else self._last_index, loose=True)


def _normalize_line(text: str) -> str:
    text = _PRESENTATION_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return " ".join(text.split())


def _read_bidirectional_lines(text_page: Any, is_rtl: bool) -> list[Line]:
    """Rebuild the lines from glyph positions, since PDFium's order is unreliable in this text."""
    glyphs = sorted(_iterate_glyphs(text_page, is_rtl), key=lambda glyph: -glyph.baseline)
    if not glyphs:
        return []
    # Some glyphs have tight boxes, so the line height is near the top of the distribution.
    height = sorted(glyph.height for glyph in glyphs)[len(glyphs) * 4 // 5]
    rows = [[glyphs[0]]]
    for glyph in glyphs[1:]:
        if rows[-1][0].baseline - glyph.baseline > height / 2:
            rows.append([])
        rows[-1].append(glyph)
    lines = [_join_glyphs(row, is_rtl) for row in rows if any(glyph.text.strip() for glyph in row)]
    # Producers differ in whether a mirrored glyph stands for its shape or for its character.
    full_text = "".join(line.text for line in lines)
    if full_text.find("(") > full_text.find(")") >= 0 and is_rtl:
        return [
            join_segments(
                [
                    part._replace(text=part.text.translate(_MIRRORED))
                    for part in line.segments or [line]
                ]
            )
            for line in lines
        ]
    return lines


def _iterate_glyphs(text_page: Any, is_rtl: bool) -> Iterator[_Glyph]:
    x, y, sign = ctypes.c_double(), ctypes.c_double(), -1 if is_rtl else 1
    for index in range(text_page.count_chars()):
        character = chr(min(pdfium.FPDFText_GetUnicode(text_page, index), sys.maxunicode))
        left, bottom, right, top = text_page.get_charbox(index, loose=True)
        if character == "\x02":  # PDFium's code for a hyphen at the end of a line
            character = "-"
        is_misplaced_space = character.isspace() and right - left < 0.1
        if not (
            character < " " or is_misplaced_space or pdfium.FPDFText_IsGenerated(text_page, index)
        ):
            pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
            left, right = sorted((sign * left, sign * right))
            yield _Glyph(
                sign * x.value,
                bool(unicodedata.combining(character)),
                left,
                right,
                sign * index,
                y.value,
                top - bottom,
                character,
            )


def _join_glyphs(row: list[_Glyph], is_rtl: bool) -> Line:
    """Return the line of ``row`` in logical order, with a space at each gap between glyphs."""
    height, baseline = max(glyph.height for glyph in row), median(glyph.baseline for glyph in row)
    groups: list[list[_Glyph]] = []
    right_edge = -math.inf
    for glyph in sorted(row):
        if glyph.left - right_edge > _MIN_GUTTER * height:
            groups.append([])
        elif glyph.left - right_edge > _MIN_SPACE * height:
            groups[-1].append(glyph._replace(text=" "))
        groups[-1].append(glyph)
        right_edge = max(right_edge, glyph.right)
    segments = []
    for group in groups:
        clusters = _CLUSTER.findall("".join(glyph.text for glyph in group))
        visual = "".join(reversed(clusters) if is_rtl else clusters)
        visual = visual.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        # The bidirectional algorithm is its own inverse, but for nested embeddings.
        if text := _normalize_line(str(get_display(visual, base_dir="R" if is_rtl else "L"))):
            segments.append(Line(text, group[0].left, group[-1].right, baseline, height))
    return join_segments(segments)
