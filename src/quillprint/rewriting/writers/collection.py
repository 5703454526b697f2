"""The documents of a draft (a file, a directory, a table or strings), and their output files."""

import copy
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Protocol

from quillprint.corpus.documents import Corpus, Document, UnreadableError
from quillprint.corpus.files import read_file_bytes
from quillprint.corpus.options import Source
from quillprint.corpus.readers.registry import ARCHIVE_SUFFIX, SUFFIXES
from quillprint.corpus.sources import read_corpus
from quillprint.features.background import is_common_word
from quillprint.rewriting.details import IdentifyingDetail, format_name_list
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit, apply_edits
from quillprint.rewriting.writers.text_writer import TextWriter
from quillprint.rewriting.writers.trees.nodes import TreeFile
from quillprint.rewriting.writers.trees.plain_text import PlainTextTree
from quillprint.runtime.errors import InputError, OutputError
from quillprint.runtime.files import FilePath, find_existing_path, write_files
from quillprint.runtime.formulas import escape_formula
from quillprint.runtime.messages import Notice
lazy from quillprint.rewriting.writers.docx_writer import DocxWriter
lazy from quillprint.rewriting.writers.markdown_writer import MarkdownWriter

MAX_DOCUMENT_CHARACTERS, MAX_DRAFT_CHARACTERS = 1_000_000, 10_000_000
# The lambdas defer each writer's imports until a file needs it. They take a file's name, its
# content and keep_metadata.
_WRITER_FACTORIES: dict[str, Callable[[str, bytes, bool], DocumentWriter]] = {
    **dict.fromkeys((".txt", ".text", ""), lambda name, data, _: TextWriter(name, data)),
    **dict.fromkeys((".md", ".markdown"), lambda *arguments: MarkdownWriter(*arguments)),
    ".docx": lambda name, data, _: DocxWriter(name, data),
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl")


class DocumentWriter(Protocol):
    """Writes one document back with edits. ``details`` are in the file but not in its text."""

    draft: Draft
    details: tuple[IdentifyingDetail, ...]
    notices: tuple[Notice, ...]

    def build_file(self, edits: Iterable[Edit]) -> bytes: ...

    def read_tree(self) -> TreeFile: ...


class _FallbackWriter:
    """Writes plain text, for a document with no file or in a format that has no writer."""

    def __init__(self, draft: Draft, details: tuple[IdentifyingDetail, ...] = ()) -> None:
        self.draft, self.details, self.notices = draft, details, tuple[Notice, ...]()

    def read_tree(self) -> TreeFile:
        return PlainTextTree(self.draft, self.build_file)

    def build_file(self, edits: Iterable[Edit]) -> bytes:
        return apply_edits(self.draft.text, edits).encode(errors="backslashreplace")


class DocumentCollection:
    """The documents of ``source``, each with the writer for its format.

    ``file_bytes`` is the content of a single document's file, if that file is not on disk.
    ``keep_metadata`` keeps the comments and all the front matter of Markdown files.
    """

    def __init__(
        self, source: Source, file_bytes: bytes | None = None, *, keep_metadata: bool = False
    ) -> None:
        self._file_bytes, self._keep_metadata = file_bytes, keep_metadata
        corpus = read_corpus(source, keep_empty=True, keep_invisible=True)
        _check_size(corpus.name, corpus.texts)
        self.path = find_existing_path(source)
        self.writers = [self._create_writer(document) for document in corpus.documents]
        self.drafts = [writer.draft for writer in self.writers]
        # The draft of a DOCX file also has the text of its embedded documents.
        _check_size(corpus.name, [draft.text for draft in self.drafts])
        if not any(draft.text.strip() for draft in self.drafts):
            raise InputError(f"There is no text in {corpus.name}. Give a draft that holds some.")
        self.fingerprint = corpus.compute_fingerprint()
        # Content that the reader cuts is still present in an output of the same format.
        preserved_ids = {
            writer.draft.id for writer in self.writers if not isinstance(writer, _FallbackWriter)
        }
        notes = tuple(
            note for note in corpus.notes if note.kind != "cut" or note.source not in preserved_ids
        )
        writer_notices = (notice for writer in self.writers for notice in writer.notices)
        self.notices = (*Corpus(corpus.name, (), notes).notices, *writer_notices)

    def replace_draft(
        self, draft: Draft, details: tuple[IdentifyingDetail, ...] = ()
    ) -> DocumentCollection:
        """Return a copy whose only document is ``draft``, with the ``details`` of its file."""
        collection = copy.copy(self)
        collection.writers, collection.drafts = [_FallbackWriter(draft, details)], [draft]
        return collection

    def find_file_names(self, output: FilePath | None) -> list[str]:
        """Return the draft's file names that ``output`` keeps, as paths or as a table's ids.

        Any word may be a name, so only names without a letter are left out.
        """
        if not (self.path and (self.path.is_dir() or self.path.suffix.lower() == ARCHIVE_SUFFIX)):
            return []
        is_table = output is not None and Path(output).suffix.lower() in _TABLE_SUFFIXES
        names = (
            writer.draft.id
            for writer in self.writers
            if is_table or not isinstance(writer, _FallbackWriter)
        )
        return [name for name in names if _split_file_name(name)]

    def build_output_notices(self, output: FilePath | None) -> Iterator[Notice]:
        """Yield notices on the file names that ``output`` keeps, and the content that it omits."""
        if names := self.find_file_names(output):
            # Names with unusual words come first, since a long list is truncated.
            names.sort(key=lambda name: all(map(is_common_word, _split_file_name(name))))
            yield Notice(
                "file_names_kept",
                "The output keeps the draft's file and directory names, which may identify you. "
                f"Rename any that do: {format_name_list(names)}",
            )
        if output is None or not any(draft.id.lower().endswith(".docx") for draft in self.drafts):
            return
        suffix = Path(output).suffix.lower()
        if suffix in _TABLE_SUFFIXES or (self._is_docx and suffix != ".docx"):
            yield Notice(
                "docx_body_only",
                f"{output} has only the body text of a .docx draft: no headers, footers, notes, "
                "text boxes, equations or pictures.",
            )

    def check_output(self, output: FilePath) -> None:
        """Raise ``OutputError`` if the name ``output`` does not suit what would be written."""
        suffix = Path(output).suffix.lower()
        if suffix in _TABLE_SUFFIXES:
            return
        if self._is_collection:
            if suffix in SUFFIXES or Path(output).is_file():
                raise OutputError(
                    f"The draft holds several documents or is a directory, so {output} cannot be "
                    f"written. Name a directory, or a table ({', '.join(_TABLE_SUFFIXES)})."
                )
            if self.path and Path(output).resolve().is_relative_to(self.path.resolve()):
                raise OutputError(f"{output} is inside the draft. Choose another directory.")
        elif (suffix in SUFFIXES and suffix not in _WRITER_FACTORIES) or (
            suffix == ".docx" and not self._is_docx
        ):
            raise OutputError(f"This draft cannot be written as {suffix}. Name a .txt file.")

    def write_output(self, output: FilePath, edits: Sequence[Sequence[Edit]]) -> None:
        """Write all documents, each with its own ``edits`` applied."""
        self.check_output(output)
        write_files(self._build_files(Path(output), edits))

    def get_output_paths(self, output: FilePath) -> list[Path]:
        """Return the paths that ``write_output`` would create."""
        output = Path(output)
        if output.suffix.lower() in _TABLE_SUFFIXES or not self._is_collection:
            return [output]
        used_names = {
            writer.draft.id.casefold()
            for writer in self.writers
            if not isinstance(writer, _FallbackWriter)
        }
        unused_names = (name for number in count(1) if (name := f"{number}.txt") not in used_names)
        return [
            output
            / (next(unused_names) if isinstance(writer, _FallbackWriter) else writer.draft.id)
            for writer in self.writers
        ]

    @property
    def _is_collection(self) -> bool:
        return len(self.writers) > 1 or bool(self.path and self.path.is_dir())

    @property
    def _is_docx(self) -> bool:
        return bool(self.path and self.path.suffix.lower() == ".docx")

    def _build_files(self, output: Path, edits: Sequence[Sequence[Edit]]) -> dict[Path, bytes]:
        suffix, paths = output.suffix.lower(), self.get_output_paths(output)
        texts = [
            apply_edits(draft.text, document_edits)
            for draft, document_edits in zip(self.drafts, edits, strict=True)
        ]
        if suffix in _TABLE_SUFFIXES:
            return {output: _build_table([draft.id for draft in self.drafts], texts, suffix)}
        if self._is_docx and suffix != ".docx":
            return {output: f"{texts[0]}\n".encode()}
        return {
            path: writer.build_file(document_edits)
            for path, writer, document_edits in zip(paths, self.writers, edits, strict=True)
        }

    def _create_writer(self, document: Document) -> DocumentWriter:
        protected_spans = tuple((block.start, block.end) for block in document.blocks)
        fallback = _FallbackWriter(Draft(document.id, document.text, protected_spans))
        file = self.path / document.id if self.path and self.path.is_dir() else self.path
        if self._file_bytes is not None:
            file = Path(document.id)
        elif not file or file.name != Path(document.id).name or not file.is_file():
            return fallback
        if not (create_writer := _WRITER_FACTORIES.get(file.suffix.lower())):
            return fallback
        try:
            data = read_file_bytes(file) if self._file_bytes is None else self._file_bytes
            return create_writer(document.id, data, self._keep_metadata)
        except UnreadableError as error:
            raise InputError(t"Cannot read {file}: {error}") from error


def _split_file_name(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.removesuffix(Path(name).suffix).lower())


def _check_size(name: str, texts: Sequence[str]) -> None:
    sizes = [len(text) for text in texts]
    if max(sizes) > MAX_DOCUMENT_CHARACTERS or sum(sizes) > MAX_DRAFT_CHARACTERS:
        raise InputError(
            f"{name} is too long to disguise: the limits are {MAX_DOCUMENT_CHARACTERS:,} "
            f"characters in a document and {MAX_DRAFT_CHARACTERS:,} in all. Split it into parts."
        )


def _build_table(ids: list[str], texts: list[str], suffix: str) -> bytes:
    """Return a table of ids and texts only, since any other column may identify the writer."""
    if suffix == ".jsonl":
        rows = (json.dumps({"id": id_, "text": text}) for id_, text in zip(ids, texts, strict=True))
        return "".join(f"{row}\n" for row in rows).encode()
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t" if suffix == ".tsv" else ",", quoting=csv.QUOTE_ALL)
    for row in (("id", "text"), *zip(ids, texts, strict=True)):
        writer.writerow(map(escape_formula, row))
    return table.getvalue().encode(errors="backslashreplace")
