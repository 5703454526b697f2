import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint import read_corpus
from quillprint.corpus.decoding import decode_text
from quillprint.rewriting.writers.collection import DocumentCollection
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.input_encoding import using_encoding

ENGLISH = (
    "“It isn’t far,” she said—and we set off for the café. The road ran along the river for a\n"
    "mile or more, and there was nothing to be seen on the other side but the wall of the park.\n"
    "We didn’t talk, because the wind was in our faces, and it had begun to rain again.\n"
)
POLISH = "Wszyscy ludzie rodzą się wolni i równi pod względem swej godności i swych praw. "
RUSSIAN = "Все счастливые семьи похожи друг на друга, каждая несчастливая несчастлива по-своему. "
SHORT_TEXTS = [
    ("Tickets are €30 at the door, or €25 online.", "cp1252"),
    ("My naïve résumé.", "cp1252"),
    ("It was a naïve idea, and it cost me €30.", "cp1252"),
    ("“We’ll meet at the café,” she said.", "mac-roman"),
    ("L'été dernier, nous sommes allés à la rivière.", "cp850"),
]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("requested", [None, "cp1251"])
def test_unicode_is_read_without_a_notice_whatever_is_requested(
    write_file, encoding, line_end, requested
):
    path = write_file("a.txt", ENGLISH.replace("\n", line_end), encoding)
    corpus = read_corpus(path, encoding=requested)
    assert (corpus.texts, corpus.notes) == ([ENGLISH], ())


@given(st.text(st.characters(exclude_categories=("Cc", "Cs"), exclude_characters="\ufeff")))
def test_valid_utf_8_is_never_taken_for_anything_else(text):
    assert decode_text(text.encode()) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH, "cp1252"),
        (ENGLISH, "mac-roman"),
        ("A plain line.\n" * 30_000 + "A café.", "cp1252"),
        (POLISH, "cp1250"),
        (POLISH, "iso8859-2"),
        ("Všichni lidé rodí se svobodní a sobě rovní co do důstojnosti a práv.", "cp1250"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "cp866"),
        ("Όλοι οι άνθρωποι γεννιούνται ελεύθεροι.", "cp1253"),
        ("今天下雨。我们在家。", "gb18030"),
        ("きょうは朝から雨が降っています。私たちは家で本を読みます。", "shift_jis"),
        ("きょうは朝から雨が降っています。私たちは家で本を読みます。", "iso2022_jp"),
    ],
    ids=lambda value: value[:9],
)
def test_a_detected_encoding_is_named_in_a_notice(write_file, text, encoding):
    corpus = read_corpus(write_file("a.txt", text, encoding))
    (notice,) = corpus.notices
    assert (corpus.texts, notice.code) == ([text], "non_unicode_encoding")
    assert notice.startswith("a.txt: read as ") and "`encoding`" in notice


@pytest.mark.parametrize(("text", "encoding"), SHORT_TEXTS)
def test_an_ambiguous_file_is_refused_until_its_encoding_is_given(write_file, text, encoding):
    path = write_file("a.txt", text, encoding)
    with pytest.raises(InputError, match=r"a\.txt.*cannot be determined.*`encoding`"):
        read_corpus(path)
    corpus = read_corpus(path, encoding=encoding)
    assert corpus.texts == [text]
    assert f"read as {encoding}" in corpus.notices[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_invalid_byte_in_utf_8_does_not_garble_the_rest(write_file, encoding):
    path = write_file("a.txt", "“The café is closed.” ".encode(encoding) + b"It\x92s far.")
    with pytest.raises(InputError, match="`encoding`"):
        read_corpus(path)
    corpus = read_corpus(path, encoding="utf-8")
    assert corpus.texts == ["“The café is closed.” Its far."]
    assert "invalid bytes (1)" in corpus.notices[0]


def test_a_picture_with_the_suffix_of_a_text_is_refused(write_file):
    with pytest.raises(InputError, match="not text"):
        read_corpus(write_file("a.txt", b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(range(256))))


@pytest.mark.parametrize("encoding", ["klingon", "base64", "a\0b", 7])
def test_an_unknown_encoding_is_an_option_error(encoding):
    with pytest.raises(OptionError, match="name of an encoding"):
        read_corpus("Some words, in a string.", encoding=encoding)


def test_the_normal_form_does_not_change_the_text(write_file):
    text = "Ὁ ἄνθρωπος γράφει ἐπιστολήν."
    paths = [
        write_file(f"{form}.txt", unicodedata.normalize(form, text)) for form in ("NFC", "NFD")
    ]
    assert read_corpus(paths).texts == [unicodedata.normalize("NFC", text)] * 2


def test_the_encoding_of_a_metadata_table_is_reported(write_file):
    table = write_file("list.csv", "file,author\na.txt,Zoë\n", "mac-roman")
    corpus = read_corpus(write_file("a.txt", "Words."), metadata=table, encoding="mac-roman")
    assert (corpus.documents[0].author, corpus.notes[0].source) == ("Zoë", "list.csv")


def test_the_command_line_names_and_takes_its_flag(cli, write_file, tmp_path):
    path = write_file("Ann_1.txt", *SHORT_TEXTS[1])
    for source in (path, tmp_path):
        status, _, error = cli("corpus", source)
        assert (status, "--encoding" in error) == (1, True)
    status, output, _ = cli("corpus", tmp_path, "--encoding", "cp1252", "--json")
    assert (status, json.loads(output)["signature"]["arguments"]["encoding"]) == (0, "cp1252")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [*SHORT_TEXTS, (ENGLISH, "utf-8-sig"), (ENGLISH, "utf-16"), ("\ufeff" + ENGLISH, "utf-16-be")],
)
def test_a_draft_is_written_back_in_the_encoding_that_it_was_read_in(
    write_file, tmp_path, text, encoding
):
    path = write_file("a.txt", text, encoding)
    with using_encoding(encoding):
        collection = DocumentCollection(path)
    collection.write_output(tmp_path / "out.txt", [[]])
    assert collection.drafts[0].text == text.removeprefix("\ufeff")
    assert (tmp_path / "out.txt").read_bytes() == path.read_bytes()
