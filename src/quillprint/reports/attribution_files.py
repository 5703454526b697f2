"""An attribution as a directory of figures and tables, with its methods paragraph."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

lazy from matplotlib.figure import Figure

from quillprint.attribution.attribute import Attribution
from quillprint.reports.attribution import has_ranking, render_html
from quillprint.reports.attribution_figures import (
    draw_accuracy_curve,
    draw_evidence,
    draw_probability_map,
)
from quillprint.reports.figure_files import FORMATS, check_formats, export_figure
from quillprint.reports.page import get_methods_text
from quillprint.reports.spreadsheets import build_csv
from quillprint.runtime.files import FilePath, write_files

FILE_NAMES = ("texts.csv", "evidence.csv", "accuracy.csv", "methods.txt")

_MAX_MAP_ROWS, _MAX_EVIDENCE_PANELS = 100, 6
_EVIDENCE_COLUMNS = ("feature", "favours", "count", "rate", "leader_rate", "runner_up_rate")


def save_attribution(
    result: Attribution, directory: FilePath, formats: str | Iterable[str] = FORMATS
) -> list[Path]:
    """Write the figures, the tables and the methods paragraph of an attribution.

    Args:
        result: The result of ``attribute``.
        directory: The output directory.
        formats: The figures' file formats, from ``svg``, ``pdf`` and ``png``.

    Returns:
        The paths of the written files.
    """
    contents = {Path(directory, name): data for name, data in build_files(result, formats).items()}
    write_files(contents, inputs=result.signature.list_input_paths())
    return list(contents)


def build_files(result: Attribution, formats: str | Iterable[str] = FORMATS) -> dict[str, bytes]:
    """Return every file by name. A figure that would be empty is left out."""
    suffixes = check_formats(formats)

    def export(figure: Figure, _description: str) -> dict[str, bytes]:
        return export_figure(figure, suffixes)

    figures = {}
    if ranked := list(filter(has_ranking, result.results)):
        figures["probabilities"] = draw_probability_map(ranked[:_MAX_MAP_ROWS], export)
    if explained := [item for item in ranked if item.evidence]:
        figures["evidence"] = draw_evidence(explained[:_MAX_EVIDENCE_PANELS], export)
    if result.reliability[0].tested:
        figures["accuracy"] = draw_accuracy_curve(result, export)
    return _build_tables(result) | {
        f"{name}.{suffix}": data for name in figures for suffix, data in figures[name].items()
    }


def _build_tables(result: Attribution) -> dict[str, bytes]:
    authors = [candidate.author for candidate in result.candidates]
    text_rows = (
        [item.id, item.verdict, item.author, item.words, *map(probabilities.get, authors)]
        for item in result.results
        for ranking in [item.ranking if has_ranking(item) else ()]
        for probabilities in [{candidate.author: candidate.probability for candidate in ranking}]
    )
    evidence_rows = (
        [item.id, *(rank.author for rank in item.ranking[:2])]
        + [getattr(feature, name) for name in _EVIDENCE_COLUMNS]
        for item in result.results
        for feature in item.evidence
    )
    accuracy = list(map(asdict, result.reliability))
    probability_columns = (f"closed-set probability of {author}" for author in authors)
    return {
        "texts.csv": build_csv(
            ("id", "verdict", "author", "words", *probability_columns), text_rows
        ),
        "evidence.csv": build_csv(("id", "leader", "runner_up", *_EVIDENCE_COLUMNS), evidence_rows),
        "accuracy.csv": build_csv(accuracy[0], (row.values() for row in accuracy)),
        "methods.txt": f"{get_methods_text(render_html(result))}\n".encode(
            errors="backslashreplace"
        ),
    }
