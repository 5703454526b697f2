"""Starting, stopping, cancelling and forgetting."""

import gc
import signal
import threading
import weakref
from dataclasses import replace

import httpx
import pytest

from quillprint.features.extractors.lexical import count_syllables, hash_string
from quillprint.rewriting.rules.spelling import get_american_spelling
from quillprint.runtime.progress import track_progress
from quillprint.web import session
from quillprint.web.attributor_cache import apply_aliases
from quillprint.web.inputs.corpora import wrap_corpus
from quillprint.web.inputs.uploads import read_pasted_text
from quillprint.web.menu import PAGES


def build_page(run):
    """Return a page that has no input fields, and whose job is ``run``."""
    page = replace(PAGES["corpus"], run=run)
    vars(page)["inputs"] = []
    return page


@pytest.mark.parametrize("trigger", ["signal", "button"])
def test_it_stops_cleanly_in_the_middle_of_a_job(start_server, trigger):
    with start_server() as server, httpx.Client(base_url=server.address, trust_env=False) as client:
        client.post("attribute/example", timeout=120).raise_for_status()
        if trigger == "signal":
            server.process.send_signal(signal.SIGTERM)
        else:
            client.post("stop", timeout=120)
        assert server.process.wait(60) == 0
        assert server.process.stdout.read() == b""
        assert len(server.log.read_text().splitlines()) == 1
        assert list(server.temporary_directory.iterdir()) == []


def test_a_port_that_is_taken_gets_a_remedy(cli, client):
    status, out, err = cli("serve", "--no-browser", "--port", client.base_url.port)
    assert (status, out) == (1, "")
    assert "Choose another" in err


def test_cancelling_ends_the_work_at_its_next_step():
    has_started, may_continue, steps = threading.Event(), threading.Event(), []

    def count_steps(request):
        for step in track_progress(range(5), "Counting", 5):
            steps.append(step)
            has_started.set()
            may_continue.wait(60)

    run = session.Session().start_run(build_page(count_steps), {})
    assert has_started.wait(120)
    assert run.last_progress == ("Counting", 0, 5)
    run.cancel()
    may_continue.set()
    run.thread.join(60)
    assert (run.state, steps) == ("cancelled", [0])


def test_a_forgotten_run_clears_the_words_that_it_cached_before_it_stopped():
    has_started, may_continue, state = threading.Event(), threading.Event(), session.Session()

    def cache_word(request):
        has_started.set()
        may_continue.wait(60)
        hash_string("confidential")

    run = state.start_run(build_page(cache_word), {})
    assert has_started.wait(120)
    state.clear()
    may_continue.set()
    run.thread.join(60)
    assert hash_string.cache_info().currsize == 0


def test_the_oldest_runs_are_evicted(monkeypatch):
    monkeypatch.setattr(session, "MAX_RUNS", 2)
    state, page = session.Session(), build_page(lambda request: None)
    runs = [state.start_run(page, {}) for _ in range(3)]
    assert list(state.runs.values()) == runs[1:]


def test_forgetting_leaves_no_text_and_no_result(client):
    corpus_id = client.upload("corpus/source", text="Some words.", author="Ann")
    run = client.start_run("corpus", source=corpus_id)
    client.post("forget")
    page = client.get(run["address"])
    assert page.status_code == 404
    assert "Run the job again" in page.text
    assert client.update_input("corpus/source", corpus_id=corpus_id).status_code == 404
    assert "by Ann" not in client.get("corpus").text


def test_forgetting_clears_the_caches_of_words():
    functions = hash_string, count_syllables, get_american_spelling
    for function in functions:
        function("confidential")
    assert all(function.cache_info().currsize for function in functions)
    session.Session().clear()
    assert not any(function.cache_info().currsize for function in functions)


def test_forgetting_releases_a_corpus_that_the_imitate_page_cached():
    upload = wrap_corpus(read_pasted_text("Some words.", "note", "Ann"))
    reference = weakref.ref(apply_aliases(upload, ()))
    del upload
    gc.collect()
    assert reference() is not None
    session.Session().clear()
    gc.collect()
    assert reference() is None
