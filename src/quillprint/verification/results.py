"""The results of ``verify``, and their explanations."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from quillprint.corpus.documents import Document
from quillprint.runtime.arrays import Floats
from quillprint.runtime.messages import Message, OptionRef
from quillprint.runtime.results import Result
from quillprint.verification.calibration_pairs import CalibrationPairs
from quillprint.verification.likelihood_ratios import LikelihoodRatioCalibrator

MIN_QUESTIONED_WORDS, MIN_KNOWN_WORDS = 100, 300
OTHER_LANGUAGE_EXPLANATION = (
    "The likelihood ratio is withheld, because this text is not in the language of the known "
    "texts. Give known texts and other writers in its language."
)

# The verbal scale of the European Network of Forensic Science Institutes, by minimum log10 ratio.
_SUPPORT_LEVELS = ((2, "moderately strong"), (1, "moderate"), (0.3, "weak"))
_QUANTILE_COUNT = 101


@dataclass(frozen=True)
class Passage:
    """Characters ``start:end`` of a questioned text. ``weight`` is its z-score within the text."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class CalibrationSummary:
    """The calibration pairs for questioned texts of about ``words`` words.

    ``same`` and ``different`` are the percentiles of the log10 ratios of the ``same_tests``
    same-author and the ``different_tests`` different-author pairs. No log10 ratio exceeds
    ``bound``. With ``same_works``, the same-author pairs are parts of single works.
    """

    words: int
    same_tests: int
    different_tests: int
    same: tuple[float, ...] = field(repr=False)
    different: tuple[float, ...] = field(repr=False)
    bound: float
    same_works: bool


@dataclass(frozen=True)
class Comparison:
    """The result for one questioned text. ``trial`` is an index into ``Verification.trials``.

    ``suitability`` is the factor, from 0 to 1, by which ``log10_lr`` was multiplied because the
    other writers are of another genre. ``repeats`` is a known text that holds much of this one.
    """

    id: str
    log10_lr: float
    verdict: Literal["same", "different", "uncertain", "too_short"]
    explanation: str
    words: int
    score: float | None = None
    trial: int | None = None
    passages: tuple[Passage, ...] = ()
    text: str = field(default="", repr=False)
    suitability: float | None = None
    repeats: str | None = None

    @property
    def is_withheld(self) -> bool:
        """Whether no ratio is given. ``log10_lr`` is then 0."""
        return self.log10_lr == 0


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """One of ``results`` per questioned text, in order, and one of ``trials`` per length bin."""

    results: tuple[Comparison, ...]
    trials: tuple[CalibrationSummary, ...]
    author: str | None
    known_words: int
    other_writers: int
    other_works: int


def create_too_short_comparison(document: Document, words: int, known_words: int) -> Comparison:
    """Return the result for a text of ``words`` words that has not been scored."""
    explanation = (
        f"There is too little text. Verification needs {MIN_QUESTIONED_WORDS} questioned words and "
        f"{MIN_KNOWN_WORDS} known words, and there are {words:,} questioned and {known_words:,} "
        "known."
    )
    return Comparison(document.id, 0.0, "too_short", explanation, words, text=document.text)


def explain_ratio(log10_lr: float, suitability: float) -> str:
    """Return the likelihood ratio in words, and the remedy if it is reduced or withheld."""
    if suitability == 1:
        return _describe_ratio(log10_lr)
    finding = (
        f"{_describe_ratio(log10_lr)} The ratio was moved toward 1, because the other writers' "
        "texts only partly match this text and the known ones in genre."
        if suitability
        else "The likelihood ratio is withheld, because the other writers' texts differ in genre, "
        "period or language from this text and the known ones. Compared with such texts, any two "
        "texts of one genre look alike, whoever wrote them."
    )
    return Message(t"{finding} Give other writers of the same genre with {OptionRef('others')}.")


def _describe_ratio(log10_lr: float) -> str:
    if log10_lr == 0:
        return (
            "The likelihood ratio is withheld, because in tests on the given texts the method "
            "could not tell the writers apart. Give more texts by each writer."
        )
    level = next((name for minimum, name in _SUPPORT_LEVELS if abs(log10_lr) >= minimum), None)
    if level is None:
        return (
            "This style is about as likely if the known writer wrote the text as if another "
            "writer did, so it supports neither."
        )
    hypotheses = ("the known writer", "another writer")
    favoured, alternative = hypotheses if log10_lr > 0 else hypotheses[::-1]
    ratio = float(f"{10 ** abs(log10_lr):.2g}")
    return (
        f"This style is about {ratio:.0f} times as likely if {favoured} wrote the text as if "
        f"{alternative} did. That is {level} support for {favoured}"
        + ("." if abs(log10_lr) >= 1 else ", and a verdict needs a ratio of 10 or more.")
    )


def summarize_calibration(
    pairs: CalibrationPairs, calibrator: LikelihoodRatioCalibrator
) -> CalibrationSummary:
    """Return the counts and percentiles from which a Tippett plot is drawn."""

    def compute_percentiles(scores: Floats) -> tuple[float, ...]:
        if len(scores):
            scores = np.quantile(scores, np.linspace(0, 1, _QUANTILE_COUNT), method="nearest")
        return tuple(calibrator.to_log10_ratios(scores).round(3).tolist())

    return CalibrationSummary(
        pairs.chunk_words * pairs.questioned_chunk_count,
        len(calibrator.same_author_scores),
        len(calibrator.different_author_scores),
        compute_percentiles(calibrator.same_author_scores),
        compute_percentiles(calibrator.different_author_scores),
        round(calibrator.bound, 3),
        pairs.within_works,
    )
