"""A job's page, a submitted form, and the output of running it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, field
from functools import cached_property
from typing import Any, Literal

from quillprint.jobs.command_lines import format_command
from quillprint.jobs.table import Job
from quillprint.reports.option_names import using_option_formatter
from quillprint.reports.page import Page
from quillprint.runtime.errors import QuillprintError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import OptionField
from quillprint.runtime.results import Result
from quillprint.web.controls import Control
from quillprint.web.downloads import Download, build_jsonl, build_zip
from quillprint.web.errors import RequestError, to_request_error
from quillprint.web.inputs.corpora import UploadedCorpus

INPUTS_ARCHIVE = "texts.zip"

_AUTHOR_CONTROL_LABELS = {"single": "Whom are you asking about?", "blend": "Whom to imitate"}
_SHARED_HINTS = {
    "encoding": "For text files that are not Unicode, such as windows-1252. It applies to the "
    "files that you added last, and to those that you add next."
}


@dataclass(frozen=True)
class InputField:
    """The part of a form that takes the texts of the input option ``name``.

    Attributes:
        kind: ``labelled`` texts show their authors for correction, ``unlabelled`` ones do not, and
            a ``document`` is a single file.
        author_control: How the field sets the job's option ``author``, if it does.
    """

    name: str
    title: str
    hint: str
    kind: Literal["labelled", "unlabelled", "document"] = "labelled"
    author_control: Literal["single", "blend"] | None = None


@dataclass(frozen=True)
class JobOutput:
    """A finished run.

    Attributes:
        command: The equivalent command line.
        downloads: The files that only this job offers, by name.
        context: Further variables for the page's template.
    """

    result: Result
    report: Page
    command: str
    downloads: Mapping[str, Download] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class JobRequest:
    """A submitted ``form``, with the corpus of each input field that is filled."""

    page: JobPage
    form: Mapping[str, str]
    corpora: Mapping[str, UploadedCorpus]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The validated value of each control that is set."""
        values = {
            name: control.parse_value(self.form.get(name, ""))
            for name, control in self.page.controls.items()
        }
        return {name: value for name, value in values.items() if value is not None}

    def format_settings(self) -> list[str]:
        """Return each control that is not at its default, as its label and value."""
        controls = self.page.controls.items()
        settings = (control.format_setting(self.form.get(name, "")) for name, control in controls)
        return list(filter(None, settings))

    def select_settings(self, job: Job) -> dict[str, Any]:
        """Return the settings that ``job``, such as this job's training step, also takes."""
        return {name: value for name, value in self.settings.items() if name in job.load_fields()}

    def call_job(self, **arguments: Any) -> Any:
        """Call the job's function on the form's values, with ``arguments`` added or replaced."""
        inputs = {name: upload.corpus for name, upload in self.corpora.items()}
        return self.page.job.load_function()(**inputs | self.settings | arguments)

    def build_output(
        self,
        result: Result,
        downloads: Mapping[str, Download] | None = None,
        context: Mapping[str, Any] | None = None,
        **arguments: Any,
    ) -> JobOutput:
        """Return the output of ``result``. ``arguments`` go into the equivalent command."""
        job = self.page.job
        file_names = {name: self._get_file_name(name) for name in self.corpora}
        command = format_command(job, file_names | self.settings | arguments)
        return JobOutput(result, job.render_html(result), command, downloads or {}, context or {})

    def build_input_files(self) -> dict[str, bytes]:
        """Return the files that the equivalent command reads."""
        return {
            self._get_file_name(name): item.file.data if item.file else build_jsonl(item.corpus)
            for name, item in self.corpora.items()
        }

    def list_downloads(self, output: JobOutput) -> dict[str, Download]:
        """Return the job's own downloads, followed by those that every job has."""
        result, report = output.result, output.report
        return {
            **output.downloads,
            "report.html": Download("Report", lambda: report.encode(errors="backslashreplace")),
            "result.json": Download("Data", lambda: result.to_json().encode()),
            INPUTS_ARCHIVE: Download("The texts", lambda: build_zip(self.build_input_files())),
        }

    def _get_file_name(self, input_name: str) -> str:
        if not (file := self.corpora[input_name].file):
            return f"{input_name}.jsonl"
        return re.sub(r"^-|[^\w.\- ]", "_", file.name)[-100:]


def run_default_job(request: JobRequest) -> JobOutput:
    return request.build_output(request.call_job())


