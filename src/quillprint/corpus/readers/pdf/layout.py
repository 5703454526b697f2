"""Reconstruction of paragraphs from typeset lines, without running heads and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from quillprint.corpus.readers.contents import Paragraph
from quillprint.corpus.readers.hyphenation import BREAK_HYPHEN
from quillprint.corpus.readers.pdf.lines import Line

_MAX_HEAD_LINES = 3  # at the top of a page, and at the bottom
_MAX_HEAD_LENGTH = 200
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"(?:[Pp]age )?[-–—\[ ]*(?:\d{1,4}|[ivx]{1,6})[-–—\] ]*(?:(?:of|/) ?\d{1,4})?"
)
_SENTENCE_END = re.compile(r"[.!?:…。؟][\"'”’»)\]]*$")
_LINE_END_HYPHEN = re.compile(rf"(?<=\w)[-‐{BREAK_HYPHEN}]\n")


def remove_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop lines at a page's edge that nearby pages repeat, apart from the page number."""
    edges = [_get_edge_lines(page) for page in pages]
    pages_by_key: dict[tuple[str, int], set[int]] = defaultdict(set)
    for index, (top_lines, bottom_lines) in enumerate(edges):
        for line in (*top_lines, *bottom_lines):
            for key in _generate_keys(line, index):
                pages_by_key[key].add(index)

    def is_repeated(line: Line, index: int) -> bool:
        return any(
            len(pages_by_key[key]) >= min(3, len(pages))
            and not pages_by_key[key].isdisjoint((index - 2, index - 1, index + 1, index + 2))
            for key in _generate_keys(line, index)
        )

    body = []
    for index, (page, sides) in enumerate(zip(pages, edges, strict=True)):
        heads = set()
        for side in sides:
            for depth, line in enumerate(side):
                is_page_number = not depth and _PAGE_NUMBER.fullmatch(line.text)
                if not (is_page_number or is_repeated(line, index)):
                    break
                heads.add(line)
        body.append([line for line in page if line not in heads])
    return body if any(body) else pages


def _get_edge_lines(page: list[Line]) -> tuple[list[Line], list[Line]]:
    """Return the highest and the lowest lines of ``page``, each from the edge inwards."""
    lines = sorted(page, key=lambda line: -line.bottom)
    return lines[:_MAX_HEAD_LINES], lines[::-1][:_MAX_HEAD_LINES]


def _generate_keys(line: Line, page_index: int) -> Iterator[tuple[str, int]]:
    """Yield the text and vertical position, and variants that treat a number as the page's."""
    if len(line.text) <= _MAX_HEAD_LENGTH:
        position = round(line.bottom / 10)
        yield line.text, position
        for number in _NUMBER.finditer(line.text):
            before, after = line.text[: number.start()], line.text[number.end() :]
            yield f"{before}\0{int(number[0]) - page_index}{after}", position


def build_paragraphs(regions: list[list[Line]]) -> list[Paragraph]:
    """Join the lines of pages or columns. A short paragraph in larger type is a heading."""
    height = median(line.height for region in regions for line in region)
    steps = [above.bottom - line.bottom for region in regions for above, line in pairwise(region)]
    spacing = median([step for step in steps if step > height / 2] or [height])
    groups: list[list[Line]] = []
    for region in filter(None, regions):
        margins = median(line.left for line in region), max(line.right for line in region)
        for index, line in enumerate(region):
            if not groups or _starts_paragraph(groups[-1][-1], line, margins, spacing, not index):
                groups.append([])
            groups[-1].append(line)
    return [
        Paragraph(
            _LINE_END_HYPHEN.sub(BREAK_HYPHEN, "\n".join(line.text for line in group)).replace(
                "\n", " "
            ),
            "heading" if len(group) < 3 and group[0].height > 1.25 * height else None,
        )
        for group in groups
    ]


def _starts_paragraph(
    above: Line, line: Line, margins: tuple[float, float], spacing: float, starts_region: bool
) -> bool:
    if line.text[0].islower() or above.text.endswith((BREAK_HYPHEN, ",")):
        return False
    if not starts_region and above.bottom - line.bottom > 1.4 * spacing:
        return True
    if max(above.height, line.height) > 1.25 * min(above.height, line.height):
        return True
    first_word_width = (len(line.text.partition(" ")[0]) + 2) * line.height / 2
    is_in_next_column = starts_region and above.right < margins[0]
    is_above_short = above.right + first_word_width < margins[1] and not is_in_next_column
    is_indented = 0.5 * line.height < line.left - margins[0] < 5 * line.height
    if _SENTENCE_END.search(above.text):
        return is_above_short or is_indented
    return is_above_short and is_indented
