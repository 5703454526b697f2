"""The options that every rewriting job has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from quillprint.corpus.options import Columns, Encoding, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed
lazy from quillprint.rewriting.drafts import Draft
lazy from quillprint.rewriting.edits import Edit
lazy from quillprint.rewriting.writers.collection import DocumentCollection
lazy from quillprint.runtime.results import Result

type DraftSource = Source | DocumentCollection
type SavedEdits = Result | FilePath
type ReviewCallback = Callable[[Draft, Sequence[Edit]], Iterable[Edit]]

DraftArgument = Annotated[
    DraftSource,
    Option("The text to rewrite: a file, a folder or a table.", role="input", metavar="DRAFT"),
]


@dataclass(frozen=True, kw_only=True)
class RewriteOptions(Options):
    """How a draft is edited, reviewed and written. A job's model lists this base class first."""

    strength: Annotated[
        Literal["light", "normal", "strong"],
        Option(
            "How much to edit: light uses only rules, normal adds a language model, and strong "
            "tries more rewrites of each sentence.",
            metavar="S",
            label="How much to suggest",
        ),
    ] = "normal"
    keep: Annotated[
        Sequence[str],
        Option("Words or phrases to leave alone.", metavar="PHRASE", label="Words to leave alone"),
    ] = ()
    neural: Annotated[
        bool | None,
        Option(
            "Use the language models of the extra `neural`.",
            default_text="if installed",
            label="Suggest more, with language models",
        ),
    ] = None
    paraphrase: Annotated[
        str | None,
        Option(
            "The instruction model that rewrites sentences.",
            metavar="MODEL",
            default_text="HuggingFaceTB/SmolLM3-3B",
        ),
    ] = None
    server: Annotated[
        str | None,
        Option(
            "An OpenAI-compatible server that has the paraphrase model.",
            role="unrepeatable",
            metavar="URL",
        ),
    ] = None
    send_to: Annotated[
        str | None,
        Option(
            "Confirm that your sentences may go to these hosts, separated by commas.",
            role="unrepeatable",
            metavar="HOST,...",
        ),
    ] = None
    review: Annotated[
        ReviewCallback | None,
        Option(
            "A function of a draft and its edits that returns the edits to make.",
            role="unrepeatable",
            flags=(),
        ),
    ] = None
    replay: Annotated[
        SavedEdits | None,
        Option("Make the edits of an earlier result again.", role="input", metavar="FILE.json"),
    ] = None
    output: Annotated[
        FilePath | None,
        Option(
            "Write the rewritten draft here, in its own format.",
            role="execution",
            flags=("--output", "-o"),
            metavar="FILE",
            cli_type=Path,
        ),
    ] = None
    check: Annotated[bool, Option("Score the text before and after, for the report.")] = True
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    @property
    def runs_search(self) -> bool:
        """Whether the run searches for new edits."""
        return self.replay is None

    def check_combination(self) -> None:
        if not self.runs_search and (self.keep or self.paraphrase or self.neural):
            raise OptionError(
                t"{OptionRef('keep')}, {OptionRef('neural')} and {OptionRef('paraphrase')} apply "
                t"only to a search for new edits by the default method. Leave them out."
            )
        if self.server and not self.paraphrase:
            raise OptionError(
                t"{OptionRef('server')} needs the name of its model. Add {OptionRef('paraphrase')}."
            )
        if self.paraphrase and self.neural is False:
            raise OptionError(
                t"Paraphrases need the neural filters. Leave out {OptionRef('neural', False)}."
            )
