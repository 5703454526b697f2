"""The options of ``verify``."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed
from quillprint.scoring.registry import VerificationMethod, get_scorers


@dataclass(frozen=True)
class VerifyOptions(Options):
    """The parameters of ``verify``."""

    known: Annotated[Source, Option("The one author's texts.", role="input")]
    questioned: Annotated[
        Source, Option("The texts in question.", role="input", cli_type=list[Path])
    ]
    _: KW_ONLY
    others: Annotated[
        Source | None,
        Option("Texts of the same kind, by other writers.", role="input", metavar="SOURCE"),
    ] = None
    author: Annotated[
        str | None,
        Option(
            "One of the known texts' authors. Unless others are given, the rest are the others.",
            parse=str,
            metavar="NAME",
        ),
    ] = None
    method: Annotated[
        VerificationMethod,
        Option(
            f"The pair scorer: {', '.join(get_scorers('pair_scorer'))}.",
            choices=partial(get_scorers, "pair_scorer"),
            metavar="M",
        ),
    ] = "correlation"
    language: Annotated[str, Option("The language code for lambdag's tagger.", metavar="CODE")] = (
        "en"
    )
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        if self.others is None and self.author is None:
            raise OptionError(
                t"Verification needs other writers' texts to compare with. Give them with "
                t"{OptionRef('others')}, or pick one of the known texts' authors with "
                t"{OptionRef('author')}."
            )
