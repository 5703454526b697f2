"""Function words that the grammar makes optional or interchangeable."""

import re
from collections.abc import Iterator

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.inflection import inflect_verb
from quillprint.rewriting.rules.lexicon import load_word_class
from quillprint.rewriting.rules.syntax import (
    FINITE_TAGS,
    SUBJECT_PRONOUNS,
    SUBJECT_RELATIONS,
    Sentence,
    Word,
    capitalize_first,
)

_REPORTING_VERBS = (
    "think believe say know feel hope suppose realize realise find show mean claim suggest argue "
    "assume imagine admit notice decide discover learn agree insist fear suspect ensure prove "
    "understand remember conclude perceive fancy confess declare recall expect doubt"
)
_THAT_CLAUSE_HEADS = frozenset(
    [form for verb in _REPORTING_VERBS.split() for form in inflect_verb(verb).values()]
) | make_word_set("saw sure certain clear convinced aware afraid glad confident")
_ARGUMENT_RELATIONS = ("nsubj", "dobj", "attr")
_OBJECT_PRONOUNS = ("me", "him", "us", "them")
_DISCOURSE_VERBS = ("mean", "say")
_BE_FORMS = make_word_set("is are was were be been")
_ASPECTUAL_VERBS = make_word_set(
    "begin begins began start starts started continue continues continued"
)
_TELL_VERBS = frozenset(["tell", "tells", "told", "assured", "convinced"])
_INANIMATE_NOUN = re.compile(
    r".*(?:tion|sion|ment|ness|ity|ism|ance|ence|ure|ogy|ship|hood)s?|(?:idea|book|word|system"
    r"|event|problem|issue|method|process|factor|rule|law|program|tool|object|sound|light|house"
    r"|room|work|theme|image|value|skill|force|power|feeling|thought|effect|change|area|model"
    r"|film|novel|concept|question|product|project|plan|goal|scene|door|wall|road|cause|fear)s?"
)
# After "which", these verbs may have the whole preceding clause as their subject.
_CLAUSE_COMMENT_VERBS = make_word_set(
    "means meant makes made leads led results resulted causes caused explains surprised sucks"
)
_COMPLEMENT_TAKING_NOUNS = make_word_set(
    "fact idea way time day reason belief hope sense moment night"
)


def propose_optional_that(sentence: Sentence) -> Iterator[Proposal]:
    """Alternate "she said that he left" and "she said he left"."""
    for word in sentence.words:
        is_addressee = word.before.lower in _TELL_VERBS and word.lower in _OBJECT_PRONOUNS
        if (word.lower not in _THAT_CLAUSE_HEADS and not is_addressee) or word.tag.startswith("NN"):
            continue
        # "God knows he saw it" is an oath, and after "so" a "that" gives a result.
        if word.before.lower in ("god", "heaven", "lord") or sentence.has_any({"so", "such"}):
            continue
        has_that = word.after.lower == "that" and word.after.dep == "mark"
        first_word = word.after.after if has_that else word.after
        verb = _find_clause_verb(first_word)
        if not verb or verb.dep != "ccomp" or verb.head not in (word, word.head):
            continue
        if has_that and sum(other.lower == "that" for other in sentence.words[word.index :]) == 1:
            yield Proposal(word.start, word.after.end, word.text, "that", fluency_cost=0.7)
        elif not has_that and not verb.get_child("mark") and _introduces_report(word):
            yield Proposal(word.start, word.end, f"{word.text} that", "that", fluency_cost=0.5)


def _find_clause_verb(first_word: Word) -> Word | None:
    """Return the finite verb whose short subject starts at ``first_word``, if any."""
    subject = first_word.head if first_word.dep in ("det", "poss") else first_word
    is_simple = first_word.tag in ("PRP", "EX", "DT", "PRP$") and first_word.lower != "that"
    is_short = len(subject.get_subtree()) <= 4 and subject.get_subtree()[0] is first_word
    return (
        subject.head
        if is_simple and is_short and subject.dep in SUBJECT_RELATIONS and subject.head.is_clause
        else None
    )


def _introduces_report(word: Word) -> bool:
    """Return False for a parenthetical, as in "who I think he saw" or "as you know it is"."""
    verb = word if word.tag.startswith("VB") else word.head
    earlier_words = [other for other in verb.get_subtree() if other.index < word.index]
    is_parenthetical = any(
        other.tag.startswith("W") or other.lower in ("as", "than") for other in earlier_words
    )
    is_main_verb = (
        verb.dep in ("ROOT", "conj", "xcomp", "advcl") and word.lower not in _DISCOURSE_VERBS
    )
    return (
        is_main_verb and not is_parenthetical and not verb.get_child("dobj")
    ) or word.before.lower in _TELL_VERBS


