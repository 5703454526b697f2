"""Filters that test edits with a masked language model, a causal one, or an entailment model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from quillprint.models.neural import ModelKind, NeuralModel, load_model
from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.neural.loss_changes import compute_loss_changes
from quillprint.rewriting.neural.mask_filling import predict_masked_words
from quillprint.rewriting.neural.text_pairs import compute_entailment
from quillprint.rewriting.protocols import EditLists
from quillprint.rewriting.rules.typography import normalize_typography
from quillprint.runtime.errors import DownloadError
from quillprint.runtime.messages import OptionRef

FILTER_MODELS: dict[ModelKind, str] = {
    "masked": "distilbert/distilroberta-base",
    "causal": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "classifier": "cross-encoder/nli-deberta-v3-xsmall",
}
_MAX_LOSS_INCREASE, _MAX_CONTEXT_DEPENDENT_LOSS_INCREASE = 6.0, 2.0
_LOSS_PER_TOKEN = 2.0  # the loss that an additional token adds even if it is fluent
_PASSAGE_WORDS = 45
_MAX_CONTEXT_CHARACTERS = 2500  # pasted data can be one sentence, and attention is quadratic


@cache
def load_filter_model(kind: ModelKind) -> NeuralModel:
    try:
        return load_model(FILTER_MODELS[kind], kind)
    except DownloadError as error:
        raise DownloadError(
            t"{error} Or make only the safe edits, with {OptionRef('neural', False)}."
        ) from error


class MaskedWordFilter:
    """Rejects a context-dependent word that the masked model does not predict at its position."""

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        edit_contexts = [
            {edit: _get_mask_context(document, edit) for edit in filter(_needs_mask, candidates)}
            for document, candidates in zip(documents, edits, strict=True)
        ]
        contexts = list(dict.fromkeys(chain.from_iterable(map(dict.values, edit_contexts))))
        if not contexts:
            return edits
        predictions = predict_masked_words(load_filter_model("masked"), contexts)
        words_by_context = dict(zip(contexts, predictions, strict=True))
        return [
            [
                edit
                for edit in candidates
                if edit not in context_by_edit
                or _split_article(edit.new)[1].lower() in words_by_context[context_by_edit[edit]]
            ]
            for candidates, context_by_edit in zip(edits, edit_contexts, strict=True)
        ]


def _get_mask_context(document: ParsedDraft, edit: Proposal) -> tuple[str, str]:
    start, end = document.get_context_span(edit)
    prefix = document.text[start : edit.start] + _split_article(edit.new)[0]
    return normalize_typography(prefix), normalize_typography(document.text[edit.end : end])


def _split_article(replacement: str) -> tuple[str, str]:
    """Return the leading indefinite article with its space, if there is one, and the rest."""
    article, space, rest = replacement.partition(" ")
    return (article + space, rest) if article.lower() in ("a", "an") and rest else ("", replacement)


def _needs_mask(edit: Proposal) -> bool:
    return edit.is_context_dependent and _split_article(edit.new)[1].isalpha()


class FluencyFilter:
    """Rejects an edit that raises the causal model's loss too much, and sets ``fluency_cost``."""

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        passages, scored_edits, accepted = [], [], []
        for index, (document, candidates) in enumerate(zip(documents, edits, strict=True)):
            edits_by_passage = _group_by_passage(document, candidates)
            for span, passage_edits in edits_by_passage.items():
                variants = [document.render_span(span, [edit]) for edit in passage_edits]
                passages.append((document.render_span(span), variants))
                scored_edits += [(index, edit) for edit in passage_edits]
            scored = set(chain.from_iterable(edits_by_passage.values()))
            unscored = (edit for edit in candidates if edit not in scored)
            accepted.append([edit for edit in unscored if not edit.is_context_dependent])
        changes = compute_loss_changes(load_filter_model("causal"), passages) if passages else []
        for (index, edit), change in zip(scored_edits, changes, strict=True):
            is_strict = edit.is_context_dependent
            if change.loss <= (
                _MAX_CONTEXT_DEPENDENT_LOSS_INCREASE if is_strict else _MAX_LOSS_INCREASE
            ):
                fluency_cost = change.loss - _LOSS_PER_TOKEN * change.token_count
                accepted[index].append(replace(edit, fluency_cost=fluency_cost))
        return accepted


def _group_by_passage(
    document: ParsedDraft, edits: Sequence[Proposal]
) -> dict[Span, list[Proposal]]:
    """Group the optional ``edits`` by passage. Short adjacent sentences share one, for context."""
    passages: dict[Span, list[Proposal]] = {}
    span = (0, -2)
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.group or edit.is_required:
            continue
        start, end = document.get_context_span(edit)
        if end - start > _MAX_CONTEXT_CHARACTERS:
            continue
        is_full = document.text.count(" ", span[0], start) > _PASSAGE_WORDS
        if not passages or is_full or start > span[1] + 4:
            span = start, end
            passages.setdefault(span, [])
        elif end > span[1]:
            passage_edits, span = passages.pop(span), (span[0], end)
            passages[span] = passage_edits
        passages[span].append(edit)
    return passages


@dataclass(frozen=True)
class EntailmentFilter:
    """Rejects a sentence's context-dependent edits unless both versions entail each other.

    The edits of a sentence are tested together, so they must be disjoint.
    """

    min_probability: float

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        groups: dict[tuple[int, Span], list[Proposal]] = defaultdict(list)
        for index, (document, candidates) in enumerate(zip(documents, edits, strict=True)):
            for edit in candidates:
                if edit.is_context_dependent:
                    groups[index, document.get_context_span(edit)].append(edit)
        if not groups:
            return edits
        probabilities = compute_entailment(
            load_filter_model("classifier"),
            [documents[index].render_span(span) for index, span in groups],
            [documents[index].render_span(span, group) for (index, span), group in groups.items()],
        )
        rejected = {
            (index, edit)
            for ((index, _), group), probability in zip(groups.items(), probabilities, strict=True)
            for edit in group
            if probability < self.min_probability
        }
        return [
            [edit for edit in candidates if (index, edit) not in rejected]
            for index, candidates in enumerate(edits)
        ]
