"""One draft in the editor: its file, the style that it is edited toward, and its first result."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from quillprint.attribution.author_ranks import AuthorRank
from quillprint.models.neural import INSTALL_COMMAND, has_neural
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.engine import RewriteEngine
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.options import RewriteOptions
from quillprint.rewriting.results import MarkedSentence
from quillprint.rewriting.writers.collection import DocumentCollection
from quillprint.rewriting.writers.trees.nodes import Node
from quillprint.rewriting.writers.trees.projection import TreeText
from quillprint.runtime.input_encoding import using_encoding
from quillprint.runtime.messages import Notice
from quillprint.web.editor.suggestions import SuggestionEncoder
from quillprint.web.errors import RequestError
from quillprint.web.inputs.uploads import get_suffix
from quillprint.web.job_pages import InputField, JobOutput, JobRequest
from quillprint.web.runs import preload_libraries

MAX_DRAFT_CHARACTERS = 120_000  # the editor scores the whole text after every keystroke
EDITS_FILE, TEXT_FILE = "edits.json", "draft.txt"
MODEL_VARIABLE, SERVER_VARIABLE = "QUILLPRINT_EDITOR_MODEL", "QUILLPRINT_EDITOR_SERVER"
DRAFT_FIELD = InputField(
    "draft", "Your draft", "In English. A Word or Markdown file keeps its formatting.", "document"
)
STRENGTH_HINT = "A stronger setting also suggests edits that help less or read less naturally."

# The editor displays what these notices say is hidden, and has a button for the language model.
_OMITTED_NOTICES = ("safe_edits_only", "hidden_markdown_kept", "link_targets_kept")


@dataclass(frozen=True)
class PageWording:
    """The words of one job's editor. ``person`` is who is ranked; ``legend`` is by CSS class."""

    title: str
    caution: str
    person: str
    sentences_title: str
    legend: Mapping[str, str] = field(default_factory=dict)
    download_note: str = ""
    unscored_note: str = ""


@dataclass(frozen=True)
class Assessment:
    """What the page says about the present text.

    Attributes:
        summary: The report's summary of ``ranks``.
        needs_rewording: Whether any of ``ranks`` still falls short of the job's aim.
        highlights: The span, kind and explanation of each marked passage.
        markers_html: The sections under the draft.
    """

    ranks: tuple[AuthorRank, ...]
    summary: str
    needs_rewording: bool
    highlights: Sequence[tuple[Span, str, str]] = ()
    markers_html: str = ""