def propose_relative_pronouns(sentence: Sentence) -> Iterator[Proposal]:
    """Alternate "which", "that" and no pronoun in a restrictive relative clause."""
    for word in sentence.words:
        noun, verb = word.before, word.head
        if word.lower not in ("which", "that", "whom") or noun.tag not in ("NN", "NNS"):
            continue
        if verb.dep != "relcl" or word.dep not in ("nsubj", "nsubjpass", "dobj"):
            continue
        later_words = {other.lower for other in sentence.words[word.index + 1 :]}
        if word.after.lower == "," or word.lower in later_words or not word.text.islower():
            continue
        is_subject = word.dep != "dobj" and (
            word.after.tag in FINITE_TAGS or word.after.tag == "RB"
        )
        if word.lower == "which" and _may_be_nonrestrictive(word):
            continue
        if word.lower == "which" and "that" not in (noun.before.lower, noun.before.before.lower):
            yield Proposal(word.start, word.end, "that", "relative", fluency_cost=-0.7)
        elif word.lower == "that" and is_subject and verb.head is noun:
            if noun.lower in ("people", "person", "man", "woman", "men", "women", "students"):
                yield Proposal(word.start, word.end, "who", "relative", fluency_cost=-0.7)
            elif _INANIMATE_NOUN.fullmatch(noun.lower) and not _may_be_cleft_or_result(noun):
                yield Proposal(word.start, word.end, "which", "relative", fluency_cost=1.8)
        if word.dep == "dobj" and word.after.lower in SUBJECT_PRONOUNS and verb.head is noun:
            if word.lower != "that" or (
                noun.lower not in _COMPLEMENT_TAKING_NOUNS and not _has_object(verb)
            ):
                yield Proposal(noun.start, word.end, noun.text, "relative", fluency_cost=0.0)
        elif is_subject and verb.head is noun and _is_reducible(word):
            yield Proposal(noun.start, word.after.end, noun.text, "relative", fluency_cost=0.5)


def _may_be_nonrestrictive(which: Word) -> bool:
    """Return whether ``which`` may open a nonrestrictive clause whose comma was omitted."""
    noun = which.before
    is_identified = noun.get_child("poss") or noun.get_child("det").lower in ("this", "these")
    return bool(is_identified) or which.head.lower in _CLAUSE_COMMENT_VERBS


def _may_be_cleft_or_result(noun: Word) -> bool:
    """Return whether the "that" after ``noun`` may depend on "it is", "so" or "such"."""
    earlier_words = {word.lower for word in noun.get_subtree()} | {
        noun.head.get_child("nsubj").lower
    }
    return bool(earlier_words & {"so", "such", "it", "only", "all"})


def _has_object(verb: Word) -> bool:
    return any(
        child.dep in ("dobj", "ccomp", "attr") and child.index > verb.index
        for child in verb.children
    )


def _is_reducible(word: Word) -> bool:
    """Return whether the relative clause can be reduced, as in "tools [that are] used for"."""
    be, verb = word.after, word.after.after
    is_passive = verb is word.head and verb.tag == "VBN" and not verb.get_child("conj")
    return be.lower in ("is", "are", "was", "were") and is_passive and verb.after.tag == "IN"


