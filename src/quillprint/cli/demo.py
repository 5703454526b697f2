"""``quillprint demo``: each job once on the demo corpus, with the equivalent command."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from quillprint.jobs.table import JOBS
from quillprint.runtime.errors import OutputError
lazy from quillprint.cli.output import print_content, showing_progress
lazy from quillprint.corpus.demo import (
    MERGED_YEARS,
    QUESTIONED_AUTHORS,
    build_demo_files,
    write_demo_corpus,
)
lazy from quillprint.jobs.command_lines import format_command, format_option_ref
lazy from quillprint.reports.attribution import format_headline
lazy from quillprint.reports.decomposition import describe_verdict
lazy from quillprint.reports.exploration_wording import describe_findings
lazy from quillprint.reports.obfuscation import describe_ranks
lazy from quillprint.reports.option_names import using_option_formatter
lazy from quillprint.reports.page import render_page
lazy from quillprint.reports.terminal import escape_control_characters, render_line
lazy from quillprint.runtime.errors import DownloadError
lazy from quillprint.runtime.files import write_text

_MARKER_FILE = ".quillprint-demo"


@dataclass(frozen=True)
class Example:
    """One job's run in the demo.

    Attributes:
        question: The heading.
        arguments: The job's arguments. Paths are relative to the demo directory.
        summarize: Returns a few lines about the job's result.
        offline_arguments: Added for a second attempt, if a model cannot be downloaded.
    """

    question: str
    arguments: Mapping[str, Any]
    summarize: Callable[[Any], Iterable[str]]
    offline_arguments: Mapping[str, Any] | None = None


class Section(NamedTuple):
    """One example's part of the index page."""

    job_name: str
    question: str
    command: str
    lines: list[str]


_EXAMPLES = {
    "corpus": Example(
        "What is in the corpus?",
        {"source": Path("known")},
        lambda result: (
            f"{row.author}: {row.documents} addresses, {row.words:,} words"
            for row in result.authors
        ),
    ),
    "attribute": Example(
        "Who gave these addresses?",
        {"known": Path("known"), "questioned": Path("questioned")},
        lambda result: (
            f"{row.id}: {format_headline(row)}. It is by {QUESTIONED_AUTHORS[int(row.id[:4])]}."
            for row in result.results
        ),
    ),
    "verify": Example(
        "Did Obama give this one?",
        {
            "known": Path("known/Obama"),
            "questioned": Path("questioned/2013.txt"),
            "others": Path("others"),
        },
        lambda result: [result.results[0].explanation],
    ),
    "explore": Example(
        "Which addresses are alike?",
        {"source": Path("known")},
        lambda result: describe_findings(result),
    ),
    "imitate": Example(
        "What did Reagan never say?",
        {"source": Path("known/Reagan"), "n": 4, "max_chars": 140, "seed": 0},
        lambda result: result.texts,
        offline_arguments={"model": "markov"},
    ),
    "decompose": Example(
        "Where do two hands take turns?",
        {"document": Path("merged.txt"), "authors": 2},
        lambda result: [
            describe_verdict(result),
            "It has two passages each by "
            f"{' and '.join(QUESTIONED_AUTHORS[year] for year in MERGED_YEARS)}, in turn.",
        ],
    ),
    "obfuscate": Example(
        "Could this sound less like Obama?",
        {"draft": Path("draft.txt"), "mine": Path("known/Obama"), "neural": False},
        lambda result: [describe_ranks(result.results[0])],
    ),
}


def run_demo(
    directory: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Where to put the texts and reports.")
    ] = Path("quillprint-demo"),
) -> None:
    _claim_directory(directory)
    write_demo_corpus(directory)
    sections = []
    for name, example in _EXAMPLES.items():
        try:
            with using_option_formatter(partial(format_option_ref, JOBS[name].load_fields())):
                sections.append(_run_example(name, example, directory))
        except DownloadError as error:
            message = f"`{name}` needs the English parser, and is left out. {error}\n"
            print_content(render_line(message))
    index_path = directory / "report.html"
    write_text(index_path, render_page("demo.html", sections=sections))
    advice = f"Open {index_path} for the reports, or try the app: quillprint serve"
    print_content(escape_control_characters(advice))


def _claim_directory(directory: Path) -> None:
    """Refuse to replace files in ``directory``, unless an earlier demo wrote them."""
    names = [*build_demo_files(), "report.html", *(f"{name}.html" for name in _EXAMPLES)]
    existing_paths = [directory / name for name in names if (directory / name).exists()]
    if existing_paths and not (directory / _MARKER_FILE).exists():
        raise OutputError(
            f"The demo would replace {existing_paths[0]}. Choose a new directory with -o."
        )
    write_text(directory / _MARKER_FILE, "`quillprint demo` may overwrite this directory.\n")


def _run_example(name: str, example: Example, directory: Path) -> Section:
    job = JOBS[name]
    arguments = {
        option: directory / value if isinstance(value, Path) else value
        for option, value in example.arguments.items()
    }
    with showing_progress():
        try:
            result = job.load_function()(**arguments)
        except DownloadError:
            if not example.offline_arguments:
                raise
            arguments |= example.offline_arguments
            result = job.load_function()(**arguments)
    write_text(directory / f"{name}.html", job.render_html(result))
    command, lines = format_command(job, arguments), list(example.summarize(result))
    print_content(render_line(example.question, "bold"))
    print_content(escape_control_characters("\n  ".join([f"$ {command}", *lines]) + "\n"))
    return Section(name, example.question, command, lines)
