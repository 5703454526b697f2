"""Messages that refer to options without knowing which interface will show them.

A message is built from a template string. An ``OptionRef`` in it is spelled by each interface in
its own terms: as a keyword by the library, a flag by the command line and a label by the app::

    Notice("blended_authors", t"This blends {count:,} authors. Set {OptionRef('author')}.")
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string.templatelib import Template, convert
from typing import Any, Self


@dataclass(frozen=True)
class OptionRef:
    """A reference to the option ``name``, and to one ``value`` of it unless that is ``None``."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"`{self.name}={self.value!r}`"


class Message(str):
    """A string in the library's wording, which keeps its ``parts`` for the other interfaces.

    Args:
        text: A string or a template string. An interpolated message or error keeps its references.
    """

    parts: tuple[str | OptionRef, ...]

    def __new__(cls, text: str | Template) -> Self:
        return cls._from_parts(tuple(_split_into_parts(text)))

    @classmethod
    def _from_parts(cls, parts: tuple[str | OptionRef, ...]) -> Self:
        message = str.__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_parts, (self.parts,), vars(self)

    def render(self, format_option: Callable[[OptionRef], str]) -> str:
        """Return the text with each option reference spelled by ``format_option``."""
        return "".join(
            format_option(part) if isinstance(part, OptionRef) else part for part in self.parts
        )


class Notice(Message):
    """A remark on a job's input or result. Programs test its ``code``, and never its wording.

    Args:
        code: A stable snake_case identifier of the kind of notice.
        text: A string or a template string.
    """

    code: str

    def __new__(cls, code: str, text: str | Template) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice


def _split_into_parts(value: object) -> Iterator[str | OptionRef]:
    match value:
        case Template():
            for item in value:
                if isinstance(item, str):
                    yield item
                elif item.conversion or item.format_spec:
                    yield format(convert(item.value, item.conversion), item.format_spec)
                else:
                    yield from _split_into_parts(item.value)
        case Message():
            yield from value.parts
        case Exception(message=Message() as message):  # type: ignore[misc]
            yield from message.parts
        case OptionRef():
            yield value
        case _:
            yield str(value)
