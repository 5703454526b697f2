"""Alternatives for single sentences, for the report and for an interactive editor."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from quillprint.rewriting.documents import ParsedDraft, parse_drafts
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Proposal, apply_edits, overlaps_any
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.invisible import make_visible_draft, map_sentences
from quillprint.rewriting.pipeline import RewritePipeline
from quillprint.rewriting.post_editing import Candidate, post_edit_candidates
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.rules.rewriter import RuleRewriter
from quillprint.rewriting.rules.spelling_convention import CONVERSION_GROUP
from quillprint.rewriting.rules.typography import match_quotes
from quillprint.rewriting.search import STRENGTHS, GreedySearch
from quillprint.text.invisible import map_visible_offsets

MAX_ALTERNATIVES = 3
_VARIANT_STRENGTH = STRENGTHS["strong"]


def add_rule_alternatives(
    drafts: Sequence[Draft],
    sentences: Sequence[Sequence[MarkedSentence]],
    goal: StyleGoal,
    keep: Sequence[str] = (),
) -> list[tuple[MarkedSentence, ...]]:
    """Add the rules' variants to the ``sentences`` of each draft, and rank all alternatives."""
    excerpts = [
        _build_excerpt(draft, protected_spans, sentence)
        for draft, group in zip(drafts, sentences, strict=True)
        if group
        for protected_spans in [ProtectedSpans(draft, keep)]
        for sentence in group
    ]
    variants = iter(_list_rule_variants(parse_drafts(excerpts), goal) if excerpts else ())
    return [
        tuple(_rank_alternatives(sentence, next(variants), draft, goal) for sentence in group)
        for draft, group in zip(drafts, sentences, strict=True)
    ]


def stream_suggestions(
    pipeline: RewritePipeline, draft: Draft, spans: Sequence[Span] | None, attempt: int
) -> Generator[MarkedSentence]:
    """Yield sentences with alternatives. ``RewriteEngine.stream_suggestions`` has the contract."""
    goal, visible_draft = pipeline.goal, make_visible_draft(draft)
    (document,) = parse_drafts([visible_draft], pipeline.keep)
    if pipeline.rewriter:
        eligible = sorted(pipeline.rewriter.list_spans(document))
    else:
        eligible = [(sentence.start, sentence.end) for sentence in document.sentences]
    if spans is not None:
        requested = sorted(map(tuple, map_visible_offsets(draft.text).searchsorted(spans).tolist()))
        eligible = [span for span in eligible if overlaps_any(Proposal(*span, "", ""), requested)]
    texts = [document.text[start:end] for start, end in eligible]
    scores = goal.objective.compute_distances(texts)
    sentences = [
        MarkedSentence(start, end, text, score)
        for (start, end), text, score in zip(eligible, texts, scores.tolist(), strict=True)
    ]
    sentences.sort(key=lambda sentence: -sentence.score)
    (document_scores,) = goal.objective.score_edits([document], [[]])
    excess = document_scores.compute_excess() if spans is None else np.inf
    if excess <= 0 or not sentences:
        return
    count = pipeline.strength.rounds[0][1] if spans is None else MAX_ALTERNATIVES
    with closing(_add_candidates(pipeline, document, sentences, count, attempt)) as stream:
        for item in stream:
            excerpt = _build_excerpt(visible_draft, document.protected_spans, item)
            (variants,) = _list_rule_variants(parse_drafts([excerpt]), goal)
            sentence = _rank_alternatives(item, variants, visible_draft, goal)
            if sentence.alternatives:
                gain = sentence.score - goal.objective.compute_distances(sentence.alternatives)[0]
                if spans is None and gain <= 0:
                    continue
                excess -= gain
            yield from map_sentences(draft, [sentence])
            if excess <= 0:
                return


def _add_candidates(
    pipeline: RewritePipeline,
    document: ParsedDraft,
    sentences: Sequence[MarkedSentence],
    count: int,
    attempt: int,
) -> Generator[MarkedSentence]:
    """Yield each sentence as soon as the model, if there is one, has finished it."""
    if not pipeline.rewriter:
        yield from sentences
        return
    by_span = {(sentence.start, sentence.end): sentence for sentence in sentences}
    is_british = document.spelling_convention.is_british_after(())
    stream = pipeline.rewriter.stream_rewrites(
        [document],
        [(0, span) for span in by_span],
        candidate_count=count,
        first_attempt=attempt,
    )
    with closing(stream):
        for rewrite in stream:
            span = rewrite.start, rewrite.end
            candidates = [Candidate(document, span, new, is_british) for new in rewrite.candidates]
            # They are ranked against the original's rule variants, so they get the same rules.
            texts = post_edit_candidates(
                candidates, pipeline.goal, _VARIANT_STRENGTH, pipeline.keep, uses_all_rules=True
            )
            reason = None if texts else rewrite.rejection_reason
            yield replace(by_span[span], alternatives=tuple(texts), reason=reason)


def _build_excerpt(
    draft: Draft, protected_spans: ProtectedSpans, sentence: MarkedSentence
) -> Draft:
    """Return the sentence as a draft, with the constraints that it has in its context."""
    start, end = sentence.start, sentence.end
    fixed_spans = tuple(
        (max(first - start, 0), stop - start)
        for first, stop in protected_spans.list_fixed_spans(start, end)
    )
    boundaries = tuple(offset - start for offset in draft.markup_boundaries if start < offset < end)
    return Draft(draft.id, sentence.text, fixed_spans, boundaries, has_editable_layout=False)


def _list_rule_variants(documents: Sequence[ParsedDraft], goal: StyleGoal) -> list[list[str]]:
    """Return each sentence with all its useful edits, and with each of them alone."""
    rewriter = RuleRewriter(normalizes_typography=False)
    proposals = [
        [edit for edit in edits if edit.group != CONVERSION_GROUP]
        for edits in rewriter.propose_edits(documents, goal.objective)
    ]
    selected = GreedySearch(goal.objective, _VARIANT_STRENGTH).filter_edits(documents, proposals)
    return [
        [apply_edits(document.text, group) for group in (edits, *zip(edits)) if group]
        for document, edits in zip(documents, selected, strict=True)
    ]


def _rank_alternatives(
    sentence: MarkedSentence, variants: Sequence[str], draft: Draft, goal: StyleGoal
) -> MarkedSentence:
    texts = [*sentence.alternatives, *variants]
    if not goal.normalizes_typography:
        texts = match_quotes(texts, draft.text)
    texts = [text for text in dict.fromkeys(texts) if text != sentence.text]
    order = np.argsort(goal.objective.compute_distances(texts), kind="stable")
    return replace(sentence, alternatives=tuple(texts[index] for index in order[:MAX_ALTERNATIVES]))
