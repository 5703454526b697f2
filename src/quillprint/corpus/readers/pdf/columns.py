"""Splitting a page into its columns, whatever order the file stores their lines in."""

from collections import Counter
from itertools import groupby
from statistics import median

from quillprint.corpus.readers.pdf.lines import Line, join_segments

_MIN_COLUMN_LINES = 3
_MIN_COLUMN_WORDS = 3  # the median per line; a table's cells have fewer
_MAX_COLUMNS = 4
_TOLERANCE = 3.0  # points


def split_columns(lines: list[Line], max_columns: int = _MAX_COLUMNS) -> list[list[Line]]:
    """Return the regions of a page in reading order: columns, and the full-width text between."""
    gutter = _find_gutter(lines) if max_columns > 1 else None
    if gutter is None:
        return [lines]

    def crosses_gutter(line: Line) -> bool:
        return any(part.left < gutter < part.right for part in line.segments or [line])

    regions = []
    for is_full_width, band in groupby(lines, crosses_gutter):
        if is_full_width:
            regions.append(list(band))
            continue
        columns: tuple[list[Line], list[Line]] = [], []
        for line in band:
            for is_second, parts in groupby(
                line.segments or [line], lambda part: part.left >= gutter
            ):
                columns[is_second].append(join_segments(list(parts)))
        for column in columns:
            regions += split_columns(column, max_columns - 1)
    return regions


def _find_gutter(lines: list[Line]) -> float | None:
    """Return the x coordinate just before a second column, which has prose beside it."""
    parts = [part for line in lines for part in line.segments or [line]]
    left_edges = Counter(round(part.left) for part in parts)
    for edge, count in left_edges.most_common(2 * _MAX_COLUMNS):
        if count < _MIN_COLUMN_LINES:
            break
        gutter = edge - _TOLERANCE
        second = [part for part in parts if round(part.left) == edge]
        lowest, highest = min(part.bottom for part in second), max(part.bottom for part in second)
        beside = [
            part
            for part in parts
            if part.left < gutter and lowest - part.height < part.bottom < highest + part.height
        ]
        first = [part for part in beside if part.right <= gutter]
        crossing_count = len(beside) - len(first)
        if min(count, len(first)) >= max(_MIN_COLUMN_LINES, 2 * crossing_count) and all(
            median(len(part.text.split()) for part in column) >= _MIN_COLUMN_WORDS
            for column in (first, second)
        ):
            return gutter
    return None
