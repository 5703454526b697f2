"""The page of ``restyle``, whose result is the editor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from quillprint.jobs.table import JOBS
from quillprint.reports.restyling import describe_ranks
from quillprint.restyling.target_author import TargetAuthor
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.writers.trees.nodes import Node
from quillprint.web.editor.session import (
    DRAFT_FIELD,
    STRENGTH_HINT,
    Assessment,
    EditorSession,
    PageWording,
    describe_draft,
)
from quillprint.web.inputs.author_choices import parse_author
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest


class RestylingEditor(EditorSession):
    output_stem = "restyled"
    keep_metadata = True

    def _fit_style(self, drafts: Sequence[Draft]) -> dict[str, Any]:
        like = self.request.corpora["like"]
        self.author = parse_author(self.request.form, like)
        self._target = TargetAuthor(like.corpus, self.author, drafts=drafts)
        self.goal, name = self._target.goal, self._target.name or "the author"
        self.wording = PageWording(
            title=f"Edit toward the style of {name}",
            caution="The suggestions change wording and punctuation, and should keep the meaning. "
            "Read each one before you accept it.",
            person=name,
            sentences_title=f"The sentences that are least like {name}",
        )
        return {"like": self._target}

    def assess_text(
        self, text: str, tree: Node, sentences: tuple[MarkedSentence, ...]
    ) -> Assessment:
        ranks = self._target.standings(text)
        summary = describe_ranks(replace(self.rewrite, after=ranks), self._target.name)
        return Assessment(ranks, summary, needs_rewording=any(rank.rank > 1 for rank in ranks))

    def constrain_draft(self, draft: Draft) -> Draft:
        return self._target.protect_own_sentences(draft)


def run_restyling(request: JobRequest) -> JobOutput:
    editor = RestylingEditor(request)
    return editor.build_output(author=editor.author)


PAGE = JobPage(
    JOBS["restyle"],
    question="How would this author put it?",
    summary="Edit a draft toward an author's style without changing its meaning, while "
    "attributors keep score.",
    action="Open the editor",
    custom_inputs=[
        DRAFT_FIELD,
        InputField(
            "like",
            "Texts in the style to adopt",
            "2,500 words or more by the author. Texts by other authors serve as a contrast.",
            author_control="single",
        ),
    ],
    run=run_restyling,
    summarize_result=describe_draft,
    example={"draft": "draft.txt", "like": "others/Nixon"},
    hints={"strength": STRENGTH_HINT},
    hidden_options=("neural",),
    template="editor.html",
)
