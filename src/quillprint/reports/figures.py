"""Matplotlib figures in the reports' style, as inline SVG.

Draw inside ``with open_figure() as figure:`` and call ``to_svg(figure)`` before the block ends.
Labels stay SVG text, so the browser renders any script. In dark mode, the page's style sheet
recolours ``INK``, ``MUTED``, ``RULE`` and ``PAPER``.
"""

import hashlib
import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup
lazy from cycler import cycler
lazy from matplotlib.figure import Figure
lazy from matplotlib.style import context as style_context
lazy from matplotlib.text import Text

from quillprint.reports.terminal import escape_control_characters

# Okabe and Ito's colours, which colour-blind readers can tell apart. The style sheet has the same.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a7fd1", "#b0a52a")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
TEXT_COLOUR, MUTED_COLOUR, BORDER_COLOUR, BACKGROUND_COLOUR = (
    "#22211f",
    "#66625b",
    "#dedad2",
    "#fcfbf8",
)
WIDTH = 7.0  # inches: the page's column

# Converts a figure and its description: ``to_svg`` or ``figure_files.export_svg``.
type FigureExporter[Exported] = Callable[[Figure, str], Exported]

_CSS_VARIABLES = {
    TEXT_COLOUR: "ink",
    MUTED_COLOUR: "muted",
    BORDER_COLOUR: "rule",
    BACKGROUND_COLOUR: "paper",
}
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "quillprint",
    "text.parse_math": False,
    "text.color": TEXT_COLOUR,
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.edgecolor": MUTED_COLOUR,
    "axes.labelcolor": MUTED_COLOUR,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "grid.color": BORDER_COLOUR,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
    **{f"{axis}tick.color": MUTED_COLOUR for axis in "xy"},
    **{f"{axis}tick.labelcolor": TEXT_COLOUR for axis in "xy"},
}
_RC_PARAMS_LOCK = threading.RLock()  # Matplotlib's settings are global


@contextmanager
def open_figure(width: float = WIDTH, height: float = 3.4, **options: Any) -> Iterator[Figure]:
    """Yield a figure of ``width`` by ``height`` inches. Labels enlarge it, so none is clipped."""
    style = {**_STYLE, "axes.prop_cycle": cycler(color=PALETTE)}
    with _RC_PARAMS_LOCK, style_context(["default", style]), warnings.catch_warnings():
        # The browser has the fonts that Matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure(figsize=(width, height), **options)


def to_svg(figure: Figure, description: str = "") -> Markup:
    """Return ``figure`` as an ``svg`` element, with ``description`` as its accessible name."""
    for text in figure.findobj(Text):
        text.set_text(sanitize_label(text.get_text()))
    buffer = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(
        buffer, format="svg", dpi=150, bbox_inches="tight", pad_inches=0.08, metadata=metadata
    )
    svg = buffer.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    id_prefix = "f" + hashlib.sha256(svg.encode()).hexdigest()[:8]
    svg = re.sub(r"<[^>]+>", lambda tag: _adapt_tag(tag[0], id_prefix), svg)
    width_points = float(re.findall(r'width="([\d.]+)pt"', svg[:400])[0])
    start_tag = Markup('<svg role="img" aria-label="{}" style="width:{}px;min-width:{}px"').format(
        escape_control_characters(description),
        round(width_points * 4 / 3),
        round(width_points * 0.9),
    )
    return start_tag + Markup(svg.removeprefix("<svg"))


def sanitize_label(text: str) -> str:
    """Replace the characters of ``text`` that XML forbids."""
    return re.sub("[\ufffe\uffff]", "\ufffd", escape_control_characters(text))


def get_series_colour(series: int) -> str:
    """Return the colour of a series, which the page's bars and highlights also use."""
    return PALETTE[series % len(PALETTE)]


def _adapt_tag(tag: str, id_prefix: str) -> str:
    """Make the ids in ``tag`` unique on the page, and use the page's colours and font."""
    tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{id_prefix}-", tag)
    tag = tag.replace("'DejaVu Sans'", "system-ui, 'DejaVu Sans', sans-serif")
    for colour, variable in _CSS_VARIABLES.items():
        tag = tag.replace(f": {colour}", f": var(--{variable}, {colour})")
    return tag
