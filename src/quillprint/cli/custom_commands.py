"""The commands of the jobs that save or print something beyond a result and its report."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

lazy from rich.console import Console, RenderableType

from quillprint.cli.commands import (
    OUTPUT_FLAGS,
    Command,
    DirectoryCommand,
    JobCall,
    ReportCommand,
    emit_saved_notice,
    load_files_module,
)
from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import check_output, protect_inputs, write_files, write_text
from quillprint.runtime.messages import Notice
from quillprint.runtime.option_models import Option
from quillprint.runtime.progress import emit_notice
lazy from quillprint.cli.output import print_content, print_json
lazy from quillprint.cli.review import review_edits
lazy from quillprint.decomposition.copies import check_marked_copy, write_hands, write_marked_copy
lazy from quillprint.reports.figure_files import check_formats
lazy from quillprint.reports.grid import render_csv


@dataclass(frozen=True, kw_only=True)
class TrainCommand(Command):
    """Saves a model. The module of the job's function has ``describe_training(model, path)``."""

    output: Annotated[
        Path, Option("Where to save the model (FILE.quill).", flags=OUTPUT_FLAGS, metavar="FILE")
    ]

    def check_outputs(self, call: JobCall) -> None:
        check_output(self.output, call.list_inputs())

    def run_job(self, call: JobCall) -> Any:
        model = super().run_job(call)
        model.save(self.output)
        module = import_module(call.job.load_function().__module__)
        return module.describe_training(model, self.output)

    def render_result(self, call: JobCall, result: Any) -> RenderableType:
        return call.job.load_report_module().render_training_terminal(result)


@dataclass(frozen=True, kw_only=True)
class FigureCommand(DirectoryCommand):
    """The command of a job whose ``build_files`` takes the figures' formats."""

    formats: Annotated[
        str, Option("The formats to save figures in.", flags=("--format",), metavar="F,...")
    ] = "svg,pdf,png"

    def check_outputs(self, call: JobCall) -> None:
        check_formats(self.formats)
        super().check_outputs(call)

    def build_files(self, call: JobCall, result: Any) -> dict[str, bytes]:
        return dict(load_files_module(call.job).build_files(result, self.formats))


@dataclass(frozen=True, kw_only=True)
class ExploreCommand(FigureCommand):
    def save_files(self, call: JobCall, result: Any) -> None:
        super().save_files(call, result)
        if not (self.directory or self.report or self.as_json):
            advice = "For figures and tables, add -o FOLDER or --report FILE.html."
            emit_notice(Notice("figures_not_saved", advice))


@dataclass(frozen=True, kw_only=True)
class GridCommand(ReportCommand):
    output: Annotated[
        Path | None, Option("Save the whole grid.", flags=OUTPUT_FLAGS, metavar="FILE.csv")
    ] = None

    def check_outputs(self, call: JobCall) -> None:
        check_output(self.output, call.list_inputs())
        super().check_outputs(call)

    def save_files(self, call: JobCall, result: Any) -> None:
        if self.output:
            write_files({self.output: render_csv(result)})
            emit_saved_notice(f"The grid is in {self.output}")
        super().save_files(call, result)


@dataclass(frozen=True, kw_only=True)
class DecomposeCommand(ReportCommand):
    split: Annotated[Path | None, Option("Write a text file for each hand.", metavar="FOLDER")] = (
        None
    )
    marked: Annotated[
        Path | None,
        Option(
            "Write a coloured copy of a .docx, with comments where the style changes.",
            metavar="FILE.docx",
        ),
    ] = None

    def check_outputs(self, call: JobCall) -> None:
        check_output(self.marked, call.list_inputs())
        check_output(self.split and self.split / "set-aside.txt", ())
        if self.marked:
            check_marked_copy(call.arguments["document"], self.marked)
        super().check_outputs(call)

    def save_files(self, call: JobCall, result: Any) -> None:
        if self.split:
            paths = write_hands(result, self.split, protect=call.list_inputs())
            emit_saved_notice(f"The hands are in {', '.join(map(str, paths))}")
        if self.marked:
            write_marked_copy(result, call.arguments["document"], self.marked)
            if result.has_highlights:
                emit_saved_notice(f"The coloured copy is in {self.marked}")
            else:
                emit_saved_notice(f"There was nothing to colour. A plain copy is in {self.marked}")
        super().save_files(call, result)


@dataclass(frozen=True, kw_only=True)
class RewriteCommand(ReportCommand):
    """The command of ``obfuscate`` and ``restyle``."""

    review: Annotated[bool, Option("Accept or reject each edit.")] = False
    save_edits: Annotated[
        Path | None, Option("Save the result, to replay it.", metavar="FILE.json")
    ] = None

    def check_outputs(self, call: JobCall) -> None:
        output = call.arguments["output"]
        paths = [path.resolve() for path in (output, self.report, self.save_edits) if path]
        if len(set(paths)) < len(paths):
            raise OptionError("-o, --report and --save-edits must name different files.")
        if self.review and str(call.arguments["draft"]) == "-":
            raise OptionError(
                "--review reads your answers from standard input. Give the draft as a file."
            )
        # The edits may replace the file that is replayed.
        sources = JobCall(call.job, {**call.arguments, "replay": None}).list_inputs()
        check_output(self.save_edits, sources)
        protect_inputs(output, call.list_inputs())  # the library cannot see the file behind stdin
        super().check_outputs(call)

    def run_job(self, call: JobCall) -> Any:
        reviewer = review_edits if self.review else None
        try:
            return call.job.load_function()(**call.arguments, review=reviewer)
        except KeyboardInterrupt as interrupt:
            if result := getattr(interrupt, "result", None):  # the work that was finished
                if self.as_json:
                    print_json(result)
                elif not call.arguments["output"]:
                    print_content(_join_texts(result))
            raise

    def save_files(self, call: JobCall, result: Any) -> None:
        has_formatting = call.arguments["draft"].suffix.lower() in (".md", ".markdown", ".docx")
        if output := call.arguments["output"]:
            emit_saved_notice(f"The rewritten draft is in {output}")
        elif has_formatting and not (self.as_json or call.arguments.get("check_only")):
            advice = "This is the text alone. To keep the formatting, name a file with -o."
            emit_notice(Notice("formatting_omitted", advice))
        if self.save_edits:
            write_text(self.save_edits, json.dumps(result.to_dict(), ensure_ascii=False, indent=1))
            emit_saved_notice(
                f"The edits are in {self.save_edits}, with your original. Keep it to yourself."
            )
        super().save_files(call, result)

    def render_result(self, call: JobCall, result: Any) -> RenderableType:
        summary = super().render_result(call, result)
        if call.arguments["output"] or call.arguments.get("check_only"):
            return summary
        Console(stderr=True, highlight=False).print(summary)
        return _join_texts(result)


def _join_texts(result: Any) -> str:
    return "\n\n".join(rewrite.text.rstrip("\n") for rewrite in result.results)


# By the name of a job, or of a group of jobs.
CUSTOM_COMMANDS: dict[str, type[Command]] = {
    "train": TrainCommand,
    "attribute": FigureCommand,
    "explore": ExploreCommand,
    "study grid": GridCommand,
    "decompose": DecomposeCommand,
    "obfuscate": RewriteCommand,
    "restyle": RewriteCommand,
}
