"""Errors as the browser shows them: a message, and the form field to show it beside."""

import logging
import traceback
from string.templatelib import Template

from quillprint.runtime.errors import QuillprintError

_logger = logging.getLogger("quillprint")


class RequestError(QuillprintError):
    """An error with an HTTP ``status``, and the name of the form ``field`` at fault, if any."""

    def __init__(self, message: str | Template, field: str = "", status: int = 400) -> None:
        super().__init__(message)
        self.field, self.status = field, status

    def to_dict(self) -> dict[str, str]:
        return {"message": str(self), "field": self.field}


def to_request_error(error: Exception) -> RequestError:
    """Return a copy of ``error`` that is safe to show and, having no traceback, to keep.

    An unexpected exception is logged by type and traceback only, as its message may quote a text.
    """
    if isinstance(error, RequestError):
        return RequestError(error.message, error.field, error.status)
    if isinstance(error, QuillprintError):
        return RequestError(error.message)
    if isinstance(error, MemoryError):
        return RequestError("This computer ran out of memory. Try again with fewer texts.")
    type_name = type(error).__name__
    _logger.error("%s in:\n%s", type_name, "".join(traceback.format_tb(error.__traceback__)))
    return RequestError(
        f"Quillprint had an internal error ({type_name}). Your texts are still here. "
        "To report it, copy the lines in the window where Quillprint was started.",
        status=500,
    )
