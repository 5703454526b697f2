"""The choice, for each sentence, between a language model's candidates and the rules' edits.

The sentences furthest from the goal go to the model first, and later rounds spend more candidates
only on those that are still furthest. A document gets no more replacements than it needs to reach
the objective's target, and the model stops once every document has.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import ceil

import numpy as np

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.edits import Proposal, overlaps_any
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.post_editing import Candidate, post_edit_candidates
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.search import Strength
lazy from quillprint.rewriting.steering.rewriter import SentenceRewrite, SteeredRewriter

_CHECK_INTERVAL = 24  # finished sentences between two tests of whether the model can stop
_FRACTION_PER_STEP = 0.1  # of the sentences; gains are recomputed between steps
# A new sentence also removes habits that the objective cannot see, so the rules' gain counts less.
_RULE_GAIN_WEIGHT = 0.5


@dataclass
class _SentenceOptions:
    """The versions of one span. ``rule_text`` is its text with the rules' edits."""

    span: Span
    rule_text: str
    candidates: list[str] = field(default_factory=list)
    rejection_reason: str | None = None


class SentenceSearch:
    """The state of the search in one batch. It stays valid if ``request_candidates`` raises.

    Args:
        documents: The drafts. Their ``selected_edits`` are those of a search of the rules alone.
        rewriter: The source of candidates.
        goal: The style to reach.
        strength: The rounds of candidates.
        keep: Phrases that no edit may change.
    """

    def __init__(
        self,
        documents: Sequence[ParsedDraft],
        rewriter: SteeredRewriter,
        goal: StyleGoal,
        strength: Strength,
        keep: Sequence[str],
    ) -> None:
        self._documents, self._rewriter = documents, rewriter
        self._goal, self._strength, self._keep = goal, strength, keep
        self._pending_rewrites: list[SentenceRewrite] = []
        self._options = [
            {
                span: _SentenceOptions(span, document.render_span(span, document.get_edits(span)))
                for span in rewriter.list_spans(document)
            }
            for document in documents
        ]

    def request_candidates(self) -> None:
        """Run the model, round by round, until every document has reached the target."""
        for round_index, (fraction, candidate_count) in enumerate(self._strength.rounds):
            if not (requests := self._list_requests(fraction)):
                return
            stream = self._rewriter.stream_rewrites(
                self._documents,
                requests,
                candidate_count=candidate_count,
                first_attempt=round_index,
            )
            with closing(stream):
                for rewrite in stream:
                    self._pending_rewrites.append(rewrite)
                    if (
                        len(self._pending_rewrites) >= _CHECK_INTERVAL
                        and not self._list_unfinished()
                    ):
                        return

    def select_replacements(self) -> list[list[Proposal]]:
        """Return the sorted replacements of sentences in each document."""
        return [replacements for replacements, _ in self._select_all()]

    def list_attempts(self) -> list[list[MarkedSentence]]:
        """Return the spans that the model attempted, with their candidates or the failure."""
        self._post_edit_candidates()
        return [
            [
                MarkedSentence(
                    *span,
                    document.text[slice(*span)],
                    score=0.0,
                    alternatives=tuple(item.candidates),
                    reason=None if item.candidates else item.rejection_reason,
                )
                for span, item in options.items()
                if item.candidates or item.rejection_reason
            ]
            for document, options in zip(self._documents, self._options, strict=True)
        ]

    def _list_unfinished(self) -> list[int]:
        return [index for index, (_, excess) in enumerate(self._select_all()) if excess > 0]

    def _list_requests(self, fraction: float) -> list[tuple[int, Span]]:
        """Return the ``fraction`` of each unfinished document that is furthest from the goal."""
        ranked = []
        for index in self._list_unfinished():
            # The rewriter has already retried a sentence that has failed.
            items = [
                item
                for item in self._options[index].values()
                if item.candidates or not item.rejection_reason
            ]
            versions = [(item.span, text) for item in items for text in item.candidates]
            versions += [(item.span, item.rule_text) for item in items]
            scores = self._goal.objective.compute_distances([text for _, text in versions])
            distances: dict[Span, float] = defaultdict(lambda: np.inf)
            for (span, _), score in zip(versions, scores.tolist(), strict=True):
                distances[span] = min(distances[span], score)
            order = sorted((-distance, index, span) for span, distance in distances.items())
            ranked += order[: ceil(fraction * len(order))]
        return [(index, span) for _, index, span in sorted(ranked)]

    def _post_edit_candidates(self) -> None:
        destinations, candidates = [], []
        for rewrite in self._pending_rewrites:
            document, span = self._documents[rewrite.document_index], (rewrite.start, rewrite.end)
            item = self._options[rewrite.document_index][span]
            item.rejection_reason = rewrite.rejection_reason
            is_british = document.spelling_convention.is_british_after(document.selected_edits)
            destinations += [item] * len(rewrite.candidates)
            candidates += [Candidate(document, span, new, is_british) for new in rewrite.candidates]
        texts = post_edit_candidates(candidates, self._goal, self._strength, self._keep)
        for item, text in zip(destinations, texts, strict=True):
            item.candidates += [text] * (text not in item.candidates)
        self._pending_rewrites = []

    def _select_all(self) -> Iterator[tuple[list[Proposal], float]]:
        self._post_edit_candidates()
        return map(self._select_in_document, self._documents, self._options, strict=True)

    def _select_in_document(
        self, document: ParsedDraft, options: dict[Span, _SentenceOptions]
    ) -> tuple[list[Proposal], float]:
        """Return the replacements, and the loss above the target that remains after them."""
        versions = [
            Proposal(*span, text, kind)
            for span, item in options.items()
            for kind, texts in (("rules", [item.rule_text]), ("paraphrase", item.candidates))
            for text in texts
        ]
        spans = sorted(options)
        other_edits = [edit for edit in document.selected_edits if not overlaps_any(edit, spans)]
        (scores,) = self._goal.objective.score_edits([document], [[*versions, *other_edits]])
        for index in range(len(other_edits)):
            scores.accept_edit(len(versions) + index)
        starts = np.array([edit.start for edit in versions], dtype=int)
        weights = np.array(
            [
                (_RULE_GAIN_WEIGHT if edit.kind == "rules" else 1) / (edit.end - edit.start)
                for edit in versions
            ]
        )
        step_size = ceil(_FRACTION_PER_STEP * len(spans))
        is_pending, replacements = np.ones(len(versions), dtype=bool), []
        while scores.compute_excess() > 0:
            ratios = scores.compute_gains()[: len(versions)] * weights
            if not len(eligible := np.flatnonzero(is_pending & (ratios > 0))):
                break
            for index in eligible[np.argsort(-ratios[eligible], kind="stable")][:step_size]:
                if is_pending[index] and scores.compute_excess() > 0:
                    is_pending[starts == starts[index]] = False
                    scores.accept_edit(index)
                    if versions[index].kind == "paraphrase":
                        replacements.append(replace(versions[index], is_required=True))
        return sorted(replacements, key=lambda edit: edit.start), scores.compute_excess()
