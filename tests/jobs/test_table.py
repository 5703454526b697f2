"""The table of jobs, and the command lines that are generated from it."""

import inspect
import re
import subprocess
import sys

import pytest

from quillprint.jobs.command_lines import format_command, format_option_ref
from quillprint.jobs.table import JOBS
from quillprint.runtime.messages import OptionRef

HEAVY_MODULES = {"numpy", "numba", "scipy", "spacy", "matplotlib", "jinja2", "fastapi", "rich"}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_an_entry_names_a_function_its_options_and_its_report(job):
    assert list(inspect.signature(job.load_function()).parameters) == list(job.load_fields())
    assert callable(job.load_report_module().render_terminal)
    for field in job.load_fields().values():
        assert not re.search(r"(?<!\w)--\w", field.option.help), field.name


def test_no_help_imports_a_heavy_library():
    script = """
import contextlib, sys
from quillprint.cli.app import main
from quillprint.jobs.table import JOBS
for name in [*JOBS, "demo", "rerun", "models", "serve"]:
    with contextlib.suppress(SystemExit):
        main([*name.split(), "--help"])
print(*sys.modules, file=sys.stderr)
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.stdout.count("Usage: quillprint") == len(JOBS) + 4, process.stderr
    assert not HEAVY_MODULES & set(process.stderr.split())


@pytest.mark.parametrize(
    ("job_name", "reference", "expected"),
    [
        ("attribute", OptionRef("known"), "KNOWN"),
        ("decompose", OptionRef("known"), "--known"),
        ("decompose", OptionRef("method", "kanu-sengupta"), "--method kanu-sengupta"),
        ("imitate", OptionRef("n"), "-n"),
        ("obfuscate", OptionRef("neural"), "--neural"),
        ("obfuscate", OptionRef("neural", False), "--no-neural"),
        ("study obfuscation", OptionRef("round_trips"), "--round-trip"),
    ],
)
def test_an_option_is_spelled_as_its_commands_flag(job_name, reference, expected):
    assert format_option_ref(JOBS[job_name].load_fields(), reference) == expected


def test_errors_name_flags(cli):
    status, _, err = cli("decompose", "missing.txt", "--method", "kanu-sengupta")
    assert (status, "--method kanu-sengupta" in err, "--authors" in err) == (2, True, True)


def test_a_command_line_repeats_flags_joins_lists_and_quotes():
    arguments = {"source": "my texts", "author": ["A", "B"], "sizes": (500, 900), "seed": None}
    assert format_command(JOBS["study novelty"], arguments) == (
        "quillprint study novelty 'my texts' --author A --author B --sizes 500,900"
    )
