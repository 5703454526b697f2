"""The real Hugging Face client, in a subprocess, against a hub that the test serves."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from quillprint.models.neural import has_neural

pytestmark = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")

COMMIT = "a" * 40
SHARDS = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
EXPECTED_FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"{ }",
    "model.safetensors.index.json": json.dumps({"weight_map": dict(enumerate(SHARDS))}).encode(),
    **{name: name.encode() for name in SHARDS},
}
FILES = EXPECTED_FILES | {"pytorch_model.bin": b"1", "run.py": b"2", "onnx/model.json": b"3"}
PRELUDE = """
import os
from quillprint.models import downloads
from quillprint.models.hub import *
downloads.RETRY_DELAYS_SECONDS = (0, 0)
"""


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        filename = self.path.partition(f"/resolve/{COMMIT}/")[2]
        if "/tree/" in self.path:
            tree = [
                {"type": "file", "path": name, "size": len(content), "oid": hash_content(content)}
                for name, content in FILES.items()
            ]
            body = json.dumps(tree).encode()
        else:
            body = FILES.get(filename, json.dumps({"id": "lab/tiny", "sha": COMMIT}).encode())
        if (status := self.server.get_status(self)) != 200:
            body = b"{}"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hash_content(body))
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def hash_content(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.requests, server.get_status = [], lambda request: 200
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_python(server, tmp_path):
    def run_code(code, **variables):
        environment = {key: value for key, value in os.environ.items() if key[:3] != "HF_"} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "huggingface"),
            "NO_PROXY": "127.0.0.1",
            "QUILLPRINT_CACHE": str(tmp_path / "quillprint"),
        }
        command = [sys.executable, "-c", PRELUDE + code]
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True)

    return run_code


def test_a_model_is_downloaded_into_the_hub_cache_listed_and_removed(run_python, server, tmp_path):
    repository = tmp_path / "huggingface" / "hub" / "models--lab--tiny"
    snapshot = repository / "snapshots" / COMMIT
    assert run_python("print(download_model('lab/tiny'))").stdout == f"{snapshot}\n"
    assert {path.name: path.read_bytes() for path in snapshot.iterdir()} == EXPECTED_FILES
    server.requests.clear()
    code = "print(*list_fetched_models(), remove_model('lab/tiny'), find_model('lab/tiny'))"
    assert run_python(code).stdout == "lab/tiny True None\n"
    assert (repository.exists(), server.requests) == (False, [])


def test_another_programs_model_is_used_offline_and_never_removed(run_python, server):
    download = "import_hub().snapshot_download('lab/tiny', ignore_patterns={!r})\n"
    report = "print(remove_model('lab/tiny'), list_fetched_models(), bool(find_model('lab/tiny')))"
    assert run_python(download.format("tokenizer.json") + report).stdout == "False {} False\n"
    run_python(download.format("run.py"))
    server.requests.clear()
    assert (run_python(report).stdout, server.requests) == ("False {} True\n", [])


def test_an_interrupted_download_is_no_model_and_is_resumed(run_python, server):
    server.get_status = lambda request: 400 if SHARDS[1] in request.path else 200
    assert "DownloadError: Cannot fetch" in run_python("download_model('lab/tiny')").stderr
    server.get_status = lambda request: 200
    server.requests.clear()
    code = (
        "print(find_model('lab/tiny')); download_model('lab/tiny'); print(*list_fetched_models())"
    )
    assert run_python(code).stdout == "None\nlab/tiny\n"
    assert {path.split("/")[-1] for path, _ in server.requests if "resolve" in path} == {SHARDS[1]}


def test_a_server_error_is_retried(run_python, server):
    server.get_status = lambda request: 503 if len(server.requests) < 3 else 200
    assert (
        run_python("download_model('lab/tiny'); print(*list_fetched_models())").stdout
        == "lab/tiny\n"
    )


@pytest.mark.parametrize("is_private", [False, True])
def test_no_telemetry_is_sent_and_a_token_only_after_a_refusal(run_python, server, is_private):
    if is_private:
        server.get_status = lambda request: 200 if "authorization" in request.headers else 401
    assert run_python("download_model('lab/tiny')", HF_TOKEN="key").returncode == 0
    first, *others = [headers["authorization"] for _, headers in server.requests]
    assert (first, set(others)) == (None, {"Bearer key" if is_private else None})
    assert all("lab/tiny" in path for path, _ in server.requests)
    assert {headers["user-agent"] for _, headers in server.requests} == {"quillprint"}


def test_an_error_omits_the_endpoints_password(run_python, server):
    server.get_status = lambda request: 400
    endpoint = f"http://ann:hunter2@127.0.0.1:{server.server_port}"
    traceback = run_python("download_model('lab/tiny')", HF_ENDPOINT=endpoint).stderr
    assert "Cannot fetch lab/tiny" in traceback
    assert "hunter2" not in traceback


def test_retries_of_the_file_listing_are_not_nested(run_python, server):
    server.get_status = lambda request: 503
    code = "import time; time.sleep = lambda seconds: None; download_model('lab/tiny')"
    assert "Cannot fetch lab/tiny" in run_python(code).stderr
    assert 3 <= len(server.requests) <= 6


def test_offline_the_error_says_how_to_fetch_ahead(run_python, server):
    traceback = run_python("download_model('lab/tiny')", HF_HUB_OFFLINE="1").stderr
    assert "quillprint models fetch lab/tiny" in traceback
    assert server.requests == []


def test_requests_are_blocked_during_inference_and_only_then(run_python, server):
    code = """
from quillprint.models.neural import inference_mode
hub = import_hub()
try:
    with inference_mode():
        hub.list_repo_files("lab/during")
except hub.errors.OfflineModeIsEnabled:
    hub.list_repo_files("lab/after")
"""
    assert run_python(code).returncode == 0
    assert [path.split("/")[4] for path, _ in server.requests] == ["after"]
