"""The conditions that a lexicon rule can put on the words that it matches.

A condition is ``name:value|value``. It is true if the match has one of those values for ``name``
or, with the prefix ``!``, if it has none. ``^`` and ``$`` are the two ends of the sentence.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.rules.syntax import NEGATIONS, SUBJECT_RELATIONS, Sentence, Word

# Prepositions that a word may govern. Purely spatial and temporal ones can follow any word.
_GOVERNABLE_PREPOSITIONS = make_word_set(
    "to for with on upon about against toward towards from over between into as of at up out "
    "off down away back than among"
)
_CLAUSE_PUNCTUATION = frozenset(["", ",", ";", ":", ".", "!", "?", "—", "--", ")", "("])


class Match(NamedTuple):
    """The matched words ``first`` through ``last``, and their syntactic head."""

    sentence: Sentence
    first: Word
    last: Word
    head_word: Word


def get_verb_frame(match: Match) -> str:
    """Return the verb's subcategorization frame: the kind of complement that it has here."""
    verb, next_word = match.head_word, match.last.after
    deps = {child.dep for child in verb.children if child.index > match.last.index}
    is_passive = verb.get_child("auxpass") or (verb.tag == "VBN" and not verb.get_child("aux"))
    if deps & {"prt", "dative"}:
        return "other"
    if next_word.lower == "to" and next_word.tag == "TO":
        return "other" if is_passive else "to"
    if next_word.lower == "that" and next_word.dep == "mark":
        return "that"
    if next_word.lower in ("how", "why", "what", "whether", "where", "who"):
        return "wh"
    if deps & {"acomp", "oprd", "attr"}:
        return "other" if "dobj" in deps or is_passive else "adjective"
    if deps & {"xcomp", "ccomp"}:
        return _get_clausal_frame(verb, next_word, "dobj" in deps)
    if is_passive:
        return "other" if "dobj" in deps else "passive"
    if match.last.get_child("pobj") or "dobj" in deps:
        return "object"
    has_object_gap = verb.dep in ("relcl", "acl") or verb.get_child("dobj")
    return (
        "none"
        if not has_object_gap and next_word.tag not in ("DT", "PRP", "PRP$", "NN", "NNS")
        else "other"
    )


def _get_clausal_frame(verb: Word, next_word: Word, has_object: bool) -> str:
    complement = [child for child in verb.children if child.dep in ("xcomp", "ccomp")][-1]
    if complement is next_word and next_word.tag == "VBG":
        return "ing"
    if complement.get_child("aux").lower == "to" and (
        has_object or complement.get_child(*SUBJECT_RELATIONS)
    ):
        return "object-to"
    return "clause" if complement.is_clause and not has_object else "other"


def find_governed_prepositions(match: Match) -> set[str]:
    """Return the prepositions and particles that may be complements of ``match``."""
    head_word, next_word = match.head_word, match.last.after
    candidates = [
        next_word,
        *(child for child in head_word.children if child.index > match.last.index),
    ]
    if head_word.tag.startswith("VB"):
        # The parser often attaches a verb's complement to its object.
        direct_object = head_word.get_child("dobj")
        candidates += [child for child in direct_object.children if child.lower != "of"]
        candidates = [
            word
            for word in (*candidates, direct_object.get_subtree()[-1].after)
            if word.tag != "TO"
        ]
    elif next_word.lower == "that" and next_word.dep == "mark":
        return {"that"}
    return {word.lower for word in candidates} & _GOVERNABLE_PREPOSITIONS


def _get_base_forms(words: Iterable[Word]) -> set[str]:
    """Return the lower-case forms of ``words``, with and without a final s."""
    forms = {word.lower for word in words if word}
    return forms | {word.removesuffix("s") for word in forms}


def _find_object(match: Match) -> Word:
    object_word = match.last.get_child("pobj") or match.head_word.get_child(
        "dobj", "pobj", "nsubjpass"
    )
    return object_word or (
        match.head_word.head if match.head_word.dep in ("acl", "relcl") else object_word
    )


def _find_subject(word: Word) -> Word:
    while (
        word
        and not word.get_child(*SUBJECT_RELATIONS)
        and word.dep in ("conj", "xcomp", "acomp", "attr")
    ):
        word = word.head
    return word.get_child(*SUBJECT_RELATIONS)


def _find_modified_noun(match: Match) -> Word:
    """Return the noun that the matched adjective modifies or is predicated of."""
    word = match.head_word
    while word.dep == "conj":
        word = word.head
    return word.head if word.dep == "amod" else _find_subject(word)


def _get_states(match: Match) -> Iterable[str]:
    sentence, first, last, head_word = match
    clause = head_word if head_word.tag.startswith("VB") else head_word.head
    opens_clause = first.before.lower in ("", ";")
    states = {
        "opening": opens_clause,
        "set-off": first.before.lower in _CLAUSE_PUNCTUATION
        and last.after.lower in _CLAUSE_PUNCTUATION,
        "introducing": opens_clause and last.after.lower == ",",
        "closing": last.after.lower in _CLAUSE_PUNCTUATION,
        "negated": any(word.lower in NEGATIONS for word in sentence.words[: first.index]),
        "question": sentence.words[-1].lower == "?",
        "in-clause": clause.is_clause,
        "before-verb": last.after is head_word.head and head_word.head.tag.startswith("VB"),
        "after-verb": head_word.head.tag.startswith("VB") and head_word.head.index < first.index,
        "before-subject": _starts_subject(last.after),
        "paired": head_word.dep == "conj" or bool(head_word.get_child("conj")),
    }
    return (state for state, is_true in states.items() if is_true)


def _starts_subject(word: Word) -> bool:
    """Return whether ``word`` is the first of a finite verb's subject."""
    subject = word
    while subject.dep in ("det", "amod", "poss", "compound", "nummod"):
        subject = subject.head
    return (
        subject.dep in SUBJECT_RELATIONS
        and subject.head.is_clause
        and subject.get_subtree()[0] is word
    )


CONDITION_FUNCTIONS: dict[str, Callable[[Match], Iterable[str]]] = {
    "before": lambda match: [match.first.before.lower or "^"],
    "before2": lambda match: [match.first.before.before.lower or "^"],
    "after": lambda match: [match.last.after.lower or "$"],
    "after2": lambda match: [match.last.after.after.lower or "$"],
    "before-tag": lambda match: [match.first.before.tag],
    "after-tag": lambda match: [match.last.after.tag],
    "tag": lambda match: [match.head_word.tag],
    "last-tag": lambda match: [match.last.tag],
    "dep": lambda match: [match.head_word.dep],
    "head": lambda match: _get_base_forms([match.head_word.head]),
    "head-tag": lambda match: [match.head_word.head.tag],
    "head-dep": lambda match: [match.head_word.head.dep],
    "has": lambda match: [child.dep for child in match.head_word.children],
    "child": lambda match: [child.lower for child in match.head_word.children],
    "object": lambda match: _get_base_forms([_find_object(match)]),
    "object-tag": lambda match: [_find_object(match).tag],
    "subject": lambda match: _get_base_forms([_find_subject(match.head_word)]),
    "noun": lambda match: _get_base_forms([_find_modified_noun(match)]),
    "near": lambda match: _get_base_forms(match.sentence.words),
    "frame": lambda match: [get_verb_frame(match)],
    "is": _get_states,
}
