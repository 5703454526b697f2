"""The report of ``verify``, for the terminal and as HTML."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup
from rich.console import Group, RenderableType

from quillprint.reports.figures import MUTED_COLOUR, TEXT_COLOUR, open_figure, to_svg
from quillprint.reports.page import format_count, format_percent, render_page
from quillprint.reports.qualifications import (
    DETAILS_HINT,
    Qualification,
    append_labels,
    list_copy_qualifications,
    list_notice_qualifications,
    summarize_copies,
)
from quillprint.reports.terminal import render_line, render_table
from quillprint.scoring.registry import SCORERS
from quillprint.text.excerpts import extract_excerpt
from quillprint.verification.results import CalibrationSummary, Comparison, Passage, Verification

_VERDICT_LABELS = {
    "same": "points to the same writer",
    "different": "points to another writer",
    "uncertain": "uncertain",
    "too_short": "too short",
}
_MAX_DETAILED_IN_TERMINAL, _MAX_DETAILED_IN_HTML = 3, 40
_TABLE_HEADERS = ("Text", "Verdict", "log10 LR", "Words")
_RATIO_DEFINITION = (
    "LR is the likelihood ratio. A log10 LR of +1 means that the style is 10 times as likely if "
    "the known writer wrote the text as if another writer did, and -1 means the reverse."
)


def render_terminal(result: Verification) -> RenderableType:
    """Return each text's explanation, or a table if there are many texts."""
    if len(result.results) > _MAX_DETAILED_IN_TERMINAL:
        summary = append_labels(
            _summarize_verdicts(result.results), list_notice_qualifications(result)
        )
        return Group(
            render_table(_TABLE_HEADERS, _build_rows(result.results), text_columns=2),
            render_line(f"\n{summary}", "bold"),
            *(render_line(text) for text in _list_withheld_explanations(result.results)),
            render_line(_RATIO_DEFINITION),
            render_line(DETAILS_HINT, "dim"),
        )
    parts: list[RenderableType] = []
    for comparison in result.results:
        parts += [render_line(""), *_render_comparison(comparison, result)]
    return Group(*parts[1:])


def render_html(result: Verification) -> str:
    """Return the report as a self-contained page, with a Tippett plot for each calibration."""
    comparisons = result.results[:_MAX_DETAILED_IN_HTML]
    plotted = [item for item in comparisons if not item.is_withheld]
    plots = [
        (calibration, _draw_tippett_plot(calibration, log10_ratios))
        for index, calibration in enumerate(result.trials)
        if (log10_ratios := [item.log10_lr for item in plotted if item.trial == index])
    ]
    return render_page(
        "verification.html",
        result=result,
        scorer=SCORERS[result.signature.settings["method"]],
        comparisons=comparisons,
        headers=_TABLE_HEADERS,
        rows=_build_rows(result.results),
        verdict_summary=_summarize_verdicts(result.results),
        plots=plots,
        withheld_count=sum(item.is_withheld for item in comparisons),
        withheld_explanations=_list_withheld_explanations(result.results),
        ratio_definition=_RATIO_DEFINITION,
        list_qualifications=_list_qualifications,
        format_headline=_format_headline,
        format_ratio=_format_ratio,
        describe_reliability=_describe_reliability,
        quote_passage=_quote_passage,
    )


def _summarize_verdicts(comparisons: Sequence[Comparison]) -> str:
    counts = Counter(comparison.verdict.replace("_", " ") for comparison in comparisons)
    parts = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
    copies = summarize_copies(comparison.repeats for comparison in comparisons)
    return f"{format_count(len(comparisons), 'text')}: {parts}.{copies}"


def _list_qualifications(comparison: Comparison) -> list[Qualification]:
    return list_copy_qualifications(comparison.repeats)


def _format_ratio(comparison: Comparison) -> str:
    if comparison.is_withheld:
        return "withheld"
    digits = 2 if abs(comparison.log10_lr) >= 0.005 else 4
    return f"{comparison.log10_lr:+.{digits}f}"


