"""Self-contained HTML reports, which have no scripts and fetch nothing.

A job's template extends ``layout.html`` and imports ``macros.html``. Every value that it prints is
escaped, except the SVG from ``figures.py``.
"""

import io
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

lazy from jinja2 import Environment, PackageLoader, StrictUndefined
lazy from rich.console import Console, RenderableType

from quillprint.reports.methods import describe_method, format_methods_paragraph, list_references
from quillprint.reports.terminal import escape_control_characters
from quillprint.runtime.results import Result

# Notices that only record how the input was read. Every other one may qualify the finding.
_FOOTER_NOTICE_CODES = frozenset(
    ("input_cut", "input_notice", "input_skipped", "message_skipped", "duplicate_id")
)


class Highlight(NamedTuple):
    """A span of text to highlight. ``series`` selects its colour, and ``None`` is grey."""

    start: int
    end: int
    series: int | None = 0
    title: str = ""


class Page(str):
    """An HTML document. Its ``parts`` are the fragments that ``layout.html`` exports, by name."""

    parts: dict[str, str]


def render_page(template_name: str, **context: Any) -> Page:
    """Render a template. The layout shows the notices and methods of ``context['result']``."""
    module = get_environment().get_template(template_name).make_module(context)
    page = Page(module)
    page.parts = vars(module)["page_parts"]
    return page


def render_text_page(title: str, result: Result, content: RenderableType) -> Page:
    """Render the terminal output ``content`` as the report of a job that has no template."""
    buffer = io.StringIO()
    Console(file=buffer, width=90, color_system=None, markup=False, emoji=False).print(content)
    return render_page("text.html", heading=title, result=result, text=buffer.getvalue())


def get_methods_text(page: Page) -> str:
    """Return the methods paragraph of ``page`` and a line for each reference, as plain text."""
    return escape_control_characters(
        f"{page.parts['methods']}\n\n{page.parts['references']}".strip()
    )


def split_at_marks(text: str, marks: Iterable[Iterable[Any]]) -> list[tuple[str, Highlight | None]]:
    """Split ``text`` into segments, each with its mark or ``None``. In overlaps the first wins."""
    segments: list[tuple[str, Highlight | None]] = []
    offset = 0
    for mark in sorted(
        (Highlight(*mark) for mark in marks), key=lambda mark: (mark.start, -mark.end)
    ):
        if (start := max(mark.start, offset)) < mark.end:
            segments += [(text[offset:start], None), (text[start : mark.end], mark)]
            offset = mark.end
    return [segment for segment in (*segments, (text[offset:], None)) if segment[0]]


def format_percent(fraction: float, digits: int = 0) -> str:
    """Format ``fraction`` as a percentage that is never rounded to 0% or 100%."""
    step = 10.0**-digits
    if 100 - step < 100 * fraction < 100:
        return f">{100 - step:.{digits}f}%"
    if 0 < 100 * fraction < step:
        return f"<{step:.{digits}f}%"
    return f"{fraction:.{digits}%}"


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Format a count with its noun: ``1 author``, ``2,500 authors``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def is_footer_notice(notice: str) -> bool:
    """Return whether ``notice`` belongs in a report's footer, and not beside its main finding."""
    return getattr(notice, "code", None) in _FOOTER_NOTICE_CODES


def _finalize_value(value: Any) -> Any:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return escape_control_characters(value) if is_text else value


@cache
def get_environment() -> Environment:
    """Return the Jinja environment of the reports. The app overlays its own templates on it."""
    environment = Environment(
        loader=PackageLoader("quillprint.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize_value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        percent=format_percent,
        format_count=format_count,
        describe_method=describe_method,
    )
    environment.tests.update(footer_notice=is_footer_notice)
    environment.globals.update(
        split_at_marks=split_at_marks,
        format_methods_paragraph=format_methods_paragraph,
        list_references=list_references,
    )
    return environment
