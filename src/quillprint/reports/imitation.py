"""Terminal and HTML reports of an imitation."""

import numpy as np
from markupsafe import Markup

from quillprint.corpus.documents import format_names
from quillprint.imitation.imitate import (
    LENGTH_BIN_WIDTH,
    Imitation,
    ImitatorTraining,
    build_length_histogram,
)
from quillprint.reports.figures import BORDER_COLOUR, WIDTH, open_figure, to_svg
from quillprint.reports.page import format_count, render_page
from quillprint.reports.terminal import escape_control_characters


def render_terminal(result: Imitation) -> str:
    """Return one text per line and nothing else, so that the output can be piped."""
    return "\n".join(result.texts)


def render_training_terminal(result: ImitatorTraining) -> str:
    attribution = f" by {names}" if (names := _format_authors(result)) else ""
    return escape_control_characters(
        f"Saved a {result.model} model of {format_count(result.source_words, 'word')}{attribution} "
        f"in {result.path}. The file holds that text, so share it only as you would the text."
    )


def _format_authors(result: Imitation | ImitatorTraining) -> str:
    """Return the authors' names, or "" if they are merely the names of one writer's files."""
    is_blend = any(notice.code == "blended_authors" for notice in result.notices)
    has_names = len(result.authors) == 1 or is_blend or result.signature.settings["author"]
    return format_names(list(result.authors)) if has_names else ""


def render_html(result: Imitation) -> str:
    name = _format_authors(result) or result.signature.inputs["source"]["name"]
    in_paragraphs = any(map(result.signature.settings.get, ("words", "about")))
    return render_page(
        "imitation.html",
        result=result,
        name=name,
        words=sum(len(text.split()) for text in result.texts),
        in_paragraphs=in_paragraphs,
        lengths=None if in_paragraphs else _draw_length_histogram(result),
    )


def _draw_length_histogram(result: Imitation) -> Markup:
    source_counts = np.array(result.source_lengths)
    output_counts = np.array(build_length_histogram([len(text.split()) for text in result.texts]))
    bin_labels = [
        f"{LENGTH_BIN_WIDTH * bin_index + 1}–{LENGTH_BIN_WIDTH * (bin_index + 1)}"
        for bin_index in range(len(source_counts) - 1)
    ]
    bin_labels.append(f"{LENGTH_BIN_WIDTH * len(bin_labels) + 1}+")
    with open_figure(WIDTH - 0.6, 2.2) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        source_percentages = 100 * source_counts / source_counts.sum()
        axes.bar(bin_labels, source_percentages, 0.86, color=BORDER_COLOUR, label="the source")
        axes.bar(bin_labels, 100 * output_counts / output_counts.sum(), 0.4, label="this text")
        axes.set(xlabel="words in a sentence", ylabel="% of sentences")
        axes.tick_params(axis="x", labelsize=8, length=0)
        axes.margins(x=0.01)
        axes.legend()
        return to_svg(figure, "Sentence lengths in the source and in this text")
