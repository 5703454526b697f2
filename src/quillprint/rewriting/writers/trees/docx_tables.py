"""Tables between WordprocessingML and a document tree, whose rows all have the same width.

A row that starts late or ends early is padded with cells that have the attribute ``is_gap``.
"""

from collections.abc import Callable, Sequence

from quillprint.corpus.archives import Element, get_local_name
from quillprint.corpus.readers.docx.runs import get_attribute
from quillprint.rewriting.writers.ooxml.schema import W
from quillprint.rewriting.writers.ooxml.tree import append_child, remove_element
from quillprint.rewriting.writers.trees.docx_sources import Source, SourceTable
from quillprint.rewriting.writers.trees.nodes import Node, is_blank

_MAX_COLUMN_COUNT = 63  # the limit of Word
_DEFAULT_WIDTH = 9000  # in twentieths of a point
# The properties that the schema requires before those that are set here, in order.
_PROPERTY_ORDER = ("cnfStyle", "tcW", "gridSpan", "hMerge", "vMerge", "gridBefore", "gridAfter")


def parse_table(
    table: Element, sources: SourceTable, parse_blocks: Callable[[Element], tuple[Node, ...]]
) -> Node:
    rows: list[tuple[int, list[Node], int]] = []  # each row's source, cells and width
    cells_above: dict[int, Node] = {}  # by first column
    for row in table.iter(f"{W}tr"):
        if next(row.iterancestors(f"{W}tbl")) is not table:
            continue
        column = _read_count(row.find(f"{W}trPr/{W}gridBefore"), 0)
        cells, cells_by_column = _build_gaps(column), {}
        for element in (*row.iterfind(f"{W}tc"), *row.iterfind(f"{W}sdt/{W}sdtContent/{W}tc")):
            colspan = max(_read_count(element.find(f"{W}tcPr/{W}gridSpan"), 1), 1)
            merge, cell = element.find(f"{W}tcPr/{W}vMerge"), cells_above.get(column)
            continues = merge is not None and get_attribute(merge) != "restart"
            if continues and cell and cell.attrs["colspan"] == colspan:
                cell.attrs["rowspan"] += 1
            else:
                source = sources.add_source(Source(tuple(element.findall(f"{W}tcPr"))))
                attrs = {"source": source, "colspan": colspan, "rowspan": 1}
                cells.append(cell := Node("table_cell", attrs, parse_blocks(element)))
            cells_by_column[column] = cell
            column += colspan
        cells_above = cells_by_column
        properties = tuple(row.iterchildren(f"{W}tblPrEx", f"{W}trPr"))
        rows.append((sources.add_source(Source(properties)), cells, column))
    column_count = max([1, *(width for _, _, width in rows)])
    content = tuple(
        Node("table_row", {"source": source}, (*cells, *_build_gaps(column_count - width)))
        for source, cells, width in rows
    )
    properties = tuple(table.iterchildren(f"{W}tblPr", f"{W}tblGrid"))
    return Node("table", {"source": sources.add_source(Source(properties))}, content)


def append_table(
    parent: Element,
    node: Node,
    sources: SourceTable,
    append_blocks: Callable[[Element, Sequence[Node]], None],
) -> None:
    """Append the table ``node`` to ``parent``. If its column count is new, the widths are equal."""
    table = append_child(parent, "tbl")
    table.extend(sources.get_source(node.attrs.get("source")).copy_elements())
    column_count = sum(cell.attrs.get("colspan", 1) for cell in node.content[0].content)
    has_new_grid = _fit_grid(table, column_count)
    merged_cells: dict[int, tuple[Node, int]] = {}  # by first column, with their rows to come
    cell_sources: dict[int, int | None] = {}
    for row_node in node.content:
        row = append_child(table, "tr")
        row.extend(sources.get_source(row_node.attrs.get("source")).copy_elements())
        entries, cells, column = list[tuple[Node, bool]](), iter(row_node.content), 0
        while cell := merged_cells[column][0] if column in merged_cells else next(cells, None):
            entries.append((cell, column in merged_cells))
            row_count = merged_cells.pop(column, (cell, cell.attrs.get("rowspan", 1)))[1] - 1
            merged_cells |= {column: (cell, row_count)} if row_count else {}
            column += cell.attrs.get("colspan", 1)
        for name, index in (("gridBefore", 0), ("gridAfter", -1)):
            gap_count = 0
            while len(entries) > 1 and _is_gap(entries[index][0]):
                gap_count += entries.pop(index)[0].attrs.get("colspan", 1)
            _set_property(row, "trPr", name, str(gap_count) if gap_count else None)
        for index, (cell, continues) in enumerate(entries):
            # A new cell is formatted like the one above it, or else the one before it.
            if (source := cell.attrs.get("source")) is None:
                source = cell_sources.get(index, cell_sources.get(index - 1))
            cell_sources[index] = source
            element = append_child(row, "tc")
            element.extend(sources.get_source(source).copy_elements())
            colspan, rowspan = cell.attrs.get("colspan", 1), cell.attrs.get("rowspan", 1)
            merge = "continue" if continues else "restart" if rowspan > 1 else None
            _set_property(element, "tcPr", "gridSpan", str(colspan) if colspan > 1 else None)
            _set_property(element, "tcPr", "vMerge", merge)
            if has_new_grid:
                _set_property(element, "tcPr", "tcW", None)
            append_blocks(element, () if continues else cell.content)


def _read_count(element: Element | None, default: int) -> int:
    value = get_attribute(element)
    return min(int(value), _MAX_COLUMN_COUNT) if value.isdecimal() else default


def _build_gaps(count: int) -> list[Node]:
    return [Node("table_cell", {"is_gap": True}, (Node("paragraph"),))] * count


def _is_gap(cell: Node) -> bool:
    return bool(cell.attrs.get("is_gap")) and is_blank(list(cell.iterate_nodes()))


def _fit_grid(table: Element, column_count: int) -> bool:
    """Give ``table`` a grid of ``column_count`` columns. Return whether its own was replaced."""
    columns = table.findall(f"{W}tblGrid/{W}gridCol")
    if len(columns) == column_count:
        return False
    widths = (get_attribute(column, "w") for column in columns)
    total_width = sum(int(width) for width in widths if width.isdecimal()) or _DEFAULT_WIDTH
    if table.find(f"{W}tblPr") is None:
        append_child(table, "tblPr")
    for grid in table.findall(f"{W}tblGrid"):
        remove_element(grid)
    grid = append_child(table, "tblGrid")
    for _ in range(column_count):
        append_child(grid, "gridCol", w=str(total_width // column_count))
    return True


def _set_property(owner: Element, container_name: str, name: str, value: str | None) -> None:
    """Set or remove a property of ``owner``, a row or a cell that has no content yet."""
    for element in owner.findall(f"{W}{container_name}/{W}{name}"):
        remove_element(element)
    if value is None:
        return
    if (container := owner.find(f"{W}{container_name}")) is None:
        container = append_child(owner, container_name)
    preceding_names = _PROPERTY_ORDER[: _PROPERTY_ORDER.index(name)]
    index = sum(get_local_name(child) in preceding_names for child in container)
    container.insert(index, append_child(container, name, val=value))
