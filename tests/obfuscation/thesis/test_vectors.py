import gzip
import struct

import pytest

from quillprint.obfuscation.thesis.vectors import load_vectors
from quillprint.runtime.errors import InputError

WORDS = {
    "tree": (1, 0),
    "trees": (1, 0.01),
    "Tree": (1, 0.02),
    "oak_tree": (1, 0.03),
    "forest": (5, 1),
    "café": (0, 1),
    "bar": (0.1, 1),
}
LINES = "".join(f"{word} {x} {y}\n" for word, (x, y) in WORDS.items()).encode()
BINARY = b"7 2\n" + b"".join(
    word.encode() + b" " + struct.pack("<2f", *vector) + b"\n" for word, vector in WORDS.items()
)
FILES = {
    "word2vec.txt": b"7 2\n" + LINES,
    "glove.txt": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n"),
    "word2vec.bin": BINARY,
    "WORD2VEC.BIN.GZ": gzip.compress(BINARY),
}
BAD_FILES = {
    "cut.bin": BINARY[:-6],
    "cut.bin.gz": gzip.compress(BINARY)[:-20],
    "binary.txt": BINARY,
    "prose.txt": b"It was a dark night.",
    "words.txt": b"one\ntwo\n",
    "ragged.txt": b"one 1 2\ntwo 1\n",
    "empty.bin": b"",
    "empty.txt": b"",
}


@pytest.mark.parametrize("name", FILES)
def test_a_neighbour_is_alphabetic_and_has_another_stem(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    neighbours = load_vectors(tmp_path / name).find_neighbours(["tree", "bar", "unheard"])
    assert neighbours == {"tree": "forest", "bar": "café"}


@pytest.mark.parametrize("name", [*BAD_FILES, "absent.bin"])
def test_a_bad_file_is_named(tmp_path, name):
    if name in BAD_FILES:
        (tmp_path / name).write_bytes(BAD_FILES[name])
    with pytest.raises(InputError, match=name):
        load_vectors(tmp_path / name)


def test_the_default_table_gives_related_words():
    neighbours = load_vectors().find_neighbours(["night", "door", "cat"])
    assert neighbours == {"night": "evening", "door": "doorway", "cat": "dog"}
