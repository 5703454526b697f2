"""Jobs run in their own threads, so that the server keeps responding."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Literal, NamedTuple

from quillprint.reports.option_names import render_message
from quillprint.runtime.cache import clear_memory_caches
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import using_listener
from quillprint.web.errors import RequestError
from quillprint.web.job_pages import JobOutput, JobRequest

# The library imports these on first use. They have circular imports, so two threads that import
# one concurrently could each get a partly initialized module.
_LAZY_LIBRARIES = (
    *("matplotlib.figure", "matplotlib.style", "scipy.cluster.hierarchy", "scipy.stats"),
    "sklearn.base",
)
_import_lock, _worker_pool_lock = threading.Lock(), threading.Lock()


class _CancelledError(Exception):
    """Raised inside the library, at its next progress report."""


class Progress(NamedTuple):
    task: str = "Working"
    done: int = 0
    total: int = 0


class JobRun:
    """One run of ``request``, and the listener for its notices and progress."""

    def __init__(self, request: JobRequest) -> None:
        self.id, self.request, self.page = secrets.token_hex(8), request, request.page
        self.start_time = time.strftime("%H:%M")
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.last_progress = Progress()
        self.last_notice = ""
        self.output: JobOutput | None = None
        self.error: RequestError | None = None
        self._state_lock, self._is_forgotten = threading.Lock(), False
        self.thread = threading.Thread(target=self._execute, daemon=True)

    @property
    def address(self) -> str:
        return f"{self.page.job.name}?run={self.id}"

    def cancel(self) -> None:
        with self._state_lock:
            if self.state == "running":
                self.state = "cancelled"

    def forget(self) -> None:
        """Cancel the run. It fills caches until it stops, so it then clears them."""
        self._is_forgotten = True
        self.cancel()

    def on_notice(self, notice: Notice) -> None:
        self.last_notice = render_message(notice)

    def on_progress(self, task: str, done: int, total: int) -> None:
        if self.state == "cancelled":
            raise _CancelledError
        self.last_progress = Progress(task, done, total) if done < total else Progress()

    def _execute(self) -> None:
        output = error = None
        try:
            preload_libraries()
            with suppress(_CancelledError), using_listener(self), self.page.using_labels():
                self.on_progress("", 0, 0)
                output = self.page.run(self.request)
        except Exception as exception:
            error = self.page.translate_error(exception)
        with self._state_lock:
            if self.state == "running":
                self.output, self.error = output, error
                self.state = "done" if output else "failed"
        if self._is_forgotten:
            clear_memory_caches()


@contextmanager
def claim_worker_pool() -> Iterator[int | None]:
    """Yield ``jobs`` for work that may start processes: all cores if the pool is free, else 1.

    joblib has a single process pool, and a cancelled job would shut it down for any other.
    """
    is_acquired = _worker_pool_lock.acquire(blocking=False)
    try:
        yield None if is_acquired else 1
    finally:
        if is_acquired:
            _worker_pool_lock.release()


def preload_libraries(*extra_modules: str) -> None:
    with _import_lock:
        for name in (*_LAZY_LIBRARIES, *extra_modules):
            import_module(name)
