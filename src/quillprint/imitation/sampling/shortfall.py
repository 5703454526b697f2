"""The explanation of why fewer texts were generated than requested."""

from collections import Counter
from enum import Enum, auto

from quillprint.imitation.sampling.constraints import GenerationConstraints
from quillprint.runtime.messages import Message, OptionRef


class Rejection(Enum):
    """The first check that a candidate failed."""

    INCOMPLETE = auto()
    TOO_LONG = auto()
    PRIVATE = auto()
    NOT_NEW = auto()


def format_rejections(
    counts: Counter[Rejection], constraints: GenerationConstraints, max_chars: int | None
) -> Message:
    """Return the number of rejections for each reason, most frequent first, and the remedies."""
    is_constrained = constraints.opening is not None or bool(constraints.keywords)
    descriptions = {
        Rejection.INCOMPLETE: "could not include the requested words"
        if is_constrained
        else "could not be completed",
        Rejection.TOO_LONG: f"had more than {max_chars or 0:,} characters",
        Rejection.PRIVATE: "held a private value, such as a link or a phone number",
        Rejection.NOT_NEW: "were too close to the source or repeated an earlier text",
    }
    reasons = "; ".join(f"{count:,} {descriptions[key]}" for key, count in counts.most_common())
    remedy = Message("Give a larger and more varied source")
    if constraints.opening is not None:
        remedy = Message(t"{remedy}, or change {OptionRef('opening')}")
    if constraints.keywords:
        remedy = Message(t"{remedy}, or change {OptionRef('keyword')}")
    if counts[Rejection.TOO_LONG]:
        remedy = Message(t"{remedy}, or raise {OptionRef('max_chars')}")
    return Message(t"Of the last {counts.total():,} rejected candidates, {reasons}. {remedy}.")
