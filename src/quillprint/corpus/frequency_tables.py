"""Reader for stylo's ``table_with_frequencies.txt``: a column per text and a row per feature."""

import csv
import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quillprint.corpus.decoding import collect_encoding_notes, decode_text
from quillprint.corpus.documents import Corpus, Document, UnreadableError
from quillprint.corpus.files import read_file_bytes
from quillprint.runtime.arrays import Floats
from quillprint.runtime.errors import InputError
from quillprint.runtime.formulas import unescape_formula

TABLE_NAME = "table_with_frequencies.txt"

_FILE_NAME = re.compile(r"(table_with_frequencies|freq_table_).*\.txt", re.IGNORECASE)
_TABLE_START = re.compile(rb'(\xef\xbb\xbf)?("[^"\n]*"[ \t]*){2,}\r?\n"[^\n]*?"([ \t]+[\d.e-]+){2}')


@dataclass(frozen=True)
class FrequencyTable:
    """Relative frequencies in percent, of shape (n_texts, n_features).

    The text of each document in ``corpus`` is its serialized row, so that it can be fingerprinted.
    """

    corpus: Corpus
    features: tuple[str, ...]
    percentages: Floats


def is_frequency_table(source: object) -> bool:
    """Return whether ``source`` is a file with the name or the first lines of a stylo table."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
        return False
    path = Path(source)
    if path.suffix.lower() != ".txt" or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return bool(_FILE_NAME.fullmatch(path.name) or _TABLE_START.match(file.read(1 << 20)))


def read_frequency_table(path: Path) -> FrequencyTable:
    """Read the table at ``path``. Features keep the file's order, which stylo treats as rank."""
    try:
        with collect_encoding_notes(path.name) as notes:
            names, features, percentages = _parse_table(decode_text(read_file_bytes(path)))
    except (UnreadableError, csv.Error) as error:
        raise InputError(t"Cannot read {path} as a table of frequencies: {error}") from error
    documents = tuple(
        Document(name, " ".join(map(repr, row)), name.partition("_")[0] or None)
        for name, row in zip(names, percentages.tolist(), strict=True)
    )
    return FrequencyTable(Corpus(path.name, documents, tuple(notes)), features, percentages)


def _parse_table(text: str) -> tuple[list[str], tuple[str, ...], Floats]:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    separator = "\t" if "\t" in "".join(lines[1:2]) else " "
    table = list(csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar="\\"))
    if len(table) < 2:
        raise UnreadableError("it needs a line of the texts' names, and then one for each word.")
    header, *rows = table
    text_count = len(rows[0]) - 1
    if not text_count or len(header) - text_count not in (0, 1):  # spreadsheets add a corner cell
        raise UnreadableError(
            f"it names {len(header)} texts, but its first word has {text_count} values. "
            "Give each word a line, with a value for each text."
        )
    percentages = np.array([_parse_frequencies(row, text_count) for row in rows]).T
    names = [unescape_formula(name) for name in header[-text_count:]]
    return names, tuple(unescape_formula(row[0]) for row in rows), percentages


def _parse_frequencies(row: list[str], text_count: int) -> list[float]:
    try:
        frequencies = [float(cell.replace(",", ".")) for cell in row[1:]]
    except ValueError:
        frequencies = []
    if len(frequencies) != text_count or not all(0 <= value < 1e15 for value in frequencies):
        raise UnreadableError(
            f'the line for "{row[0][:40]}" does not hold {text_count} numbers of 0 or more. '
            "Correct or remove that line."
        )
    return frequencies
