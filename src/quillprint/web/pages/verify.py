"""The page of ``verify``."""

from quillprint.jobs.table import JOBS
from quillprint.runtime.errors import InputError
from quillprint.verification.population import split_by_author
from quillprint.web.errors import RequestError
from quillprint.web.inputs.author_choices import parse_author
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest


def run_verification(request: JobRequest) -> JobOutput:
    known = request.corpora["known"]
    author = parse_author(request.form, known)
    try:
        _, other_authors_texts = split_by_author(known.corpus, author)
    except InputError as error:
        message = "These texts are by several authors. Choose the one whom you are asking about."
        raise RequestError(message, "known") from error
    if "others" not in request.corpora and not other_authors_texts:
        raise RequestError(
            "Verification compares the person with other writers. Add texts by at least two.",
            "others",
        )
    return request.build_output(request.call_job(author=author), author=author)


PAGE = JobPage(
    JOBS["verify"],
    question="Did this one person write it?",
    summary="Weigh the evidence for a single author when anyone else might have written the text.",
    action="Weigh the evidence",
    custom_inputs=[
        InputField(
            "known",
            "Texts by that person",
            "Writing that is certainly theirs.",
            author_control="single",
        ),
        InputField(
            "questioned", "The text in question", "One or more. Each gets a verdict.", "unlabelled"
        ),
        InputField(
            "others",
            "Texts by other writers",
            "Five or more writers of the same kind and period, with two texts each. "
            "Not needed if the first set holds them too.",
        ),
    ],
    run=run_verification,
    example={"known": "known/Obama", "questioned": "questioned/2013.txt", "others": "others"},
)
