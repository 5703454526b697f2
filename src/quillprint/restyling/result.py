"""The result of ``restyle``."""

from dataclasses import dataclass

from quillprint.attribution.author_ranks import AuthorRank, build_rank_columns
from quillprint.rewriting.results import EditedText, build_summary_row
from quillprint.runtime.results import Result
from quillprint.runtime.tables import Row


@dataclass(frozen=True, kw_only=True)
class RestyledText(EditedText):
    """One restyled document.

    Attributes:
        before: The author's rank for ``original``, by attributors that the search did not use.
        after: The same for ``text``.
    """

    before: tuple[AuthorRank, ...] = ()
    after: tuple[AuthorRank, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Restyling(Result):
    """The result of ``restyle``.

    Attributes:
        results: One ``RestyledText`` per document of the draft, in order.
        author: The name of the author whose style was adopted, if the source gives one.
    """

    results: tuple[RestyledText, ...]
    author: str | None

    def _build_main_row(self, record: RestyledText) -> Row:
        return build_summary_row(record, build_rank_columns(record.before, record.after))
