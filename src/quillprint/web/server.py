"""The app on a loopback port."""

import multiprocessing
import os
import socket
import threading
import warnings
import webbrowser

import uvicorn

from quillprint.runtime.errors import QuillprintError
from quillprint.runtime.messages import OptionRef
from quillprint.web.app import build_app
from quillprint.web.security import HOST, SecurityMiddleware
from quillprint.web.session import Session

_JOIN_TIMEOUT_SECONDS = 20


class Server:
    """A server that listens from its creation, so ``address`` is usable before ``run``."""

    def __init__(self, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise QuillprintError(
                t"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
                t"Choose another, or leave {OptionRef('port')} out."
            ) from error
        # Otherwise each response's body waits about 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._session = Session()
        app = build_app(self._session, self.stop)
        self._middleware = SecurityMiddleware(app, self._socket.getsockname()[1])
        self.address = self._middleware.address
        config = uvicorn.Config(
            self._middleware,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)

    def open_browser(self) -> None:
        # With some browsers the call lasts until the browser is closed.
        address = self._middleware.create_single_use_address()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def run(self) -> None:
        """Serve until ``stop`` or a signal, and then drop every text."""
        warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")  # of a cancelled job
        try:
            self._server.run([self._socket])
        finally:
            runs = list(self._session.runs.values())
            self._session.clear()
            self._socket.close()
            # A job with worker processes must stop them itself, or they print errors.
            for run in runs if multiprocessing.active_children() else ():
                run.thread.join(_JOIN_TIMEOUT_SECONDS)

    def stop(self) -> None:
        self._server.should_exit = True