def propose_relative_that(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "the book I read" into "the book that I read"."""
    for noun in sentence.words:
        subject, verb = noun.after, noun.after.head
        if noun.tag not in ("NN", "NNS") or subject.lower not in SUBJECT_PRONOUNS:
            continue
        is_bare_relative = (
            verb.dep == "relcl" and verb.head is noun and verb.get_subtree()[0] is subject
        )
        is_argument = noun.lower not in _COMPLEMENT_TAKING_NOUNS and noun.dep in _ARGUMENT_RELATIONS
        has_determiner = noun.get_child("det").lower in ("the", "a", "an", "any", "every")
        if is_bare_relative and is_argument and has_determiner and not _has_object(verb):
            yield Proposal(noun.start, noun.end, f"{noun.text} that", "relative", fluency_cost=1.2)


def propose_preposition_ellipsis(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "of art and of science" into "of art and science"."""
    for word in sentence.words:
        conjunction, first = word.before, word.head
        if (
            conjunction.lower != "and"
            or word.dep != "conj"
            or word.lower not in ("of", "in", "to", "by")
        ):
            continue
        is_nearby_repeat = first.lower == word.lower and 3 <= word.index - first.index <= 5
        intervening = sentence.words[first.index + 1 : conjunction.index]
        is_noun_phrase = all(
            other.tag in ("DT", "JJ", "NN", "NNS", "PRP$") for other in intervening
        )
        if (
            is_nearby_repeat
            and is_noun_phrase
            and word.tag == "IN"
            and not sentence.has_any({"both", "between"})
        ):
            yield Proposal(
                conjunction.start, word.end, conjunction.text, "function", fluency_cost=-0.5
            )


def propose_purpose_phrases(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "To see it, we" into "In order to see it, we"."""
    first = sentence.words[0]
    verb = first.after
    if (
        first.text != "To"
        or verb.tag != "VB"
        or verb.dep != "advcl"
        or verb.head is not sentence.root
    ):
        return
    discourse_verbs = (
        "be say put sum begin start conclude summarize make tell quote return add use name"
    )
    if (
        verb.lower not in discourse_verbs.split()
        and sentence.root.is_clause
        and verb.get_child("dobj")
    ):
        yield Proposal(first.start, first.end, "In order to", "phrase", fluency_cost=0.5)


def propose_subject_ellipsis(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "I stopped, and I listened" into "I stopped and listened"."""
    root = sentence.root
    subject, second = root.get_child("nsubj"), root.get_child("conj")
    second_subject = second.get_child("nsubj")
    if subject.lower not in SUBJECT_PRONOUNS or second_subject.lower != subject.lower:
        return
    conjunction = second_subject.before
    is_parallel = (
        root.tag == second.tag == "VBD" and second_subject.after is second and subject.after is root
    )
    intervening = sentence.words[root.index + 1 : conjunction.index - 1]
    if (
        is_parallel
        and conjunction.lower == "and"
        and not any(word.tag[:2] in ("VB", "MD", ":") for word in intervening)
    ):
        last = conjunction.before.before if conjunction.before.text == "," else conjunction.before
        if last.text.isalpha():
            yield Proposal(
                last.end,
                second_subject.end,
                " and",
                "function",
                fluency_cost=0.0,
                exclusion_keys=(sentence.start,),
            )


def propose_infinitive_variants(sentence: Sentence) -> Iterator[Proposal]:
    """Alternate "helps to keep" and "helps keep", or "seemed to be" and "seemed"."""
    for verb in sentence.words:
        next_word, word_after_next = verb.after, verb.after.after
        if verb.lower in ("help", "helps", "helped") and verb.tag.startswith("VB"):
            if (
                next_word.lower == "to"
                and word_after_next.tag == "VB"
                and verb.before.lower not in _BE_FORMS
            ):
                yield Proposal(verb.start, next_word.end, verb.text, "function", fluency_cost=0.0)
            elif next_word.tag == "VB" and next_word.dep == "xcomp" and verb.before.lower != "to":
                yield Proposal(
                    verb.start, verb.end, f"{verb.text} to", "function", fluency_cost=1.0
                )
        elif verb.lower in ("seem", "seems", "seemed", "appear", "appears", "appeared"):
            adjective = word_after_next.after
            if (
                next_word.lower == "to"
                and word_after_next.lower == "be"
                and adjective.dep == "acomp"
            ):
                if adjective.tag == "JJ" and verb.get_child(*SUBJECT_RELATIONS).lower != "there":
                    yield Proposal(
                        verb.start, word_after_next.end, verb.text, "function", fluency_cost=0.0
                    )
            elif verb.lower.startswith("appear"):
                continue  # "He appeared barefoot" may mean that he arrived so.
            elif (
                next_word.tag == "JJ"
                and next_word.head is verb
                and next_word.dep in ("acomp", "oprd")
            ):
                yield Proposal(
                    verb.start, verb.end, f"{verb.text} to be", "function", fluency_cost=1.5
                )
        elif (
            verb.lower in _ASPECTUAL_VERBS
            and next_word.lower == "to"
            and word_after_next.tag == "VB"
        ):
            is_uncoordinated = all(
                word.tag != "CC" for word in sentence.words[word_after_next.index :]
            )
            if is_uncoordinated and word_after_next.lower in load_word_class("ACTION"):
                new = f"{verb.text} {inflect_verb(word_after_next.lower)['VBG']}"
                yield Proposal(verb.start, word_after_next.end, new, "function", fluency_cost=1.0)


def propose_initial_and_removal(sentence: Sentence) -> Iterator[Proposal]:
    """Delete a sentence-initial "And"."""
    first = sentence.words[0]
    second = first.after
    if first.text == "And" and sentence.is_statement and second.lower not in ("so", "yet", "no"):
        is_ordinary_word = second.text.isalpha() and (second.text.islower() or second.text == "I")
        if is_ordinary_word and not sentence.has_any({"too", "also"}):
            yield Proposal(
                first.start,
                second.end,
                capitalize_first(second.text),
                "connective",
                fluency_cost=-0.5,
                exclusion_keys=(sentence.start,),
            )
