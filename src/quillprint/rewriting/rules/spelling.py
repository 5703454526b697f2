"""Spelling: British and American variants, obsolete forms, and misspellings."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

lazy from spellchecker import SpellChecker

from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.lexicon import load_word_class, read_lexicon_file
from quillprint.rewriting.rules.syntax import Sentence, capitalize_first

# Only phonetic errors are corrected: a word that is one keystroke from another is too often a
# technical term.
_PHONETIC_ERRORS = (
    (r"([b-df-hj-np-tv-z])\1", r"\1"),
    (r"(?<=[aeiou])([cdfglmnprst])(?=[aeiouyl])", r"\1\1"),
    ("ie", "ei"),
    ("ei", "ie"),
    (r"a(?=n(?:t|ce|cy|tly)s?$)", "e"),
    (r"e(?=n(?:t|ce|cy|tly)s?$)", "a"),
    (r"a(?=bl[ey]$|bility$)", "i"),
    (r"i(?=bl[ey]$|bility$)", "a"),
    (r"(?<=[^aeiouy])e(?=ing$)", ""),
    (r"(?<=[tvs])(?=ly$)", "e"),
    (r"(?<=ic)(?=ly$)", "al"),
)
_MIN_WORD_LENGTH, _MAX_WORD_LENGTH, _MIN_CORRECTION_FREQUENCY = 7, 30, 400
# The dictionary is American, so these rules find the British words that spellings.txt lacks.
_IZE_ENDINGS = r"(?:e[ds]?|ers?|ing(?:ly)?|able|ations?|ational(?:ly)?)$"
_AMERICAN_RESPELLINGS = (
    (rf"(?<=\w{{3}}[iy])s(?={_IZE_ENDINGS})", "z"),
    (r"(?<=\w\w)our(?=(?:s|e[dr]s?|ings?|ful(?:ly)?|less|ly|abl[ey]|it\w+|al\w*|is\w+)?$)", "or"),
)
_DOUBLED_L = re.compile(r"(\w+(?:[^aeiou][aeio]|[iu]a|ue)l)l(ed|ing|ers?|ors?|ous(?:ly)?|ists?)")
_SHARED_DIGRAPH_PREFIXES = ("aesthet", "amoeb", "archaeo", "caesar", "paella", "phoe", "whosoever")
_BRITISH_PATTERN = re.compile(
    rf"\w{{4}}[iy]s{_IZE_ENDINGS}|\w\w(?:our|[bt]res?$)|centre|fibre|haem|paed|aemi|oea|^oes"
)


def propose_spelling_corrections(sentence: Sentence) -> Iterator[Proposal]:
    """Propose the current form of each obsolete spelling, and correct each misspelling."""
    for word in sentence.words:
        opens_sentence = word.index == 0 and not word.tag.startswith("NNP")
        if not (word.text[1:] if opens_sentence else word.text).islower():
            continue
        modern = _load_spelling_tables()["old"].get(word.lower)
        new = modern or correct_spelling(word.lower)
        if new and sentence.is_standalone(word, word):
            kind = "spelling" if modern else "misspelling"
            new = capitalize_first(new) if word.text[0].isupper() else new
            yield Proposal(word.start, word.end, new, kind, fluency_cost=-2.0, is_required=True)


@lru_cache(maxsize=1 << 16)
def get_american_spelling(word: str) -> str:
    """Return the American form of the lower-case British ``word``, or "" for any other word."""
    tables = _load_spelling_tables()
    if american := tables["both ways"].get(word) or tables["to American"].get(word):
        return american
    if len(word) > _MAX_WORD_LENGTH or word in tables["misspellings"]:
        return ""
    if (doubled := _DOUBLED_L.fullmatch(word)) and f"{doubled[1]}l" not in _load_dictionary():
        american = doubled[1] + doubled[2]
        return (
            american if american in _load_dictionary() and doubled[1] in _load_dictionary() else ""
        )
    if word in _load_dictionary():
        return ""
    american = word
    for pattern, replacement in _AMERICAN_RESPELLINGS:
        american = re.sub(pattern, replacement, american)
    return american if american in _load_dictionary() else ""


@lru_cache(maxsize=1 << 16)
def get_british_spelling(word: str) -> str:
    """Return the British form of the lower-case American ``word``, or "" for any other word."""
    if british := _load_british_spellings().get(word):
        return british
    if (
        len(word) > _MAX_WORD_LENGTH
        or word not in _load_dictionary()
        or re.search("(?:s|pr|se|ma|ba)iz", word)
    ):
        return ""
    doubled = re.sub(r"(?<=[aeio]l)(?=(?:ed|ing|ers?|ors?|ous(?:ly)?|ists?)$)", "l", word)
    if (
        doubled in _load_dictionary()
        and "ll" not in word
        and get_american_spelling(doubled) == word
    ):
        return doubled
    british = re.sub(rf"(?<=\w{{3}}[iy])z(?={_IZE_ENDINGS})", "s", word)
    return british if british != word else ""


@lru_cache(maxsize=1 << 16)
def may_be_british(word: str) -> bool:
    """Return whether the lower-case ``word`` looks British but has no certain American form."""
    if (
        len(word) > _MAX_WORD_LENGTH
        or get_american_spelling(word)
        or word in _load_spelling_tables()["misspellings"]
    ):
        return False
    if word in load_word_class("BRITISH"):
        return True
    if word not in _load_dictionary() and _BRITISH_PATTERN.search(word):
        return True
    without_digraph = re.sub(r"[ao]e(?=\w\w)", "e", word)
    is_shared = word.startswith(_SHARED_DIGRAPH_PREFIXES)
    return (
        len(word) > 5
        and without_digraph != word
        and without_digraph in _load_dictionary()
        and not is_shared
    )


@lru_cache(maxsize=1 << 16)
def correct_spelling(word: str) -> str:
    """Return the correction of the lower-case ``word``, or "" unless exactly one is likely."""
    if word in _load_spelling_tables()["misspellings"]:
        return _load_spelling_tables()["misspellings"][word]
    if not (
        _MIN_WORD_LENGTH <= len(word) <= _MAX_WORD_LENGTH
        and word.isalpha()
        and is_unknown_word(word)
    ):
        return ""
    if may_be_british(word) or re.search(r"our|ll(?:ed|ing|ers?|ous)$", word):
        return ""
    candidates = {
        word[: match.start()] + match.expand(replacement) + word[match.end() :]
        for pattern, replacement in _PHONETIC_ERRORS
        for match in re.finditer(pattern, word)
    }
    frequent_candidates = [
        candidate
        for candidate in candidates
        if _load_dictionary().get(candidate, 0) >= _MIN_CORRECTION_FREQUENCY
    ]
    return frequent_candidates[0] if len(frequent_candidates) == 1 else ""


def is_unknown_word(word: str) -> bool:
    """Return whether the lower-case ``word`` is in no dictionary or spelling table."""
    is_variant = get_american_spelling(word) or get_british_spelling(word)
    return (
        word not in _load_dictionary()
        and word not in _load_spelling_tables()["old"]
        and not is_variant
    )


@cache
def _load_dictionary() -> dict[str, int]:
    return SpellChecker().word_frequency.dictionary


@cache
def _load_spelling_tables() -> dict[str, dict[str, str]]:
    """Return each section's pairs. ``colo{u/}r(s|ed)`` maps colours to colors, and so on."""
    sections: dict[str, dict[str, str]] = {}
    for line in read_lexicon_file("spellings"):
        if line.startswith("["):
            pairs = sections.setdefault(line.strip("[]"), {})
            continue
        for entry in line.split():
            parts = re.fullmatch(r"(.*)\{(.*)/(.*)\}([^(]*)(?:\((.*)\))?", entry)
            assert parts, entry
            prefix, old, new, suffix, endings = parts.groups()
            for ending in endings.split("|") if endings else [""]:
                pairs[prefix + old + suffix + ending] = (prefix + new + suffix + ending).replace(
                    "_", " "
                )
    return sections


@cache
def _load_british_spellings() -> dict[str, str]:
    return {american: british for british, american in _load_spelling_tables()["both ways"].items()}
