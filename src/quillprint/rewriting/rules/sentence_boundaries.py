"""Splitting and joining sentences, where both sides are main clauses."""

from collections.abc import Iterator, Sequence

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.commas import find_conjoined_verb
from quillprint.rewriting.rules.syntax import (
    SUBJECT_RELATIONS,
    Sentence,
    Word,
    capitalize_first,
    get_mid_sentence_form,
)

_MIN_CLAUSE_TOKENS, _LONG_SENTENCE_TOKENS, _MAX_JOINED_TOKENS = 5, 24, 38
_BRACKETS = frozenset(["(", ")", "[", "]", '"', "“", "”", "—", "--", "–", ":"])
_CONJUNCTIVE_ADVERBS = make_word_set(
    "however therefore thus instead moreover indeed then still otherwise"
)
_CONCESSIVE_WORDS = make_word_set("so yet even still")
_PRONOUNS = make_word_set("i we he she they it this there")
# Words whose scope could reach over both clauses, or that are correlative with the second.
_SCOPE_WORDS = make_word_set(
    "that if when whether because unless although though while whilst which who whom where since "
    "whose what how why as either neither both only until till whenever lest"
)


def _is_main_clause(words: Sequence[Word]) -> bool:
    """Return whether ``words`` begin with a subject and finite verb that are not subordinate."""
    if len(words) < _MIN_CLAUSE_TOKENS - 1:
        return False
    first_index, last_index = words[0].index, words[-1].index
    clause_heads = [
        word
        for word in words
        if not first_index <= word.head.index <= last_index and word.is_clause
    ]
    if not clause_heads or clause_heads[0].dep not in ("ROOT", "conj", "ccomp", "parataxis"):
        return False
    verb = clause_heads[0]
    is_subordinate = any(
        child.dep == "mark" or child.tag.startswith("W")
        for child in verb.children
        if child.index >= first_index
    )
    subject = verb.get_child(*SUBJECT_RELATIONS)
    return not is_subordinate and subject.index >= first_index and not subject.tag.startswith("W")


def _get_initial_form(word: Word) -> str | None:
    """Return ``word`` capitalized to open a sentence, or None if its case is significant."""
    return capitalize_first(word.text) if word.text[1:].islower() or len(word.text) == 1 else None


def _follows_bracket(sentence: Sentence, word: Word) -> bool:
    return any(other.text in _BRACKETS for other in sentence.words[: word.index])


def _has_same_opening(word: Word, other: Word) -> bool:
    return word.tag == "DT" and (word.lower, word.after.lower) == (other.lower, other.after.lower)


def propose_semicolon_replacements(sentence: Sentence) -> Iterator[Proposal]:
    """Replace a semicolon by a full stop or, before a conjunction, by a comma."""
    words = sentence.words
    semicolon_words = [word for word in words if word.text == ";"]
    boundaries = [-1, *(semicolon.index for semicolon in semicolon_words), len(words)]
    for index, semicolon in enumerate(semicolon_words):
        left = words[boundaries[index] + 1 : semicolon.index]
        right = words[semicolon.index + 1 : boundaries[index + 2]]
        if (
            not right
            or _follows_bracket(sentence, semicolon)
            or not semicolon.before.text.isalpha()
        ):
            continue
        first, gap = right[0], sentence.get_gap_after(semicolon)
        has_conjunction = first.lower in ("and", "but", "yet", "for", "so", "or", "nor")
        is_trailing_modifier = (
            first.lower in ("which", "though", "although", "while", "whilst") or first.tag == "VBG"
        )
        if (has_conjunction or (is_trailing_modifier and not _is_main_clause(right))) and (
            len(semicolon_words) == 1 or _is_main_clause(right[1:])
        ):
            yield Proposal(
                semicolon.before.start,
                semicolon.end,
                f"{semicolon.before.text},",
                "punctuation",
                fluency_cost=-1.0,
            )
        if not _is_main_clause(left) or words[-1].text not in (".", '"') or left[0].lower == "that":
            continue
        if first.lower in ("for", "so", "or", "nor") or not _is_main_clause(
            right[has_conjunction:]
        ):
            continue
        # "A plan that ...; a plan that ..." is a list, though the parser may find a clause in it.
        if sum(_has_same_opening(first, other.after) for other in semicolon_words) > 1:
            continue
        if (initial_form := _get_initial_form(first)) and first.after.text != ",":
            yield Proposal(
                semicolon.start, first.end, f".{gap}{initial_form}", "split", fluency_cost=0.0
            )
        if first.lower == "and" and first.after.lower in _PRONOUNS | {"the", "my", "his", "her"}:
            yield Proposal(semicolon.start, first.end, ";", "punctuation", fluency_cost=0.5)
            if initial_form := _get_initial_form(first.after):
                yield Proposal(
                    semicolon.start,
                    first.after.end,
                    f".{gap}{initial_form}",
                    "split",
                    fluency_cost=0.0,
                )


