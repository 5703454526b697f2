"""The options of ``obfuscate``."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from quillprint.corpus.options import Source
from quillprint.rewriting.options import DraftArgument, RewriteOptions
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Option
lazy from quillprint.obfuscation.thesis.revisions import resolve_revision_model
lazy from quillprint.obfuscation.writer import Writer

DEFAULT_METHOD = "guided"

type WriterSource = Source | Writer


@dataclass(frozen=True)
class _Inputs:
    draft: DraftArgument
    _: KW_ONLY
    mine: Annotated[
        WriterSource,
        Option("What others could read under your name.", role="input", metavar="SOURCE"),
    ]
    others: Annotated[
        Source | None,
        Option(
            "Other likely writers.", role="input", metavar="SOURCE", default_text="ordinary prose"
        ),
    ] = None
    check_only: Annotated[bool, Option("Report on the draft, and make no edits.")] = False
    method: Annotated[
        str, Option("guided, or a baseline from Oele's thesis, such as nouns_verbs.", metavar="M")
    ] = DEFAULT_METHOD


@dataclass(frozen=True)
class ObfuscateOptions(RewriteOptions, _Inputs):
    """The parameters of ``obfuscate``."""

    @property
    def runs_search(self) -> bool:
        return super().runs_search and self.method == DEFAULT_METHOD and not self.check_only

    def check_combination(self) -> None:
        if self.method != DEFAULT_METHOD:
            try:
                resolve_revision_model(self.method)
            except OptionError as error:
                raise OptionError(t"{error} The default is {DEFAULT_METHOD}.") from error
        if self.check_only:
            conflicts = [
                *(OptionRef(name) for name in ("output", "replay") if getattr(self, name)),
                *[OptionRef("review")] * bool(self.review),
                *[OptionRef("method")] * (self.method != DEFAULT_METHOD),
                *[OptionRef("check", False)] * (not self.check),
            ]
            if conflicts:
                raise OptionError(
                    t"{OptionRef('check_only')} reports on the draft and makes no edits. Leave out "
                    t"either it or {conflicts[0]}."
                )
        super().check_combination()
