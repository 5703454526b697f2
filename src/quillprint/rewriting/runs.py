"""One run of a rewriting job: reading the draft, finding and reviewing edits, and writing it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit, OffsetMap, apply_edits
from quillprint.rewriting.engine import FoundEdits, RewriteEngine
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.options import DraftSource, ReviewCallback, RewriteOptions
from quillprint.rewriting.reasons import CONVERSION_REASON
from quillprint.rewriting.results import (
    EditedText,
    MarkedSentence,
    PartialRewrite,
    RewriteInterrupt,
)
from quillprint.rewriting.saved_edits import load_saved_edits
from quillprint.rewriting.suggestions import add_rule_alternatives
from quillprint.rewriting.writers.collection import DocumentCollection
from quillprint.runtime.files import check_output, find_existing_path
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice
from quillprint.runtime.results import Signature


class RewriteRun:
    """Creating a run reads the draft and checks the options, the output and the server.

    Args:
        job: The name of the job.
        draft: The documents to rewrite.
        options: The job's options.
        sources: The job's other inputs, which the output must not replace.
        keep_metadata: Whether Markdown output keeps its comments and all its front matter.
    """

    def __init__(
        self,
        job: str,
        draft: DraftSource,
        options: RewriteOptions,
        sources: Sequence[object],
        *,
        keep_metadata: bool = False,
    ) -> None:
        self._job, self._options = job, options
        self._engine = RewriteEngine(options) if options.runs_search else None
        self.collection = (
            draft
            if isinstance(draft, DocumentCollection)
            else DocumentCollection(draft, keep_metadata=keep_metadata)
        )
        self.drafts = self.collection.drafts
        if options.output is not None:
            input_paths = [
                find_existing_path(item)
                for source in (draft, options.replay, *sources)
                for item in (source if isinstance(source, list | tuple) else [source])
            ]
            for path in self.collection.get_output_paths(options.output):
                check_output(path, input_paths)
            self.collection.check_output(options.output)

    def find_edits(self, goal: StyleGoal) -> FoundEdits:
        """Return the edits to replay, or else those of a new search.

        Raises:
            RewriteInterrupt: After Ctrl+C, with the finished work, which is also written beside
                the output.
        """
        if self._engine is None:
            assert self._options.replay is not None
            edits = load_saved_edits(self._options.replay, self.drafts)
            return FoundEdits(edits, {"method": "replay"})
        found = self._engine.edit_drafts(self.drafts, goal)
        if found.is_interrupted:
            raise RewriteInterrupt(self._save_partial_work(found))
        return found

    def apply_edits(self, found: FoundEdits, goal: StyleGoal) -> list[EditedText]:
        """Review the edits, write the output, and return each text with its marked sentences."""
        options, edits = self._options, found.edits
        if review := options.review:
            edits = [_apply_review(review, *pair) for pair in zip(self.drafts, edits, strict=True)]
        results = list(map(_edit_text, self.drafts, edits, strict=True))
        if options.output is not None:
            self.collection.write_output(options.output, [result.edits for result in results])
        attempts = [
            _map_attempts(sentences, result, goal)
            for sentences, result in zip(found.attempts or [()] * len(edits), results, strict=True)
        ]
        marked: Sequence[tuple[MarkedSentence, ...]] = [()] * len(results)
        if options.check:
            drafts = list(map(_build_edited_draft, self.drafts, results, strict=True))
            furthest = [
                _add_unused_candidates(goal.find_sentences(result.text), sentences)
                for result, sentences in zip(results, attempts, strict=True)
            ]
            marked = add_rule_alternatives(drafts, furthest, goal, options.keep)
        return [
            replace(
                result,
                sentences=sentences,
                unrewritten=tuple(item for item in tried if item.reason),
            )
            for result, sentences, tried in zip(results, marked, attempts, strict=True)
        ]

    def build_signature(self, settings: Mapping[str, Any], inputs: Mapping[str, Any]) -> Signature:
        """Return the signature of the run, given the fingerprints of its other ``inputs``."""
        inputs = {"draft": self.collection.fingerprint, **inputs}
        return Signature(job=self._job, settings=settings, seed=self._options.seed, inputs=inputs)

    def list_notices(self, found: FoundEdits) -> Iterator[Notice]:
        """Yield the notices on the draft, its edits and its output."""
        yield from (*self.collection.notices, *found.notices)
        yield from self.collection.build_output_notices(self._options.output)

    def _save_partial_work(self, found: FoundEdits) -> PartialRewrite:
        """Write the work under a new name, since the output may hold a complete earlier result."""
        message = "The run was interrupted, so part of the draft still has its original wording."
        if self._options.output is not None:
            output = Path(self._options.output).absolute()
            paths = (output.with_stem(f"{output.stem}-partial-{number}") for number in count(1))
            path = next(path for path in paths if not path.exists())
            self.collection.write_output(path, found.edits)
            message += f" The finished work is in {path}; give that as the draft to continue."
        notices = (*self.list_notices(found), Notice("interrupted", message))
        for notice in notices:
            emit_notice(notice)
        return PartialRewrite(
            results=tuple(map(_edit_text, self.drafts, found.edits, strict=True)),
            signature=self.build_signature(found.settings, {}),
            notices=notices,
        )


def _apply_review(review: ReviewCallback, draft: Draft, edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """Return the edits that ``review`` accepts, without a partly accepted spelling conversion."""
    accepted = tuple(review(draft, edits))
    conversion = {edit for edit in edits if edit.reason == CONVERSION_REASON}
    if conversion.issubset(accepted):
        return accepted
    return tuple(edit for edit in accepted if edit not in conversion)


def _edit_text(draft: Draft, edits: Sequence[Edit]) -> EditedText:
    ordered = tuple(sorted(edits, key=lambda edit: (edit.start, edit.end)))
    text = apply_edits(draft.text, ordered)
    return EditedText(id=draft.id, original=draft.text, text=text, edits=ordered)


def _build_edited_draft(draft: Draft, result: EditedText) -> Draft:
    """Return ``draft`` after its edits. An edit that contains markup is protected as a whole."""
    offsets = OffsetMap(result.edits)
    boundary_spans = [offsets.map_span((offset, offset)) for offset in draft.markup_boundaries]
    return replace(
        draft,
        text=result.text,
        protected_spans=(
            *map(offsets.map_span, draft.protected_spans),
            *((start, end) for start, end in boundary_spans if start < end),
        ),
        markup_boundaries=tuple(start for start, end in boundary_spans if start == end),
        mark_offsets=tuple(offsets.map_span((mark, mark))[0] for mark in draft.mark_offsets),
    )


def _map_attempts(
    attempts: Sequence[MarkedSentence], result: EditedText, goal: StyleGoal
) -> list[MarkedSentence]:
    """Move ``attempts`` to the edited text, and score them there."""
    offsets = OffsetMap(result.edits)
    spans = [offsets.map_span((item.start, item.end)) for item in attempts]
    texts = [result.text[start:end] for start, end in spans]
    scores = goal.objective.compute_distances(texts).tolist()
    mapped = []
    for item, (start, end), text, score in zip(attempts, spans, texts, scores, strict=True):
        # A rule may have joined the sentence to a neighbour, which its candidates lack.
        is_intact = not (offsets.is_inside_edit(item.start) or offsets.is_inside_edit(item.end))
        alternatives = item.alternatives if is_intact else ()
        mapped.append(MarkedSentence(start, end, text, score, alternatives, item.reason))
    return mapped


def _add_unused_candidates(
    sentences: Sequence[MarkedSentence], attempts: Sequence[MarkedSentence]
) -> list[MarkedSentence]:
    """Replace each sentence by the model's span around it, if there is one."""
    enclosing = (
        next(
            (item for item in attempts if item.start <= sentence.start < sentence.end <= item.end),
            sentence,
        )
        for sentence in sentences
    )
    return sorted(
        (item for item in dict.fromkeys(enclosing) if item.score > 0), key=lambda item: -item.score
    )
