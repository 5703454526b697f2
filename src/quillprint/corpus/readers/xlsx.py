"""Reader for XLSX workbooks."""

import io
import re
from dataclasses import replace

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from quillprint.corpus.archives import Archive
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.columns import (
    Table,
    build_table,
    check_cell_count,
)
from quillprint.corpus.readers.tables import format_cell

# Matches only cells with content: formatting a whole column can write empty cells down to the
# last row. The row's number is used where its cells have no reference of their own.
_CELL_REFERENCE = re.compile(
    rb"""\sr\s*=\s*["']([A-Za-z]{1,20})?(\d{1,20})["'][^<>]{0,500}(?<!/)>"""
    rb"(?(1)(?!\s*</)|\s*<(?:\w+:)?c\b(?![^<>]{0,500}\sr\s*=))"
)
_SHARED_STRING = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")


def read_workbook_tables(data: bytes, required_names: tuple[str, ...]) -> list[Table]:
    """Return a table for every sheet that has one of ``required_names``."""
    archive = Archive(data, ".xlsx")
    _check_expanded_size(archive)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=True)
            for name in workbook.sheet_names
        ]
    except (CalamineError, OSError) as error:
        raise archive.build_corruption_error() from error
    tables, errors = [], {}
    for sheet in (sheet for sheet in sheets if sheet.height):
        try:
            tables.append(_read_sheet(sheet, required_names))
        except UnreadableError as error:
            errors[sheet.name] = error
    if not tables:
        raise next(iter(errors.values()), UnreadableError("it is empty."))
    cuts = [f'the sheet "{name}", because {error}' for name, error in errors.items()]
    sheet_name = tables[0].sheet if len(tables) > 1 else ""
    return [replace(tables[0], sheet=sheet_name, cuts=(*tables[0].cuts, *cuts)), *tables[1:]]


def _check_expanded_size(archive: Archive) -> None:
    """Check the size limit, counting a shared string once for each cell that refers to it."""
    names = (name for name in archive.names if re.match(r"(?i)xl/(?!media/)", name))
    parts = {name.lower(): part for name, part in archive.read_all(names).items()}
    string_sizes = list(
        map(len, re.split(rb"</(?:\w+:)?si>", parts.get("xl/sharedstrings.xml", b"")))
    )
    for part in parts.values():
        _check_extent(part)
        string_indices = (int(cell[1]) for cell in _SHARED_STRING.finditer(part))
        archive.count_unpacked(
            sum(string_sizes[index] for index in string_indices if index < len(string_sizes))
        )


def _check_extent(part: bytes) -> None:
    height = width = 0
    for reference in _CELL_REFERENCE.finditer(part):
        column = 0
        for letter in (reference[1] or b"").upper():
            column = 26 * column + letter - ord("@")
        height, width = max(height, int(reference[2])), max(width, column)
    check_cell_count(height * width)


def _read_sheet(sheet: CalamineSheet, required_names: tuple[str, ...]) -> Table:
    grid = [list(map(format_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    table = build_table(enumerate(grid, start=1), required_names, sheet.name)
    # An author's name that is merged down beside several texts belongs to each of them.
    text_index = table.find_role_column("text")
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if left != text_index and left < len(table.columns):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return table
