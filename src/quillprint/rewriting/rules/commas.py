"""Inserting and deleting optional commas."""

import re
from collections.abc import Iterator

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.syntax import NEGATIONS, SUBJECT_RELATIONS, Sentence, Word

_COMMA_OPTIONAL_ADVERBS = make_word_set(
    "then now thus today here soon sometimes often later therefore hence suddenly yesterday "
    "eventually recently currently usually"
)
_INTRODUCTORY_ADVERBS = _COMMA_OPTIONAL_ADVERBS - {"here", "now"} | make_word_set(
    "however also finally indeed moreover furthermore nevertheless meanwhile instead presently "
    "unfortunately fortunately consequently accordingly similarly obviously clearly still"
)
_SUBORDINATORS = make_word_set(
    "when if although though while because since after before as once unless whenever"
)
_AUXILIARIES = make_word_set("is was are were had have")
_INTEGRATED_ADVERBIALS = re.compile(r"at (?:length|once|first|last|least)|in fact|no doubt")
_CLASSIFYING_ADJECTIVE = re.compile(
    r".*(?:al|ic|ary|ive|ern|er|est|an)|black|white|red|blue|green|yellow|gr[ae]y|brown|gold(?:en)?"
    r"|first|last|only|same|next|one|past|present|future|public|private|male|female|right|wrong"
    r"|good|bad|evil|left|many|few|own|whole|old|new|young|little|great|nice|high|low"
)
_PRONOUN_TAGS = make_word_set("PRP EX")
_IDIOM_ENDINGS = make_word_set("addition short general words contrast hand")


def _insert_comma(word: Word, *, fluency_cost: float, group: str = "") -> Proposal:
    return Proposal(
        word.start, word.end, f"{word.text},", "comma", fluency_cost=fluency_cost, group=group
    )


def _delete_comma(comma: Word, *, fluency_cost: float, group: str = "") -> Proposal:
    word = comma.before
    return Proposal(
        word.start, comma.end, word.text, "comma", fluency_cost=fluency_cost, group=group
    )


def propose_introductory_commas(sentence: Sentence) -> Iterator[Proposal]:
    """Toggle the comma between an introductory adverbial and the subject."""
    root, words = sentence.root, sentence.words
    subject = root.get_child(*SUBJECT_RELATIONS)
    if not root.is_clause:
        return
    introduction = words[: subject.get_subtree()[0].index]
    adverbials = [
        child
        for child in root.children
        if child in introduction and child.dep not in ("punct", "cc")
    ]
    if len(adverbials) != 1 or not introduction:
        return
    adverbial, last = adverbials[0], introduction[-1]
    first = adverbial.get_subtree()[0]
    comma_count = sum(word.text == "," for word in introduction)
    is_prepositional = adverbial.dep == "prep" and bool(adverbial.get_child("pobj"))
    is_subordinate_clause = (
        adverbial.dep == "advcl" and first.lower in _SUBORDINATORS and adverbial.is_clause
    )
    if comma_count == 0 and last.text.isalnum() and last.tag not in ("IN", "DT", "JJ", "TO", "CC"):
        is_adverb = (
            len(introduction) == 1
            and last.lower in _INTRODUCTORY_ADVERBS
            and last.after.tag != "JJ"
        )
        precedes_subject = last.after.tag in ("PRP", "DT", "PRP$", "EX")
        if is_adverb or (
            precedes_subject
            and (is_prepositional or is_subordinate_clause)
            and first.lower not in ("of", "to")
        ):
            yield _insert_comma(last, fluency_cost=-0.5)
    elif comma_count == 1 and last.text == "," and last.after.tag in ("PRP", "DT", "PRP$", "EX"):
        is_adverb = len(introduction) == 2 and first.lower in _COMMA_OPTIONAL_ADVERBS - {"now"}
        is_short_phrase = (
            is_prepositional
            and len(introduction) <= 5
            and first.lower in ("in", "at", "on", "during", "by")
        )
        is_idiom = last.before.lower in _IDIOM_ENDINGS
        if is_adverb or (
            is_short_phrase and not is_idiom and last.before.tag in ("NN", "NNS", "CD", "NNP")
        ):
            yield _delete_comma(last, fluency_cost=1.2)


