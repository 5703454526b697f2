"""The report of any result or corpus. This module is the backend of their ``write_report``."""

from pathlib import Path

from quillprint.corpus.documents import Corpus
from quillprint.exploration.inventory import inventory
from quillprint.jobs.table import JOBS
from quillprint.reports.page import Page, get_methods_text, render_text_page
from quillprint.reports.terminal import render_table
from quillprint.runtime.files import FilePath, write_files
from quillprint.runtime.results import Result
from quillprint.runtime.tables import flatten_record


def write_report(subject: Result | Corpus, path: FilePath) -> None:
    """Write the report of ``subject`` to ``path``, unless that is one of its input files."""
    result = inventory(subject) if isinstance(subject, Corpus) else subject
    write_files({Path(path): _render_report(result)}, inputs=result.signature.list_input_paths())


def describe_methods(subject: Result) -> str:
    """Return the methods paragraph of the report, and a line for each of its references."""
    return get_methods_text(_render_report(subject))


def _render_report(result: Result) -> Page:
    job = JOBS.get(result.signature.job)
    if job and isinstance(result, job.load_function().__annotations__["return"]):
        return job.render_html(result)
    # An interrupted rewrite, a saved model's summary and the list of models have no template.
    records = getattr(result, result.main_table)
    rows = [flatten_record({"name": item} if isinstance(item, str) else item) for item in records]
    names = list(rows[0]) if rows else []
    cells = ([str(row.get(name, "")) for name in names] for row in rows)
    table = render_table(names, cells, text_columns=len(names))
    return render_text_page(result.signature.job.capitalize(), result, table)
