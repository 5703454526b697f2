"""Other programs' experiments as sources: stylo's working directory and JGAAP's document list.

Each holds both known and questioned texts. The questioned texts have no author.
"""

import csv
import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from quillprint.corpus.decoding import collect_encoding_notes, decode_text
from quillprint.corpus.documents import (
    KNOWN_ROLE,
    QUESTIONED_ROLE,
    ROLE_KEY,
    Corpus,
    Document,
    Note,
    UnreadableError,
)
from quillprint.corpus.files import read_file_bytes, read_path
from quillprint.corpus.readers.columns import (
    find_header,
    get_column_names,
    normalize_column_name,
)
from quillprint.corpus.readers.registry import SUFFIXES
from quillprint.runtime.errors import InputError

_ROLES_BY_DIRECTORY = {"primary_set": KNOWN_ROLE, "secondary_set": QUESTIONED_ROLE}
_STYLO_FILES = ("stylo_config.txt", "wordlist.txt", "table_with_frequencies.txt")

_SUFFIX_PATTERN = "|".join(re.escape(suffix) for suffix in SUFFIXES).encode()
_LIST_ROW = re.compile(
    rb'^(?:"[^"\n]{0,200}"|[^"\n,;\t]{0,200})([,;\t])[^\n]{1,500}?(?:%b)"? *(?:\1|\r?$)'
    % _SUFFIX_PATTERN,
    re.IGNORECASE | re.MULTILINE,
)
_SNIFF_BYTES = 4000


def read_experiment(path: Path) -> Corpus | None:
    """Return the experiment's texts, or ``None`` if ``path`` is an ordinary file or directory."""
    if os.path.isdir(path):  # noqa: PTH112
        return _read_stylo_directory(path)
    is_csv = path.suffix.lower() == ".csv" and path.is_file()
    with collect_encoding_notes(path.name) as notes:
        rows = _parse_document_list(path) if is_csv else []
    return _read_listed_documents(path, rows, notes) if rows else None


def select_questioned(corpus: Corpus) -> Corpus:
    """Drop an experiment's known texts, if it has questioned ones."""
    roles = [document.metadata.get(ROLE_KEY) for document in corpus.documents]
    if QUESTIONED_ROLE not in roles:
        return corpus
    pairs = zip(corpus.documents, roles, strict=True)
    return replace(
        corpus, documents=tuple(document for document, role in pairs if role != KNOWN_ROLE)
    )


def _read_stylo_directory(directory: Path) -> Corpus | None:
    roles = {
        name: role for name, role in _ROLES_BY_DIRECTORY.items() if (directory / name).is_dir()
    }
    has_stylo_files = any(os.path.isfile(directory / name) for name in _STYLO_FILES)  # noqa: PTH113
    if "primary_set" not in roles:
        roles = (
            {"corpus": KNOWN_ROLE} if has_stylo_files and (directory / "corpus").is_dir() else {}
        )
    if not roles:
        return None
    documents, notes = [], []
    for name, role in roles.items():
        part = read_path(directory / name, whole_plays=True)
        documents += [
            _assign_role(document, f"{name}/{document.id}", role) for document in part.documents
        ]
        notes += [replace(note, source=f"{name}/{note.source}") for note in part.notes]
    message = f"only {' and '.join(roles)} are read in a folder of stylo's."
    unread_names = sorted({entry.name for entry in directory.iterdir()} - roles.keys())
    notes += [Note("skipped", name, message) for name in unread_names]
    return Corpus(directory.resolve().name, tuple(documents), tuple(notes))


def _assign_role(document: Document, id_: str, role: str) -> Document:
    author = document.author if role == KNOWN_ROLE else None
    return replace(document, id=id_, author=author, metadata={**document.metadata, ROLE_KEY: role})


def _parse_document_list(path: Path) -> list[list[str]]:
    """Return the rows (author, path, title), or nothing unless most rows have that form."""
    try:
        with path.open("rb") as file:
            match = _LIST_ROW.search(file.read(_SNIFF_BYTES).replace(b"\0", b""))
        if not match:
            return []
        text = io.StringIO(decode_text(read_file_bytes(path)))
        reader = csv.reader(text, delimiter=match[1].decode(), skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in reader if "".join(row).strip()]
    except OSError, UnreadableError, csv.Error:
        return []  # the table reader reports the error
    has_path = [len(row) > 1 and _parse_path(row[1]).suffix.lower() in SUFFIXES for row in rows]
    leading_rows = rows[: has_path.index(True)] if any(has_path) else rows
    if (
        find_header(list(enumerate(leading_rows)), get_column_names("text")) is not None
        or 2 * sum(has_path) < len(rows) - 1
    ):
        return []
    has_header = any(
        normalize_column_name(row[0]) in get_column_names("author") for row in leading_rows
    )
    return [(row + [""] * 2)[:3] for row in rows[len(leading_rows) * has_header :]]


def _read_listed_documents(path: Path, rows: list[list[str]], notes: list[Note]) -> Corpus:
    documents = []
    entries_by_file: dict[Path, str] = {}
    for author, listed_path, title in rows:
        try:
            file = _locate_file(listed_path, path.parent)
            if entries_by_file.setdefault(file, listed_path) != listed_path:
                raise UnreadableError(
                    f"it leads to the same file as {entries_by_file[file]}. Correct one."
                )
            part = read_path(file, whole_plays=True)
        except InputError as error:
            notes.append(Note("skipped", listed_path or author, error.message))
            continue
        notes += part.notes
        for document in part.documents:
            labelled = replace(document, author=author, metadata={"title": title} if title else {})
            role = KNOWN_ROLE if author else QUESTIONED_ROLE
            documents.append(
                _assign_role(labelled, str(_parse_path(listed_path).parent / document.id), role)
            )
    return Corpus(path.name, tuple(_strip_common_prefix(documents)), tuple(notes))


def _locate_file(listed_path: str, directory: Path) -> Path:
    """Find a listed file. Subpaths are tried too, for a list moved from another machine."""
    path = _parse_path(listed_path)
    if "://" in listed_path:
        raise UnreadableError("addresses are not fetched. Save the text, and list that file.")
    if path.suffix.lower() not in SUFFIXES:
        raise UnreadableError("a listed file needs a suffix that tells its format, such as .txt.")
    subpaths = (directory.joinpath(*path.parts[index:]) for index in range(1, len(path.parts)))
    for candidate in (directory / path, Path(path), *subpaths):
        if os.path.isfile(candidate):  # noqa: PTH113
            return candidate
    raise UnreadableError("there is no such file. Correct its path, or put it beside the list.")


def _parse_path(listed_path: str) -> PurePosixPath:
    return PurePosixPath(listed_path.replace("\\", "/"))


def _strip_common_prefix(documents: list[Document]) -> Iterator[Document]:
    """Remove the leading directories that all ids have in common."""
    parents = zip(*(document.id.split("/")[:-1] for document in documents), strict=False)
    prefix_length = sum(
        len(names[0]) + 1 for names in takewhile(lambda row: len(set(row)) == 1, parents)
    )
    return (replace(document, id=document.id[prefix_length:]) for document in documents)
