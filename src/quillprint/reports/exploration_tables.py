"""An exploration as data for other programs: CSV tables, stylo's table, and a network for Gephi."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

lazy from matplotlib.colors import to_rgb

from quillprint.corpus.frequency_tables import TABLE_NAME
from quillprint.exploration.result import Exploration, ExploredText
from quillprint.reports.exploration_figures.group_styles import GroupStyles
from quillprint.reports.figures import sanitize_label
from quillprint.reports.spreadsheets import build_csv
from quillprint.runtime.arrays import Floats
from quillprint.runtime.formulas import escape_formula

_GEXF = {"xmlns": "http://gexf.net/1.3", "xmlns:viz": "http://gexf.net/1.3/viz", "version": "1.3"}
_MAX_NODE_COORDINATE = 500
_TEXT_COLUMNS = ("label", "id", "author", "group", "words", "nearest", "pc1", "pc2", "mds1", "mds2")


def build_data_files(result: Exploration) -> dict[str, bytes]:
    """Return the contents of each data file, by name."""
    files = {f"{name}.csv": build_csv(header, rows) for name, header, rows in _iter_tables(result)}
    return files | {TABLE_NAME: _build_stylo_table(result), "network.gexf": _build_gexf(result)}


def _iter_tables(result: Exploration) -> Iterator[tuple[str, Iterable[str], Iterable[Any]]]:
    """Yield each table's name, header and rows."""
    labels, pca = [text.label for text in result.texts], result.pca
    yield "texts", _TEXT_COLUMNS, (_build_text_row(result, row) for row in range(len(labels)))
    yield "distances", ["text", *labels], _label_rows(labels, result.distances)
    yield "frequencies", ["text", *result.features], _label_rows(labels, result.frequencies)
    yield "loadings", ("feature", "pc1", "pc2"), _label_rows(pca.features, pca.loadings)
    edges = ((labels[e.source], labels[e.target], e.weight, "Undirected") for e in result.network)
    yield "edges", ("Source", "Target", "Weight", "Type"), edges
    if result.consensus:
        members = (
            (number, branch.support, labels[text])
            for number, branch in enumerate(result.consensus.branches, start=1)
            for text in branch.texts
        )
        yield "consensus", ("branch", "support", "text"), members
    zeta_sides = result.zeta.sides if result.zeta else ()
    for name, sides in (("zeta", zeta_sides), ("distinctive", result.distinctive)):
        if rows := [
            (side.group, *vars(marker).values()) for side in sides for marker in side.markers
        ]:
            yield name, ("group", "word", "zeta", "own_share", "other_share"), rows
    if result.contexts:
        lines = (
            vars(line).values() for concordance in result.contexts for line in concordance.lines
        )
        yield "contexts", ("id", "start", "before", "match", "after"), lines


def _label_rows(labels: Iterable[str], matrix: Floats) -> Iterator[list[Any]]:
    return ([label, *row.tolist()] for label, row in zip(labels, matrix, strict=True))


def _build_text_row(result: Exploration, row: int) -> list[Any]:
    text = result.texts[row]
    nearest = None if text.nearest is None else result.texts[text.nearest].label
    coordinates = [*result.pca.points[row].tolist(), *result.mds.points[row].tolist()]
    return [text.label, text.id, text.author, text.group, text.words, nearest, *coordinates]


def _build_stylo_table(result: Exploration) -> bytes:
    """Return the frequencies in the format of R's ``write.table``."""

    def quote_name(name: str) -> str:
        name = escape_formula(sanitize_label(name)).replace("\n", " ").replace("\t", " ")
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = [" ".join(quote_name(_format_stylo_name(text)) for text in result.texts)]
    for feature, *values in _label_rows(result.features, result.frequencies.T):
        lines.append(" ".join([quote_name(feature), *(f"{value:.15g}" for value in values)]))
    return "\n".join([*lines, ""]).encode()


def _format_stylo_name(text: ExploredText) -> str:
    """Return ``author_title``: stylo reads the author from before the first underscore."""
    if not text.author:
        return f"_{text.label}"
    title = text.label.removeprefix(f"{text.author}/").removeprefix(f"{text.author}_")
    return f"{text.author.replace('_', '-')}_{title}"


def _build_gexf(result: Exploration) -> bytes:
    """Return the network. Its nodes have the figures' colours and their MDS positions."""
    styles, root = GroupStyles(result), Element("gexf", _GEXF)
    graph = SubElement(root, "graph", defaultedgetype="undirected")
    attributes = SubElement(graph, "attributes", {"class": "node"})
    for name in ("author", "group"):
        SubElement(attributes, "attribute", id=name, title=name, type="string")
    nodes, edges = SubElement(graph, "nodes"), SubElement(graph, "edges")
    positions = result.mds.points * _MAX_NODE_COORDINATE / (abs(result.mds.points).max() or 1)
    for row, (text, (x, y)) in enumerate(zip(result.texts, positions.tolist(), strict=True)):
        node = SubElement(nodes, "node", id=str(row), label=sanitize_label(text.label))
        values = SubElement(node, "attvalues")
        for name, value in (("author", text.author), ("group", text.group)):
            SubElement(values, "attvalue", {"for": name, "value": sanitize_label(value or "")})
        channels = (str(round(255 * channel)) for channel in to_rgb(styles.get_colour(text.group)))
        SubElement(node, "viz:color", dict(zip("rgb", channels, strict=True)))
        SubElement(node, "viz:position", x=f"{x:.2f}", y=f"{y:.2f}", z="0")
    for index, edge in enumerate(result.network):
        fields = {"id": index, **vars(edge)}
        SubElement(edges, "edge", {name: str(value) for name, value in fields.items()})
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True))
