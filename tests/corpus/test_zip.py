import pytest

from quillprint import read_corpus
from quillprint.runtime.errors import InputError
from quillprint.web.inputs.uploads import read_uploads
from quillprint.web.multipart import Upload

MEMBERS = {"Ann/1.txt": "One.", "Ann/2.md": "*Two.*", "Bob_3.txt": "Three.", "Bob/4.jpg": "x"}


def get_labels(corpus):
    return [(document.id, document.author) for document in corpus.documents]


@pytest.mark.parametrize("root", ["", "corpus/"])
def test_a_zip_is_read_as_its_directory(write_file, pack_zip, tmp_path, root):
    for name, text in MEMBERS.items():
        write_file(f"texts/{name}", text)
    members = {root + name: text for name, text in MEMBERS.items()}
    data = pack_zip({f"{root}Ann/": "", **members, "__MACOSX/Ann/._1.txt": "x"})
    uploaded = read_uploads([Upload("a.zip", data)], whole_plays=False)
    for corpus in (read_corpus(write_file("a.zip", data)), uploaded):
        assert corpus.documents == read_corpus(tmp_path / "texts").documents
        assert {note.source for note in corpus.notes} == {"Bob/4.jpg", "__MACOSX/Ann/._1.txt"}


def test_a_zip_in_a_directory_is_a_subdirectory(write_file, pack_zip, tmp_path):
    write_file("Ann.zip", pack_zip({"emma.txt": "One."}))
    write_file("Bob/old.zip", pack_zip({"part_1.txt": "Two.", "t.csv": "author,text\nCy,Three."}))
    write_file("more.zip", pack_zip({"Di/a.txt": "Four.", "Ed_b.txt": "Five."}))
    assert get_labels(read_corpus(tmp_path)) == [
        ("Ann.zip/emma.txt", "Ann"),
        ("Bob/old.zip/part_1.txt", "Bob"),
        ("Bob/old.zip/t.csv:2", "Cy"),
        ("more.zip/Di/a.txt", "Di"),
        ("more.zip/Ed_b.txt", "Ed"),
    ]


def test_a_zipped_chat_gives_its_messages(write_file, pack_zip):
    chat = "[3/9/24, 8:05:00 PM] Ann: are we on\n[3/9/24, 8:06:00 PM] Bob: yes\n"
    corpus = read_corpus(write_file("chat.zip", pack_zip({"_chat.txt": chat, "1.jpg": "x"})))
    assert [(document.author, document.text) for document in corpus.documents] == [
        ("Ann", "are we on"),
        ("Bob", "yes"),
    ]


def test_nesting_is_limited(write_file, pack_zip):
    data = pack_zip({"3.txt": "Three."})
    for level in (2, 1):
        data = pack_zip({f"{level}.txt": f"Level {level}.", "inner.zip": data})
    corpus = read_corpus(write_file("a.zip", data))
    assert corpus.texts == ["Level 1.", "Level 2."]
    assert "limit of 2 levels" in corpus.notices[0]


def test_inner_archives_share_the_size_limit(write_file, pack_zip, build_epub, monkeypatch):
    monkeypatch.setattr("quillprint.corpus.archives.MAX_UNPACKED_BYTES", 50_000)
    book = build_epub("a" * 30_000)
    assert read_corpus(write_file("a.zip", pack_zip({"1.epub": book, "1.jpg": "x" * 90_000})))
    for members in ({"1.epub": book, "2.epub": book}, {"1.txt": "a" * 90_000}):
        with pytest.raises(InputError, match=r"a\.zip: it unpacks to more than"):
            read_corpus(write_file("a.zip", pack_zip(members)))


def test_a_zip_with_a_password_is_refused(write_file, pack_zip):
    data = bytearray(pack_zip({"a.txt": "Words."}))
    data[data.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read_corpus(write_file("a.zip", bytes(data)))
