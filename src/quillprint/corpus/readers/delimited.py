"""Reader for CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.limits import MAX_FILE_BYTES
from quillprint.corpus.readers.columns import (
    MAX_HEADER_SEARCH_ROWS,
    Row,
    Table,
    build_table,
    find_header,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"


def read_delimited_tables(data: bytes, required_names: tuple[str, ...]) -> list[Table]:
    """Return the file's one table. The separator is the one that gives the widest header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    text = decode_text(data)
    first_lines = [
        line[:10_000] for line in islice(_iterate_nonempty_lines(text), MAX_HEADER_SEARCH_ROWS)
    ]
    widths = {
        separator: _measure_header_width(first_lines, separator, required_names)
        for separator in _SEPARATORS
    }
    separator = max(widths, key=lambda candidate: widths[candidate])
    if not widths[separator]:
        separator = max(_SEPARATORS, key="".join(first_lines[:1]).count)
        return [build_table(_parse_lines_separately(first_lines, separator), required_names)]
    if min(widths.values()) == widths[separator] == 1:
        separator = _NO_SEPARATOR
    try:
        rows = _parse_quoted_rows(text, separator)
    except UnreadableError:
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        # Many programs write TSV with no quoting, so that a quotation mark is part of the text.
        rows = [
            (number, line.split(separator)) for number, line in enumerate(text.split("\n"), start=1)
        ]
    return [build_table(rows, required_names)]


def _iterate_nonempty_lines(text: str) -> Iterator[str]:
    return (line for line in io.StringIO(text[:1_000_000]) if line.strip(f"{_SEPARATORS} \n"))


def _parse_lines_separately(lines: list[str], separator: str) -> list[Row]:
    """Parse each line alone, so that one unmatched quotation mark cannot hide the header."""
    return [
        (number, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(lines, start=1)
    ]


def _measure_header_width(lines: list[str], separator: str, required_names: tuple[str, ...]) -> int:
    rows = _parse_lines_separately(lines, separator)
    header_index = find_header(rows, required_names)
    return 0 if header_index is None else len(rows[header_index][1])


def _parse_quoted_rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    try:
        for cells in reader:
            rows.append((len(rows) + 1, cells))
    except csv.Error as error:
        raise UnreadableError(
            f"the quotation marks in row {len(rows) + 1} do not pair up. Put double quotes around "
            "the whole cell and double those inside it, or save the table as .xlsx."
        ) from error
    return rows
