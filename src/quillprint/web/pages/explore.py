"""The page of ``explore``."""

from quillprint.jobs.table import JOBS
from quillprint.reports.exploration_files import build_files
from quillprint.scoring.registry import get_scorers
from quillprint.web.downloads import Download, build_zip
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest


def run_exploration(request: JobRequest) -> JobOutput:
    result = request.call_job()
    figures = Download("Figures and tables", lambda: build_zip(build_files(result)))
    return request.build_output(result, {"figures.zip": figures})


PAGE = JobPage(
    JOBS["explore"],
    question="Which texts are alike?",
    summary="Draw trees and maps of a collection, and find the words that set each author apart.",
    action="Draw the figures",
    custom_inputs=[
        InputField("source", "The texts", "Three or more. Authors only colour the figures.")
    ],
    run=run_exploration,
    example={"source": "known", "words": "freedom"},
    template="explore.html",
    hints={
        "method": "How the difference between two texts’ word frequencies is measured.",
        "mfw": "How many words to compare: a number, or a range such as 100-1000:100 (from 100 "
        "to 1,000 in steps of 100). A range also gives a consensus tree.",
    },
    choices={
        "method": {name: scorer.title for name, scorer in get_scorers("frequency_distance").items()}
    },
)
