"""Drafts are edited without their invisible characters, so those cannot affect the search."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Proposal, trim_edit
from quillprint.rewriting.markup import Markup
from quillprint.rewriting.results import MarkedSentence
from quillprint.runtime.arrays import Bools
from quillprint.text.invisible import find_invisible, map_visible_offsets, remove_invisible

INVISIBLE_MARKER_LABEL = "invisible characters"

_RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u08ff]")
_DIRECTION_MARK = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def make_visible_draft(draft: Draft) -> Draft:
    """Return ``draft`` without invisible characters, with its offsets adjusted."""
    if not any(find_invisible(draft.text)):
        return draft
    offsets = map_visible_offsets(draft.text)
    return replace(
        draft,
        text=remove_invisible(draft.text),
        protected_spans=tuple(
            (start, end) for start, end in offsets.searchsorted(draft.protected_spans).tolist()
        ),
        markup_boundaries=tuple(offsets.searchsorted(draft.markup_boundaries).tolist()),
        mark_offsets=tuple(offsets.searchsorted(draft.mark_offsets).tolist()),
    )


def map_edits(draft: Draft, edits: Sequence[Proposal]) -> Sequence[Proposal]:
    """Move ``edits`` from the visible draft to ``draft``, and remove its invisible characters."""
    if not any(find_invisible(draft.text)):
        return edits
    offsets = map_visible_offsets(draft.text).tolist()
    is_invisible, is_removable = mask_invisible(draft.text)
    is_retained = is_invisible & ~is_removable
    is_boundary = np.zeros(len(draft.text) + 1, dtype=bool)
    is_boundary[list(draft.markup_boundaries)] = True
    markup, mapped_edits = Markup(draft), []
    for edit in edits:
        start, end = offsets[edit.start], offsets[edit.end]
        while end > start and is_invisible[end - 1]:
            end -= 1
        mapped_edit = replace(edit, start=start, end=end)
        changed_start, changed_end, _ = trim_edit(draft.text, mapped_edit)
        crosses_markup = is_boundary[changed_start + 1 : changed_end].any()
        if not is_retained[start:end].any() and (
            not crosses_markup or markup.split_edit(mapped_edit)
        ):
            mapped_edits.append(mapped_edit)
            is_removable[start:end] = False
    return sorted(
        [*mapped_edits, *_propose_removals(is_removable, is_boundary)],
        key=lambda edit: (edit.start, edit.end),
    )


def map_sentences(draft: Draft, sentences: Sequence[MarkedSentence]) -> Sequence[MarkedSentence]:
    """Move ``sentences`` from the visible draft to ``draft``."""
    if not sentences or not any(find_invisible(draft.text)):
        return sentences
    offsets = map_visible_offsets(draft.text).tolist()
    spans = [(offsets[sentence.start], offsets[sentence.end - 1] + 1) for sentence in sentences]
    return [
        replace(sentence, start=start, end=end, text=draft.text[start:end])
        for sentence, (start, end) in zip(sentences, spans, strict=True)
    ]


def mask_invisible(text: str) -> tuple[Bools, Bools]:
    """Return which characters are invisible, and which of those may be removed.

    Protected spans are not exempt: a passage that was pasted from a document can carry a watermark.
    """
    is_invisible, is_retained = np.zeros((2, len(text)), dtype=bool)
    for start, end in find_invisible(text):
        is_invisible[start:end] = True
        # Beside a right-to-left script, a direction mark sets the order of the line.
        if _RIGHT_TO_LEFT.search(text[max(start - 2, 0) : start] + text[end : end + 2]):
            marks = _DIRECTION_MARK.finditer(text, start, end)
            is_retained[[mark.start() for mark in marks]] = True
    return is_invisible, is_invisible & ~is_retained


def _propose_removals(is_removable: Bools, is_boundary: Bools) -> Iterator[Proposal]:
    for run in re.finditer(b"\1+", is_removable.tobytes()):
        start = run.start()
        for end in range(start + 1, run.end() + 1):
            if is_boundary[end] or end == run.end():
                yield Proposal(
                    start, end, "", "typography", is_required=True, group=INVISIBLE_MARKER_LABEL
                )
                start = end
