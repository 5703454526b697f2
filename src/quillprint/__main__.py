"""The entry point of ``quillprint`` and ``python -m quillprint``."""

import atexit
import gc
import os
import sys

from quillprint.runtime.signals import install_signal_handlers
lazy from quillprint.cli.app import main
lazy from quillprint.models.spacy_import import STANDALONE_VARIABLE


def run() -> None:
    """Configure the process, and run the command line."""
    install_signal_handlers()  # before the lazy imports, which take long enough to be interrupted
    gc.set_threshold(3_000_000)  # modules and results are many small objects, and none is garbage
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # a scheduler or a service may start us without it
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    atexit.register(_freeze_objects)
    try:
        os.environ[STANDALONE_VARIABLE] = "1"
        main()
    except KeyboardInterrupt:
        sys.exit(130)


def _freeze_objects() -> None:
    """Exempt all objects from garbage collection at shutdown, which saves 0.2 s or more."""
    # nanobind would report triton's uncollected objects on stderr as leaks. torch imports triton.
    if "triton" not in sys.modules:
        gc.freeze()


if __name__ == "__main__":
    run()
