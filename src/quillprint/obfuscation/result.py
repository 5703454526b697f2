"""The result of ``obfuscate``."""

from dataclasses import dataclass

from quillprint.attribution.author_ranks import AuthorRank, build_rank_columns
from quillprint.obfuscation.style_markers import StyleMarker
from quillprint.obfuscation.subject import SubjectOverlap
from quillprint.rewriting.details import IdentifyingDetail
from quillprint.rewriting.results import EditedText, build_summary_row
from quillprint.runtime.results import Result
from quillprint.runtime.tables import Row


@dataclass(frozen=True, kw_only=True)
class Rewrite(EditedText):
    """One rewritten document and its report.

    Attributes:
        tells: The style markers of ``original``, highest weight first.
        tells_left: How often each of ``tells`` occurs in ``text``.
        remaining: The style markers of ``text``.
        details: The names and personal details in ``text`` and its file.
        before: The writer's rank for ``original``, by attributors that the search did not use.
        after: The same for ``text``.
        subject: The subject words that ``text`` shares with the writer's earlier texts.
    """

    tells: tuple[StyleMarker, ...] = ()
    tells_left: tuple[int, ...] = ()
    remaining: tuple[StyleMarker, ...] = ()
    details: tuple[IdentifyingDetail, ...] = ()
    before: tuple[AuthorRank, ...] = ()
    after: tuple[AuthorRank, ...] = ()
    subject: SubjectOverlap | None = None


@dataclass(frozen=True, kw_only=True)
class Obfuscation(Result):
    """``results`` has one ``Rewrite`` per document of the draft, in order."""

    results: tuple[Rewrite, ...]

    def _build_main_row(self, record: Rewrite) -> Row:
        return build_summary_row(record, build_rank_columns(record.before, record.after))