def propose_conjunction_commas(sentence: Sentence) -> Iterator[Proposal]:
    """Toggle the comma before an "and" or "but" that joins clauses or verbs."""
    for conjunction in sentence.words:
        verb = find_conjoined_verb(conjunction)
        if conjunction.lower not in ("and", "but") or not verb or conjunction.index < 4:
            continue
        has_comma = conjunction.before.text == ","
        has_earlier_comma = _has_comma_between(sentence, conjunction.before, conjunction.head)
        if (
            has_earlier_comma
            or conjunction.after.text == ","
            or (verb.get_child("conj") and not verb.is_clause)
        ):
            continue
        if has_comma and conjunction.before.before.text.isalpha():
            if (
                not verb.get_child(*SUBJECT_RELATIONS)
                and verb.index - conjunction.index <= 2
                and "VBG" not in (verb.tag, conjunction.head.tag)
            ):
                yield _delete_comma(conjunction.before, fluency_cost=-0.2)
            elif (
                verb.is_clause
                and conjunction.after.tag in _PRONOUN_TAGS
                and len(sentence.words) < 40
            ):
                yield _delete_comma(conjunction.before, fluency_cost=0.8)
        elif conjunction.before.text.isalpha() and conjunction.head is sentence.root:
            if (
                verb.is_clause
                and conjunction.after.tag in _PRONOUN_TAGS
                and conjunction.after.head is verb
            ):
                yield _insert_comma(conjunction.before, fluency_cost=0.0)
            elif verb is conjunction.after and (
                conjunction.lower == "but" or conjunction.index - conjunction.head.index > 6
            ):
                yield _insert_comma(conjunction.before, fluency_cost=0.3)


def find_conjoined_verb(conjunction: Word) -> Word | None:
    """Return the verb that ``conjunction`` coordinates with an earlier verb, if any."""
    if conjunction.dep != "cc" or not conjunction.head.tag.startswith("VB"):
        return None
    later_children = (
        child for child in conjunction.head.children if child.index > conjunction.index
    )
    verb = next((child for child in later_children if child.dep == "conj"), None)
    follows_conjunction = (
        verb and verb.tag.startswith("VB") and verb.get_subtree()[0] is conjunction.after
    )
    return verb if follows_conjunction else None


def propose_serial_commas(sentence: Sentence) -> Iterator[Proposal]:
    """Toggle the comma before the last of three or more short items."""
    for conjunction in sentence.words:
        middle = conjunction.head
        if (
            conjunction.lower not in ("and", "or")
            or conjunction.dep != "cc"
            or middle.dep != "conj"
        ):
            continue
        last, first = middle.get_child("conj"), middle.head
        tags = {word.tag[:2] for word in (first, middle, last)}
        item = sentence.words[middle.get_subtree()[0].index : conjunction.index]
        if tags not in ({"NN"}, {"JJ"}) or not 0 < len(item) <= 4 or item[0].before.text != ",":
            continue
        if first is not item[0].before.before or last.index - conjunction.index > 3:
            continue
        if conjunction.before.text == ",":
            yield _delete_comma(conjunction.before, fluency_cost=0.6, group="serial comma: without")
        elif (
            conjunction.before is middle and first.dep == "conj"
        ) or middle.tag == first.tag != "NNP":
            yield _insert_comma(conjunction.before, fluency_cost=0.0, group="serial comma: with")


def propose_redundant_comma_removals(sentence: Sentence) -> Iterator[Proposal]:
    """Delete commas that present-day prose omits."""
    for comma in sentence.words:
        before, after = comma.before, comma.after
        if comma.text != "," or not before.text.isalpha():
            continue
        if after.lower in ("perhaps", "therefore", "indeed", "also", "thus", "nevertheless"):
            is_auxiliary = before.tag == "MD" or before.lower in _AUXILIARIES
            if (
                is_auxiliary
                and after.after.text == ","
                and after.after.after.tag[:2] in ("VB", "JJ", "DT")
            ):
                new = f"{before.text} {after.text}"
                yield Proposal(before.start, after.after.end, new, "comma", fluency_cost=-0.5)
        elif after.lower == "that" and after.dep == "mark" and after.head.head is before:
            is_only_comma = all(
                word.text not in ",?" for word in sentence.words if word is not comma
            )
            if is_only_comma and before.tag.startswith("VB"):
                yield _delete_comma(comma, fluency_cost=-2.0)


