"""The one-sentence explanation of each edit."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

from quillprint.features.counting import hash_ngrams
from quillprint.features.ngram_totals import tokenize_visible_text
from quillprint.rewriting.edits import Edit, Proposal
from quillprint.rewriting.objectives import NgramObjective
from quillprint.rewriting.rules.spelling_convention import CONVERSION_GROUP

_SUBJECTS_BY_KIND = {
    "spelling": "This spelling is",
    "contraction": "This form, contracted or not, is",
    "connective": "This link between clauses is",
    "that": "This use of an optional “that” is",
    "relative": "This start of a relative clause is",
    "comma": "This use of an optional comma is",
    "punctuation": "This punctuation between clauses is",
    "split": "Two sentences here are",
    "join": "One sentence here is",
    "move": "This word order is",
    "order": "This word order is",
    "paraphrase": "This rewrite by the language model is",
}
CONVERSION_REASON = "One spelling convention, British or American, is used throughout."
_MIN_RATIO, _MIN_COUNT = 1.5, 3


class ReasonWording(NamedTuple):
    """A job's wording of reasons.

    Attributes:
        effect: The end of a sentence such as "This spelling is".
        removed: The template, with ``token`` and ``ratio``, for a token of the avoided style.
        added: The same for a token of the target style.
    """

    effect: str
    removed: str
    added: str


class _TokenUsage(NamedTuple):
    """A token's counts in equal amounts of the avoided style and of the target style."""

    text: str
    key: int
    avoided_count: float
    target_count: float


def explain_edits(
    texts: Sequence[str],
    proposals: Sequence[Sequence[Proposal]],
    objective: NgramObjective,
    wording: ReasonWording,
) -> list[tuple[Edit, ...]]:
    """Return each text's edits, explained by their most distinctive token rate or by their kind."""
    edits = list(chain.from_iterable(proposals))
    old_texts = [
        text[edit.start : edit.end]
        for text, text_edits in zip(texts, proposals, strict=True)
        for edit in text_edits
    ]
    tokens = tokenize_visible_text([*old_texts, *(edit.new for edit in edits), ""])
    counts = objective.compare_token_counts(hash_ngrams(tokens.folded_hashes, 1))
    columns = (column.tolist() for column in (tokens.folded_hashes, *counts))
    usages = list(map(_TokenUsage, tokens.get_token_texts(), *columns, strict=True))
    rows = [usages[start:stop] for start, stop in pairwise(tokens.offsets.tolist())]
    reasons = map(partial(_choose_reason, wording), edits, rows, rows[len(edits) :], strict=False)
    explained = (
        Edit(edit.start, edit.end, edit.new, edit.kind, old, reason)
        for edit, old, reason in zip(edits, old_texts, reasons, strict=True)
    )
    return [tuple(islice(explained, len(text_edits))) for text_edits in proposals]


def _choose_reason(
    wording: ReasonWording,
    edit: Proposal,
    old_tokens: list[_TokenUsage],
    new_tokens: list[_TokenUsage],
) -> str:
    if edit.kind in ("typography", "spacing"):
        return f"A typing habit can identify you, so this was made plain: {edit.group}."
    if edit.kind == "misspelling":
        return "This corrects a misspelling."
    if edit.group == CONVERSION_GROUP:
        return CONVERSION_REASON
    if not edit.is_required and edit.kind != "paraphrase":
        common_keys = {usage.key for usage in old_tokens} & {usage.key for usage in new_tokens}
        removed = [
            usage
            for usage in old_tokens
            if usage.key not in common_keys and usage.avoided_count >= _MIN_COUNT
        ]
        added = [
            usage
            for usage in new_tokens
            if usage.key not in common_keys and usage.target_count >= _MIN_COUNT
        ]
        highest = max(removed, key=_compute_ratio, default=None)
        lowest = min(added, key=_compute_ratio, default=None)
        if highest and (ratio := _compute_ratio(highest)) >= _MIN_RATIO:
            return wording.removed.format(token=highest.text, ratio=ratio)
        if lowest and (ratio := _compute_ratio(lowest)) <= 1 / _MIN_RATIO:
            return wording.added.format(token=lowest.text, ratio=1 / ratio)
    return f"{_SUBJECTS_BY_KIND.get(edit.kind, 'This wording is')} {wording.effect}."


def _compute_ratio(usage: _TokenUsage) -> float:
    return (usage.avoided_count + 1) / (usage.target_count + 1)
