"""Quillprint's caches: the directory on disk, and the memoized functions in memory."""

import os
import re
import sys
from pathlib import Path

from platformdirs import user_cache_path


def get_cache_directory() -> Path:
    """Return ``QUILLPRINT_CACHE`` if set, else the platform's cache. It may not exist yet."""
    configured_path = os.environ.get("QUILLPRINT_CACHE")
    return (
        Path(configured_path).expanduser()
        if configured_path
        else user_cache_path("quillprint", appauthor=False)
    )


def clear_memory_caches() -> None:
    """Clear every module-level ``functools`` cache in the imported Quillprint modules.

    Many hold the user's words: as keys, or in a cached value such as a spaCy pipeline's vocabulary.
    """
    for name, module in sys.modules.copy().items():
        if name.startswith("quillprint."):
            for value in vars(module).copy().values():  # leaves lazy imports unresolved
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()
    re.purge()  # some patterns are built from the user's words
