"""Locating, downloading and removing neural models in the user's Hugging Face cache.

That cache is shared with other programs. Quillprint lists and removes only the repositories that
it added, and records each as an empty marker file in its own cache. A plain directory under
``models/neural``, where version 0.1 stored its downloads, takes precedence over the shared cache.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from quillprint.models.downloads import (
    announce_download,
    get_models_directory,
    remove_model_directory,
    retry_download,
    summarize_error,
)
from quillprint.runtime.errors import DownloadError, OptionError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice

_REPOSITORY_NAME = re.compile(r"(?!.*(--|\.\.))\w([\w.-]*\w)?(/\w([\w.-]*\w)?)?", re.ASCII)
_METADATA_SUFFIXES = (".json", ".txt", ".model", ".spm", ".jinja")
_VOCABULARY_PATTERNS = ("tokenizer.json", "vocab.*", "*.model", "*.spm")
# In order of preference: the name of an unsharded checkpoint, and the pattern of all its shards.
_WEIGHT_FORMATS = {
    "model.safetensors": r"model.*\.safetensors",
    "pytorch_model.bin": r"pytorch_model.*\.bin",
}
_DERIVED_FORMAT = 1  # raised when the quantization changes
_REFUSAL_STATUSES = (401, 403, 404)
# The default user agent lists the versions of Python and torch.
_REQUEST_HEADERS = {"user-agent": "quillprint"}


def import_hub() -> Any:
    """Import ``huggingface_hub`` with telemetry off. It reads the variable once, at import."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub.constants
    import huggingface_hub.errors

    return huggingface_hub


@contextmanager
def block_requests() -> Iterator[None]:
    """Make every request of the hub's shared HTTP client fail as it does in offline mode.

    Even with ``local_files_only``, a model's configuration can make transformers download kernels.
    """
    hub = import_hub()

    def reject_request(_request: object) -> None:
        raise hub.errors.OfflineModeIsEnabled("the model tried to use the network")

    with ExitStack() as stack:
        # With invalid proxy or certificate settings there is no client, and so no request.
        with suppress(ImportError, ValueError, OSError):
            hooks = hub.get_session().event_hooks["request"]
            hooks.insert(0, reject_request)
            stack.callback(hooks.remove, reject_request)
        yield


def find_model(name: str) -> Path | None:
    """Return the directory ``name``, or that of the cached model ``name``. Makes no request."""
    if name and Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    if not _REPOSITORY_NAME.fullmatch(name):
        raise OptionError(
            f"There is no directory {name!r}, and it is not a model name. "
            "Give a model directory, or a name such as openai-community/gpt2."
        )
    directory = _get_entry_path("neural", name)
    return directory if directory.is_dir() else _find_snapshot(name)


def download_model(name: str) -> Path:
    """Download the repository ``name`` into the Hugging Face cache, and return its snapshot."""
    hub = import_hub()
    cache_directory = hub.constants.HF_HUB_CACHE
    announce_download(name, cache_directory)
    try:
        try:
            return _download_snapshot(name, token=False)
        except Exception as error:
            # A token tells the hub who is about to obfuscate a text, so it is the last resort.
            if _get_status(error) not in _REFUSAL_STATUSES or not hub.get_token():
                raise
        return _download_snapshot(name, token=True)
    except Exception as error:  # the hub, its HTTP client and Xet have no common base class
        remedy = "Name another model, or a model directory."
        reason = summarize_error(error, hub.constants.ENDPOINT)
        if (status := _get_status(error)) in _REFUSAL_STATUSES:
            reason = f"the hub has no such model, or denies access to it (HTTP {status})"
        elif not isinstance(error, LookupError):
            remedy = (
                f"Check the connection and that {cache_directory} can be written. "
                f"To work offline, first run `quillprint models fetch {name}` while online."
            )
        # The cause is not chained, because a traceback would print its URL unredacted.
        raise DownloadError(f"Cannot fetch {name}: {reason}. {remedy}") from None


def get_derived_directory(name: str, directory: Path) -> Path:
    """Return the directory for tensors derived from the model ``name``, stored in ``directory``."""
    files = sorted(path for path in directory.iterdir() if path.is_file())
    identity = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = hashlib.sha256(repr((_DERIVED_FORMAT, identity)).encode()).hexdigest()[:16]
    return (
        _get_entry_path("derived", name if _REPOSITORY_NAME.fullmatch(name) else "local") / digest
    )


