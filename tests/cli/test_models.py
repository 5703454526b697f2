"""The real downloader, against a channel in a directory or on a server that the test starts."""

import hashlib
import io
import json
import os
import tarfile
import threading
import traceback
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from quillprint.models import downloads
from quillprint.runtime.errors import DownloadError
from quillprint.text.annotation import annotate
from quillprint.text.syntax.pipelines import fetch_pipeline, has_parser

NAME = "sl_core_news_sm"  # one that nobody who runs the tests is likely to have installed
PACKAGE = f"spacy-model-{NAME}-3.8.0-0.tar.bz2"
META = {"version": "3.8.0", "labels": {"parser": ["ROOT"]}}


class SilentHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def publish_package(directory, member=f"site-packages/{NAME}/{NAME}-3.8.0/meta.json"):
    (directory / "noarch").mkdir(parents=True, exist_ok=True)
    package, meta = directory / "noarch" / PACKAGE, json.dumps(META).encode()
    with tarfile.open(package, "w:bz2") as archive:
        entry = tarfile.TarInfo(member)
        entry.size = len(meta)
        archive.addfile(entry, io.BytesIO(meta))
    record = {
        "name": f"spacy-model-{NAME}",
        "version": "3.8.0",
        "build": "0",
        "build_number": 0,
        "depends": [],
        "subdir": "noarch",
        "sha256": hashlib.sha256(package.read_bytes()).hexdigest(),
    }
    index = {"info": {"subdir": "noarch"}, "packages": {PACKAGE: record}, "packages.conda": {}}
    (directory / "noarch" / "repodata.json").write_text(json.dumps(index))
    return package


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_DELAYS_SECONDS", (0, 0))
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("QUILLPRINT_CHANNEL", str(tmp_path / "channel"))
    return publish_package(tmp_path / "channel")


@pytest.fixture
def served_package(package, tmp_path, monkeypatch):
    handler = partial(SilentHandler, directory=tmp_path / "channel")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("QUILLPRINT_CHANNEL", f"http://127.0.0.1:{server.server_port}")
        yield package
        server.shutdown()


def get_model_state(cli):
    models = json.loads(cli("models", "--json")[1])["models"]
    return next(model["state"] for model in models if model["name"] == NAME)


def test_a_pipeline_is_fetched_listed_and_removed(cli, served_package, tmp_path):
    assert (get_model_state(cli), has_parser("sl")) == ("absent", False)
    status, listing, notices = cli("models", "fetch", "SL")
    assert (status, get_model_state(cli), has_parser("sl")) == (0, "fetched", True)
    assert NAME in listing
    assert "no text is sent" in notices
    served_package.unlink()
    assert cli("models", "fetch", "sl")[0] == 0
    assert f"Removed {NAME}" in cli("models", "remove", "sl")[2]
    assert not list((tmp_path / "cache" / "models").iterdir())


def corrupt_checksum(package):
    index = package.with_name("repodata.json")
    index_text = index.read_text()
    publish_package(package.parent.parent, f"site-packages/{NAME}/{NAME}-3.8.1/meta.json")
    index.write_text(index_text)


FAULTS = {
    "cut off": lambda package: package.write_bytes(package.read_bytes()[:90]),
    "missing": lambda package: package.unlink(),
    "wrong checksum": corrupt_checksum,
    "no index": lambda package: package.with_name("repodata.json").unlink(),
    "no model inside": lambda package: publish_package(package.parent.parent, "README"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_download_gives_one_error_and_leaves_nothing(cli, served_package, tmp_path, fault):
    FAULTS[fault](served_package)
    status, out, error = cli("models", "fetch", "sl")
    assert (status, out, error.count("Error: Cannot fetch")) == (1, "", 1)
    assert f"spacy download {NAME}" in error
    assert not list((tmp_path / "cache" / "models").iterdir())
    publish_package(tmp_path / "channel")
    assert cli("models", "fetch", "sl")[0] == 0


@pytest.mark.parametrize("fault", ["cut off", "missing", "wrong checksum"])
def test_a_failed_download_is_retried(cli, served_package, tmp_path, monkeypatch, fault):
    FAULTS[fault](served_package)
    repair_channel = SimpleNamespace(sleep=lambda _: publish_package(tmp_path / "channel"))
    monkeypatch.setattr(downloads, "time", repair_channel)
    assert (cli("models", "fetch", "sl")[0], get_model_state(cli)) == (0, "fetched")


@pytest.mark.parametrize("fault", ["missing", "no index"])
@pytest.mark.parametrize(
    "template",
    [
        "http://ann:hunter2@{}",
        "http://ann:hunter2%40hunter2@{}",
        "http://ann:hunter2@hunter2@{}",
        "http://ann:hunter2 hunter2@{}",
        "http://hunter2@{}",
        "http://{}/t/hunter2/main",
        "http://{}/?token=hunter2",
    ],
)
def test_no_error_prints_a_channels_credentials(served_package, monkeypatch, fault, template):
    FAULTS[fault](served_package)
    host = os.environ["QUILLPRINT_CHANNEL"].removeprefix("http://")
    monkeypatch.setenv("QUILLPRINT_CHANNEL", template.format(host))
    with pytest.raises(DownloadError, match=host) as raised:
        fetch_pipeline("sl")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_damaged_pipeline_is_named_and_can_be_removed(cli, package, tmp_path):
    cli("models", "fetch", "sl")
    with pytest.raises(DownloadError, match="models remove sl"):
        annotate(["Pes laja."], language="sl")
    next((tmp_path / "cache").rglob("meta.json")).write_text("{")
    assert get_model_state(cli) == "damaged"
    assert (cli("models", "remove", "sl")[0], get_model_state(cli)) == (0, "absent")


def test_parses_are_removed_only_when_asked(cli, package, tmp_path):
    cli("models", "fetch", "sl")
    parses = tmp_path / "cache" / "parses-1.sqlite"
    parses.write_bytes(b"1234")
    assert json.loads(cli("models", "remove", "sl", "--json")[1])["parse_bytes"] == 4
    assert cli("models", "remove", "--parses")[0] == 0
    assert not parses.exists()


@pytest.mark.parametrize("usage", ["remove", "remove sl xx", "fetch --parses", "list en", "drop"])
def test_bad_usage_changes_nothing(cli, package, usage):
    cli("models", "fetch", "sl")
    assert (cli("models", *usage.split())[0], get_model_state(cli)) == (2, "fetched")


def test_neural_models_and_vectors_are_listed_and_removed(cli, package, tmp_path):
    models, user_directory = tmp_path / "cache" / "models", tmp_path / "own"
    for directory in (
        models / "neural" / "lab--tiny",
        models / "en_core_web_md-vectors-3.5",
        user_directory,
    ):
        directory.mkdir(parents=True)
        (directory / "weights").write_bytes(b"123")
    assert json.loads(cli("models", "fetch", "lab/tiny", "--json")[1])["downloads"] == [
        {"name": "en_core_web_md", "kind": "vectors", "bytes": 3},
        {"name": "lab/tiny", "kind": "neural", "bytes": 3},
    ]
    assert cli("models", "remove", "lab/tiny", "../../no")[0] == 2
    assert "lab/tiny" in cli("models")[1]
    assert (
        "never fetched" in cli("models", "remove", "lab/tiny", "en_core_web_md", user_directory)[2]
    )
    assert json.loads(cli("models", "--json")[1])["downloads"] == []
    assert (user_directory / "weights").exists()
