"""How options are spelled on a command line. The app uses this to show its equivalent command."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_origin

from quillprint.jobs.table import Job
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import OptionField


def get_cli_type(field: OptionField) -> Any:
    """Return the type that the command line parses. A ``list`` is a repeatable parameter."""
    if field.option.cli_type:
        return field.option.cli_type
    item_type = field.item_type if field.item_type in (bool, int, float, Path) else str
    if field.option.role == "input":
        item_type = Path
    return list[item_type] if field.is_sequence else item_type  # type: ignore[valid-type]


def is_repeatable(field: OptionField) -> bool:
    return get_origin(get_cli_type(field)) is list


def get_flags(field: OptionField) -> tuple[str, ...]:
    """Return the field's flags. A switch that can be on by default is ``--name/--no-name``."""
    if field.option.flags is not None:
        return field.option.flags
    name = field.name.replace("_", "-")
    is_negatable = field.item_type is bool and (field.default is True or field.option.default_text)
    return (f"--{name}/--no-{name}" if is_negatable else f"--{name}",)


def get_argument_name(field: OptionField) -> str:
    """Return the name of a positional field in the usage line."""
    return (field.option.metavar or field.name.upper()).removesuffix("...")


def format_option_ref(fields: Mapping[str, OptionField], reference: OptionRef) -> str:
    """Spell ``reference`` as the flag or argument of the command that has ``fields``."""
    if (field := fields.get(reference.name)) is None:  # an option of another command
        flag = f"--{reference.name.replace('_', '-')}"
        return flag if reference.value in (None, True) else f"{flag} {reference.value}"
    if field.is_positional:
        return get_argument_name(field)
    if not get_flags(field):
        return f"{reference} (in Python)"
    words = [] if reference.value is None else _format_field(field, reference.value)
    return shlex.join(words) or get_flags(field)[0].split("/")[0]


def format_command(job: Job, arguments: Mapping[str, Any]) -> str:
    """Return the shell command that calls ``job`` with ``arguments``, whose inputs are paths."""
    words = ["quillprint", *job.name.split()]
    for name, field in job.load_fields().items():
        if arguments.get(name) is not None:
            words += _format_field(field, arguments[name])
    return shlex.join(words)


def _format_field(field: OptionField, value: Any) -> list[str]:
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    items = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if field.is_positional:
        return items
    flag, *negative_flag = get_flags(field)[0].split("/")
    if isinstance(value, bool):
        return [flag] if value else negative_flag
    if is_repeatable(field):
        return [word for item in items for word in (flag, item)]
    return [flag, ",".join(items)]
