"""Builds and runs the command of any job in the table, and ``rerun``."""

import sys
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from quillprint.cli.commands import Command, DirectoryCommand, JobCall, ReportCommand
from quillprint.cli.custom_commands import CUSTOM_COMMANDS
from quillprint.cli.errors import exit_on_error
from quillprint.cli.parameters import build_command
from quillprint.jobs.table import Job
from quillprint.runtime.errors import OutputError
from quillprint.runtime.files import check_output
from quillprint.runtime.option_models import Jobs, Option, get_option_fields
from quillprint.runtime.progress import emit_notice
lazy from quillprint.cli.output import print_content, print_json, showing_progress
lazy from quillprint.jobs.rerun import load_run, rerun
lazy from quillprint.reports.terminal import escape_control_characters
lazy from quillprint.runtime.cluster import using_cluster


@dataclass(frozen=True)
class RerunCommand(ReportCommand):
    result: Annotated[Path, Option("What a command printed with --json.", metavar="RESULT.json")]
    _: KW_ONLY
    jobs: Jobs = None

    def check_outputs(self, call: JobCall) -> None:
        check_output(self.report, [self.result, *call.list_inputs()])

    def run_job(self, call: JobCall) -> Any:
        return rerun(self.result, jobs=self.jobs)


def build_job_command(job: Job) -> Callable[..., None]:
    """Return the Typer command of ``job``. A command's flag replaces a job option of its name."""
    default_class = DirectoryCommand if job.files else ReportCommand
    group_class = CUSTOM_COMMANDS.get(job.group, default_class)
    command_class: Any = CUSTOM_COMMANDS.get(job.name, group_class)
    command_fields = {field.name: field for field in reversed(get_option_fields(command_class))}
    fields = job.load_fields() | command_fields

    def run_command(values: dict[str, Any]) -> None:
        command = command_class(**{name: values.pop(name) for name in command_fields})
        _execute(command, JobCall(job, values))

    return build_command(fields.values(), run_command)


def build_rerun_command() -> Callable[..., None]:
    """Return the Typer command ``rerun``."""

    def run_command(values: dict[str, Any]) -> None:
        command = RerunCommand(**values)
        saved_run = load_run(command.result)
        with exit_on_error(saved_run.job.load_fields()):
            _execute(command, JobCall(saved_run.job, saved_run.restore_arguments()))

    return build_command(get_option_fields(RerunCommand), run_command)


def _execute(command: Command, call: JobCall) -> None:
    """Run the job, save its files, and print its result.

    The files are saved first, so a pipe that closes early, as with ``head``, does not lose them.
    If a file cannot be written, the result is still printed before the error.
    """
    command.check_outputs(call)
    output_error = None
    with using_cluster(command.scheduler), showing_progress():
        result = command.run_job(call)
        try:
            command.save_files(call, result)
        except OutputError as error:
            output_error = error
        for notice in result.notices:
            emit_notice(notice)
    try:
        if command.as_json:
            print_json(result)
        else:
            print_content(command.render_result(call, result))
    finally:
        if output_error:
            raise output_error
        sys.stderr.write(escape_control_characters(command.describe_saved_report()))
