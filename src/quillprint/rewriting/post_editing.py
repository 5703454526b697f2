"""The rules' safest edits, applied to the sentences that a language model wrote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from quillprint.rewriting.documents import ParsedDraft, parse_drafts
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Proposal, apply_edits
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.rules.rewriter import RuleRewriter
from quillprint.rewriting.rules.spelling_convention import CONVERSION_GROUP
from quillprint.rewriting.search import GreedySearch, Strength

# No filter reads a candidate after these edits, so the kinds that depend on a parse are left out.
_KINDS = ("typography", "spacing", "misspelling", "spelling", "contraction", "that", "comma")


@dataclass(frozen=True)
class Candidate:
    """The replacement ``text`` of a ``span``, in a ``document`` that ends up British or not."""

    document: ParsedDraft
    span: Span
    text: str
    is_british: bool


def post_edit_candidates(
    candidates: Sequence[Candidate],
    goal: StyleGoal,
    strength: Strength,
    keep: Sequence[str],
    *,
    uses_all_rules: bool = False,
) -> list[str]:
    """Return each candidate's text in its document's spelling, with the useful safe edits.

    ``uses_all_rules`` adds the edits of words and clauses, for candidates that the user will read.
    """
    if not candidates:
        return []
    documents = parse_drafts([_build_draft(candidate) for candidate in candidates], keep)
    rewriter = RuleRewriter(normalizes_typography=goal.normalizes_typography)
    proposals: list[list[Proposal]] = [
        [
            *document.spelling_convention.list_conversion(to_british=candidate.is_british),
            *(
                edit
                for edit in edits
                if (uses_all_rules or edit.kind in _KINDS) and edit.group != CONVERSION_GROUP
            ),
        ]
        for candidate, document, edits in zip(
            candidates, documents, rewriter.propose_edits(documents, goal.objective), strict=True
        )
    ]
    selected = GreedySearch(goal.objective, strength).filter_edits(documents, proposals)
    return list(map(_apply_if_allowed, candidates, selected, strict=True))


def _apply_if_allowed(candidate: Candidate, edits: Sequence[Proposal]) -> str:
    edit = Proposal(*candidate.span, apply_edits(candidate.text, edits), "paraphrase")
    return edit.new if candidate.document.protected_spans.allows_edit(edit) else candidate.text


def _build_draft(candidate: Candidate) -> Draft:
    """Protect the fixed spans of the original, which the candidate alone may not reveal."""
    document, text = candidate.document, candidate.text
    fixed_texts = [
        document.text[start:end]
        for start, end in document.protected_spans.list_fixed_spans(*candidate.span)
    ]
    # A complete quotation is recognized again, and its marks may then be straightened.
    spans = [
        _find_occurrences(fixed_text, text)
        for fixed_text in fixed_texts
        if not (fixed_text.startswith(("“", "‘", '"')) and fixed_text.endswith(("”", "’", '"')))
    ]
    return Draft("", text, tuple(chain.from_iterable(spans)), has_editable_layout=False)


def _find_occurrences(part: str, text: str) -> list[Span]:
    return [match.span() for match in re.finditer(re.escape(part), text)]
