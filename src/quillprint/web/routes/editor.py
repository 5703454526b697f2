"""The editor's endpoints. Each takes the present document, and scores, searches or writes it."""

from collections.abc import Generator
from contextlib import closing
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends
from fastapi.responses import Response
from pydantic import BaseModel

from quillprint.attribution.author_ranks import MIN_WORDS
from quillprint.reports.edits import explain_ranks, format_rank, format_score
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.engine import RewriteEngine
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.writers.trees.nodes import Node
from quillprint.runtime.input_encoding import using_encoding
from quillprint.web.downloads import build_attachment, build_zip
from quillprint.web.editor.session import EDITS_FILE, TEXT_FILE, EditorSession, create_engine
from quillprint.web.editor.streaming import Event, EventStream
from quillprint.web.editor.suggestions import SuggestionEncoder
from quillprint.web.editor.text_diff import AcceptedEdit, compute_edits
from quillprint.web.errors import RequestError
from quillprint.web.inputs.corpora import read_single_document
from quillprint.web.job_pages import INPUTS_ARCHIVE
from quillprint.web.multipart import Upload
from quillprint.web.rendering import render_template
from quillprint.web.session import CurrentSession

router = APIRouter(prefix="/runs/{run_id}/editor")

_SEARCH_SETTINGS = ("strength", "keep")


class DocumentBody(BaseModel):
    document: Node


class ScoresBody(DocumentBody):
    """``previous_scores`` are those of the last response, by attributor."""

    previous_scores: list[tuple[str, float]] = []


class SuggestionsBody(DocumentBody):
    """A search for single ``edits``, or for the rules' ``variants`` or a model's ``rewrites``.

    ``ranges`` are the positions of the sentences to reword. By default the library chooses them.
    """

    mode: Literal["edits", "variants", "rewrites"]
    ranges: list[Span] | None = None
    settings: dict[str, str] = {}
    attempt: int = 0


class AcceptedRange(BaseModel):
    range: Span
    index: int | None = None
    kind: str
    reason: str


class FileBody(DocumentBody):
    accepted: list[AcceptedRange] = []


def _get_editor(run_id: str, session: CurrentSession) -> EditorSession:
    editor = session.get_output(run_id).context.get("editor")
    if not isinstance(editor, EditorSession):
        raise RequestError("This result has no editor.", status=404)
    return editor


Editor = Annotated[EditorSession, Depends(_get_editor)]


@router.post("/scores")
def score_document(body: ScoresBody, editor: Editor) -> dict[str, Any]:
    editor.saved_tree = body.document
    text = editor.project_tree(body.document)
    sentences = editor.goal.find_sentences(text.draft.text)
    with editor.request.page.using_labels():
        assessment = editor.assess_text(text.draft.text, body.document, sentences)
        scores_html = render_template(
            "editor_scores.html",
            editor=editor,
            min_words=MIN_WORDS,
            assessment=assessment,
            explain_ranks=explain_ranks,
            has_sentences=bool(sentences),
            original_ranks={rank.attributor: rank for rank in editor.rewrite.before},
            previous_scores=dict(body.previous_scores),
            format_rank=format_rank,
            format_score=format_score,
        )
    return {
        "scores_html": scores_html,
        "markers_html": assessment.markers_html,
        "scores": [(rank.attributor, rank.score) for rank in assessment.ranks],
        "highlights": [
            {"range": text.to_positions(*span), "kind": kind, "reason": reason}
            for span, kind, reason in assessment.highlights
        ],
        "sentences": [
            {"range": text.to_positions(sentence.start, sentence.end), "text": sentence.text}
            for sentence in sentences
        ],
    }


@router.post("/download-size")
def describe_download(editor: Editor) -> str | None:
    with editor.request.page.using_labels():
        return create_engine({}, uses_model=True).describe_download()


@router.post("/suggestions")
def stream_suggestions(body: SuggestionsBody, editor: Editor, session: CurrentSession) -> Response:
    generation = session.generation
    return EventStream(
        _search_suggestions(body, editor),
        editor.request.page,
        lambda: session.generation != generation,
        uses_model=body.mode == "rewrites",
    ).build_response()


