"""Terminal rendering in which user text cannot act as control codes or as Rich markup."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from quillprint.reports.option_names import render_message

# Control codes other than tab and line feed, and lone surrogates.
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_BIDI_CONTROLS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_MAX_RICH_ROWS = 100  # Rich takes half a millisecond to lay out each row
_MAX_COLUMN_WIDTH = 60  # a longer cell shifts only its own row


def escape_control_characters(text: str) -> str:
    """Replace control codes by U+FFFD, and remove the bidirectional controls."""
    return _CONTROL_CHARACTERS.sub("\ufffd", _BIDI_CONTROLS.sub("", render_message(text)))


def render_line(text: str, style: str = "") -> Text:
    """Return ``text`` for Rich to print literally, in the Rich style ``style``."""
    return Text(escape_control_characters(text), style=style)


def render_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    text_columns: int = 1,
    tight: bool = False,
) -> Table | Segments:
    """Return a table in which no cell is truncated.

    Args:
        headers: The column titles.
        rows: The cells of each row.
        text_columns: How many leading columns are left-aligned. The others are right-aligned.
        tight: Whether to collapse the padding between columns.
    """
    rows = list(rows)
    if len(rows) > _MAX_RICH_ROWS:
        return _render_unwrapped_table([headers, *rows], text_columns)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=tight)
    for index, header in enumerate(headers):
        justify: JustifyMethod = "left" if index < text_columns else "right"
        table.add_column(render_line(header), justify=justify, overflow="fold")
    for row in rows:
        table.add_row(*map(render_line, row))
    return table


def _render_unwrapped_table(rows: Sequence[Sequence[str]], text_columns: int) -> Segments:
    """Return one line for each row, whatever the terminal's width. The first row is the header."""
    columns = []
    for index, column in enumerate(zip(*rows, strict=True)):
        cells = [escape_control_characters(cell).replace("\n", " ") for cell in column]
        cell_widths = [cell_len(cell) for cell in cells]
        column_width = min(max(cell_widths), _MAX_COLUMN_WIDTH)
        pad = str.ljust if index < text_columns else str.rjust
        pairs = zip(cells, cell_widths, strict=True)
        columns.append([pad(cell, column_width + len(cell) - width) for cell, width in pairs])
    header, *body = ("   ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    return Segments([Segment("\n".join([header, "─" * cell_len(header), *body, ""]))])
