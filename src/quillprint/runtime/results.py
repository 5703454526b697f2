"""The base class of results, its signature, and JSON serialization."""

import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

from quillprint.runtime.messages import Notice
from quillprint.runtime.presentation import Presentable, ReportBackend
from quillprint.runtime.report_backend import get_report_backend
from quillprint.runtime.tables import Row, RowLabel
from quillprint.runtime.version import VERSION

_JSON_CHUNK_SIZE = 32


class InputFingerprint(dict[str, Any]):
    """An entry of ``Signature.inputs``. Its attributes are not part of its JSON.

    Attributes:
        row_labels: Each document's label in a pandas index, by id.
        paths: The files and directories that were read.
    """

    row_labels: Mapping[str, RowLabel]
    paths: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Signature:
    """The record of a run, from which ``rerun`` repeats it.

    Attributes:
        version: Quillprint's version.
        job: The name of the job's command.
        settings: The effective settings, defaults included.
        seed: The random seed, if the job uses one.
        inputs: The name and SHA-256 of each input, by role.
        arguments: The call's arguments; ``None`` for one that is neither a path nor a plain value.
    """

    version: str = VERSION
    job: str
    settings: Mapping[str, Any]
    seed: int | None
    inputs: Mapping[str, Mapping[str, Any]]
    arguments: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def list_input_paths(self) -> list[str]:
        """Return the absolute paths that the job read, as far as this process knows them."""
        return [path for source in self.inputs.values() for path in getattr(source, "paths", ())]


@dataclass(frozen=True, kw_only=True)
class Result(Presentable):
    """The immutable result of a job. Its JSON keys are its field names.

    Attributes:
        signature: The record of the run.
        notices: Remarks on the inputs and on the reliability of the result.
    """

    signature: Signature
    notices: tuple[Notice, ...] = ()

    def iter_json(self) -> Iterator[str]:
        """Yield the JSON in chunks, since it can contain the whole text of a large corpus."""
        encode = json.JSONEncoder(
            default=_to_serializable, allow_nan=False, check_circular=False
        ).encode
        for index, (name, value) in enumerate(_to_serializable(self).items()):
            yield f'{", " if index else "{"}"{name}": '
            has_items = isinstance(value, tuple) or getattr(value, "ndim", 0) > 0
            if not has_items or not len(value):
                yield encode(value)
                continue
            for start in range(0, len(value), _JSON_CHUNK_SIZE):
                chunk = encode(value[start : start + _JSON_CHUNK_SIZE])
                yield (", " if start else "[") + chunk[1:-1]
            yield "]"
        yield "}"

    def to_json(self) -> str:
        """Return the result as JSON, exactly as the command line prints it."""
        return "".join(self.iter_json())

    def to_dict(self) -> dict[str, Any]:
        """Return the result's JSON as dictionaries and lists."""
        return dict(json.loads(self.to_json()))

    def describe_methods(self) -> str:
        """Return the report's methods paragraph and references, as plain text for a publication."""
        return cast(ReportBackend, get_report_backend()).describe_methods(self)

    def _find_row_labels(self, rows: Sequence[Row]) -> Sequence[RowLabel | None]:
        inputs = self.signature.inputs
        source = inputs.get("questioned") or next(iter(inputs.values()), None)
        labels = getattr(source, "row_labels", {})
        return [labels.get(row.get("id")) for row in rows]


def _to_serializable(value: Any) -> Any:
    """Convert the top level of a dataclass, mapping, array or set for the JSON encoder."""
    if names := _get_field_names(value.__class__):
        return {name: getattr(value, name) for name in names}
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


@cache
def _get_field_names(value_type: Any) -> list[str]:
    fields = dataclasses.fields(value_type) if dataclasses.is_dataclass(value_type) else ()
    return [value_field.name for value_field in fields]
