"""A cache of the parser's output, keyed by a hash of its input. It stores no word or word hash.

A passage that is short enough to be recovered from its hash has no entry of its own. All such
passages of one request share an entry, whose key is a hash of the whole request.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import batched, compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from quillprint.runtime.arrays import Array, compute_offsets
from quillprint.runtime.cache import get_cache_directory
from quillprint.runtime.errors import OutputError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice
from quillprint.text.syntax.parsing import RECORD, run_pipeline
from quillprint.text.syntax.passages import MIN_CACHED_WORD_COUNT, Passages
from quillprint.text.syntax.pipelines import Pipeline

_MAX_QUERY_KEYS = 900
_LOCK_TIMEOUT_SECONDS = 60


def get_parse_cache_path() -> Path:
    """Return the path of the SQLite database. It may not exist yet."""
    return get_cache_directory() / "parses-1.sqlite"


def clear_parse_cache() -> bool:
    """Delete the database, and return whether it existed."""
    existed = get_parse_cache_path().exists()
    try:
        get_parse_cache_path().unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(
            f"Cannot remove {get_parse_cache_path()}: {error.strerror}. Check its permissions."
        ) from error
    return existed


def fetch_records(pipeline: Pipeline, passages: Passages, *, parse: bool, cache: bool) -> Array:
    """Return the ``RECORD`` array of all ``passages``, parsing and caching those not cached."""
    digests = passages.compute_digests()
    # A passage that occurs twice is parsed once.
    indices = dict(zip(digests, range(len(digests)), strict=True))
    word_counts = passages.word_counts[list(indices.values())]
    short_digests = list(compress(indices, word_counts < MIN_CACHED_WORD_COUNT))
    request_digest = hashlib.sha256(b"".join(indices)).digest()
    cacheable = indices.keys() - short_digests
    if short_digests and word_counts.sum() >= MIN_CACHED_WORD_COUNT:
        cacheable.add(request_digest)
    store = _ParseStore(pipeline, parse, enabled=cache and bool(cacheable))
    records = store.read(cacheable)
    if request_digest in records:
        short_records = _unpack_records(records[request_digest], len(short_digests))
        records.update(zip(short_digests, short_records, strict=True))
    if missing_indices := sorted(indices[digest] for digest in indices.keys() - records.keys()):
        for batch in run_pipeline(pipeline, passages, np.array(missing_indices), parse=parse):
            entries = [(digests[index], data) for index, data in batch]
            records.update(entries)
            store.write((digest, data) for digest, data in entries if digest in cacheable)
    if request_digest in cacheable and request_digest not in records:
        short_records = [records[digest] for digest in short_digests]
        store.write([(request_digest, _pack_records(short_records))])
    return np.frombuffer(b"".join(records[digest] for digest in digests), dtype=RECORD)


def _pack_records(parts: list[bytes]) -> bytes:
    return compute_offsets([len(part) for part in parts]).astype("<i8").tobytes() + b"".join(parts)


def _unpack_records(packed: bytes, count: int) -> list[bytes]:
    offsets = np.frombuffer(packed, dtype="<i8", count=count + 1)
    return [packed[start:end] for start, end in pairwise((offsets + offsets.nbytes).tolist())]


class _ParseStore:
    """The cache entries of one pipeline. A database error disables it, and the job continues."""

    def __init__(self, pipeline: Pipeline, parse: bool, *, enabled: bool) -> None:
        self._prefix = f"{pipeline.name} {pipeline.version} ".encode()
        self._parse = parse
        self._enabled = enabled

    def read(self, digests: set[bytes]) -> dict[bytes, bytes]:
        records_by_digest: dict[bytes, bytes] = {}

        def select_rows(database: sqlite3.Connection) -> None:
            for parse in dict.fromkeys([True, self._parse]):  # a parse includes the tags
                missing = digests - records_by_digest.keys()
                digest_by_key = {self._compute_key(digest, parse): digest for digest in missing}
                for keys in batched(sorted(digest_by_key), _MAX_QUERY_KEYS, strict=False):
                    query = f"SELECT * FROM parses WHERE key IN ({','.join('?' * len(keys))})"
                    for key, data in database.execute(query, keys):
                        records_by_digest[digest_by_key[key]] = data

        self._run_transaction(select_rows)
        return records_by_digest

    def write(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        rows = ((self._compute_key(digest, self._parse), records) for digest, records in entries)
        query = "INSERT OR REPLACE INTO parses VALUES (?, ?)"
        self._run_transaction(lambda database: database.executemany(query, rows))

    def _compute_key(self, digest: bytes, parse: bool) -> bytes:
        return hashlib.sha256(self._prefix + bytes([parse]) + digest).digest()[:16]

    def _run_transaction(self, operation: Callable[[sqlite3.Connection], Any]) -> None:
        if not self._enabled:
            return
        try:
            get_cache_directory().mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(get_parse_cache_path(), timeout=_LOCK_TIMEOUT_SECONDS)
            with closing(database), database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, records BLOB)"
                )
                operation(database)
        except (sqlite3.Error, OSError) as error:
            self._enabled = False
            message = (
                f"Cannot use the cache {get_parse_cache_path()} ({error}). This run continues "
                "without it. Delete that file to start a new one."
            )
            emit_notice(Notice("parse_cache_unusable", message))
