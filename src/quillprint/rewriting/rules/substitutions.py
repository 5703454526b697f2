"""Word and phrase substitutions from the lexicon, adapted to their context."""

import re
from collections.abc import Hashable, Iterator
from functools import cache

from quillprint.features.background import compute_surprisal
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.conditions import Match
from quillprint.rewriting.rules.inflection import inflect_verb, select_article
from quillprint.rewriting.rules.lexicon import Rule, load_rules, load_word_class
from quillprint.rewriting.rules.syntax import SUBJECT_RELATIONS, Sentence, Word, capitalize_first

_COMMON_SURPRISAL, _RARE_SURPRISAL = 5.5, 8.5  # surprisal in nats
_DEGREE_ADVERBS = ("more", "most", "less", "least")
_HAVE_FORMS = ("have", "has", "had", "having", "'ve")
_INFLECTABLE_COMPARATIVE = re.compile(r"[^aeiouy]*[aeiouy]+[^aeiouy]*(e|le|y|ow)?")
# On average the original word fits its context better than an equally frequent substitute.
_BASE_FLUENCY_COST, _COST_PER_SURPRISAL = 1.5, 0.6


def propose_substitutions(sentence: Sentence) -> Iterator[Proposal]:
    rules = load_rules()
    for first in sentence.words:
        sequence: tuple[str, ...] = (first.lower,)
        last = first
        while sequence in _get_rule_prefixes():
            for rule in rules.get(sequence, ()):
                yield from _apply_rule(rule, sentence, sentence.words[first.index : last.index + 1])
            last = last.after
            sequence += (last.lower,)


@cache
def _get_rule_prefixes() -> frozenset[tuple[str, ...]]:
    return frozenset(
        sequence[:size] for sequence in load_rules() for size in range(1, len(sequence) + 1)
    )


def _apply_rule(rule: Rule, sentence: Sentence, words: list[Word]) -> Iterator[Proposal]:
    first, last = words[0], words[-1]
    old = sentence.get_text(first, last)
    # "Row upon row" and "very, very" are fixed expressions.
    if first.before.lower == last.after.lower != "," or first.lower in (
        first.before.before.lower,
        last.after.after.lower,
    ):
        return
    if not (old[1:] if first.index == 0 else old).islower() and old != "A":
        return
    phrase_head = next((word for word in words if word.head not in words), first)
    head_word = {"verb": first, "noun": last}.get(rule.part_of_speech, phrase_head)
    match = Match(sentence, first, last, head_word)
    replacements = _get_replacements(rule, head_word)
    if not replacements or not sentence.is_standalone(first, last):
        return
    is_context_dependent = rule.is_context_dependent
    if not rule.accepts_match(match):
        is_strict = (
            rule.part_of_speech == "any"
            or len(words) > 1
            or head_word.lower in _get_ambiguous_forms()
        )
        if is_strict or not rule.accepts_match(match, ignore_collocations=True):
            return
        is_context_dependent, replacements = True, [new for new in replacements if " " not in new]
    for new in replacements:
        if _causes_repetition(new, sentence, words) or _breaks_degree_phrase(
            new, first, rule.part_of_speech
        ):
            continue
        fluency_cost = _BASE_FLUENCY_COST + _COST_PER_SURPRISAL * (
            compute_surprisal(new) - compute_surprisal(old)
        )
        start, replacement = _adapt_to_context(sentence, first, new)
        # Two edits must not bring the same word into one sentence.
        exclusion_keys: list[Hashable] = (
            [(sentence.start, new.split()[0][:5])]
            if compute_surprisal(new) > _COMMON_SURPRISAL
            else []
        )
        exclusion_keys += [sentence.start] if rule.kind == "connective" and first.index == 0 else []
        yield Proposal(
            start,
            last.end,
            replacement,
            rule.kind,
            fluency_cost=fluency_cost,
            is_context_dependent=is_context_dependent,
            exclusion_keys=(*exclusion_keys,),
        )


@cache
def _get_ambiguous_forms() -> frozenset[str]:
    return frozenset(
        form for word in load_word_class("AMBIGUOUS") for form in inflect_verb(word).values()
    )


def _get_replacements(rule: Rule, head_word: Word) -> list[str]:
    """Return the replacements, inflected like ``head_word``.

    If the parse does not confirm its tag, only forms that suit every possible tag are returned.
    """
    if rule.part_of_speech == "any":
        return rule.replacements[""]
    replacements = rule.replacements.get(head_word.tag, [])
    if rule.part_of_speech != "verb" or not replacements:
        return replacements
    auxiliaries = [child for child in head_word.children if child.dep in ("aux", "auxpass")]
    auxiliary = auxiliaries[-1].lower if auxiliaries else ""
    if head_word.tag == "VBN":
        is_tag_certain = bool(head_word.get_child("auxpass")) or auxiliary in _HAVE_FORMS
    elif head_word.tag == "VBD":
        is_tag_certain = (
            not auxiliary
            and head_word.dep != "conj"
            and bool(head_word.get_child(*SUBJECT_RELATIONS))
        )
    else:
        is_tag_certain = "VBD" not in rule.replacements or (
            head_word.tag == "VB" and bool(auxiliary)
        )
    return (
        replacements
        if is_tag_certain
        else [
            new for new in replacements if all(new in forms for forms in rule.replacements.values())
        ]
    )


def _causes_repetition(new: str, sentence: Sentence, words: list[Word]) -> bool:
    """Return whether the sentence already has ``new``, or deliberately repeats the old word."""
    old = words[0].lower
    if (
        len(words) == 1
        and compute_surprisal(old) > _RARE_SURPRISAL
        and sum(word.lower == old for word in sentence.words) > 1
    ):
        return True
    stems = {word[:5] for word in new.split() if compute_surprisal(word) > _COMMON_SURPRISAL}
    stems -= {word.lower[:5] for word in words}
    repeats_neighbour = (
        new.split()[0] == words[0].before.lower or new.split()[-1] == words[-1].after.lower
    )
    return repeats_neighbour or any(word.lower[:5] in stems for word in sentence.words)


def _breaks_degree_phrase(new: str, first: Word, part_of_speech: str) -> bool:
    """Return whether "more difficult" would become "more hard", or "so often" "so at times"."""
    if part_of_speech not in ("adjective", "adverb"):
        return False
    if first.before.lower in _DEGREE_ADVERBS and _INFLECTABLE_COMPARATIVE.fullmatch(new):
        return True
    return " " in new and bool(first.get_child("advmod", "npadvmod"))


def _adapt_to_context(sentence: Sentence, first: Word, new: str) -> tuple[int, str]:
    """Return the edit's start and replacement, with capitalization and article adjusted."""
    if first.text[0].isupper():
        return first.start, capitalize_first(new)
    article = first.before
    if article.lower not in ("a", "an") or article.lower == select_article(new):
        return first.start, new
    new_article = (
        capitalize_first(select_article(new)) if article.text[0] == "A" else select_article(new)
    )
    return article.start, new_article + sentence.get_gap_after(article) + new
