"""The app's pages: one for each job in the table that is in no group."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from quillprint.jobs.table import JOBS, Job
from quillprint.web.errors import RequestError
from quillprint.web.job_pages import INPUTS_ARCHIVE, JobPage
from quillprint.web.multipart import MAX_FILES
from quillprint.web.rendering import render_template
from quillprint.web.security import MAX_UPLOAD_BYTES, UPLOAD_TOO_LARGE

_LIMITS = {"bytes": MAX_UPLOAD_BYTES, "files": MAX_FILES, "message": UPLOAD_TOO_LARGE}


def load_page(job: Job) -> JobPage:
    """Return the ``PAGE`` of the job's module in ``web.pages``, or else a default page."""
    module_name = f"quillprint.web.pages.{job.name.replace('-', '_')}"
    if find_spec(module_name) is None:
        return JobPage(job, question=job.description.partition("\n")[0].removesuffix("."))
    return import_module(module_name).PAGE


PAGES = {name: load_page(job) for name, job in JOBS.items() if not job.group}


def get_page(name: str) -> JobPage:
    if name not in PAGES:
        raise RequestError("There is no such page.", status=404)
    return PAGES[name]


def render_with_menu(template_name: str, **context: Any) -> str:
    """Render a template that extends ``frame.html``."""
    return render_template(
        template_name, pages=PAGES, limits=_LIMITS, inputs_archive=INPUTS_ARCHIVE, **context
    )
