"""The table of jobs. Entries name their code in strings, so reading the table imports no job."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

lazy from quillprint.reports.page import Page, render_text_page
lazy from quillprint.runtime.option_models import OptionField, get_option_fields
lazy from quillprint.runtime.results import Result


@dataclass(frozen=True)
class Job:
    """One job, as the command line, the app and ``rerun`` see it.

    Attributes:
        name: The words of the command, which are also ``signature.job``.
        description: The command's help. Its first paragraph is a one-sentence summary.
        function: The ``@job_function``, as ``module:name`` below ``quillprint``.
        options: Its options model, in the same notation.
        report: The module of ``quillprint.reports`` that has ``render_terminal(result)``, and
            optionally ``render_html(result)``.
        files: The module of ``quillprint.reports`` that has ``build_files(result)`` and
            ``FILE_NAMES``, if the command saves tables and figures with ``-o``.
    """

    name: str
    description: str
    function: str
    options: str
    report: str
    files: str | None = None

    @property
    def group(self) -> str:
        """The first word of a two-word command, or an empty string."""
        return self.name.rpartition(" ")[0]

    def load_function(self) -> Callable[..., Any]:
        return resolve_name(f"quillprint.{self.function}")

    def load_fields(self) -> dict[str, OptionField]:
        """Return the fields of the options model by name, the positional ones first."""
        model = resolve_name(f"quillprint.{self.options}")
        return {field.name: field for field in get_option_fields(model)}

    def load_report_module(self) -> ModuleType:
        return import_module(f"quillprint.reports.{self.report}")

    def render_html(self, result: Result) -> Page:
        """Return the job's HTML report, or its terminal output as a page if it has none."""
        module = self.load_report_module()
        if not hasattr(module, "render_html"):
            return render_text_page(self.name.capitalize(), result, module.render_terminal(result))
        return module.render_html(result)


GROUPS = {
    "train": "Learn from a corpus once, and save the model.",
    "study": "Run a whole experiment on your own corpus.",
}
_JOBS = (
    Job(
        "corpus",
        "Show what a corpus holds, what was cut or skipped, and its duplicates.",
        function="exploration.inventory:inventory",
        options="exploration.options:InventoryOptions",
        report="corpus",
    ),
    Job(
        "attribute",
        "Say who wrote each questioned text, how sure that is, and why.",
        function="attribution.attribute:attribute",
        options="attribution.options:AttributeOptions",
        report="attribution",
        files="attribution_files",
    ),
    Job(
        "verify",
        "Weigh whether one author wrote each questioned text.",
        function="verification.verify:verify",
        options="verification.options:VerifyOptions",
        report="verification",
    ),
    Job(
        "explore",
        "Draw trees and maps of a corpus, and find each group's distinctive words.",
        function="exploration.explore:explore",
        options="exploration.options:ExploreOptions",
        report="exploration",
        files="exploration_files",
    ),
    Job(
        "imitate",
        "Write new sentences in an author's manner, one a line.",
        function="imitation.imitate:imitate",
        options="imitation.options:ImitateOptions",
        report="imitation",
    ),
    Job(
        "decompose",
        "Find where a document's style changes, and how many people may have written it.",
        function="decomposition.decompose:decompose",
        options="decomposition.options:DecomposeOptions",
        report="decomposition",
    ),
    Job(
        "obfuscate",
        "Make a draft less like your other writing, and see what still gives you away.\n\n"
        "With -o the report goes to standard output. Without it the disguised text goes there, "
        "and the report to standard error.",
        function="obfuscation.obfuscate:obfuscate",
        options="obfuscation.options:ObfuscateOptions",
        report="obfuscation",
    ),
    Job(
        "restyle",
        "Rewrite a draft in an author's style, and keep its meaning.\n\n"
        "With -o the report goes to standard output. Without it the restyled text goes there, "
        "and the report to standard error.",
        function="restyling.restyle:restyle",
        options="restyling.options:RestyleOptions",
        report="restyling",
    ),
    Job(
        "train attributor",
        "Save a model for `quillprint attribute`.",
        function="attribution.attribute:train_attributor",
        options="attribution.options:TrainAttributorOptions",
        report="attribution",
    ),
    Job(
        "train imitator",
        "Save a model for `quillprint imitate`. The file holds the text that it learned from.",
        function="imitation.imitate:train_imitator",
        options="imitation.options:TrainImitatorOptions",
        report="imitation",
    ),
    Job(
        "study cross-validate",
        "Measure a method on your corpus, holding out whole works.",
        function="studies.cross_validation:cross_validate",
        options="studies.attribution_options:CrossValidationOptions",
        report="cross_validation",
    ),
    Job(
        "study grid",
        "Cross-validate many methods and settings, and see whether they agree.\n\n"
        "Each option takes a list (a,b,c), and numbers a range too (100-1000:100). With no "
        "--method, it surveys seven methods on words and characters:3, at 100, 300 and 1,000 "
        "features.",
        function="studies.grid:grid",
        options="studies.attribution_options:GridOptions",
        report="grid",
    ),
    Job(
        "study imitation",
        "Test whether attribution credits each model's text to the author that it imitates.",
        function="studies.imitation:study_imitation",
        options="studies.imitation.options:ImitationStudyOptions",
        report="imitation_study",
        files="imitation_study",
    ),
    Job(
        "study novelty",
        "Plot the tuple ratio against how new and how fluent a Markov chain's text is.",
        function="studies.novelty:study_novelty",
        options="studies.novelty.options:NoveltyStudyOptions",
        report="novelty",
        files="novelty",
    ),
    Job(
        "study decomposition",
        "Merge known authors' sentences, and see how well each method separates them again.",
        function="studies.decomposition.study:study_decomposition",
        options="studies.decomposition.options:DecompositionStudyOptions",
        report="decomposition_study",
    ),
    Job(
        "study obfuscation",
        "Repeat Oele's thesis: how far does each rewrite hide the author, and at what cost?",
        function="studies.obfuscation.study:study_obfuscation",
        options="studies.obfuscation.options:ObfuscationStudyOptions",
        report="obfuscation_study",
        files="obfuscation_study_files",
    ),
)
JOBS = {job.name: job for job in _JOBS}
