import json

import pytest

TEXT = "As luck would have it, the rain had stopped before we came to the end of the long road. "


@pytest.fixture
def directory(tmp_path):
    texts = tmp_path / "texts"
    texts.mkdir()
    (texts / "Ann_1.txt").write_text(TEXT * 3)
    (texts / "Ann_2.html").write_text(f"<nav>Home</nav><p>{TEXT * 3}</p>")
    (texts / "t.csv").write_text("author,text\n<script>[red]\x1b,Some words.\n")
    (texts / "old.doc").write_bytes(b"\xd0\xcf")
    return texts


def test_the_summary_shows_what_was_read_cut_and_skipped(cli, directory):
    status, out, _ = cli("corpus", directory)
    assert status == 0 and "\x1b" not in out
    for part in ("3 texts by 2 authors", "[red]", "is the same as", "save as .docx", "menus"):
        assert part in " ".join(out.split())


def test_json_and_report(cli, directory, tmp_path):
    status, out, _ = cli("corpus", directory, "--json", "--report", tmp_path / "r.html")
    result, page = json.loads(out), (tmp_path / "r.html").read_text("utf-8")
    assert (status, result["words"], result["signature"]["job"]) == (0, 116, "corpus")
    assert [note["source"] for note in result["skipped"]] == ["old.doc"]
    assert "&lt;script&gt;" in page and "<script" not in page and "Stock phrases" in page


def test_a_missing_source_is_one_error(cli, tmp_path):
    status, out, error = cli("corpus", tmp_path / "nowhere")
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert "nowhere" in error
