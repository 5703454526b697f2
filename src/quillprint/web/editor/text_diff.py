"""The edits between a draft and the editor's text, for the report and for saved edits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from quillprint.rewriting.edits import Edit

# Lines are matched first and then the words inside them, since matching takes quadratic time.
_LINE, _WORD = re.compile(r"[^\n]+|\n+"), re.compile(r"\w+ ?|\n+|.")


class AcceptedEdit(NamedTuple):
    """An accepted suggestion at ``start:end`` of the editor's text.

    ``edit_index`` is its index among the edits for the original text, if it is one of them.
    """

    start: int
    end: int
    edit_index: int | None
    kind: str
    reason: str


def compute_edits(
    original: str, text: str, suggestions: Sequence[Edit], accepted: Sequence[AcceptedEdit]
) -> tuple[Edit, ...]:
    """Return edits that turn ``original`` into ``text``, even if ``accepted`` is wrong.

    A difference within an accepted edit has its kind and reason, and any other the kind ``typed``.
    """
    edits: list[Edit] = []
    old_offset = new_offset = 0
    starts = {item.edit_index: item.start for item in accepted}
    for index, edit in enumerate(suggestions):
        start = starts.get(index, -1)
        if old_offset <= edit.start and new_offset <= start and text.startswith(edit.new, start):
            old_span, new_span = original[old_offset : edit.start], text[new_offset:start]
            edits += _diff_text(old_span, new_span, old_offset, (_LINE, _WORD))
            edits.append(edit)
            old_offset, new_offset = edit.end, start + len(edit.new)
    edits += _diff_text(original[old_offset:], text[new_offset:], old_offset, (_LINE, _WORD))
    return tuple(_label_edits(edits, [item for item in accepted if item.edit_index is None]))


def diff_words(old: str, new: str, offset: int = 0) -> Iterator[Edit]:
    """Yield the edits of whole words that turn ``old``, at ``offset``, into ``new``."""
    return _diff_text(old, new, offset, (_WORD,))


def _label_edits(edits: Sequence[Edit], accepted: Sequence[AcceptedEdit]) -> Iterator[Edit]:
    shift = 0
    for edit in edits:
        start, end = edit.start + shift, edit.start + shift + len(edit.new)
        shift += len(edit.new) - (edit.end - edit.start)
        matches = (item for item in accepted if item.start <= end and start <= item.end)
        item = next(matches, None) if edit.kind == "typed" else None
        yield replace(edit, kind=item.kind, reason=item.reason) if item else edit


def _diff_text(
    old: str, new: str, offset: int, patterns: Sequence[re.Pattern[str]]
) -> Iterator[Edit]:
    if old == new:
        return
    if not patterns:
        yield Edit(offset, offset + len(old), new, "typed", old, "You typed this.")
        return
    old_tokens, new_tokens = map(patterns[0].findall, (old, new))
    offsets = list(accumulate(map(len, old_tokens), initial=offset))
    opcodes = SequenceMatcher(None, old_tokens, new_tokens).get_opcodes()
    for _, old_start, old_end, new_start, new_end in opcodes:
        old_span = "".join(old_tokens[old_start:old_end])
        new_span = "".join(new_tokens[new_start:new_end])
        yield from _diff_text(old_span, new_span, offsets[old_start], patterns[1:])
