"""The word classes of ``word_classes.toml``, and the constraints that they put on a rewrite."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from quillprint.rewriting.drafts import STRAIGHT_QUOTES, make_word_set

NUMBER_WORDS = make_word_set(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million billion trillion dozen hundreds thousands millions billions "
    "trillions dozens half twice"
)
_EXPANSIONS = {
    r"\bcan'?t\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"\bshan't\b": "shall not",
    r"n't\b|(?:(?<=\bdo)|(?<=\bdid|\bwas)|(?<=\bdoes)|(?<=\bis)|(?<=ould))nt\b": " not",
    r"'ll\b": " will",
    r"'d\b(?= (?:\w+ly |never |already |just |not )?(?:been|had|better|\w+[^e]ed|\w+en)\b)": " had",
    r"'d\b": " would",
    r"\blet's\b": "let us",
    r"\bi'?m\b": "i am",
    r"'ve\b": " have",
}


@dataclass(frozen=True)
class WordClass:
    """One table of ``word_classes.toml``, which documents the fields."""

    name: str
    words: str
    equivalents: str = ""
    exceptions: str = ""
    may_add: bool = False
    may_drop: bool = False
    is_counted: bool = False
    is_required: bool = False

    def is_lost(self, source: str, target: str) -> bool:
        """Return whether ``target`` lacks words of this class that ``source`` has.

        Both texts are results of ``normalize_words``.
        """
        words, equivalents, exceptions = self._patterns
        source_count = len(words.findall(exceptions.sub("", source)))
        if not source_count:
            return False
        # An equivalent that both texts have replaces nothing.
        added = Counter(equivalents.findall(target)) - Counter(equivalents.findall(source))
        if self.is_counted:
            return source_count > len(words.findall(exceptions.sub("", target))) + added.total()
        return not (added or words.search(target))

    def occurs_in(self, text: str) -> bool:
        """Return whether the normalized ``text`` has one of the words or their equivalents."""
        words, equivalents, _ = self._patterns
        return bool(words.search(text) or equivalents.search(text))

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [_compile_phrases(text) for text in (self.words, self.equivalents, self.exceptions)]


@cache
def load_word_classes() -> list[WordClass]:
    tables = tomllib.loads(files(__package__).joinpath("word_classes.toml").read_text("utf-8"))
    return [WordClass(name, **fields) for name, fields in tables.items()]


def normalize_words(text: str) -> str:
    """Return the words of ``text`` in lower case, separated by spaces and without contractions."""
    # "US" and "May" are names, and so is the numeral in "World War I".
    text = re.sub(r"\bUS\b|(?<=[a-z,] )(?:May|Will)\b|(?<=War )I\b", "name", text)
    text = text.lower().translate(STRAIGHT_QUOTES)
    for pattern, expansion in _EXPANSIONS.items():
        text = re.sub(pattern, expansion, text)
    return " ".join(re.findall(r"[^\W_]+", text))


def find_class_changes(original: str, rewrite: str) -> Iterator[str]:
    """Yield a reason for each word class that ``rewrite`` drops or adds."""
    old, new = normalize_words(original), normalize_words(rewrite)
    for word_class in load_word_classes():
        if not word_class.may_drop and word_class.is_lost(old, new):
            yield f"It drops {word_class.name}."
        if not word_class.may_add and word_class.is_lost(new, old):
            yield f"It adds {word_class.name}."


def list_forbidden_words(sentence: str) -> frozenset[str]:
    """Return the lower-case words that no faithful rewrite of ``sentence`` contains."""
    text = normalize_words(sentence)
    words = {
        word
        for word_class in load_word_classes()
        if not word_class.may_add and not word_class.occurs_in(text)
        for word in word_class.words.split()
        if word.isalpha()
    }
    return frozenset(words | NUMBER_WORDS).difference(text.split(), _list_words(sentence))


def list_required_words(sentence: str) -> frozenset[str]:
    """Return the lower-case words of ``sentence`` that a faithful rewrite keeps."""
    classes = (word_class for word_class in load_word_classes() if word_class.is_required)
    required = NUMBER_WORDS.union(*(word_class.words.split() for word_class in classes))
    names = re.findall(r"(?<=[\w,;] )[A-Z]\w*|\w*\d\w*", sentence)
    return required.intersection(normalize_words(sentence).split()).union(map(str.lower, names))


def _list_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _compile_phrases(phrases: str) -> re.Pattern[str]:
    alternatives = (phrase.replace("_", " ").replace("*", r"\w*") for phrase in phrases.split())
    return re.compile(rf"\b(?:{'|'.join(alternatives) or '(?!)'})\b")
