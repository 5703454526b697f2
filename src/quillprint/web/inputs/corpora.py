"""The corpus in one input field of a form.

An ``UploadedCorpus`` is immutable: an addition or a correction creates a new one. So no tab can
change another tab's texts, nor those of a running job.
"""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from quillprint.corpus.documents import Corpus, UnreadableError
from quillprint.corpus.metadata import join_metadata_file
from quillprint.corpus.sources import read_corpus
from quillprint.imitation.privacy.senders import assign_aliases, format_alias_notices, mask_contacts
from quillprint.reports.corpus import format_text_counts
from quillprint.reports.option_names import render_message
from quillprint.reports.page import format_count
from quillprint.runtime.input_encoding import requested_encoding
from quillprint.text.tokens import tokenize
from quillprint.web.errors import RequestError
from quillprint.web.inputs.uploads import (
    format_corpus_name,
    group_authors_by_directory,
    label_by_directory,
    read_uploads,
    sanitize_path,
    set_author,
)
from quillprint.web.multipart import Upload


class AuthorTotals(NamedTuple):
    """One author's counts. ``display_name`` is the name or its alias; empty for no author."""

    author: str | None
    display_name: str
    text_count: int
    word_count: int
    first_text: str


@dataclass(frozen=True, eq=False)
class UploadedCorpus:
    """A corpus with each document's word count, and its ``file`` if a job may write that back.

    ``encoding`` is the value of that option when the corpus was read.
    """

    corpus: Corpus
    word_counts: tuple[int, ...]
    file: Upload | None = None
    encoding: str | None = field(default_factory=requested_encoding.get)
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The names that the form shows in place of authors' phone numbers and addresses."""
        documents = self.corpus.documents
        is_chat = any(document.metadata.get("genre") == "chat" for document in documents)
        return assign_aliases(filter(None, (item.author for item in documents)), is_chat=is_chat)

    def get_display_name(self, author: str | None) -> str:
        return self.aliases.get(author, author) if author else ""

    def mask_contacts(self, text: str) -> str:
        """Return a file name or a notice without phone numbers and addresses."""
        return mask_contacts(render_message(text), self.aliases)

    def count_by_author(self) -> list[AuthorTotals]:
        """Return each author's totals, in the order of their first texts."""
        text_counts, word_counts = Counter[str | None](), Counter[str | None]()
        first_texts: dict[str | None, str] = {}
        for document, word_count in zip(self.corpus.documents, self.word_counts, strict=True):
            text_counts[document.author] += 1
            word_counts[document.author] += word_count
            first_texts.setdefault(document.author, document.text)
        return [
            AuthorTotals(
                name, self.get_display_name(name), text_counts[name], word_counts[name], text
            )
            for name, text in first_texts.items()
        ]

    def index_authors(self) -> dict[str, str]:
        """Return the authors by their display names."""
        return {item.display_name: item.author for item in self.count_by_author() if item.author}

    def list_notices(self, with_authors: bool) -> list[str]:
        notices = (
            *self.corpus.notices,
            *format_alias_notices(self.aliases if with_authors else {}),
        )
        return [self.mask_contacts(notice) for notice in notices]

    def list_candidate_directories(self) -> list[str]:
        """Return the added directories whose names may be the authors, though others were taken."""
        authors = group_authors_by_directory(self.corpus)
        is_whole_corpus = len(authors) == 1 and len(*authors.values()) > 1
        return [] if is_whole_corpus else list(authors)

    def format_summary(self, with_authors: bool = True) -> str:
        documents = self.corpus.documents
        counts = {"": len(documents)}
        if with_authors:
            counts = {totals.display_name: totals.text_count for totals in self.count_by_author()}
        subject = self.mask_contacts(documents[0].id) if len(documents) == 1 else None
        return (
            f"{format_text_counts(counts, subject)}, {format_count(sum(self.word_counts), 'word')}"
        )


def wrap_corpus(corpus: Corpus, file: Upload | None = None) -> UploadedCorpus:
    if file is None:
        # These texts are downloaded as table rows, which are read without outer white space.
        documents = (
            replace(document, text=document.text.strip(), blocks=())
            for document in corpus.documents
        )
        corpus = replace(corpus, documents=tuple(documents))
    corpus = read_corpus(corpus)
    return UploadedCorpus(corpus, tuple(tokenize(corpus.texts).count_words().tolist()), file)


def read_single_document(uploads: Sequence[Upload]) -> UploadedCorpus:
    """Read exactly one document, and keep its file."""
    if len(uploads) > 1:
        raise RequestError(f"That is {len(uploads):,} files. Choose one, or join them in one file.")
    file = Upload(sanitize_path(uploads[0].name).rpartition("/")[2], uploads[0].data)
    upload = wrap_corpus(read_uploads([file], whole_plays=True), file)
    if len(upload.word_counts) > 1:
        raise RequestError(
            f"{file.name} holds {len(upload.word_counts):,} separate texts, such as rows or "
            "messages. Give one document."
        )
    return upload


def merge_corpora(first: UploadedCorpus, second: UploadedCorpus) -> UploadedCorpus:
    """Concatenate two corpora.

    A directory whose paths gave only one author, such as Hamilton/federalist_01.txt, is now one
    source among several. Its name becomes the author, as when its parent directory is read.
    """
    parts = []
    for part in (first.corpus, second.corpus):
        authors = group_authors_by_directory(part)
        parts.append(
            label_by_directory(part, {name for name in authors if len(authors[name]) == 1})
        )
    corpus = read_corpus(parts)
    name = format_corpus_name([*first.corpus.name.split(", "), second.corpus.name])
    return UploadedCorpus(replace(corpus, name=name), first.word_counts + second.word_counts)


def apply_corrections(upload: UploadedCorpus, form: Mapping[str, str]) -> UploadedCorpus | None:
    """Apply the fields ``rename-N`` (the Nth author), ``author-N`` and ``drop-N`` (the Nth text).

    ``author-N`` overrides ``rename-N``, and ``use-directories`` labels the other texts by their
    directories. The result is ``None`` if every text is dropped.
    """
    corpus, known_authors = upload.corpus, upload.index_authors()
    if "use-directories" in form:
        corpus = label_by_directory(corpus, group_authors_by_directory(corpus))
    new_names = {
        totals.author: form.get(f"rename-{index}")
        for index, totals in enumerate(upload.count_by_author())
    }
    documents, word_counts = [], []
    for index, document in enumerate(corpus.documents):
        if f"drop-{index}" in form:
            continue
        name = form.get(f"author-{index}", new_names[upload.corpus.documents[index].author])
        if name is None:
            documents.append(document)
        else:
            documents.append(set_author(document, known_authors.get(name, name.strip()) or None))
        word_counts.append(upload.word_counts[index])
    if tuple(documents) == upload.corpus.documents:
        return upload
    if not documents:
        return None
    corpus = read_corpus(replace(upload.corpus, documents=tuple(documents)))
    return UploadedCorpus(corpus, tuple(word_counts))


def apply_metadata(upload: UploadedCorpus, table: Upload) -> UploadedCorpus:
    """Return ``upload`` with its authors taken from ``table``, which lists files and authors."""
    name = sanitize_path(table.name)
    try:
        corpus = read_corpus(join_metadata_file(upload.corpus, name, table.data))
    except UnreadableError as error:
        raise RequestError(t"Cannot take authors from {name}: {error}") from error
    documents = tuple(set_author(document, document.author) for document in corpus.documents)
    return UploadedCorpus(replace(corpus, documents=documents), upload.word_counts)
