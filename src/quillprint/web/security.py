"""The checks that every request must pass before the app sees it.

The token is the first segment of every path. A cookie would not do: browsers send it to every
server on this machine, whatever its port.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quillprint.corpus.limits import MEGABYTE
from quillprint.web.errors import to_request_error

HOST = "127.0.0.1"
MAX_UPLOAD_BYTES = 200 * MEGABYTE
UPLOAD_TOO_LARGE = (
    f"That is more than the limit of {MAX_UPLOAD_BYTES // MEGABYTE} MB at a time. "
    "Add the files in smaller batches."
)

_RESPONSE_HEADERS = {
    # The reports' figures and bars have inline styles.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REMEDY = "Open the full address that `quillprint serve` printed. It is new at each start."


class SecurityMiddleware:
    """Rejects a foreign host or origin, a wrong token and an oversize body, from the headers."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._token = app, secrets.token_urlsafe(24)
        self._single_use_token: str | None = None
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._origin = f"http://{HOST}:{port}"
        self.address = f"{self._origin}/{self._token}/"

    def create_single_use_address(self) -> str:
        """Return an address for the browser's command line, which other users can read."""
        self._single_use_token = secrets.token_urlsafe(24)
        return f"{self._origin}/{self._single_use_token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_responded = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_responded
            if message["type"] == "http.response.start":
                has_responded = True
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        try:
            app = self._intercept_request(scope) or self._app
            await app({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)
        except Exception as error:
            # The server would log the exception's message, which may quote a text.
            if not has_responded:
                response = _build_rejection(500, str(to_request_error(error)))
                await response(scope, receive, send_with_headers)

    def _intercept_request(self, scope: Scope) -> Response | None:
        """Return a rejection or a redirect, or ``None`` if the request may reach the app."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        token, slash, _ = scope["path"][1:].partition("/")
        if host not in self._hosts:
            return _build_rejection(403, f"Quillprint answers only under its own name. {_REMEDY}")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return _build_rejection(403, "Quillprint does not answer other sites.")
        if self._single_use_token and _matches_secret(token, self._single_use_token):
            self._single_use_token = None
        elif not _matches_secret(token, self._token):
            return _build_rejection(403, f"This address lacks Quillprint's key. {_REMEDY}")
        elif slash:
            return _check_body_size(headers)
        return RedirectResponse(f"/{self._token}/", 303)


def _check_body_size(headers: Headers) -> Response | None:
    if "transfer-encoding" in headers:
        return _build_rejection(411, "An upload must state its length.")
    if int(headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        return _build_rejection(413, UPLOAD_TOO_LARGE)
    return None


def _build_rejection(status: int, message: str) -> Response:
    return PlainTextResponse(message, status, {"Connection": "close"})


def _matches_secret(value: str, secret: str) -> bool:
    return secrets.compare_digest(value.encode(errors="replace"), secret.encode())