@dataclass(frozen=True)
class JobPage:
    """A job's page. Only ``job`` is required: the form is generated from its options model.

    Attributes:
        question: The heading.
        summary: The paragraph under the heading.
        action: The text of the submit button.
        custom_inputs: Input fields, in place of those generated for required or labelled inputs.
        run: Runs the job on a submitted form.
        summarize_result: Describes a result in the list of runs, in place of its report's lead.
        example: The example's form values. An input names a path in the demo corpus.
        choices: For an option, the values that the app offers and their titles.
        hints: For an option, the text under its control, if not the option's help.
        trailing_options: Options whose controls come last, in this order.
        hidden_options: Labelled options that get no control.
        template: A template that extends ``job.html``.
        is_featured: Whether the job has a large card on the home page.
    """

    job: Job
    question: str = ""
    summary: str = ""
    action: str = "Run"
    custom_inputs: Sequence[InputField] = ()
    run: Callable[[JobRequest], JobOutput] = run_default_job
    summarize_result: Callable[[Any], str] | None = None
    example: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    hints: Mapping[str, str] = field(default_factory=dict)
    trailing_options: Sequence[str] = ("encoding",)
    hidden_options: Collection[str] = ()
    template: str = "job.html"
    is_featured: bool = False

    @cached_property
    def fields(self) -> dict[str, OptionField]:
        return self.job.load_fields()

    @cached_property
    def inputs(self) -> list[InputField]:
        generated = {
            name: InputField(name, field.option.label or name.capitalize(), field.option.help)
            for name, field in self.fields.items()
            if field.option.role == "input" and (field.option.label or field.default is MISSING)
        }
        return list((generated | {field.name: field for field in self.custom_inputs}).values())

    @cached_property
    def controls(self) -> dict[str, Control]:
        """The controls by option. An unrepeatable option could reach a server, so it has none."""
        excluded = {*self.hidden_options, *(["author"] if self._author_label else [])}
        positions = {name: index for index, name in enumerate(self.trailing_options)}
        fields = sorted(self.fields.items(), key=lambda item: positions.get(item[0], -1))
        return {
            name: Control(
                field,
                self.choices.get(name) or {value: value for value in field.get_choices()},
                (_SHARED_HINTS | dict(self.hints)).get(name, field.option.help),
            )
            for name, field in fields
            if field.option.label
            and field.option.role in ("setting", "execution")
            and name not in excluded
        }

    @property
    def _author_label(self) -> str | None:
        kinds = [field.author_control for field in self.custom_inputs if field.author_control]
        if not kinds:
            return None
        return self.fields["author"].option.label or _AUTHOR_CONTROL_LABELS[kinds[0]]

    def is_required(self, input_field: InputField) -> bool:
        return self.fields[input_field.name].default is MISSING

    def get_label(self, name: str) -> str | None:
        """Return the label of the part of the form that sets the option ``name``, if any."""
        if name in self.controls:
            return self.fields[name].option.label
        labels = {"author": self._author_label} | {field.name: field.title for field in self.inputs}
        return labels.get(name)

    def format_option(self, reference: OptionRef) -> str:
        """Spell ``reference`` as its label in the form, or say that the app lacks the option."""
        name, value = reference.name, reference.value
        if name == "metadata":
            return "“Take the authors from a table”"
        if not (label := self.get_label(name)):
            setting = name.replace("_", " ") + ("" if value is None else f": {value}")
            return f"“{setting}” (available on the command line, not in the app)"
        if isinstance(value, bool):
            return f"“{label}” turned {'on' if value else 'off'}"
        if value is None or name not in self.controls:
            return f"“{label}”"
        return f"“{label}: {self.controls[name].choices.get(str(value), value)}”"

    @contextmanager
    def using_labels(self) -> Iterator[None]:
        """Spell option references as this form's labels, in what the block renders or raises."""
        try:
            with using_option_formatter(self.format_option):
                yield
        except QuillprintError as error:
            raise self.translate_error(error) from error

    def translate_error(self, exception: Exception) -> RequestError:
        """Return ``exception`` in this form's terms. Its field is the first option it names."""
        error = to_request_error(exception)
        names = (part.name for part in error.message.parts if isinstance(part, OptionRef))
        field_name = error.field or next(filter(self.get_label, names), "")
        return RequestError(error.message.render(self.format_option), field_name, error.status)
