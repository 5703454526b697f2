"""An exploration as a directory of figures and tables."""

from collections.abc import Iterable
from pathlib import Path

from quillprint.exploration.result import Exploration
from quillprint.reports.exploration_figures.catalogue import list_figures
from quillprint.reports.exploration_tables import build_data_files
from quillprint.reports.figure_files import FORMATS, check_formats, export_figure
from quillprint.reports.figures import open_figure
from quillprint.runtime.files import FilePath, write_files
from quillprint.runtime.progress import track_progress

FILE_NAMES = ("texts.csv",)  # always written, so the directory can be checked before the job runs


def save_exploration(
    result: Exploration,
    folder: FilePath,
    formats: str | Iterable[str] = FORMATS,
    *,
    inputs: Iterable[FilePath | None] = (),
) -> list[Path]:
    """Write every figure and table of an exploration.

    Args:
        result: The result of ``explore``.
        folder: The output directory.
        formats: The figures' file formats, from ``svg``, ``pdf`` and ``png``. If it is empty, only
            the tables are written.
        inputs: Paths that must not be overwritten. If one would be, nothing is written.

    Returns:
        The paths of the written files.
    """
    contents = {Path(folder, name): data for name, data in build_files(result, formats).items()}
    write_files(contents, inputs=inputs)
    return list(contents)


def build_files(result: Exploration, formats: str | Iterable[str] = FORMATS) -> dict[str, bytes]:
    """Return every figure and table, by file name."""
    formats, contents = check_formats(formats), build_data_files(result)
    figures = list_figures(result)
    for name, draw in track_progress(figures.items(), "Drawing", len(figures)) if formats else ():
        with open_figure() as figure:
            draw(figure)
            for suffix, data in export_figure(figure, formats).items():
                contents[f"{name}.{suffix}"] = data
    return contents
