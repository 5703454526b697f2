"""A result's JSON keys are its dataclass fields, so renaming a field changes stored data.

``result_schemas.txt`` has one line per result class: its keys, with nested objects in braces.
Class names are free to change, so they are not in it. Add a key there when you add a field.
"""

import dataclasses
import importlib
import pkgutil
from pathlib import Path
from typing import TypeAliasType, get_args, get_type_hints

import quillprint
from quillprint.runtime.results import Result


def find_result_classes():
    for module in pkgutil.walk_packages(quillprint.__path__, "quillprint."):
        if "Result" in Path(module.module_finder.find_spec(module.name).origin).read_text("utf-8"):
            importlib.import_module(module.name)
    classes = [Result]
    for result_class in classes:
        classes += result_class.__subclasses__()
    return [cls for cls in classes if cls.__module__.startswith("quillprint.")]


def format_schema(annotation, excluded_keys=()):
    if isinstance(annotation, TypeAliasType):
        return format_schema(annotation.__value__)
    if not dataclasses.is_dataclass(annotation):
        return "".join(dict.fromkeys(map(format_schema, get_args(annotation))))
    annotations = get_type_hints(annotation)
    keys = [field.name for field in dataclasses.fields(annotation)]
    entries = [key + format_schema(annotations[key]) for key in keys if key not in excluded_keys]
    return "{" + " ".join(entries) + "}"


def format_result_schemas():
    inherited_keys = [field.name for field in dataclasses.fields(Result)]
    return sorted(
        format_schema(cls, () if cls is Result else inherited_keys) for cls in find_result_classes()
    )


def test_json_keys_of_every_result_are_unchanged():
    expected = Path(__file__).with_name("result_schemas.txt").read_text("utf-8").splitlines()
    assert format_result_schemas() == expected
