"""Changing the corpus of an input field: adding files or pasted text, and correcting authors."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from quillprint.runtime.input_encoding import using_encoding
from quillprint.web.errors import RequestError
from quillprint.web.inputs.author_choices import rename_choices
from quillprint.web.inputs.corpora import (
    UploadedCorpus,
    apply_corrections,
    apply_metadata,
    merge_corpora,
    read_single_document,
    wrap_corpus,
)
from quillprint.web.inputs.uploads import read_pasted_text, read_uploads
from quillprint.web.job_pages import InputField
from quillprint.web.menu import get_page
from quillprint.web.multipart import Form, PostedForm, Upload
from quillprint.web.rendering import render_template
from quillprint.web.session import CurrentSession

router = APIRouter()

_CHOICE_PREFIX = "choice:"  # marks the job form's values, since a pasted text has an `author` too


@router.post("/{job_name}/inputs/{field_name}", response_class=HTMLResponse)
def update_input(job_name: str, field_name: str, form: PostedForm, session: CurrentSession) -> str:
    """Apply ``form`` to the corpus that its ``corpus_id`` names, and render the new corpus."""
    page = get_page(job_name)
    field = next((field for field in page.inputs if field.name == field_name), None)
    if field is None:
        raise RequestError("There is no such input field.", status=404)
    with page.using_labels(), using_encoding(form.fields.get("encoding", "").strip() or None):
        previous = session.get_corpus(form.fields.get("corpus_id"), field)
        upload = previous and apply_corrections(previous, form.fields)
        if added := _read_added_texts(field, form):
            upload = merge_corpora(upload, added) if upload and field.kind != "document" else added
        for table in form.uploads.get("table", []):
            upload = upload and apply_metadata(upload, table)
        if upload and upload is not previous:
            session.add_corpus(upload, field, replacing=previous)
        choices = {
            name.removeprefix(_CHOICE_PREFIX): value
            for name, value in form.fields.items()
            if name.startswith(_CHOICE_PREFIX)
        }
        return render_template(
            "input_contents.html",
            page=page,
            field=field,
            upload=upload,
            form=rename_choices(choices, previous, upload),
            session=session,
        )


def _read_added_texts(field: InputField, form: Form) -> UploadedCorpus | None:
    files, text = form.uploads.get("files", []), form.fields.get("text", "")
    if not files and not text.strip():
        return None
    if field.kind == "document":
        pasted_file = Upload("pasted.txt", text.replace("\r\n", "\n").encode())
        return read_single_document(files or [pasted_file])
    if files:
        return wrap_corpus(read_uploads(files, whole_plays=field.kind == "unlabelled"))
    title, author = form.fields.get("title", ""), form.fields.get("author", "")
    return wrap_corpus(read_pasted_text(text, title, author))
