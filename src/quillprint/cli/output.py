"""Results go to standard output; notices and progress go to standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from rich.console import Console, RenderableType
from rich.progress import Progress, TaskID

from quillprint.cli.streams import flush_or_discard_stdout
from quillprint.reports.terminal import escape_control_characters, render_line
from quillprint.runtime.errors import OutputError
from quillprint.runtime.progress import using_listener
from quillprint.runtime.results import Result

_PROGRESS_DELAY_SECONDS = 0.5


class _StderrListener:
    """Prints each distinct notice once, and a progress bar for each slow task."""

    def __init__(self) -> None:
        self.bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._task_ids: dict[str, TaskID] = {}
        self._printed_notices: set[str] = set()
        self._start_time = time.monotonic()

    def on_notice(self, message: str) -> None:
        if message not in self._printed_notices:
            self._printed_notices.add(message)
            self.bars.console.print(render_line(message, "dim"), soft_wrap=True)

    def confirm(self) -> bool:
        """Ask whether to go on, unless there is no terminal to answer from."""
        if not (sys.stdin and sys.stdin.isatty() and self.bars.console.is_terminal):
            return True
        if self.bars.live.is_started:
            self.bars.stop()
        self.bars.console.print(render_line("Continue? [Y/n] "), end="")
        answer = sys.stdin.readline()
        return bool(answer) and answer.strip().lower() in ("", "y", "yes")

    def on_progress(self, task: str, done: int, total: int) -> None:
        if not self.bars.console.is_terminal:
            return
        if task not in self._task_ids:
            self._task_ids[task] = self.bars.add_task(task)
        self.bars.update(self._task_ids[task], completed=done, total=total, visible=done < total)
        if time.monotonic() - self._start_time > _PROGRESS_DELAY_SECONDS:
            self.bars.start()


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the library's notices and progress while the block runs."""
    listener = _StderrListener()
    try:
        with using_listener(listener):
            yield
    finally:
        if listener.bars.live.is_started:
            listener.bars.stop()


def print_json(result: Result) -> None:
    with _handling_write_errors():
        sys.stdout.writelines(chain(result.iter_json(), "\n"))


def print_content(content: RenderableType) -> None:
    """Print to stdout. A plain string is not wrapped, and is escaped only for a terminal."""
    with _handling_write_errors():
        if isinstance(content, str):
            text = escape_control_characters(content) if sys.stdout.isatty() else content
            sys.stdout.write(f"{text}\n")
        else:
            Console(highlight=False).print(content, crop=False)


@contextmanager
def _handling_write_errors() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        flush_or_discard_stdout()
        if isinstance(error, BrokenPipeError):
            raise SystemExit(1) from None
        raise OutputError(
            f"Cannot print the result: {error.strerror}. Redirect it elsewhere, or free some space."
        ) from error
