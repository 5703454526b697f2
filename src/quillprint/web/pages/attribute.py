"""The page of ``attribute``."""

from quillprint.jobs.table import JOBS
from quillprint.scoring.registry import DEFAULT_METHOD, get_scorers
from quillprint.web.attributor_cache import train_cached_attributor
from quillprint.web.errors import RequestError
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest


def run_attribution(request: JobRequest) -> JobOutput:
    known = request.corpora["known"]
    if len(known.index_authors()) < 2:
        raise RequestError(
            "Attribution chooses among two or more authors. Add another's texts, or correct the "
            "authors here. To ask about one author alone, use Verify.",
            "known",
        )
    training_settings = request.select_settings(JOBS["train attributor"])
    attributor = train_cached_attributor(known, **training_settings)
    result = request.call_job(known=attributor, **dict.fromkeys(training_settings))
    return request.build_output(result)


PAGE = JobPage(
    JOBS["attribute"],
    question="Who wrote this?",
    summary="Compare a text with the writing of several candidates. See who is closest, how far "
    "to trust that, and the habits that point to them.",
    action="Compare",
    custom_inputs=[
        InputField(
            "known",
            "Texts by the candidates",
            "Two or more authors. Several texts each, of the same kind as the one in question, "
            "do best.",
        ),
        InputField(
            "questioned", "The text in question", "One or more. Each gets a verdict.", "unlabelled"
        ),
        InputField(
            "others",
            "Texts by other writers",
            "Optional. Five or more writers of the same kind and period who are not candidates. "
            "They help to tell whether someone else wrote the text.",
        ),
    ],
    run=run_attribution,
    example={"known": "known", "questioned": "questioned/1997.txt"},
    choices={
        "method": {DEFAULT_METHOD: "Quillprint’s own"}
        | {name: scorer.title for name, scorer in get_scorers("frequency_distance").items()}
    },
    hints={"method": "The other methods are there to repeat published studies."},
    is_featured=True,
)
