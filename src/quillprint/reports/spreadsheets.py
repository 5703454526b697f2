"""CSV files in which user text cannot act as a spreadsheet formula."""

import csv
import io
from collections.abc import Iterable
from itertools import chain
from typing import Any

from quillprint.reports.terminal import escape_control_characters
from quillprint.runtime.formulas import escape_formula


def build_csv(header: Iterable[Any], rows: Iterable[Iterable[Any]], *, bom: bool = True) -> bytes:
    """Return a CSV file. ``bom`` adds the byte order mark by which Excel detects UTF-8.

    All text is quoted, or a program that splits cells at semicolons could find formulas.
    """
    buffer = io.BytesIO()
    with io.TextIOWrapper(buffer, "utf-8-sig" if bom else "utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_escape_cell, row) for row in chain([header], rows))
        text.flush()
        return buffer.getvalue()


def _escape_cell(value: Any) -> Any:
    return escape_formula(escape_control_characters(value)) if isinstance(value, str) else value
