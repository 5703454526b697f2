"""The explanation of each verdict: its reason and, if it is undecided, what would settle it."""

from string.templatelib import Template

from quillprint.decomposition.screening.screener import MIN_CLEARED_WORDS, UncertaintyReason
from quillprint.runtime.messages import Message, OptionRef

ONE_HAND = "The style varies no more than it does in a typical document by one writer."
GIVEN_COUNT = (
    "The number of writers was given and not tested. Even one writer's text can be divided. "
    "Each confidence assumes that number of writers, so a high one is no evidence for it."
)
GIVEN_ONE = "The number of writers was given as 1, so no test for a second writer was run."
SEVERAL_HANDS = (
    "The hands differ as much as different writers usually do. Genre, editing and time also "
    "change a style, so this does not prove that several people wrote the document."
)


def explain_uncertainty(reason: UncertaintyReason, has_samples: bool = False) -> Message:
    """Return why one author is not a finding, and what would settle the question."""
    samples = (
        t"more samples by each likely writer, in the document's genre and on its subject"
        if has_samples
        else t"samples by each likely writer ({OptionRef('known')})"
    )
    return Message(_build_explanations(samples)[reason])


def _build_explanations(samples: Template) -> dict[UncertaintyReason, Template]:
    return {
        "unmeasured": t"The tests can rule out a second writer only in English text with sentence "
        t"ends. To settle it, give the number of writers ({OptionRef('authors')}) or {samples}.",
        "few_words": t"Ruling out a second writer takes {MIN_CLEARED_WORDS} words or more, in "
        t"several sentences. To settle it, give more of the text, or {samples}.",
        "insertion": t"The most unusual passage differs from the rest more than is typical in one "
        t"writer's document. A change of subject can cause that too. To settle it, give {samples}.",
        "two_parts": t"Two large parts of the text differ in style, though not enough to show two "
        t"writers. To see the best division, set {OptionRef('authors', 2)}. To settle it, give "
        t"{samples}.",
        "compilation": t"Distant passages share little wording, as in a collection of texts by one "
        t"writer or by several. To settle it, decompose each text alone, or give {samples}.",
        "low_similarity": t"No passage stands out, but the parts of the text share too little "
        t"wording to exclude a second writer with a similar style. To settle it, give {samples}.",
        "unlike_samples": t"The most unusual passage differs from the samples more than is typical "
        t"of their writer. A change of subject can cause that too. To settle it, add samples on "
        t"that subject, or samples by the other likely writer.",
        "no_division": t"The method assigned all of the text to one hand, although more were "
        t"requested. To test for a second writer, leave out {OptionRef('authors')}.",
    }
