"""The page of ``corpus``."""

from quillprint.jobs.table import JOBS
from quillprint.web.job_pages import InputField, JobPage

PAGE = JobPage(
    JOBS["corpus"],
    question="What is in my texts?",
    summary="Gather texts, correct their authors, and see what was skipped or is duplicated.",
    action="Take the inventory",
    custom_inputs=[InputField("source", "The texts", "Any number, by any number of authors.")],
    example={"source": "known"},
    template="corpus.html",
)
