"""Tensors derived from a model, kept on disk. Nothing derived from a user's text belongs here."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import safetensors.torch

from quillprint.runtime.errors import OutputError
from quillprint.runtime.files import open_atomic


def load_or_compute_tensors(
    path: Path, compute_tensors: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    """Return the tensors at ``path``, after computing and storing them if they cannot be read."""
    with suppress(OSError, safetensors.SafetensorError):
        return safetensors.torch.load_file(path)
    tensors = compute_tensors()
    with suppress(OutputError), open_atomic(path) as file:  # a full disk only costs time
        file.write(safetensors.torch.save(tensors))
    return tensors
