"""Notices and progress events for the current interface. Without a listener they are dropped."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from quillprint.runtime.messages import Notice


class Listener(Protocol):
    """An interface that shows notices and progress."""

    def on_notice(self, notice: Notice, /) -> None: ...

    def on_progress(self, task: str, completed_count: int, total: int, /) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def using_listener(listener: Listener | None) -> Iterator[None]:
    """Send notices and progress to ``listener`` inside the block; ``None`` silences them."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def emit_notice(notice: Notice, /) -> None:
    """Send ``notice`` to the listener now. One that affects a result belongs in it too."""
    if listener := _listener.get():
        listener.on_notice(notice)


def request_confirmation(notice: Notice, /) -> bool:
    """Show ``notice``, and return whether to go on. A listener's ``confirm()`` may ask the user."""
    emit_notice(notice)
    confirm = getattr(_listener.get(), "confirm", None)
    return confirm is None or bool(confirm())


def track_progress[Item](items: Iterable[Item], task: str, total: int) -> Generator[Item]:
    """Yield ``items``, and report the progress of ``task`` out of ``total`` items."""
    listener = _listener.get()
    if listener is None:
        yield from items
        return
    listener.on_progress(task, 0, total)
    for completed_count, item in enumerate(items, start=1):
        yield item
        listener.on_progress(task, completed_count, total)
