"""Reading files, directories and ZIP archives, and deriving authors from paths."""

import os
import stat
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from quillprint.corpus.decoding import collect_encoding_notes, normalize_text
from quillprint.corpus.documents import Corpus, Document, Note, UnreadableError
from quillprint.corpus.limits import MAX_ARCHIVE_MEMBERS, MAX_FILE_BYTES, MEGABYTE
from quillprint.corpus.readers.contents import Prose, Records
from quillprint.corpus.readers.registry import ARCHIVE_SUFFIX, check_suffix, read_contents
from quillprint.corpus.visibility import make_visible
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import track_progress
lazy from quillprint.corpus.archives import Archive

_HIDDEN_FILE_REASON = "hidden and system files are not read."


def read_path(path: Path, *, whole_plays: bool) -> Corpus:
    """Read a file, or every file under a directory. Empty documents are kept."""
    name = _normalize_file_name(Path(os.path.abspath(path)).name or str(path))  # noqa: PTH100
    if not path.is_dir():
        try:
            return _read_file(path, name, whole_plays, is_only_file=True)
        except UnreadableError as error:
            raise InputError(t"Cannot read {path}: {error}") from error
    notes: list[Note] = []
    files = list(_walk_directory(str(path), "", notes, {os.path.realpath(path)}))
    documents: list[Document] = []
    for relative_name, file in track_progress(files, "Reading", len(files)):
        try:
            part = _read_file(file, relative_name, whole_plays)
        except UnreadableError as error:
            notes.append(Note("skipped", relative_name, error.message))
        else:
            documents += part.documents
            notes += part.notes
    return Corpus(name, tuple(documents), tuple(notes))


def read_in_memory_file(
    name: str, data: bytes, *, whole_plays: bool, is_only_file: bool = False
) -> Corpus:
    """Read the file contents ``data``. ``name`` is the path relative to the corpus directory."""
    _check_not_hidden(name)
    return _read_file(data, _normalize_file_name(name), whole_plays, is_only_file=is_only_file)


def build_corpus(contents: Prose | Records, name: str, author: str | None = None) -> Corpus:
    """Assign ids to a reader's ``contents``, and ``author`` if they name no author themselves."""
    notes = [Note("cut", name, cut) for cut in dict.fromkeys(contents.cuts)]
    if isinstance(contents, Prose):
        document = Document(name, contents.text, author, blocks=contents.blocks)
        return Corpus(name, (make_visible(document),), tuple(notes))
    notes += [Note("notice", name, message) for message in contents.remarks]
    if not contents.documents:
        notes.append(Note("skipped", name, "it has no rows, messages or speeches with text."))
    if any(document.author for document in contents.documents):
        author = None
    documents = (
        replace(document, id=document.id or f"{name}:{number}", author=document.author or author)
        if author or not document.id
        else document
        for number, document in zip(contents.numbers, contents.documents, strict=True)
    )
    return Corpus(
        name, tuple(make_visible(document, strip=True) for document in documents), tuple(notes)
    )


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableError(
            f"it is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Split it into parts."
        )


def _read_file(
    file: str | Path | bytes, name: str, whole_plays: bool, *, is_only_file: bool = False
) -> Corpus:
    suffix = _get_suffix(name)
    check_suffix(suffix)
    data = file if isinstance(file, bytes) else read_file_bytes(file)
    if suffix == ARCHIVE_SUFFIX:
        corpus = _read_archive(data, name, whole_plays)
        return corpus if is_only_file else _prefix_members(corpus)
    with collect_encoding_notes(name) as encoding_notes:
        contents = read_contents(data, suffix)
    if isinstance(contents, Records) and contents.full_text:
        # Shakespeare/Hamlet.xml and Shakespeare_Hamlet.xml name the playwright as the author.
        if whole_plays or "/" in name or "_" in name:
            contents = contents.full_text
        else:
            message = (
                "each character counts as an author. To credit the playwright instead, "
                "name the file Author_Title.xml."
            )
            contents.remarks.append(Notice("characters_as_authors", message))
    corpus = build_corpus(contents, name, parse_author(name))
    return replace(corpus, notes=(*encoding_notes, *corpus.notes)) if encoding_notes else corpus


