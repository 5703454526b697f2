"""The one family of exceptions. A message names the input, the problem and the remedy."""

from string.templatelib import Template

from quillprint.runtime.messages import Message


class QuillprintError(Exception):
    """Any failure that the user can correct.

    Args:
        message: A string, or a template string that names options through ``OptionRef``.
    """

    def __init__(self, message: str | Template) -> None:
        self.message = Message(message)
        super().__init__(self.message)


class InputError(QuillprintError, ValueError):
    """A text, file or table is not valid input for the job."""


class OptionError(QuillprintError, ValueError):
    """An option is unknown, out of range, or in conflict with another."""


class ModelFileError(InputError):
    """A file is not a complete saved model of the requested kind."""


class OutputError(QuillprintError):
    """A result cannot be written to the requested path."""


class DownloadError(QuillprintError):
    """A model could not be downloaded or removed."""


class ClusterError(QuillprintError):
    """A Dask cluster is unreachable, or failed to run a task."""
