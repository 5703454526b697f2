"""The annotations of everything that the package exports can be evaluated."""

import inspect
import subprocess
import sys
from types import LazyImportType
from typing import ForwardRef, TypeAliasType, get_args, get_type_hints

import pytest

import quillprint
from quillprint.imitation.settings import MODELS, ModelName
from quillprint.scoring import registry


def check_resolved(hint, seen):
    assert not isinstance(hint, ForwardRef | LazyImportType)
    if isinstance(hint, TypeAliasType) and hint not in seen:
        check_resolved(hint.__value__, {*seen, hint})
    for argument in hint if isinstance(hint, list) else get_args(hint):
        check_resolved(argument, seen)


@pytest.mark.parametrize("name", [name for name in quillprint.__all__ if name[0] != "_"])
def test_type_hints_resolve(name):
    exported = getattr(quillprint, name)
    if inspect.isfunction(exported):
        assert get_type_hints(exported).keys() == {
            *inspect.signature(exported).parameters,
            "return",
        }
    members = inspect.getmembers(exported, inspect.isfunction) if inspect.isclass(exported) else []
    for item in filter(callable, [exported, *(member for _, member in members)]):
        if (item.__module__ or "").startswith("quillprint"):
            for hint in get_type_hints(item).values():
                check_resolved(hint, set())


@pytest.mark.parametrize(
    ("function", "keyword", "literal", "expected"),
    [
        ("attribute", "method", registry.AttributionMethod, registry.get_scorers("fit")),
        ("explore", "method", registry.DistanceName, registry.get_scorers("frequency_distance")),
        ("verify", "method", registry.VerificationMethod, registry.get_scorers("pair_scorer")),
        ("imitate", "model", ModelName, MODELS),
    ],
)
def test_literal_types_list_the_registered_methods(function, keyword, literal, expected):
    assert set(get_args(literal)) == set(expected)
    assert get_type_hints(getattr(quillprint, function))[keyword] in (literal, literal | None)


def test_importing_the_package_loads_no_library():
    code = "import sys, quillprint; print(*{'numpy', 'pandas', 'jinja2', 'rich'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
