"""Descriptions of the methods, and the citable methods paragraph at the end of each report."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from quillprint.runtime.results import Signature
from quillprint.scoring.registry import SCORERS

# Of the methods that are not in the registry of scorers.
_TITLES = {
    "guided": "a search for edits that make its n-grams less typical of the writer",
    "sequence": "a sequence model over sentences",
    "kanu-sengupta": "Kanu and Sengupta's pipeline",
}
_METHOD_DESCRIPTIONS = {
    "graft": "starts from a real sentence, and replaces its phrases by others from the source "
    "whose grammar fits",
    "markov": "draws each word from those that followed the same few words in the source",
    "content": "draws words and their tags from n-grams of both (Denil's content model)",
    "structure": "expands a grammar of the source down to words (Denil's structure model)",
    "combined": "draws a skeleton of tags from a grammar and fills it from n-grams (Denil's "
    "combined model)",
}


def describe_method(method: str) -> str:
    """Return the predicate of a sentence whose subject is "The ``method`` method"."""
    return SCORERS[method].description if method in SCORERS else _METHOD_DESCRIPTIONS[method]


def format_methods_paragraph(signature: Signature, procedure: str, calibration: str) -> str:
    """Describe a run's method, settings and inputs.

    Args:
        signature: The signature of the run's result.
        procedure: The clause that says what was done, such as "Authorship was verified".
        calibration: Sentences on the calibration and the measured accuracy, or an empty string.
    """
    settings = {name: value for name, value in signature.settings.items() if _is_set(value)}
    method = settings.pop("method") if isinstance(settings.get("method"), str) else None
    method_clause = f", using {_get_title(method)}" if method else ""
    if signature.seed is not None:
        settings["seed"] = signature.seed
    setting_list = "; ".join(
        f"{_format_name(name)} {_format_value(value)}" for name, value in settings.items()
    )
    input_list = ", ".join(
        f"“{source.get('name', '')}” (role: {_format_name(role)}; "
        f"SHA-256 {source.get('sha256', '')[:16]})"
        for role, source in signature.inputs.items()
    )
    sentences = (
        f"{procedure} with Quillprint {signature.version}{method_clause}.",
        calibration,
        setting_list and f"Settings: {setting_list}.",
        input_list and f"Inputs: {input_list}.",
    )
    return " ".join(filter(None, sentences))


def list_references(signature: Signature) -> list[str]:
    """Return the publications that describe the job or its methods, in alphabetical order."""
    names: set[Any] = {signature.job}
    for key in ("method", "model"):
        value = signature.settings.get(key)
        names.update(value if isinstance(value, list | tuple) else [value])
    entries = tomllib.loads((files(__package__) / "references.toml").read_text("utf-8"))
    return sorted(item["text"] for item in entries["references"] if names & {*item["methods"]})


def _get_title(method: str) -> str:
    if method in SCORERS:
        return SCORERS[method].title
    return _TITLES.get(method, f"its {method} method")


def _is_set(value: Any) -> bool:
    return value is not None and not (isinstance(value, list | tuple | Mapping) and not value)


def _format_name(name: str) -> str:
    return "most frequent features" if name == "mfw" else name.replace("_", " ")


def _format_value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {_format_value(item)}" for name, item in value.items())
    return ", ".join(map(_format_value, value)) if isinstance(value, list | tuple) else str(value)
