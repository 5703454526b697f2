"""Labelling documents from a metadata table, joined by file name and not by row order."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from quillprint.corpus.decoding import collect_encoding_notes
from quillprint.corpus.documents import Corpus, Document, Note, UnreadableError
from quillprint.corpus.readers.columns import (
    Table,
    build_missing_column_error,
    get_column_names,
)
from quillprint.corpus.readers.registry import SUFFIXES, read_tables
from quillprint.runtime.messages import Notice
from quillprint.text.invisible import remove_invisible


def join_metadata_file(corpus: Corpus, name: str, data: bytes) -> Corpus:
    """Label ``corpus`` from the table file ``name``, whose contents are ``data``."""
    with collect_encoding_notes(name) as notes:
        tables = read_tables(data, posixpath.splitext(name)[1].lower(), get_column_names("author"))
    corpus = join_metadata(corpus, tables, name)
    return replace(corpus, notes=(*corpus.notes, *notes))


def join_metadata(corpus: Corpus, tables: Iterable[Table], name: str) -> Corpus:
    """Label ``corpus`` from ``tables``, called ``name`` in messages. Unmatched documents get no
    author.
    """
    rows = _index_rows_by_file(tables)
    files_by_subpath: dict[str, list[str]] = defaultdict(list)
    for file in rows:
        for subpath in _list_subpaths(file):
            files_by_subpath[subpath].append(file)
    keys = [_normalize_path(document.id) for document in corpus.documents]
    basename_counts = Counter(map(posixpath.basename, set(keys)))
    documents, matched_files = [], set()
    notes = [note for note in corpus.notes if posixpath.basename(note.source) != name]
    for document, key in zip(corpus.documents, keys, strict=True):
        # A row may have a longer path than the document's id or, if unambiguous, a shorter one.
        shorter_paths = [
            subpath
            for subpath in _list_subpaths(key)
            if subpath in rows and basename_counts[subpath] < 2
        ]
        matches = [key] if key in rows else files_by_subpath[key] + shorter_paths
        if len(matches) == 1:
            matched_files.update(matches)
            documents.append(_apply_row(document, rows[matches[0]]))
        else:
            message = f"{name} has no row that names this text alone, so it has no author."
            notes.append(Note("notice", document.id, Notice("metadata_row_missing", message)))
            documents.append(replace(document, author=None))
    if corpus.documents and not matched_files:
        raise UnreadableError(
            f"none of its rows names a text in {corpus.name}. "
            f'Its "file" column should hold names such as {corpus.documents[0].id}.'
        )
    unused_message = Notice(
        "metadata_row_unused", f"it has a row in {name}, but no such text was read."
    )
    notes += (
        Note("notice", row.id, unused_message)
        for file, row in rows.items()
        if file not in matched_files
    )
    return Corpus(corpus.name, tuple(documents), tuple(notes))


def _index_rows_by_file(tables: Iterable[Table]) -> dict[str, Document]:
    """Return each row as a document with an empty text, by normalized path."""
    rows: dict[str, Document] = {}
    for table in tables:
        role_indices = file_index, author_index, work_index = (
            table.find_role_column("file"),
            table.find_role_column("author"),
            table.find_role_column("work"),
        )
        if file_index is None or author_index is None:
            raise build_missing_column_error(get_column_names("file"), table.columns)
        for number, raw_cells in table.rows:
            cells = [remove_invisible(cell).strip() for cell in raw_cells]
            metadata = {
                name: cells[index]
                for index, name in enumerate(table.columns)
                if name and index not in role_indices
            }
            work = None if work_index is None else cells[work_index] or None
            row = Document(cells[file_index], "", cells[author_index] or None, work, metadata)
            if row.id and rows.setdefault(_normalize_path(row.id), row).author != row.author:
                raise UnreadableError(
                    f"row {number} gives {row.id} a second author. Keep one row for each text."
                )
    return rows


def _normalize_path(name: str) -> str:
    """Return ``name`` in lowercase, with forward slashes and without a known suffix."""
    path = remove_invisible(name).replace("\\", "/").removeprefix("./").casefold()
    stem, suffix = posixpath.splitext(path)
    return stem if suffix in SUFFIXES else path


def _list_subpaths(path: str) -> list[str]:
    """Return the part of ``path`` after each of its slashes."""
    return [path[index + 1 :] for index, character in enumerate(path) if character == "/"]


def _apply_row(document: Document, row: Document) -> Document:
    metadata = {**document.metadata, **row.metadata}
    return replace(document, author=row.author, work=row.work or document.work, metadata=metadata)
