"""The page of ``obfuscate``, whose result is the editor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from quillprint.jobs.table import JOBS
from quillprint.obfuscation.details import merge_details
from quillprint.obfuscation.writer import Writer
from quillprint.reports.obfuscation import (
    CAUTION,
    describe_evidence,
    describe_ranks,
    describe_subject,
    format_marker_label,
)
from quillprint.rewriting.details import find_details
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
from quillprint.web.job_pages import InputField, JobPage
from quillprint.web.rendering import render_template

_MAX_MARKERS = 16


class ObfuscationEditor(EditorSession):
    output_stem = "disguised"
    wording = PageWording(
        title="Edit out what gives you away",
        caution=CAUTION,
        person="you",
        sentences_title="The sentences that point to you most",
        legend={"s1": "style marker", "s3": "name or detail"},
        download_note="They also show your habits, so keep them to yourself.",
        unscored_note="A missing score is no sign of safety.",
    )

    def _fit_style(self, drafts: Sequence[Draft]) -> dict[str, Any]:
        mine, others = self.request.corpora["mine"], self.request.corpora.get("others")
        self._writer = Writer(mine.corpus, others.corpus if others else None, drafts=drafts)
        self.goal = self._writer.goal
        return {"mine": self._writer, "others": None}

    def assess_text(
        self, text: str, tree: Node, sentences: tuple[MarkedSentence, ...]
    ) -> Assessment:
        ranks, subject = self._writer.standings(text), self._writer.measure_subject(text)
        markers = [
            (format_marker_label(marker), describe_evidence(marker), marker.places)
            for marker in self._writer.tells(text)[:_MAX_MARKERS]
        ]
        details = merge_details(self.file.list_details(tree), find_details(text))
        highlights = [
            (span, "detail", f"“{detail.text}” may point to you ({detail.kind}).")
            for detail in details
            for span in detail.places
        ]
        highlights += (
            (span, "marker", f"{label} is a habit of your earlier texts: {evidence}.")
            for label, evidence, spans in markers
            for span in spans
        )
        markers_html = render_template(
            "editor_markers.html",
            subject=describe_subject(subject),
            rows=[(label, evidence, len(spans)) for label, evidence, spans in markers],
            details=details,
        )
        return Assessment(
            ranks,
            describe_ranks(
                replace(self.rewrite, after=ranks, subject=subject, sentences=sentences)
            ),
            needs_rewording=any(rank.rank == 1 for rank in ranks),
            highlights=highlights,
            markers_html=markers_html,
        )


PAGE = JobPage(
    JOBS["obfuscate"],
    question="What gives me away?",
    summary="Find the habits in a draft that point to you, and edit them out while attributors "
    "keep score. It lowers the risk, and cannot promise anonymity.",
    action="Open the editor",
    custom_inputs=[
        DRAFT_FIELD,
        InputField(
            "mine",
            "Your earlier writing",
            "What others could read under your name: 2,500 words or more.",
            "unlabelled",
        ),
        InputField(
            "others",
            "Texts by other likely writers",
            "Optional. People who could also have written the draft. Without them, you are "
            "compared with ordinary present-day prose.",
        ),
    ],
    run=lambda request: ObfuscationEditor(request).build_output(),
    summarize_result=describe_draft,
    example={"draft": "draft.txt", "mine": "known/Obama", "others": "others"},
    hints={"strength": STRENGTH_HINT},
    hidden_options=("neural",),
    template="editor.html",
    is_featured=True,
)
