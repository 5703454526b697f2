"""The ``encoding`` option of the running job, which every reader of text files consults."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef

requested_encoding = ContextVar[str | None]("requested_encoding", default=None)


def validate_encoding(encoding: str) -> str:
    """Return ``encoding``, or raise ``OptionError`` unless it names a character encoding."""
    try:
        b"text".decode(encoding, "ignore")
    except LookupError, TypeError, ValueError:
        raise OptionError(
            t"{OptionRef('encoding')} is {encoding!r}. Give the name of an encoding, "
            t"such as windows-1252, mac-roman or shift-jis."
        ) from None
    return encoding


@contextmanager
def using_encoding(encoding: str | None) -> Iterator[None]:
    """Read files that are not Unicode as ``encoding``. ``None`` keeps the current setting."""
    value = requested_encoding.get() if encoding is None else validate_encoding(encoding)
    with requested_encoding.set(value):
        yield