def list_fetched_models() -> dict[str, Path]:
    """Return the directory of each model that Quillprint downloaded, by name."""
    entries = get_models_directory().glob("*/[!.]*")
    names = {
        entry.name.replace("--", "/") for entry in entries if entry.parent.name in ("neural", "hub")
    }
    directories = {name: _get_entry_path("neural", name) for name in sorted(names)}
    return {
        name: path
        for name, directory in directories.items()
        if (path := directory if directory.is_dir() else _find_snapshot(name))
    }


def remove_model(name: str) -> bool:
    """Delete the model ``name`` if Quillprint downloaded it, and return whether it did."""
    if not _REPOSITORY_NAME.fullmatch(name):
        return False
    remove_model_directory(_get_entry_path("derived", name))
    is_removed = remove_model_directory(_get_entry_path("neural", name))
    marker = _get_entry_path("hub", name)
    if revisions := _list_revisions(name):
        if marker.exists():
            import_hub().scan_cache_dir().delete_revisions(*revisions).execute()
            is_removed = True
        else:
            emit_notice(
                Notice(
                    "model_not_owned",
                    f"Another program put {name} in the Hugging Face cache, so it stays there. "
                    f"`hf cache rm model/{name}` deletes it.",
                )
            )
    marker.unlink(missing_ok=True)
    return is_removed


def _get_entry_path(section: str, name: str) -> Path:
    return get_models_directory() / section / name.replace("/", "--")


def _list_revisions(name: str) -> list[str]:
    if not find_spec("huggingface_hub"):
        return []
    hub = import_hub()
    try:
        repositories = hub.scan_cache_dir().repos
    except hub.errors.CacheNotFound:
        return []
    return [
        revision.commit_hash
        for repository in repositories
        if (repository.repo_type, repository.repo_id) == ("model", name)
        for revision in repository.revisions
    ]


def _find_snapshot(name: str) -> Path | None:
    """Return the cached snapshot of ``name`` if it has a configuration, vocabulary and weights."""
    if not find_spec("huggingface_hub"):
        return None
    config_path = import_hub().try_to_load_from_cache(name, "config.json")
    if not isinstance(config_path, str):
        return None
    snapshot = Path(config_path).parent
    # Another program may have downloaded the weights alone. Byte-level models have no vocabulary.
    has_tokenizer = _get_entry_path("hub", name).exists() or any(
        any(snapshot.glob(pattern)) for pattern in _VOCABULARY_PATTERNS
    )
    return snapshot if has_tokenizer and _has_weights(snapshot) else None


def _has_weights(snapshot: Path) -> bool:
    for filename in _WEIGHT_FORMATS:
        shards = [filename]
        with suppress(OSError, ValueError, LookupError):
            index = json.loads((snapshot / f"{filename}.index.json").read_bytes())
            shards = list(index["weight_map"].values())
        if (snapshot / filename).is_file() or all((snapshot / shard).is_file() for shard in shards):
            return True
    return False


def _download_snapshot(name: str, *, token: bool) -> Path:
    hub = import_hub()
    api = hub.HfApi(token=token, headers=_REQUEST_HEADERS)
    # The client retries this request itself, for about 23 seconds.
    metadata, weights = _select_files(api.list_repo_files(name))
    if not _list_revisions(name):
        marker = _get_entry_path("hub", name)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    download = partial(hub.snapshot_download, name, token=token, headers=_REQUEST_HEADERS)
    # The weights come last, so a snapshot that has all of them is complete.
    for filenames in (metadata, weights):
        snapshot = retry_download(partial(download, allow_patterns=filenames), _is_transient)
    if not _has_weights(Path(snapshot)):
        raise LookupError("it contains no weights that transformers can read")
    return Path(snapshot)


def _select_files(filenames: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the metadata files and one format of weights. A repository often has several."""
    top_level = [filename for filename in filenames if "/" not in filename]
    for pattern in _WEIGHT_FORMATS.values():
        if weights := [filename for filename in top_level if re.fullmatch(pattern, filename)]:
            return [name for name in top_level if name.endswith(_METADATA_SUFFIXES)], weights
    raise LookupError("it contains no weights that transformers can read")


def _get_status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _is_transient(error: Exception) -> bool:
    is_permanent = isinstance(error, LookupError | PermissionError)
    return not (
        is_permanent or _get_status(error) in _REFUSAL_STATUSES or import_hub().is_offline_mode()
    )
