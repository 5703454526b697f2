import io
import json
import os
import subprocess
import sys

import pytest

from quillprint.rewriting.reasons import CONVERSION_REASON
from quillprint.runtime.cache import get_cache_directory
from quillprint.text.syntax.pipelines import fetch_pipeline

KNOWN_TEXT = (
    "I came upon the house at length; and the colour of it was a thing which I did not like. "
)
DRAFT = "Zanzibar <b>\x1b[31m left. He put the book upon the table; and the colour of it was red.\n"


@pytest.fixture
def command(tmp_path):
    (tmp_path / "mine.txt").write_text(KNOWN_TEXT * 150)
    (tmp_path / "draft.txt").write_text(DRAFT)
    return "obfuscate", tmp_path / "draft.txt", "--mine", tmp_path / "mine.txt", "--no-neural"


def test_text_goes_to_standard_output_and_the_report_beside_it(cli, command):
    status, out, err = cli(*command)
    assert status == 0
    assert "the color of it" in out
    assert "Style marker" in err
    assert "Style marker" not in out
    assert "\x1b[31m" in out  # which is no terminal here
    assert "\x1b[31m" not in err


def test_output_and_report(cli, command, tmp_path):
    status, out, _ = cli(*command, "-o", tmp_path / "out.txt", "--report", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    assert status == 0
    assert "color" in (tmp_path / "out.txt").read_text()
    assert "Zanzibar (name)" in out
    assert "Each edit" in page
    assert "<b>" not in page
    assert "anonymous" not in (out + page).lower()


def test_review_is_saved_and_replayed(cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("what\nn\ny\nq\n"))
    _, reviewed, _ = cli(*command, "--review", "--save-edits", tmp_path / "e.json", "--json")
    _, replayed, _ = cli(*command, "--replay", tmp_path / "e.json", "--json")
    first, second = (json.loads(output)["results"][0] for output in (reviewed, replayed))
    assert len(first["edits"]) == 1
    assert first == second


def test_a_review_that_ends_early_writes_nothing(cli, command, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert cli(*command, "--review", "-o", tmp_path / "out.txt")[0] == 1
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize("option", ["-o", "--report", "--save-edits"])
@pytest.mark.parametrize("name", ["draft.txt", "mine.txt"])
def test_no_input_is_overwritten(cli, command, tmp_path, option, name):
    before = (tmp_path / name).read_bytes()
    status, _, err = cli(*command, option, tmp_path / name)
    assert (status, (tmp_path / name).read_bytes()) == (1, before)
    assert "would replace an input" in err


def test_nothing_but_the_output_is_written(command, tmp_path):
    """The cache starts with the models and the compiled kernels, and gains nothing."""
    fetch_pipeline("en")
    for directory in ("temporary", "cache"):
        (tmp_path / directory).mkdir()
    for part in ("models", "kernels"):
        (get_cache_directory() / part).mkdir(parents=True, exist_ok=True)
        (tmp_path / "cache" / part).symlink_to(get_cache_directory() / part)
    environment = {
        "TMPDIR": str(tmp_path / "temporary"),
        "QUILLPRINT_CACHE": str(tmp_path / "cache"),
    }
    arguments = [sys.executable, "-m", "quillprint", *command, "-o", tmp_path / "out.txt"]
    subprocess.run(
        arguments, env=os.environ | environment, cwd=tmp_path, check=True, capture_output=True
    )
    written = {name for _, _, names in os.walk(tmp_path) for name in names}
    assert written == {"draft.txt", "mine.txt", "out.txt"}


@pytest.mark.parametrize("output_name", ["out", "out.csv"])
def test_file_names_and_link_targets_are_reported(cli, command, tmp_path, output_name):
    (directory := tmp_path / "drafts").mkdir()
    (directory / "JaneRoe_complaint.md").write_text("It is red.\n\n![a](/Users/roe/a.png)\n")
    (directory / "2.txt").write_text("It is blue.\n")
    arguments = "obfuscate", directory, *command[2:], "-o", tmp_path / output_name, "--json"
    status, out, err = cli(*arguments)
    assert status == 0
    assert "“JaneRoe_complaint.md”" in err
    assert "“/Users/roe/a.png”" in err
    details = [detail for result in json.loads(out)["results"] for detail in result["details"]]
    assert [(detail["kind"], detail["text"]) for detail in details] == [
        ("file name", "JaneRoe_complaint.md"),
        ("image path", "/Users/roe/a.png"),
    ]


@pytest.mark.parametrize(
    ("answer", "expected"), [("y", "color harbor neighbor"), ("n", "colour harbour neighbour")]
)
def test_a_spelling_conversion_is_one_question(
    cli, command, tmp_path, monkeypatch, answer, expected
):
    (tmp_path / "draft.txt").write_text("The colour of the harbour pleased my neighbour.\n")
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{answer}\n" * 20))
    status, out, err = cli(*command, "--review")
    assert status == 0
    assert " ".join(err.split()).count(f", spelling. {CONVERSION_REASON}") == 1
    assert all(word in out for word in expected.split())


def test_check_only_prints_the_report_and_no_text(cli, command):
    status, out, _ = cli(*command[:-1], "--check-only")
    assert status == 0
    assert "0 edits" in out
    assert "The sentences that point to you most" in out


def test_a_terminal_is_asked_before_a_download(filter_models, cli, command, monkeypatch):
    monkeypatch.setattr("quillprint.models.download_sizes.find_model", lambda name: None)
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\n"))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    status, out, err = cli(*command[:-1])
    assert (status, out) == (1, "")
    assert err.index(" GB ") < err.index("Continue?") < err.index("--no-neural")


def test_an_interrupt_prints_the_finished_work(
    filter_models, cli, command, chat_server, monkeypatch
):
    def interrupt_model(self, task, completed_count, total):
        if task == "Rewriting sentences" and completed_count:
            raise KeyboardInterrupt

    sentence = "He put the book upon the table; and it seemed to be very old."
    command[1].write_text(sentence)
    chat_server.rewrites[sentence] = ["He placed the book on the table, and it looked very old."]
    monkeypatch.setattr("quillprint.cli.output._StderrListener.on_progress", interrupt_model)
    status, out, err = cli(*command[:-1], "--paraphrase", "any", "--server", chat_server.url)
    assert status == 130
    assert out.startswith("He placed the book")
    assert "interrupted" in err
