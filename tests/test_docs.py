"""Every example in the README and the docs runs, and every link between pages leads somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The demo has a test of its own, and the app runs until it is stopped.
SKIPPED_COMMANDS = ("quillprint demo", "quillprint serve")

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def extract_examples(page):
    """Yield each Python block, and the lines of shell blocks that call quillprint."""
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            yield language, code
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("quillprint ") and not line.startswith(SKIPPED_COMMANDS):
                    yield language, line


@for_each_page
def test_examples_run(page, cli, demo_corpus, tmp_path, monkeypatch):
    shutil.copytree(demo_corpus, tmp_path / "quillprint-demo")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in extract_examples(page):
        if language == "python":
            exec(code, namespace)
            continue
        command, _, redirect_target = code.partition(" > ")
        status, out, err = cli(*shlex.split(command, comments=True)[1:])
        assert status == 0, f"{code}\n{err}"
        if redirect_target:
            Path(redirect_target.split()[0]).write_text(out, "utf-8")


@for_each_page
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in headings]
            assert anchor in slugs, f"{path}#{anchor}"
