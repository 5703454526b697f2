"""Reader for JSON Lines, and for JSON that holds records or columns."""

import json
import re
from typing import Any

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.chats.json_exports import read_json_chat
from quillprint.corpus.readers.columns import (
    Table,
    build_missing_column_error,
    check_cell_count,
    get_column_names,
    normalize_column_name,
)
from quillprint.corpus.readers.contents import Records
from quillprint.corpus.readers.tables import build_records, format_nested_cell

# A program that truncates a text inside an emoji leaves an unpaired surrogate escape.
_LONE_SURROGATE = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][\da-f]{2}")
_VALUE_SEPARATOR = re.compile(r"[\s,\ufeff]*")


def _parse_values(data: bytes) -> list[Any]:
    """Parse the top-level values of ``data``. Numbers remain strings, for use as ids."""
    text = _LONE_SURROGATE.sub(lambda match: match[1] or "\ufffd", decode_text(data))
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=_parse_constant, strict=False
    )
    values, position = [], 0
    try:
        while (separator := _VALUE_SEPARATOR.match(text, position)) and separator.end() < len(text):
            value, position = decoder.raw_decode(text, separator.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"line {error.lineno} is not valid JSON ({error.msg}). Correct or remove that line."
        ) from error
    except RecursionError as error:
        raise UnreadableError("its JSON is nested too deeply. Give flat records.") from error
    return values


def read_json(data: bytes) -> Records:
    values = _parse_values(data)
    chat = read_json_chat(values[0]) if len(values) == 1 else None
    return chat or build_records([_build_record_table(values, get_column_names("text"))])


def read_json_tables(data: bytes, required_names: tuple[str, ...]) -> list[Table]:
    return [_build_record_table(_parse_values(data), required_names)]


def _build_record_table(values: list[Any], required_names: tuple[str, ...]) -> Table:
    """Convert objects to rows, and their keys to columns."""
    records = _extract_records(values[0], required_names) if len(values) == 1 else values
    for number, record in enumerate(records, start=1):
        if not isinstance(record, dict):
            raise UnreadableError(
                f'record {number} is not an object. Write each as {{"{required_names[0]}": "..."}}.'
            )
    columns_by_key = {
        key: normalize_column_name(key)
        for key in {field: 0 for record in records for field in record}
    }
    columns = list(dict.fromkeys(columns_by_key.values()))
    if set(columns).isdisjoint(required_names):
        raise build_missing_column_error(required_names, columns_by_key)
    check_cell_count(len(columns) * len(records))
    rows = []
    for number, record in enumerate(records, start=1):
        cells = {columns_by_key[key]: format_nested_cell(value) for key, value in record.items()}
        rows.append((number, [cells.get(column, "") for column in columns]))
    return Table(columns, rows)


def _extract_records(root: Any, required_names: tuple[str, ...]) -> list[Any]:
    """Return the records of one value: a list, a list under some key, or a mapping of columns."""
    if not isinstance(root, dict):
        return root if isinstance(root, list) else [root]
    parts = list(root.values())
    if set(map(normalize_column_name, root)).isdisjoint(required_names):
        lists = [part for part in parts if isinstance(part, list) and part]
        return lists[0] if len(lists) == 1 and isinstance(lists[0][0], dict) else [root]
    # By default pandas writes each column as an object, with the rows' labels as its keys.
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [{name: cells[row] for name, cells in root.items()} for row in parts[0]]
    if len(parts) > 1 and all(
        isinstance(part, list) and len(part) == len(parts[0]) for part in parts
    ):
        return [dict(zip(root, row, strict=True)) for row in zip(*parts, strict=True)]
    return [root]


def _parse_constant(_: str) -> str:
    return ""
