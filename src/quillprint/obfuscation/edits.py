"""The edits of an obfuscation: the wording of their reasons, and applying any subset of them."""

from quillprint.rewriting.edits import apply_edits
from quillprint.rewriting.reasons import ReasonWording

__all__ = ["REASON_WORDING", "apply_edits"]

REASON_WORDING = ReasonWording(
    effect="less like your other writing",
    removed="You write “{token}” {ratio:.1f} times as often as others.",
    added="Others write “{token}” {ratio:.1f} times as often as you.",
)
