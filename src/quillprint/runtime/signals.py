"""Signal handling: a stop signal unwinds the job, which cleans up, and prints no traceback."""

import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
lazy from multiprocessing.resource_tracker import ensure_running

STOP_EXCEPTIONS = (KeyboardInterrupt, SystemExit)


def install_signal_handlers() -> None:
    """Install the handlers in a process that runs only Quillprint. Ignored signals stay ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], _handle_stop_signal)


@contextmanager
def block_sigint_in_workers() -> Iterator[None]:
    """Make child processes started in this block ignore SIGINT, if our handler terminates them."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGINT) is not _handle_stop_signal:
        yield
        return
    ensure_running()  # starting it inside the block would unblock the signal
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _handle_stop_signal(signal_number: int, _frame: object) -> None:
    def resend_signal(unraisable: sys.UnraisableHookArgs) -> None:
        # Numba's compiler calls back into Python, and exceptions cannot propagate from there.
        if isinstance(unraisable.exc_value, STOP_EXCEPTIONS):
            timer = threading.Timer(0.02, signal.raise_signal, [signal_number])
            timer.daemon = True
            timer.start()

    # An interrupted library may emit a warning, or raise a different exception.
    warnings.simplefilter("ignore")
    sys.excepthook = lambda *_: None
    threading.excepthook = lambda _: None
    sys.unraisablehook = resend_signal
    # Nothing is imported here, since the signal may have interrupted that same import.
    for worker in getattr(sys.modules.get("multiprocessing"), "active_children", list)():
        worker.terminate()
    raise KeyboardInterrupt if signal_number == signal.SIGINT else SystemExit(128 + signal_number)
