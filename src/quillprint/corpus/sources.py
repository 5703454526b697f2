"""``read_corpus``: the entry point that converts any supported source to a ``Corpus``."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any
lazy from difflib import get_close_matches

from quillprint.corpus.authors import emit_skipped_notices, unify_authors
from quillprint.corpus.decoding import collect_encoding_notes, normalize_text
from quillprint.corpus.documents import (
    Corpus,
    Document,
    Note,
    UnreadableError,
    format_names,
    summarize_notes,
)
from quillprint.corpus.experiments import read_experiment, select_questioned
from quillprint.corpus.files import build_corpus, check_file_size, read_file_bytes, read_path
from quillprint.corpus.limits import MAX_FILE_BYTES
from quillprint.corpus.metadata import join_metadata, join_metadata_file
from quillprint.corpus.options import Frame, Source
from quillprint.corpus.readers.chats.senders import resolve_senders
from quillprint.corpus.readers.columns import (
    get_column_names,
    get_requested_name,
    normalize_column_name,
)
from quillprint.corpus.readers.registry import SUFFIXES, read_contents
from quillprint.corpus.readers.tables import build_records, convert_frame
from quillprint.corpus.visibility import make_visible, restore_invisible
from quillprint.runtime.errors import InputError
from quillprint.runtime.files import find_existing_path
from quillprint.runtime.input_columns import ColumnRole, using_columns
from quillprint.runtime.input_encoding import using_encoding
from quillprint.runtime.messages import Message, Notice
from quillprint.runtime.tables import RowLabel

_TEXT = "text"
_MAX_PATH_LENGTH = 1024
_PATH_START = re.compile(r"~[/\\]|\.{1,2}[/\\]|/\w|[A-Za-z]:[/\\]|\\\\")
_PROSE_CHARACTER = re.compile(r"[,;!?\"“”]|[.:](\s|$)|[^\x00-\u2fff]")


def read_corpus(
    source: Source,
    *,
    metadata: "Source | None" = None,
    columns: Mapping[ColumnRole, str] | None = None,
    encoding: str | None = None,
    keep_empty: bool = False,
    keep_invisible: bool = False,
) -> Corpus:
    """Read ``source`` into documents with their authors.

    Args:
        source: A file, a directory, ``-`` for standard input, a text, a ``Document``, a corpus,
            a data frame, a mapping from authors to sources, or a list of sources.
        metadata: A table that gives each file's author. With it, a play is read as one text.
        columns: The name of a table's column for a role: text, author, id, work or file.
        encoding: The encoding of text files that are not Unicode. By default it is detected.
        keep_empty: Whether to keep empty documents, so that each questioned text has a result.
            With it, a play is one text, and an experiment gives only its questioned texts.
        keep_invisible: Whether to keep invisible characters, as for a draft to edit.
    """
    with using_encoding(encoding), using_columns(columns):
        corpus = _read_source(source, keep_empty or metadata is not None, is_only_source=True)
        corpus = resolve_senders(corpus)
        corpus = _deduplicate_ids(select_questioned(corpus) if keep_empty else _drop_empty(corpus))
        corpus = unify_authors(corpus if metadata is None else _apply_metadata(corpus, metadata))
    if not corpus.documents:
        skipped = summarize_notes(note for note in corpus.notes if note.kind == "skipped")
        causes = reduce(lambda text, notice: Message(t"{text} {notice}"), skipped, Message(""))
        raise InputError(
            t"There is no text to read in {corpus.name}.{causes or ' It is empty.'} "
            t"Give a file or a folder that holds text."
        )
    emit_skipped_notices(corpus)
    corpus = replace(corpus, paths=(*_iter_paths(source, True), *_iter_paths(metadata, True)))
    if keep_invisible:
        return replace(corpus, documents=tuple(map(restore_invisible, corpus.documents)))
    return corpus


def _iter_paths(source: Any, is_only_source: bool) -> Iterator[str]:
    if isinstance(source, Corpus):
        yield from source.paths
    elif isinstance(source, Mapping | list | tuple):
        for item in source.values() if isinstance(source, Mapping) else source:
            yield from _iter_paths(item, is_only_source=False)
    elif isinstance(source, str) and not _is_path(source, is_only_source):
        return
    elif path := find_existing_path(source):
        yield str(path.absolute())


def _read_source(source: Any, whole_plays: bool, *, is_only_source: bool) -> Corpus:
    if isinstance(source, Corpus):
        return replace(source, documents=tuple(map(_normalize_document, source.documents)))
    if isinstance(source, Document):
        return Corpus(source.id, (_normalize_document(source),))
    if isinstance(source, os.PathLike):
        return _read_path_source(Path(source), whole_plays)
    if isinstance(source, str):
        if _is_path(source, is_only_source):
            return _read_path_source(Path(source), whole_plays)
        document = Document(_TEXT, normalize_text(source).strip())
        return Corpus(_TEXT, (make_visible(document, strip=True),))
    if isinstance(source, Frame):
        return _read_frame(source)
    if _has_columns(source):
        return _read_columns(source)
    if isinstance(source, Mapping):
        return _read_mapping(source)
    if isinstance(source, Iterable) and not isinstance(source, bytes | bytearray | set):
        corpus, labels = _read_sequence(list(source), whole_plays), _list_row_labels(source)
        if len(labels) != len(corpus.documents):
            return corpus
        return replace(
            corpus, documents=tuple(map(_set_row_label, corpus.documents, labels, strict=True))
        )
    raise InputError(
        f"Cannot read a source of type {type(source).__name__}. Give a path, a string, "
        "a data frame, a mapping from author to texts, or a list of these."
    )


def _normalize_document(document: Document) -> Document:
    if (text := normalize_text(document.text)) != document.text:
        document = replace(document, text=text, blocks=())
    return make_visible(document)


def _is_path(string: str, is_only_source: bool) -> bool:
    """Return whether ``string`` is a path, including a mistyped one.

    A few words without punctuation are more likely a mistyped directory than a whole corpus, but in
    a list or a mapping they are a short text.
    """
    if not string.strip() or len(string) > _MAX_PATH_LENGTH or "\n" in string or "\0" in string:
        return False
    has_slash = "/" in string or "\\" in string
    suffix = os.path.splitext(string)[1].lower()  # noqa: PTH122
    if os.path.exists(string):  # noqa: PTH110
        return is_only_source or bool(string.strip("./"))
    if "://" in string or (_PROSE_CHARACTER.search(string) and not has_slash):
        return suffix in SUFFIXES and "://" not in string and is_only_source
    word_count = len(string.split())
    if (suffix in SUFFIXES and word_count <= 8) or (_PATH_START.match(string) and word_count <= 8):
        return is_only_source or word_count == 1 or has_slash or "_" in string
    if has_slash and os.path.isdir(re.split(r"[/\\]", string)[0]):  # noqa: PTH112
        return True
    if not is_only_source:
        return has_slash and word_count == 1 and string.count("/") > 1 and string[0].isalpha()
    return not _PROSE_CHARACTER.search(string) and word_count <= (6 if has_slash else 3)


def _read_path_source(path: Path, whole_plays: bool) -> Corpus:
    if str(path) == "-":
        return _read_standard_input()
    existing_path = _resolve_existing_path(path)
    return read_experiment(existing_path) or read_path(existing_path, whole_plays=whole_plays)


def _resolve_existing_path(path: Path) -> Path:
    path = Path(os.path.expanduser(path))  # noqa: PTH111
    if not os.path.lexists(path):
        raise InputError(f"There is no file or folder named {path}. {_suggest_path(path)}")
    return path


def _suggest_path(missing: Path) -> str:
    try:
        names = [sibling.name for sibling in missing.parent.iterdir()]
    except OSError:
        names = []
    if matches := get_close_matches(missing.name, names, n=1, cutoff=0.75):
        return f"Did you mean {missing.with_name(matches[0])}?"
    return "Check the spelling and the working folder."


def _read_standard_input() -> Corpus:
    try:
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        check_file_size(len(data))
        with collect_encoding_notes("stdin") as notes:
            corpus = build_corpus(read_contents(data, ""), "stdin")
        return replace(corpus, notes=(*notes, *corpus.notes))
    except UnreadableError as error:
        raise InputError(t"Cannot read standard input: {error}") from error


def _read_frame(frame: Frame) -> Corpus:
    try:
        records = build_records([convert_frame(frame, get_column_names("text"))])
    except UnreadableError as error:
        raise InputError(t"Cannot read the data frame: {error}") from error
    if labels := _list_row_labels(frame):
        row_labels = (labels[int(number) - 1] for number in records.numbers)
        records.documents[:] = map(_set_row_label, records.documents, row_labels, strict=True)
    return build_corpus(records, "frame")


def _list_row_labels(source: Any) -> list[RowLabel]:
    """Return the index of a pandas data frame or series, or nothing for another source."""
    if (names := getattr(getattr(source, "index", None), "names", None)) is None:
        return []
    level_names = tuple(names)
    return [RowLabel(value, level_names) for value in source.index]


def _set_row_label(document: Document, label: RowLabel) -> Document:
    return replace(document, row_label=label)


def _apply_metadata(corpus: Corpus, table: Any) -> Corpus:
    if not isinstance(table, Frame | str | os.PathLike):
        raise InputError("The metadata must be a table: give its path, or a data frame.")
    try:
        if isinstance(table, Frame):
            return join_metadata(
                corpus, [convert_frame(table, get_column_names("author"))], "the metadata"
            )
        path = _resolve_existing_path(Path(table))
        return join_metadata_file(corpus, path.name, read_file_bytes(path))
    except UnreadableError as error:
        name = "frame" if isinstance(table, Frame) else table
        raise InputError(t"Cannot use the metadata table {name}: {error}") from error


@dataclass(frozen=True)
class _ColumnFrame:
    """A mapping from column names to lists, with the interface of a data frame."""

    cells: Mapping[Any, Any]

    @property
    def columns(self) -> list[Any]:
        return list(self.cells)

    def __getitem__(self, column: Any) -> Any:
        return self.cells[column]


def _has_columns(source: Any) -> bool:
    names = _TEXT, get_requested_name("text")
    return isinstance(source, Mapping) and any(
        normalize_column_name(str(key)) in names for key in source
    )


def _read_columns(cells: Mapping[Any, Any]) -> Corpus:
    if any(isinstance(cell, str) for cell in cells.values()):
        return _read_rows([cells])
    if len({len(column) if isinstance(column, Sized) else -1 for column in cells.values()}) > 1:
        raise InputError("The columns differ in length. Give each a cell for every text.")
    return _read_frame(_ColumnFrame(cells))


def _read_rows(rows: list[Any]) -> Corpus:
    keys = dict.fromkeys(key for row in rows for key in row)
    return _read_frame(_ColumnFrame({key: [row.get(key) for row in rows] for key in keys}))


def _read_mapping(texts: Mapping[Any, Any]) -> Corpus:
    documents: list[Document] = []
    notes: list[Note] = []
    for key, source in texts.items():
        part, author = _read_source(source, whole_plays=True, is_only_source=False), str(key)
        part = resolve_senders(part)
        documents += (
            replace(document, id=f"{author}/{document.id}", author=author)
            for document in part.documents
        )
        notes += part.notes or (
            () if part.documents else [Note("skipped", author, "there is no text.")]
        )
    return Corpus("texts", tuple(documents), tuple(notes))


def _read_sequence(sources: list[Any], whole_plays: bool) -> Corpus:
    if sources and all(map(_has_columns, sources)):
        return _read_rows(sources)
    if sources and all(isinstance(pair, tuple) and len(pair) == 2 for pair in sources):
        raise InputError(
            "In a list of pairs, either could be the author. Give a mapping from author to texts, "
            'or rows such as {"author": ..., "text": ...}.'
        )
    parts = [_read_source(source, whole_plays, is_only_source=False) for source in sources]
    if len(parts) == 1:
        return parts[0]
    id_counts = Counter(
        id_ for part in parts for id_ in {document.id for document in part.documents}
    )
    documents: list[Document] = []
    for number, (source, part) in enumerate(zip(sources, parts, strict=True), start=1):
        if isinstance(source, str) and part.name == _TEXT == part.documents[0].id:
            documents.append(Document(f"{_TEXT}-{number}", part.documents[0].text))
        elif isinstance(source, str | os.PathLike):
            documents += (
                replace(document, id=_qualify_id(Path(source), document.id))
                if id_counts[document.id] > 1
                else document
                for document in part.documents
            )
        else:
            documents += part.documents
    names = list(dict.fromkeys(part.name for part in parts))
    name = "texts" if names in ([], [_TEXT]) else format_names(names)
    return Corpus(name, tuple(documents), tuple(note for part in parts for note in part.notes))


def _qualify_id(source: Path, id_: str) -> str:
    """Prefix ``id_`` with the path of ``source``, to separate equal ids from different sources."""
    has_file_name = id_ == source.name or id_.startswith(f"{source.name}:")
    return f"{(source.parent if has_file_name else source).as_posix()}/{id_}".removeprefix("./")


def _drop_empty(corpus: Corpus) -> Corpus:
    empty = [
        document for document in corpus.documents if not document.text or document.text.isspace()
    ]
    if not empty:
        return corpus
    documents = tuple(
        document for document in corpus.documents if document.text and not document.text.isspace()
    )
    notes = (Note("skipped", document.id, "there is no text in it.") for document in empty)
    return Corpus(corpus.name, documents, (*corpus.notes, *notes))


def _deduplicate_ids(corpus: Corpus) -> Corpus:
    used_ids = {document.id for document in corpus.documents}
    if len(used_ids) == len(corpus.documents):
        return corpus
    id_counts: Counter[str] = Counter()
    documents, notes = [], list(corpus.notes)
    for document in corpus.documents:
        id_counts[document.id] += 1
        if id_counts[document.id] > 1:
            while (new_id := f"{document.id}#{id_counts[document.id]}") in used_ids:
                id_counts[document.id] += 1
            used_ids.add(new_id)
            notes.append(
                Note(
                    "notice",
                    new_id,
                    Notice("duplicate_id", "the id was already in use, so it got a number."),
                )
            )
            document = replace(document, id=new_id)
        documents.append(document)
    return Corpus(corpus.name, tuple(documents), tuple(notes))
