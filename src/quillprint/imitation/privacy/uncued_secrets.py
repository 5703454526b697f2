"""Detection of short passwords and codes by their form alone, with no cue word nearby.

Such a value tells nothing about style, so removing a harmless one costs little.
"""

import re
from collections.abc import Iterator

from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan

_FROM_DIGIT = re.compile(r"[0-9]\S*")
_WORD_START = re.compile(r"\S*\Z")
_PUNCTUATION = "\"'“”‘’`*_()[]{}<>.,;:?!…"
_MAX_LENGTH = 40
# Three letters and then a digit, as in "hunter2", or digits among letters, as in "x7k2m9". A number
# with a unit or a suffix, such as "100mph" or "1990s", has neither.
_PASSWORD = re.compile(
    r"(?=.{6})(?=[A-Za-z0-9!@#$%^&*+_?]+\Z)"
    r"(?:.*[A-Za-z]{3}[!@#$%^&*+_?]*[0-9]|.*[A-Za-z][0-9]+[A-Za-z](?:.*[A-Za-z]|.*[0-9])"
    r"|[0-9]{3,}[A-Z][a-z]{3})"
)
_CODE = re.compile(r"#?(?!(?:1[5-9]|20)\d\d\b|[1-9]\d?00+\b)\d{4,8}#?")  # no year or round number


def find_uncued_secrets(text: str, *, is_post: bool) -> Iterator[PrivateSpan]:
    """Yield the words that look like a password and, if ``is_post``, like a numeric code.

    Prose keeps its numbers, which are mostly quantities.
    """
    for match in _FROM_DIGIT.finditer(text):
        prefix = _WORD_START.search(text, max(match.start() - _MAX_LENGTH, 0), match.start())
        assert prefix is not None
        word = (prefix[0] + match[0]).lstrip(_PUNCTUATION)
        start, word = match.end() - len(word), word.rstrip(_PUNCTUATION)
        is_secret = len(word) <= _MAX_LENGTH and (
            _PASSWORD.match(word) or (is_post and _CODE.fullmatch(word))
        )
        if is_secret and not re.fullmatch(r":\w+:", prefix[0] + match[0]):  # an emoji's name
            yield PrivateSpan(start, start + len(word), PrivateKind.PASSWORD)
