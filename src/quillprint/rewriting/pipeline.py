"""Running the rules, the language model and the filters over batches of drafts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from quillprint.models.chat_server import ServerError
from quillprint.rewriting.documents import ParsedDraft, parse_drafts
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Proposal, overlaps_any
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.invisible import make_visible_draft, map_edits, map_sentences
from quillprint.rewriting.neural.filters import EntailmentFilter, FluencyFilter, MaskedWordFilter
from quillprint.rewriting.protocols import EditFilter, EditLists
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.rules.rewriter import RuleRewriter
from quillprint.rewriting.rules.spelling_convention import CONVERSION_GROUP
from quillprint.rewriting.search import GainFilter, GreedySearch, Strength
from quillprint.rewriting.sentence_search import SentenceSearch
from quillprint.runtime.cluster import get_current_cluster
from quillprint.runtime.parallel import map_on_cluster, parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.text.syntax.pipelines import fetch_pipeline
from quillprint.text.tokens import split_text_batches
lazy from quillprint.rewriting.steering.rewriter import SteeredRewriter

# A batch for the language model fills its decoder about twice, and is one task on a cluster.
_BATCH_CHARACTERS, _MODEL_BATCH_CHARACTERS = 100_000, 12_000
_MIN_BATCHES_FOR_PROCESSES = 3  # each new process spends seconds on loading the parser
_MIN_ENTAILMENT = 0.8


@dataclass
class PipelineOutput:
    """The work on some drafts.

    Attributes:
        edits: The sorted, disjoint edits of each draft.
        attempts: The sentences of each draft that the language model finished.
        failure: The server error or keyboard interrupt that stopped the model, if any.
    """

    edits: list[Sequence[Proposal]] = field(default_factory=list)
    attempts: list[Sequence[MarkedSentence]] = field(default_factory=list)
    failure: ServerError | KeyboardInterrupt | None = None


@dataclass(frozen=True)
class RewritePipeline:
    """The search for the edits that bring drafts to ``goal``.

    Attributes:
        keep: Phrases that no edit may change.
        is_neural: Whether to propose context-dependent edits, and test edits with small models.
        rewriter: The language model that rewrites sentences, if any.
        uses_server: Whether ``rewriter`` calls a server, which only this machine may reach.
    """

    goal: StyleGoal
    strength: Strength
    keep: Sequence[str] = ()
    is_neural: bool = False
    rewriter: SteeredRewriter | None = None
    uses_server: bool = False

    def edit_drafts(self, drafts: Sequence[Draft]) -> PipelineOutput:
        """Return the edits of every draft.

        After a server error the remaining drafts get the rules' edits, and after an interrupt none.
        Either is raised if the model has finished no sentence.
        """
        batch_size = _MODEL_BATCH_CHARACTERS if self.rewriter else _BATCH_CHARACTERS
        ranges = split_text_batches([draft.text for draft in drafts], batch_size)
        batches = [drafts[start:stop] for start, stop in ranges]
        output = PipelineOutput()
        try:
            for part in track_progress(self._map_batches(batches), "Editing", len(batches)):
                output.edits += part.edits
                output.attempts += part.attempts
                if part.failure:
                    output.failure = part.failure
                    break
        except KeyboardInterrupt as interrupt:
            output.failure = interrupt
        if output.failure and not any(output.attempts):
            raise output.failure
        remaining = drafts[len(output.edits) :]
        if remaining and isinstance(output.failure, ServerError):
            output.edits += replace(self, rewriter=None).edit_drafts(remaining).edits
        output.edits += [()] * (len(drafts) - len(output.edits))
        output.attempts += [()] * (len(drafts) - len(output.attempts))
        return output

    def _apply_rules(
        self, documents: Sequence[ParsedDraft], *, is_neural: bool
    ) -> list[ParsedDraft]:
        """Add the rules' edits to the ``selected_edits`` of ``documents``, which they avoid."""
        return self._select_edits(documents, self._propose_edits(documents, is_neural), is_neural)

    def _map_batches(self, batches: Sequence[Sequence[Draft]]) -> Iterator[PipelineOutput]:
        if self.uses_server:
            return map(self._edit_batch, batches)
        # A neural model uses every core by itself.
        if self.is_neural or len(batches) < _MIN_BATCHES_FOR_PROCESSES or get_current_cluster():
            return map_on_cluster(self._edit_batch, batches)
        fetch_pipeline("en")  # otherwise each process would download it, without a notice
        return parallel_map(self._edit_batch, batches, processes=True)

    def _edit_batch(self, drafts: Sequence[Draft]) -> PipelineOutput:
        documents = parse_drafts([make_visible_draft(draft) for draft in drafts], self.keep)
        if self.rewriter:
            output = self._edit_with_model(documents, self.rewriter)
        else:
            documents = self._apply_rules(documents, is_neural=self.is_neural)
            output = PipelineOutput([item.selected_edits for item in documents], [()] * len(drafts))
        output.edits = list(map(map_edits, drafts, output.edits, strict=True))
        output.attempts = list(map(map_sentences, drafts, output.attempts, strict=True))
        return output

    def _edit_with_model(
        self, documents: Sequence[ParsedDraft], rewriter: SteeredRewriter
    ) -> PipelineOutput:
        """The slow filters run last, so that they test no edit of a sentence that is replaced."""
        documents = self._apply_rules(documents, is_neural=False)
        search = SentenceSearch(documents, rewriter, self.goal, self.strength, self.keep)

        def complete_edits(is_neural: bool) -> list[Sequence[Proposal]]:
            replaced = list(
                map(_replace_sentences, documents, search.select_replacements(), strict=True)
            )
            # The spelling convention was decided before the candidates were spelled in it.
            proposals = [
                [edit for edit in edits if edit.group != CONVERSION_GROUP]
                for edits in self._propose_edits(replaced, is_neural)
            ]
            selected = self._select_edits(replaced, proposals, is_neural)
            return [document.selected_edits for document in selected]

        output = PipelineOutput()
        try:
            search.request_candidates()
            output.edits = complete_edits(is_neural=True)
        except (ServerError, KeyboardInterrupt) as failure:
            output.edits, output.failure = complete_edits(is_neural=False), failure
        output.attempts += search.list_attempts()
        return output

    def _propose_edits(self, documents: Sequence[ParsedDraft], is_neural: bool) -> EditLists:
        rewriter = RuleRewriter(is_neural, self.goal.normalizes_typography)
        return rewriter.propose_edits(documents, self.goal.objective)

    def _select_edits(
        self, documents: Sequence[ParsedDraft], proposals: EditLists, is_neural: bool
    ) -> list[ParsedDraft]:
        edits: EditLists = [
            [*document.selected_edits, *(edit for edit in group if not overlaps_any(edit, spans))]
            for document, group in zip(documents, proposals, strict=True)
            for spans in [[(edit.start, edit.end) for edit in document.selected_edits]]
        ]
        filters: list[EditFilter] = [GreedySearch(self.goal.objective, self.strength)]
        if is_neural:
            gain_filter = GainFilter(self.goal.objective, self.strength)
            prefilters = gain_filter, MaskedWordFilter(), FluencyFilter()
            filters = [*prefilters, *filters, EntailmentFilter(_MIN_ENTAILMENT)]
        for edit_filter in filters:
            edits = edit_filter.filter_edits(documents, edits)
        return [
            replace(document, selected_edits=group)
            for document, group in zip(documents, edits, strict=True)
        ]


def _replace_sentences(document: ParsedDraft, replacements: Sequence[Proposal]) -> ParsedDraft:
    """Select only ``replacements``, and the document's spelling conversion outside them."""
    spans = [(edit.start, edit.end) for edit in replacements]
    conversion = (
        replace(edit, is_required=True)
        for edit in document.selected_edits
        if edit.group == CONVERSION_GROUP and not overlaps_any(edit, spans)
    )
    selected = sorted([*replacements, *conversion], key=lambda edit: edit.start)
    return replace(document, selected_edits=selected)