def _search_suggestions(body: SuggestionsBody, editor: EditorSession) -> Generator[Event]:
    text, controls = editor.project_tree(body.document), editor.request.page.controls
    if not text.draft.text.strip():
        return
    settings = {
        name: value
        for name in _SEARCH_SETTINGS
        if (value := controls[name].parse_value(body.settings.get(name, ""))) is not None
    }
    engine = create_engine(settings, uses_model=body.mode == "rewrites")
    draft, encoder = editor.constrain_draft(text.draft), SuggestionEncoder(text)
    if body.mode == "edits":
        (edits,) = engine.edit_drafts([draft], editor.goal).edits
        yield {"suggestions": encoder.encode_edits(edits)}
        return
    spans = body.ranges and [text.to_offsets(*positions) for positions in body.ranges]
    with closing(_stream_sentences(engine, draft, editor.goal, spans, body.attempt)) as sentences:
        for sentence in sentences:
            scores = editor.goal.objective.compute_distances(sentence.alternatives).tolist()
            failure = sentence.reason and {
                "range": text.to_positions(sentence.start, sentence.end),
                "kind": "failure",
                "reason": f"The model's rewrites of this sentence were rejected. {sentence.reason}",
            }
            yield {"suggestions": encoder.encode_sentence(sentence, scores), "failure": failure}


def _stream_sentences(
    engine: RewriteEngine, draft: Draft, goal: StyleGoal, spans: list[Span] | None, attempt: int
) -> Generator[MarkedSentence]:
    """If the draft as a whole has reached ``goal``, go on with its furthest sentences."""
    sentence = None
    with closing(engine.stream_suggestions(draft, goal, spans, attempt)) as sentences:
        for sentence in sentences:
            yield sentence
    if sentence is None and spans is None and (furthest := goal.find_sentences(draft.text)):
        spans = [(item.start, item.end) for item in furthest]
        yield from engine.stream_suggestions(draft, goal, spans, attempt)


@router.post("/files/{file_name}")
def download_file(file_name: str, body: FileBody, editor: Editor) -> Response:
    request, rewrite = editor.request, editor.rewrite
    if file_name == editor.output_name:
        return build_attachment(file_name, editor.file.build_file(body.document))
    text = editor.project_tree(body.document)
    if file_name == f"{editor.output_stem}.txt":
        return build_attachment(file_name, text.draft.text.encode(errors="backslashreplace"))
    accepted = [
        AcceptedEdit(*text.to_offsets(*item.range), item.index, item.kind, item.reason)
        for item in body.accepted
    ]
    edits = compute_edits(rewrite.original, text.draft.text, rewrite.edits, accepted)
    with request.page.using_labels():
        result = editor.replay_edits(edits, body.document)
        if file_name == INPUTS_ARCHIVE:
            files = request.build_input_files() | {EDITS_FILE: result.to_json().encode()}
            files |= {} if editor.file.format == "text" else {TEXT_FILE: rewrite.original.encode()}
            return build_attachment(file_name, build_zip(files))
        if download := request.list_downloads(request.build_output(result)).get(file_name):
            return build_attachment(file_name, download.build())
    raise RequestError("There is no such file.", status=404)


@router.post("/form")
def open_form(body: DocumentBody, editor: Editor, session: CurrentSession) -> str:
    """Return the address of the job's form, with the present document as its draft."""
    request = editor.request
    file = Upload(editor.output_name, editor.file.build_file(body.document))
    with using_encoding(request.corpora["draft"].encoding), request.page.using_labels():
        draft = read_single_document([file])
    session.add_corpus(draft, next(field for field in request.page.inputs if field.name == "draft"))
    corpus_ids = {name: corpus.id for name, corpus in {**request.corpora, "draft": draft}.items()}
    return f"{request.page.job.name}?{urlencode(corpus_ids)}"
