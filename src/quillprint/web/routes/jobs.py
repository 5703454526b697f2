"""Every job's endpoints: its page, and starting, polling, cancelling and downloading a run."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from quillprint.web.downloads import build_attachment
from quillprint.web.errors import RequestError
from quillprint.web.inputs.author_choices import rename_choices
from quillprint.web.inputs.examples import build_example_form
from quillprint.web.menu import get_page, render_with_menu
from quillprint.web.multipart import PostedForm
from quillprint.web.session import CurrentSession

router = APIRouter()


@router.get("/{job_name}", response_class=HTMLResponse)
def show_page(job_name: str, request: Request, session: CurrentSession) -> str:
    """Render a job's page. The query holds only ids, since browsers keep it in their history.

    ``run`` names the run whose result to show, and ``form`` one whose filled form to show. An input
    field's name gives its corpus, in place of the run's; an empty value leaves the field empty.
    """
    page, query = get_page(job_name), request.query_params
    is_result = bool(query.get("run"))
    run = session.get_run(query["run"]) if is_result else session.runs.get(query.get("form", ""))
    if run and run.page is not page:
        raise RequestError("There is no such page.", status=404)
    form, corpora = (run.request.form, dict(run.request.corpora)) if run else ({}, {})
    for field in page.inputs:
        if field.name in query:
            previous = corpora.pop(field.name, None)
            corpus_id = query[field.name] if query[field.name] in session.corpora else None
            if corpus := session.get_corpus(corpus_id, field):
                corpora[field.name] = corpus
            if field.author_control:
                form = rename_choices(form, previous, corpus)
    with page.using_labels():
        return render_with_menu(
            page.template,
            page=page,
            run=run,
            output=run.output if run and is_result else None,
            is_pending=run and (not run.output if is_result else run.state == "running"),
            form=form,
            corpora=corpora,
            session=session,
        )


@router.post("/{job_name}/runs")
def start_run(job_name: str, form: PostedForm, session: CurrentSession) -> dict[str, str]:
    run = session.start_run(get_page(job_name), form.fields)
    return {"id": run.id, "address": run.address}


@router.post("/{job_name}/example")
def start_example(job_name: str, session: CurrentSession) -> dict[str, str]:
    page = get_page(job_name)
    run = session.start_run(page, build_example_form(page, session))
    return {"id": run.id, "address": run.address}


@router.get("/runs/{run_id}")
async def get_run_status(run_id: str, session: CurrentSession) -> dict[str, Any]:
    run = session.get_run(run_id)
    return {
        "state": run.state,
        "address": run.address,
        **run.last_progress._asdict(),
        "notice": run.last_notice,
        "error": run.error and run.error.to_dict(),
    }


@router.post("/runs/{run_id}/cancel")
async def cancel_run(run_id: str, session: CurrentSession) -> dict[str, str]:
    run = session.get_run(run_id)
    run.cancel()
    return {"state": run.state}


@router.get("/runs/{run_id}/{file_name}")
def download_file(run_id: str, file_name: str, session: CurrentSession) -> Response:
    request = session.get_run(run_id).request
    if not (download := request.list_downloads(session.get_output(run_id)).get(file_name)):
        raise RequestError("There is no such file.", status=404)
    with request.page.using_labels():
        return build_attachment(file_name, download.build())
