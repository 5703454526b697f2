"""Edits and alternative sentences as the suggestions of ``static/editor/suggestions.js``."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from quillprint.reports.edits import NORMALIZATION_KINDS, get_edit_context, show_invisible
from quillprint.rewriting.edits import Edit, trim_edit
from quillprint.rewriting.markup import Markup
from quillprint.rewriting.reasons import CONVERSION_REASON
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.writers.trees.projection import TreeText
from quillprint.web.editor.text_diff import diff_words

_MAX_CONTEXT_LENGTH = 40
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(?:\S+[ \n]?)?\Z"), re.compile(r"(?:[ \n]?\S+)?")
_SENTENCE_REASON = "This rewords the sentence. Check that it still says what you mean."

type Suggestion = dict[str, Any]


class SuggestionEncoder:
    """Converts offsets in the draft of ``text`` to positions in its tree."""

    def __init__(self, text: TreeText) -> None:
        self._tree_text, self._text = text, text.draft.text
        self._markup = Markup(text.draft)

    def encode_edits(
        self, edits: Sequence[Edit], *, with_indices: bool = False
    ) -> list[Suggestion]:
        """Return a suggestion for each edit, or for each normalization or spelling conversion."""
        suggestions: dict[object, Suggestion] = {}
        for index, edit in enumerate(edits):
            is_grouped = edit.kind in NORMALIZATION_KINDS or edit.reason == CONVERSION_REASON
            key = edit.reason if is_grouped else index
            if key not in suggestions:
                before, after = get_edit_context(self._text, edit)
                old, new = show_invisible(edit.old), show_invisible(edit.new)
                parts = [("span", before), ("del", old), ("ins", new), ("span", after)]
                suggestions[key] = _build_suggestion(edit, parts)
            encoded = self._encode_edit(edit) | {"index": index if with_indices else None}
            suggestions[key]["edits"].append(encoded)
        return list(suggestions.values())

    def encode_sentence(
        self, sentence: MarkedSentence, scores: Sequence[float]
    ) -> list[Suggestion]:
        """Return a suggestion for each alternative. Its score is its distance from the goal."""
        suggestions = []
        for new, score in zip(sentence.alternatives, scores, strict=True):
            old = self._text[sentence.start : sentence.end]
            edit = Edit(sentence.start, sentence.end, new, "paraphrase", old, _SENTENCE_REASON)
            fields = {"is_sentence": True, "score": score, "edits": [self._encode_edit(edit)]}
            suggestions.append(_build_suggestion(edit, list(_compare_sentences(old, new))) | fields)
        return suggestions

    def _encode_edit(self, edit: Edit) -> dict[str, Any]:
        """Return the edit's range, that range with the word on each side, and its changes."""
        text, to_positions = self._text, self._tree_text.to_positions
        before = _WORD_BEFORE.search(text, max(edit.start - _MAX_CONTEXT_LENGTH, 0), edit.start)
        after = _WORD_AFTER.match(text, edit.end, edit.end + _MAX_CONTEXT_LENGTH)
        assert before and after
        edit_range = to_positions(edit.start, edit.end)
        changes = []
        for part in self._split_edit(edit):
            start, end, new = trim_edit(text, part)
            attaches_left = start == end and (start > part.start or part.start == part.end)
            if not self._tree_text.draft.has_editable_layout:
                new = new.replace("\n", " ")
            spans = self._tree_text.split_span(start, end)
            if start == end and not attaches_left:
                spans = [(to_positions(start, start + 1)[0],) * 2]
            for span in spans:
                clipped = (min(max(position, edit_range[0]), edit_range[1]) for position in span)
                changes.append([*clipped, new, attaches_left])
                new = ""
        context = to_positions(before.start(), after.end())
        return {"range": edit_range, "context": context, "changes": changes}

    def _split_edit(self, edit: Edit) -> Iterator[Edit]:
        """Yield parts of ``edit`` that leave its markup, lines and paragraphs in place."""
        for part in self._markup.split_edit(edit) or [edit]:
            old = self._text[part.start : part.end]
            yield from diff_words(old, part.new, part.start) if "\n" in old else [part]


def _build_suggestion(edit: Edit, parts: list[tuple[str, str]]) -> Suggestion:
    """``parts`` are the tag and text of each element that displays ``edit``."""
    return {
        "kind": edit.kind,
        "reason": edit.reason,
        "new": edit.new,
        "parts": [(tag, text) for tag, text in parts if text],
        "is_sentence": False,
        "edits": [],
    }


def _compare_sentences(old: str, new: str) -> Iterator[tuple[str, str]]:
    offset = 0
    for edit in diff_words(old, new):
        yield from (("span", old[offset : edit.start]), ("del", edit.old), ("ins", edit.new))
        offset = edit.end
    yield "span", old[offset:]
