"""Word vectors from spaCy or a word2vec file, and nearest-neighbour search in them."""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, cast

import numpy as np
lazy from spacy.strings import StringStore
lazy from spacy.vectors import Vectors as SpacyVectors  # type: ignore[import-not-found]

from quillprint.features.porter import stem_word
from quillprint.models.spacy_import import import_spacy
from quillprint.models.vector_tables import DEFAULT_VECTORS, VECTOR_RELEASES, fetch_vectors
from quillprint.runtime.arrays import Floats
from quillprint.runtime.errors import DownloadError, InputError

MAX_ENTRIES = 500_000  # files are sorted by frequency; Google News's 3 million would take 3.6 GB
_CANDIDATE_COUNT = 24  # more than a word's own inflected and capitalized forms
_BATCH_ELEMENTS = 1 << 23
_MAX_LINE_BYTES = 1 << 20


@dataclass(frozen=True)
class WordVectors:
    """Row ``r`` of ``matrix`` is the vector of ``names[r]``. Rare words in ``rows`` share a row."""

    names: Sequence[str] = field(repr=False)
    rows: Mapping[str, int] = field(repr=False)
    matrix: Floats = field(repr=False)

    def find_neighbours(self, words: Iterable[str]) -> dict[str, str]:
        """Map each word that has a vector to the nearest word by cosine with another stem."""
        queries = sorted({word for word in words if word in self.rows})
        norms = np.maximum(np.linalg.norm(self.matrix, axis=1), 1e-9)
        count = min(_CANDIDATE_COUNT, len(self.names))
        batch_size = _BATCH_ELEMENTS // len(self.names)
        neighbours = {}
        for start in range(0, len(queries), batch_size):
            batch = queries[start : start + batch_size]
            distances = -(self.matrix[[self.rows[word] for word in batch]] @ self.matrix.T) / norms
            for word, row in zip(batch, distances, strict=True):
                nearest = np.sort(np.argpartition(row, count - 1)[:count])
                ranked = (
                    self.names[index] for index in nearest[np.argsort(row[nearest], kind="stable")]
                )
                if other := next(
                    (other for other in ranked if _is_different_word(word, other)), None
                ):
                    neighbours[word] = other
        return neighbours


def load_vectors(source: str | os.PathLike[str] = DEFAULT_VECTORS) -> WordVectors:
    """Load a spaCy table by name, or a word2vec file: binary if it is named .bin, else text."""
    if source in VECTOR_RELEASES:
        return _load_spacy_vectors(str(source), fetch_vectors(str(source)))
    path = Path(source)
    if not path.is_file():
        raise InputError(
            f"There is no file of word vectors at {path}. "
            f"Give a word2vec file, or {' or '.join(VECTOR_RELEASES)}."
        )
    try:
        return _load_word2vec(path)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(
            f"{path} is cut off, damaged or not a word2vec file. A binary one must be named .bin "
            "or .bin.gz; any other has a word and its numbers on each line."
        ) from error


def _is_different_word(word: str, other: str) -> bool:
    return other.isalpha() and stem_word(other.lower()) != stem_word(word.lower())


@cache
def _load_spacy_vectors(name: str, directory: Path) -> WordVectors:
    import_spacy()
    try:
        strings = StringStore().from_disk(directory / "strings.json")
        table = SpacyVectors(strings=strings).from_disk(directory, exclude=["strings"])
        rows = {strings[key]: row for key, row in table.key2row.items() if key in strings}
        words_by_row = {row: word for word, row in reversed(rows.items())}  # a row's first word
        if not words_by_row:
            raise ValueError("no word has a vector")
    except (OSError, EOFError, ValueError) as error:
        raise DownloadError(
            f"The vectors in {directory} are damaged. "
            f"Run `quillprint models remove {name}`, and try again."
        ) from error
    return WordVectors(
        [words_by_row.get(row, "") for row in range(len(table.data))], rows, table.data
    )


def _load_word2vec(path: Path) -> WordVectors:
    name = path.name.lower()
    read_entries = (
        _read_binary_entries if name.removesuffix(".gz").endswith(".bin") else _read_text_entries
    )
    vectors: dict[str, Floats] = {}
    with gzip.open(path) if name.endswith(".gz") else path.open("rb") as file:
        for word_bytes, vector in islice(read_entries(cast(IO[bytes], file)), MAX_ENTRIES):
            if (word := word_bytes.decode("utf-8-sig", errors="replace")).isalpha():
                vectors.setdefault(word, vector)
    matrix = np.stack(list(vectors.values()))
    if not matrix.size or not np.isfinite(matrix).all():
        raise ValueError("the vectors are empty or not finite")
    return WordVectors(list(vectors), {word: row for row, word in enumerate(vectors)}, matrix)


def _read_text_entries(file: IO[bytes]) -> Iterator[tuple[bytes, Floats]]:
    """Yield each line's word and vector. The caller skips a header, as it is not alphabetic."""
    for line in file:
        if fields := line.split():
            yield fields[0], np.array(fields[1:], dtype=np.float32)


def _read_binary_entries(file: IO[bytes]) -> Iterator[tuple[bytes, Floats]]:
    count, dimension = map(int, file.readline(_MAX_LINE_BYTES).split())
    if not 0 < dimension < _MAX_LINE_BYTES:
        raise ValueError("the header gives no usable width")
    for _ in range(count):
        word_bytes = bytearray()
        while (byte := file.read(1)) not in b" ":
            word_bytes += byte
        yield bytes(word_bytes.strip()), np.frombuffer(file.read(4 * dimension), "<f4", dimension)
