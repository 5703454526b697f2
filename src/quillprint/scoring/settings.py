"""The one declaration of the method settings.

The jobs' options models, the grid's axes, the scikit-learn estimator and saved models all take
their fields from ``MethodOptions``. A scorer's entry in the registry says which of them it takes.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from numbers import Real
from typing import Annotated, Any, Literal

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Option, Options
from quillprint.scoring.registry import (
    DEFAULT_METHOD,
    DEFAULT_MFW,
    SCORERS,
    AttributionMethod,
    get_scorers,
)
lazy from quillprint.features.exclusions import parse_exclusions
lazy from quillprint.features.sets import get_feature_set


def _parse_features(name: Any) -> Any:
    get_feature_set(name)
    return name


def _parse_finite_number(name: str, value: Any, *, allow_zero: bool) -> float:
    if isinstance(value, Real) and (0 < float(value) < math.inf or (allow_zero and value == 0)):
        return float(value)
    constraint = ", 0 or more" if allow_zero else " above 0"
    raise OptionError(t"{OptionRef(name)} is {value!r}. Give a number{constraint}.")


_create_count_option = partial(Option, minimum=1, maximum=2**31 - 1, metavar="N")

Features = Annotated[
    str | None,
    Option(
        "What to count: words, stylo-words, characters, tags and others. words:2 or characters:3 "
        "counts n-grams.",
        parse=_parse_features,
        default_text="words",
        metavar="F",
    ),
]
Mfw = Annotated[
    int | None,
    _create_count_option(
        "How many of the most frequent features to keep.",
        default_text="1000 for Delta and z-scores",
    ),
]
StartAt = Annotated[
    int | None, _create_count_option("The frequency rank at which the feature list begins.")
]
Culling = Annotated[
    float | None,
    Option(
        "Keep features that are in at least this percentage of the texts.",
        minimum=0,
        maximum=100,
        metavar="PERCENT",
    ),
]
DeletePronouns = Annotated[
    bool | None, Option("Leave personal and possessive pronouns out of the feature list.")
]
SampleSize = Annotated[
    int | None, _create_count_option("Split texts into samples of this many words.")
]
RandomSamples = Annotated[
    int | None, _create_count_option("Draw this many random samples from each text instead.")
]
Exclude = Annotated[
    Sequence[str] | None,
    Option(
        "Delete this word, phrase or punctuation mark from every text before counting. A form "
        "such as [...] deletes the brackets and what they enclose.",
        parse=lambda value: parse_exclusions(value) or None,
        metavar="TEXT",
    ),
]
Language = Annotated[
    str | None,
    Option("The language code, for pronouns and features that need a tagger.", metavar="CODE"),
]


@dataclass(frozen=True, kw_only=True)
class MethodOptions(Options):
    """An attribution method and its settings, as the user gave them. ``None`` is the default."""

    method: Annotated[
        AttributionMethod | None,
        Option(
            f"The attribution method: {', '.join(get_scorers('fit'))}.",
            choices=partial(get_scorers, "fit"),
            default_text=DEFAULT_METHOD,
            metavar="M",
            label="Method",
        ),
    ] = None
    features: Features = None
    mfw: Mfw = None
    start_at: StartAt = None
    culling: Culling = None
    delete_pronouns: DeletePronouns = None
    sample_size: SampleSize = None
    random_samples: RandomSamples = None
    against: Annotated[
        Literal["authors", "texts"] | None,
        Option("Compare with authors' means, or with texts.", default_text="authors", metavar="A"),
    ] = None
    weighting: Annotated[
        Literal["counts", "tfidf", "frequencies", "z-scores"] | None,
        Option("A classifier's input.", default_text="z-scores for svm, else tfidf", metavar="W"),
    ] = None
    lsa: Annotated[
        int | None, _create_count_option("Reduce a classifier's input to this many dimensions.")
    ] = None
    alpha: Annotated[
        float | None,
        Option(
            "The additive smoothing of naive Bayes.",
            parse=partial(_parse_finite_number, "alpha", allow_zero=False),
            default_text="0.1; for oele, 1",
            metavar="X",
        ),
    ] = None
    depth: Annotated[
        int | None, _create_count_option("The decision tree's maximum depth.", default_text="10")
    ] = None
    neighbours: Annotated[
        int | None, _create_count_option("How many nearest neighbours vote.", default_text="5")
    ] = None
    cost: Annotated[
        float | None,
        Option(
            "The SVM's cost of a margin violation.",
            minimum=1e-6,
            maximum=1_000_000,
            default_text="10",
            metavar="X",
        ),
    ] = None
    shrinkage: Annotated[
        float | None,
        Option(
            "The threshold by which centroids are shrunk.",
            parse=partial(_parse_finite_number, "shrinkage", allow_zero=True),
            default_text="1",
            metavar="X",
        ),
    ] = None
    language: Language = None
    exclude: Exclude = None

    def check_combination(self) -> None:
        self.resolve_settings()

    def get_given_settings(self) -> dict[str, Any]:
        """Return the method and the settings that are not ``None``, by name."""
        values = {field.name: getattr(self, field.name) for field in fields(MethodOptions)}
        return {name: value for name, value in values.items() if value is not None}

    def resolve_settings(self) -> MethodSettings:
        """Return the settings with the method's defaults filled in."""
        return resolve_settings(self.get_given_settings())


@dataclass(frozen=True)
class MethodSettings(MethodOptions):
    """A method with its defaults filled in. A setting that it does not take is ``None``."""

    method: AttributionMethod = DEFAULT_METHOD

    def __post_init__(self) -> None:
        """Skip validation: the values come from validated options or from a saved model."""


def resolve_settings(values: Mapping[str, Any]) -> MethodSettings:
    """Fill in the defaults of ``values["method"]``. Each of ``values`` is valid on its own.

    Raises:
        OptionError: If the method does not take one of the settings, or two of them conflict.
    """
    explicit = {name: value for name, value in values.items() if value is not False}
    method = explicit.pop("method", DEFAULT_METHOD)
    defaults = get_method_defaults(method)
    for name in explicit:
        if name not in defaults:
            methods = ", ".join(entry.name for entry in SCORERS.values() if name in entry.defaults)
            raise OptionError(
                t"The {method} method has no setting {OptionRef(name)}. "
                t"Leave it out, or choose a method that has: {methods}."
            )
    settings = {**defaults, **explicit}
    if settings.get("weighting") == "z-scores":
        if SCORERS[method].is_multinomial:
            raise OptionError(f"{method} cannot count z-scores. Choose gaussian-bayes for those.")
        settings["mfw"] = settings["mfw"] or DEFAULT_MFW  # z-scores make the matrix dense
    check_sampling(settings.get("sample_size"), settings.get("random_samples"))
    return MethodSettings(method, **settings)


def get_method_defaults(method: str) -> dict[str, Any]:
    """Return every setting that ``method`` takes, with its default."""
    return {**SCORERS[method].defaults, "language": None, "exclude": None}


def check_sampling(sample_size: int | None, random_samples: int | None) -> None:
    """Raise ``OptionError`` if ``random_samples`` is given without ``sample_size``."""
    if random_samples and not sample_size:
        raise OptionError(t"Random samples need a size. Give {OptionRef('sample_size')} too.")
