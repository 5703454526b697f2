"""How quickly the app answers, in headless Chromium.

    python benchmarks/app.py DATA_DIRECTORY [editor] [training] [small] [large]

editor    from a key or an accepted edit to the new scores on the page, for a 1,000-word draft
training  how long another page takes while the attributor learns the British novels (over 5M words)
small     each job on one page of text: the upload, the work, and the loading of its result's page
large     the same on 1,000 authors, 100,000 short texts, 5,000 questioned ones and long documents

It needs the extra `test`, and `chromium` on the PATH.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from playwright.sync_api import sync_playwright
from scaling import generate_text, write_corpus_table

from quillprint.corpus.demo import build_demo_files

EDIT_COUNT = 30
# Resolves once the scores are those of the text as it is, and the browser has drawn them.
TIME_NEXT_EDIT = """() => {
  window.latency = new Promise((resolve) => {
    const scores = document.querySelector("#scores");
    let startTime;
    for (const name of ["keydown", "click"]) {
      const recordStart = (event) => (startTime ??= event.timeStamp);
      addEventListener(name, recordStart, { capture: true, once: true });
    }
    new MutationObserver((_, observer) => {
      if (scores.ariaBusy !== "false") return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - startTime)));
    }).observe(scores, { attributes: true });
  });
}"""


@contextmanager
def start_server():
    command = [Path(sys.executable).with_name("quillprint"), "serve", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            address = process.stdout.readline().decode().strip()
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def start_run(client, job, fields=(), **inputs):
    """Upload each input's pairs of name and bytes, and start the job."""
    form = {name: (None, value) for name, value in fields}
    for input_name, files in inputs.items():
        page = client.post(
            f"{job}/inputs/{input_name}", files=[("files", file) for file in files]
        ).text
        form[input_name] = None, re.search(r'value="(\w+)" data-corpus-id', page)[1]
        print(f"  {input_name}:", re.search(r"<strong[^>]*>(.*?)</strong>", page)[1])
    return client.post(f"{job}/runs", files=form).json()


def format_latencies(milliseconds):
    median, percentile_95, maximum = np.percentile(milliseconds, [50, 95, 100])
    count = len(milliseconds)
    return (
        f"median {median:.0f} ms, 95% within {percentile_95:.0f} ms, "
        f"slowest {maximum:.0f} ms, of {count}"
    )


def time_editor(client, _):
    demo = build_demo_files()
    draft = "".join(re.findall(r"\S+\s*", demo["questioned/2013.txt"])[:1000])

    def select_files(prefix):
        return [(name, text.encode()) for name, text in demo.items() if name.startswith(prefix)]

    files = {"mine": select_files("known/Obama"), "others": select_files("others")}
    run = start_run(client, "obfuscate", draft=[("draft.txt", draft.encode())], **files)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(f"{client.base_url}{run['address']}")
        page.wait_for_selector("#scores[aria-busy=false]", timeout=120_000)

        def time_edit(edit):
            page.evaluate(TIME_NEXT_EDIT)
            edit()
            return page.evaluate("window.latency")

        buttons = page.locator("[value=accepted]").all()[:EDIT_COUNT]
        print(
            "  an accepted edit:", format_latencies([time_edit(button.click) for button in buttons])
        )
        page.focus("#draft-text")
        keys = [time_edit(lambda: page.keyboard.press("e")) for _ in range(EDIT_COUNT)]
        print("  a key:", format_latencies(keys))


def time_page_during_training(client, data):
    novels = [(path.name, path.read_bytes()) for path in sorted((data / "british").rglob("*.txt"))]
    run = start_run(client, "attribute", known=novels[1:], questioned=novels[:1])
    start_time, latencies = time.perf_counter(), []
    while (state := client.get(f"runs/{run['id']}").json()["state"]) == "running":
        response = client.get("imitate").raise_for_status()
        latencies.append(1000 * response.elapsed.total_seconds())
        time.sleep(0.1)
    print(f"  the job: {state} after {time.perf_counter() - start_time:.1f} s")
    print("  another page meanwhile:", format_latencies(latencies))


def build_table(authors, count, words):
    with tempfile.TemporaryDirectory() as directory:
        return [
            (
                "texts.csv",
                write_corpus_table(Path(directory, "a.csv"), authors, count, words).read_bytes(),
            )
        ]


def build_document(words):
    return [("document.txt", generate_text(0, words, random.Random(1)).encode())]


def time_jobs(client, requests):
    """``requests`` has each job's name, form values and inputs."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for job, fields, inputs in requests:
            times = [time.perf_counter()]
            run = start_run(client, job, fields, **inputs)
            times.append(time.perf_counter())
            while (status := client.get(f"runs/{run['id']}").json())["state"] == "running":
                time.sleep(0.05)
            if status["error"]:
                raise SystemExit(status["error"]["message"])
            times.append(time.perf_counter())
            size = len(page.goto(f"{client.base_url}{run['address']}").body()) / 1e6
            if job == "obfuscate":
                page.wait_for_selector("#scores[aria-busy=false]")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            upload, work, page_load = np.diff([*times, time.perf_counter()])
            print(
                f"{job:10} upload {upload:.1f} s, work {work:.1f} s, "
                f"page {page_load:.1f} s and {size:.1f} MB",
                flush=True,
            )


def list_requests(corpus, known, questioned, explored, long_document, draft):
    return [
        ("corpus", [], {"source": corpus}),
        ("attribute", [], {"known": known, "questioned": questioned}),
        ("verify", [("author", "a0")], {"known": known, "questioned": questioned}),
        ("explore", [], {"source": explored}),
        ("imitate", [("include:a0", "on"), ("model", "markov")], {"source": known}),
        ("decompose", [], {"document": long_document}),
        ("obfuscate", [], {"draft": draft, "mine": build_table(1, 5, 4000)}),
    ]


def time_small_inputs(client, _):
    known, page = build_table(5, 20, 600), build_document(600)
    time_jobs(client, list_requests(known, known, page, known, page, page))


def time_large_inputs(client, _):
    inputs = build_table(1000, 100_000, 25), build_table(10, 100, 10_000), build_table(5, 5000, 200)
    documents = build_document(100_000), build_document(19_000)
    time_jobs(client, list_requests(*inputs, build_table(1000, 5000, 400), *documents))


if __name__ == "__main__":
    benchmarks = {
        "editor": time_editor,
        "training": time_page_during_training,
        "small": time_small_inputs,
        "large": time_large_inputs,
    }
    for name in sys.argv[2:] or benchmarks:
        print(name)
        with start_server() as client:
            benchmarks[name](client, Path(sys.argv[1]))