def _has_comma_between(sentence: Sentence, end_word: Word, start_word: Word) -> bool:
    """Return whether a comma intervenes, so that one at ``end_word`` may end a pair or a list."""
    return any(word.text == "," for word in sentence.words[start_word.index : end_word.index])


def propose_final_clause_commas(sentence: Sentence) -> Iterator[Proposal]:
    """Toggle the comma before a final clause, where it does not affect the meaning."""
    for word in sentence.words[4:-4]:
        has_comma = word.before.text == ","
        last = word.before.before if has_comma else word.before
        clause = word.head
        bigram = f"{word.lower} {word.after.lower}"
        opens_adverbial_clause = (
            word.dep in ("mark", "advmod") and clause.dep == "advcl" and clause.index > word.index
        )
        if (
            not opens_adverbial_clause
            or not last.text.isalpha()
            or last.tag in ("CC", "RB", "IN", "DT")
        ):
            continue
        if clause.head.index > word.index or clause.get_subtree()[0] is not word:
            continue
        rest = sentence.words[word.index : -1]
        if any(other.text == "," for other in rest) or any(
            other.lower in NEGATIONS for other in sentence.words[: word.index]
        ):
            continue
        is_comparison = bigram in ("as if", "as though")
        if has_comma and (
            is_comparison or word.lower in ("because", "until", "before", "unless", "if")
        ):
            if not _has_comma_between(sentence, word.before, clause.head):
                yield _delete_comma(word.before, fluency_cost=0.0)
        elif not has_comma and (
            word.lower in ("although", "though", "whereas")
            or (is_comparison and last.tag[:2] == "NN")
        ):
            yield _insert_comma(last, fluency_cost=0.0)


def propose_adjective_commas(sentence: Sentence) -> Iterator[Proposal]:
    """Alternate "a cold and dark night" and "a cold, dark night", which describe one thing."""
    for first in sentence.words:
        conjunction, second = first.after, first.after.after
        noun = second.after
        if not (first.tag == second.tag == "JJ" and noun.tag == "NN" and first.head is noun):
            continue
        if first.before.lower not in ("a", "an", "this", "that", "the", "his", "her", "my", "its"):
            continue
        if not sentence.get_text(first, second).islower() or not sentence.is_standalone(
            first, second
        ):
            continue
        # "The social and economic cost" names two kinds, and "black and white" is one colour.
        if first.lower == second.lower or any(
            _CLASSIFYING_ADJECTIVE.fullmatch(other.lower) for other in (first, second)
        ):
            continue
        if conjunction.lower == "and":
            yield Proposal(
                first.start, conjunction.end, f"{first.text},", "comma", fluency_cost=0.5
            )
        elif conjunction.text == ",":
            yield Proposal(
                first.start, conjunction.end, f"{first.text} and", "comma", fluency_cost=1.0
            )


def propose_parenthetical_comma_removals(sentence: Sentence) -> Iterator[Proposal]:
    """Delete commas around a short adverbial that follows "and", "that" or an auxiliary."""
    for opening_comma in sentence.words[2:-4]:
        before, adverbial = opening_comma.before, opening_comma.after
        if (
            opening_comma.text != ","
            or adverbial.tag not in ("IN", "RB")
            or adverbial.dep not in ("prep", "advmod")
        ):
            continue
        parenthetical = [word for word in adverbial.get_subtree() if word.text != ","]
        closing_comma = parenthetical[-1].after
        is_contiguous = (
            parenthetical[0] is adverbial
            and parenthetical[-1].index - adverbial.index == len(parenthetical) - 1
        )
        if (
            not is_contiguous
            or len(parenthetical) > 5
            or closing_comma.text != ","
            or not all(other.text.isalpha() for other in parenthetical)
        ):
            continue
        if (
            before.lower in ("and", "but", "that", "when", "which")
            and closing_comma.after.tag in _PRONOUN_TAGS
        ):
            yield _delete_comma(opening_comma, fluency_cost=-0.5)
        elif before.dep in ("aux", "auxpass") and closing_comma.after is before.head:
            words = sentence.get_text(adverbial, parenthetical[-1])
            if _INTEGRATED_ADVERBIALS.fullmatch(words) or (
                len(parenthetical) == 1 and words.endswith("ly")
            ):
                yield Proposal(
                    before.start,
                    closing_comma.end,
                    f"{before.text} {words}",
                    "comma",
                    fluency_cost=-0.5,
                )
