"""A job that has only a module, a report and a table entry works in every interface."""

import json
import shlex
import sys
import zipfile
from dataclasses import KW_ONLY, dataclass
from io import BytesIO
from types import SimpleNamespace
from typing import Annotated, Literal

import lxml.html
import pytest
from starlette.testclient import TestClient

from quillprint import read_corpus
from quillprint.corpus.options import Source
from quillprint.jobs.table import JOBS, Job
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.option_models import Option, Options
from quillprint.runtime.results import Result, Signature
from quillprint.web.app import build_app
from quillprint.web.menu import PAGES, load_page
from quillprint.web.session import Session


@dataclass(frozen=True)
class ExcerptOptions(Options):
    source: Annotated[Source, Option("The texts.", role="input")]
    _: KW_ONLY
    word_count: Annotated[int, Option("How many words.", minimum=1, label="Length")] = 2
    side: Annotated[Literal["start", "end"], Option("Which side.", label="Side")] = "start"
    lowercase: Annotated[bool, Option("Use lowercase.", label="Lowercase")] = True
    separator: Annotated[str, Option("What joins the words.")] = " "


@dataclass(frozen=True, kw_only=True)
class Excerpt(Result):
    text: str


@job_function(ExcerptOptions)
def excerpt(options: ExcerptOptions) -> Excerpt:
    words, count = read_corpus(options.source).texts[0].split(), options.word_count
    text = options.separator.join(words[:count] if options.side == "start" else words[-count:])
    return Excerpt(
        text=text.lower() if options.lowercase else text,
        signature=Signature(job="excerpt", settings={}, seed=None, inputs={}),
        notices=(Notice("tip", t"Try {OptionRef('word_count')} or {OptionRef('separator')}."),),
    )


@pytest.fixture(autouse=True)
def register_job(monkeypatch, tmp_path):
    report = SimpleNamespace(render_terminal=lambda result: result.text)
    job = Job("excerpt", "Quote a text.", "excerpt:excerpt", "excerpt:ExcerptOptions", "excerpt")
    monkeypatch.setitem(sys.modules, "quillprint.excerpt", sys.modules[__name__])
    monkeypatch.setitem(sys.modules, "quillprint.reports.excerpt", report)
    monkeypatch.setitem(JOBS, job.name, job)
    monkeypatch.setitem(PAGES, job.name, load_page(job))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def submit_form():
    """Return a function that runs the job in the app, and returns the client and the run."""
    session = Session()
    client = TestClient(build_app(session, lambda: None))

    def submit(**form):
        client.post("excerpt/inputs/source", files={"text": (None, "One Two Three <b>")})
        form["source"] = next(iter(session.corpora))
        parts = {name: (None, value) for name, value in form.items()}
        run = session.get_run(client.post("excerpt/runs", files=parts).json()["id"])
        run.thread.join(120)
        return client, run

    return submit


def test_the_command_and_rerun(cli, tmp_path):
    (tmp_path / "a.txt").write_text("One Two Three")
    assert "[default: 2]" in " ".join(cli("excerpt", "--help")[1].split())
    assert cli("excerpt", "a.txt") == (0, "one two\n", "Try --word-count or --separator.\n")
    out = cli("excerpt", "a.txt", "--side", "end", "--no-lowercase", "--json")[1]
    (tmp_path / "result.json").write_text(out)
    status, out, err = cli("rerun", "result.json", "--report", "report.html")
    assert (status, out, "The result is the same." in err) == (0, "Two Three\n", True)
    assert "Two Three" in (tmp_path / "report.html").read_text("utf-8")


def test_the_default_page_and_its_command(submit_form, cli):
    client, run = submit_form(word_count="3", side="end", lowercase="false", separator="+")
    page = lxml.html.fromstring(client.get(run.address).text)
    assert set(page.xpath("//div[@class='settings']//@name")) == {"word_count", "side", "lowercase"}
    assert page.xpath("//input[@name='word_count']/@min") == ["1"]
    assert page.xpath("//pre")[0].text.strip() == "Two Three <b>"
    notice = page.xpath("//*[@id='result']/*[@class='caveat']")[0].text
    assert notice.startswith("Try “Length” or “separator” (available on the command line")
    zipfile.ZipFile(BytesIO(client.get(f"runs/{run.id}/texts.zip").content)).extractall()
    out = cli(*shlex.split(page.get_element_by_id("command").text)[1:], "--json")[1]
    assert json.loads(out)["text"] == "Two Three <b>"
    assert "Quote a text" in client.get("").text


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("word_count", "0", "“Length” is '0'. Give a whole number, 1 or more."),
        ("side", "middle", "Choose one from the list."),
    ],
)
def test_an_invalid_value_is_reported_at_its_control(submit_form, name, value, expected):
    _, run = submit_form(**{name: value})
    assert run.error.to_dict() == {"message": expected, "field": name}
