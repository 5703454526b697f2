"""The conditions that limit a verdict. Reports show them beside it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quillprint.runtime.results import Result

DETAILS_HINT = (
    "For the explanation of each verdict, write the HTML report or give at most three texts."
)
# The notices that bear on every verdict of a result, with their labels.
_NOTICE_LABELS = {
    "single_work_authors": "only one work by a candidate",
    "others_unsuitable": "other writers not used",
    "others_partly_unsuitable": "other writers partly used",
    "others_unlabelled": "each other text counted as a writer",
    "few_other_writers": "few other writers",
    "calibrated_within_works": "tested within single works",
}


class Qualification(NamedTuple):
    """A ``label`` for a headline or a table's cell, and the ``sentence`` that explains it."""

    label: str
    sentence: str


def list_notice_qualifications(result: Result) -> list[Qualification]:
    """Return the notices of ``result`` that qualify all its verdicts."""
    return [
        Qualification(_NOTICE_LABELS[notice.code], notice)
        for notice in result.notices
        if notice.code in _NOTICE_LABELS
    ]


def list_copy_qualifications(original_id: str | None) -> list[Qualification]:
    """Return the qualification of a text that repeats the known text ``original_id``, if any."""
    if original_id is None:
        return []
    sentence = (
        f"Much or all of this text is also in the known text {original_id}, so a match is no "
        "evidence of authorship. Remove that known text and run the comparison again."
    )
    return [Qualification("copy of a known text", sentence)]


def append_labels(text: str, qualifications: Sequence[Qualification]) -> str:
    """Return ``text``, followed by the labels of any ``qualifications`` in brackets."""
    labels = "; ".join(qualification.label for qualification in qualifications)
    return f"{text} [{labels}]" if labels else text


def summarize_copies(original_ids: Iterable[str | None]) -> str:
    """Return a sentence, with a leading space, on the texts that repeat a known one, if any do."""
    count = sum(original_id is not None for original_id in original_ids)
    subject = (
        "One is a copy of a known text" if count == 1 else f"{count:,} are copies of known texts"
    )
    return f" {subject}, for which a match is no evidence of authorship." if count else ""
