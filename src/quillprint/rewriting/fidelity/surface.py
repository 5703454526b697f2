"""Checks on the characters of a rewrite: its form, quotations, names and numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz

from quillprint.rewriting.details import find_details
from quillprint.rewriting.fidelity.vocabulary import NUMBER_WORDS
from quillprint.rewriting.rules.inflection import select_article
from quillprint.rewriting.rules.spelling import is_unknown_word
from quillprint.text.quotations import find_quotation_spans

_MIN_LENGTH_RATIO, _MAX_LENGTH_RATIO = 0.6, 1.6
_MAX_CHARACTERS = 2000  # the cost of attention is quadratic
_LENGTH_TOLERANCE = 12  # characters; the ratio of two short sentences varies more
_MIN_SPELLING_SIMILARITY = 72  # percent
_MAX_REPEAT = 15  # characters; shorter phrases of three words often recur
_NUMBER = re.compile(
    rf"[$£€]?\d(?:[\d.,:/]*\d)?|\b(?:{'|'.join(sorted(NUMBER_WORDS))})\b|%|\bper ?cent\b"
)
_FINAL_MARK = re.compile(r"[.!?…][\"')\]]*$")
_OPENING_WORD = re.compile(r"(?:^|(?<=[.!?:] ))[A-Z][a-z]+\b")
_RANGE = re.compile(r"\b(\d+|[A-Z][a-z]+)[–-](\d+|[A-Z][a-z]+)\b")
_SYMBOL = re.compile(r"[^\w\s,.;:'()—–-]|_")
_REPEATED_WORDS = re.compile(r"\b(\w+(?: \w+){0,3}) \1\b", re.IGNORECASE)
_LOWERCASE_WORD = re.compile(r"(?<![\w'@#./])[a-z]{4,}(?![\w'])")
_ELISION = re.compile(r"(?<![\w'])[a-z]*[a-rt-z]'(?= [a-z])")  # as in dialect: an', o'
_TIME_OF_DAY = re.compile(r"\d ?[ap]\.?m\b", re.IGNORECASE)
_ARTICLE = re.compile(r"\b([Aa]n?) ([a-z]{2,})")
_MISPLACED_PUNCTUATION = re.compile(r"[,;:] ?[,;:.]|\s[,;]|[a-z]{4}[.?!] [a-z]|[a-z],[a-z]")


def find_surface_changes(original: str, rewrite: str) -> Iterator[str]:
    """Yield a reason for each violation. Both texts have normalized typography."""
    if not any(map(str.isalnum, original)) or len(original) > _MAX_CHARACTERS:
        yield "The original is too long to be checked, or has no words."
    min_length = _MIN_LENGTH_RATIO * len(original) - _LENGTH_TOLERANCE / 2
    if not any(map(str.isalnum, rewrite)) or len(rewrite) < min_length:
        yield "It is much shorter than the original."
    if len(rewrite) > _MAX_LENGTH_RATIO * len(original) + _LENGTH_TOLERANCE:
        yield "It is much longer than the original."
    if _list_quotations(original) != _list_quotations(rewrite):
        yield "It changes a quotation."
    if _list_numbers(original) != _list_numbers(rewrite):
        yield "It changes a number."
    if _loses_name(original, rewrite) or _loses_name(rewrite, original):
        yield "It changes a name."
    if _loses_term(original, rewrite):
        yield "It drops a rare term."
    if _loses_term(rewrite, original) or set(_ELISION.findall(rewrite)) - set(
        _ELISION.findall(original)
    ):
        yield "It adds a word that is not standard English."
    if bool(_TIME_OF_DAY.search(original)) != bool(_TIME_OF_DAY.search(rewrite)):
        yield "It changes a time."
    if any(
        not re.search(rf"{first}(?: ?[–-] ?| (?:to|through|until|till|and) ){last}", rewrite)
        for first, last in _RANGE.findall(original)
    ):
        yield "It changes a range."
    if ("?" in original) != ("?" in rewrite):
        yield "It drops a question." if "?" in original else "It adds a question."
    if set(_SYMBOL.findall(rewrite)) - set(original):
        yield "It adds a symbol."
    if _FINAL_MARK.search(original) and not _FINAL_MARK.search(rewrite):
        yield "It is incomplete."
    if _list_surface_errors(rewrite) - _list_surface_errors(original):
        yield "It is ungrammatical."


def _list_quotations(text: str) -> Counter[str]:
    return Counter(text[start:end].rstrip(",.") for start, end in find_quotation_spans(text))


def _list_numbers(text: str) -> set[str]:
    return {"%" if "cent" in number else number for number in _NUMBER.findall(text.lower())}


def _loses_name(source: str, target: str) -> bool:
    """Return whether a word of a name, date or address in ``source`` is not in ``target``."""
    source = _OPENING_WORD.sub(lambda match: _lower_common_word(match[0]), source)
    target_words = set(re.findall(r"\w+", target.lower()))
    return any(
        not target_words.issuperset(re.findall(r"\w+", detail.text.lower()))
        for detail in find_details(source)
        if detail.kind != "about you"
    )


def _loses_term(source: str, target: str) -> bool:
    """Return whether ``source`` has a non-dictionary word with no similar one in ``target``.

    The similar word may correct its spelling, and may be two words or part of a compound.
    """
    target_letters = re.sub(r"[^a-z]", "", target.lower())
    return any(
        fuzz.partial_ratio(word, target_letters) < _MIN_SPELLING_SIMILARITY
        for word in _LOWERCASE_WORD.findall(source)
        if is_unknown_word(word)
    )


def _lower_common_word(word: str) -> str:
    """Return a sentence's first ``word`` in lower case if it is one that the tagger must decide."""
    return word if is_unknown_word(word.lower()) else word.lower()


def _list_surface_errors(text: str) -> set[str]:
    """Return the repeated words, wrong articles and misplaced or unbalanced punctuation."""
    errors = {*_REPEATED_WORDS.findall(text), *_MISPLACED_PUNCTUATION.findall(text)}
    errors.update(
        match[0]
        for match in _ARTICLE.finditer(text)
        if match[1].lower() != select_article(match[2])
    )
    words = re.findall(r"[a-z']+", text.lower())
    phrases = Counter(map(" ".join, zip(words, words[1:], words[2:], strict=False)))
    errors.update(item for item, count in phrases.items() if count > 1 and len(item) > _MAX_REPEAT)
    if text.count("(") != text.count(")"):
        errors.add("(")
    return errors - {"had", "that"}
