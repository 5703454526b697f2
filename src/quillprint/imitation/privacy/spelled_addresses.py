"""Detection of e-mail addresses that are spelled out, as in "jane at example dot com"."""

import re
from collections.abc import Iterator

from quillprint.imitation.privacy.domains import TLDS, is_frequent_word
from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan

_AT, _DOT = (rf"(?: {word} | ?[\[({{<]{word}[\])}}>] ?)" for word in ("at", "dot"))
_ADDRESS_HEAD = re.compile(
    rf"(?<![\w.+'’-])(?P<user>\w[\w.+-]*+(?:{_DOT}\w++){{0,2}})(?P<at>{_AT}|@)"
    rf"(?P<host>\w[\w.-]*+){_DOT}\Z",
    re.IGNORECASE,
)
_DOMAIN_TAIL = re.compile(rf"(?:[\w-]++{_DOT}){{0,3}}(?P<tld>[a-z]++)(?!['’]?\w)", re.IGNORECASE)
_DOT_END = re.compile(r"[\])}>] ?| ")
_DOT_WORDS = re.compile("dot"), re.compile("DOT")  # two literal searches beat one alternation
_MAIL_PROVIDER = re.compile(
    "gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|proton|protonmail|fastmail|gmx|yandex"
    "|example",
    re.IGNORECASE,
)
_ADDRESS_CUE = re.compile(
    r"(?:mail|\bcontact|\breach|\bwrite|\baddress)(?: me| us)?(?: to| is| at| on|:)? \Z",
    re.IGNORECASE,
)
_MAX_HEAD_LENGTH, _CUE_WINDOW = 100, 20


def find_spelled_addresses(text: str) -> Iterator[PrivateSpan]:
    """Yield the spelled-out addresses in ``text``. Spans are unordered."""
    for pattern in _DOT_WORDS:
        for dot in pattern.finditer(text):
            if not (separator := _DOT_END.match(text, dot.end())):
                continue
            position = separator.end()
            tail = _DOMAIN_TAIL.match(text, position)
            if tail and tail["tld"].lower() in TLDS:
                head = _ADDRESS_HEAD.search(text, max(position - _MAX_HEAD_LENGTH, 0), position)
                if head and _is_address(head):
                    yield PrivateSpan(head.start(), tail.end(), PrivateKind.EMAIL)


def _is_address(head: re.Match[str]) -> bool:
    """Return whether ``head`` begins an address, and not prose such as "jobs at a dot com"."""
    return bool(
        head["at"].lower() != " at "
        or _MAIL_PROVIDER.fullmatch(head["host"])
        or _ADDRESS_CUE.search(head.string, max(head.start() - _CUE_WINDOW, 0), head.start())
        or not (is_frequent_word(head["user"]) or is_frequent_word(head["host"]))
    )
