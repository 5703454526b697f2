"""Figures as files for publication. Export a figure inside its ``open_figure`` block."""

import io
from collections.abc import Iterable
from functools import cache
from typing import Any

lazy from matplotlib import rc_context
lazy from matplotlib.backends.backend_agg import FigureCanvasAgg
lazy from matplotlib.figure import Figure
lazy from matplotlib.font_manager import findfont, fontManager, get_font
lazy from matplotlib.text import Text

from quillprint.reports.figures import sanitize_label
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice
from quillprint.runtime.value_lists import parse_value_list

FORMATS = ("svg", "pdf", "png")

_DEFAULT_FONT = "DejaVu Sans"
_MAX_DPI, _MAX_PIXELS = 300, 40_000_000
# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MISSING_GLYPHS = Notice(
    "missing_glyphs",
    "No font on this machine has some of the labels' characters, so the PDF and PNG "
    "files show boxes there. Use the SVG files, or install a Noto font for that script.",
)


def check_formats(formats: str | Iterable[str]) -> list[str]:
    """Return ``formats`` as a list of lower-case file suffixes, or raise ``OptionError``."""
    suffixes = [str(suffix).lower().removeprefix(".") for suffix in parse_value_list(formats)]
    if unknown := set(suffixes).difference(FORMATS):
        raise OptionError(
            f"There is no format {min(unknown)!r}. Choose from: {', '.join(FORMATS)}."
        )
    return suffixes


def export_figure(figure: Figure, formats: Iterable[str]) -> dict[str, bytes]:
    """Return ``figure`` on white in each of ``formats``. Text stays editable in SVG and PDF."""
    texts = figure.findobj(Text)
    families, missing_code_points = _select_fonts("".join(text.get_text() for text in texts))
    if missing_code_points and set(formats) - {"svg"}:
        emit_notice(_MISSING_GLYPHS)
    for text in texts:
        text.set(text=sanitize_label(text.get_text()), fontfamily=families)
        if hasattr(text, "set_fontfeatures"):  # for a ligature, a PDF would embed the font twice
            text.set_fontfeatures(["-liga"])
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer()).padded(0.12)  # type: ignore[no-untyped-call]
    dpi = min(_MAX_DPI, (_MAX_PIXELS / (box.width * box.height)) ** 0.5)
    files = {}
    with rc_context({"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
        for file_format in formats:
            buffer = io.BytesIO()
            options: dict[str, Any] = {"metadata": _METADATA.get(file_format), "facecolor": "white"}
            if file_format == "png":
                options["pil_kwargs"] = {"compress_level": 3}  # a little larger, in half the time
            figure.savefig(buffer, format=file_format, dpi=dpi, bbox_inches=box, **options)
            files[file_format] = buffer.getvalue()
    if "svg" in files:
        files["svg"] = files["svg"].replace(b"'DejaVu Sans'", b"'DejaVu Sans', sans-serif")
    return files


def export_svg(figure: Figure, _description: str) -> bytes:
    """Return ``figure`` as an SVG file. It has the parameters of ``figures.to_svg``."""
    return export_figure(figure, ["svg"])["svg"]


def _select_fonts(text: str) -> tuple[list[str], set[int]]:
    """Return font families that together cover ``text``, and the code points that none has."""
    missing = {ord(character) for character in set(text) if character.isprintable()}
    missing -= _load_code_points(findfont(_DEFAULT_FONT))
    families = [_DEFAULT_FONT]
    for font in sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
        is_regular = (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
        if missing and is_regular and missing & _load_code_points(font.fname):
            families.append(font.name)
            missing -= _load_code_points(font.fname)
    return families, missing


@cache
def _load_code_points(font_path: str) -> frozenset[int]:
    return frozenset(get_font(font_path).get_charmap())
