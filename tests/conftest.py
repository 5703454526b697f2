import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import settings

lazy from quillprint.cli.app import main
lazy from quillprint.corpus.demo import write_demo_corpus
lazy from quillprint.models.neural import has_neural
lazy from quillprint.rewriting.neural.filters import FILTER_MODELS, load_filter_model
lazy from quillprint.runtime.errors import DownloadError

# The tests run in a process for each core already, and idle BLAS threads would compete with them.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_configure():
    if os.environ.get("QUILLPRINT_NEEDS_MODELS") and not has_neural():
        raise pytest.UsageError("QUILLPRINT_NEEDS_MODELS is set, but the extra `neural` is missing")


@pytest.fixture(scope="session", autouse=True)
def small_default_model():
    """Keep the tests from downloading or loading the default model, which has 6 GB."""
    with pytest.MonkeyPatch.context() as patch:
        name = "quillprint.rewriting.steering.sentence_models.DEFAULT_MODEL"
        patch.setattr(name, "HuggingFaceTB/SmolLM2-135M-Instruct")
        yield


@pytest.fixture
def cli(capsys):
    """Run the command line in this process, and return its status, output and error text."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return exit_info.value.code or 0, captured.out, captured.err

    return run_command


@pytest.fixture(scope="session")
def demo_corpus(tmp_path_factory):
    """The directory of the demo corpus. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("demo")
    write_demo_corpus(directory)
    return directory


@pytest.fixture(scope="module")
def filter_models():
    if not has_neural():
        pytest.skip("needs the extra `neural`")
    try:
        return {kind: load_filter_model(kind) for kind in FILTER_MODELS}
    except DownloadError as error:
        if os.environ.get("QUILLPRINT_NEEDS_MODELS"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def chat_server():
    """Run a mock chat server on loopback, which rewrites the sentences in its dict ``rewrites``.

    It repeats any other sentence, and answers with ``status`` once ``failure_after`` sentences
    have been requested. ``sentences`` are those requested so far.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            sentence = request["messages"][-1]["content"].rpartition("Text: ")[2].split("\n")[0]
            mock.requests.append((self.path, request))
            mock.sentences += [sentence] * (sentence not in mock.sentences)
            replies = mock.rewrites.get(sentence, [sentence])
            body = {"choices": [{"message": {"content": reply}} for reply in replies]}
            status = mock.status if len(mock.sentences) > mock.failure_after else 200
            self.send_response(status)
            self.send_header("Location", f"{mock.url}/elsewhere")
            self.end_headers()
            error = {"error": {"message": "the model ran out of memory"}}
            self.wfile.write(json.dumps(body if status == 200 else error).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.rewrites, mock.requests, mock.sentences = {}, [], []
        mock.status, mock.failure_after = 200, 0
        mock.url = f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()
