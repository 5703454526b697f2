"""The rewriter that asks a sentence model for candidates, checks them, and retries failures."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.fidelity.checks import find_violations
from quillprint.rewriting.steering.constraints import ATTEMPT_COUNT
from quillprint.rewriting.steering.requests import (
    SentenceRequest,
    build_request,
    list_rewritable_spans,
)
from quillprint.rewriting.steering.sentence_models import Replies, SentenceModel
from quillprint.rewriting.steering.styles import (
    Example,
    Prompt,
    SteeringStyle,
    build_author_prompt,
    load_plain_prompt,
)
from quillprint.runtime.progress import track_progress

_LONG_SPAN_WORDS = 36
_NO_REPLY = "The model gave no complete rewrite."
_UNCHANGED = "The model found no other wording."
_ALTERED_FIXED_SPAN = "It changes a quotation, a name, a number or other protected text."


@dataclass(frozen=True)
class SentenceRewrite:
    """The outcome for one span of a document.

    Attributes:
        candidates: Replacements that passed every fidelity check.
        rejection_reason: If there is no candidate, why the last attempt failed.
    """

    document_index: int
    start: int
    end: int
    candidates: tuple[str, ...] = ()
    rejection_reason: str | None = None


@dataclass
class _Task:
    """The work on one span. ``replies`` are all that the model gave, so none is checked twice."""

    document: ParsedDraft
    rewrite: SentenceRewrite
    replies: set[str] = field(default_factory=set)

    @property
    def span(self) -> Span:
        return self.rewrite.start, self.rewrite.end


class SteeredRewriter:
    """Rewrites whole sentences with ``model``, in the direction of ``style``."""

    def __init__(self, model: SentenceModel, style: SteeringStyle) -> None:
        self._model, self._style = model, style
        self._prompt: Prompt | None = None

    def list_spans(self, document: ParsedDraft) -> list[Span]:
        """Return the spans of ``document`` that can be rewritten."""
        return list_rewritable_spans(document)

    def stream_rewrites(
        self,
        documents: Sequence[ParsedDraft],
        spans: Sequence[tuple[int, Span]],
        *,
        candidate_count: int = 1,
        first_attempt: int = 0,
    ) -> Generator[SentenceRewrite]:
        """Yield one outcome for each of ``spans``, as it finishes. Closing stops the work.

        Args:
            documents: The documents that ``spans`` refer to.
            spans: Each a document's index and a span from ``list_spans``. They start in order.
            candidate_count: How many faithful candidates a span needs before it is finished.
            first_attempt: Calls with different values give different candidates.
        """
        tasks = [_Task(documents[index], SentenceRewrite(index, *span)) for index, span in spans]
        rewrites = self._run_tasks(tasks, candidate_count, first_attempt * ATTEMPT_COUNT)
        return track_progress(rewrites, "Rewriting sentences", len(tasks))

    def _run_tasks(
        self, tasks: list[_Task], candidate_count: int, first_attempt: int
    ) -> Iterator[SentenceRewrite]:
        if not tasks:
            return
        stop_attempt = first_attempt + ATTEMPT_COUNT + candidate_count - 1
        queue = deque(
            build_request(task.document, task.span, key, first_attempt)
            for key, task in enumerate(tasks)
        )
        for replies in self._model.generate_replies(self._get_prompt(), self._style, queue):
            _check_replies(tasks, replies)
            for request, _ in replies:
                rewrite = tasks[request.key].rewrite
                # The last attempts run in a nearly empty batch, so a long span gets one fewer.
                is_long = request.text.count(" ") >= _LONG_SPAN_WORDS
                attempt = request.attempt + 1 + (is_long and request.attempt == first_attempt)
                if len(rewrite.candidates) < candidate_count and attempt < stop_attempt:
                    queue.appendleft(replace(request, attempt=attempt))
                else:
                    yield replace(rewrite, rejection_reason=None) if rewrite.candidates else rewrite

    def _get_prompt(self) -> Prompt:
        """For an author, the examples lead from the model's neutral rewrites to the originals."""
        if self._prompt is None:
            sentences, prompt = self._style.author_sentences, load_plain_prompt()
            queue = deque(SentenceRequest(key, text) for key, text in enumerate(sentences))
            batches = self._model.generate_replies(prompt, replace(self._style, weight=0), queue)
            examples = sorted(
                (request.key, texts[0].strip())
                for replies in batches
                for request, texts in replies
                if texts
            )
            pairs = [Example(plain, sentences[key]) for key, plain in examples]
            self._prompt = build_author_prompt(pairs) if pairs else prompt
        return self._prompt


def _check_replies(tasks: Sequence[_Task], replies: Replies) -> None:
    """Add each faithful reply to its task's candidates, and record why the others failed."""
    pending: list[tuple[_Task, str, str, str]] = []
    for request, texts in replies:
        task = tasks[request.key]
        if not texts:
            task.rewrite = replace(task.rewrite, rejection_reason=_NO_REPLY)
        for text in map(request.normalize_reply, texts):
            if text in task.replies:
                continue
            task.replies.add(text)
            new = request.restore_fixed_spans(text)
            if text == request.text:
                task.rewrite = replace(task.rewrite, rejection_reason=_UNCHANGED)
            elif new and task.document.protected_spans.allows_edit(
                Proposal(*task.span, new, "paraphrase")
            ):
                pending.append((task, request.text, text, new))
            else:
                task.rewrite = replace(task.rewrite, rejection_reason=_ALTERED_FIXED_SPAN)
    if not pending:
        return
    reasons = find_violations([item[1] for item in pending], [item[2] for item in pending])
    for (task, _, _, new), reason in zip(pending, reasons, strict=True):
        if reason:
            task.rewrite = replace(task.rewrite, rejection_reason=reason)
        else:
            task.rewrite = replace(task.rewrite, candidates=(*task.rewrite.candidates, new))
