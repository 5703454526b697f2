"""What a job's command adds to the job: flags for its output, and the handling of those flags.

Each class is an options model, so the driver generates its flags as it does the job's.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

lazy from rich.console import RenderableType

from quillprint.jobs.table import Job
from quillprint.runtime.errors import OutputError
from quillprint.runtime.files import FilePath, check_output, write_files, write_text
from quillprint.runtime.messages import Notice
from quillprint.runtime.option_models import Option, Options
from quillprint.runtime.progress import emit_notice

OUTPUT_FLAGS = ("--output", "-o")


@dataclass(frozen=True)
class JobCall:
    """A job, and the keyword arguments of its function."""

    job: Job
    arguments: Mapping[str, Any]

    def list_inputs(self) -> list[FilePath]:
        """Return every path that the job may read, which no output may replace."""
        return [
            path
            for name, field in self.job.load_fields().items()
            if field.option.role == "input"
            or (field.option.role == "setting" and field.annotation == FilePath)
            for path in _flatten_paths(self.arguments.get(name))
        ]


@dataclass(frozen=True, kw_only=True)
class Command(Options):
    """The flags of every job's command. The driver calls the methods in their order here."""

    as_json: Annotated[bool, Option("Print the result as JSON.", flags=("--json",))] = False
    scheduler: Annotated[
        str | None,
        Option("Send the heavy work, and the texts, to a Dask cluster.", metavar="ADDRESS"),
    ] = None

    def check_outputs(self, call: JobCall) -> None:
        """Refuse, before any work, an output that cannot be written or would replace an input."""

    def run_job(self, call: JobCall) -> Any:
        return call.job.load_function()(**call.arguments)

    def save_files(self, call: JobCall, result: Any) -> None:
        """Write the files that the flags request."""

    def render_result(self, call: JobCall, result: Any) -> RenderableType:
        """Return what to print without ``--json``."""
        return call.job.load_report_module().render_terminal(result)

    def describe_saved_report(self) -> str:
        """Return the line for standard error that follows the result, if any."""
        return ""


@dataclass(frozen=True, kw_only=True)
class ReportCommand(Command):
    """The default command, which can also write an HTML report."""

    report: Annotated[Path | None, Option("Also write an HTML report.", metavar="FILE.html")] = None

    def check_outputs(self, call: JobCall) -> None:
        check_output(self.report, call.list_inputs())

    def save_files(self, call: JobCall, result: Any) -> None:
        if self.report:
            write_text(self.report, call.job.render_html(result))

    def describe_saved_report(self) -> str:
        return f"The report is in {self.report}\n" if self.report else ""


@dataclass(frozen=True, kw_only=True)
class DirectoryCommand(ReportCommand):
    """The command of a job whose table entry has ``files``."""

    directory: Annotated[
        Path | None,
        Option("Save the figures and tables here.", flags=OUTPUT_FLAGS, metavar="FOLDER"),
    ] = None

    def check_outputs(self, call: JobCall) -> None:
        super().check_outputs(call)
        if self.directory is None:
            return
        if self.directory.exists() and not self.directory.is_dir():
            raise OutputError(f"{self.directory} is a file. Give -o the name of a directory.")
        inputs = call.list_inputs()
        for name in self.list_file_names(call):
            check_output(self.directory / name, inputs)
        for source in inputs:
            if self.directory.resolve().is_relative_to(Path(source).resolve()):
                raise OutputError(
                    f"{self.directory} is inside {source}, where its tables would be read as texts "
                    "next time. Choose a directory outside it."
                )

    def save_files(self, call: JobCall, result: Any) -> None:
        if self.directory:
            files = self.build_files(call, result)
            paths = {self.directory / name: data for name, data in files.items()}
            write_files(paths, inputs=call.list_inputs())
            emit_saved_notice(f"{len(files)} figures and tables are in {self.directory}")
        super().save_files(call, result)

    def list_file_names(self, call: JobCall) -> list[str]:
        """Return the names of the files that are known before the job runs."""
        return list(load_files_module(call.job).FILE_NAMES)

    def build_files(self, call: JobCall, result: Any) -> dict[str, bytes]:
        return dict(load_files_module(call.job).build_files(result))


def emit_saved_notice(text: str) -> None:
    emit_notice(Notice("files_saved", text))


def load_files_module(job: Job) -> ModuleType:
    return import_module(f"quillprint.reports.{job.files}")


def _flatten_paths(value: Any) -> Iterator[FilePath]:
    if isinstance(value, str | Path):
        yield value
    elif value is not None:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _flatten_paths(item)
