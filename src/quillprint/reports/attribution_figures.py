"""The figures and the highlighted excerpts of the attribution report."""

from collections.abc import Sequence

import numpy as np

from quillprint.attribution.attribute import Attribution
from quillprint.attribution.predictions import AttributionPrediction
from quillprint.reports.figures import (
    MUTED_COLOUR,
    PALETTE,
    TEXT_COLOUR,
    FigureExporter,
    open_figure,
)
from quillprint.reports.heat_map import draw_heat_map
from quillprint.reports.page import Highlight, format_percent

_MAX_COLUMNS = 12
_EXCERPT_LENGTH = 1200  # characters
_MAX_BOUNDARY_SHIFT = 30  # characters by which an excerpt's edge moves to reach a space


def select_excerpt(prediction: AttributionPrediction) -> tuple[str, list[Highlight]]:
    """Return the part of the text with the most distinct evidence features, and its highlights."""
    text, leader = prediction.text, prediction.ranking[0].author
    marks = [
        Highlight(
            start, end, int(item.favours != leader), f"{item.feature}: favours {item.favours}"
        )
        for item in prediction.evidence
        for start, end in item.spans
    ]

    def count_features(start: int) -> int:
        return len({mark.title for mark in marks if start <= mark.start < start + _EXCERPT_LENGTH})

    starts = sorted({0, *(max(mark.start - _EXCERPT_LENGTH // 8, 0) for mark in marks)})
    start = max(starts, key=count_features) if len(text) > 1.5 * _EXCERPT_LENGTH else 0
    if start:
        earliest = start - _MAX_BOUNDARY_SHIFT
        start = max(text.rfind(" ", earliest, start) + 1, earliest)
    stop = len(text)
    if stop - start > 1.5 * _EXCERPT_LENGTH:
        stop = start + _EXCERPT_LENGTH
        stop = max(text.find(" ", stop, stop + _MAX_BOUNDARY_SHIFT), stop)
    prefix, suffix = "… " * (start > 0), " …" * (stop < len(text))
    shift = len(prefix) - start
    # Single newlines become spaces, which keeps every offset.
    paragraphs = (paragraph.replace("\n", " ") for paragraph in text[start:stop].split("\n\n"))
    return prefix + "\n\n".join(paragraphs) + suffix, [
        mark._replace(start=mark.start + shift, end=mark.end + shift)
        for mark in marks
        if start <= mark.start and mark.end <= stop
    ]


def draw_probability_map[Exported](
    predictions: Sequence[AttributionPrediction], export: FigureExporter[Exported]
) -> Exported:
    rows = [
        {candidate.author: candidate.probability for candidate in prediction.ranking}
        for prediction in predictions
    ]
    authors = sorted(rows[0], key=lambda author: -sum(row[author] for row in rows))[:_MAX_COLUMNS]
    values = np.array([[row[author] for author in authors] for row in rows])
    return draw_heat_map(
        values,
        [prediction.id for prediction in predictions],
        authors,
        cells=[[format_percent(value) if value >= 0.05 else "" for value in row] for row in values],
        description="The probability of each candidate for each text, if one of them wrote it",
        export=export,
    )


def draw_accuracy_curve[Exported](
    result: Attribution, export: FigureExporter[Exported]
) -> Exported:
    word_counts = [item.words for item in result.reliability]
    accuracies = [100 * item.accuracy for item in result.reliability]
    median_length = max(float(np.median([prediction.words for prediction in result.results])), 1)
    with open_figure(height=2.7) as figure:
        axes = figure.add_subplot()
        axes.plot(word_counts, accuracies, marker="o", clip_on=False)
        chance = 100 / len(result.candidates)
        axes.axhline(chance, color=MUTED_COLOUR, linewidth=0.8, linestyle=":", label="guessing")
        label = "this text" if len(result.results) == 1 else "the median questioned text"
        axes.axvline(median_length, color=PALETTE[1], linestyle="--", label=label)
        axes.set_xscale("log", base=2)
        ticks = word_counts[:: 1 + len(word_counts) // 11]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set(ylim=(0, 100), xlabel="Words in the passage", ylabel="Correct (%)")
        axes.grid(axis="y")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1.02), ncols=2, borderaxespad=0)
        return export(figure, "How often the first-ranked author was correct, by length of passage")


def draw_evidence[Exported](
    predictions: Sequence[AttributionPrediction], export: FigureExporter[Exported]
) -> Exported:
    """Draw a panel for each text: the evidence's rates in it and in the top two authors."""
    heights = [1.1 + 0.24 * len(prediction.evidence) for prediction in predictions]
    with open_figure(height=sum(heights), layout="constrained") as figure:
        panels = figure.subplots(len(predictions), squeeze=False, height_ratios=heights)
        for axes, prediction in zip(panels[:, 0], predictions, strict=True):
            evidence, rows = prediction.evidence, range(len(prediction.evidence))
            series = (
                ([item.leader_rate for item in evidence], "o", PALETTE[0]),
                ([item.runner_up_rate for item in evidence], "s", PALETTE[1]),
                ([item.rate for item in evidence], "x", TEXT_COLOUR),
            )
            handles = [
                axes.scatter(rates, rows, marker=marker, color=colour, clip_on=False)
                for rates, marker, colour in series
            ]
            labels = [*(candidate.author for candidate in prediction.ranking[:2]), "this text"]
            axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1))
            axes.set_yticks(rows, [item.feature for item in evidence])
            axes.set_title(f"{prediction.id} ({prediction.verdict.replace('_', ' ')})")
            axes.set(xlabel="Uses per 1,000 words", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
            axes.grid(axis="y")
        return export(figure, "The features that best separate the two closest authors")
