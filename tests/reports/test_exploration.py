import csv
import io
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.corpus.documents import Document
from quillprint.exploration.explore import explore
from quillprint.reports.exploration import format_tree, render_html
from quillprint.reports.exploration_figures.catalogue import list_figures
from quillprint.reports.exploration_files import build_files, save_exploration
from quillprint.reports.figure_files import export_figure
from quillprint.reports.figures import open_figure
from quillprint.runtime.errors import OutputError

TITLE = "Mémoires d'une âme égarée à Besançon, été, hiver, déjà, n° {:02}"
UNSAFE_NAMES = ('=HYPERLINK("x")', "<script>alert(1)</script>", "_$a^b$\x1b[31m", "@sum\\ \ufffe")


@pytest.fixture(scope="module")
def passages():
    words = {name: load_address(years[0], name).split() for name, years in KNOWN_YEARS.items()}
    return [
        (name, " ".join(author_words[index : index + 300]))
        for index in range(0, 3000, 300)
        for name, author_words in words.items()
    ]


@pytest.fixture(scope="module")
def long_titles(passages):
    texts = [
        Document(TITLE.format(index), text, name) for index, (name, text) in enumerate(passages)
    ]
    return explore(texts, mfw="50-150:50")


@pytest.fixture(scope="module")
def unsafe_names(passages):
    texts = [
        Document(UNSAFE_NAMES[index % 4] + str(index), passages[index][1], UNSAFE_NAMES[index % 2])
        for index in range(6)
    ]
    return explore(texts, features="characters:2", mfw="200-400", words=["-", "the", "zzz"])


@pytest.mark.parametrize("name", ["tree", "consensus", "pca", "mds", "heat-map", "zeta-texts"])
def test_forty_long_titles_are_not_cropped_and_do_not_overlap(long_titles, name):
    with open_figure() as figure:
        list_figures(long_titles)[name](figure)
        renderer = FigureCanvasAgg(figure).get_renderer()
        labels = [text for text in figure.axes[0].texts if "Mémoires" in text.get_text()]
        boxes = [text.get_window_extent(renderer).padded(-1) for text in labels]
        bounds = figure.get_tightbbox(renderer).transformed(figure.dpi_scale_trans)
    assert sorted(text.get_text()[-61:].strip() for text in labels) == sorted(
        text.label for text in long_titles.texts
    )
    assert all(bounds.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_a_figure_is_the_same_file_each_time(long_titles):
    def export_zeta():
        with open_figure() as figure:
            list_figures(long_titles)["zeta"](figure)
            return export_figure(figure, ["svg", "pdf", "png"])

    first = export_zeta()
    assert first == export_zeta()
    assert (first["pdf"][:4], first["png"][1:4]) == (b"%PDF", b"PNG")


def test_names_stay_text_in_every_file_and_the_page(unsafe_names):
    contents = dict(build_files(unsafe_names, "svg"))
    for name, data in contents.items():
        if name.endswith(".csv"):
            rows = csv.reader(io.StringIO(data.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC)
            cells = [cell for row in rows for cell in row if isinstance(cell, str)]
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells), name
        elif name.endswith((".svg", ".gexf")):
            assert not ElementTree.fromstring(data).findall(".//{*}script"), name
    assert "_$a^b$" in contents["tree.svg"].decode()
    html = render_html(unsafe_names)
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    assert "\x1b" not in html


def test_the_network_has_every_text_and_edge(long_titles):
    graph = ElementTree.fromstring(dict(build_files(long_titles, []))["network.gexf"])
    assert [node.get("label") for node in graph.findall(".//{*}node")] == [
        text.label for text in long_titles.texts
    ]
    weights = [int(edge.get("weight")) for edge in graph.findall(".//{*}edge")]
    assert sum(weights) == 40 * 3 * (3 + 2 + 1)


def test_stylos_table_gives_the_same_distances_when_read_back(unsafe_names, tmp_path):
    save_exploration(unsafe_names, tmp_path, [])
    reloaded = explore(tmp_path / "table_with_frequencies.txt", mfw="200-400")
    assert reloaded.features == unsafe_names.features
    assert np.allclose(reloaded.distances, unsafe_names.distances, atol=1e-12)
    assert [text.author for text in reloaded.texts] == [text.author for text in unsafe_names.texts]


def test_nothing_is_written_if_one_file_would_replace_an_input(long_titles, tmp_path):
    (tmp_path / "edges.csv").write_text("mine")
    with pytest.raises(OutputError):
        save_exploration(long_titles, tmp_path, [], inputs=[tmp_path / "edges.csv"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_terminal_tree_joins_similar_texts():
    result = explore({"a": ["x x x y", "x x x x y"], "b": ["x y y y"]}, method="burrows-delta")
    assert format_tree(result) == [
        "┬────────────── b/text",
        "└────────────┬─ a/text-1",
        "             └─ a/text-2",
    ]
