"""Moving adverbials, and reordering clauses and phrases."""

from collections.abc import Iterator, Sequence

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.lexicon import load_word_class
from quillprint.rewriting.rules.syntax import (
    NEGATIONS,
    SUBJECT_RELATIONS,
    Sentence,
    Word,
    capitalize_first,
    get_mid_sentence_form,
)

_PARENTHETICALS = make_word_set(
    "however therefore moreover nevertheless indeed unfortunately meanwhile"
)
_PARENTHETICALS |= {"for example", "for instance", "of course", "in fact", "on the other hand"}
_MEDIAL_ADVERBS = make_word_set(
    "also therefore thus then often sometimes usually eventually soon suddenly currently"
)
_BE_FORMS = ("is", "are", "was", "were", "am")
_ANAPHORS = make_word_set("he she it they him her them his its their this these such so")
_SUBORDINATORS = make_word_set("when if because although after before whenever unless")
_MAX_CLAUSE_TOKENS = 12
_QUANTIFIERS = make_word_set("other others more many few such")
_PUNCTUATION_TAGS = make_word_set(". , :")
_PHRASE_CONTINUATION_TAGS = make_word_set("WP WDT CC NN NNP IN POS VBG VBN")


def _get_short_subject(sentence: Sentence, first: Word) -> Sequence[Word]:
    """Return the main verb's subject if it starts at ``first`` and is short, else nothing."""
    words = sentence.root.get_child(*SUBJECT_RELATIONS).get_subtree()
    is_short = len(words) <= 4 and all(word.text.isalpha() for word in words)
    return words if sentence.is_statement and is_short and words[0] is first else []


