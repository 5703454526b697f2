"""One real server on loopback for all of these tests, and Chromium for those that need it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

AXE = Path(sys.prefix, "axe/node_modules/axe-core/axe.min.js")
TIMEOUT_SECONDS = 180  # the first job compiles its kernels


class RunningServer(NamedTuple):
    process: subprocess.Popen
    address: str
    log: Path
    temporary_directory: Path


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    @contextmanager
    def start():
        directory = tmp_path_factory.mktemp("served")
        log, temporary_directory = directory / "log", directory / "temporary"
        temporary_directory.mkdir()
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                [sys.executable, "-m", "quillprint", "serve", "--port", "0", "--no-browser"],
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=temporary_directory,
                env={**os.environ, "TMPDIR": str(temporary_directory)},
            ) as process,
        ):
            try:
                address = process.stdout.readline().decode().strip()
                assert address, log.read_text()
                yield RunningServer(process, address, log, temporary_directory)
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def server(start_server):
    with start_server() as running_server:
        yield running_server


class Client(httpx.Client):
    """Sends the requests that the app's scripts send."""

    def update_input(self, field_path, files=(), **fields):
        parts = [("files", file) for file in files]
        parts += [(name, (None, value)) for name, value in {"corpus_id": "", **fields}.items()]
        return self.post(field_path.replace("/", "/inputs/"), files=parts)

    def upload(self, field_path, files=(), **fields):
        response = self.update_input(field_path, files, **fields)
        assert response.status_code == 200, response.text
        return re.search(r'value="(\w*)" data-corpus-id', response.text)[1]

    def start_run(self, job, **fields):
        return self.post(f"{job}/runs", files={k: (None, v) for k, v in fields.items()}).json()

    def wait_for_run(self, run):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while (data := self.get(f"runs/{run['id']}").json())["state"] == "running":
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return data

    def run_job(self, job, **fields):
        run = self.start_run(job, **fields)
        assert (data := self.wait_for_run(run))["state"] == "done", data
        return self.get(f"runs/{run['id']}/result.json").json()


@pytest.fixture
def client(server):
    with Client(base_url=server.address, timeout=TIMEOUT_SECONDS, trust_env=False) as http_client:
        yield http_client


@pytest.fixture(scope="session")
def small_corpus(demo_corpus, tmp_path_factory):
    """The demo corpus with three short addresses at most of each president."""
    directory = tmp_path_factory.mktemp("small")
    for path in sorted(demo_corpus.rglob("*.txt")):
        copy, text = directory / path.relative_to(demo_corpus), path.read_text("utf-8")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.parent == demo_corpus:
            copy.write_text(text, "utf-8")
        elif path.parent.name == "questioned" or len(list(copy.parent.iterdir())) < 3:
            copy.write_text(text[: text.rindex("\n", 0, 9000)], "utf-8")
    return directory


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium or not AXE.exists():
        reason = f"{'axe-core' if chromium else 'chromium'} is missing; .ci/run installs it"
        (pytest.fail if os.environ.get("QUILLPRINT_NEEDS_BROWSER") else pytest.skip)(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


class Tab:
    """A page of the app, used as a person uses it."""

    def __init__(self, page, address, directory):
        self.page, self.address, self.directory = page, address, directory

    def open(self, path=""):
        self.page.goto(self.address + path)
        return self

    def get_input_field(self, name):
        return self.page.locator(f".input-field[data-field={name}]")

    def click_button(self, name, within=None):
        (within or self.page).get_by_role("button", name=name).first.click()

    def add_files(self, name, path):
        with self.page.expect_file_chooser() as chooser:
            self.click_button(
                "Add a folder" if path.is_dir() else re.compile("file"), self.get_input_field(name)
            )
        with self.page.expect_response(f"**/inputs/{name}", timeout=TIMEOUT_SECONDS * 1000):
            chooser.value.set_files(path)
        self.get_input_field(name).locator(".reading").wait_for(state="hidden")

    def drop_paths(self, name, *paths):
        """Drag files or directories from the operating system onto an input field."""
        drop_zone = self.get_input_field(name).locator(".drop-zone")
        drop_zone.scroll_into_view_if_needed()
        box, devtools = drop_zone.bounding_box(), self.page.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        with self.page.expect_response(f"**/inputs/{name}", timeout=TIMEOUT_SECONDS * 1000):
            for step in ("dragEnter", "dragOver", "drop"):
                event = {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data}
                devtools.send("Input.dispatchDragEvent", event)
        self.get_input_field(name).locator(".reading").wait_for(state="hidden")

    def paste_text(self, name, text):
        self.click_button("Paste text", self.get_input_field(name))
        self.get_input_field(name).locator("textarea").fill(text)

    def run_job(self, button):
        self.page.evaluate("document.querySelector('#result')?.removeAttribute('id')")
        self.click_button(button)
        self.wait_for_result()

    def wait_for_result(self):
        self.page.wait_for_selector("#result, .error", timeout=TIMEOUT_SECONDS * 1000)
        self.page.wait_for_load_state()
        assert self.page.locator(".error").all_inner_texts() == []
        messages = self.page.locator(
            ".lead, .caveat, .note, .notices, #notices"
        ).all_text_contents()
        assert re.findall(r"(?<!\S)--[a-z][\w-]+", " ".join(messages)) == [], "a command-line flag"

    def download(self, name):
        with self.page.expect_download(timeout=TIMEOUT_SECONDS * 1000) as download:
            self.page.click(f'[data-download="{name}"]')
        assert download.value.suggested_filename == name
        download.value.save_as(self.directory / name)
        return self.directory / name

    def unpack_command(self):
        """Unpack the texts, and return the arguments of the command that repeats the result."""
        zipfile.ZipFile(self.download("texts.zip")).extractall(self.directory)
        return shlex.split(self.page.inner_text("#command"))[1:]

    def check_accessibility(self):
        """Assert that axe-core finds nothing serious, and nothing overflows the window."""
        self.page.evaluate(AXE.read_text("utf-8"))
        # axe-core takes passages that are not yet laid out to lie on top of each other.
        self.page.add_style_tag(content=".passage { content-visibility: visible !important; }")
        for width, scheme in ((360, "dark"), (1280, "light")):
            self.page.set_viewport_size({"width": width, "height": 800})
            self.page.emulate_media(color_scheme=scheme)
            self.page.evaluate("new Promise(r => requestAnimationFrame(() => setTimeout(r)))")
            data = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
            assert [
                (rule["id"], [(node["html"], node["failureSummary"]) for node in rule["nodes"][:3]])
                for rule in data
                if rule["impact"] in ("serious", "critical")
            ] == []
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def console():
    """The browser's errors. A test that expects one removes it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_tab(browser, server, console, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    context = browser.new_context()
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    context.on("console", lambda message: message.type == "error" and console.append(message.text))
    context.on("weberror", lambda event: console.append(str(event.error)))
    yield lambda path="": Tab(context.new_page(), server.address, tmp_path).open(path)
    context.close()
    assert [url for url in requests if not url.startswith((server.address, "blob:"))] == []
