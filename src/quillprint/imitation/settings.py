"""The names of the generators, and the limits on their options."""

from collections.abc import Mapping, Sequence
from typing import Final, Literal

from quillprint.runtime.errors import OptionError

type Authors = str | Sequence[str] | Mapping[str, float]

ModelName = Literal["graft", "markov", "content", "structure", "combined"]

GRAFT: Final = "graft"
MARKOV: Final = "markov"
CONTENT: Final = "content"
STRUCTURE: Final = "structure"
COMBINED: Final = "combined"
MODELS = (GRAFT, MARKOV, CONTENT, STRUCTURE, COMBINED)
PARSED_MODELS = (GRAFT, STRUCTURE, COMBINED)  # the content model needs only tags
DEFAULT_ORDER = 2
MAX_ORDER = 20  # a longer context exceeds any run that may be copied
MAX_SENTENCES, MAX_WORDS = 1_000_000, 10_000_000
MAX_KEYWORDS = 10
MIN_COMPARED_WORDS = 8  # a shorter sentence is not checked for being a near copy
MAX_CANDIDATE_LENGTH = 1200  # tokens in a generated sentence


def resolve_model_name(model: object) -> str | None:
    """Return the name ``model`` in lower case, or ``None`` if it is "default"."""
    name = str(model).strip().lower()
    if name not in ("default", *MODELS):
        raise OptionError(f"There is no model named {name!r}. Choose from: {', '.join(MODELS)}.")
    return None if name == "default" else name
