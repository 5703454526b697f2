import json
import shutil
from pathlib import Path

import lxml.html
import pytest

from quillprint import QuillprintError, attribute, rerun


@pytest.fixture(autouse=True)
def working_directory(demo_corpus, tmp_path, monkeypatch):
    for name in ("Bush", "Obama", "Reagan"):
        (tmp_path / "known" / name).mkdir(parents=True)
        for text in demo_corpus.glob(f"known/{name}/*.txt"):
            excerpt = text.read_text("utf-8")[:6000]
            (tmp_path / "known" / name / text.name).write_text(excerpt, "utf-8")
    for name in ("draft.txt", "merged.txt"):
        shutil.copy(demo_corpus / name, tmp_path)
    monkeypatch.chdir(tmp_path)


def save_result(cli, command):
    status, out, err = cli(*command.split(), "--json")
    assert status == 0, err
    Path("result.json").write_text(out, "utf-8")
    return json.loads(out)


@pytest.mark.parametrize(
    "command",
    [
        "corpus known --phrases 2",
        "attribute known draft.txt merged.txt --method cosine-delta --mfw 50 --seed 4",
        "verify known draft.txt --author Obama",
        "imitate known --model markov --author Bush=2 --author Obama -n 3",
        "decompose merged.txt --authors 2",
        "obfuscate draft.txt --mine known/Obama --no-neural -o new.txt",
        "study cross-validate known --folds 2 --method burrows-delta",
        "study novelty known --sizes 1000 --orders 2 -n 100",
        "study imitation known --model markov --features words -n 20 --runs 1",
        "study decomposition known --method words --no-purity --run 50 --merges 1",
    ],
)
def test_a_run_is_repeated_and_its_report_has_a_methods_paragraph(cli, command):
    save_result(cli, command)
    Path("new.txt").write_text("Not to be written again.")
    status, out, err = cli("rerun", "result.json", "--report", "again.html")
    assert status == 0, err
    assert out
    assert "Every input is as it was." in err
    assert "The result is the same." in err
    assert Path("new.txt").read_text() == "Not to be written again."
    page = lxml.html.fromstring(Path("again.html").read_text("utf-8"))
    assert sum("with Quillprint" in text for text in page.xpath("//footer/p/text()")) == 1


def test_changed_documents_are_named_and_another_encoding_is_no_change(cli):
    save_result(cli, "attribute known draft.txt --method cosine-delta")
    Path("draft.txt").write_text(Path("draft.txt").read_text("utf-8"), "utf-16")
    Path("known/Bush/2002.txt").write_text("Something else entirely, and much shorter.")
    Path("known/Obama/2010.txt").unlink()
    input_notice, result_notice = rerun("result.json").notices[-2:]
    assert (input_notice.code, result_notice.code) == ("input_changed", "result_changed")
    assert input_notice == (
        "The input known (known) has changed: Bush/2002.txt edited or relabelled; "
        "Obama/2010.txt removed."
    )
    Path("draft.txt").unlink()
    status, _, err = cli("rerun", "result.json")
    assert (status, "draft.txt (questioned) is gone" in err) == (1, True)


@pytest.mark.parametrize(
    ("field", "expected_code"), [("reason", "result_unchanged"), ("new", "result_changed")]
)
def test_a_reworded_reason_is_no_change_but_another_edit_is(cli, field, expected_code):
    data = save_result(cli, "obfuscate draft.txt --mine known/Obama --no-neural --no-check")
    data["results"][0]["edits"][0][field] = "Other words."
    Path("result.json").write_text(json.dumps(data), "utf-8")
    assert rerun("result.json").notices[-1].code == expected_code


def test_a_text_in_memory_is_never_recorded():
    result = attribute("known", "My secret text, of some words.", method="cosine-delta")
    assert "secret" not in str(result.to_dict()["signature"])
    with pytest.raises(QuillprintError, match="`questioned` came from"):
        rerun(result)


@pytest.mark.parametrize(
    "extra", [{"output": "x.txt"}, {"server": "not a URL"}, {"review": True}, {"jobs": 1}, {"x": 1}]
)
def test_a_record_cannot_make_it_write_or_send(cli, extra):
    result = save_result(cli, "corpus draft.txt")
    arguments = {"draft": "draft.txt", "mine": "known/Obama", **extra}
    result["signature"] |= {"job": "obfuscate", "arguments": arguments}
    Path("result.json").write_text(json.dumps(result))
    assert cli("rerun", "result.json")[0] == 1
    assert not Path("x.txt").exists()


@pytest.mark.parametrize("text", ["", "[]", '{"signature": {"job": "corpus"}}'])
def test_other_files_are_refused(cli, text):
    Path("other.json").write_text(text)
    status, _, err = cli("rerun", "other.json")
    assert (status, "no Quillprint result" in err) == (1, True)
