"""The options of ``inventory`` and ``explore``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed, get_option_fields
from quillprint.runtime.value_lists import parse_value_range
from quillprint.scoring.registry import DistanceName, get_scorers
from quillprint.scoring.settings import (
    DeletePronouns,
    Features,
    Language,
    MethodOptions,
    RandomSamples,
    SampleSize,
    StartAt,
    check_sampling,
)

_MAX_TREES = 500


@dataclass(frozen=True)
class InventoryOptions(Options):
    """The parameters of ``inventory``."""

    source: Annotated[Source, Option("The texts: a file or a directory.", role="input")]
    _: KW_ONLY
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    phrases: Annotated[
        int, Option("How many stock phrases to list for each author.", minimum=0, metavar="N")
    ] = 10
    jobs: Jobs = None


def _parse_range(name: str, specification: Any) -> tuple[Any, ...]:
    """Return the sorted values of ``specification``, each validated as the setting ``name``."""
    (field,) = (field for field in get_option_fields(MethodOptions) if field.name == name)
    values = parse_value_range(name, specification)
    for value in values:
        field.validate(value)
    return tuple(sorted(values))


def _parse_strings(specification: Any) -> tuple[str, ...]:
    return (specification,) if isinstance(specification, str) else tuple(map(str, specification))


@dataclass(frozen=True)
class ExploreOptions(Options):
    """The parameters of ``explore``."""

    source: Annotated[Source, Option("Texts, or stylo's table_with_frequencies.txt.", role="input")]
    questioned: Annotated[
        Source | None,
        Option("More texts, to show with no author.", role="input", cli_type=list[Path]),
    ] = None
    _: KW_ONLY
    features: Features = "words"
    method: Annotated[
        DistanceName,
        Option(
            "The distance between texts, such as burrows-delta, eder-delta or min-max.",
            choices=partial(get_scorers, "frequency_distance"),
            metavar="M",
            label="Distance",
        ),
    ] = "cosine-delta"
    mfw: Annotated[
        int | str | Sequence[int],
        Option(
            "How many of the most frequent features: a number, a list or a range. Three or more "
            "sizes give a consensus tree; the other figures use the middle one.",
            parse=partial(_parse_range, "mfw"),
            default_text="100-1000:100",
            metavar="N-M",
            cli_type=str,
            label="Most frequent words",
        ),
    ] = tuple(range(100, 1001, 100))
    start_at: StartAt = None
    culling: Annotated[
        float | str | Sequence[float],
        Option(
            "Keep features that are in at least this percentage of the texts. Takes a range too.",
            parse=partial(_parse_range, "culling"),
            default_text="0",
            metavar="PERCENT",
            cli_type=str,
        ),
    ] = (0,)
    delete_pronouns: DeletePronouns = None
    join: Annotated[
        str | None,
        Option("Join texts that have the same value here, such as author.", metavar="COLUMN"),
    ] = None
    sample_size: SampleSize = None
    random_samples: RandomSamples = None
    linkage: Annotated[
        Literal["ward", "ward-d2", "average", "complete", "single", "mcquitty"],
        Option("The linkage criterion of the cluster tree.", metavar="L"),
    ] = "ward"
    consensus: Annotated[
        float,
        Option(
            "The fraction of trees that a branch must be in.", minimum=0.5, maximum=1, metavar="X"
        ),
    ] = 0.5
    pca: Annotated[
        Literal["correlation", "covariance"],
        Option("The matrix whose principal components are drawn.", metavar="MATRIX"),
    ] = "correlation"
    colour: Annotated[
        str,
        Option("Group the texts by this column.", flags=("--colour", "--color"), metavar="COLUMN"),
    ] = "author"
    contrast: Annotated[
        Sequence[str],
        Option(
            "The groups that Zeta compares: two, or one against all the others.",
            parse=_parse_strings,
            default_text="the two largest",
            metavar="GROUP",
        ),
    ] = ()
    segment_size: Annotated[
        int | None,
        Option(
            "Words in a segment, for Zeta.",
            minimum=1,
            maximum=2**31 - 1,
            default_text="up to 2000",
            metavar="N",
        ),
    ] = None
    words: Annotated[
        Sequence[str],
        Option(
            "Words or phrases to show in their contexts.",
            parse=_parse_strings,
            flags=("--word",),
            metavar="WORD",
            label="Words to look up",
        ),
    ] = ()
    lines: Annotated[
        int | None,
        Option(
            "The most contexts to keep of each word.", minimum=1, default_text="200", metavar="N"
        ),
    ] = None
    language: Language = None
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    @property
    def mfw_values(self) -> tuple[int, ...]:
        """``mfw`` as validation leaves it: in ascending order."""
        return cast(tuple[int, ...], self.mfw)

    @property
    def culling_values(self) -> tuple[float, ...]:
        """``culling`` as validation leaves it: in ascending order."""
        return cast(tuple[float, ...], self.culling)

    def check_combination(self) -> None:
        check_sampling(self.sample_size, self.random_samples)
        if len(self.contrast) > min(2, len(set(map(normalize_author, self.contrast)))):
            raise OptionError(
                t"{OptionRef('contrast')} takes two different groups, or one to compare with all "
                t"the others."
            )
        if len(self.mfw_values) * len(self.culling_values) > _MAX_TREES:
            raise OptionError(
                t"{OptionRef('mfw')} and {OptionRef('culling')} together give more than "
                t"{_MAX_TREES} trees. Use a larger step in their ranges."
            )

    def get_settings(self) -> dict[str, Any]:
        """Return the settings that have a value, for the result's signature."""
        fields = get_option_fields(ExploreOptions)
        names = [field.name for field in fields if field.option.role == "setting"]
        return {name: value for name in names if (value := getattr(self, name)) not in (None, ())}
