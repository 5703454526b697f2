"""Saved models: a ZIP archive of a JSON header and NumPy arrays. Loading executes no code."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from quillprint.runtime.arrays import Array
from quillprint.runtime.errors import ClusterError, DownloadError, InputError, ModelFileError
from quillprint.runtime.files import FilePath, open_atomic
from quillprint.runtime.version import VERSION

FORMAT_VERSION = 3  # the newest that can be read
SUFFIX = ".quill"
_HEADER_NAME = "quillprint.json"
_INFINITIES = {"Infinity": math.inf, "-Infinity": -math.inf}  # NaN is never a valid setting
_FIRST_MEMBER_NAME_OFFSET = 30


@dataclass(frozen=True)
class SavedModel:
    """The contents of a model file. The schema of ``header`` depends on the model's kind."""

    header: dict[str, Any]
    arrays: dict[str, Array]


def save_model(
    path: FilePath,
    kind: str,
    details: Mapping[str, Any],
    arrays: Mapping[str, Array],
    format_version: int = 1,
) -> None:
    """Write a model atomically. The same model always gives the same bytes.

    ``format_version`` is the oldest format whose readers understand ``details``.
    """
    header = {"format": format_version, "kind": kind, "written_by": VERSION, "details": details}
    with open_atomic(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER_NAME), json.dumps(header))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def is_model_file(source: object) -> bool:
    """Return whether ``source`` is the path of a saved model, which may be corrupt."""
    if not isinstance(source, str | Path):
        return False
    try:
        if not Path(source).is_file():
            return False
        with Path(source).open("rb") as file:
            prefix = file.read(_FIRST_MEMBER_NAME_OFFSET + len(_HEADER_NAME))
    except OSError, ValueError:
        return False
    return (
        prefix[_FIRST_MEMBER_NAME_OFFSET:] == _HEADER_NAME.encode()
        or Path(source).suffix.lower() == SUFFIX
    )


@contextmanager
def open_model(path: FilePath, kind: str) -> Iterator[SavedModel]:
    """Read the model at ``path``, which must be of this ``kind``.

    Reconstruct and validate the model inside the block. Corrupt data can make that raise anything,
    so every exception without a known other cause becomes a ``ModelFileError``.
    """
    if not Path(path).is_file():
        raise InputError(f"There is no model file at {path}. Check the path.")
    try:
        yield _read_model(path, kind)
    except ModelFileError, MemoryError, DownloadError, ClusterError:
        raise
    except PermissionError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Ask for access to it.") from error
    except Exception as error:
        raise ModelFileError(
            f"{path} is cut off, damaged or not a Quillprint model. "
            f"Copy it again, or make a new one with `quillprint train {kind}`."
        ) from error


def _read_model(path: FilePath, kind: str) -> SavedModel:
    with zipfile.ZipFile(path) as archive:
        # Members are uncompressed, so their total size is less than the file's.
        if sum(member.file_size for member in archive.infolist()) > Path(
            path
        ).stat().st_size or any(member.compress_type for member in archive.infolist()):
            raise ValueError("a member is compressed, or its size is wrong")
        header = json.loads(archive.read(_HEADER_NAME), parse_constant=_INFINITIES.__getitem__)
        if header["format"] > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} was saved by Quillprint {header['written_by']}, in a newer format. "
                "Upgrade Quillprint to open it."
            )
        if header["kind"] != kind:
            raise ModelFileError(
                f"{path} holds an {header['kind']}, and this job needs an {kind}. "
                f"Make one with `quillprint train {kind}`."
            )
        names = [name for name in archive.namelist() if name != _HEADER_NAME]
        arrays = {name.removesuffix(".npy"): _read_array(archive, name) for name in names}
    return SavedModel(header["details"], arrays)


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    """Validate the array's header first, since NumPy allocates whatever size it declares."""
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if member.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError(f"{name} does not have the length that its header declares")
        member.seek(0)
        array: Array = np.lib.format.read_array(member, allow_pickle=False)
        member.read()  # zipfile verifies the checksum at the end of the member
    return array
