"""The rules that turn a ranking and the outsider test into a verdict and its explanation."""

from functools import lru_cache
from string.templatelib import Template
from typing import Literal

import numpy as np

from quillprint.attribution.outsider_test import (
    MIN_CLOSED_SET_PROBABILITY,
    MIN_OPEN_SET_PROBABILITY,
    MIN_OTHER_WRITERS,
    MIN_WORDS_TO_ACCEPT,
    OutsiderOutcomes,
    RankingSignals,
)
from quillprint.attribution.predictions import CandidateSummary, Reliability, Verdict
from quillprint.runtime.arrays import Bools, Floats
from quillprint.runtime.messages import Message, OptionRef

type Reason = Literal[
    "too_short",
    "other_language",
    "accepted",
    "closed_set_match",
    "rejected",
    "tied",
    "untested",
    "close_runner_up",
    "topic_only",
    "atypical",
    "too_short_for_outsider_test",
    "isolated_leader",
    "outsider_possible",
]

OTHER_LANGUAGE_EXPLANATION = (
    "This text is not in the language of the known texts, so its style cannot be compared with "
    "theirs and the ranking means nothing. Known works in its language could settle it."
)

_MIN_WORDS = 4
_SPARSE_KNOWN_WORDS, _SPARSE_WORD_RATIO = 3000, 5
_MIN_ODDS = 1.02  # below this, the top two candidates are tied
# Skill is accuracy, rescaled so that chance is 0 and perfection is 1.
_MIN_SKILL, _USEFUL_SKILL = 0.3, 0.5
_VERDICTS: dict[Reason, Verdict] = {
    "too_short": "too_short",
    "accepted": "attributed",
    "closed_set_match": "attributed",
    "rejected": "none_of_these",
}


def compute_min_words(reliability: tuple[Reliability, ...], author_count: int) -> int:
    """Return the text length below which validation accuracy was little better than chance."""
    skills = [(item.accuracy * author_count - 1) / (author_count - 1) for item in reliability]
    if max(skills) < _USEFUL_SKILL or skills[0] >= _MIN_SKILL:
        return _MIN_WORDS
    index = next(index for index, skill in enumerate(skills) if skill >= _MIN_SKILL)
    return reliability[index].words * 3 // 4


def find_reasons(
    signals: RankingSignals,
    runner_up_probabilities: Floats,
    outcomes: OutsiderOutcomes,
    is_foreign: Bools,
    min_words: int,
    *,
    closed_set: bool,
) -> list[Reason]:
    """Return the first reason that applies to each text, given the outsider test's outcome."""
    is_match, is_accepted = signals.is_closed_set_match, outcomes.is_accepted
    min_probability = MIN_CLOSED_SET_PROBABILITY if closed_set else MIN_OPEN_SET_PROBABILITY
    conditions: dict[Reason, Bools] = {
        "too_short": signals.word_counts < min_words,
        "other_language": is_foreign,
        "closed_set_match": (is_match | is_accepted) & closed_set,
        "accepted": is_accepted,
        "rejected": outcomes.is_rejected & (not closed_set),
        "tied": signals.probabilities < _MIN_ODDS * runner_up_probabilities,
        "untested": signals.accuracies == 0,
        "close_runner_up": signals.probabilities < min_probability,
        "topic_only": ~signals.style_agrees,
        "atypical": signals.is_atypical,
        "too_short_for_outsider_test": signals.word_counts < MIN_WORDS_TO_ACCEPT,
        "isolated_leader": outcomes.lacks_peers,
    }
    return list(np.select([*conditions.values()], [*conditions], "outsider_possible").tolist())


def find_sparse_author(*top_two: CandidateSummary) -> str | None:
    """Return the one of ``top_two`` who has little known text, and far less than the other."""
    smaller, larger = sorted(top_two, key=lambda candidate: candidate.words)
    is_sparse = smaller.words < min(_SPARSE_KNOWN_WORDS, larger.words / _SPARSE_WORD_RATIO)
    return smaller.author if is_sparse else None


def get_verdict(reason: Reason) -> Verdict:
    return _VERDICTS.get(reason, "uncertain")


@lru_cache(maxsize=1024)
def explain_verdict(
    reason: Reason,
    leader: str,
    runner_up: str,
    min_words: int,
    model_name: str,
    sparse_author: str | None,
) -> Message:
    """Return the explanation. An uncertain one names the leader, and what would settle it.

    ``model_name`` is the outsider model that applied, which tells what the user can still add.
    ``sparse_author`` is the result of ``find_sparse_author``.
    """
    closest = f"The style is closest to {leader}'s"
    more_text = (
        f"There is too little known text by {sparse_author}, and more could settle it."
        if sparse_author
        else "A longer text, or more known works by both, could settle it."
    )
    closed_set = t"If one of the candidates must have written it, use {OptionRef('closed_set')}."
    outsider_remedy = {
        "ranking": t"train the model again, because this one was saved by an earlier version",
        "profiles": t"add more known works, or writers of this genre with {OptionRef('others')}",
        "others": t"add more known works, or give a longer text",
    }[model_name]
    others = (
        t"add {MIN_OTHER_WRITERS} or more writers of {leader}'s genre with {OptionRef('others')}"
    )
    if model_name == "ranking":
        others = t"train the model again, and {others}"
    explanations: dict[Reason, str | Template] = {
        "too_short": (
            f"The text is too short. These candidates cannot be told apart in under {min_words} "
            "words."
        ),
        "other_language": OTHER_LANGUAGE_EXPLANATION,
        "accepted": (
            f"The style matches {leader}'s much better than that of {runner_up}, the next "
            "candidate. Texts by writers who are not candidates seldom match this closely."
        ),
        "closed_set_match": (
            f"Given that one of the candidates wrote the text, the style matches {leader}'s much "
            f"better than that of {runner_up}, the next candidate."
        ),
        "rejected": (
            "The text differs from every candidate's known works much more than those works differ "
            "from each other. It may be by someone else, or in a genre that the known works lack."
        ),
        "tied": f"The style is about equally close to {leader}'s and {runner_up}'s. {more_text}",
        "untested": (
            f"{closest}, but there are too few known texts to measure the method's accuracy. "
            "More known works by each candidate could settle it."
        ),
        "close_runner_up": f"{closest}, but {runner_up} is not ruled out. {more_text}",
        "topic_only": (
            f"The vocabulary is closest to {leader}'s, but the function words and punctuation "
            "favour another candidate, so the match may come from the subject. Known works on "
            "other subjects could settle it."
        ),
        "atypical": (
            f"{closest}, but the text's function words and punctuation are unusual for that "
            "writer. Known works of the same genre and period as this text could settle it."
        ),
        "too_short_for_outsider_test": (
            t"{closest}, but it takes at least {MIN_WORDS_TO_ACCEPT} words to rule out a writer "
            t"who is not a candidate. {closed_set}"
        ),
        "isolated_leader": (
            t"{closest}, but no other candidate writes in a similar genre, so any writer of that "
            t"genre could match as well. {closed_set} Otherwise, {others}."
        ),
        "outsider_possible": (
            t"{closest}, but a writer who is not a candidate could match this well too. "
            t"{closed_set} Otherwise, {outsider_remedy}."
        ),
    }
    return Message(explanations[reason])
