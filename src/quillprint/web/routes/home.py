"""The home page, and the actions on the whole app."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from quillprint.web.menu import render_with_menu
from quillprint.web.session import CurrentSession

router = APIRouter()


@router.get("/", response_class=HTMLResponse)
def show_home(session: CurrentSession) -> str:
    runs = [run for run in list(session.runs.values()) if run.state in ("running", "done")]
    return render_with_menu("home.html", runs=runs[::-1], has_corpora=bool(session.corpora))


@router.post("/forget", status_code=204)
def clear_session(session: CurrentSession) -> None:
    session.clear()


@router.get("/session/generation")
async def get_generation(session: CurrentSession) -> int:
    return session.generation


@router.post("/stop", status_code=204)
def stop_server(request: Request) -> None:
    request.app.state.stop_server()
