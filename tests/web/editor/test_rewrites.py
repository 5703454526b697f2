"""A language model's rewrites in the editor. The model is a mock server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from quillprint.models.neural import has_neural
from quillprint.web.editor.session import MODEL_VARIABLE, SERVER_VARIABLE

pytestmark = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")

SUBJECTS = ("workers", "farmers", "teachers", "drivers")
DRAFT = "\n\n".join(
    f"The {subject} purchased a great many **red** boxes prior to the long winter."
    for subject in SUBJECTS
)
MINE = [("mine.txt", b"They purchased a great many things prior to the trip, as ever. " * 250)]


@pytest.fixture
def model_server(filter_models):
    """Each sentence after the first waits for one release of ``permits``."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            text = request["messages"][-1]["content"].rpartition("Text: ")[2]
            if text not in mock.sentences:
                mock.sentences.append(text)
                mock.permits.acquire(timeout=120)
            reply = text.replace("purchased a great", "bought").replace("prior to", "before")
            choice = {"message": {"content": reply}, "finish_reason": "stop"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice] * request.get("n", 1)}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.sentences, mock.permits = [], threading.Semaphore(1)
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


@pytest.fixture
def server(request, start_server, monkeypatch):
    if "model_server" in request.fixturenames:
        port = request.getfixturevalue("model_server").server_port
        monkeypatch.setenv(SERVER_VARIABLE, f"http://127.0.0.1:{port}")
        monkeypatch.setenv(MODEL_VARIABLE, "mock")
    else:  # No model is downloaded, and none can be.
        monkeypatch.setenv("HF_HUB_CACHE", str(request.getfixturevalue("tmp_path") / "hub"))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with start_server() as running_server:
        yield running_server


def test_rewrites_arrive_one_by_one_and_can_be_stopped(model_server, open_in_chromium):
    page = open_in_chromium("a.md", DRAFT.encode(), mine=MINE)
    rewrites = "#suggestion-list li:has(> .reason:text('rewords the sentence'))"
    page.click("[data-search=rewrites]")
    page.wait_until('/1 of 4/.test(document.querySelector("#search-task").textContent)')
    assert page.tab.page.locator(rewrites).count() == 1

    # What arrives later still finds its sentence, although the draft has changed meanwhile.
    page.move_cursor_after("The")
    page.press("Home")
    page.press("Enter")
    page.press("ArrowUp")
    page.type("A new opening.")
    model_server.permits.release()
    page.wait_until('/2 of 4/.test(document.querySelector("#search-task").textContent)')
    page.tab.check_accessibility()
    page.click("#stop-search")
    page.wait_until('document.querySelector("#search-status").textContent')
    assert page.list_texts("#search-status") == ["Stopped. 2 new suggestions."]
    model_server.permits.release()

    page.click("#accept-all")
    paragraphs = page.download("disguised.md").read_text().strip().split("\n\n")
    assert paragraphs[0] == "A new opening."
    assert sum("bought" in text and "**red** boxes before" in text for text in paragraphs) >= 2
    page.wait_for_scores()
    assert len(model_server.sentences) == 3

    model_server.permits.release(len(SUBJECTS))
    page.click("#sentence-list .rewrite")
    page.wait_until('/new suggestion/.test(document.querySelector(".outcome").textContent)')
    assert any("bought" in text for text in page.list_texts("#sentence-list > :first-child ins"))


def test_the_first_use_asks_before_it_downloads(open_in_chromium):
    page, requests = open_in_chromium("a.md", DRAFT.encode(), mine=MINE), []
    page.tab.page.on("request", lambda request: requests.append(request.post_data or ""))
    messages = []
    page.tab.page.on("dialog", lambda dialog: (messages.append(dialog.message), dialog.dismiss()))
    with page.tab.page.expect_event("dialog"):
        page.click("[data-search=rewrites]")
    page.search("edits")
    assert "SmolLM3-3B (6.2 GB)" in messages[0]
    assert not any('"mode":"rewrites"' in body for body in requests)
