"""The entry point: the tree of commands, built from the table of jobs."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

from typer import Exit, Option, Typer, echo

from quillprint.cli.errors import exit_on_error
from quillprint.cli.streams import configure_streams
from quillprint.jobs.table import GROUPS, JOBS
from quillprint.runtime.version import VERSION
lazy from quillprint.cli.demo import run_demo
lazy from quillprint.cli.driver import build_job_command, build_rerun_command
lazy from quillprint.cli.models import manage_models
lazy from quillprint.cli.serve import serve_app

# The description of each command that is not a job, and a function that loads its callback.
_OTHER_COMMANDS: dict[str, tuple[str, Callable[[], Callable[..., None]]]] = {
    "demo": (
        "Run every job on State of the Union addresses, and write a report.",
        lambda: run_demo,
    ),
    "rerun": ("Repeat a run, and name any input that has changed.", lambda: build_rerun_command()),
    "models": (
        "List the parsers and other models, fetch them ahead of going offline, or remove them.",
        lambda: manage_models,
    ),
    "serve": (
        "Start the app, which runs in your browser and on this computer only.",
        lambda: serve_app,
    ),
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. The exit status is 0, 1 for bad input, or 2 for bad usage."""
    configure_streams()
    arguments = sys.argv[1:] if arguments is None else arguments
    with exit_on_error({}):
        _build_app(arguments)(arguments, prog_name="quillprint")


def _build_app(arguments: Sequence[str]) -> Typer:
    """Return the command tree. Only the command that ``arguments`` name has its code loaded."""
    root = Typer(
        callback=_parse_root_options,
        help="A toolkit for writing style. Start with `quillprint demo`.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    groups = {"": root}
    for name, description in GROUPS.items():
        groups[name] = Typer(help=description, no_args_is_help=True, rich_markup_mode=None)
        root.add_typer(groups[name], name=name)
    words = [argument for argument in arguments if not argument.startswith("-")]
    for job in JOBS.values():
        job_words = job.name.split()
        is_selected = words[: len(job_words)] == job_words
        register = groups[job.group].command(job_words[-1], help=job.description)
        register(build_job_command(job) if is_selected else _do_nothing)
    for name, (description, load_callback) in _OTHER_COMMANDS.items():
        register = root.command(name, help=description)
        register(load_callback() if words[:1] == [name] else _do_nothing)
    return root


def _do_nothing() -> None:
    """Stand for a command that is only listed."""


def _print_version(is_requested: bool) -> None:
    if is_requested:
        echo(f"quillprint {VERSION}")
        raise Exit


def _parse_root_options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
