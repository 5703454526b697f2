"""Grammatical errors that a parse reveals."""

from collections.abc import Iterator, Sequence

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.fidelity.clauses import get_finite_verb
from quillprint.rewriting.rules.syntax import FINITE_TAGS, Sentence, Word

_SUBORDINATORS = make_word_set("although because whereas while since unless if which")
_PLURAL_PRONOUNS, _SINGULAR_PRONOUNS = make_word_set("we they you"), make_word_set("he she it")
_SINGULAR_DETERMINERS = make_word_set("a an this each every another")
_QUANTITY_NOUNS = make_word_set("lot number majority couple variety range host group third quarter")


def find_grammar_errors(original: Sequence[Sentence], rewrite: Sequence[Sentence]) -> Iterator[str]:
    """Yield a reason for each kind of error that ``rewrite`` has and ``original`` has not."""
    old_reasons = {reason for sentence in original for reason in _find_errors(sentence)}
    for sentence in rewrite:
        yield from (reason for reason in _find_errors(sentence) if reason not in old_reasons)


def _find_errors(sentence: Sentence) -> Iterator[str]:
    if _is_fragment(sentence):
        yield "It has a sentence without a main clause."
    for word in sentence.words:
        if _has_wrong_agreement(word):
            yield "A verb does not agree with its subject."
        if word.tag == "MD" and word.after.tag in ("VBZ", "VBD", "VBG") and word.after is word.head:
            yield "A verb has the wrong form."


def _is_fragment(sentence: Sentence) -> bool:
    """The tagger often takes a verb for a noun, so only a clear fragment counts."""
    first, root = sentence.words[0], sentence.root
    finite_count = sum(word.tag in FINITE_TAGS for word in sentence.words)
    if first.lower in _SUBORDINATORS and sentence.words[-1].text != "?":
        return finite_count < 2 and first.head is root
    return not finite_count and first.tag in ("VBG", "IN", "TO", "CC") and root.tag != "VB"


def _has_wrong_agreement(verb: Word) -> bool:
    subject, finite = verb.get_child("nsubj", "nsubjpass"), get_finite_verb(verb)
    if not subject or not finite or subject.get_child("conj") or subject.dep == "conj":
        return False
    if subject.after is not finite:
        return False
    if finite.tag == "VBZ" or finite.lower == "was":
        is_plural_noun = subject.tag == "NNS" and not subject.lower.endswith(("ics", "a", "ies"))
        return subject.lower in _PLURAL_PRONOUNS or (
            is_plural_noun and not subject.get_child("nummod")
        )
    is_singular = subject.lower in _SINGULAR_PRONOUNS or (
        subject.get_child("det").lower in _SINGULAR_DETERMINERS
        and subject.lower not in _QUANTITY_NOUNS
    )
    return is_singular and finite.lower in ("are", "have", "do")
