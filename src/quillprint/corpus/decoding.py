"""Decoding bytes, and normalizing text to the one form that every job receives."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import IncrementalNewlineDecoder

lazy import chardet
lazy from chardet.output_names import PREFERRED_SUPERSET

from quillprint.corpus.documents import Note, UnreadableError
from quillprint.runtime.input_encoding import requested_encoding
from quillprint.runtime.messages import Message, Notice, OptionRef

_REMEDY = Message(
    t"Save it as UTF-8, or name its encoding with {OptionRef('encoding')}; "
    t"windows-1252 is the most common."
)
_current_file = ContextVar[tuple[str, list[Note]] | None]("current_file", default=None)


@contextmanager
def collect_encoding_notes(source: str) -> Iterator[list[Note]]:
    """Yield a list that gains a note if the file ``source`` is decoded as anything but Unicode."""
    notes: list[Note] = []
    with _current_file.set((source, notes)):
        yield notes


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """Return the text of ``data`` and the name of its codec. A byte order mark may remain."""
    # UTF-16 without a byte order mark, and the escape sequences of ISO-2022, can be valid UTF-8.
    if b"\0" not in data and b"\x1b$" not in data:
        with suppress(UnicodeDecodeError):  # chardet agrees, but makes reading 4 times slower
            return data.decode(), "utf-8"
    result = chardet.detect(data, max_bytes=len(data), compat_names=False, no_match_encoding=None)
    detected = result["encoding"] if result["confidence"] > chardet.MINIMUM_THRESHOLD else None
    is_unicode = bool(detected and detected.startswith(("utf", "ascii")))
    requested = requested_encoding.get()
    encoding = (
        detected if is_unicode else requested or PREFERRED_SUPERSET.get(detected or "", detected)
    )
    if not encoding:
        raise UnreadableError(t"it is not text, or its encoding cannot be determined. {_REMEDY}")
    text = data.decode(encoding, "ignore")
    invalid_count = len(data.decode(encoding, "replace")) - len(text)
    if is_unicode and invalid_count and not requested:
        raise UnreadableError(t"only part of it is valid {encoding}. {_REMEDY}")
    if (invalid_count or not is_unicode) and (current_file := _current_file.get()):
        source, notes = current_file
        loss = f", without its invalid bytes ({invalid_count:,})" if invalid_count else ""
        message = t"read as {encoding}{loss}. If that is wrong, set {OptionRef('encoding')}."
        notes.append(Note("notice", source, Notice("non_unicode_encoding", message)))
    return text, encoding


def decode_text(data: bytes) -> str:
    """Return the normalized text of ``data``, without NULs, byte order marks or a DOS end mark."""
    text = decode_with_encoding(data)[0]
    return normalize_text(text.replace("\0", "").replace("\ufeff", "").removesuffix("\x1a"))


def normalize_text(text: str) -> str:
    """Return ``text`` in NFC, with ``\\n`` line endings."""
    if "\r" in text:
        text = IncrementalNewlineDecoder(None, True).decode(text.replace("\r\r\n", "\n"), True)
    return unicodedata.normalize("NFC", text)
