"""Conversion of tables and data frames to documents, one per row."""

import datetime
from typing import Any

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import Document
from quillprint.corpus.readers.chats.discord import read_discord_table
from quillprint.corpus.readers.chats.reddit import clean_reddit_table
from quillprint.corpus.readers.columns import (
    Table,
    build_missing_column_error,
    get_requested_name,
    normalize_column_name,
)
from quillprint.corpus.readers.contents import Records
from quillprint.runtime.input_columns import ColumnRole
from quillprint.text.invisible import remove_invisible

_DOCUMENT_ROLES: tuple[ColumnRole, ...] = ("text", "author", "id", "work")
_MISSING_VALUES = {"nan", "<NA>", "NaT", "None"}


def format_cell(value: Any) -> str:
    """Return ``value`` as a spreadsheet displays it: 7 for 7.0, and nothing for a missing value."""
    if isinstance(value, str):
        return normalize_text(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value == value and not any(value.timetuple()[3:6]):
        return str(value.date())
    return "" if str(value) in _MISSING_VALUES else str(value)


def convert_frame(frame: Any, required_names: tuple[str, ...]) -> Table:
    """Convert a pandas or Polars data frame to a ``Table``."""
    labels = list(frame.columns)
    columns = [normalize_column_name(str(label)) for label in labels]
    if set(columns).isdisjoint(required_names):
        raise build_missing_column_error(required_names, map(str, labels))
    cells = [list(map(format_cell, frame[label])) for label in labels]
    return Table(columns, list(enumerate(map(list, zip(*cells, strict=False)), start=1)))


def build_records(tables: list[Table]) -> Records:
    """Build one document per row. Columns with no role become its metadata."""
    # A table whose text column the user names is not treated as a chat service's export.
    is_plain = any(get_requested_name("text") in table.columns for table in tables)
    if not is_plain and len(tables) == 1 and (chat := read_discord_table(tables[0])):
        return chat
    records = Records()
    for table in tables if is_plain else map(clean_reddit_table, tables):
        records.cuts.extend(table.cuts)
        role_indices = text_index, author_index, id_index, work_index = [
            table.find_role_column(role) for role in _DOCUMENT_ROLES
        ]
        records.remarks.extend(
            f'the {role} is taken from the column "{table.columns[index]}".'
            for role, index in zip(_DOCUMENT_ROLES[:2], role_indices, strict=False)
            if index is not None and table.columns[index] not in (role, get_requested_name(role))
        )
        metadata_columns = [
            (index, name)
            for index, name in enumerate(table.columns)
            if name and index not in role_indices
        ]
        for number, cells in table.rows:
            document = Document(
                _get_cell(cells, id_index),
                _get_cell(cells, text_index),
                _get_cell(cells, author_index) or None,
                remove_invisible(_get_cell(cells, work_index)).strip() or None,
                {
                    name: remove_invisible(cells[index]).strip()
                    for index, name in metadata_columns
                    if cells[index]
                },
            )
            records.add(f"{table.sheet}:{number}" if table.sheet else number, document)
    return records


def _get_cell(cells: list[str], index: int | None) -> str:
    return "" if index is None else cells[index].strip()


def format_nested_cell(value: Any) -> str:
    """Return the cell for ``value``: a list holds paragraphs, and an object gives its name."""
    if isinstance(value, dict):
        value = value.get("name") or value.get("username")
    if isinstance(value, list):
        return "\n\n".join(format_cell(part) for part in value if isinstance(part, str))
    return "" if isinstance(value, dict) else format_cell(value)
