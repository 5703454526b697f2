"""The result of ``decompose``. Offsets count code points in ``Decomposition.text``."""

from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean
from typing import Literal

from quillprint.runtime.results import Result

Verdict = Literal["one_hand", "several_hands", "uncertain", "too_short"]
OUTLIER_CAUTION = "Every document has a most unusual passage, so this is no evidence by itself."


@dataclass(frozen=True)
class Unit:
    """A sentence, line or paragraph.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        author: The index of its cluster, or None if it is set aside.
        confidence: The probability that ``author`` is right.
        set_aside: The kind of non-prose block that it is in, if any.
    """

    start: int
    end: int
    author: int | None
    confidence: float
    set_aside: str | None = None


@dataclass(frozen=True)
class AuthorCluster:
    """The units that are assigned to one author. The docs and reports call it a *hand*.

    Attributes:
        author: Its index. Clusters are numbered in order of first appearance.
        name: The known author to whom it is attributed, if any.
        resembles: Else a known author whose samples are similar, as another author's might be too.
        units: The number of its units.
        words: The number of its words.
        habits: The style markers that are more frequent in it than in the other clusters.
    """

    author: int
    name: str | None
    resembles: str | None
    units: int
    words: int
    habits: tuple[str, ...]

    @property
    def label(self) -> str:
        """The name to show to users."""
        suffix = f" (resembles {self.resembles})" if self.resembles else ""
        return self.name or f"Hand {self.author + 1}{suffix}"


@dataclass(frozen=True, slots=True)
class ChangePoint:
    """A position at which the style changes. The docs call it a *seam*.

    Attributes:
        offset: The offset of the first character after the change.
        unit: The index of the unit that starts there.
        before: The index of the cluster before the change.
        after: The index of the cluster after it.
        confidence: The probability that the two sides have different authors.
        reasons: Differences between the two sides that a reader can check.
    """

    offset: int
    unit: int
    before: int
    after: int
    confidence: float
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Outlier:
    """A passage that differs in style from the rest of the document, or from the samples.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        score: How unusual it is. This ranks the passages, and is not a probability.
        reasons: Differences that a reader can check.
    """

    start: int
    end: int
    score: float
    reasons: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Decomposition(Result):
    """A document's units, clustered by author.

    Attributes:
        verdict: "one_hand" only if the tests could have detected a second author and detected none.
            Otherwise a single cluster is "uncertain", or "too_short".
        explanation: The reason for the verdict and, if it is undecided, what would settle it.
        authors: The number of clusters.
        text: The text of the document.
        units: The sentences, lines or paragraphs, in order.
        hands: The clusters.
        seams: The change points, in order.
        false_split_rate: The measured fraction of one-author documents of about this length that
            get several clusters. None if ``authors`` was given, or no measurement applies.
        miss_rate: Likewise the fraction of documents with a second author that get "one_hand".
        outliers: The most unusual passages, in descending order of score.
        differs_from: The only known author, if the whole document differs from their samples.
    """

    main_table = "units"

    verdict: Verdict
    explanation: str
    authors: int
    text: str = field(repr=False)
    units: tuple[Unit, ...] = field(repr=False)
    hands: tuple[AuthorCluster, ...]
    seams: tuple[ChangePoint, ...] = field(repr=False)
    false_split_rate: float | None
    miss_rate: float | None
    outliers: tuple[Outlier, ...] = field(repr=False)
    differs_from: str | None

    @property
    def has_highlights(self) -> bool:
        """Whether there is a change point or an outlier to show in a coloured copy."""
        return bool(self.seams or self.outliers)

    def merge_units(self) -> list[Unit]:
        """Return the runs of units with one cluster or block kind, with their mean confidence."""
        runs = []
        for (author, kind), group in groupby(self.units, lambda u: (u.author, u.set_aside)):
            units = list(group)
            confidence = fmean(unit.confidence for unit in units)
            runs.append(Unit(units[0].start, units[-1].end, author, confidence, kind))
        return runs

    def get_text(self, author: int | None) -> str:
        """Return the runs of one cluster, separated by blank lines.

        Args:
            author: The index of the cluster, or None for the text that is set aside.
        """
        runs = (run for run in self.merge_units() if run.author == author)
        return "\n\n".join(self.text[run.start : run.end] for run in runs)
