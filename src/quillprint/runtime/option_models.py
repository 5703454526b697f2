"""Options models: the one declaration of a job's parameters.

An options model is a frozen dataclass that derives from ``Options``, and whose fields are annotated
with an ``Option``. The library function's signature and docstring, the command's flags, the app's
form and the rules of ``rerun`` are all generated from it::

    @dataclass(frozen=True)
    class CountOptions(Options):
        source: Annotated[Source, Option("The texts.", role="input")]
        _: KW_ONLY
        top: Annotated[int, Option("How many words to list.", minimum=1)] = 10

``--help`` imports the models, so their modules import numerical libraries lazily or not at all.
"""

import dataclasses
import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import MISSING, dataclass
from functools import cache
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

lazy from msgspec import Meta, ValidationError, convert

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef

type Role = Literal["setting", "input", "execution", "unrepeatable"]

_TYPE_DESCRIPTIONS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclass(frozen=True)
class Option:
    """The help, constraints and spellings of one parameter.

    Attributes:
        help: One or two sentences that suit every interface.
        role: How a result's signature records the value. A ``setting`` is recorded as it is. An
            ``input`` takes paths or texts, and only paths are recorded. An ``execution`` option,
            such as an output path, is not recorded. An ``unrepeatable`` one reaches a server or the
            terminal. ``rerun`` refuses a result that has either of the last two.
        minimum: The lowest valid number.
        maximum: The highest valid number.
        choices: Returns the valid names, where they come from a registry and not a ``Literal``.
        parse: Validates and normalizes a value, in place of the check of its type.
        default_text: What the default means, where it is ``None`` or empty.
        flags: The command line's spellings, if not ``--name``; empty for a library-only option.
        metavar: The name of the value in the command's help.
        cli_type: The type that the command line passes, if not the annotated one.
        label: The title of the control in the app. An option without one has no control.
    """

    help: str
    _: dataclasses.KW_ONLY
    role: Role = "setting"
    minimum: float | None = None
    maximum: float | None = None
    choices: Callable[[], Collection[str]] | None = None
    parse: Callable[[Any], Any] | None = None
    default_text: str | None = None
    flags: tuple[str, ...] | None = None
    metavar: str | None = None
    cli_type: Any = None
    label: str | None = None


@dataclass(frozen=True)
class OptionField:
    """A field of an options model. ``default`` is ``dataclasses.MISSING`` if it is required."""

    name: str
    annotation: Any
    default: Any
    is_positional: bool
    option: Option

    @property
    def is_sequence(self) -> bool:
        """Whether the field is a ``Sequence``, for which a single value may be given too."""
        return get_origin(_remove_none(self.annotation)) is Sequence

    @property
    def item_type(self) -> Any:
        """The type of the value, or of each item of a sequence, without ``None``."""
        value_type = _remove_none(self.annotation)
        return get_args(value_type)[0] if self.is_sequence else value_type

    def get_choices(self) -> tuple[str, ...]:
        """Return the valid names, or nothing if the option is not a choice."""
        if self.option.choices:
            return tuple(self.option.choices())
        return get_args(self.item_type) if get_origin(self.item_type) is Literal else ()

    def validate(self, value: Any, *, from_text: bool = False) -> Any:
        """Return ``value`` as a plain Python value, or the default if it is ``None``.

        Args:
            value: The value that the user gave.
            from_text: Whether to parse numbers and booleans from strings, as a form sends them.

        Raises:
            OptionError: If the value violates the type or a constraint.
        """
        if value is None:
            if self.default is MISSING:
                raise OptionError(t"{OptionRef(self.name)} is required. {self.option.help}")
            return self.default
        if self.option.parse:
            return self.option.parse(value)
        if self.option.role == "input":
            return value
        if not self.is_sequence:
            return self._validate_item(value, from_text)
        items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        return tuple(self._validate_item(item, from_text) for item in items)

    def _validate_item(self, value: Any, from_text: bool) -> Any:
        if hasattr(value, "dtype") and not value.shape:  # a NumPy scalar
            value = value.item()
        if choices := self.get_choices():
            if not isinstance(value, Hashable) or value not in choices:
                raise OptionError(
                    t"{OptionRef(self.name)} is {value!r}. Choose from: {', '.join(choices)}."
                )
            return value
        if self.item_type not in _TYPE_DESCRIPTIONS:
            return value
        maximum = self.option.maximum
        if self.item_type is float and maximum is None:
            maximum = sys.float_info.max  # JSON has no infinity or NaN
        constrained: Any = Annotated[self.item_type, Meta(ge=self.option.minimum, le=maximum)]
        try:
            return convert(value, constrained, strict=not (from_text or self.item_type is bool))
        except ValidationError:
            ending = ", or leave it out" if self.default is None else ""
            raise OptionError(
                t"{OptionRef(self.name)} is {value!r}. Give {self._describe_constraint()}{ending}."
            ) from None

    def _describe_constraint(self) -> str:
        description = _TYPE_DESCRIPTIONS[self.item_type]
        if self.option.minimum is None and self.option.maximum is None:
            return description
        if self.option.minimum is None:
            return f"{description}, {self.option.maximum:,} or less"
        if self.option.maximum is None:
            return f"{description}, {self.option.minimum:,} or more"
        return f"{description} from {self.option.minimum:,} to {self.option.maximum:,}"


@dataclass(frozen=True)
class Options:
    """The base of every options model. Creating an instance validates its fields."""

    def __post_init__(self) -> None:
        for field in get_option_fields(type(self)):  # type: ignore[arg-type]
            object.__setattr__(self, field.name, field.validate(getattr(self, field.name)))
        self.check_combination()

    def check_combination(self) -> None:
        """Raise ``OptionError`` if options that are valid alone conflict with each other."""


@cache
def get_option_fields(model: Any) -> tuple[OptionField, ...]:
    """Return the fields of the options model ``model``, the positional ones first."""
    fields = [
        OptionField(field.name, annotation, field.default, not field.kw_only, option)
        for field in dataclasses.fields(model)
        for annotation, option in [get_args(field.type)]
    ]
    return tuple(sorted(fields, key=lambda field: not field.is_positional))


def _remove_none(annotation: Any) -> Any:
    if get_origin(annotation) is not Union:
        return annotation
    return Union[*(member for member in get_args(annotation) if member is not NoneType)]


Seed = Annotated[int, Option("The same seed gives the same result.", role="execution", minimum=0)]
Jobs = Annotated[
    int | None, Option("How many cores to use.", role="execution", minimum=1, default_text="all")
]
