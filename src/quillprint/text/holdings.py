"""Listing, fetching and removing downloaded models: the job behind ``quillprint models``."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from quillprint.models.downloads import remove_model_directory
from quillprint.models.hub import find_model, list_fetched_models, remove_model
from quillprint.models.neural import fetch_model
from quillprint.models.vector_tables import VECTOR_RELEASES, fetch_vectors, get_vectors_directory
from quillprint.runtime.cache import get_cache_directory
from quillprint.runtime.errors import DownloadError, OptionError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.results import Result, Signature
from quillprint.text.syntax.parse_cache import clear_parse_cache, get_parse_cache_path
from quillprint.text.syntax.pipelines import (
    PIPELINES,
    fetch_pipeline,
    find_pipeline,
    get_pipeline_name,
    remove_pipeline,
)


@dataclass(frozen=True)
class PipelineStatus:
    """A language's pipeline. One that is ``installed`` is a Python package, which pip removes."""

    language: str
    name: str
    state: Literal["fetched", "installed", "damaged", "absent"]
    version: str | None = None
    bytes: int = 0


@dataclass(frozen=True)
class DownloadedModel:
    """A downloaded neural model or table of word vectors."""

    name: str
    kind: Literal["neural", "vectors"]
    bytes: int


@dataclass(frozen=True, kw_only=True)
class ModelInventory(Result):
    """The pipelines, other downloads and cached parses under the directory ``cache``."""

    main_table = "models"

    cache: str
    models: tuple[PipelineStatus, ...]
    downloads: tuple[DownloadedModel, ...]
    parse_bytes: int


def list_models() -> ModelInventory:
    """Return the state of every pipeline and downloaded model. Makes no request."""
    return _build_inventory("list", [], [])


def fetch_models(languages: Sequence[str] = ("en",)) -> ModelInventory:
    """Download models for later offline use, and return the new inventory.

    Args:
        languages: Language codes such as ``de``, or names of word vectors or neural models.
    """
    _validate_names(languages)
    notices = [Notice("model_ready", f"{_fetch_by_name(name)} is ready.") for name in languages]
    return _build_inventory("fetch", languages, notices)


def remove_models(languages: Sequence[str] = (), *, parses: bool = False) -> ModelInventory:
    """Delete downloaded models, and return the new inventory.

    Args:
        languages: Language codes such as ``de``, or names of word vectors or neural models.
        parses: Whether to delete every cached tag and parse too.
    """
    if not languages and not parses:
        raise OptionError(
            t"Name a language or a model to remove, such as en, or set {OptionRef('parses')}."
        )
    _validate_names(languages)
    notices = [Notice("model_removal", _remove_by_name(name)) for name in languages]
    if parses:
        message = "Removed the cached parses." if clear_parse_cache() else "No parses were cached."
        notices.append(Notice("parse_cache_removal", message))
    return _build_inventory("remove", languages, notices)


def _validate_names(languages: Sequence[str]) -> None:
    """Raise ``OptionError`` for an unknown name, before anything is changed."""
    for language in languages:
        if _is_neural(language):
            find_model(language)
        elif language not in VECTOR_RELEASES:
            get_pipeline_name(language)


def _is_neural(name: str) -> bool:
    return "/" in name or name in list_fetched_models()


def _fetch_by_name(name: str) -> str:
    if _is_neural(name):
        fetch_model(name)
    elif name in VECTOR_RELEASES:
        fetch_vectors(name)
    else:
        return fetch_pipeline(name).name
    return name


def _remove_by_name(name: str) -> str:
    if _is_neural(name):
        is_removed = remove_model(name)
    elif name in VECTOR_RELEASES:
        is_removed = remove_model_directory(get_vectors_directory(name))
    else:
        return _remove_pipeline(name)
    return f"Removed {name}." if is_removed else f"{name} was never fetched."


def _remove_pipeline(language: str) -> str:
    name = get_pipeline_name(language)
    message = f"Removed {name}." if remove_pipeline(language) else f"{name} was never fetched."
    if _get_pipeline_status(language).state != "absent":
        message += f" It is installed as a package: `pip uninstall {name}` removes that."
    return message


def _build_inventory(
    action: str, languages: Sequence[str], notices: list[Notice]
) -> ModelInventory:
    settings = {"action": action, "languages": list(languages)}
    return ModelInventory(
        signature=Signature(job="models", settings=settings, seed=None, inputs={}),
        notices=tuple(notices),
        cache=str(get_cache_directory()),
        models=tuple(map(_get_pipeline_status, PIPELINES)),
        downloads=_list_downloads(),
        parse_bytes=_get_file_size(get_parse_cache_path()),
    )


def _get_pipeline_status(language: str) -> PipelineStatus:
    name = get_pipeline_name(language)
    try:
        pipeline = find_pipeline(language)
    except DownloadError:
        return PipelineStatus(language, name, "damaged")
    if pipeline is None:
        return PipelineStatus(language, name, "absent")
    size = _compute_directory_size(pipeline.directory)
    return PipelineStatus(
        language, name, "fetched" if pipeline.is_fetched else "installed", pipeline.version, size
    )


def _list_downloads() -> tuple[DownloadedModel, ...]:
    vectors = {name: get_vectors_directory(name) for name in VECTOR_RELEASES}
    return tuple(
        DownloadedModel(name, kind, _compute_directory_size(directory))  # type: ignore[arg-type]
        for kind, directories in (("vectors", vectors), ("neural", list_fetched_models()))
        for name, directory in directories.items()
        if directory.is_dir()
    )


def _compute_directory_size(directory: Path) -> int:
    return sum(map(_get_file_size, directory.rglob("*")))


def _get_file_size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0
