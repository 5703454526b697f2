"""The editor in Chromium, through Playwright, and in Firefox, through Selenium."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

GECKODRIVER = Path(sys.prefix, "geckodriver/bin/geckodriver")
TIMEOUT_SECONDS = 180
# Select from the start of one string to the end of another, as a drag of the mouse would.
SELECT_TEXT = """async ([first, last, collapse]) => {
  const root = document.querySelector("#draft-text");
  const waitForEvents = () => new Promise((resolve) => setTimeout(resolve, 50));
  root.focus();
  await waitForEvents();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), points = [];
  for (let node; (node = walker.nextNode()); ) {
    points.push(...node.data.split("").map((_, offset) => [node, offset]));
  }
  const start = root.textContent.indexOf(first);
  if (start < 0) throw new Error(`${first} is not in the draft: ${root.textContent}`);
  const [node, offset] = points[root.textContent.indexOf(last, start) + last.length - 1];
  const focus = [node, offset + 1];
  getSelection().setBaseAndExtent(...(collapse ? focus : points[start]), ...focus);
  document.dispatchEvent(new Event("selectionchange"));
  await waitForEvents();
}"""


class EditorPage:
    """What the tests do in the editor. A subclass drives one browser."""

    def wait_until(self, expression):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not self.evaluate(f"() => Boolean({expression})"):
            assert self.list_texts(".error") == []
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def wait_for_scores(self):
        self.wait_until('document.querySelector("#scores[aria-busy=false]")')
        return self.list_texts("#scores")[0]

    def list_texts(self, selector):
        script = "selector => [...document.querySelectorAll(selector)].map(e => e.textContent)"
        return self.evaluate(script, selector)

    def get_text(self):
        return self.list_texts("#draft-text")[0]

    def get_counts(self):
        return self.list_texts("[data-edit-counts]")[0]

    def select_text(self, first, last=None):
        self.evaluate(SELECT_TEXT, [first, last or first, False])

    def move_cursor_after(self, text):
        self.evaluate(SELECT_TEXT, [text, text, True])

    def run_command(self, name):
        self.click(f"[data-command={name}]")

    def answer_prompts(self, text):
        self.evaluate(f"() => {{ window.prompt = () => {json.dumps(text)}; }}")

    def search(self, mode):
        self.click(f"[data-search={mode}]")
        self.wait_until('document.querySelector("#search-status").textContent')


class ChromiumPage(EditorPage):
    def __init__(self, tab):
        self.tab, self.evaluate, self.download = tab, tab.page.evaluate, tab.download
        self.press, self.type = tab.page.keyboard.press, tab.page.keyboard.type

    def click(self, selector):
        self.tab.page.locator(selector).first.click()


class FirefoxPage(EditorPage):
    def __init__(self, driver, download_directory):
        self.driver, self.download_directory = driver, download_directory

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0]);", argument)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def press(self, combination):
        from selenium.webdriver import ActionChains, Keys

        keys = [getattr(Keys, key.upper(), key) for key in combination.split("+")]
        actions = ActionChains(self.driver)
        for key in keys:
            actions.key_down(key)
        for key in reversed(keys):
            actions.key_up(key)
        actions.perform()

    def type(self, text):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver).send_keys(text).perform()

    def download(self, name):
        path, deadline = self.download_directory / name, time.monotonic() + TIMEOUT_SECONDS
        path.unlink(missing_ok=True)
        self.click(f'[data-download="{name}"]')
        while not (path.exists() and path.stat().st_size) or any(path.parent.glob("*.part")):
            assert self.list_texts(".error") == []
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return path


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not binary or not GECKODRIVER.exists():
        reason = f"{'geckodriver' if binary else 'Firefox'} is missing; .ci/run installs it"
        (pytest.fail if os.environ.get("QUILLPRINT_NEEDS_BROWSER") else pytest.skip)(reason)
    from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

    directory, options = tmp_path_factory.mktemp("downloads"), FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(directory))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    # The browser's own services then reach no other host.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    with Firefox(options, FirefoxService(str(GECKODRIVER))) as driver:
        driver.set_window_size(1280, 1200)
        yield FirefoxPage(driver, directory)


@pytest.fixture
def start_editor(client, small_corpus):
    """Run a job on a draft, against Obama's addresses by default. Return its editor's address."""

    def start(name, data, job="obfuscate", **inputs):
        paths = sorted((small_corpus / "known/Obama").iterdir())
        files = {"draft": [(name, data)]} | (
            inputs or {"mine": [(path.name, path.read_bytes()) for path in paths]}
        )
        ids = {field: client.upload(f"{job}/{field}", items) for field, items in files.items()}
        run = client.start_run(job, **ids)
        assert (status := client.wait_for_run(run))["state"] == "done", status
        return run["address"]

    return start


@pytest.fixture
def open_in_chromium(start_editor, new_tab):
    def open_editor(*arguments, **inputs):
        page = ChromiumPage(new_tab(start_editor(*arguments, **inputs)))
        page.wait_for_scores()
        return page

    return open_editor


@pytest.fixture(params=["chromium", "firefox"])
def open_editor(request, start_editor, server):
    if request.param == "chromium":
        return request.getfixturevalue("open_in_chromium")
    page = request.getfixturevalue("firefox")

    def open_in_firefox(*arguments, **inputs):
        page.driver.get(server.address + start_editor(*arguments, **inputs))
        page.wait_for_scores()
        return page

    return open_in_firefox
