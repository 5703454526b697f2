import csv
import json
import subprocess
import sys

import lxml.html
import pytest

from quillprint import train_attributor
from quillprint.corpus.demo import load_address


@pytest.fixture(scope="module")
def model(demo_corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "presidents.quill"
    train_attributor(demo_corpus / "known").save(path)
    return path


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    return path


def test_json_keeps_the_contract(cli, model, tmp_path):
    table = write_table(tmp_path / "q.csv", [("007", load_address(2013, "Obama")), ("8", "Hello")])
    status, out, _ = cli("attribute", model, table, "--json")
    result = json.loads(out)
    assert status == 0
    assert [(entry["id"], entry["verdict"], entry["author"]) for entry in result["results"]] == [
        ("007", "attributed", "Obama"),
        ("8", "too_short", None),
    ]
    assert set(result["results"][1]["ranking"][3]) == {"author", "probability"}
    assert set(result["signature"]["inputs"]) == {"known", "questioned"}


def test_one_text_is_explained_in_the_terminal(cli, model, demo_corpus):
    status, out, _ = cli("attribute", model, demo_corpus / "questioned/2005.txt")
    assert status == 0
    for part in ("2005.txt: Bush", "held-out known works", "Function words and punctuation"):
        assert part in " ".join(out.split())


def test_the_table_counts_the_texts_that_share_an_explanation(cli, model, tmp_path):
    for index, text in enumerate(["Yes.", "No.", "Maybe.", "Never."]):
        (tmp_path / f"{index}.txt").write_text(text, "utf-8")
    status, out, _ = cli("attribute", model, tmp_path)
    assert status == 0
    assert "0.txt and 3 more (too short):" in out
    assert "Closed-set probability" in out


def test_training_saves_the_same_bytes_on_one_core_or_two(cli, demo_corpus, tmp_path):
    for jobs in (1, 2):
        options = ("-o", tmp_path / f"{jobs}.quill", "--jobs", jobs, "--method", "burrows-delta")
        status, out, _ = cli("train", "attributor", demo_corpus / "known", *options)
        assert (status, "Learned 4 authors" in out) == (0, True)
    assert (tmp_path / "1.quill").read_bytes() == (tmp_path / "2.quill").read_bytes()


def test_the_report_is_self_contained_and_keeps_long_labels_whole(cli, model, tmp_path):
    titles = [
        f"{index:02} Été à Besançon, où l’œuvre naïve déçoit les âmes <b> $x$".ljust(60, "é")
        for index in range(40)
    ]
    paragraphs = load_address(2013, "Obama").split("\n\n")
    texts = [
        f"<script>alert(1)</script> {' '.join(paragraphs[index : index + 5])}"
        for index in range(40)
    ]
    table = write_table(tmp_path / "q.csv", zip(titles, texts, strict=True))
    assert cli("attribute", model, table, "--report", tmp_path / "r.html")[0] == 0
    page = lxml.html.fromstring((tmp_path / "r.html").read_text("utf-8"))
    assert set(titles) <= {label.text for label in page.xpath("//svg//text")}
    assert not page.xpath("//script | //b | //*[@src] | //link")
    assert page.xpath("//div[@class='passage']/mark")


def test_control_codes_in_a_name_do_not_reach_the_terminal(cli, model, tmp_path):
    table = write_table(tmp_path / "q.csv", [("\x1b[2J[bold]x", load_address(2005, "Bush"))])
    out = cli("attribute", model, table)[1]
    assert "\x1b" not in out
    assert "[bold]x" in out


@pytest.mark.parametrize(
    ("arguments", "expected", "message"),
    [
        (["missing", "questioned"], 1, "missing"),
        (["known/Bush", "questioned/none.txt"], 1, "none.txt"),
        (["known", "questioned", "--method", "best"], 2, "cosine-delta"),
        (["known", "questioned", "--report", "questioned/2005.txt"], 1, "replace an input"),
        (["known"], 2, "QUESTIONED"),
    ],
)
def test_failures_get_one_message(cli, demo_corpus, monkeypatch, arguments, expected, message):
    monkeypatch.chdir(demo_corpus)
    status, out, err = cli("attribute", *arguments)
    assert (status, out) == (expected, "")
    assert message in err


def test_a_cut_off_model_is_refused(cli, model, demo_corpus, tmp_path):
    (tmp_path / "cut").write_bytes(model.read_bytes()[:5000])
    status, _, err = cli("attribute", tmp_path / "cut", demo_corpus / "questioned")
    assert (status, "cut off" in err) == (1, True)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "quillprint", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "scipy", "spacy", "matplotlib", "jinja2"}


def test_a_report_that_was_saved_among_the_texts_is_not_read_as_one(cli, model, tmp_path):
    (tmp_path / "speech.txt").write_text(load_address(2005, "Bush"), "utf-8")
    assert cli("attribute", model, tmp_path, "--report", tmp_path / "who.html")[0] == 0
    _, out, err = cli("attribute", model, tmp_path, "--json")
    assert [entry["id"] for entry in json.loads(out)["results"]] == ["speech.txt"]
    assert "own reports" in err
