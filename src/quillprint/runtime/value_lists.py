"""Parsing of value lists and ranges, such as ``100,200,500`` and ``100-1000``."""

import re
from collections.abc import Iterable
from typing import Any

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef

_DEFAULT_STEPS = {"mfw": 100, "culling": 20}  # as in stylo
_RANGE = re.compile(r"(\d+)\s*[-–]\s*(\d+)(?:\s*:\s*(\d+))?")
_MAX_RANGE_STEPS = 1000


def parse_value_range(name: str, specification: Any) -> list[Any]:
    """Return the distinct numbers that ``specification`` gives for the option ``name``, in order.

    A range includes both ends, and ``100-1000:50`` has a step of 50.
    """
    values = [
        value for item in parse_value_list(specification) for value in _parse_numbers(name, item)
    ]
    if not values:
        raise OptionError(t"{OptionRef(name)} is empty. Give one or more values, or leave it out.")
    return list(dict.fromkeys(values))


def parse_value_list(specification: Any) -> list[Any]:
    """Flatten a value, an iterable or a comma-separated string into a list."""
    if isinstance(specification, str):
        return [item.strip() for item in specification.split(",") if item.strip()]
    if isinstance(specification, Iterable):
        return [value for item in specification for value in parse_value_list(item)]
    return [specification.item() if hasattr(specification, "item") else specification]


def _parse_numbers(name: str, item: Any) -> list[Any]:
    if not isinstance(item, str):
        return [item]
    if not (match := _RANGE.fullmatch(item)):
        try:
            return [int(item) if item.isdigit() else float(item)]
        except ValueError:
            raise OptionError(
                t"{OptionRef(name)} is {item!r}. Give a number, a list such as 100,200, or a "
                t"range such as 100-1000 or 100-1000:50."
            ) from None
    first, last, step = int(match[1]), int(match[2]), int(match[3] or _DEFAULT_STEPS.get(name, 1))
    if not step or not 0 <= (last - first) // step < _MAX_RANGE_STEPS:
        raise OptionError(
            t"{OptionRef(name)} is {item}. A range runs upwards, in at most "
            t"{_MAX_RANGE_STEPS:,} steps."
        )
    return [*range(first, last, step), last]
