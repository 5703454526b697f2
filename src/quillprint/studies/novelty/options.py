"""The options of ``study_novelty``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, MISSING, dataclass
from functools import partial
from typing import Annotated

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.imitation.settings import MAX_ORDER, MAX_SENTENCES, Authors
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, OptionField, Options, Seed
from quillprint.runtime.value_lists import parse_value_list


def _parse_integers(name: str, minimum: int, maximum: int | None, value: object) -> list[int]:
    """Return the distinct integers of the sequence or comma-separated list ``value``, sorted."""
    field = OptionField(name, int, MISSING, False, Option("", minimum=minimum, maximum=maximum))
    if not (items := parse_value_list(value)):
        raise OptionError(t"{OptionRef(name)} is empty. Give at least one whole number.")
    return sorted({field.validate(item, from_text=True) for item in items})


@dataclass(frozen=True)
class NoveltyStudyOptions(Options):
    """The options of ``study_novelty``."""

    source: Annotated[
        Source, Option("Texts by one author or several.", role="input", metavar="CORPUS")
    ]
    _: KW_ONLY
    author: Annotated[
        Authors | None,
        Option(
            "Whom to study.",
            default_text="the five with most text",
            metavar="NAME",
            cli_type=list[str],
        ),
    ] = None
    sizes: Annotated[
        Sequence[int],
        Option(
            "The sample sizes, in words. Each author gets those that the texts allow.",
            parse=partial(_parse_integers, "sizes", 100, None),
            metavar="N,...",
            cli_type=str,
        ),
    ] = (1000, 3000, 10_000, 30_000, 100_000, 300_000)
    orders: Annotated[
        Sequence[int],
        Option(
            "Tokens of context for the Markov chains.",
            parse=partial(_parse_integers, "orders", 1, MAX_ORDER),
            metavar="N,...",
            cli_type=str,
        ),
    ] = (1, 2, 3, 4)
    sentences: Annotated[
        int,
        Option(
            "Sentences in each trial.",
            minimum=100,
            maximum=MAX_SENTENCES // 10,
            flags=("--sentences", "-n"),
            metavar="N",
        ),
    ] = 2000
    examples: Annotated[
        int, Option("How many sentences of each trial the result keeps.", minimum=0, flags=())
    ] = 2
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None
