"""A decomposition, for the terminal and as HTML. The wording describes style and accuses nobody."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup
from rich.console import Group, RenderableType
lazy import numpy as np

from quillprint.decomposition.result import (
    OUTLIER_CAUTION,
    ChangePoint,
    Decomposition,
    Outlier,
    Unit,
)
from quillprint.reports.page import Highlight, format_count, format_percent, render_page
from quillprint.reports.terminal import render_line, render_table
lazy from quillprint.decomposition.constants import MIN_LONG_DOCUMENT_WORDS
lazy from quillprint.reports import figures

_MAX_TERMINAL_CHANGE_POINTS, _MAX_HTML_CHANGE_POINTS = 12, 200
_MAX_EXCERPT_WORDS, _MAX_EXCERPT_CHARACTERS = 8, 120
_TIMELINE_POINT_COUNT, _LANE_HEIGHT = 1401, 1.25
_BLOCK_LABELS = {
    "heading": "heading",
    "quotation": "block quotation",
    "references": "reference list",
    "code": "code block",
    "table": "table",
}


class _Section(NamedTuple):
    """The text from a change point, or from the start of the document, to the next one."""

    change_point: ChangePoint | None
    text: str
    highlights: list[Highlight]


def describe_verdict(result: Decomposition) -> str:
    """Return the verdict as a sentence."""
    if result.verdict == "too_short":
        return "Too short: there is too little text to tell how many people wrote it."
    if result.verdict == "uncertain":
        return "Uncertain: the tests found no second writer, but cannot rule one out."
    if result.verdict == "several_hands":
        return (
            f"The style changes in {format_count(len(result.seams), 'place')}. The text falls into "
            f"{format_count(result.authors, 'hand')}: groups of passages that share a style."
        )
    if result.signature.settings["authors"] == 1:
        return "The document was treated as the work of one writer."
    return "One hand: the document has one style, and the tests found no second writer."


def render_terminal(result: Decomposition) -> Group:
    parts: list[RenderableType] = [
        render_line(describe_verdict(result), "bold"),
        render_line(result.explanation),
    ]
    if match := _describe_match(result):
        parts.append(render_line(match))
    if result.seams:
        word_count = _count_words(result)
        rows = (
            (
                cluster.label,
                ", ".join(cluster.habits[:3]),
                f"{cluster.words:,}",
                format_percent(cluster.words / word_count),
            )
            for cluster in result.hands
        )
        headers = ("Hand", "Uses more often", "Words", "Share")
        parts += [render_line(""), render_table(headers, rows, text_columns=2), render_line("")]
    for change in result.seams[:_MAX_TERMINAL_CHANGE_POINTS]:
        line_number = result.text.count("\n", 0, change.offset) + 1
        heading = f"Line {line_number:,}: the style changes {_describe_change(result, change)}"
        excerpt = _format_excerpt(result, result.units[change.unit])
        parts += _render_finding(heading, excerpt, change.reasons)
    if (omitted_count := len(result.seams) - _MAX_TERMINAL_CHANGE_POINTS) > 0:
        parts.append(
            render_line(f"{omitted_count:,} more changes are in the JSON and the HTML report.")
        )
    for outlier in result.outliers[:1]:
        heading = f"\nThe passage that differs most in style: {_describe_location(result, outlier)}"
        parts += _render_finding(heading, _format_excerpt(result, outlier), outlier.reasons)
        parts.append(render_line(f"  {OUTLIER_CAUTION}", "dim"))
    if non_prose := _describe_non_prose(result):
        parts.append(render_line(f"\nNot prose, so left out of the analysis: {non_prose}."))
    if reliability := _describe_reliability(result):
        parts.append(render_line(f"\n{reliability}"))
    return Group(*parts)


def render_html(result: Decomposition) -> str:
    return render_page(
        "decomposition.html",
        result=result,
        name=result.signature.inputs["document"]["name"],
        verdict=describe_verdict(result),
        reliability=_describe_reliability(result),
        non_prose=_describe_non_prose(result),
        word_count=_count_words(result),
        match=_describe_match(result),
        timeline=_draw_timeline(result) if result.seams else None,
        change_points=[
            (
                change.offset,
                _describe_change(result, change),
                _format_excerpt(result, result.units[change.unit]),
            )
            for change in result.seams[:_MAX_HTML_CHANGE_POINTS]
        ],
        outliers=[
            (outlier, _describe_location(result, outlier), _format_excerpt(result, outlier))
            for outlier in result.outliers
        ],
        outlier_caution=OUTLIER_CAUTION,
        sections=_split_sections(result),
    )


def _count_words(result: Decomposition) -> int:
    return sum(cluster.words for cluster in result.hands)


def _describe_match(result: Decomposition) -> str:
    """Return how the whole document compares with the samples, if there are any."""
    if result.differs_from:
        return (
            f"The whole text differs in style from the samples by {result.differs_from}, and no "
            "part is close to them. Another genre, subject or period can cause that too."
        )
    if "known" not in result.signature.inputs or result.seams or result.verdict == "too_short":
        return ""
    cluster = result.hands[0]
    if cluster.name:
        return f"Taken as a whole, the text is attributed to {cluster.name}."
    if cluster.resembles:
        return (
            f"Taken as a whole, the text resembles the samples by {cluster.resembles}. That is not "
            "an attribution: another writer in the same genre may resemble them too."
        )
    return (
        "Taken as a whole, the text is not close in style to the samples of any known author, but "
        "that does not rule them out. The verify job can test one writer against others."
    )


def _describe_reliability(result: Decomposition) -> str:
    """Return the measured error rates that apply to ``result``."""
    if result.verdict == "too_short" or result.signature.settings["authors"]:
        return ""
    if result.miss_rate is None:
        return "No error rate applies: all were measured on wholly English text with sentence ends."
    is_short = _count_words(result) < MIN_LONG_DOCUMENT_WORDS
    amount = "300 words or more" if is_short else "half of the text"
    misses = (
        f"Error rates for documents of about this length: {format_percent(result.miss_rate)} of "
        f"those with {amount} by a second writer passed as one hand"
    )
    if result.false_split_rate is None:
        return f"{misses}. How often samples cause a wrong split was not measured."
    percent = format_percent(result.false_split_rate)
    rates = f"{misses}, and {percent} of those by one writer were wrongly split."
    if result.verdict == "one_hand":
        return f"{rates} A writer with a similar style, or a shorter passage, is missed more often."
    if result.verdict == "uncertain":
        return f"{rates} Documents by one writer are often uncertain too."
    return rates


def _describe_non_prose(result: Decomposition) -> str:
    """Return a list of what was set aside, such as "2 headings, 1 reference list"."""
    counts = Counter(run.set_aside for run in result.merge_units() if run.set_aside)
    return ", ".join(format_count(count, _BLOCK_LABELS[kind]) for kind, count in counts.items())


def _describe_change(result: Decomposition, change: ChangePoint) -> str:
    before, after = result.hands[change.before].label, result.hands[change.after].label
    return f"from {before} to {after} (confidence {format_percent(change.confidence)})"


def _describe_location(result: Decomposition, outlier: Outlier) -> str:
    passage = result.text[outlier.start : outlier.end]
    first = result.text.count("\n", 0, outlier.start) + 1
    last = first + passage.count("\n")
    lines = f"lines {first:,} to {last:,}" if last > first else f"line {first:,}"
    return f"{lines} ({len(passage.split()):,} words)"


def _format_excerpt(result: Decomposition, span: Unit | Outlier) -> str:
    """Return the first words of ``span``."""
    words = result.text[span.start : span.end].split(maxsplit=_MAX_EXCERPT_WORDS)
    excerpt = " ".join(words[:_MAX_EXCERPT_WORDS])[:_MAX_EXCERPT_CHARACTERS]
    return f"{excerpt} …" if len(words) > _MAX_EXCERPT_WORDS else excerpt


def _render_finding(
    heading: str, excerpt: str, reasons: tuple[str, ...]
) -> Iterator[RenderableType]:
    yield render_line(heading)
    yield render_line(f"  at “{excerpt}”", "dim")
    yield from (render_line(f"  - {reason}") for reason in reasons)


def _split_sections(result: Decomposition) -> list[_Section]:
    offsets = [0, *(change.unit for change in result.seams), len(result.units)]
    sections = []
    for index, change in enumerate((None, *result.seams)):
        units = result.units[offsets[index] : offsets[index + 1]]
        start = change.offset if change else result.text.rfind("\n", 0, units[0].start) + 1
        highlights = [
            highlight._replace(start=highlight.start - start, end=highlight.end - start)
            for unit in units
            if (highlight := _highlight_unit(result, unit))
        ]
        sections.append(_Section(change, result.text[start : units[-1].end], highlights))
    return sections


def _highlight_unit(result: Decomposition, unit: Unit) -> Highlight | None:
    """Colour ``unit`` by its cluster or, with one cluster, where it overlaps the first outlier."""
    if unit.author is None:
        return Highlight(
            unit.start, unit.end, None, f"Set aside: {_BLOCK_LABELS[str(unit.set_aside)]}"
        )
    if result.seams:
        title = f"{result.hands[unit.author].label}, {format_percent(unit.confidence)}"
        return Highlight(unit.start, unit.end, unit.author, title)
    for outlier in result.outliers[:1]:
        start, end = max(unit.start, outlier.start), min(unit.end, outlier.end)
        if start < end:
            return Highlight(start, end, 1, "Differs most in style")
    return None


def _draw_timeline(result: Decomposition) -> Markup:
    """Draw a lane for each cluster, in which a unit's height is its confidence."""
    positions = np.linspace(0, len(result.text), _TIMELINE_POINT_COUNT)
    indices = np.searchsorted([unit.start for unit in result.units], positions, side="right")
    units = [result.units[max(index - 1, 0)] for index in indices]
    with figures.open_figure(figures.WIDTH - 0.7, 0.5 * result.authors) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        for cluster in range(result.authors):
            bottom = _LANE_HEIGHT * (result.authors - 1 - cluster)
            axes.fill_between(
                (0, 100), bottom, bottom + 1, color=figures.BORDER_COLOUR, alpha=0.4, linewidth=0
            )
            axes.fill_between(
                np.linspace(0, 100, len(units)),
                bottom,
                [bottom + unit.confidence * (unit.author == cluster) for unit in units],
                step="post",
                color=figures.get_series_colour(cluster),
                linewidth=0,
            )
        labels = [figures.sanitize_label(cluster.label) for cluster in reversed(result.hands)]
        axes.set_yticks(_LANE_HEIGHT * np.arange(result.authors) + 0.5, labels)
        axes.set(xlim=(0, 100), ylim=(-0.15, _LANE_HEIGHT * result.authors - 0.25))
        axes.set_xlabel("Position in the document (%)")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        return figures.to_svg(figure, "Where each hand writes, and with what confidence")
