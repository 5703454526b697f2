"""From an exception to one message on standard error and an exit status."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NoReturn

from quillprint.cli.streams import flush_or_discard_stdout
from quillprint.reports.option_names import using_option_formatter
from quillprint.runtime.errors import OptionError, QuillprintError
from quillprint.runtime.messages import OptionRef
lazy from quillprint.jobs.command_lines import format_option_ref
lazy from quillprint.reports.terminal import escape_control_characters
lazy from quillprint.runtime.option_models import OptionField


@contextmanager
def exit_on_error(fields: Mapping[str, OptionField]) -> Iterator[None]:
    """Exit with status 2 after an ``OptionError``, and 1 after any other expected error.

    Inside the block, option references are spelled as the flags and arguments of ``fields``.
    """

    def format_option(reference: OptionRef) -> str:
        return format_option_ref(fields, reference)

    try:
        with using_option_formatter(format_option):
            yield
    except QuillprintError as error:
        _exit(error.message.render(format_option), 2 if isinstance(error, OptionError) else 1)
    except OSError as error:
        flush_or_discard_stdout()
        prefix = f"{error.filename}: " if error.filename else ""
        _exit(
            f"{prefix}{error.strerror or error}. Check that the disk is writable and has free "
            "space, or set QUILLPRINT_CACHE to a directory on another."
        )
    except MemoryError:
        _exit(
            "There is not enough memory for this job. Give it less text, or close other programs."
        )


def _exit(message: str, status: int = 1) -> NoReturn:
    sys.stderr.write(f"Error: {escape_control_characters(message)}\n")
    sys.exit(status)
