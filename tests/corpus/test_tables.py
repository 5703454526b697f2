import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.corpus.readers.registry import read_contents
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import InputError

ROWS = [
    ("007", "Zoë", "Où est le café, s'il vous plaît?"),
    ("b", "Bob", 'He said "no"; then left.\nIt rained.'),
    ("c", "Bob", "long " * 200_000 + "cell"),
]
HEADER = ("id", "author", "text")


def format_delimited(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def write_workbook(tmp_path, *sheets, merge=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


def read_rows(source):
    return [
        (document.id, document.author, document.text) for document in read_corpus(source).documents
    ]


@pytest.mark.parametrize("separator", ",;\t|")
def test_an_untidy_table_gives_the_same_documents(write_file, separator):
    messy_rows = [("Texts",), (), ("ID", " Author", "TEXT"), ROWS[0], ("", "", ""), *ROWS[1:], ()]
    assert read_rows(write_file("clean.csv", format_delimited([HEADER, *ROWS]))) == ROWS
    assert (
        read_rows(write_file("untidy.csv", format_delimited(messy_rows, separator), "utf-8-sig"))
        == ROWS
    )


@given(st.lists(st.text('ab ,;"\t\n|é', min_size=1).map(lambda middle: f"x{middle}y"), min_size=1))
def test_any_text_survives_a_table(texts):
    for table in ([("text",), *zip(texts)], [("author", "text"), *(("A", text) for text in texts)]):
        records = read_contents(format_delimited(table).encode(), ".csv")
        assert [document.text for document in records.documents] == texts


def test_tsv_without_quoting_keeps_its_quotation_marks(write_file):
    path = write_file("t.tsv", 'author\ttext\nAnn\t"No," she said.\nBob\t"Yes\n')
    assert read_corpus(path).texts == ['"No," she said.', '"Yes']


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("text,author\nWell, no,Ann\n", "row 2 has 3 cells"),
        ('author,text\nAnn,fine\nBob,"open\nAnn,more\n', "quotation marks in row 3"),
        ("who,words\nAnn,hello\n", r'no column named "text" \(it has who, words\)'),
        ("note,\n" * 50 + "author,text\nAnn,hello\n", "limit of the first 50 filled rows"),
        ("text,Text\na,b\n", "two columns"),
    ],
)
def test_an_ambiguous_table_names_the_cause(write_file, table, cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(write_file("t.csv", table))


def test_other_column_names_are_reported_and_the_rest_is_metadata(write_file):
    corpus = read_corpus(
        write_file("t.csv", "Speaker,Body,Work,Year\nAnn,Hello there,Diary,1901\n")
    )
    (document,) = corpus.documents
    assert (document.id, document.author, document.work) == ("t.csv:2", "Ann", "Diary")
    assert document.metadata == {"year": "1901"}
    assert 'the column "body"' in " ".join(corpus.notices)


def test_a_workbook_is_read_sheet_by_sheet(tmp_path):
    first = [("A title",), (), HEADER, *ROWS[:2]]
    last = [HEADER, (7, "Cy", "One."), (8, None, "Two.")]
    path = write_workbook(tmp_path, first, [("notes",)], last, merge="B2:B3")
    assert read_rows(path) == [*ROWS[:2], ("7", "Cy", "One."), ("8", "Cy", "Two.")]
    assert 'the sheet "Sheet2"' in " ".join(read_corpus(path).notices)


def test_a_distant_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "text", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read_corpus(tmp_path / "t.xlsx")


def test_json_lines_and_json_lists(write_file):
    records = [dict(zip(("id", "Author", "TEXT"), row, strict=True)) for row in ROWS]
    assert read_rows(write_file("t.jsonl", "\n\n".join(map(json.dumps, records)))) == ROWS
    assert read_rows(write_file("t.json", json.dumps(records, indent=1))) == ROWS
    unusual_record = (
        r'{"id": 12345678901234567890, "author": {"name": "A"}, "text": "\ud83d\ude00 \ud83d"}'
    )
    assert read_rows(write_file("odd.jsonl", unusual_record)) == [
        ("12345678901234567890", "A", "😀 \ufffd")
    ]
    with pytest.raises(InputError, match="line 2 is not valid JSON"):
        read_corpus(write_file("bad.jsonl", '{"text": "a"}\n{"text": oops}'))


def test_json_in_columns_or_under_a_key(write_file):
    frame = pd.DataFrame(ROWS[:2], columns=HEADER)
    for text in (frame.to_json(), frame.to_json(orient="table"), json.dumps(frame.to_dict("list"))):
        assert read_rows(write_file("t.json", text)) == ROWS[:2]
    assert read_corpus(write_file("t.json", '{"text": ["One.", "Two."]}')).texts == ["One.\n\nTwo."]


def test_metadata_is_joined_by_name_and_its_gaps_are_named(write_file, tmp_path):
    for name in ("a.txt", "b.txt", "c.txt", "sub/d.txt"):
        write_file(f"texts/{name}", "Words.")
    table = write_file(
        "texts/list.csv", "File;Author\nd.txt;Di\nC;Cy\nlost.txt;Lou\ntexts\\a.txt;Ann\n"
    )
    corpus = read_corpus(tmp_path / "texts", metadata=table)
    assert [document.author for document in corpus.documents] == ["Ann", None, "Cy", "Di"]
    assert [note.source for note in corpus.notes] == ["b.txt", "lost.txt"]


def test_metadata_never_guesses_between_files_of_the_same_name(write_file, tmp_path):
    for name in ("x/a.txt", "y/a.txt", "b.txt"):
        write_file(f"texts/{name}", "Words.")
    table = write_file("list.csv", "file,author\na.txt,Ann\nb.txt,Bob\n")
    corpus = read_corpus(tmp_path / "texts", metadata=table)
    assert [document.author for document in corpus.documents] == ["Bob", None, None]
    with pytest.raises(InputError, match="second author"):
        read_corpus(
            tmp_path / "texts", metadata=write_file("2.csv", "file,author\nb,Ann\nb.txt,Bob")
        )


def test_a_distant_formatted_empty_cell_does_not_count(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"] = "text", "Words."
    book.active["XFD1000000"].number_format = "0.0"
    book.active.row_dimensions[1_048_576].height = 20
    book.save(tmp_path / "t.xlsx")
    assert read_corpus(tmp_path / "t.xlsx").texts == ["Words."]
