"""The types and options that describe a job's input. This module imports no reader."""

import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Protocol, runtime_checkable

from quillprint.corpus.documents import Corpus, Document
from quillprint.runtime.input_columns import ColumnRole, parse_columns
from quillprint.runtime.input_encoding import validate_encoding
from quillprint.runtime.option_models import Option


@runtime_checkable
class Frame(Protocol):
    """A data frame, from pandas or Polars."""

    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


type Source = (
    str | os.PathLike[str] | Frame | Document | Corpus | Mapping[str, Source] | Sequence[Source]
)

Metadata = Annotated[
    Source | None, Option("A table that gives each file's author.", role="input", metavar="TABLE")
]
Encoding = Annotated[
    str | None,
    Option(
        "The encoding of text files that are not Unicode, such as windows-1252.",
        parse=validate_encoding,
        default_text="detected",
        metavar="NAME",
        label="Text encoding",
    ),
]
Columns = Annotated[
    Mapping[ColumnRole, str] | None,
    Option(
        "The name of a table's column for a role: text, author, id, work or file.",
        parse=parse_columns,
        default_text="found by their usual names",
        flags=("--column",),
        metavar="ROLE=NAME",
        cli_type=list[str],
    ),
]
