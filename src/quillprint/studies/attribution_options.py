"""The options models of ``cross_validate`` and ``grid``."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, make_dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from quillprint.attribution.options import ClosedSet, LabelledSource
from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import (
    Jobs,
    Option,
    OptionField,
    Options,
    Seed,
    get_option_fields,
)
from quillprint.runtime.value_lists import parse_value_list, parse_value_range
from quillprint.scoring.registry import DEFAULT_METHOD
from quillprint.scoring.settings import (
    Exclude,
    MethodOptions,
    MethodSettings,
    get_method_defaults,
    resolve_settings,
)

MAX_COMBINATIONS = 2000
# The axes of a grid for which no method is given.
SURVEY_AXES: dict[str, list[Any]] = {
    "method": [
        *(DEFAULT_METHOD, "burrows-delta", "cosine-delta", "eder-delta", "min-max"),
        *("svm", "shrunken-centroids"),
    ],
    "features": ["words", "characters:3"],
    "mfw": [100, 300, 1000],
}

Folds = Annotated[int, Option("How many folds to hold out in turn.", minimum=2, metavar="N")]


@dataclass(frozen=True)
class CrossValidationOptions(MethodOptions):
    """The parameters of ``cross_validate``."""

    source: LabelledSource
    _: KW_ONLY
    folds: Folds = 5
    closed_set: ClosedSet = False
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None


def _parse_axis(setting: OptionField, given: Any) -> list[Any]:
    """Return the distinct values in ``given``, each of them valid for ``setting``."""
    if setting.item_type in (int, float):
        values = parse_value_range(setting.name, given)
    else:
        values = list(dict.fromkeys(parse_value_list(given)))
    if not values:
        raise OptionError(
            t"No value is given for {OptionRef(setting.name)}. Give one or more, or leave it out."
        )
    for value in values:
        setting.validate(value)
    return values


def _define_axis(setting: OptionField) -> tuple[str, Any, None]:
    """Return the name, annotation and default of a field that takes several of ``setting``."""
    option = replace(setting.option, parse=partial(_parse_axis, setting), label=None)
    if setting.item_type is bool or setting.name == "language":
        option = replace(option, cli_type=setting.item_type)
    else:
        option = replace(option, cli_type=list[str], metavar=f"{option.metavar},...")
    if setting.name == "method":
        option = replace(option, default_text="a survey of seven methods")
    return setting.name, Annotated[Sequence[Any] | str | float | None, option], None


# ``exclude`` is not an axis: its items apply together, to every combination.
_METHOD_FIELDS = [field for field in get_option_fields(MethodOptions) if field.name != "exclude"]
_MethodAxes: Any = make_dataclass(
    "_MethodAxes", map(_define_axis, _METHOD_FIELDS), bases=(Options,), frozen=True, kw_only=True
)


@dataclass(frozen=True)
class GridOptions(_MethodAxes):  # type: ignore[misc]
    """The parameters of ``grid``. Each method setting takes one value or several."""

    source: Annotated[
        Source, Option("Texts with their authors.", role="input", metavar="KNOWN", cli_type=Path)
    ]
    questioned: Annotated[
        Source | None,
        Option("Texts to vote on.", role="input", metavar="QUESTIONED", cli_type=list[Path]),
    ] = None
    _: KW_ONLY
    exclude: Exclude = None
    folds: Folds = 5
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        if len(self.axes.get("language", ())) > 1:
            raise OptionError(t"The texts have one {OptionRef('language')}. Give one code.")
        self.list_combinations()

    @cached_property
    def axes(self) -> dict[str, list[Any]]:
        """The values of each setting that has any, in the order of ``MethodOptions``."""
        defaults = {} if self.method else SURVEY_AXES
        return {
            field.name: list(values)
            for field in _METHOD_FIELDS
            if (values := getattr(self, field.name) or defaults.get(field.name))
        }

    def list_combinations(self) -> list[MethodSettings]:
        """Return each method with every combination of its settings, the default method first."""
        axes = self.axes
        method_axes = {
            method: {name: axes[name] for name in axes if name in get_method_defaults(method)}
            for method in sorted(axes["method"], key=lambda method: method != DEFAULT_METHOD)
        }
        if unused := set(axes).difference(["method"], *method_axes.values()):
            raise OptionError(
                t"None of these methods has the setting {OptionRef(min(unused))}. "
                t"Leave it out, or add one that has."
            )
        count = sum(math.prod(map(len, used.values())) for used in method_axes.values())
        if count > MAX_COMBINATIONS:
            raise OptionError(
                f"That is {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}. "
                "Give fewer values."
            )
        return [
            resolve_settings({"method": method, **dict(zip(used, values, strict=True))})
            for method, used in method_axes.items()
            for values in product(*used.values())
        ]
