"""Reading the edits of an earlier result."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.files import read_file_bytes
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit
from quillprint.runtime.errors import InputError
from quillprint.runtime.files import FilePath
from quillprint.runtime.results import Result


def load_saved_edits(source: Result | FilePath, drafts: Sequence[Draft]) -> list[tuple[Edit, ...]]:
    """Return each draft's edits from an earlier result or its JSON file.

    Raises:
        InputError: If ``source`` holds no edits, or was made for other texts than ``drafts``.
    """
    name = "The earlier result" if isinstance(source, Result) else os.fspath(source)
    try:
        data = source.to_dict() if isinstance(source, Result) else json.loads(read_file_bytes(name))
        results = data["results"]
        originals = [result["original"] for result in results]
        edits = [
            tuple(_parse_edit(fields, result["original"]) for fields in result["edits"])
            for result in results
        ]
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(
            f"{name} holds no edits. Give saved edits, or the JSON of a rewrite."
        ) from error
    if originals != [draft.text for draft in drafts]:
        raise InputError(
            f"{name} was made for another text, or the draft has changed since. Edit it again."
        )
    return edits


def _parse_edit(fields: Mapping[str, Any], original: str) -> Edit:
    start, end, new = fields["start"], fields["end"], fields["new"]
    if not (isinstance(start, int) and isinstance(end, int) and isinstance(new, str)):
        raise TypeError("start and end must be integers, and new a string")
    kind, reason = str(fields["kind"]), str(fields.get("reason", ""))
    return Edit(start, end, new, kind, original[start:end], reason)
