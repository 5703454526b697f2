"""The parts of a result that every rewriting job has."""

from dataclasses import dataclass

from quillprint.rewriting.edits import Edit
from quillprint.runtime.results import Result
from quillprint.runtime.tables import Row, flatten_record


@dataclass(frozen=True)
class MarkedSentence:
    """A sentence, or a few short ones, that the user should consider rewording.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        text: The sentence.
        score: Its distance from the requested style, as a log-likelihood ratio of its n-grams.
            A typical sentence of that style scores 0.
        alternatives: Replacements for the whole of ``text``, best first.
        reason: Why the language model's rewrites were rejected, if all of them were.
    """

    start: int
    end: int
    text: str
    score: float
    alternatives: tuple[str, ...] = ()
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class EditedText:
    """One document before and after its edits.

    Attributes:
        id: The document's identifier.
        original: The text before the edits.
        text: The result of applying ``edits`` to ``original``.
        edits: The edits, in order.
        sentences: The sentences of ``text`` that are furthest from the requested style.
        unrewritten: The sentences of ``text`` for which the language model had no faithful rewrite.
    """

    id: str
    original: str
    text: str
    edits: tuple[Edit, ...]
    sentences: tuple[MarkedSentence, ...] = ()
    unrewritten: tuple[MarkedSentence, ...] = ()


def build_summary_row(text: EditedText, rank_columns: Row) -> Row:
    """Return ``text`` as a row, with its edit count and ``rank_columns`` after its id."""
    return {"id": text.id, "edit_count": len(text.edits)} | rank_columns | flatten_record(text)


@dataclass(frozen=True, kw_only=True)
class PartialRewrite(Result):
    """The edits that an interrupted job had finished. ``replay`` accepts it."""

    results: tuple[EditedText, ...]


class RewriteInterrupt(KeyboardInterrupt):
    """Ctrl+C stopped a job after the language model had finished the sentences in ``result``."""

    def __init__(self, result: PartialRewrite) -> None:
        super().__init__()
        self.result = result
