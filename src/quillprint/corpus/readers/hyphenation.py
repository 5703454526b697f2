"""Rejoining words that a typesetter hyphenated at the end of a line."""

import re
from collections import Counter
from functools import cache

lazy from spellchecker import SpellChecker

from quillprint.corpus.readers.contents import Paragraph
lazy from quillprint.text.languages import is_english

BREAK_HYPHEN = "\ufffe"  # a noncharacter, which PDFium also uses for a hyphen at a line's end

_BROKEN_WORD = re.compile(rf"(?<![\w-])([\w-]++){BREAK_HYPHEN}(?=([\w-]+))")
_BOTH_PARTS = re.compile(rf"(?<![\w-])[\w-]++{BREAK_HYPHEN}[\w-]*")
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = {"and", "und", "oder", "bzw", "sowie"}  # "pre- and post-war"
# The English dictionary lists these as words, but at a line break they are affixes.
_PREFIXES = {"be", "con", "de", "dis", "en", "im", "in", "mis", "per", "pro", "re", "sub", "un"}
_SUFFIXES = {"able", "ably", "age", "ed", "er", "es", "ing", "ion", "ism", "less", "ness", "ship"}


def rejoin_broken_words(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Replace each ``BREAK_HYPHEN`` by a hyphen in a compound, and remove it from other words.

    The evidence is the document's own spelling, and then for English a dictionary.
    """
    if not any(BREAK_HYPHEN in paragraph.text for paragraph in paragraphs):
        return paragraphs
    full_text = " ".join(paragraph.text for paragraph in paragraphs)
    counts = Counter(_WORD.findall(_BOTH_PARTS.sub("", full_text).lower()))
    use_dictionary = is_english(full_text)

    def rejoin_word(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2].lower()
        solid_count, hyphenated_count = counts[first + second], counts[f"{first}-{second}"]
        if solid_count or hyphenated_count:
            return match[1] + "-" * (hyphenated_count > solid_count)
        if match[2].istitle() or "-" in first + second or first[-1].isdigit():
            return f"{match[1]}-"
        if use_dictionary and first + second in _load_english_words():
            return match[1]
        if second in _CONJUNCTIONS:
            return f"{match[1]}- "
        is_compound = min(len(first), len(second)) > 3 and counts[first] and counts[second]
        if use_dictionary and first not in _PREFIXES and second not in _SUFFIXES:
            is_compound = is_compound or {first, second} <= _load_english_words()
        return match[1] + "-" * bool(is_compound)

    return [
        Paragraph(_BROKEN_WORD.sub(rejoin_word, text).replace(BREAK_HYPHEN, "-"), kind)
        for text, kind in paragraphs
    ]


@cache
def _load_english_words() -> frozenset[str]:
    return frozenset(SpellChecker().word_frequency.dictionary)
