"""The records in an attribution result."""

from dataclasses import dataclass
from typing import Literal

from quillprint.attribution.evidence import FeatureContribution
from quillprint.scoring.calibration.length_bins import LengthBin

Verdict = Literal["attributed", "uncertain", "none_of_these", "too_short"]


@dataclass(frozen=True)
class CandidateSummary:
    """The numbers of known texts, works and words by one candidate."""

    author: str
    texts: int
    works: int
    words: int


@dataclass(frozen=True, slots=True)
class Candidate:
    """An author, and the probability that they wrote the text if one of the candidates did."""

    author: str
    probability: float


@dataclass(frozen=True, slots=True)
class Reliability:
    """The top-ranked author was ``right`` for that many of ``tested`` passages of about ``words``.

    With ``same_works``, other parts of the passages' works were in the training data.
    """

    words: int
    tested: int
    right: int
    same_works: bool
    summary: str

    @property
    def accuracy(self) -> float:
        return self.right / max(self.tested, 1)


@dataclass(frozen=True, slots=True)
class AttributionPrediction:
    """The result for one questioned text. ``repeats`` is a known text that contains much of it."""

    id: str
    verdict: Verdict
    author: str | None
    ranking: tuple[Candidate, ...]
    explanation: str
    words: int
    reliability: Reliability
    evidence: tuple[FeatureContribution, ...]
    repeats: str | None
    text: str


def describe_reliability(length_bin: LengthBin) -> Reliability:
    """Return the validation accuracy of ``length_bin``, with a sentence that states it."""
    word_count, uses_same_works = length_bin.median_word_count, length_bin.uses_same_works
    test_count, correct_count = length_bin.test_count, length_bin.correct_count
    source = "other parts of the same works" if uses_same_works else "held-out known works"
    max_percentage = 100 if correct_count == test_count else 99
    percentage = min(round(100 * correct_count / max(test_count, 1)), max_percentage)
    summary = (
        f"On passages of about {word_count:,} words from {source}, the first-ranked author was "
        f"correct in {correct_count:,} of {test_count:,} tests ({percentage}%)."
        if test_count
        else "The method was not tested, because no known text could be held out. Each author "
        "has too little text for this number of authors: give more text each, or fewer authors."
    )
    return Reliability(word_count, test_count, correct_count, uses_same_works, summary)
