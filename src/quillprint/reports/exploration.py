"""The report of ``explore``, for the terminal and as HTML."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table

from quillprint.exploration.concordance import Concordance
from quillprint.exploration.result import Exploration, ExploredText
from quillprint.reports import exploration_wording as wording
from quillprint.reports.page import format_count, render_page
from quillprint.reports.terminal import render_line, render_table
from quillprint.text.excerpts import extract_excerpt
lazy from quillprint.reports.exploration_figures.catalogue import list_figures
lazy from quillprint.reports.figures import open_figure, to_svg

_MAX_TREE_ROWS, _MAX_GROUPS, _MAX_CONCORDANCE_LINES = 100, 20, 12
_MAX_DISTINCTIVE_WORDS, _MAX_CONTRAST_WORDS = 8, 24
_TREE_WIDTH, _CONTEXT_WIDTH = 14, 29  # terminal cells


def render_terminal(result: Exploration) -> RenderableType:
    """Return the findings and the tree, or else the requested contrast and concordances."""
    heading = (
        f"{wording.format_text_count(result)}, compared by {wording.get_distance_title(result)} "
        f"on the {wording.describe_feature_list(result)}."
    )
    parts: list[RenderableType] = [render_line(heading, "bold")]
    parts += map(render_line, wording.describe_findings(result))
    has_contrast = "contrast" in result.signature.settings
    if not (has_contrast or result.contexts) and len(result.texts) <= _MAX_TREE_ROWS:
        parts += map(render_line, ["", wording.TREE_CAPTION, *format_tree(result)])
    sides = result.zeta.sides if has_contrast and result.zeta else result.distinctive[:_MAX_GROUPS]
    if sides and (has_contrast or not result.contexts):
        limit = _MAX_CONTRAST_WORDS if has_contrast else _MAX_DISTINCTIVE_WORDS
        rows = [
            (wording.get_side_name(side), ", ".join(marker.word for marker in side.markers[:limit]))
            for side in sides
        ]
        headers = (wording.get_group_column(result).capitalize(), "Distinctive words")
        parts += [
            render_line(f"\n{wording.ZETA_DEFINITION}"),
            render_table(headers, rows, text_columns=2),
        ]
    for concordance in result.contexts:
        parts += [render_line(""), *_render_concordance(result, concordance)]
    return Group(*parts)


def render_html(result: Exploration) -> str:
    """Return the report as a self-contained page."""
    figures = {}
    for name, draw in list_figures(result).items():
        with open_figure() as figure:
            draw(figure)
            figures[name] = to_svg(figure, figure.axes[0].get_title("left"))
    neighbours = [
        (
            text.label,
            text.group or "",
            result.texts[text.nearest].label,
            result.texts[text.nearest].group or "",
            f"{result.distances[row, text.nearest]:.3f}",
        )
        for row, text in enumerate(result.texts)
        if text.nearest is not None
    ]
    return render_page(
        "exploration.html", result=result, figures=figures, neighbours=neighbours, wording=wording
    )


def format_tree(result: Exploration) -> list[str]:
    """Return the cluster tree as lines of box-drawing characters, with rounded heights."""
    tree, text_count = result.tree, len(result.texts)
    text_rows = {text: row for row, text in enumerate(tree.order)}
    nodes = [(0, text_rows[text]) for text in range(text_count)]  # (column from the right, row)
    max_height, joins = max(tree.heights) or 1, []
    for children, height in zip(tree.merges, tree.heights, strict=True):
        top, bottom = sorted((nodes[child] for child in children), key=lambda node: node[1])
        column = max(top[0] + 1, bottom[0] + 1, round(_TREE_WIDTH * height / max_height))
        joins.append((column, top, bottom))
        nodes.append((column, top[1]))
    cells = [[" "] * (nodes[-1][0] + 1) for _ in range(text_count)]
    for column, top, bottom in joins:
        for start, row in (top, bottom):
            cells[row][start + 1 : column] = "─" * (column - start - 1)
        for row in range(top[1], bottom[1] + 1):
            cells[row][column] = "┬" if row == top[1] else "└" if row == bottom[1] else "│"
    return [
        f"{''.join(row[:0:-1])}─ {_format_leaf(result.texts[text])}"
        for row, text in zip(cells, tree.order, strict=True)
    ]


def _format_leaf(text: ExploredText) -> str:
    if text.group and text.group.casefold() not in text.label.casefold():
        return f"{text.label} ({text.group})"
    return text.label


def _render_concordance(result: Exploration, concordance: Concordance) -> Iterator[RenderableType]:
    yield render_line(f"“{concordance.word}”: {format_count(concordance.uses, 'use')}.", "bold")
    if not concordance.uses:
        return
    headers = (wording.get_group_column(result).capitalize(), "Uses", "Per 10,000 words")
    rows = [
        (wording.get_group_name(result, item.group), f"{item.uses:,}", f"{item.rate:,.1f}")
        for item in concordance.groups[:_MAX_GROUPS]
    ]
    yield render_table(headers, rows)
    yield render_line("")
    grid = Table.grid()
    for justify in ("left", "right", "left"):
        grid.add_column(justify=justify, overflow="fold")
    lines = concordance.lines
    step = -(-len(lines) // result.signature.settings.get("lines", _MAX_CONCORDANCE_LINES))
    is_double_width = cell_len(lines[0].match) > len(lines[0].match)  # as Chinese is
    context_width = _CONTEXT_WIDTH // (1 + is_double_width)
    for line in lines[::step]:
        text, start = line.before + line.match + line.after, len(line.before)
        before, match, after = extract_excerpt(text, start, start + len(line.match), context_width)
        space = " " * before.endswith(" ")  # Rich would drop it from the end of a cell
        right = render_line(space) + render_line(match, "bold") + render_line(after)
        grid.add_row(render_line(f"{line.id}  ", "dim"), render_line(before.rstrip()), right)
    yield grid
