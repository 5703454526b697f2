"""Edits: replacements of character ranges. They never overlap, so any subset can be applied."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import accumulate

from quillprint.rewriting.drafts import Span
from quillprint.runtime.errors import InputError


@dataclass(frozen=True)
class Edit:
    """The replacement of ``original[start:end]`` by ``new``.

    Attributes:
        start: The offset of the first replaced character, in code points.
        end: The offset after the last replaced character.
        new: The replacement.
        kind: The category of the edit, such as ``contraction``.
        old: The replaced text.
        reason: One sentence that explains the edit to the user.
    """

    start: int
    end: int
    new: str
    kind: str
    old: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Proposal:
    """A candidate edit. Its first four fields are those of ``Edit``.

    Attributes:
        fluency_cost: The expected increase of a language model's loss, in nats.
        is_context_dependent: Whether it is correct only in some contexts, so that the neural
            filters must accept it.
        is_required: Whether the search selects it regardless of its score.
        group: Proposals of one group are selected together, which keeps a convention consistent.
            Of the groups named ``family: choice``, at most one per family is selected.
        exclusion_keys: No two selected edits share a key. An edit that restructures a sentence
            has that sentence's offset as a key.
    """

    start: int
    end: int
    new: str
    kind: str
    _: KW_ONLY
    fluency_cost: float = 0.0
    is_context_dependent: bool = False
    is_required: bool = False
    group: str = ""
    exclusion_keys: tuple[Hashable, ...] = ()


def apply_edits(original: str, edits: Iterable[Edit | Proposal]) -> str:
    """Return the text that results from applying edits.

    Args:
        original: The text that the edits' offsets refer to.
        edits: The edits, in any order.

    Raises:
        InputError: If two edits overlap, or one is out of range.
    """
    parts, offset = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if not offset <= edit.start <= edit.end <= len(original):
            raise InputError(
                f"The edit at {edit.start} overlaps another, or lies outside the text. "
                "Use the edits that were made for this text."
            )
        parts += [original[offset : edit.start], edit.new]
        offset = edit.end
    return "".join([*parts, original[offset:]])


class OffsetMap:
    """Converts offsets in a text to offsets in the result of its sorted ``edits``."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        self._edits, self._ends = edits, [edit.end for edit in edits]
        changes = (len(edit.new) - (edit.end - edit.start) for edit in edits)
        self._shifts = list(accumulate(changes, initial=0))

    def is_inside_edit(self, offset: int) -> bool:
        index = bisect_right(self._ends, offset)
        return index < len(self._edits) and self._edits[index].start < offset

    def map_span(self, span: Span) -> Span:
        """Return the new span, widened to the whole of any edit that crosses one of its ends."""
        (start, end), (first, last) = span, (bisect_right(self._ends, offset) for offset in span)
        if self.is_inside_edit(start):
            start = self._edits[first].start
        if self.is_inside_edit(end):
            end, last = self._ends[last], last + 1
        return start + self._shifts[first], end + self._shifts[last]


def overlaps_any(edit: Proposal, spans: Sequence[Span]) -> bool:
    """Return whether ``edit`` overlaps one of the sorted, disjoint ``spans``."""
    index = bisect_left(spans, max(edit.end, edit.start + 1), key=lambda span: span[0])
    return index > 0 and spans[index - 1][1] > edit.start


def count_common_affixes(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int]:
    """Return the lengths of the longest common prefix, and of the common suffix after it."""
    max_length = min(len(old), len(new))
    prefix_length = next((i for i in range(max_length) if old[i] != new[i]), max_length)
    max_length -= prefix_length
    return prefix_length, next((i for i in range(max_length) if old[~i] != new[~i]), max_length)


def trim_edit(original: str, edit: Edit | Proposal) -> tuple[int, int, str]:
    """Return the start, end and replacement of ``edit`` without its unchanged prefix and suffix."""
    prefix_length, suffix_length = count_common_affixes(original[edit.start : edit.end], edit.new)
    new = edit.new[prefix_length : len(edit.new) - suffix_length]
    return edit.start + prefix_length, edit.end - suffix_length, new
