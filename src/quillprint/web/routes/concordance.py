"""The contexts of a word that the user clicks in an exploration's result."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from quillprint.exploration.concordance import build_concordance
from quillprint.text.tokens import tokenize
from quillprint.web.errors import RequestError
from quillprint.web.multipart import PostedForm
from quillprint.web.rendering import render_template
from quillprint.web.session import CurrentSession

router = APIRouter()


@router.post("/explore/runs/{run_id}/concordance", response_class=HTMLResponse)
def show_concordance(run_id: str, form: PostedForm, session: CurrentSession) -> str:
    """Render the concordance of the form's ``word`` in the texts that the run explored."""
    run = session.get_run(run_id)
    if run.page.job.name != "explore":
        raise RequestError("There is no such page.", status=404)
    corpus = run.request.corpora["source"].corpus
    concordance = build_concordance(
        form.fields.get("word", ""),
        tokenize(corpus.texts),
        [document.id for document in corpus.documents],
        [document.author for document in corpus.documents],
        max_lines=None,
    )
    return render_template("concordance_dialog.html", concordance=concordance)
