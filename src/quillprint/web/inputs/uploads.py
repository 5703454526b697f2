"""From uploaded files and pasted text to a ``Corpus``.

Only bytes reach the readers. ``read_corpus`` could take a string for a path, and could follow a
file that is a JGAAP list of other files.
"""

import posixpath
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from quillprint.corpus.documents import Corpus, Document, Note, UnreadableError, format_names
from quillprint.corpus.files import build_corpus, parse_author, read_in_memory_file
from quillprint.corpus.readers.registry import read_contents
from quillprint.web.errors import RequestError
from quillprint.web.multipart import Upload

# The metadata key of a document whose author comes from its path inside a directory that was added
# alone. The value is that directory's name. No column has this key, since "_" becomes a space.
_DIRECTORY_KEY = "root_directory"

_reader_lock = threading.Lock()  # PDFium is not thread-safe


def read_uploads(uploads: Sequence[Upload], *, whole_plays: bool) -> Corpus:
    """Read files as a directory of them is read. ``whole_plays`` keeps each play unsplit."""
    full_paths = [sanitize_path(upload.name) for upload in uploads]
    name, paths = _strip_common_directory(full_paths)
    documents: list[Document] = []
    notes: list[Note] = []
    for path, upload in sorted(
        zip(paths, uploads, strict=True), key=lambda pair: pair[0].split("/")
    ):
        try:
            with _reader_lock:
                corpus = read_in_memory_file(
                    path, upload.data, whole_plays=whole_plays, is_only_file=len(uploads) == 1
                )
        except UnreadableError as error:
            if len(uploads) == 1:
                raise RequestError(t"Cannot read {path}: {error}") from error
            notes.append(Note("skipped", path, error.message))
        else:
            documents += (
                replace(document, metadata={**document.metadata, _DIRECTORY_KEY: name})
                if paths != full_paths and document.author == parse_author(path)
                else document
                for document in corpus.documents
            )
            notes += corpus.notes
    return Corpus(name, tuple(documents), tuple(notes))


def group_authors_by_directory(corpus: Corpus) -> dict[str, set[str | None]]:
    """Return, for each directory that was read as a corpus root, the authors from its paths."""
    authors = defaultdict(set)
    for document in corpus.documents:
        if directory := document.metadata.get(_DIRECTORY_KEY):
            authors[directory].add(document.author)
    return dict(authors)


def label_by_directory(corpus: Corpus, directories: Collection[str]) -> Corpus:
    """Relabel the documents of ``directories`` as reading their parent directory would."""
    documents = (
        set_author(replace(document, id=f"{directory}/{document.id}"), directory)
        if (directory := document.metadata.get(_DIRECTORY_KEY, "")) in directories
        else document
        for document in corpus.documents
    )
    return replace(corpus, documents=tuple(documents))


def set_author(document: Document, author: str | None) -> Document:
    """Return ``document`` with ``author``, which ``label_by_directory`` then leaves unchanged."""
    metadata = {key: value for key, value in document.metadata.items() if key != _DIRECTORY_KEY}
    return replace(document, author=author, metadata=metadata)


def read_pasted_text(text: str, title: str, author: str) -> Corpus:
    try:
        contents = read_contents(text.encode(), ".txt")
    except UnreadableError as error:
        raise RequestError(t"Cannot read the pasted text: {error}") from error
    return build_corpus(contents, title.strip() or "pasted text", author.strip() or None)


def sanitize_path(name: str) -> str:
    """Return ``name`` as a relative POSIX path without empty, ``.`` or ``..`` segments."""
    segments = name.replace("\\", "/").split("/")
    return "/".join(segment for segment in segments if segment.strip(". ")) or "unnamed"


def get_suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def format_corpus_name(part_names: Iterable[str]) -> str:
    names = list(dict.fromkeys(part_names))
    return format_names(names) if len(names) <= 3 else "your collection"


def _strip_common_directory(paths: list[str]) -> tuple[str, list[str]]:
    """Return the corpus's name, and each file's path within the corpus.

    A single directory is the corpus root if it has subdirectories or files named Author_Title.
    Otherwise it names one author, as it would beside other directories.
    """
    roots = list(dict.fromkeys(path.partition("/")[0] for path in paths))
    if len(roots) > 1 or not all("/" in path for path in paths):
        return format_corpus_name(roots), paths
    relative_paths = [path.partition("/")[2] for path in paths]
    visible_paths = [path for path in relative_paths if not path.startswith(".")]
    has_subdirectories = any("/" in path for path in visible_paths)
    has_author_prefixes = 2 * sum("_" in path for path in visible_paths) > len(visible_paths)
    return roots[0], relative_paths if has_subdirectories or has_author_prefixes else paths
