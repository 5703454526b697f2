"""The options of ``restyle``."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from quillprint.corpus.options import Metadata, Source
from quillprint.rewriting.options import DraftArgument, RewriteOptions
from quillprint.runtime.option_models import Option
lazy from quillprint.restyling.target_author import TargetAuthor

type TargetSource = Source | TargetAuthor


@dataclass(frozen=True)
class _Inputs:
    draft: DraftArgument
    _: KW_ONLY
    like: Annotated[
        TargetSource, Option("Texts in the style to adopt.", role="input", metavar="SOURCE")
    ]
    author: Annotated[
        str | None,
        Option(
            "The author to adopt, if those texts have several. The others are the contrast.",
            metavar="A",
            label="Author",
        ),
    ] = None
    metadata: Metadata = None


@dataclass(frozen=True)
class RestyleOptions(RewriteOptions, _Inputs):
    """The parameters of ``restyle``."""
