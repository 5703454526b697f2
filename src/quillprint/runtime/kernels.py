"""Decorators that compile loops with Numba.

Numba invalidates a cached kernel only when the kernel's own file changes, so a kernel calls only
kernels from its own module. An unsigned index spares a loop the check for negative indices.
"""

import pickletools
import shutil
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import numba

from quillprint.runtime.cache import get_cache_directory

MIN_FREE_BYTES = 50_000_000
# Numba's index file is a version pickle and a table pickle. A data file is one pickle.
_PICKLE_COUNTS = {".nbi": 2, ".nbc": 1}
# A crash can leave unwritten disk sectors, which read as zeros. The longest run of zeros in our
# kernels is 72 bytes. A kernel with a large constant array of zeros would recompile in every run.
_ZEROED_SECTOR = bytes(512)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile ``function`` on first call and cache the machine code. It releases the GIL."""
    return _create_dispatcher(function, fastmath=set())


def fastmath_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like ``kernel``, but float additions may be reordered, and so vectorized."""
    return _create_dispatcher(function, fastmath={"reassoc", "contract"})


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Inline ``function`` into its callers. A real call would count references to each array."""
    return cast(Function, numba.njit(function, inline="always", error_model="numpy"))


def _create_dispatcher[Function: Callable[..., Any]](
    function: Function, fastmath: set[str]
) -> Function:
    options = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    # Numba reads this global setting at decoration, so it is restored for the host's own kernels.
    host_directory = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(get_cache_directory() / "kernels")
    try:
        # Numba raises RuntimeError if no cache directory is writable.
        with suppress(RuntimeError, OSError):
            dispatcher = numba.njit(function, cache=True, **options)
            if numba.config.DISABLE_JIT or _prepare_cache(Path(dispatcher.stats.cache_path)):
                return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = host_directory
    return cast(Function, numba.njit(function, **options))


@cache
def _prepare_cache(directory: Path) -> bool:
    """Delete damaged cache files, and return whether ``directory`` has room for new ones.

    Numba recompiles a kernel whose file is missing, but raises on a truncated file or a full disk,
    and executes zeroed machine code.
    """
    for path in directory.glob("*.nb[ic]"):
        if _is_damaged(path):
            path.unlink(missing_ok=True)
    return shutil.disk_usage(directory).free >= MIN_FREE_BYTES


def _is_damaged(path: Path) -> bool:
    """Return whether the cache file at ``path`` is truncated or has a zeroed sector."""
    try:
        content = path.read_bytes()
        stream = BytesIO(content)
        for _ in range(_PICKLE_COUNTS[path.suffix]):
            deque(pickletools.genops(stream), maxlen=0)  # parses up to the STOP opcode
    except ValueError, FileNotFoundError:
        return True
    return _ZEROED_SECTOR in content