def _read_archive(data: bytes, name: str, whole_plays: bool) -> Corpus:
    """Read a ZIP file as a directory. A directory that holds all of its members is the root."""
    archive = Archive(data, ARCHIVE_SUFFIX)
    members = sorted(
        (member for member in archive.names if not member.endswith("/")),
        key=lambda member: member.split("/"),
    )
    if len(members) > MAX_ARCHIVE_MEMBERS:
        raise UnreadableError(
            f"it has more than the limit of {MAX_ARCHIVE_MEMBERS:,} files. Unpack it first."
        )
    roots = {member.partition("/")[0] for member in members}
    visible_roots = [root for root in roots if not _is_hidden(root)]
    prefix = f"{visible_roots[0]}/" if len(visible_roots) == 1 else ""
    documents: list[Document] = []
    notes: list[Note] = []
    paths = {}
    for member in members:
        path = _normalize_file_name(member.removeprefix(prefix))
        try:
            _check_not_hidden(path)
            check_suffix(_get_suffix(path))
            paths[member] = path
        except UnreadableError as error:
            notes.append(Note("skipped", path, error.message))
    with archive.enclosing():
        for member, member_data in track_progress(
            archive.read_all(paths).items(), "Reading", len(paths)
        ):
            try:
                part = _read_file(member_data, paths[member], whole_plays)
            except UnreadableError as error:
                archive.count_unpacked(0)  # an exceeded limit rejects the whole archive
                notes.append(Note("skipped", paths[member], error.message))
            else:
                documents += part.documents
                notes += part.notes
    return Corpus(name, tuple(documents), tuple(notes))


def _prefix_members(corpus: Corpus) -> Corpus:
    """Prefix the ids in an archive with its name, as if it were a subdirectory.

    The archive's path gives the author, except where a member names its own: in its contents or,
    for an archive at the top level, by a directory or an ``Author_`` prefix.
    """
    archive_author = parse_author(corpus.name)
    documents = []
    for document in corpus.documents:
        is_from_path = document.author in (None, parse_author(document.id))
        is_labelled = "/" not in corpus.name and ("/" in document.id or "_" in document.id)
        author = archive_author if is_from_path and not is_labelled else document.author
        documents.append(replace(document, id=f"{corpus.name}/{document.id}", author=author))
    notes = (replace(note, source=f"{corpus.name}/{note.source}") for note in corpus.notes)
    return Corpus(corpus.name, tuple(documents), tuple(notes))


def _get_suffix(name: str) -> str:
    suffix = os.path.splitext(name)[1].lower()  # noqa: PTH122
    return "" if suffix[1:].isdigit() or " " in suffix else suffix  # "essay.1", "Mr. Smith"


def _check_not_hidden(path: str) -> None:
    if any(map(_is_hidden, path.split("/"))):
        raise UnreadableError(_HIDDEN_FILE_REASON)


def read_file_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            status = os.fstat(file.fileno())
            check_file_size(status.st_size)
            data = file.read() if stat.S_ISREG(status.st_mode) else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror}).") from error
    check_file_size(len(data))
    return data


def _walk_directory(
    directory: str, prefix: str, notes: list[Note], visited: set[str]
) -> Iterator[tuple[str, str]]:
    """Yield each file's relative name and path, in the same order on every operating system."""
    try:
        with os.scandir(directory) as listing:
            entries = {
                prefix + _normalize_file_name(entry.name) + "\0" + entry.name: entry
                for entry in listing
            }
    except OSError as error:
        notes.append(
            Note("skipped", prefix or directory, f"it cannot be opened ({error.strerror}).")
        )
        return
    for key, entry in sorted(entries.items()):
        name = key.partition("\0")[0]
        if _is_hidden(entry.name):
            notes.append(Note("skipped", name, _HIDDEN_FILE_REASON))
        elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            if (real_path := os.path.realpath(entry)) in visited:
                notes.append(Note("skipped", name, "this directory was already read by a link."))
            else:
                visited.add(real_path)
                yield from _walk_directory(entry.path, name + "/", notes, visited)
        elif os.path.isfile(entry) if entry.is_symlink() else entry.is_file():  # noqa: PTH113
            yield name, entry.path
        else:
            notes.append(Note("skipped", name, "it is a broken link, a pipe or a device."))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db")


def _normalize_file_name(name: str) -> str:
    """Return ``name`` as valid NFC: macOS decomposes accents, and old archives have stray bytes."""
    return normalize_text(name.encode(errors="backslashreplace").decode())


def parse_author(name: str) -> str | None:
    """Return the top directory of ``name``, or else the file name up to its first underscore."""
    directory, slash, _ = name.partition("/")
    if slash:
        return directory.strip() or None
    stem = name.rpartition(".")[0] or name
    return stem.partition("_")[0].strip() or None
