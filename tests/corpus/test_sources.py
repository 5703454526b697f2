import io

import pandas as pd
import pytest

from quillprint.corpus import files
from quillprint.corpus.authors import select_labelled
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import InputError
from quillprint.runtime.progress import using_listener
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

FRENCH = "Il pleuvait sur la ville.\nOù est le café ? L’hôtel était fermé, et mon cœur aussi.\n"


def get_labels(corpus):
    return [(document.id, document.author) for document in corpus.documents]


def test_hindi_has_its_four_words(write_file):
    assert tokenize(read_corpus(write_file("a.txt", "यह मेरी किताब है")).texts).count_words() == [4]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Пришёл А. С. Пушкин. Он сел.", 2),
        ("今天下雨。我们在家。", 2),
        ("ok see you. bring the map. thanks.", 3),
    ],
)
def test_files_in_any_script_have_their_sentences(write_file, text, sentences):
    assert len(split_sentences(tokenize(read_corpus(write_file("a.txt", text)).texts))) == sentences


@pytest.mark.parametrize("name", ["Austen_Emma.txt", "Austen_-_Emma.txt", "Austen/Emma.TXT"])
def test_the_author_comes_from_the_directory_or_the_name(write_file, tmp_path, name):
    write_file(name, "Emma was handsome.")
    assert get_labels(read_corpus(tmp_path)) == [(name, "Austen")]


def test_a_mistyped_directory_is_named(write_file, tmp_path):
    write_file("novels/a.txt", "Words.")
    with pytest.raises(InputError, match=r"novles\. Did you mean .*novels"):
        read_corpus(str(tmp_path / "novles"))


def test_what_is_skipped_is_reported_while_reading(write_file, tmp_path):
    for number in range(6):
        write_file(f"Ann_{number}.txt", "Some words.")
    unusable = {
        "empty.txt": b"",
        "spaces.txt": b"  \n ",
        ".DS_Store": b"\0\0\0\1Bud1",
        "photo.jpg": b"\xff\xd8\xff\xe0",
        "photo.txt": bytes(range(256)) * 4,
    }
    for name, contents in unusable.items():
        write_file(name, contents)
    notices = []

    class Listener:
        on_notice = notices.append

        def on_progress(self, *_):
            pass

    with using_listener(Listener()):
        corpus = read_corpus(tmp_path)
    assert len(corpus.documents) == 6
    assert {note.source for note in corpus.notes if note.kind == "skipped"} == set(unusable)
    assert all(name in " ".join(notices) for name in unusable)


def test_an_old_word_file_is_refused_with_the_remedy(write_file):
    with pytest.raises(InputError, match=r"old\.doc.*save as \.docx"):
        read_corpus(write_file("old.doc", b"\xd0\xcf\x11\xe0"))


def test_a_file_past_the_limit_is_refused(write_file, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_corpus(write_file("a.txt", "More than ten bytes."))


def test_a_directory_that_links_to_itself_is_read_once(write_file, tmp_path):
    write_file("Ann/a.txt", "Words.")
    (tmp_path / "Ann" / "loop").symlink_to(tmp_path)
    assert get_labels(read_corpus(tmp_path)) == [("Ann/a.txt", "Ann")]


def test_strings_mappings_and_frames_are_sources():
    assert read_corpus("It rained, and we stayed in.").texts == ["It rained, and we stayed in."]
    assert [
        document.author for document in read_corpus({"A": ["hi", "so"], "B": "no"}).documents
    ] == list("AAB")
    frame = pd.DataFrame({"ID": [7, 8], "Author": ["Ann", None], "Text": ["One.", "Two."]})
    assert get_labels(read_corpus(frame)) == [("7", "Ann"), ("8", None)]
    assert get_labels(select_labelled(read_corpus(frame))) == [("7", "Ann")]


def test_standard_input_is_a_source(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FRENCH.encode())))
    assert read_corpus("-").texts == [FRENCH]


def test_names_that_differ_in_case_are_one_author(write_file, tmp_path):
    for name in ("Ann_1.txt", "Ann_2.txt", "ANN_3.txt"):
        write_file(name, "Words.")
    corpus = read_corpus(tmp_path)
    assert {document.author for document in corpus.documents} == {"Ann"}
    assert "one author" in corpus.notices[0]
