import json

import pytest


@pytest.fixture
def essay(tmp_path, distinct_halves):
    first, second = distinct_halves
    path = tmp_path / "essay.txt"
    path.write_text("\n\n".join([*first, "<script>\x1b[2J" + second[0], *second[1:]]), "utf-8")
    return path


def test_json_has_the_documented_fields(cli, essay):
    status, output, _ = cli("decompose", essay, "--json")
    result = json.loads(output)
    assert (status, result["verdict"], result["authors"]) == (0, "several_hands", 2)
    assert {"start", "end", "author", "confidence"} <= result["units"][0].keys()
    assert result["units"][-1]["end"] == len(result["text"])
    assert result["signature"]["job"] == "decompose"


def test_the_summary_and_report_give_reasons_and_the_rate_of_false_splits(cli, essay, tmp_path):
    report, directory = tmp_path / "report.html", tmp_path / "hands"
    status, output, _ = cli("decompose", essay, "--report", report, "--split", directory)
    page = report.read_text(encoding="utf-8")
    assert status == 0
    for rendered in (" ".join(output.split()), page):
        assert "The style changes in 1 place" in rendered
        assert "dashes: none before this point" in rendered
        assert "were wrongly split" in rendered
        assert "\x1b" not in rendered
    assert "<svg" in page
    assert "<script>" not in page
    assert sorted(path.name for path in directory.iterdir()) == ["hand-1.txt", "hand-2.txt"]


def test_too_little_text_is_a_verdict_and_not_an_error(cli, tmp_path):
    (tmp_path / "note.txt").write_text("It rained. We stayed in. Nobody called.")
    status, output, _ = cli("decompose", tmp_path / "note.txt", "--report", tmp_path / "note.html")
    assert status == 0
    assert "too little text" in output
    assert (
        "At least 400 words of prose outside quotations are needed, and the document has 7."
        in " ".join(output.split())
    )
    assert "Nobody called." in (tmp_path / "note.html").read_text(encoding="utf-8")


def test_a_coloured_copy_needs_a_docx(cli, essay, tmp_path):
    status, _, error = cli("decompose", essay, "--marked", tmp_path / "copy.docx")
    assert status == 2
    assert "HTML report" in error
