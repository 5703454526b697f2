"""Reader for Apache Parquet tables."""

import io
from collections.abc import Iterator
from typing import Any

from arro3.core import DataType
from arro3.io import read_parquet

from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.limits import MAX_UNPACKED_BYTES, MEGABYTE
from quillprint.corpus.readers.columns import (
    Row,
    Table,
    build_missing_column_error,
    check_cell_count,
    get_column_names,
    normalize_column_name,
)
from quillprint.corpus.readers.tables import format_nested_cell

_BATCH_ROWS = 64  # small, because the size limit is checked between batches


def read_parquet_tables(data: bytes, required_names: tuple[str, ...]) -> list[Table]:
    """Return the file's one table. Binary cells, such as images, are empty in it."""
    rows: list[Row] = []
    columns: list[str] = []
    remaining_bytes = MAX_UNPACKED_BYTES + len(data)
    for names, cell_columns, size in _iterate_batches(data):
        columns = [normalize_column_name(name) for name in names]
        if set(columns).isdisjoint(required_names):
            raise build_missing_column_error(required_names, names)
        batch_rows = [list(map(format_nested_cell, row)) for row in zip(*cell_columns, strict=True)]
        rows += enumerate(batch_rows, start=len(rows) + 1)
        check_cell_count(len(rows) * len(columns))
        # Dictionary encoding stores a repeated string once, so the batch's size can be too low.
        remaining_bytes -= max(size, sum(len(cell) for row in batch_rows for cell in row))
        if remaining_bytes < 0:
            raise UnreadableError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
                "Split it into parts."
            )
    if not rows:
        raise UnreadableError("it is empty.")
    return [Table(columns, rows)]


def _iterate_batches(data: bytes) -> Iterator[tuple[list[str], list[list[Any]], int]]:
    """Yield the column names, the cells by column and the size in bytes of each batch."""
    try:
        for batch in read_parquet(io.BytesIO(data), batch_size=_BATCH_ROWS):
            names = batch.column_names
            size = sum(column.nbytes for column in batch.columns)
            yield names, list(map(_convert_column, names, batch.columns, strict=True)), size
    except KeyboardInterrupt, SystemExit, GeneratorExit:
        raise
    except BaseException as error:  # a panic in the Rust library is not an ``Exception``
        raise UnreadableError(
            "it is not a whole .parquet file. Save or download it again."
        ) from error


def _convert_column(name: str, column: Any) -> list[Any]:
    if DataType.is_binary(column.type) or DataType.is_large_binary(column.type):
        if normalize_column_name(name) not in get_column_names("text"):
            return [None] * len(column)
        column = column.cast(DataType.large_string())  # older writers leave strings unannotated
    elif DataType.is_temporal(column.type) or DataType.is_dictionary(column.type):
        column = column.cast(DataType.large_string())
    return column.to_pylist()
