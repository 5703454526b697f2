"""The labels of texts, and their groups by a column of their metadata."""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Corpus, Document, Note, format_names
from quillprint.corpus.readers.columns import normalize_column_name
from quillprint.corpus.readers.contents import PARAGRAPH_BREAK
from quillprint.corpus.readers.registry import SUFFIXES
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import OptionError


def choose_labels(documents: Sequence[Document]) -> list[str]:
    """Return the first of these that is unique: titles, ids without a file suffix, or ids."""
    ids = [document.id for document in documents]
    stems = [
        stem if suffix.lower() in SUFFIXES else stem + suffix
        for stem, suffix in map(posixpath.splitext, ids)
    ]
    titles = [
        " ".join(document.metadata.get("title", "").split()) or stem
        for document, stem in zip(documents, stems, strict=True)
    ]
    return next(labels for labels in (titles, stems, ids) if len(set(labels)) == len(ids))


def get_groups(documents: Sequence[Document], column: str) -> list[str | None]:
    """Return each document's value in ``column``, merging those that differ in case or spacing."""
    key, rows = normalize_column_name(column), [_get_row(document) for document in documents]
    if key != "author" and not any(key in row for row in rows):
        available = sorted({"author", *(name for row in rows for name in row)})
        raise OptionError(
            f"The texts have no column {column!r}. Choose from: {', '.join(available)}. "
            "A metadata table can add others."
        )
    spellings: dict[str, str] = {}
    return [
        spellings.setdefault(normalize_author(row[key]), row[key]) if key in row else None
        for row in rows
    ]


def find_group(name: str, groups: Sequence[str], column: str) -> str:
    """Return the one of ``groups``, the values of ``column``, that ``name`` spells."""
    for group in groups:
        if normalize_author(group) == normalize_author(name):
            return group
    choices = format_names(list(groups)) or "none"
    raise OptionError(f"No text has {name!r} for its {column}. Choose from: {choices}.")


def join_documents(corpus: Corpus, column: str) -> Corpus:
    """Return one document per value of ``column``, with the metadata that all its parts share."""
    members: dict[str | None, list[Document]] = defaultdict(list)
    for document, group in zip(corpus.documents, get_groups(corpus.documents, column), strict=True):
        members[group].append(document)
    ungrouped = members.pop(None, [])
    joined = []
    for group, documents in members.items():
        shared = dict(set.intersection(*(set(_get_row(part).items()) for part in documents)))
        shared[normalize_column_name(column)] = str(group)
        text = PARAGRAPH_BREAK.join(document.text for document in documents)
        author, work = shared.pop("author", None), shared.pop("work", None)
        joined.append(Document(str(group), text, author, work, shared))
    message = f"with no {column}, it is joined to nothing."
    notes = (Note("notice", document.id, message) for document in ungrouped)
    return Corpus(corpus.name, (*joined, *ungrouped), (*corpus.notes, *notes))


def add_unlabelled_texts(corpus: Corpus, others: Corpus) -> Corpus:
    """Add ``others`` without their authors, which for single files would be the file names."""
    existing = {
        (document.id, document.text) for document in corpus.documents if not document.author
    }
    added = (
        replace(document, author=None)
        for document in others.documents
        if (document.id, document.text) not in existing
    )
    combined = Corpus(corpus.name, (*corpus.documents, *added), (*corpus.notes, *others.notes))
    return read_corpus(combined)  # makes the ids unique


def _get_row(document: Document) -> dict[str, str]:
    """Return the non-empty metadata of ``document``, by normalized column name."""
    row = {normalize_column_name(name): value for name, value in document.metadata.items()}
    values = {**row, "author": document.author, "work": document.work}
    return {name: value for name, value in values.items() if value}
