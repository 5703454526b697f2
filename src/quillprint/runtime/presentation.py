"""What results and corpora share: a short ``repr``, a notebook view, a data frame and a report."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, Protocol, cast
lazy from html import escape

from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import FilePath
from quillprint.runtime.report_backend import get_report_backend
from quillprint.runtime.tables import (
    Row,
    RowLabel,
    build_frame,
    flatten_record,
    format_short_row,
    format_short_value,
    get_fields,
    is_table,
    render_html_table,
)

_MAX_REPR_ROWS, _MAX_HTML_ROWS, _MAX_HTML_NOTICES = 5, 10, 5


class ReportBackend(Protocol):
    """The module that renders reports."""

    def write_report(self, subject: Any, path: FilePath) -> None: ...

    def describe_methods(self, subject: Any) -> str: ...


class Presentable:
    """The base of a dataclass whose fields include tables, which are tuples of records.

    Attributes:
        main_table: The field that ``repr`` and ``to_frame`` show.
    """

    main_table: ClassVar[str] = "results"

    def __init_subclass__(cls) -> None:
        # ``dataclass`` generates a ``__repr__`` unless the class itself has one.
        cls.__repr__ = vars(cls).get("__repr__", Presentable.__repr__)  # type: ignore[method-assign]

    def __repr__(self) -> str:
        rows = list(islice(self._iter_rows(self.main_table), _MAX_REPR_ROWS))
        lines = [self._format_heading(), *map(format_short_row, rows)]
        if omitted_count := len(getattr(self, self.main_table)) - len(rows):
            lines.append(f"and {omitted_count:,} more")
        return "<" + "\n  ".join(lines) + ">"

    def _repr_html_(self) -> str:
        rows = list(islice(self._iter_rows(self.main_table), _MAX_HTML_ROWS))
        notices = getattr(self, "notices", ())[:_MAX_HTML_NOTICES]
        footer = (
            f"{len(rows):,} of {len(getattr(self, self.main_table)):,} rows. "
            "to_frame() returns them all, and write_report(path) writes the explained report."
        )
        # Without these classes, a notebook would typeset the text between two dollar signs.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(self._format_heading())}</strong></p>{render_html_table(rows)}"
            + "".join(f'<p dir="auto">{escape(text)}</p>' for text in (*notices, footer))
            + "</div>"
        )

    def to_frame(self, table: str | None = None) -> Any:
        """Return a table as a pandas data frame.

        If its rows are texts that came from a pandas data frame or series, it has their index.

        Args:
            table: A field that holds records, or one of each main record, such as ``ranking`` or
                ``edits``. Default: the main table, which most often has a row for each text.
        """
        table = self.main_table if table is None else table
        if table not in (names := self._list_tables()):
            raise OptionError(f"`table` is {table!r}. Choose from: {', '.join(names)}.")
        rows = list(self._iter_rows(table))
        return build_frame(rows, self._find_row_labels(rows))

    def write_report(self, path: FilePath) -> None:
        """Write the self-contained HTML report, atomically.

        Args:
            path: The file to create or replace. It cannot be one of the job's inputs.
        """
        cast(ReportBackend, get_report_backend()).write_report(self, path)

    def _format_heading(self) -> str:
        parts = []
        for name, value in get_fields(self).items():
            if isinstance(value, tuple) and value:
                parts.append(f"{name}[{len(value):,}]")
            elif isinstance(value, str | int | float):
                parts.append(f"{name}={format_short_value(value)}")
        return " ".join([type(self).__name__, *parts])

    def _list_tables(self) -> list[str]:
        records = getattr(self, self.main_table)[:1]
        owners = [self, *records] if is_table(records) else [self]
        names = (
            name
            for owner in owners
            for name, value in get_fields(owner).items()
            if is_table(value) and name != "notices"
        )
        return list(dict.fromkeys([self.main_table, *names]))

    def _iter_rows(self, table: str) -> Iterator[Row]:
        if table == self.main_table:
            yield from map(self._build_main_row, getattr(self, table))
        elif table in get_fields(self):
            yield from map(flatten_record, getattr(self, table))
        else:
            for parent in getattr(self, self.main_table):
                key = dict(islice(flatten_record(parent).items(), 1))
                for item in getattr(parent, table):
                    yield key | flatten_record(item if is_table((item,)) else {table: item})

    def _build_main_row(self, record: Any) -> Row:
        if is_table((record,)):
            return flatten_record(record)
        return {self.main_table.removesuffix("s"): record}

    def _find_row_labels(self, rows: Sequence[Row]) -> Sequence[RowLabel | None]:
        return ()
