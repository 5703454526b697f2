"""From a function of an options model to a job's public function."""

import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, replace
from functools import wraps
from typing import Any

from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import find_existing_path
from quillprint.runtime.input_columns import using_columns
from quillprint.runtime.input_encoding import using_encoding
from quillprint.runtime.option_models import OptionField, Options, get_option_fields
from quillprint.runtime.parallel import using_jobs
from quillprint.runtime.results import Result


class _NotRecordableError(Exception):
    """An argument exists only in memory, or holds a user's text."""


def job_function[**Parameters, Model: Options, Returned](
    model: Callable[Parameters, Model],
) -> Callable[[Callable[[Model], Returned]], Callable[Parameters, Returned]]:
    """Make ``function(options)`` take the fields of the options model ``model`` as its parameters.

    The new function validates its arguments, applies ``jobs``, ``encoding`` and ``columns``, and
    records the arguments in the signature of a ``Result``. Its docstring lists every parameter. The
    original function is its ``__wrapped__``.
    """
    fields = {field.name: field for field in get_option_fields(model)}
    signature = inspect.Signature([_build_parameter(field) for field in fields.values()])

    def decorate(function: Callable[[Model], Returned]) -> Callable[Parameters, Returned]:
        @wraps(function)
        def run_job(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
            if unknown := kwargs.keys() - fields.keys():
                raise OptionError(
                    f"There is no option {min(unknown)}. Choose from: {', '.join(fields)}."
                )
            arguments = signature.bind(*args, **kwargs).arguments
            options = model(*args, **kwargs)
            with (
                using_jobs(getattr(options, "jobs", None)),
                using_encoding(getattr(options, "encoding", None)),
                using_columns(getattr(options, "columns", None)),
            ):
                result = function(options)
            if not isinstance(result, Result):
                return result
            recorded = {
                name: _record_argument(fields[name], value)
                for name, value in arguments.items()
                if value is not None and fields[name].option.role != "execution"
            }
            return replace(result, signature=replace(result.signature, arguments=recorded))

        returned = function.__annotations__["return"]
        run_job.__signature__ = signature.replace(return_annotation=returned)  # type: ignore[attr-defined]

        def annotate(annotation_format: int) -> dict[str, Any]:
            if annotation_format != 1:  # ``annotationlib`` derives its other formats from VALUE
                raise NotImplementedError
            return {name: field.annotation for name, field in fields.items()} | {"return": returned}

        # A further decorator's ``wraps`` copies ``__annotate__``, and not ``__annotations__``.
        run_job.__annotate__ = annotate  # type: ignore[attr-defined]
        run_job.__doc__ = "\n".join(
            [inspect.getdoc(function) or "", "", "Args:", *map(_document_field, fields.values())]
        )
        return run_job

    return decorate


def _build_parameter(field: OptionField) -> inspect.Parameter:
    parameter = inspect.Parameter
    return parameter(
        field.name,
        parameter.POSITIONAL_OR_KEYWORD if field.is_positional else parameter.KEYWORD_ONLY,
        default=parameter.empty if field.default is MISSING else field.default,
        annotation=field.annotation,
    )


def _document_field(field: OptionField) -> str:
    default = f" Default: {field.option.default_text}." if field.option.default_text else ""
    return textwrap.fill(
        f"{field.name}: {field.option.help}{default}",
        width=96,
        initial_indent=" " * 4,
        subsequent_indent=" " * 8,
    )


def _record_argument(field: OptionField, value: Any) -> Any:
    """Return ``value`` as JSON data, or ``None`` if the run cannot be repeated from a record."""
    if field.option.role == "unrepeatable":
        return None
    try:
        return _to_json_value(value, paths_only=field.option.role == "input")
    except _NotRecordableError:
        return None


def _to_json_value(value: Any, paths_only: bool) -> Any:
    if isinstance(value, str | os.PathLike):
        if paths_only and not find_existing_path(value):
            raise _NotRecordableError
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _to_json_value(item, paths_only) for key, item in value.items()}
    if isinstance(value, list | tuple | range | set):
        return [_to_json_value(item, paths_only) for item in value]
    if paths_only or isinstance(value, Iterable) or not hasattr(value, "real"):
        raise _NotRecordableError
    return value
