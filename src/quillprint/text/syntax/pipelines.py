"""Locating, downloading and removing the spaCy pipeline of a language, without importing spaCy."""

import json
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from quillprint.models.downloads import (
    fetch_spacy_package,
    get_models_directory,
    remove_model_directory,
)
from quillprint.runtime.errors import DownloadError, OptionError
from quillprint.text.syntax.labels import LABELS, PARTS_OF_SPEECH, RENAMED_TAGS, TAGS

_SPACY_RELEASE = "3.8"  # a pipeline works only with the release that trained it
_OTHER_LANGUAGES = "ca da de el es fi fr hr it lt mk nb nl pl pt ro ru sl sv uk"
PIPELINES = {"en": "en_core_web_sm"} | {
    code: f"{code}_core_news_sm" for code in _OTHER_LANGUAGES.split()
}
# conda-forge has these. The others come from `python -m spacy download`, or from a mirror.
DOWNLOADABLE_LANGUAGES = ("en", "de")


@dataclass(frozen=True)
class Pipeline:
    """A pipeline on disk. Its name tables have the English entries first, and then its own."""

    language: str
    name: str
    version: str
    directory: Path
    tag_names: tuple[str, ...]
    label_names: tuple[str, ...]

    @property
    def is_fetched(self) -> bool:
        """Whether it is in Quillprint's cache, and not an installed Python package."""
        return self.directory.parent == get_models_directory()


def normalize_language_code(language: str) -> str:
    """Return ``en`` for ``EN``, ``en-GB`` or ``en_US``."""
    return re.split("[-_]", language.strip().lower())[0]


def has_parser(language: str) -> bool:
    """Return whether the pipeline of ``language`` is on disk or can be downloaded."""
    code = normalize_language_code(language)
    return code in DOWNLOADABLE_LANGUAGES or (code in PIPELINES and find_pipeline(code) is not None)


def find_pipeline(language: str) -> Pipeline | None:
    """Return the installed or downloaded pipeline of ``language``. Makes no request."""
    name = get_pipeline_name(language)
    package = find_spec(name)
    locations = (package.submodule_search_locations or []) if package else []
    installed = [
        path for location in locations for path in Path(location).glob(f"{name}-{_SPACY_RELEASE}.*")
    ]
    for directory in (*installed, _get_download_directory(name)):
        if directory.is_dir():
            return _read_pipeline(normalize_language_code(language), name, directory)
    return None


def fetch_pipeline(language: str) -> Pipeline:
    """Return the pipeline of ``language``, downloading it unless it is on disk."""
    if pipeline := find_pipeline(language):
        return pipeline
    name = get_pipeline_name(language)
    directory = _get_download_directory(name)
    try:
        fetch_spacy_package(name, _SPACY_RELEASE, directory)
    except DownloadError as error:
        raise DownloadError(
            f"{error} Or install it with `python -m spacy download {name}`."
        ) from error
    return _read_pipeline(normalize_language_code(language), name, directory)


def remove_pipeline(language: str) -> bool:
    """Delete the downloaded pipeline, and return whether it existed. Installed ones remain."""
    return remove_model_directory(_get_download_directory(get_pipeline_name(language)))


def build_damaged_error(language: str, directory: Path) -> DownloadError:
    """Return the error for a pipeline whose files cannot be read."""
    return DownloadError(
        f"The pipeline in {directory} is damaged. Run `quillprint models remove {language}`, "
        "or reinstall it if pip put it there, and try again."
    )


def get_pipeline_name(language: str) -> str:
    """Return spaCy's name for the pipeline of ``language``."""
    if normalize_language_code(language) not in PIPELINES:
        raise OptionError(
            f"There is no tagger or parser for the language {language!r}. "
            f"Choose one of: {', '.join(PIPELINES)}."
        )
    return PIPELINES[normalize_language_code(language)]


def _get_download_directory(name: str) -> Path:
    return get_models_directory() / f"{name}-{_SPACY_RELEASE}"


def _read_pipeline(language: str, name: str, directory: Path) -> Pipeline:
    try:
        meta = json.loads((directory / "meta.json").read_bytes())
        pipeline_tags = meta["labels"].get("tagger") or PARTS_OF_SPEECH
        tags = [tag for tag in pipeline_tags if tag not in RENAMED_TAGS]
        labels = meta["labels"]["parser"]
        names = tuple(dict.fromkeys([*TAGS, *tags])), tuple(dict.fromkeys([*LABELS, *labels]))
        return Pipeline(language, name, meta["version"], directory, *names)
    except (OSError, ValueError, LookupError) as error:
        raise build_damaged_error(language, directory) from error
