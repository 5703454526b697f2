"""The standard streams: UTF-8 for files and pipes, and its own encoding for a terminal."""

import codecs
import io
import os
import sys

_ASCII_EQUIVALENTS = str.maketrans("─–—│┬└“”‘’×→↓␣\xa0", "---|+`\"\"''x>v_ ") | {ord("…"): "..."}


def configure_streams() -> None:
    """Set the encodings of stdout and stderr, so that no character makes a write fail."""
    codecs.register_error("ascii_fallback", _replace_with_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # To a Latin-1 terminal, some bytes of UTF-8 are control codes.
            is_piped = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_piped else None, errors="ascii_fallback")


def flush_or_discard_stdout() -> None:
    """Discard output that cannot be written, or Python would retry at exit and print an error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _replace_with_ascii(error: UnicodeError) -> tuple[str, int]:
    """Replace punctuation and box drawing by ASCII, and other characters by escapes."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    replacement = error.object[error.start : error.end].translate(_ASCII_EQUIVALENTS)
    return replacement.encode("ascii", "backslashreplace").decode(), error.end
