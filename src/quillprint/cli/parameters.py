"""From the fields of an options model to a Typer command."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING
from inspect import Parameter, Signature
from typing import Annotated, Any

from typer import Argument, Option

from quillprint.cli.errors import exit_on_error
from quillprint.jobs.command_lines import get_argument_name, get_cli_type, get_flags, is_repeatable
from quillprint.runtime.option_models import OptionField

_METAVARS = {int: "N", float: "X"}


def build_command(
    fields: Iterable[OptionField], callback: Callable[[dict[str, Any]], None]
) -> Callable[..., None]:
    """Return a Typer command that passes ``callback`` the value or default of each field."""
    cli_fields = {field.name: field for field in fields if field.is_positional or get_flags(field)}

    def run_command(**values: Any) -> None:
        with exit_on_error(cli_fields):
            callback({name: _convert_value(cli_fields[name], values[name]) for name in cli_fields})

    parameters = [_build_parameter(field) for field in cli_fields.values()]
    run_command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command


def _convert_value(field: OptionField, value: Any) -> Any:
    if value is None or value == []:
        return field.default
    is_comma_list = field.is_sequence and not is_repeatable(field)
    return field.validate(value) if is_comma_list else value


def _build_parameter(field: OptionField) -> Parameter:
    cli_type, help_text = get_cli_type(field), _format_help(field)
    if field.is_positional:
        metavar = get_argument_name(field)
        declaration = Argument(metavar=metavar, help=help_text, show_default=False)
    else:
        metavar = field.option.metavar or _METAVARS.get(cli_type, field.name.upper())
        declaration = Option(*get_flags(field), metavar=metavar, help=help_text, show_default=False)
    is_required = field.default is MISSING
    return Parameter(
        field.name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if is_required else None,
        annotation=Annotated[cli_type if is_required else cli_type | None, declaration],
    )


def _format_help(field: OptionField) -> str:
    sentences = [field.option.help]
    choices = () if field.option.choices else field.get_choices()  # a registry is slow to import
    if not all(choice in field.option.help for choice in choices):
        sentences.append(f"One of: {', '.join(choices)}.")
    if field.is_positional and field.option.role == "input":
        sentences.append("A path, or - for standard input.")
    elif is_repeatable(field) and "," not in (field.option.metavar or ""):
        sentences.append("May be repeated.")
    if default := field.option.default_text or _format_default(field):
        sentences.append(f"[default: {default}]")
    return " ".join(sentences)


def _format_default(field: OptionField) -> str:
    if field.default is True:
        return get_flags(field)[0].split("/")[0].lstrip("-")
    if field.default is MISSING or field.default is None or field.default is False:
        return ""
    items = field.default if isinstance(field.default, tuple) else [field.default]
    return (", " if is_repeatable(field) else ",").join(map(str, items))
