"""The options of ``study_imitation``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.imitation.settings import GRAFT, resolve_model_name
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed
from quillprint.runtime.value_lists import parse_value_list

MAX_TOTAL_SENTENCES = 200_000  # by one author's model, over all runs


def _parse_names(value: object) -> tuple[str, ...]:
    return tuple(str(name).lower() for name in parse_value_list(value))


def _parse_models(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolve_model_name(name) or GRAFT for name in _parse_names(value)))


@dataclass(frozen=True)
class ImitationStudyOptions(Options):
    """The options of ``study_imitation``."""

    source: Annotated[
        Source, Option("Texts by two or more authors.", role="input", metavar="CORPUS")
    ]
    _: KW_ONLY
    models: Annotated[
        Sequence[str] | None,
        Option(
            "The generators to evaluate.",
            parse=_parse_models,
            default_text="content,structure,combined,graft",
            flags=("--model",),
            metavar="M,...",
        ),
    ] = None
    features: Annotated[
        Sequence[str] | None,
        Option(
            "The feature sets.",
            parse=_parse_names,
            default_text="the paper's eight",
            metavar="F,...",
        ),
    ] = None
    analyses: Annotated[
        Sequence[str] | None,
        Option(
            "The analyses.",
            parse=_parse_names,
            default_text="the paper's nine",
            flags=("--method",),
            metavar="M,...",
        ),
    ] = None
    jgaap: Annotated[bool, Option("Use JGAAP's variants of the feature sets and analyses.")] = False
    sentences: Annotated[
        int, Option("Sentences in each text.", minimum=1, flags=("--sentences", "-n"), metavar="N")
    ] = 5000
    runs: Annotated[
        int, Option("Texts from each model of each author.", minimum=1, metavar="N")
    ] = 10
    language: Annotated[
        str | None, Option("The language of the texts.", default_text="detected", metavar="CODE")
    ] = None
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        if (total := self.sentences * self.runs) > MAX_TOTAL_SENTENCES:
            raise OptionError(
                t"{OptionRef('sentences')} times {OptionRef('runs')} is {total:,}. "
                t"Give at most {MAX_TOTAL_SENTENCES:,} sentences over all runs."
            )
