"""The FastAPI application: its routes, static files and error handler.

Every page is one path segment below the token, so all links are relative and no page contains it.
"""

import mimetypes
import threading
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from quillprint.runtime.errors import QuillprintError
from quillprint.web.errors import RequestError, to_request_error
from quillprint.web.menu import render_with_menu
from quillprint.web.routes import concordance, editor, home, inputs, jobs
from quillprint.web.runs import preload_libraries
from quillprint.web.session import Session

# FastAPI would otherwise pass error messages to any telemetry that the machine has configured.
_NO_TELEMETRY: Any = dict.fromkeys(
    ("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False
)
_INCOMPLETE_REQUEST_ERRORS = (RequestValidationError, ClientDisconnect)


def build_app(session: Session, stop_server: Callable[[], None]) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False, telemetry=_NO_TELEMETRY)
    app.state.session, app.state.stop_server = session, stop_server
    # The Windows registry may map scripts to text/plain, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(packages=[("quillprint.web", "static")]))
    for module in (home, concordance, editor, inputs, jobs):
        app.include_router(module.router)
    for error_type in (QuillprintError, HTTPException, *_INCOMPLETE_REQUEST_ERRORS, Exception):
        app.add_exception_handler(error_type, _handle_error)
    # The imports then overlap with the time in which the user chooses texts.
    threading.Thread(target=preload_libraries, daemon=True).start()
    return app


def _handle_error(request: Request, exception: Exception) -> Response:
    if isinstance(exception, HTTPException):
        error = RequestError("There is no such page.", status=exception.status_code)
    elif isinstance(exception, _INCOMPLETE_REQUEST_ERRORS):
        error = RequestError("The request was incomplete. Try again.")
    else:
        error = to_request_error(exception)
    is_page = request.scope["path"].count("/") <= 2  # /TOKEN/NAME
    if is_page and request.method == "GET":
        return HTMLResponse(render_with_menu("error.html", message=str(error)), error.status)
    return JSONResponse(error.to_dict(), error.status)
