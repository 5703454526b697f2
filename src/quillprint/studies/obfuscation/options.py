"""The options of ``study_obfuscation``."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed
from quillprint.runtime.value_lists import parse_value_list
lazy from quillprint.obfuscation.thesis.revisions import resolve_revision_model

type NamedSources = Mapping[str, Source] | Sequence[FilePath]


def _parse_models(value: Any) -> tuple[str, ...]:
    names = (resolve_revision_model(name) for name in parse_value_list(value) if name != "none")
    return tuple(dict.fromkeys(names))


def _parse_lsa_sizes(value: Any) -> tuple[int, ...]:
    sizes = [] if isinstance(value, str) and value == "none" else parse_value_list(value)
    for size in sizes:
        if not str(size).isdecimal() or not int(size):
            raise OptionError(
                t"{OptionRef('lsa')} is {size!r}. Give whole numbers, 1 or more, or none."
            )
    return tuple(dict.fromkeys(map(int, sizes)))


@dataclass(frozen=True)
class ObfuscationStudyOptions(Options):
    """The parameters of ``study_obfuscation``."""

    corpus: Annotated[
        Source, Option("Texts by two or more authors.", role="input", metavar="CORPUS")
    ]
    _: KW_ONLY
    test: Annotated[
        Source | None,
        Option(
            "The texts to rewrite.",
            role="input",
            metavar="SOURCE",
            default_text="a quarter of each author's, in whole works",
        ),
    ] = None
    rewrites: Annotated[
        NamedSources,
        Option(
            "Also score these rewrites of the test rows, made elsewhere.",
            role="input",
            flags=("--rewrite",),
            metavar="SOURCE",
            cli_type=list[Path],
        ),
    ] = ()
    models: Annotated[
        Sequence[str] | None,
        Option(
            "Revision models, such as nouns_verbs or no_punctuation; or none.",
            parse=_parse_models,
            default_text="all 15",
            flags=("--model",),
            metavar="M,...",
        ),
    ] = None
    vectors: Annotated[
        FilePath, Option("A word2vec file, for the word edits.", metavar="FILE", cli_type=str)
    ] = "en_core_web_md"
    round_trips: Annotated[
        Sequence[str] | None,
        Option(
            "Translation routes: CODE for opus-mt, CODE=MODEL, CODE=THERE,BACK, or none.",
            default_text="nl and fi",
            flags=("--round-trip",),
            metavar="ROUTE",
        ),
    ] = None
    grid: Annotated[
        bool, Option("Select the most accurate classifier, or else take the thesis's.")
    ] = True
    lsa: Annotated[
        Sequence[int],
        Option(
            "Sizes of LSA in the grid, or none.",
            parse=_parse_lsa_sizes,
            metavar="N,...",
            cli_type=str,
        ),
    ] = (300,)
    unit: Annotated[
        Literal["sentence", "text"] | None,
        Option("What a row is.", default_text="text if most have up to 100 words"),
    ] = None
    max_rows: Annotated[
        int, Option("The most rows to use, a quarter of them to test.", minimum=40, metavar="N")
    ] = 20_000
    neural: Annotated[bool, Option("Use the extra `neural`, if it is installed.")] = True
    embedder: Annotated[
        str | None,
        Option("The model for the cosine.", default_text="all-MiniLM-L6-v2", metavar="MODEL"),
    ] = None
    sample: Annotated[
        int, Option("Test rows for cosines and round trips.", minimum=1, metavar="N")
    ] = 250
    judged: Annotated[
        int,
        Option("Test rows to judge for entailment and perplexity. Slow.", minimum=0, metavar="N"),
    ] = 0
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        has_round_trip = any(route != "none" for route in self.round_trips or ())
        if not self.neural and (self.embedder or self.judged or has_round_trip):
            raise OptionError(
                t"{OptionRef('neural', False)} rules out {OptionRef('round_trips')}, "
                t"{OptionRef('embedder')} and {OptionRef('judged')}. Drop one."
            )
