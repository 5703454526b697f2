"""Write a decomposition to files: each cluster's text, or a coloured copy of a .docx."""

import re
from collections.abc import Sequence
from pathlib import Path

from quillprint.decomposition.result import Decomposition
from quillprint.runtime.errors import InputError, OptionError, OutputError
from quillprint.runtime.files import FilePath, open_atomic, protect_inputs, write_files
lazy from quillprint.decomposition.marked_docx import build_marked_docx

_MAX_NAME_LENGTH = 60


def write_hands(
    result: Decomposition, directory: FilePath, *, protect: Sequence[FilePath | None] = ()
) -> list[Path]:
    """Write ``hand-1.txt`` and so on, and ``set-aside.txt``. Every word is in one of the files.

    Args:
        result: The result of ``decompose``. An attributed hand's file name includes its author.
        directory: The output directory, which is created if necessary.
        protect: Paths that must not be overwritten.

    Returns:
        The paths of the files.
    """
    texts = {}
    for cluster in result.hands:
        name = re.sub(r"\W+", "-", cluster.name or "")[:_MAX_NAME_LENGTH]
        texts[f"hand-{cluster.author + 1}-{name}".strip("-")] = result.get_text(cluster.author)
    if non_prose := result.get_text(None):
        texts["set-aside"] = non_prose
    files = {Path(directory, f"{stem}.txt"): f"{text}\n" for stem, text in texts.items()}
    existing = {*Path(directory).glob("hand-*.txt"), *Path(directory).glob("set-aside.txt")}
    if stale := existing - files.keys():
        raise OutputError(
            f"{min(stale)} is from an earlier division, and could be mistaken for part of this "
            "one. Remove it, or choose another directory."
        )
    write_files(files, inputs=protect)
    return list(files)


def check_marked_copy(document: FilePath, output: FilePath) -> None:
    """Raise an error unless ``document`` and ``output`` are different .docx paths."""
    protect_inputs(output, [document])
    for path in (document, output):
        if Path(path).suffix.lower() != ".docx":
            raise OptionError(
                f"A coloured copy is made from a .docx file into another, and {path} is not one. "
                "For other formats, ask for the HTML report."
            )


def write_marked_copy(result: Decomposition, document: FilePath, output: FilePath) -> None:
    """Copy a .docx, with each hand shaded and a comment at each change of style.

    The first outlier gets a comment too, and is shaded if there is only one hand. Unless
    ``result.has_highlights``, the copy is unmarked.

    Args:
        result: The result of ``decompose`` for ``document``.
        document: The path of the .docx that was decomposed.
        output: The path of the copy.
    """
    check_marked_copy(document, output)
    try:
        data = Path(document).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {document}: {error.strerror}. Check its path.") from error
    marked = build_marked_docx(data, result)
    with open_atomic(output) as file:
        file.write(marked)
