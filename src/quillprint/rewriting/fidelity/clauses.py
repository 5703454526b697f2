"""Checks on the clauses of two parses: tense, who does what to whom, and what is negated."""

import re
from collections.abc import Iterator, Sequence

from quillprint.features.porter import stem_word
from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.rules.inflection import get_base_form
from quillprint.rewriting.rules.syntax import FINITE_TAGS, Sentence, Word

_PERSONS = {
    form: forms[0]
    for forms in map(str.split, ("i me my", "we us our", "you your", "he him his", "she her"))
    for form in forms
}
_HEDGES = make_word_set("may might could perhaps maybe possibly probably apparently")
_DERIVED_WORD = re.compile(r"\w{6,}(?:[st]ion|ment|ness|ing)")  # often mistagged as a name
_AUXILIARY_VERBS = make_word_set("be have do")
_PERFECT_AUXILIARIES = make_word_set("have has 've 's")


def find_clause_changes(original: Sequence[Sentence], rewrite: Sequence[Sentence]) -> Iterator[str]:
    """Yield a reason for each difference between corresponding clauses."""
    if _loses_name(original, rewrite) or _loses_name(rewrite, original):
        yield "It changes a name."
    if _loses_tense(original, rewrite) or _loses_tense(rewrite, original):
        yield "It changes the tense."
    old_words, new_words = _index_unique_words(original), _index_unique_words(rewrite)
    shared_stems = old_words.keys() & new_words.keys()
    for stem in sorted(shared_stems):
        old, new = old_words[stem], new_words[stem]
        if {_get_tense(old), _get_tense(new)} == {"past", "present"}:
            yield "It changes the tense."
        if _exchanges_roles(old, new):
            yield "It changes who does what."
    for name, is_marked in (("a negation", _is_negated), ("a hedge", _is_hedged)):
        changes = {is_marked(old_words[stem]) - is_marked(new_words[stem]) for stem in shared_stems}
        if changes >= {-1, 1}:
            yield f"It moves {name} to another clause."
    old_counts, new_counts = _list_counted_nouns(original), _list_counted_nouns(rewrite)
    if len(old_counts - new_counts) > 1 and all(
        {pair[index] for pair in old_counts} == {pair[index] for pair in new_counts}
        for index in (0, 1)
    ):
        yield "It exchanges two numbers."


def get_stem(word: Word) -> str:
    """Return a key that the inflected forms of ``word`` share."""
    if word.lower in _PERSONS:
        return _PERSONS[word.lower]
    return stem_word(get_base_form(word.lower) if word.tag.startswith("VB") else word.lower)


def get_finite_verb(verb: Word) -> Word | None:
    """Return the word that carries the tense of ``verb``: its first auxiliary, or itself."""
    if verb.dep in ("aux", "auxpass"):
        return None
    first = verb.get_child("aux", "auxpass") or verb
    return first if first.tag in FINITE_TAGS else None


def _get_tense(verb: Word) -> str | None:
    """Return "past", "present", "either" for a modal or a present perfect, or None."""
    if not (finite := get_finite_verb(verb)):
        return None
    if finite.tag == "MD" or (finite is not verb and finite.lower in _PERFECT_AUXILIARIES):
        return "either"
    if finite.lower in ("put", "set", "let", "cut", "hit", "read", "cost", "hurt", "spread"):
        return "either"
    return "past" if finite.tag == "VBD" else "present"


def _loses_tense(source: Sequence[Sentence], target: Sequence[Sentence]) -> bool:
    """Return whether no verb of ``target`` has the tense of a main or adverbial clause."""
    source_words = [word for sentence in source for word in sentence.words]
    spellings = {word.lower for word in source_words}
    tenses = {
        tense
        for sentence in target
        for word in sentence.words
        if (tense := _get_tense(word))
        # An auxiliary that both texts have replaces no tense.
        and (tense != "either" or (get_finite_verb(word) or word).lower not in spellings)
    }
    clauses = (word for word in source_words if word.dep in ("ROOT", "advcl"))
    missing = set(map(_get_tense, clauses)) - {None, "either", *tenses}
    return (
        bool(missing and tenses)
        and "either" not in tenses
        and _has_more_verbs(target, source, tenses)
    )


def _has_more_verbs(
    target: Sequence[Sentence], source: Sequence[Sentence], tenses: set[str]
) -> bool:
    """Return whether ``target`` has more verbs in ``tenses``. If not, a clause became a phrase."""
    target_count, source_count = (
        sum(_get_tense(word) in tenses for sentence in text for word in sentence.words)
        for text in (target, source)
    )
    return target_count > source_count


def _loses_name(source: Sequence[Sentence], target: Sequence[Sentence]) -> bool:
    """Return whether ``target`` lacks a name that opens a sentence of ``source``."""
    spellings = set(re.findall(r"\w+", target[0].text.lower()))
    first_words = (sentence.words[0] for sentence in source)
    return any(
        word.tag == "NNP" and word.lower.isalpha() and word.lower not in spellings
        for word in first_words
        if not _DERIVED_WORD.fullmatch(word.lower)
    )


def _index_unique_words(sentences: Sequence[Sentence]) -> dict[str, Word]:
    """Map each stem that exactly one verb or adjective has to that word."""
    words: dict[str, list[Word]] = {}
    for word in (word for sentence in sentences for word in sentence.words):
        if word.tag.startswith(("VB", "JJ")) and get_base_form(word.lower) not in _AUXILIARY_VERBS:
            words.setdefault(get_stem(word), []).append(word)
    return {stem: group[0] for stem, group in words.items() if len(group) == 1}


def _get_roles(word: Word) -> tuple[Word, Word]:
    """Return the agent and the patient of a verb, or the two sides of a comparison."""
    if word.tag.startswith("JJ"):
        return word.head.get_child("nsubj"), word.get_child("prep").get_child("pobj")
    if subject := word.get_child("nsubjpass"):
        return word.get_child("agent").get_child("pobj"), subject
    return word.get_child("nsubj"), word.get_child("dative") or word.get_child("dobj")


def _exchanges_roles(old: Word, new: Word) -> bool:
    old_roles, new_roles = _get_roles(old), _get_roles(new)
    (old_agent, old_patient), (new_agent, new_patient) = (
        map(get_stem, roles) for roles in (old_roles, new_roles)
    )
    if not old_agent or not new_agent or old_agent == new_agent:
        return False
    if old_agent == new_patient and new_agent == old_patient:
        return True
    agents = old_roles[0], new_roles[0]
    if any(agent.get_child("conj", "appos") for agent in agents):
        return False
    # A pronoun can stand for a name, so only two pronouns or two names conflict.
    return all(agent.lower in _PERSONS for agent in agents) or all(
        agent.tag == "NNP" for agent in agents
    )


def _is_negated(word: Word) -> bool:
    return bool(word.get_child("neg") or (word.dep == "acomp" and word.head.get_child("neg")))


def _is_hedged(word: Word) -> bool:
    return word.head.lower.startswith(("seem", "appear")) or any(
        child.lower in _HEDGES for child in word.children
    )


def _list_counted_nouns(sentences: Sequence[Sentence]) -> set[tuple[str, str]]:
    words = (word for sentence in sentences for word in sentence.words)
    return {(word.lower, get_stem(word.head)) for word in words if word.dep == "nummod"}
