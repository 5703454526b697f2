"""Documents and corpora, and the notes that record what reading omitted from them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.runtime.presentation import Presentable
from quillprint.runtime.results import InputFingerprint
from quillprint.runtime.tables import Row, RowLabel, format_short_value

BlockKind = Literal["heading", "quotation", "references", "code", "table"]

# The metadata of an experiment's documents. No column has this key, since "_" becomes a space.
ROLE_KEY, KNOWN_ROLE, QUESTIONED_ROLE = "experiment_role", "known", "questioned"

_MAX_LISTED_NAMES = 5
_MAX_NOTICES_PER_KIND = 12
_MAX_ITEMIZED_DOCUMENTS = 1000


class UnreadableError(InputError):
    """One file cannot be read. The message gives the cause and the remedy, but not the name."""


@dataclass(frozen=True)
class Block:
    """A span, ``text[start:end]``, that the markup identifies as other than body text."""

    kind: BlockKind
    start: int
    end: int


class VisibleText(str):
    """A text whose invisible characters were removed. Any string derived from it is a plain one."""

    original: str
    original_blocks: tuple[Block, ...]


def get_original_text(text: str) -> str:
    """Return ``text`` with the invisible characters that it was read with."""
    return text.original if isinstance(text, VisibleText) else text


@dataclass(frozen=True)
class Document:
    """One text: decoded, in NFC, with ``\\n`` line endings and no markup or boilerplate.

    Args:
        id: The identifier, unique within a corpus.
        text: The text.
        author: The author's name, if known.
        work: The work that this is part of. Documents of one work are held out together in cross-
            validation. With ``None``, the document is a work of its own.
        metadata: Other fields of the source, by lowercase column name.
        blocks: The spans that are not body text, sorted and disjoint.
        row_label: Its row's label, if the source was a pandas data frame or series.
    """

    id: str
    text: str
    author: str | None = None
    work: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    blocks: tuple[Block, ...] = ()
    row_label: RowLabel | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return (
            f"<Document id={self.id!r} author={self.author!r} text={format_short_value(self.text)}>"
        )


@dataclass(frozen=True)
class Note:
    """A record of a skipped file or row, of a part cut from one, or of a remark about one.

    If ``message`` is a ``Notice``, the summary has its code, and otherwise ``input_<kind>``.
    """

    kind: Literal["skipped", "cut", "notice"]
    source: str
    message: str


@dataclass(frozen=True)
class Corpus(Presentable):
    """The documents of one source, in a fixed order.

    Args:
        name: The name of the source, for messages.
        documents: The documents.
        notes: What was skipped, cut or remarked on during reading.
        paths: The files and directories that were read, which no report may replace.
    """

    main_table = "documents"

    name: str
    documents: tuple[Document, ...]
    notes: tuple[Note, ...] = ()
    paths: tuple[str, ...] = field(default=(), compare=False)

    @property
    def texts(self) -> list[str]:
        return [document.text for document in self.documents]

    @property
    def notices(self) -> tuple[Notice, ...]:
        """The summary of ``notes``, for a result's ``notices``."""
        return summarize_notes(self.notes)

    def compute_fingerprint(self, *, itemized: bool = True) -> dict[str, Any]:
        """Return the name and a hash of the ids, authors, works and texts, for a signature.

        With ``itemized``, a small corpus also gets a short hash per document, to show which
        changed. Invisible characters are hashed too: the hash identifies the input, not its style.
        """
        digests = [
            hashlib.sha256(
                "\0".join(
                    (
                        document.id,
                        document.author or "",
                        document.work or "",
                        get_original_text(document.text),
                    )
                ).encode(errors="surrogatepass")
            ).hexdigest()
            for document in self.documents
        ]
        fingerprint = InputFingerprint(
            name=self.name, sha256=hashlib.sha256("".join(digests).encode()).hexdigest()
        )
        fingerprint.paths = self.paths
        fingerprint.row_labels = {
            document.id: document.row_label for document in self.documents if document.row_label
        }
        if itemized and len(digests) <= _MAX_ITEMIZED_DOCUMENTS:
            pairs = zip(self.documents, digests, strict=True)
            fingerprint["documents"] = {document.id: digest[:8] for document, digest in pairs}
        return fingerprint

    def _build_main_row(self, record: Document) -> Row:
        row = {"id": record.id, "author": record.author, "work": record.work, "text": record.text}
        return row | {name: value for name, value in record.metadata.items() if name not in row}

    def _list_tables(self) -> list[str]:
        return ["documents", "notes"]

    def _find_row_labels(self, rows: Sequence[Row]) -> Sequence[RowLabel | None]:
        labels = {document.id: document.row_label for document in self.documents}
        return [labels.get(row.get("id", "")) for row in rows]


def summarize_notes(notes: Iterable[Note]) -> tuple[Notice, ...]:
    """Return one notice per distinct message, up to ``_MAX_NOTICES_PER_KIND`` of each kind."""
    sources_by_kind: dict[str, dict[str, list[str]]] = {
        kind: defaultdict(list) for kind in ("skipped", "notice", "cut")
    }
    for note in notes:
        sources_by_kind[note.kind][note.message].append(note.source)
    notices = []
    for kind, messages in sources_by_kind.items():
        groups = list(messages.items())
        for message, sources in groups[:_MAX_NOTICES_PER_KIND]:
            prefix = {"skipped": "Skipped ", "cut": "Cut from ", "notice": ""}[kind]
            code = message.code if isinstance(message, Notice) else f"input_{kind}"
            notices.append(Notice(code, t"{prefix}{format_names(sources)}: {message}"))
        if omitted_count := sum(len(sources) for _, sources in groups[_MAX_NOTICES_PER_KIND:]):
            noun = {"skipped": "skipped files or rows", "cut": "cuts", "notice": "notices"}[kind]
            text = f"More {noun} ({omitted_count:,}) are listed by the corpus job."
            notices.append(Notice(f"input_{kind}", text))
    return tuple(notices)


def format_names(names: list[str]) -> str:
    """Join the first few ``names``, and append the count of the remainder."""
    if len(names) <= _MAX_LISTED_NAMES + 1:
        return ", ".join(names)
    return f"{', '.join(names[:_MAX_LISTED_NAMES])} and {len(names) - _MAX_LISTED_NAMES:,} more"
