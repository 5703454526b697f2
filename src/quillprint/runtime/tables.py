"""Records as flat rows, and rows as a data frame, as short text or as an HTML table."""

import dataclasses
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple
lazy from html import escape
lazy from importlib import import_module

from quillprint.runtime.errors import QuillprintError

type Row = dict[str, Any]

_MAX_REPR_COLUMNS, _MAX_HTML_COLUMNS, _MAX_CELL_LENGTH = 4, 14, 240
_SHORT_REPR = reprlib.Repr(maxstring=40, maxother=40, maxtuple=3, maxlevel=1)


class RowLabel(NamedTuple):
    """A row's ``value`` in a pandas index, and the ``names`` of that index's levels."""

    value: Hashable
    names: tuple[Hashable, ...]


def flatten_record(record: Any, prefix: str = "") -> Row:
    """Return the dataclass or mapping ``record`` as one row.

    A nested record's columns are prefixed with its field's name. Tuples of records are left out.
    """
    row: Row = {}
    for name, value in get_fields(record).items():
        if dataclasses.is_dataclass(value) or isinstance(value, Mapping):
            row |= flatten_record(value, f"{prefix}{name}_")
        elif not is_table(value):
            row[f"{prefix}{name}"] = value
    return row


def get_fields(record: Any) -> Mapping[str, Any]:
    """Return the items of a mapping, or the fields of a dataclass without copying them."""
    if isinstance(record, Mapping):
        return record
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def is_table(value: Any) -> bool:
    """Return whether ``value`` is a tuple of records. An empty tuple may be one."""
    return isinstance(value, tuple) and (not value or dataclasses.is_dataclass(value[0]))


def build_frame(rows: Sequence[Row], labels: Sequence[RowLabel | None]) -> Any:
    """Return ``rows`` as a pandas data frame, indexed by ``labels`` if every row has one."""
    if not find_spec("pandas"):
        raise QuillprintError("A data frame needs pandas. Run: pip install pandas")
    pandas = import_module("pandas")
    known_labels = [label for label in labels if label]
    if len(known_labels) < len(rows) or len({label.names for label in known_labels}) != 1:
        return pandas.DataFrame(rows)
    values, names = [label.value for label in known_labels], known_labels[0].names
    if len(names) > 1:
        return pandas.DataFrame(rows, pandas.MultiIndex.from_tuples(values, names=names))
    return pandas.DataFrame(rows, pandas.Index(values, name=names[0], tupleize_cols=False))


def format_short_value(value: Any) -> str:
    """Return a ``repr`` of a few dozen characters at most."""
    if isinstance(value, float):
        return f"{value:.3g}"
    return _SHORT_REPR.repr(str(value) if isinstance(value, str) else value)


def format_short_row(row: Row) -> str:
    """Return the first few columns of ``row`` on one line."""
    items = list(row.items())[:_MAX_REPR_COLUMNS]
    return " ".join(f"{name}={format_short_value(value)}" for name, value in items)


def render_html_table(rows: Sequence[Row]) -> str:
    """Return the first columns of ``rows`` as a table with no styles. Every cell is escaped."""
    names = list(dict.fromkeys(name for row in rows for name in row))[:_MAX_HTML_COLUMNS]
    body = "".join(_render_row("td", map(row.get, names)) for row in rows)
    return f"<table><thead>{_render_row('th', names)}</thead><tbody>{body}</tbody></table>"


def _render_row(tag: str, values: Iterable[Any]) -> str:
    cells = (f'<{tag} dir="auto">{escape(_format_cell(value))}</{tag}>' for value in values)
    return f"<tr>{''.join(cells)}</tr>"


def _format_cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else format_short_value(value)
    return value if len(value) <= _MAX_CELL_LENGTH else f"{value[:_MAX_CELL_LENGTH]}…"
