"""The spelling of option references in the interface that is currently rendering."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from quillprint.runtime.messages import Message, OptionRef

type OptionFormatter = Callable[[OptionRef], str]

_formatter: ContextVar[OptionFormatter] = ContextVar("option_formatter", default=str)


@contextmanager
def using_option_formatter(formatter: OptionFormatter) -> Iterator[None]:
    """Spell option references with ``formatter`` in everything rendered inside the block."""
    with _formatter.set(formatter):
        yield


def render_message(text: str) -> str:
    """Return ``text`` with its option references, if any, spelled for the current interface."""
    return text.render(_formatter.get()) if isinstance(text, Message) else text
