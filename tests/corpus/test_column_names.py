"""The ``columns`` option, in every kind of table and interface."""

import json

import pandas as pd
import pytest

from quillprint import InputError, OptionError, inventory, read_corpus

COLUMNS = {"text": "The Speech", "author": "who", "id": "key", "work": "volume"}
FRAME = pd.DataFrame(
    {
        "The Speech": ["We shall go on.", "They will not."],
        "text": ["a title", "another title"],
        "who": ["Ann", "Bob"],
        "author": ["typist", "typist"],
        "key": ["k1", "k2"],
        "volume": ["v1", "v2"],
    }
)
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "json": lambda frame, path: frame.to_json(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("dropped", [[], ["text", "author"]])
@pytest.mark.parametrize("kind", ["frame", "list", "records", *WRITERS])
def test_named_columns_take_precedence(kind, dropped, tmp_path):
    source = FRAME.drop(columns=dropped)
    if kind in WRITERS:
        WRITERS[kind](source, source := tmp_path / f"rows.{kind}")
    elif kind != "frame":
        source = source.to_dict(kind)
    corpus = read_corpus(source, columns=COLUMNS)
    assert [(item.id, item.text, item.author, item.work) for item in corpus.documents] == [
        ("k1", "We shall go on.", "Ann", "v1"),
        ("k2", "They will not.", "Bob", "v2"),
    ]
    assert not corpus.notices


def test_a_named_column_loses_its_usual_role():
    corpus = read_corpus(FRAME[["text", "author"]], columns={"work": "author"})
    assert (corpus.documents[0].author, corpus.documents[0].work) == (None, "typist")


def test_a_metadata_table_has_named_columns(tmp_path):
    (tmp_path / "a.txt").write_text("We shall go on.")
    table = pd.DataFrame({"scan": ["a.txt"], "who": ["Ann"]})
    corpus = read_corpus(tmp_path, metadata=table, columns={"file": "scan", "author": "who"})
    assert corpus.documents[0].author == "Ann"


def test_mistakes_are_errors():
    with pytest.raises(OptionError, match="'woh' as the author column"):
        inventory(FRAME, columns={"author": "woh"})
    with pytest.raises(OptionError, match="roles: text, author"):
        inventory(FRAME, columns={"writer": "who"})
    with pytest.raises(InputError, match="name it with `columns`"):
        inventory(FRAME.drop(columns="text"))


def test_the_command_records_the_columns_for_rerun(cli, tmp_path):
    FRAME.to_csv(path := tmp_path / "rows.csv", index=False)
    status, out, _ = cli("corpus", path, "--column", "author=who", "--json")
    assert (status, len(json.loads(out)["authors"])) == (0, 2)
    (tmp_path / "result.json").write_text(out)
    assert len(json.loads(cli("rerun", tmp_path / "result.json", "--json")[1])["authors"]) == 2
