"""Atomic file output that never overwrites an input."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from quillprint.runtime.errors import OutputError
from quillprint.runtime.signals import STOP_EXCEPTIONS

FilePath = str | os.PathLike[str]


class _AtomicWriter:
    """Writes temporary files beside their targets, and renames them once all are on disk."""

    def __init__(self) -> None:
        self._pending_renames: list[tuple[Path, Path]] = []
        self._created_directories: list[Path] = []

    @contextmanager
    def open(self, path: FilePath) -> Iterator[BinaryIO]:
        with _translate_os_errors(path):
            target = _resolve_output_path(path)
            temporary_path = target.with_name(f".quillprint-{os.urandom(6).hex()}.part")
            self._pending_renames.append((temporary_path, target))
            self._created_directories += [
                ancestor for ancestor in target.parents[::-1] if not ancestor.exists()
            ]
            target.parent.mkdir(parents=True, exist_ok=True)
            with temporary_path.open("xb") as file:
                if target.exists():
                    temporary_path.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *exception_details: object) -> None:
        try:
            if exception_type is None:
                self._commit()
        except STOP_EXCEPTIONS:
            self._commit()  # otherwise old and new files would be mixed
            raise
        finally:
            for temporary_path, _ in self._pending_renames:
                with suppress(OSError):
                    temporary_path.unlink()
            for directory in reversed(self._created_directories):
                with suppress(OSError):  # fails unless the directory is empty
                    directory.rmdir()

    def _commit(self) -> None:
        for temporary_path, target in self._pending_renames:
            with _translate_os_errors(target):
                if temporary_path.exists():
                    temporary_path.replace(target)


@contextmanager
def open_atomic(path: FilePath) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces ``path`` when the block ends without an exception."""
    with _AtomicWriter() as writer, writer.open(path) as file:
        yield file


def write_text(path: FilePath, text: str) -> None:
    """Save ``text`` as UTF-8, atomically."""
    write_files({Path(path): text})


def write_files(
    files: Mapping[Path, bytes | str], *, inputs: Iterable[FilePath | None] = ()
) -> None:
    """Write all of ``files`` or none, and overwrite none of ``inputs``. Text is UTF-8."""
    input_paths = list(inputs)
    with _AtomicWriter() as writer:
        for path, content in files.items():
            protect_inputs(path, input_paths)
            with writer.open(path) as file:
                file.write(
                    content.encode(errors="backslashreplace")
                    if isinstance(content, str)
                    else content
                )


def find_existing_path(source: object) -> Path | None:
    """Return the existing file or directory that ``source`` names, as the readers resolve it."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = os.path.expanduser(source)  # noqa: PTH111
    return Path(path) if os.path.exists(path) else None  # noqa: PTH110


def check_output(output: FilePath | None, inputs: Iterable[FilePath | None]) -> None:
    """Raise ``OutputError`` early if ``output`` is not writable or is among ``inputs``."""
    if output is not None:
        with _translate_os_errors(output):
            protect_inputs(output, inputs)
            _resolve_output_path(output)


def protect_inputs(output: FilePath | None, inputs: Iterable[FilePath | None]) -> None:
    """Raise ``OutputError`` if ``output`` is an input, or a file in an input directory."""
    if output is None or not os.path.isfile(output):  # noqa: PTH113
        return
    # Names cannot be compared: on many file systems, Draft.txt is draft.txt.
    target = Path(output).resolve()
    target_stats = [path.stat() for path in (target, *target.parents)]
    for source in filter(None, inputs):
        with suppress(OSError):
            source_stat = os.stat(0 if str(source) == "-" else os.path.expanduser(source))  # noqa: PTH111, PTH116
            if any(os.path.samestat(source_stat, path_stat) for path_stat in target_stats):
                raise OutputError(f"Writing {output} would replace an input. Choose another name.")


def _resolve_output_path(path: FilePath) -> Path:
    """Return ``path`` with symbolic links resolved, or raise if it is not writable."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OutputError(f"{path} is a directory or a device. Give the name of a file to write.")
    ancestor = next(
        (directory for directory in target.parents if directory.exists()), target.parent
    )
    if not ancestor.is_dir():
        raise OutputError(
            f"Cannot write {path}: {ancestor} is not a directory. Choose another path."
        )
    for required_path in (ancestor, target):
        if required_path.exists() and not os.access(required_path, os.W_OK):
            raise OutputError(
                f"Cannot write {path}: {required_path} is read-only. Choose another path."
            )
    return target


@contextmanager
def _translate_os_errors(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror}. Choose another path, or free some space."
        ) from error
