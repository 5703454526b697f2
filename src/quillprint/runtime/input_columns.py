"""The ``columns`` option of the running job, which every reader of tables consults."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef

ColumnRole = Literal["text", "author", "id", "work", "file"]


@dataclass(frozen=True)
class ColumnRequest:
    """The column ``names`` by role, and the roles whose column some table has had."""

    names: Mapping[str, str]
    found_roles: set[str] = field(default_factory=set)


requested_columns = ContextVar[ColumnRequest | None]("requested_columns", default=None)


def parse_columns(value: Any) -> dict[str, str]:
    """Return column names by role, from a mapping or from strings such as ``text=speech``."""
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        pairs = [str(item).partition("=")[::2] for item in items]
    for role, name in pairs:
        if role not in get_args(ColumnRole) or name is None or not str(name).strip():
            raise OptionError(
                t"{OptionRef('columns')} gives {name!r} for {role!r}. Give a column's name for any "
                t"of these roles: {', '.join(get_args(ColumnRole))}."
            )
    return {role: str(name) for role, name in pairs}


@contextmanager
def using_columns(columns: Any) -> Iterator[None]:
    """Prefer ``columns`` to the usual names in tables. ``None`` keeps the current setting.

    Raises:
        OptionError: After the block, if no table had one of them. One table may lack a column, as
            the questioned texts lack the author's.
    """
    if not columns:
        yield
        return
    request = ColumnRequest(parse_columns(columns))
    with requested_columns.set(request):
        yield
    for role, name in request.names.items():
        if role not in request.found_roles:
            raise OptionError(
                t"{OptionRef('columns')} names {name!r} as the {role} column, but no table that "
                t"was read has it. Check the spelling."
            )
