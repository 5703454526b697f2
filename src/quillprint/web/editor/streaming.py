"""A long search as a response of JSON lines. The search stops when the browser disconnects."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable, Generator
from contextlib import closing, suppress
from typing import Any

from starlette.responses import StreamingResponse

from quillprint.reports.option_names import render_message
from quillprint.runtime.cache import clear_memory_caches
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import using_listener
from quillprint.web.job_pages import JobPage

type Event = dict[str, Any]

# One search at a time uses the language model, since each needs every core and much memory.
_model_lock = threading.Lock()
_LOCK_TIMEOUT_SECONDS = 0.2


class _StoppedError(Exception):
    """Raised inside the library, at its next progress report."""


class EventStream:
    """Runs ``events`` in a thread, and is the listener for its notices and progress.

    Args:
        events: The events of the search.
        page: The page whose labels the messages use.
        is_forgotten: Whether Forget was used. The search then stops, and clears the caches.
        uses_model: Whether the search must wait for any other that uses the language model.
    """

    def __init__(
        self,
        events: Generator[Event],
        page: JobPage,
        is_forgotten: Callable[[], bool],
        *,
        uses_model: bool,
    ) -> None:
        self._events, self._page, self._is_forgotten = events, page, is_forgotten
        self._lock = _model_lock if uses_model else threading.Lock()
        self._queue = asyncio.Queue[Event | None]()
        self._is_disconnected = False

    def build_response(self) -> StreamingResponse:
        return StreamingResponse(self._iterate_lines(), media_type="application/x-ndjson")

    def on_notice(self, notice: Notice) -> None:
        self.on_progress(render_message(notice), 0, 0)

    def on_progress(self, task: str, done: int, total: int) -> None:
        self._send_event({"progress": {"task": task, "done": done, "total": total}})

    async def _iterate_lines(self) -> AsyncIterator[str]:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._run_search, daemon=True).start()
        try:
            while event := await self._queue.get():
                yield json.dumps(event) + "\n"
        finally:
            self._is_disconnected = True

    def _send_event(self, event: Event) -> None:
        if self._is_disconnected or self._is_forgotten():
            raise _StoppedError
        self._enqueue(event)

    def _enqueue(self, event: Event | None) -> None:
        with suppress(RuntimeError):  # The loop is closed once the server has stopped.
            self._loop.call_soon_threadsafe(self._queue.put_nowait, event)

    def _run_search(self) -> None:
        try:
            with suppress(_StoppedError), using_listener(self), self._page.using_labels():
                while not self._lock.acquire(timeout=_LOCK_TIMEOUT_SECONDS):
                    self.on_progress("Waiting for another search to finish", 0, 0)
                try:
                    with closing(self._events):
                        for event in self._events:
                            self._send_event(event)
                finally:
                    self._lock.release()
        except Exception as exception:
            self._enqueue({"error": str(self._page.translate_error(exception))})
        finally:
            if self._is_forgotten():
                clear_memory_caches()
            self._enqueue(None)
