"""Importing spaCy without torch.

spaCy's library thinc imports torch wherever it is installed, and has no setting to prevent that.
The import takes 1.4 s and none of our pipelines uses torch, so an import hook hides it from thinc.
This relies on thinc catching ImportError, so pyproject.toml bounds thinc's version.
"""

import os
import sys
import threading
from importlib import import_module
lazy from importlib.metadata import entry_points

# Thinc never looks again, so this is set only by a process that runs nothing but Quillprint.
# Its workers inherit it.
STANDALONE_VARIABLE = "QUILLPRINT_ALONE"

_import_lock = threading.Lock()


class _TorchBlocker:
    """Hides torch from the creating thread only. Another may be loading a neural model."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "torch" and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name=name)


def import_spacy() -> None:
    """Import spaCy. torch can still be imported afterwards."""
    with _import_lock:
        is_requested = os.environ.get(STANDALONE_VARIABLE) and "thinc" not in sys.modules
        # spaCy loads every plug-in, and one may need thinc's bridge to torch.
        if is_requested and not entry_points(group="spacy_factories"):
            blocker = _TorchBlocker()
            sys.meta_path = [blocker, *sys.meta_path]  # another thread may be reading the old list
            try:
                import_module("thinc")
            finally:
                sys.meta_path = [finder for finder in sys.meta_path if finder is not blocker]
        import_module("spacy")
