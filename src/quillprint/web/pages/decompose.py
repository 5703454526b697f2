"""The page of ``decompose``."""

from quillprint.decomposition.marked_docx import build_marked_docx
from quillprint.decomposition.result import Decomposition
from quillprint.jobs.table import JOBS
from quillprint.web.downloads import Download, build_zip
from quillprint.web.inputs.uploads import get_suffix
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest


def run_decomposition(request: JobRequest) -> JobOutput:
    result, file = request.call_job(), request.corpora["document"].file
    downloads = {}
    if file and get_suffix(file.name) == ".docx" and result.has_highlights:
        title = (
            "Copy coloured by writer" if result.seams else "Copy with the unusual passages marked"
        )
        downloads["marked.docx"] = Download(title, lambda: build_marked_docx(file.data, result))
    if result.verdict == "several_hands":
        downloads["hands.zip"] = Download("Each writer’s text", lambda: _zip_author_texts(result))
    return request.build_output(result, downloads)


def _zip_author_texts(result: Decomposition) -> bytes:
    texts = {f"hand-{hand.author + 1}.txt": result.get_text(hand.author) for hand in result.hands}
    texts["set-aside.txt"] = result.get_text(None)
    return build_zip({name: f"{text}\n".encode() for name, text in texts.items() if text})


PAGE = JobPage(
    JOBS["decompose"],
    question="How many people wrote this?",
    summary="Find where the style of one document changes and which passages are unusual, "
    "with the differences that show it.",
    action="Analyse the document",
    custom_inputs=[
        InputField(
            "document",
            "The document",
            "400 words or more. For a Word file (.docx), you can download a copy with the findings "
            "marked.",
            "document",
        ),
        InputField(
            "known",
            "Samples of the likely authors",
            "Optional. With samples, the writers can be named, and passages that are unlike the "
            "samples are listed.",
        ),
    ],
    run=run_decomposition,
    example={"document": "merged.txt", "authors": "2"},
    hints={"unit": "The writer can change at the end of each of these."},
    template="decompose.html",
    is_featured=True,
)
