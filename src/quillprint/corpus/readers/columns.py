"""Detection of a table's header row and column roles, for every tabular format."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from quillprint.corpus.documents import UnreadableError, format_names
from quillprint.corpus.limits import MAX_TABLE_CELLS
from quillprint.runtime.input_columns import ColumnRole, requested_columns
from quillprint.runtime.messages import OptionRef
from quillprint.text.invisible import remove_invisible

# The accepted names of each column, in order of preference.
TEXT_COLUMNS = (
    "text",
    "texts",
    "full text",
    "content",
    "contents",
    "body",
    "selftext",
    "message",
    "post",
    "tweet",
    "sentence",
)
AUTHOR_COLUMNS = (
    "author",
    "authors",
    "author name",
    "writer",
    "speaker",
    "sender",
    "username",
    "user",
)
ID_COLUMNS = ("id", "document id", "doc id", "text id")
WORK_COLUMNS = ("work",)
FILE_COLUMNS = (
    "file",
    "filename",
    "file name",
    "path",
    "file path",
    *ID_COLUMNS,
    "document",
    "name",
    "title",
)

_USUAL_NAMES = {
    "text": TEXT_COLUMNS,
    "author": AUTHOR_COLUMNS,
    "id": ID_COLUMNS,
    "work": WORK_COLUMNS,
    "file": FILE_COLUMNS,
}

MAX_HEADER_SEARCH_ROWS = 50
_MAX_NAME_LENGTH = 40

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """The rows below a header: each has its number in the file and one cell per column."""

    columns: list[str]
    rows: list[Row]
    sheet: str = ""
    cuts: tuple[str, ...] = ()

    def find_column(self, names: Iterable[str]) -> int | None:
        """Return the index of the column with the earliest of ``names``, or ``None``."""
        for name in names:
            if self.columns.count(name) > 1:
                raise UnreadableError(f'two columns are named "{name}". Rename one of them.')
            if name in self.columns:
                return self.columns.index(name)
        return None

    def find_role_column(self, role: ColumnRole) -> int | None:
        """Return the index of the column for ``role``, and record the use of a requested name."""
        if (request := requested_columns.get()) and get_requested_name(role) in self.columns:
            request.found_roles.add(role)
        return self.find_column(get_column_names(role))


def get_requested_name(role: ColumnRole) -> str | None:
    """Return the normalized name that the ``columns`` option gives for ``role``, if any."""
    request = requested_columns.get()
    return normalize_column_name(request.names[role]) if request and role in request.names else None


def get_column_names(role: ColumnRole) -> tuple[str, ...]:
    """Return the requested name, and then the usual ones that are not requested for any role."""
    if not (request := requested_columns.get()):
        return _USUAL_NAMES[role]
    taken = set(map(normalize_column_name, request.names.values()))
    names = (get_requested_name(role), *(name for name in _USUAL_NAMES[role] if name not in taken))
    return tuple(filter(None, names)) or _USUAL_NAMES[role]


def normalize_column_name(cell: str) -> str:
    return re.sub(r"[\s_\-]+", " ", remove_invisible(cell)).strip(' "*:#').casefold()


def find_header(rows: list[Row], required_names: Collection[str]) -> int | None:
    """Return the index of the first row that has one of ``required_names``.

    A title can be such a name alone ("Texts"), so a later header with more columns is preferred.
    """
    single_cell_index = None
    for index, (_, cells) in enumerate(rows[:MAX_HEADER_SEARCH_ROWS]):
        names = {normalize_column_name(cell[: 4 * _MAX_NAME_LENGTH]) for cell in cells} - {""}
        if not names.isdisjoint(required_names):
            if len(names) > 1:
                return index
            single_cell_index = index if single_cell_index is None else single_cell_index
    return single_cell_index


def build_table(rows: Iterable[Row], required_names: tuple[str, ...], sheet: str = "") -> Table:
    """Find the header in ``rows``, and drop empty rows and repeated headers."""
    nonempty_rows = [row for row in rows if any(cell and not cell.isspace() for cell in row[1])]
    header_index = find_header(nonempty_rows, required_names)
    if header_index is None:
        widest_row: list[str] = max((row[1] for row in nonempty_rows[:5]), key=len, default=[])
        raise build_missing_column_error(required_names, widest_row, has_rows=True)
    header, width = nonempty_rows[header_index][1], len(nonempty_rows[header_index][1])
    check_cell_count(width * len(nonempty_rows))
    body = []
    for number, cells in nonempty_rows[header_index + 1 :]:
        if len(cells) > width and "".join(cells[width:]).strip():
            raise UnreadableError(
                f"row {number} has {len(cells)} cells, but the header has {width}. "
                "Put double quotes around each cell that holds the separator."
            )
        if cells != header:
            body.append((number, cells if len(cells) == width else (cells + [""] * width)[:width]))
    cuts = ("the rows above the header.",) if header_index else ()
    return Table([normalize_column_name(cell) for cell in header], body, sheet, cuts)


def check_cell_count(count: int) -> None:
    """Reject a large grid: tables are dense, so one distant cell could exhaust the memory."""
    if count > MAX_TABLE_CELLS:
        raise UnreadableError(
            f"its table spans more than the limit of {MAX_TABLE_CELLS:,} cells. "
            "Delete stray cells, and the columns that you do not need."
        )


def build_missing_column_error(
    required_names: tuple[str, ...], actual_names: Iterable[str], *, has_rows: bool = False
) -> UnreadableError:
    """Return the error for an absent column. ``has_rows`` adds the limit on the header's row."""
    limit = f", within the limit of the first {MAX_HEADER_SEARCH_ROWS} filled rows" * has_rows
    names = [name.strip()[:_MAX_NAME_LENGTH] for name in actual_names if name.strip()]
    return UnreadableError(
        t'it has no column named "{required_names[0]}" (it has {format_names(names) or "none"}). '
        t"Give the column that name in a header row{limit}, or name it with {OptionRef('columns')}."
    )
