"""``quillprint serve``."""

import gc
import signal
import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

lazy from quillprint.web.server import Server


def serve_app(
    port: Annotated[
        int,
        Option(
            "--port", metavar="P", min=0, max=65535, help="Where to listen. 0 is any free port."
        ),
    ] = 0,
    browser: Annotated[
        bool, Option("--browser/--no-browser", help="Open the app in your browser.")
    ] = True,
) -> None:
    gc.set_threshold(100_000)  # at the commands' higher threshold, garbage would accumulate
    for number in (signal.SIGINT, signal.SIGTERM):  # the server stops its own jobs and workers
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        server = Server(port)
        sys.stdout.write(f"{server.address}\n")
        sys.stdout.flush()
        sys.stderr.write("Quillprint is at that address. Keep it to yourself. Ctrl+C stops it.\n")
        if browser:
            server.open_browser()
        server.run()
