"""A page's example: its form, filled from the demo corpus."""

from dataclasses import replace
from functools import cache

from quillprint.corpus.demo import build_demo_files
from quillprint.web.inputs.corpora import UploadedCorpus, read_single_document, wrap_corpus
from quillprint.web.inputs.uploads import read_uploads
from quillprint.web.job_pages import JobPage
from quillprint.web.multipart import Upload
from quillprint.web.session import Session


def build_example_form(page: JobPage, session: Session) -> dict[str, str]:
    """Add the example's corpora to ``session``, and return the form that refers to them."""
    form = dict(page.example)
    for field in page.inputs:
        if field.name in form:
            corpus = _load_demo_corpus(form[field.name], field.kind == "document")
            session.add_corpus(corpus, field)
            form[field.name] = corpus.id
    return form


@cache
def _load_demo_corpus(path: str, is_document: bool) -> UploadedCorpus:
    """Read a file or directory of the demo corpus as if it had been uploaded."""
    parent_length = len(path) - len(path.rpartition("/")[2])
    uploads = [
        Upload(name[parent_length:], text.encode())
        for name, text in build_demo_files().items()
        if f"{name}/".startswith(f"{path}/")
    ]
    if is_document:
        return read_single_document(uploads)
    return wrap_corpus(replace(read_uploads(uploads, whole_plays=True), name="the example"))
