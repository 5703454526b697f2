"""Whatever goes wrong around a real process, it leaves no traceback and no half-written file."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from quillprint import explore
from quillprint.cli.output import print_content
from quillprint.cli.streams import configure_streams

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals")

QUILLPRINT = [sys.executable, "-m", "quillprint"]
CONTROL_CODES = "\x1b]0;x\a\x9b2J\u202e[red]"


def start_command(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*QUILLPRINT, *map(str, arguments)], **streams | options)


@pytest.mark.parametrize("flags", [["--json"], []])
def test_a_closed_pipe_is_quiet_and_the_report_is_still_written(demo_corpus, tmp_path, flags):
    process = start_command(
        "corpus", demo_corpus / "questioned", *flags, "--report", tmp_path / "r.html"
    )
    process.stdout.close()
    assert process.stderr.read() == f"The report is in {tmp_path / 'r.html'}\n"
    assert process.wait() == 1


def test_a_full_disk_gets_one_message(demo_corpus):
    with Path("/dev/full").open("w") as full:
        process = start_command("corpus", demo_corpus / "questioned", stdout=full)
    assert process.stderr.read().splitlines() == [
        "Error: Cannot print the result: No space left on device. "
        "Redirect it elsewhere, or free some space."
    ]
    assert process.wait() == 1


def test_an_interrupted_run_keeps_the_old_model(demo_corpus, tmp_path):
    known, model = tmp_path / "known", tmp_path / "out/model.quill"
    known.mkdir()
    (known / "empty.txt").touch()  # its notice says that the work has begun
    for text in demo_corpus.glob("known/*/*.txt"):
        (known / f"{text.parent.name}_{text.name}").write_bytes(text.read_bytes() * 8)
    model.parent.mkdir()
    model.write_text("the old model")
    # A shell's background job ignores the signal, and would pass that on.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = start_command("train", "attributor", known, "-o", model, preexec_fn=restore_sigint)
    assert "empty.txt" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert {path.name: path.read_text() for path in model.parent.iterdir()} == {
        "model.quill": "the old model"
    }


def test_two_runs_can_fill_one_cache_and_a_third_needs_none(demo_corpus, tmp_path):
    (tmp_path / "file").touch()  # nothing can be made under it, even by root
    unwritable_cache = dict.fromkeys(
        ("QUILLPRINT_CACHE", "HOME", "XDG_CACHE_HOME"), f"{tmp_path}/file/x"
    )
    shared_cache = {"QUILLPRINT_CACHE": str(tmp_path / "cache")}
    processes = [
        start_command("corpus", demo_corpus / "draft.txt", "--json", env=os.environ | environment)
        for environment in (shared_cache, shared_cache, unwritable_cache)
    ]
    results = {(*process.communicate(), process.returncode) for process in processes}
    assert [(err, status) for _, err, status in results] == [("", 0)]


def test_a_directory_that_does_not_fit_is_left_as_it_was_and_the_result_is_printed(
    demo_corpus, tmp_path
):
    import resource

    (tmp_path / "texts.csv").write_text("old")
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (20_000, 20_000))
    known = demo_corpus / "known/Obama"
    explore(known)  # so that no kernel is left to save
    process = start_command("explore", known, "-o", tmp_path, "--format", "", preexec_fn=limit)
    out, err = process.communicate()
    assert (process.returncode, "Cosine Delta" in out) == (1, True)
    assert err.startswith("Error: Cannot write")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"texts.csv": "old"}


def test_a_report_that_cannot_be_written_is_refused_before_the_work(cli, tmp_path):
    status, _, err = cli("corpus", tmp_path / "missing", "--report", tmp_path)
    assert (status, "or a device" in err) == (1, True)


def test_the_file_behind_standard_input_is_an_input(tmp_path):
    draft = tmp_path / "draft.txt"
    draft.write_text("Mine.")
    with draft.open() as file:
        process = start_command("corpus", "-", "--report", draft, stdin=file)
    assert "replace an input" in process.communicate()[1]
    assert draft.read_text() == "Mine."


def test_an_ascii_terminal_gets_ascii(monkeypatch):
    primary, secondary = os.openpty()
    with open(secondary, "w", encoding="ascii") as stream:  # noqa: PTH123
        monkeypatch.setattr(sys, "stdout", stream)
        configure_streams()
        print_content("└─ “Û”…")
        assert os.read(primary, 99) == b'`- "\\xdb"...\r\n'
    os.close(primary)


def test_text_for_a_pipe_is_unchanged(capsys):
    print_content("one\fpage\x1b")
    assert capsys.readouterr().out == "one\fpage\x1b\n"


@pytest.fixture(scope="module")
def control_code_corpus(demo_corpus, tmp_path_factory):
    directory = tmp_path_factory.mktemp("unruly")
    for author in ("Obama", "Reagan"):
        (directory / f"known/{author}{CONTROL_CODES}").mkdir(parents=True)
        for path in sorted(demo_corpus.glob(f"known/{author}/*"))[:3]:
            text = path.read_text("utf-8")[:6000].replace(" the ", f" the{CONTROL_CODES} ", 9)
            (directory / f"known/{author}{CONTROL_CODES}/{CONTROL_CODES}{path.name}").write_text(
                text, "utf-8"
            )
    (directory / f"known/{CONTROL_CODES}.txt").touch()
    (directory / f"{CONTROL_CODES}.txt").write_text(text.replace("e", "a", 400), "utf-8")
    return directory


@pytest.mark.parametrize(
    "command",
    [
        "corpus known",
        "corpus missing{}",
        "attribute known {}.txt --method cosine-delta",
        "verify known {}.txt --author nobody",
        "explore known",
        "explore known --word the",
        "imitate known --model markov -n 200 --seed 0",
        "decompose {}.txt --authors 2 --split {}",
        "train imitator known --model markov -o {}.quill",
    ],
)
def test_no_name_or_text_acts_on_the_terminal(cli, control_code_corpus, monkeypatch, command):
    monkeypatch.chdir(control_code_corpus)
    monkeypatch.setenv("TERM", "dumb")  # for which Rich writes no codes of its own
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, out, err = cli(*(word.format(CONTROL_CODES) for word in command.split()))
    assert "\ufffd" in out + err
    assert not set("\x1b\a\x9b\u202e") & set(out + err)