def propose_splits(sentence: Sentence) -> Iterator[Proposal]:
    """Split "A, and B" into two sentences."""
    if not sentence.is_statement:
        return
    words = sentence.words
    for conjunction in words[_MIN_CLAUSE_TOKENS + 1 : -_MIN_CLAUSE_TOKENS]:
        verb = find_conjoined_verb(conjunction)
        if conjunction.lower not in ("and", "but", "yet") or not verb or not verb.is_clause:
            continue
        has_comma = conjunction.before.text == ","
        left = words[: conjunction.index - has_comma]
        if (
            conjunction.head is not sentence.root
            or _follows_bracket(sentence, conjunction)
            or left[-1].text == ";"
        ):
            continue
        # A "that" or "if" on the left may govern both clauses, regardless of the parse.
        if any(word.lower in _SCOPE_WORDS for word in left) or sentence.root.get_child("ccomp"):
            continue
        first = conjunction.after
        if not _is_main_clause(words[first.index :]) or not left[-1].text.isalnum():
            continue
        # The last item of a list can be parsed as a subject.
        if first.tag not in ("PRP", "PRP$", "EX", "DT", "NNP", "IN", "RB") or left[-2].text == ",":
            continue
        if not has_comma and first.lower not in _PRONOUNS - {"this"}:
            continue
        start, gap, exclusion_keys = (
            left[-1].end,
            sentence.get_gap_after(conjunction.before),
            (sentence.start,),
        )
        if conjunction.lower != "and":
            yield Proposal(
                start,
                conjunction.end,
                f".{gap}{capitalize_first(conjunction.text)}",
                "split",
                fluency_cost=1.0,
                exclusion_keys=exclusion_keys,
            )
            is_negated = any(word.lower in ("not", "n't", "never", "no") for word in left)
            if (
                first.dep in (*SUBJECT_RELATIONS, "det", "poss")
                and not is_negated
                and not sentence.has_any(_CONJUNCTIVE_ADVERBS)
            ):
                yield Proposal(
                    start,
                    conjunction.end,
                    f".{gap}However,",
                    "split",
                    fluency_cost=1.5,
                    exclusion_keys=exclusion_keys,
                )
        elif (initial_form := _get_initial_form(first)) and first.lower not in _CONCESSIVE_WORDS:
            yield Proposal(
                start,
                first.end,
                f".{gap}{initial_form}",
                "split",
                fluency_cost=1.0,
                exclusion_keys=exclusion_keys,
            )
            if first.lower in _PRONOUNS and not sentence.has_any({";"}):
                yield Proposal(
                    start,
                    conjunction.end,
                    ";",
                    "punctuation",
                    fluency_cost=2.5,
                    exclusion_keys=exclusion_keys,
                )
        if has_comma and len(words) > _LONG_SENTENCE_TOKENS and not sentence.has_any({";"}):
            yield Proposal(
                start,
                conjunction.before.end,
                ";",
                "punctuation",
                fluency_cost=2.5,
                exclusion_keys=exclusion_keys,
            )


def propose_joins(sentence: Sentence) -> Iterator[Proposal]:
    """Join ``sentence`` and the next one, if both are short."""
    next_sentence = sentence.next_sentence
    if not next_sentence or not sentence.is_statement or not next_sentence.is_statement:
        return
    words = [*sentence.words, *next_sentence.words]
    if len(words) > _MAX_JOINED_TOKENS or any(word.text in (";", ":") for word in words):
        return
    full_stop, first = sentence.words[-1], next_sentence.words[0]
    gap = sentence.text[full_stop.end : first.start]
    mid_sentence_form = get_mid_sentence_form(first)
    if (
        not mid_sentence_form
        or not full_stop.before.text.isalpha()
        or len(full_stop.before.text) < 2
    ):
        return
    gap, exclusion_keys = gap if "\n" in gap else " ", (sentence.start, next_sentence.start)
    has_no_contrast = not any(
        word.lower in ("but", "however", "yet", "although") for word in sentence.words
    )
    new, fluency_cost = "", 0.5
    if first.lower in ("but", "and", "yet", "so") and first.after.text != "," and has_no_contrast:
        new = f",{gap}{mid_sentence_form}"
    elif first.lower == "however" and first.after.text == "," and has_no_contrast:
        if not next_sentence.has_any({"but", "although", "though", "while"}):
            yield Proposal(
                full_stop.start,
                first.after.end,
                f",{gap}but",
                "join",
                fluency_cost=1.0,
                exclusion_keys=exclusion_keys,
            )
        new, fluency_cost = f";{gap}{mid_sentence_form}", 2.0
    elif first.lower in _CONJUNCTIVE_ADVERBS and first.after.text == ",":
        new, fluency_cost = f";{gap}{mid_sentence_form}", 2.0
    elif (
        first.lower in _PRONOUNS - {"there"}
        and first.head is next_sentence.root
        and len(words) < 32
    ):
        new, fluency_cost = f";{gap}{mid_sentence_form}", 3.0
        if _continues_action(sentence, next_sentence):
            yield Proposal(
                full_stop.start,
                first.end,
                f",{gap}and {mid_sentence_form}",
                "join",
                fluency_cost=2.0,
                exclusion_keys=exclusion_keys,
            )
    if new:
        yield Proposal(
            full_stop.start,
            first.end,
            new,
            "join",
            fluency_cost=fluency_cost,
            exclusion_keys=exclusion_keys,
        )


def _continues_action(sentence: Sentence, next_sentence: Sentence) -> bool:
    """Return whether the same subject performs a further action, so "and" adds no meaning."""
    has_same_subject = (
        sentence.root.get_child(*SUBJECT_RELATIONS).lower == next_sentence.words[0].lower != "it"
    )
    blocking_words = _SCOPE_WORDS | {"and", "but", "not", "n't", "never", "no"}
    has_action_verbs = all(
        part.root.lower not in ("is", "was", "are", "were") for part in (sentence, next_sentence)
    )
    return (
        has_same_subject
        and has_action_verbs
        and not sentence.has_any(blocking_words)
        and not next_sentence.has_any({"and", "but", "not", "n't"})
    )
