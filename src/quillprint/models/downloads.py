"""Model downloads: retries, redacted errors, and atomic, checksummed installs from conda."""

import os
import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote
lazy import asyncio

lazy from rattler import Client, Gateway
lazy from rattler.package_streaming import download_and_extract

from quillprint.runtime.cache import get_cache_directory
from quillprint.runtime.errors import DownloadError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice

DOWNLOAD_TIMEOUT_SECONDS = 600
RETRY_DELAYS_SECONDS = (1.0, 3.0)
# A URL holds credentials in its user information, in conda's /t/TOKEN/ segment, or in its query.
_URL_CREDENTIALS = re.compile(r"(?<=://)\S+(?=@)|(?<=/t/)[^/\s]+|(?<=\?)[^\s)'\"]+")


def get_models_directory() -> Path:
    """Return the directory of downloaded models in Quillprint's cache."""
    return get_cache_directory() / "models"


def announce_download(model_name: str, destination: Path | str) -> None:
    """Notify the user that the network is about to be used."""
    message = f"Fetching {model_name} into {destination}. This happens once; no text is sent."
    emit_notice(Notice("model_download", message))


def retry_download[Value](
    download: Callable[[], Value], is_transient: Callable[[Exception], bool]
) -> Value:
    """Return ``download()``, retrying after each of ``RETRY_DELAYS_SECONDS`` if transient."""
    for delay in RETRY_DELAYS_SECONDS:
        try:
            return download()
        except Exception as error:
            if not is_transient(error):
                raise
        time.sleep(delay)
    return download()


def summarize_error(error: Exception, url: str = "") -> str:
    """Return the first line of ``error``, without the credentials of ``url`` or any other URL."""
    message = _redact_credentials(str(error), url)
    return message.strip().split("\n")[0].rstrip(".") or type(error).__name__


def fetch_spacy_package(name: str, release: str, target: Path, subdirectory: str = "") -> None:
    """Install the newest build of a spaCy pipeline's ``release``, or its ``subdirectory``.

    ``target`` is created atomically. The channel is ``QUILLPRINT_CHANNEL`` (a name, a URL or an
    absolute path), else conda-forge.
    """
    announce_download(f"spaCy's {name}", target.parent)
    package = f"spacy-model-{name}"
    channel = os.environ.get("QUILLPRINT_CHANNEL") or "conda-forge"
    is_local = Path(channel).is_absolute()
    source = Path(channel).resolve().as_uri() if is_local else channel

    def install_pipeline() -> None:
        with _create_staging_directory(target) as staging:
            download = _download_package(source, f"{package} {release}.*", Path(staging))
            # A notebook's main thread already runs an event loop.
            with ThreadPoolExecutor(1) as executor:
                future = executor.submit(asyncio.run, download)
            pipeline = next(future.result().glob(f"**/{name}/{name}-{release}.*"), None)
            if pipeline is None:
                raise LookupError("the package does not contain the model")
            try:
                (pipeline / subdirectory).rename(target)
            except OSError:
                if not target.is_dir():  # otherwise another process installed it first
                    raise

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        retry_download(
            install_pipeline,
            lambda error: not is_local and not isinstance(error, LookupError | TimeoutError),
        )
    except Exception as error:  # rattler's exceptions have no common base class
        remedy = f"Check the connection and that {target.parent} can be written, then try again. "
        # The cause is not chained, because a traceback would print its URL unredacted.
        raise DownloadError(
            f"Cannot fetch {package} from "
            f"{channel if is_local else _redact_credentials(channel, channel)}: "
            f"{summarize_error(error, '' if is_local else channel)}. "
            f"{'' if isinstance(error, LookupError) else remedy}"
            "QUILLPRINT_CHANNEL can name another channel or a mirror."
        ) from None


def remove_model_directory(directory: Path) -> bool:
    """Delete ``directory`` atomically, and return whether it existed."""
    if not directory.exists():
        return False
    try:
        with _create_staging_directory(directory) as staging:
            directory.rename(Path(staging) / "removed")
    except OSError as error:
        raise DownloadError(
            f"Cannot remove {directory}: {error.strerror}. Check its permissions."
        ) from error
    return True


def _redact_credentials(message: str, url: str) -> str:
    # A malformed URL is quoted verbatim, and its password may contain white space or lack a scheme.
    user_info = url.split("://", 1)[-1].rpartition("@")[0]
    if user_info:
        for spelling in (user_info, unquote(user_info), quote(user_info, safe=":%")):
            message = message.replace(f"{spelling}@", "***@")
    return _URL_CREDENTIALS.sub("***", message)


async def _download_package(channel: str, spec: str, staging: Path) -> Path:
    """Extract the newest build that matches ``spec`` under ``staging``, and return its path."""
    destination = staging / "package"
    async with asyncio.timeout(DOWNLOAD_TIMEOUT_SECONDS):
        gateway = Gateway(cache_dir=staging / "index")
        results = await gateway.query([channel], ["noarch"], [spec], recursive=False)
        builds = [record for records in results for record in records if record.sha256]
        if not builds:
            raise LookupError("the channel has no checksummed build of the required version")
        newest = max(builds, key=lambda record: (record.version, record.build_number))
        digest, _ = await download_and_extract(Client(), newest.url, destination, newest.sha256)
    if digest != newest.sha256:
        raise ValueError("the download does not match its checksum")
    return destination


def _create_staging_directory(target: Path) -> TemporaryDirectory[str]:
    # Windows cannot delete an open file, and the channel's index may still be open.
    return TemporaryDirectory(prefix=".part-", dir=target.parent, ignore_cleanup_errors=True)
