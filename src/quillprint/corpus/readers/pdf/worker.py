"""PDFium in a child process, which ends itself when a file passes the memory or CPU time limit.

PDFium has no limits of its own and aborts when an allocation fails. A PDF can multiply its size
through filters, shared streams, nested forms, fonts and object streams, behind encryption too, so
the cost is measured and not predicted.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

lazy import psutil
lazy import pypdfium2

from quillprint.corpus import limits
from quillprint.corpus.readers.pdf.lines import Line, read_page_lines
lazy from quillprint.corpus.documents import UnreadableError

_POLL_SECONDS = 0.01
_MEMORY_STATUS, _CPU_STATUS = 71, 72
_MAX_REUSE_BYTES = 10 * limits.MEGABYTE  # after a larger file, an idle worker would hold its heap
_REMEDY = "Save it as plain text, or without its drawings."

_lock = threading.Lock()
_worker: subprocess.Popen[bytes] | None = None


def extract_lines(data: bytes) -> list[list[Line]]:
    """Return the lines of each page of the PDF ``data``. One worker serves consecutive files."""
    max_bytes = limits.PDF_BASE_MEMORY + limits.PDF_MEMORY_PER_BYTE * len(data)
    max_seconds = limits.PDF_BASE_SECONDS + limits.PDF_SECONDS_PER_BYTE * len(data)
    with _lock:
        worker, reply = _get_worker(), None
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((data, limits.MAX_PDF_PAGES, max_bytes, max_seconds), worker.stdin)
            worker.stdin.flush()
            reply = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise UnreadableError(_describe_exit(worker.wait(), max_bytes, max_seconds)) from error
        finally:
            if reply is None or len(data) > _MAX_REUSE_BYTES:
                _stop_worker()
    if isinstance(reply, str):
        raise UnreadableError(reply)
    return [pickle.loads(page) for page in reply]


def _get_worker() -> subprocess.Popen[bytes]:
    global _worker
    if _worker is None or _worker.poll() is not None:
        _stop_worker()
        # Not ``multiprocessing``, which would import the caller's main script a second time.
        _worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    return _worker


@atexit.register
def _stop_worker() -> None:
    global _worker
    worker, _worker = _worker, None
    if worker:
        with suppress(OSError), worker:  # closing stdin flushes it into a broken pipe
            worker.kill()


def _describe_exit(status: int, max_bytes: int, max_seconds: float) -> str:
    if status == _MEMORY_STATUS:
        limit = f"{max_bytes // limits.MEGABYTE:,} MB of memory"
    elif status == _CPU_STATUS:
        limit = f"{max_seconds:,.0f} seconds of CPU time"
    else:
        return f"the PDF reader ran out of memory or crashed (exit status {status}). {_REMEDY}"
    return f"reading it takes more than the limit of {limit} for a PDF of its size. {_REMEDY}"


def _serve_requests() -> None:
    """Answer each request on standard input, until the parent closes it."""
    process = psutil.Process()
    while True:  # until EOFError
        data, max_pages, max_bytes, max_seconds = pickle.load(sys.stdin.buffer)
        finished = threading.Event()
        thresholds = process.memory_info().rss + max_bytes, time.process_time() + max_seconds
        watchdog = threading.Thread(
            target=_enforce_limits, args=(finished, *thresholds), daemon=True
        )
        watchdog.start()
        reply = _read_pages(data, max_pages)
        finished.set()
        watchdog.join()
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del data, reply


def _enforce_limits(finished: threading.Event, max_rss: int, max_process_time: float) -> None:
    """End the process at either limit. A PDFium call releases the GIL but cannot be cancelled."""
    process = psutil.Process()
    while not finished.wait(_POLL_SECONDS):
        if process.memory_info().rss > max_rss:
            os._exit(_MEMORY_STATUS)
        if time.process_time() > max_process_time:
            os._exit(_CPU_STATUS)


def _read_pages(data: bytes, max_pages: int) -> list[bytes] | str:
    """Return each page's lines, pickled to keep them compact, or else an error message."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > max_pages:
                return f"it has more than the limit of {max_pages:,} pages. Split it into parts."
            return [pickle.dumps(read_page_lines(page)) for page in document]
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            return "it has a password. Save a copy without one."
        return "it is not a whole PDF file. Save or download it again."


if __name__ == "__main__":
    with suppress(EOFError):
        _serve_requests()