class EditorSession(ABC):
    """The server's side of the editor. Creating it finds the first suggestions, by rules alone.

    Attributes:
        file: The draft's file, which is written from an edited tree.
        saved_tree: The tree that was scored last, from which a reloaded page continues.
        result: The job's result for the original text, with every suggestion applied.
        output_name: The name of the downloaded draft.
    """

    output_stem: ClassVar[str]
    keep_metadata: ClassVar[bool] = False
    goal: StyleGoal
    wording: PageWording
    has_model, install_command = has_neural(), INSTALL_COMMAND

    def __init__(self, request: JobRequest) -> None:
        upload, self.request = request.corpora["draft"], request
        (document,) = upload.corpus.documents
        _check_length(document.text)
        preload_libraries("spacy")
        # A table's single row is not a file of its own, so it is downloaded as plain text.
        file = upload.file if upload.file and upload.file.name == document.id else None
        with using_encoding(upload.encoding):
            self._documents = DocumentCollection(
                upload.corpus, file.data if file else None, keep_metadata=self.keep_metadata
            )
        self._documents.notices = _filter_notices(self._documents.notices)
        self.file = self._documents.writers[0].read_tree()
        self.saved_tree: Node | None = None
        suffix = get_suffix(file.name) if file and self.file.format != "text" else ".txt"
        self.output_name = f"{self.output_stem}{suffix}"
        self._original = self.project_tree(self.file.tree)
        self._style_arguments = self._fit_style([*self._documents.drafts, self._original.draft])
        self.result = self._call_job(self._original.draft, self.file.tree, neural=False)

    @abstractmethod
    def _fit_style(self, drafts: Sequence[Draft]) -> dict[str, Any]:
        """Set ``goal``, and return the job's arguments that pass it the fitted style."""

    @abstractmethod
    def assess_text(
        self, text: str, tree: Node, sentences: tuple[MarkedSentence, ...]
    ) -> Assessment:
        """Score ``text``, which is that of ``tree`` and has these marked ``sentences``."""

    def constrain_draft(self, draft: Draft) -> Draft:
        """Return ``draft`` with any further spans that the job would protect."""
        return draft

    @property
    def rewrite(self) -> Any:
        return self.result.results[0]

    def project_tree(self, tree: Node) -> TreeText:
        text = TreeText(self._documents.drafts[0].id, tree)
        _check_length(text.draft.text)
        return text

    def build_output(self, **arguments: Any) -> JobOutput:
        """Return the page's output. Its command replays the edits, so it takes no search setting.

        Edits of a text cannot express changes of markup, so a formatted draft is replayed as text.
        """
        arguments |= {"strength": None, "keep": None, "replay": EDITS_FILE}
        arguments |= {} if self.file.format == "text" else {"draft": TEXT_FILE}
        return self.request.build_output(
            self.result,
            context={"editor": self},
            output=f"{self.output_stem}.txt",
            **arguments,
        )

    def serialize_state(self) -> dict[str, Any]:
        """Return the data from which ``static/editor/main.js`` starts."""
        encoder = SuggestionEncoder(self._original)
        return {
            "format": self.file.format,
            "original": self.file.tree.to_dict(),
            "saved": self.saved_tree and self.saved_tree.to_dict(),
            "suggestions": encoder.encode_edits(self.rewrite.edits, with_indices=True),
        }

    def replay_edits(self, edits: tuple[Edit, ...], tree: Node) -> Any:
        """Return the job's result for ``edits``, which turn the original into ``tree``."""
        replay = replace(self.result, results=(replace(self.rewrite, edits=edits),))
        return self._call_job(self._original.draft, tree, replay=replay, keep=())

    def _call_job(self, draft: Draft, tree: Node, **arguments: Any) -> Any:
        documents = self._documents.replace_draft(draft, self.file.list_details(tree))
        result = self.request.call_job(draft=documents, **self._style_arguments, **arguments)
        return replace(result, notices=_filter_notices(result.notices))


def describe_draft(result: Any) -> str:
    """Describe a run in the list of runs. Its report would assume that every edit is accepted."""
    return f"A draft in the editor, which began: {result.results[0].original[:200]}"


def create_engine(settings: dict[str, Any], *, uses_model: bool) -> RewriteEngine:
    """Return an engine for the form's ``settings``. No request can name a model or a server."""
    if not uses_model:
        return RewriteEngine(RewriteOptions(**settings, neural=False))
    if settings.get("strength") == "light":  # which would mean rules alone
        settings = settings | {"strength": "normal"}
    model, server = (os.environ.get(name) or None for name in (MODEL_VARIABLE, SERVER_VARIABLE))
    return RewriteEngine(RewriteOptions(**settings, neural=True, paraphrase=model, server=server))


def _filter_notices(notices: Sequence[Notice]) -> tuple[Notice, ...]:
    return tuple(notice for notice in notices if notice.code not in _OMITTED_NOTICES)


def _check_length(text: str) -> None:
    if len(text) > MAX_DRAFT_CHARACTERS:
        raise RequestError(
            f"The editor takes up to {MAX_DRAFT_CHARACTERS:,} characters, which is about "
            f"{MAX_DRAFT_CHARACTERS // 6:,} words. Work on the draft in parts.",
            "draft",
        )
