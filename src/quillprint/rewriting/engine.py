"""The rewriting engine of one set of options: its models, their download, and its notices."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from quillprint.corpus.documents import format_names
from quillprint.models.chat_server import ServerError
from quillprint.models.download_sizes import confirm_download, describe_download
from quillprint.models.neural import INSTALL_COMMAND, has_neural, require_neural
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.neural.filters import FILTER_MODELS
from quillprint.rewriting.options import RewriteOptions
from quillprint.rewriting.pipeline import PipelineOutput, RewritePipeline
from quillprint.rewriting.reasons import explain_edits
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.rules.typography import match_quotes
from quillprint.rewriting.search import STRENGTHS
from quillprint.rewriting.suggestions import stream_suggestions
from quillprint.runtime.cluster import get_current_cluster
from quillprint.runtime.errors import DownloadError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.languages import is_english
lazy from quillprint.rewriting.steering import sentence_models
lazy from quillprint.rewriting.steering.rewriter import SteeredRewriter
lazy from quillprint.rewriting.steering.styles import SteeringStyle


@dataclass(frozen=True)
class FoundEdits:
    """The edits of each draft, and how they came about.

    Attributes:
        edits: The edits of each draft.
        settings: The effective settings, for the result's signature.
        attempts: The sentences of each draft that the language model finished, if it ran.
        notices: Remarks on the edits.
        is_interrupted: Whether Ctrl+C stopped the search early.
    """

    edits: Sequence[Sequence[Edit]]
    settings: dict[str, Any]
    attempts: Sequence[Sequence[MarkedSentence]] = ()
    notices: Sequence[Notice] = ()
    is_interrupted: bool = False


class RewriteEngine:
    """Finds edits as ``options`` request. Creating it checks the server and the extra only.

    Attributes:
        is_neural: Whether the extra ``neural`` is used.
        model_name: The language model that rewrites sentences, or None if only rules edit.
    """

    def __init__(self, options: RewriteOptions) -> None:
        self._options = options
        self.is_neural = has_neural() if options.neural is None else options.neural
        self.model_name = options.paraphrase
        if not self.model_name and self.is_neural and options.strength != "light":
            self.model_name = sentence_models.DEFAULT_MODEL
        self._model = self.model_name and sentence_models.create_sentence_model(
            self.model_name, options.server, options.send_to, options.seed
        )
        if options.neural or options.paraphrase:
            require_neural("Editing with language models")

    def describe_download(self) -> str | None:
        """Return a sentence on the models that must be downloaded first, or None if none must."""
        return describe_download(self._list_local_models())

    def edit_drafts(self, drafts: Sequence[Draft], goal: StyleGoal) -> FoundEdits:
        """Return the edits that bring each of ``drafts`` toward ``goal``."""
        non_english_ids = [draft.id for draft in drafts if not is_english(draft.text)]
        if len(non_english_ids) < len(drafts) and (
            self._options.server or not get_current_cluster()
        ):
            self._confirm_download()
        output = self._build_pipeline(goal).edit_drafts(drafts)
        texts = [draft.text for draft in drafts]
        edits = explain_edits(texts, output.edits, goal.objective, goal.wording)
        if not goal.normalizes_typography:
            edits = list(map(_match_draft_quotes, edits, texts, strict=True))
        settings = {
            "strength": self._options.strength,
            "keep": list(self._options.keep) or None,
            "neural": self.is_neural,
            "paraphrase": self.model_name,
        }
        notices = list(self._build_notices(non_english_ids, output))
        is_interrupted = isinstance(output.failure, KeyboardInterrupt)
        return FoundEdits(edits, settings, output.attempts, notices, is_interrupted)

    def stream_suggestions(
        self, draft: Draft, goal: StyleGoal, spans: Sequence[Span] | None = None, attempt: int = 0
    ) -> Generator[MarkedSentence]:
        """Yield sentences of ``draft`` with alternatives, until the generator is closed.

        A missing model is downloaded without a question, so call ``describe_download`` first.

        Args:
            draft: The text to improve.
            goal: The style to reach.
            spans: The sentences that overlap these spans get several alternatives each. By default
                all sentences are tried, until their first alternatives would reach ``goal``.
            attempt: Each value gives other alternatives from the language model.
        """
        return stream_suggestions(self._build_pipeline(goal), draft, spans, attempt)

    def _build_pipeline(self, goal: StyleGoal) -> RewritePipeline:
        options, rewriter = self._options, None
        if self._model:
            style = (
                SteeringStyle.toward(goal.objective, goal.example_texts)
                if goal.example_texts
                else SteeringStyle.away_from(goal.objective)
            )
            rewriter = SteeredRewriter(self._model, style)
        strength, uses_server = STRENGTHS[options.strength], options.server is not None
        return RewritePipeline(goal, strength, options.keep, self.is_neural, rewriter, uses_server)

    def _list_local_models(self) -> list[str]:
        names = [*FILTER_MODELS.values()] if self.is_neural else []
        return [self.model_name, *names] if self.model_name and not self._options.server else names

    def _confirm_download(self) -> None:
        if not confirm_download(self._list_local_models()):
            raise DownloadError(
                t"Nothing was downloaded or edited. To edit by rules alone, which needs no "
                t"language model, use {OptionRef('neural', False)}."
            )

    def _build_notices(
        self, non_english_ids: list[str], output: PipelineOutput
    ) -> Iterator[Notice]:
        if non_english_ids:
            yield Notice(
                "draft_not_english",
                f"{format_names(non_english_ids)}: this does not read as English, so its wording "
                "was not edited and its style is unchanged.",
            )
        if not self.model_name:
            if not has_neural():
                remedy: Any = f"To add it, run: {INSTALL_COMMAND}"
            elif self.is_neural:
                remedy = t"To use it, choose {OptionRef('strength', 'normal')}."
            else:
                remedy = t"To use it, choose {OptionRef('neural', True)}."
            yield Notice(
                "rules_only" if self.is_neural else "safe_edits_only",
                t"Only surface edits were made, such as spelling, punctuation and single words, so "
                t"most of the draft's style remains. Rewriting whole sentences takes a language "
                t"model, which comes with the extra `neural`. {remedy}",
            )
            return
        if isinstance(output.failure, ServerError):
            yield Notice(
                "server_failed",
                t"The server failed before the draft was finished. The sentences that it had "
                t"rewritten are kept, and the others have only surface edits. {output.failure}",
            )
        attempts = [sentence for sentences in output.attempts for sentence in sentences]
        if attempts:
            used_count = sum(edit.kind == "paraphrase" for edits in output.edits for edit in edits)
            failed_count = sum(sentence.reason is not None for sentence in attempts)
            yield Notice(
                "paraphrases_accepted",
                f"{self.model_name} rewrote {used_count:,} of the {len(attempts):,} sentences that "
                f"it tried, and had no faithful rewrite for {failed_count:,}. The checks can miss "
                "a change of meaning, so read each rewrite.",
            )


def _match_draft_quotes(edits: Sequence[Edit], text: str) -> tuple[Edit, ...]:
    replacements = match_quotes([edit.new for edit in edits], text)
    return tuple(replace(edit, new=new) for edit, new in zip(edits, replacements, strict=True))
