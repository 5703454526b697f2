"""Repeat a run from its JSON result, and report what has changed since.

A saved result may come from anyone, so repeating it must neither write a file nor reach a server.
Only the options whose role is ``setting`` or ``input`` are therefore restored.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, replace
from pathlib import Path
from typing import Any

from quillprint.corpus.decoding import decode_text
from quillprint.corpus.documents import UnreadableError, format_names
from quillprint.jobs.table import JOBS, Job
from quillprint.runtime.errors import InputError
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.option_models import OptionField
from quillprint.runtime.results import Result

_RELATIVE_TOLERANCE = 1e-4  # the last digits vary with the processor and the thread count
# These fields explain a finding in prose, which a later version may reword.
_PROSE_FIELDS = frozenset({"explanation", "reason", "reasons", "summary"})


@dataclass(frozen=True)
class SavedRun:
    """The JSON ``data`` of a result of ``job``. ``origin`` names it in messages."""

    job: Job
    data: Mapping[str, Any]
    origin: str

    def restore_arguments(self) -> dict[str, Any]:
        """Return the keyword arguments that repeat the run, with each input as a ``Path``."""
        fields, signature = self.job.load_fields(), self.data["signature"]
        seed = {} if signature["seed"] is None else {"seed": signature["seed"]}
        names = signature["arguments"].keys() | seed.keys()
        required_names = {name for name, field in fields.items() if field.default is MISSING}
        if not required_names <= names <= fields.keys():
            raise _build_format_error(self.origin)
        return {
            name: self._restore_value(fields[name], value)
            for name, value in signature["arguments"].items()
        } | seed

    def add_comparison(self, result: Result) -> Result:
        """Return ``result`` with notices that say how it and its inputs differ from this run's."""
        notices = (*result.notices, *_compare_results(self.data, result.to_dict()))
        return replace(result, notices=notices)

    def _restore_value(self, field: OptionField, value: Any) -> Any:
        if value is None or field.option.role not in ("setting", "input"):
            raise InputError(
                t"The run in {self.origin} cannot be repeated from the file alone: its "
                t"{OptionRef(field.name)} came from standard input, memory, the terminal or a "
                t"server. Run the first command again."
            )
        return self._restore_paths(field.name, value) if field.option.role == "input" else value

    def _restore_paths(self, name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._restore_paths(name, item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._restore_paths(name, item) for item in value]
        if not isinstance(value, str):
            raise _build_format_error(self.origin)
        if not Path(value).expanduser().exists():
            raise InputError(
                f"The input {value} ({name}) is gone. Put it back, or work in the directory where "
                f"{self.origin} was made."
            )
        return Path(value)


def rerun(result: FilePath | Result, *, jobs: int | None = None) -> Result:
    """Run a job again, on its input files as they are now.

    The last notices name each input that has changed, and say whether the result has.

    Args:
        result: A job's result, or the path of its JSON.
        jobs: How many cores to use. Default: all.
    """
    saved_run = load_run(result)
    arguments = saved_run.restore_arguments()
    if "jobs" in saved_run.job.load_fields():
        arguments["jobs"] = jobs
    return saved_run.add_comparison(saved_run.job.load_function()(**arguments))


def load_run(result: FilePath | Result) -> SavedRun:
    """Return the run that gave ``result``, which is a result or the path of its JSON."""
    origin = "this result" if isinstance(result, Result) else str(result)
    data = result.to_dict() if isinstance(result, Result) else _read_result(Path(result))
    job = JOBS.get(data["signature"]["job"])
    if job is None or job.group == "train":
        raise InputError(f"There is nothing to repeat in {origin}. Give the result of a job.")
    return SavedRun(job, data, origin)


def _read_result(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(decode_text(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError, UnreadableError) as error:
        raise _build_format_error(path) from error
    match data:
        case {
            "signature": {
                "job": str(),
                "seed": int() | None,
                "version": str(),
                "inputs": dict(inputs),
                "arguments": dict(),
            }
        } if all(isinstance(fingerprint, dict) for fingerprint in inputs.values()):
            return dict(data)
    raise _build_format_error(path)


def _build_format_error(origin: FilePath) -> InputError:
    return InputError(f"{origin} is no Quillprint result. Give the complete JSON of a result.")


def _compare_results(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Notice]:
    old_inputs, new_inputs = old["signature"]["inputs"], new["signature"]["inputs"]
    changes = [
        Notice(
            "input_changed",
            f"The input {fingerprint['name']} ({role}) has changed"
            f"{_describe_changes(old_inputs.get(role, {}), fingerprint)}.",
        )
        for role, fingerprint in new_inputs.items()
        if old_inputs.get(role, {}).get("sha256") != fingerprint["sha256"]
    ]
    yield from changes or [Notice("inputs_unchanged", "Every input is as it was.")]
    old_version, new_version = old["signature"]["version"], new["signature"]["version"]
    if old_version != new_version:
        yield Notice(
            "version_changed",
            f"The first run used Quillprint {old_version}, and this one {new_version}.",
        )
    if _is_close({key: old[key] for key in old.keys() - {"signature", "notices"}}, dict(new)):
        yield Notice("result_unchanged", "The result is the same.")
    else:
        yield Notice("result_changed", "The result differs from the first run's.")


def _describe_changes(old_input: Mapping[str, Any], new_input: Mapping[str, Any]) -> str:
    """List the documents that differ, if both fingerprints have a hash of each document."""
    old, new = old_input.get("documents"), new_input.get("documents")
    if not isinstance(old, dict) or not isinstance(new, dict):
        return ""
    changes = {
        "edited or relabelled": [name for name in new if name in old and old[name] != new[name]],
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
    }
    text = "; ".join(f"{format_names(names)} {kind}" for kind, names in changes.items() if names)
    return text and f": {text}"


def _is_close(old: Any, new: Any) -> bool:
    """Return whether two JSON values are equal, with a tolerance for floats.

    Prose fields are ignored. So is a field that only ``new`` has: a later version may report more.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        return all(
            key in new and _is_close(value, new[key])
            for key, value in old.items()
            if not (key in _PROSE_FIELDS and _is_prose(value))
        )
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_close, old, new, strict=True))
    if isinstance(old, float) and isinstance(new, float):
        return abs(old - new) <= _RELATIVE_TOLERANCE * max(1, abs(old))
    return bool(old == new)


def _is_prose(value: Any) -> bool:
    """A table may have a row that is named like a prose field, such as the word "reason"."""
    return all(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
