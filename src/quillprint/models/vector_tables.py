"""Locating and downloading the word vectors of spaCy's pipelines, without importing spaCy."""

from pathlib import Path

from quillprint.models.downloads import fetch_spacy_package, get_models_directory

DEFAULT_VECTORS = "en_core_web_md"
# Only the table is read, so the release need not match spaCy's. In 3.8 the 20,000 rows are not the
# most frequent words, and "house" shares its vector with "invest"; in 3.5 they are.
VECTOR_RELEASES = {DEFAULT_VECTORS: "3.5"}


def get_vectors_directory(name: str) -> Path:
    """Return the cache directory for the vectors ``name``. It may not exist yet."""
    return get_models_directory() / f"{name}-vectors-{VECTOR_RELEASES[name]}"


def fetch_vectors(name: str) -> Path:
    """Return the directory of the vectors ``name``, downloading them unless they are cached."""
    directory = get_vectors_directory(name)
    if not directory.is_dir():
        fetch_spacy_package(name, VECTOR_RELEASES[name], directory, "vocab")
    return directory
