"""Sentence-wide edits in a document with markup.

Links, formatted runs and the words that carry footnote marks are *anchors*. If a replacement
contains the anchors of its span in order, it is equivalent to one edit between each two anchors,
and those edits leave the markup intact.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from quillprint.rewriting.drafts import STRAIGHT_QUOTES, Draft, Span
from quillprint.rewriting.edits import Edit, Proposal


class Markup:
    """The markup boundaries and protected spans of ``draft``."""

    def __init__(self, draft: Draft) -> None:
        self._text = draft.text
        self._is_protected = np.zeros(len(draft.text), dtype=bool)
        for start, end in draft.protected_spans:
            self._is_protected[start:end] = True
        self._mark_offsets = frozenset(draft.mark_offsets)
        self._boundaries = sorted({*draft.markup_boundaries, *chain(*draft.protected_spans)})

    def find_anchors(self, start: int, end: int) -> list[Span]:
        """Return the sorted, disjoint anchors in a span. Each consists of whole words."""
        text, boundaries = self._text, self._list_boundaries(start, end)
        marks = [offset for offset in boundaries if offset in self._mark_offsets]
        offsets = [start, *(offset for offset in boundaries if offset not in marks), end]
        runs = self._select_runs(list(pairwise(offsets)))
        anchors = []
        for first, last in [*runs, *((offset, offset) for offset in marks)]:
            if first == last and self._is_final_mark(first, end):
                continue
            if text[first:last].strip(" "):
                first += len(text[first:last]) - len(text[first:last].lstrip(" "))
                last = first + len(text[first:last].rstrip(" "))
            else:
                last = first = start + len(text[start:first].rstrip(" "))
                first = max(first - 1, start)
            while first > start and not _is_word_edge(text[first - 1], text[first]):
                first -= 1
            while last < end and not _is_word_edge(text[last], text[last - 1]):
                last += 1
            anchors.append((first, last))
        return merge_spans(anchors)

    def split_edit[E: Edit | Proposal](self, edit: E) -> list[E] | None:
        """Return equivalent edits that cross no markup, or None if ``edit`` moves an anchor."""
        text, new = self._text, edit.new
        boundaries = self._list_boundaries(edit.start, edit.end)
        # Maps offsets of the draft to offsets of the replacement.
        cuts: dict[int, int] = {edit.start: 0, edit.end: len(new)}
        if boundaries and self._is_final_mark(boundaries[-1], edit.end):
            if not new.endswith(text[boundaries[-1] : edit.end]):
                return None
            cuts[boundaries[-1]] = len(new) - (edit.end - boundaries[-1])
        for start, end in self.find_anchors(edit.start, edit.end):
            old_offsets = _find_occurrences(text[start:end], text[edit.start : edit.end])
            new_offsets = _find_occurrences(text[start:end], new)
            if len(old_offsets) != len(new_offsets) or start - edit.start not in old_offsets:
                return None
            shift = new_offsets[old_offsets.index(start - edit.start)] - start
            for offset in (start, *self._list_boundaries(start, end), end):
                if cuts.setdefault(offset, offset + shift) != offset + shift:
                    return None
        # The remaining boundaries are separated from an anchor by spaces only.
        for offset in (offset for offset in boundaries if offset not in cuts):
            left = max(cut for cut in cuts if cut < offset)
            right = min(cut for cut in cuts if cut > offset)
            gap = new[cuts[left] : cuts[right]]
            if text[left:offset].strip(" "):
                cuts[offset] = cuts[left] + len(gap.rstrip(" "))
            else:
                cuts[offset] = cuts[right] - len(gap.lstrip(" "))
        edits = []
        for (start, new_start), (end, new_end) in pairwise(sorted(cuts.items())):
            if new_start > new_end:
                return None
            if (replacement := new[new_start:new_end]) != text[start:end]:
                if self._is_protected[start:end].any():
                    return None
                edits.append(replace(edit, start=start, end=end, new=replacement))
        return edits if edit.start < edit.end else [edit]

    def _list_boundaries(self, start: int, end: int) -> list[int]:
        boundaries = self._boundaries
        return boundaries[bisect_right(boundaries, start) : bisect_left(boundaries, end)]

    def _is_final_mark(self, offset: int, end: int) -> bool:
        """Return whether a mark at ``offset`` precedes only the span's final punctuation."""
        return offset in self._mark_offsets and not self._text[offset:end].strip(".!?")

    def _select_runs(self, runs: list[Span]) -> list[Span]:
        """Return the protected runs, and the shortest others that leave no two adjacent runs free.

        A draft does not record which run has the plain format. Either choice keeps the markup.
        """
        # The best selections so far, as (length, runs): unconstrained, and with the last run.
        best: tuple[int, list[Span]] = (0, [])
        with_last = best
        for start, end in runs:
            extended = best[0] + end - start, [*best[1], (start, end)]
            best = extended if self._is_protected[start:end].any() else min(extended, with_last)
            with_last = extended
        return [(start, end) for start, end in best[1] if start < end]


def split_edits(draft: Draft, edits: Iterable[Edit]) -> Iterator[Edit]:
    """Yield ``edits``, each split at the markup in its span if it keeps the anchors."""
    markup = Markup(draft)
    for edit in edits:
        yield from markup.split_edit(edit) or [edit]


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return the union of ``spans`` as sorted, disjoint, non-empty spans."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        elif start < end:
            merged.append((start, end))
    return merged


def _is_word_edge(outer: str, inner: str) -> bool:
    """Return whether an anchor may end with the character ``inner``, beside ``outer``."""
    return not (inner.isspace() or outer.isalnum())


def _find_occurrences(phrase: str, text: str) -> list[int]:
    """Return the offsets of ``phrase`` as whole words, in either style of quotation marks."""
    pattern = rf"(?<![^\W_]){re.escape(phrase.translate(STRAIGHT_QUOTES))}(?![^\W_])"
    return [match.start() for match in re.finditer(pattern, text.translate(STRAIGHT_QUOTES))]
