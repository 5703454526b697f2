"""stylo's directories and tables, and JGAAP's lists."""

import pytest

from quillprint import read_corpus
from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.frequency_tables import is_frequency_table, read_frequency_table
from quillprint.runtime.errors import InputError


def write_texts(directory, *names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"The words of {name}.")


def read_labels(source, **options):
    return [(text.id, text.author) for text in read_corpus(source, **options).documents]


def test_the_secondary_set_is_questioned_and_its_labels_are_never_read(tmp_path):
    write_texts(tmp_path, "primary_set/Ann_1.txt", "secondary_set/Bo_2.txt", "final_results.txt")
    questioned = ("secondary_set/Bo_2.txt", None)
    assert read_labels(tmp_path) == [("primary_set/Ann_1.txt", "Ann"), questioned]
    assert read_labels([tmp_path], keep_empty=True) == [questioned]
    assert "final_results.txt" in read_corpus(tmp_path).notices[0]


def test_corpus_directory_is_stylos_only_with_stylo_files(tmp_path):
    write_texts(tmp_path, "corpus/Ann_1.txt")
    assert read_labels(tmp_path) == [("corpus/Ann_1.txt", "corpus")]
    write_texts(tmp_path, "wordlist.txt")
    assert read_labels(tmp_path) == [("corpus/Ann_1.txt", "Ann")]


@pytest.mark.parametrize(
    ("rows", "encoding"),
    [
        ("Zoë,texts/x_1.txt,First\n,texts/q.TXT,Second\n", "utf-8"),
        ("Zoë,{directory}/texts/x_1.txt\n\n,{directory}/texts/q.TXT\n", "utf-16"),
        ('Corpus\r\nAuthor;Path;Title\r\nZoë;"texts/x_1.txt";A\r\n;texts/q.TXT;B\r\n', "cp1252"),
        ("Zoë,C:\\Old\\texts\\x_1.txt,A\n ,C:\\Old\\texts\\q.TXT,B\n", "utf-8-sig"),
    ],
)
def test_a_jgaap_list_is_read_however_it_was_saved(tmp_path, rows, encoding):
    write_texts(tmp_path, "texts/x_1.txt", "texts/q.TXT")
    list_path = tmp_path / "documents.csv"
    list_path.write_bytes(rows.format(directory=tmp_path).encode(encoding))
    assert read_labels(list_path, encoding=encoding) == [("x_1.txt", "Zoë"), ("q.TXT", None)]
    assert read_labels(list_path, encoding=encoding, keep_empty=True) == [("q.TXT", None)]


def test_the_questioned_texts_of_a_list_are_not_reported_as_skipped(tmp_path):
    write_texts(tmp_path, "a.txt", "b.txt", "q.txt")
    (tmp_path / "list.csv").write_text("Ann,a.txt\nBob,b.txt\n,q.txt\n")
    corpus = read_labelled_corpus(tmp_path / "list.csv", None)
    assert ([document.author for document in corpus.documents], corpus.notes) == (
        ["Ann", "Bob"],
        (),
    )


def test_rows_with_invalid_paths_are_reported(tmp_path):
    write_texts(tmp_path, "1.txt", "notes")
    rows = [
        "A,a/1.txt,One",
        "B,b/1.txt",
        "B,gone.txt",
        "B,https://example.invalid/1.txt",
        "B,notes",
    ]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    corpus = read_corpus(tmp_path / "list.csv")
    assert [text.metadata["title"] for text in corpus.documents] == ["One"]
    for cause in ("same file as a/1.txt", "no such file", "not fetched", "needs a suffix"):
        assert cause in " ".join(corpus.notices)


def test_a_table_of_texts_with_a_file_column_is_no_list(tmp_path):
    (tmp_path / "table.csv").write_text("author,file,text\nAnn,a.txt,Her words.\n")
    assert read_corpus(tmp_path / "table.csv").texts == ["Her words."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("renamed.txt", '"Ann_1" "Bo 2"\n"the" 5.5 4\n"of the" 0 2e-01\n'),
        ("table_with_frequencies.txt", "\tAnn_1\tBo 2\r\nthe\t5,5\t4\r\n\r\nof the\t0\t0,2\r\n"),
    ],
)
def test_a_table_of_frequencies_is_read_from_r_or_a_spreadsheet(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert is_frequency_table(tmp_path / name)
    table = read_frequency_table(tmp_path / name)
    assert read_labels(table.corpus) == [("Ann_1", "Ann"), ("Bo 2", "Bo 2")]
    assert (table.features, table.percentages.tolist()) == (("the", "of the"), [[5.5, 0], [4, 0.2]])


@pytest.mark.parametrize("line", ['"of" 1', '"of" 1 NA', '"of" 1 nan', '"of" 1 -2'])
def test_a_damaged_table_names_its_line(tmp_path, line):
    path = tmp_path / "table_with_frequencies.txt"
    path.write_text(f'"a" "b"\n"the" 1 2\n{line}\n')
    with pytest.raises(InputError, match='"of" does not hold 2 numbers'):
        read_frequency_table(path)