def _format_headline(comparison: Comparison) -> str:
    ratio = "ratio" if comparison.is_withheld else "log10 likelihood ratio"
    return f"{_VERDICT_LABELS[comparison.verdict]} ({ratio} {_format_ratio(comparison)})"


def _list_withheld_explanations(comparisons: Sequence[Comparison]) -> list[str]:
    """Return the distinct reasons for withholding a ratio, which a table does not show."""
    withheld = (item for item in comparisons if item.is_withheld and item.verdict != "too_short")
    return list(dict.fromkeys(item.explanation for item in withheld))


def _describe_reliability(calibration: CalibrationSummary) -> str:
    """Return the rates of misleading evidence among the calibration pairs, and the bound."""
    false_negative_rate = format_percent(float(np.mean(np.array(calibration.same) < 0)))
    false_positive_rate = format_percent(float(np.mean(np.array(calibration.different) > 0)))
    return (
        f"The method was tested on passages of about {calibration.words:,} words from the given "
        f"texts. The ratio pointed the wrong way in {false_negative_rate} of "
        f"{calibration.same_tests:,} same-writer tests and {false_positive_rate} of "
        f"{calibration.different_tests:,} different-writer tests. Ratios are capped at "
        f"{10**calibration.bound:,.0f}, because this number of tests cannot justify a larger one."
    )


def _quote_passage(comparison: Comparison, passage: Passage, max_length: int = 600) -> str:
    text = comparison.text[passage.start : passage.end].strip()
    return extract_excerpt(text, 0, 0, max_length).after


def _build_rows(comparisons: Sequence[Comparison]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for item in comparisons:
        verdict = append_labels(item.verdict.replace("_", " "), _list_qualifications(item))
        is_reduced = not item.is_withheld and item.suitability != 1
        ratio = "(reduced) " * is_reduced + _format_ratio(item)
        rows.append((item.id, verdict, ratio, f"{item.words:,}"))
    return rows


def _render_comparison(comparison: Comparison, result: Verification) -> Iterator[RenderableType]:
    qualifications = _list_qualifications(comparison)
    headline = append_labels(
        _format_headline(comparison), [*qualifications, *list_notice_qualifications(result)]
    )
    yield render_line(f"{comparison.id}: {headline}", "bold")
    yield from (render_line(qualification.sentence) for qualification in qualifications)
    yield render_line(comparison.explanation)
    if comparison.trial is not None and not comparison.is_withheld:
        yield render_line(_describe_reliability(result.trials[comparison.trial]))
    if passages := comparison.passages:
        for label, passage in (("most", passages[0]), ("least", passages[-1])):
            quotation = _quote_passage(comparison, passage, max_length=240)
            yield render_line(f"The passage {label} like the known writer: {quotation}", "dim")


def _draw_tippett_plot(calibration: CalibrationSummary, log10_ratios: list[float]) -> Markup:
    with open_figure(height=2.9) as figure:
        axes = figure.add_subplot()
        same, different = calibration.same, calibration.different
        axes.plot(
            same, np.linspace(0, 100, len(same)), "-", label="same writer: at or below this ratio"
        )
        percentages = np.linspace(100, 0, len(different))
        axes.plot(different, percentages, "--", label="different writers: at or above it")
        axes.axvline(0, color=MUTED_COLOUR, linewidth=0.6)
        (markers,) = axes.plot(log10_ratios, [0] * len(log10_ratios), "^", label="questioned text")
        markers.set(color=TEXT_COLOUR, clip_on=False, markersize=8, zorder=3)
        axes.set(xlim=(-calibration.bound, calibration.bound), ylim=(0, 100))
        axes.set(xlabel="log10 of the likelihood ratio", ylabel="Tests (%)")
        axes.grid(axis="y")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1.02), ncols=2, borderaxespad=0)
        return to_svg(figure, "Tippett plot of the tests' likelihood ratios")
