"""British and American spelling, decided once for a whole draft.

A conversion is one group of edits. No other edit depends on whether that group is accepted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from quillprint.rewriting.drafts import INVISIBLE_RUN
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.rules.lexicon import load_word_class
from quillprint.rewriting.rules.spelling import (
    get_american_spelling,
    get_british_spelling,
    may_be_british,
)
from quillprint.rewriting.rules.syntax import Sentence, capitalize_first
from quillprint.text.invisible import IGNORABLE

CONVERSION_GROUP = "spelling convention"

_WORD = re.compile(rf"[^\W\d_]+(?:[{IGNORABLE}]+[^\W\d_]+)*")
_CONVERSION_COST = -0.5


class _Variant(NamedTuple):
    """A word of one convention. ``edit`` respells it, and is None if it cannot be edited."""

    edit: Proposal | None
    may_be_name: bool


class SpellingConvention:
    """The spelling convention of one draft, and the edits that change it or must follow it."""

    def __init__(
        self, text: str, sentences: Sequence[Sentence], protected_spans: ProtectedSpans
    ) -> None:
        self._text = text
        self._british: list[_Variant] = []
        self._american: list[_Variant] = []
        self._has_unconvertible_word = False
        sentence_starts = {
            sentence.start for sentence in sentences if not sentence.words[0].tag.startswith("NNP")
        }
        for match in _WORD.finditer(text if sentences else ""):
            word = INVISIBLE_RUN.sub("", match[0])
            american = get_american_spelling(word.lower())
            new = american or get_british_spelling(word.lower())
            if not new:
                self._has_unconvertible_word |= may_be_british(word.lower())
                continue
            opens_sentence = match.start() in sentence_starts and word.istitle()
            may_be_name = not (word.islower() or opens_sentence)
            new = capitalize_first(new) if opens_sentence else new
            edit = Proposal(
                *match.span(),
                new,
                "spelling",
                fluency_cost=_CONVERSION_COST,
                group=CONVERSION_GROUP,
            )
            is_editable = (
                not may_be_name
                and not protected_spans.overlaps_span(*match.span())
                and protected_spans.allows_edit(edit)
            )
            variant = _Variant(edit if is_editable else None, may_be_name)
            (self._british if american else self._american).append(variant)

    def allows_edit(self, proposal: Proposal) -> bool:
        """Return whether the words that ``proposal`` adds suit the draft, converted or not."""
        old_words = _WORD.findall(self._text[proposal.start : proposal.end].lower())
        added_words = set(_WORD.findall(proposal.new.lower())).difference(old_words)
        if any(get_american_spelling(word) or may_be_british(word) for word in added_words):
            return False
        return not self._may_be_british or not any(
            get_british_spelling(word) or word in load_word_class("AMERICAN")
            for word in added_words
        )

    def harmonize_edits(self, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Return the ``proposals`` that keep to one convention, and the conversion's edits.

        A mixed draft is always converted. A British draft is offered a conversion only if every
        British word can be respelled. An American draft is never converted, because no dictionary
        here can show that none of its American words would remain.
        """
        british, american = (
            [variant for variant in variants if not variant.may_be_name]
            for variants in (self._british, self._american)
        )
        is_mixed = bool(british and american)
        is_convertible = all(variant.edit for variant in british)
        to_american = is_convertible or len(american) > len(british)
        ends_british = not to_american if is_mixed else self._may_be_british and not american
        is_optional = is_convertible and not self._has_unconvertible_word
        is_optional &= len(british) == len(self._british)
        harmonized = []
        for proposal in proposals:
            if not proposal.is_required:
                harmonized += [proposal] if self.allows_edit(proposal) else []
                continue
            correction = proposal.new.lower()
            if get_american_spelling(correction) or get_british_spelling(correction):
                is_optional = False
                respell = get_british_spelling if ends_british else get_american_spelling
                new = respell(correction) or correction
                new = capitalize_first(new) if proposal.new[0].isupper() else new
                harmonized.append(replace(proposal, new=new))
            else:
                harmonized.append(proposal)
        if is_mixed:
            conversion = _get_edits(british if to_american else american)
            return [*(replace(edit, is_required=True) for edit in conversion), *harmonized]
        return [*_get_edits(british if is_optional else []), *harmonized]

    def is_british_after(self, edits: Sequence[Proposal]) -> bool:
        """Return whether the draft has British spelling once ``edits`` are applied."""
        for edit in edits:
            if edit.group == CONVERSION_GROUP:
                return bool(get_american_spelling(edit.new.lower()))
        british_count, american_count = (
            sum(not variant.may_be_name for variant in variants)
            for variants in (self._british, self._american)
        )
        return british_count + self._has_unconvertible_word > american_count

    def list_conversion(self, *, to_british: bool) -> list[Proposal]:
        """Return the required edits that respell every editable word of the other convention."""
        variants = self._american if to_british else self._british
        return [replace(edit, is_required=True) for edit in _get_edits(variants)]

    @property
    def _may_be_british(self) -> bool:
        return bool(self._british) or self._has_unconvertible_word


def _get_edits(variants: Sequence[_Variant]) -> Iterator[Proposal]:
    return (variant.edit for variant in variants if variant.edit)
