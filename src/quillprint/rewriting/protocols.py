"""The three kinds of component in a rewriting pipeline.

Each method takes a batch of documents, and one list of edits per document, because models and
n-gram counting are much faster on batches. No document's result depends on the others in its batch.
"""

from collections.abc import Iterable, Sequence
from typing import Protocol

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.edits import Proposal
from quillprint.runtime.arrays import Floats, Ints

type EditLists = Sequence[Sequence[Proposal]]


class EditScores(Protocol):
    """The gains of one document's edits under an objective, which change as edits are accepted."""

    def compute_gains(self) -> Floats:
        """Return how much each edit would improve the objective, given those accepted so far."""

    def compute_excess(self) -> float:
        """Return the document's loss above the target, given the edits accepted so far."""

    def accept_edit(self, index: int) -> None:
        """Treat the edit ``index`` as applied from now on."""

    def merge_edits(self, group_indices: Ints, group_count: int) -> EditScores:
        """Return new scores in which each group is one edit. A group index of -1 omits an edit."""


class StyleObjective(Protocol):
    """The direction of a rewrite: away from an author, or toward one."""

    def score_edits(
        self, documents: Sequence[ParsedDraft], edits: EditLists
    ) -> Iterable[EditScores]:
        """Return the scores of each document's edits."""

    def compute_losses(self, texts: Sequence[str]) -> Floats:
        """Return a loss per text: positive if it is closer to the avoided style than the target."""


class Rewriter(Protocol):
    """A source of edits, such as rules or a language model."""

    def propose_edits(
        self, documents: Sequence[ParsedDraft], objective: StyleObjective
    ) -> EditLists:
        """Return candidate edits for each document. They may overlap."""


class EditFilter(Protocol):
    """A test that edits must pass, such as entailment or fluency."""

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        """Return the edits that pass. A filter may update their ``fluency_cost``."""