def propose_parenthetical_fronting(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "He, however, left" into "However, he left"."""
    words = sentence.words
    commas = [word for word in words[:14] if word.text == ","][:2]
    first_form = get_mid_sentence_form(words[0])
    if (
        len(commas) < 2
        or not first_form
        or not sentence.is_statement
        or words[0].tag in ("CC", "RB")
    ):
        return
    opening_comma, closing_comma = commas
    parenthetical = sentence.text[opening_comma.end : closing_comma.start].strip()
    subject = sentence.root.get_child(*SUBJECT_RELATIONS)
    follows_subject = (
        subject.index < opening_comma.index and sentence.root.index >= opening_comma.index - 1
    )
    resumes_clause = (
        closing_comma.after.tag[:2] in ("VB", "MD", "DT", "JJ")
        or closing_comma.after.lower == "that"
    )
    if (
        parenthetical in _PARENTHETICALS
        and follows_subject
        and resumes_clause
        and subject.get_subtree()[0] is words[0]
    ):
        intervening_text = sentence.text[words[0].end : opening_comma.start]
        new = f"{capitalize_first(parenthetical)}, {first_form}{intervening_text}"
        yield Proposal(
            sentence.start,
            closing_comma.end,
            new,
            "move",
            fluency_cost=-0.5,
            exclusion_keys=(sentence.start,),
        )


def propose_medial_adverbs(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "Also, he left" into "He also left", and "However, X" into "X, however,"."""
    comma = next((word for word in sentence.words[1:5] if word.text == ","), None)
    if not comma or not (subject := _get_short_subject(sentence, comma.after)):
        return
    adverbial, verb = sentence.text[sentence.start : comma.start].lower(), subject[-1].after
    if sentence.root not in (verb, verb.head) or verb.tag[:2] not in ("VB", "MD"):
        return
    subject_text = capitalize_first(sentence.get_text(subject[0], subject[-1]))
    exclusion_keys = (sentence.start,)
    if (subject_text[1:2].isupper() and subject[0].text[0].islower()) or not verb.text.isalpha():
        return
    if adverbial in _MEDIAL_ADVERBS and verb.after.tag != "RB" and not sentence.has_any(NEGATIONS):
        if subject[0].lower in ("some", "many", "all", "most", "few", "every", "each"):
            return
        if verb.lower in _BE_FORMS or verb.dep in ("aux", "auxpass"):
            yield Proposal(
                sentence.start,
                verb.end,
                f"{subject_text} {verb.text} {adverbial}",
                "move",
                fluency_cost=0.0,
                exclusion_keys=exclusion_keys,
            )
        else:
            yield Proposal(
                sentence.start,
                subject[-1].end,
                f"{subject_text} {adverbial}",
                "move",
                fluency_cost=0.0,
                exclusion_keys=exclusion_keys,
            )
    elif adverbial in _PARENTHETICALS - {"indeed", "moreover"} and subject[-1].tag.startswith("NN"):
        yield Proposal(
            sentence.start,
            subject[-1].end,
            f"{subject_text}, {adverbial},",
            "move",
            fluency_cost=2.0,
            exclusion_keys=exclusion_keys,
        )


def propose_adverb_fronting(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "He then left" into "Then he left"."""
    subject = _get_short_subject(sentence, sentence.words[0])
    first_form = get_mid_sentence_form(sentence.words[0])
    if (
        not subject
        or not first_form
        or sentence.has_any(NEGATIONS)
        or subject[0].lower in ("some", "many")
    ):
        return
    adverb = subject[-1].after
    if adverb.lower in _BE_FORMS or adverb.dep in ("aux", "auxpass"):
        adverb = adverb.after
    if (
        adverb.lower not in _MEDIAL_ADVERBS - {"often", "usually"}
        or adverb.head is not sentence.root
    ):
        return
    if adverb.after.tag[:2] in ("VB", "JJ", "DT") and not sentence.root.get_child("conj"):
        comma = "" if adverb.lower in ("then", "soon", "sometimes") else ","
        intervening_text = sentence.text[subject[0].end : adverb.before.end]
        new = f"{capitalize_first(adverb.text)}{comma} {first_form}{intervening_text}"
        yield Proposal(
            sentence.start,
            adverb.end,
            new,
            "move",
            fluency_cost=1.5,
            exclusion_keys=(sentence.start,),
        )


def propose_clause_swaps(sentence: Sentence) -> Iterator[Proposal]:
    """Alternate "If A, B" and "B if A", if both are simple and no pronoun needs their order."""
    words, root = sentence.words[:-1], sentence.root
    clause = root.get_child("advcl")
    if not sentence.is_statement or not clause.is_clause or len(words) > 2 * _MAX_CLAUSE_TOKENS:
        return
    subordinate_words = [word for word in clause.get_subtree() if word.text != ","]
    main_words = [word for word in words if word not in subordinate_words and word.text != ","]
    first_form = get_mid_sentence_form(words[0])
    if (
        not first_form
        or subordinate_words[0].lower not in _SUBORDINATORS
        or subordinate_words[1].lower == "of"
    ):
        return
    verbs = [word for word in words if word.tag.startswith("VB") and word.dep[:3] != "aux"]
    punctuation = [word for word in words if not word.text.isalnum()]
    if (
        len(verbs) > 2
        or len(punctuation) > 1
        or any(word.lower in NEGATIONS for word in main_words)
    ):
        return
    second_clause = main_words if subordinate_words[0] is words[0] else subordinate_words
    if (
        second_clause[-1] is not words[-1]
        or second_clause[-1].index - second_clause[0].index != len(second_clause) - 1
    ):
        return
    if main_words[0] is not root.get_child(*SUBJECT_RELATIONS).get_subtree()[0] or any(
        word.lower in _ANAPHORS for word in second_clause
    ):
        return
    if sentence.has_any({"only", "even", "just", "then", "also", "had", "about", "still"}) or (
        punctuation and punctuation[0] is not second_clause[0].before
    ):
        return
    first_clause = subordinate_words if second_clause is main_words else main_words
    separator = (
        ", "
        if second_clause is subordinate_words or subordinate_words[0].lower == "although"
        else " "
    )
    moved_clause = first_form + sentence.text[words[0].end : first_clause[-1].end]
    new = (
        capitalize_first(sentence.get_text(second_clause[0], second_clause[-1]))
        + separator
        + moved_clause
    )
    yield Proposal(
        sentence.start,
        words[-1].end,
        new,
        "move",
        fluency_cost=2.0,
        exclusion_keys=(sentence.start,),
    )


def propose_possessives(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "the voice of my father" into "my father's voice"."""
    for article in sentence.words[:-4]:
        start = article.index + 1
        possessum, preposition, determiner, possessor = sentence.words[start : start + 4]
        if (
            article.lower != "the"
            or preposition.lower != "of"
            or possessor.head is not preposition
            or possessor.tag != "NN"
        ):
            continue
        singular = possessum.lower.removesuffix("s")
        if possessum.tag not in ("NN", "NNS") or singular not in load_word_class("POSSESSUM"):
            continue
        if possessor.lower not in load_word_class("PERSON") | load_word_class("POSSESSOR"):
            continue
        is_unmodified = possessor.children == [determiner]
        is_unmodified &= possessum.children == [article, preposition]
        ends_phrase = possessor.after.tag not in _PHRASE_CONTINUATION_TAGS
        ends_phrase &= possessor.after.text != "," or possessor.after.after.tag in ("CC", "PRP")
        if (
            is_unmodified
            and ends_phrase
            and determiner.lower in ("the", "my", "his", "her", "our", "their", "your")
        ):
            new = f"{determiner.text} {possessor.text}'s {possessum.text}"
            if sentence.get_text(possessum, possessor).islower():
                new = capitalize_first(new) if article.text[0] == "T" else new
                yield Proposal(article.start, possessor.end, new, "move", fluency_cost=-0.5)


def propose_conjunct_swaps(sentence: Sentence) -> Iterator[Proposal]:
    """Turn "cold and dark" into "dark and cold". Only a model can recognize fixed pairs."""
    if sentence.has_any({"respectively", "former", "latter", "between"}):
        return
    for first in sentence.words[1:]:
        conjunction, second = first.after, first.after.after
        if (
            conjunction.lower not in ("and", "or")
            or second.head is not first
            or second.dep != "conj"
        ):
            continue
        if first.tag != second.tag or first.tag not in ("JJ", "NN", "NNS") or first.dep == "conj":
            continue
        is_unmodified = not second.children and all(
            child.dep in ("cc", "conj") for child in first.children
        )
        has_clear_scope = (
            first.tag == "JJ" and first.dep == "amod"
        ) or second.after.tag in _PUNCTUATION_TAGS
        has_quantifier = {first.lower, second.lower} & _QUANTIFIERS
        if (
            is_unmodified
            and has_clear_scope
            and not has_quantifier
            and first.before.tag not in ("RB", "RBR", "RBS", "JJ", ",")
        ):
            old = sentence.get_text(first, second)
            if (
                old.islower()
                and first.before.lower not in ("a", "an")
                and sentence.is_standalone(first, second)
            ):
                new = f"{second.text} {conjunction.text} {first.text}"
                yield Proposal(
                    first.start,
                    second.end,
                    new,
                    "order",
                    fluency_cost=1.5,
                    is_context_dependent=True,
                )
