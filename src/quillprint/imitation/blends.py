"""Author blends: one author, several with weights, or everyone in the source."""

import math
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from numbers import Real

from quillprint.corpus.authors import LABELLING_HINT, normalize_author
from quillprint.corpus.documents import format_names
from quillprint.imitation.privacy.senders import is_contact, normalize_contact
from quillprint.imitation.settings import Authors
from quillprint.runtime.errors import InputError, OptionError

_WEIGHTED = re.compile(r"(.+)[=:]\s*([-+]?[\d.]+(?:e[-+]?\d+)?|nan|inf)\s*")


def resolve_blend(
    requested: Authors, known: Sequence[str], aliases: Mapping[str, str] | None = None
) -> dict[str, float]:
    """Return the normalized weight of each ``requested`` author, keyed by its name in ``known``.

    A string is a name, or ``NAME=WEIGHT``, or several of those with commas between. ``aliases``
    maps phone numbers and addresses, which may be requested too, to names in ``known``.
    """
    names = {normalize_author(name): name for name in known if name}
    for contact, alias in (aliases or {}).items():
        if normalize_author(alias) in names:
            names[normalize_author(contact)] = alias
            names.setdefault(normalize_contact(contact), alias)
    if isinstance(requested, Mapping):
        pairs = [(str(name), weight) for name, weight in requested.items()]
    else:
        arguments = [requested] if isinstance(requested, str) else requested
        pairs = [pair for text in arguments for pair in _parse_weights(str(text), names)]
    weights: dict[str, float] = {}
    for name, weight in pairs:
        author = names.get(normalize_author(name)) or names.get(normalize_contact(name))
        if author is None:
            raise InputError(_format_unknown_author(name, list(dict.fromkeys(names.values()))))
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise OptionError(f"The weight of {author} is {weight}. Give a number of 0 or more.")
        weights[author] = weights.get(author, 0.0) + float(weight)
    if not 0 < (total := sum(weights.values())) < math.inf:
        raise OptionError("No author has any weight. Give at least one a weight above 0.")
    return {name: weights[name] / total for name in sorted(weights) if weights[name] / total}


def _parse_weights(text: str, names: Mapping[str, str]) -> list[tuple[str, float]]:
    if normalize_author(text) in names:
        return [(text, 1.0)]
    match = _WEIGHTED.fullmatch(text)
    if "," in text and not (match and normalize_author(match[1]) in names):
        return [pair for part in text.split(",") for pair in _parse_weights(part, names)]
    if not match:
        return [(text, 1.0)]
    try:
        return [(match[1], float(match[2]))]
    except ValueError:
        raise OptionError(f"The weight {match[2]} is not a number. Write it as NAME=2.") from None


def _format_unknown_author(name: str, known: list[str]) -> str:
    if not known:
        return f"The source names no authors, so leave {name!r} out. {LABELLING_HINT}"
    if is_contact(name):
        return (
            "No author has that phone number or address, and a saved model stores none. "
            f"Choose from: {format_names(sorted(known))}."
        )
    suggestions = get_close_matches(name.strip(), known, n=1)
    hint = (
        f"Did you mean {suggestions[0]}?"
        if suggestions
        else f"Choose from: {format_names(sorted(known))}."
    )
    return f"The source has no author named {name.strip()!r}. {hint}"
