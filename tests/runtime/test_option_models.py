from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

import numpy as np
import pytest

from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Option, Options, get_option_fields


@dataclass(frozen=True)
class ExampleOptions(Options):
    _: KW_ONLY
    top: Annotated[int, Option("Rows.", minimum=1, maximum=1000)] = 10
    rate: Annotated[float | None, Option("Rate.", minimum=0)] = None
    cap: Annotated[int, Option("Cap.", maximum=5)] = 0
    strict: Annotated[bool, Option("Strict.")] = False
    unit: Annotated[Literal["word", "line"], Option("Unit.")] = "word"
    method: Annotated[str, Option("Method.", choices=lambda: {"delta": 1, "svm": 2})] = "delta"
    sizes: Annotated[Sequence[int], Option("Sizes.", minimum=1)] = ()
    keep: Annotated[Sequence[str] | None, Option("Phrases.")] = None
    language: Annotated[str, Option("Language.", parse=str.lower)] = "en"

    def check_combination(self):
        if self.strict and self.unit == "line":
            raise OptionError(t"{OptionRef('strict')} needs words.")


@dataclass(frozen=True)
class DerivedOptions(ExampleOptions):
    source: Annotated[str, Option("The texts.", role="input")]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("top", None, 10),
        ("top", np.int64(7), 7),
        ("rate", np.float32(0.5), 0.5),
        ("strict", np.True_, True),
        ("strict", 0, False),
        ("unit", np.str_("line"), "line"),
        ("sizes", 3, (3,)),
        ("sizes", np.arange(1, 3), (1, 2)),
        ("keep", "a, b", ("a, b",)),
        ("language", "DE", "de"),
    ],
)
def test_value_is_normalized(name, value, expected):
    actual = getattr(ExampleOptions(**{name: value}), name)
    assert (actual, type(actual)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("top", 0, "a whole number from 1 to 1,000."),
        ("top", 2.5, "a whole number"),
        ("top", "3", "a whole number"),
        ("top", np.arange(2), "a whole number"),
        ("cap", 6, "a whole number, 5 or less."),
        ("rate", -1, "a number, 0 or more, or leave it out."),
        ("rate", float("nan"), "a number"),
        ("rate", float("inf"), "a number"),
        ("strict", "perhaps", "true or false"),
        ("unit", "page", "word, line."),
        ("method", ["delta"], "delta, svm."),
        ("method", np.array(["delta", "svm"]), "delta, svm."),
        ("sizes", [1, 0], "1 or more"),
        ("keep", [1], "text"),
    ],
)
def test_invalid_value_names_the_option_and_the_remedy(name, value, remedy):
    with pytest.raises(OptionError) as raised:
        ExampleOptions(**{name: value})
    assert OptionRef(name) in raised.value.message.parts
    assert remedy in raised.value.message


def test_required_option_and_conflict_are_rejected():
    with pytest.raises(OptionError, match="`source` is required"):
        DerivedOptions(None)
    with pytest.raises(OptionError, match="needs words"):
        ExampleOptions(strict=True, unit="line")


def test_positional_fields_come_first_and_form_values_are_parsed():
    source, top, *_ = get_option_fields(DerivedOptions)
    assert (source.name, source.is_positional, top.is_positional) == ("source", True, False)
    assert top.validate("12", from_text=True) == 12
