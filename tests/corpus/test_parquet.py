import datetime
import io
import random

import pytest
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from quillprint import read_corpus
from quillprint.corpus.readers.registry import read_contents
from quillprint.runtime.errors import InputError

STRING = DataType.string()


def build_parquet(**columns):
    buffer = io.BytesIO()
    write_parquet(Table.from_pydict(columns), buffer, compression="zstd(3)")
    return buffer.getvalue()


def test_each_row_is_a_document(write_file):
    days = (datetime.date(2024, 3, 9) - datetime.date(1970, 1, 1)).days
    data = build_parquet(
        ID=Array([7, 8], DataType.int64()),
        Author=Array(["Zoë", None], STRING).cast(DataType.dictionary(DataType.int8(), STRING)),
        text=Array(["Un café.".encode(), b"Two.\r\nLines."], DataType.binary()),
        date=Array([days, None], DataType.int32()).cast(DataType.date32()),
        image=Array([b"\xff\xd8", b""], DataType.binary()),
    )
    documents = read_corpus(write_file("t.parquet", data)).documents
    assert [(row.id, row.author, row.text, row.metadata) for row in documents] == [
        ("7", "Zoë", "Un café.", {"date": "2024-03-09"}),
        ("8", None, "Two.\nLines.", {}),
    ]


def test_a_missing_column_is_named(write_file):
    with pytest.raises(InputError, match=r'no column named "text" \(it has words\)'):
        read_corpus(write_file("t.parquet", build_parquet(words=Array(["a"], STRING))))


def test_repeated_strings_count_against_the_size_limit(write_file, monkeypatch):
    monkeypatch.setattr("quillprint.corpus.readers.parquet.MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_corpus(write_file("t.parquet", build_parquet(text=Array(["a" * 999] * 999, STRING))))


def test_a_corrupted_file_raises_only_input_errors():
    data, rng, error_count = build_parquet(text=Array(["a", "b"], STRING)), random.Random(0), 0
    for _ in range(200):
        corrupted = bytearray(data)
        corrupted[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read_contents(bytes(corrupted), ".parquet")
        except InputError:
            error_count += 1
    assert error_count
