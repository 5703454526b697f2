"""Detection of private values by their form: mentions, links, addresses and long numbers."""

import ipaddress
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from quillprint.imitation.privacy.domains import find_domain_end
from quillprint.imitation.training_corpus.emoticons import CUSTOM_EMOJI
from quillprint.runtime.arrays import Array, Bools
from quillprint.runtime.kernels import kernel
from quillprint.text.alphabet import encode_code_points


class PrivateKind(StrEnum):
    """The kinds of private value. Each member's value is its label in notices."""

    KEY = "keys and tokens"
    PASSWORD = "passwords and codes"
    ACCOUNT = "card and account numbers"
    IP_ADDRESS = "IP addresses"
    LINK = "links"
    EMAIL = "e-mail addresses"
    PHONE = "phone numbers"
    MENTION = "mentions"


class PrivateSpan(NamedTuple):
    """The private value ``text[start:end]``."""

    start: int
    end: int
    kind: PrivateKind


_URL_TAIL = r"""(?:[^\s<>"“”()]|\([^\s()]*\))*(?:[^\s<>"“”().,;:!?'’\]]|\([^\s()]*\))"""
_URL_SUFFIX = re.compile(rf"(?::\d+)?(?:/(?:{_URL_TAIL})?|[?#]\w+={_URL_TAIL})?")
_IDENTIFIER = re.compile(
    rf"""(?P<emoji>{CUSTOM_EMOJI})
    |(?P<mention><(?:@[!&]?|\#)\w{{1,30}}(?:\|[^>\n]{{0,80}})?>|<!(?:everyone|here|channel)>
        |@\u2068[^\u2069\n]{{0,80}}\u2069|(?<![\w/])/?u/[\w-]{{3,30}})
    |(?P<url>\b(?i:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:){_URL_TAIL})
    |(?P<address>(?<![\w.+'%-])(?:\w[\w.+'%-]{{0,63}})?[@＠]\+?\w(?:[\w.@-]*\w)?(?:\#\d{{4}})?
        |[@＠]\w(?:[\w.@-]*\w)?)
    |(?P<vanity>\b1-8\d\d-[A-Z][A-Z\d-]{{6,12}})
    |(?P<iban>\b(?:[A-Z]{{2}}\d\d(?:[ \xa0-]?[A-Z\d]{{4}}){{2,7}}(?:[ \xa0-]?[A-Z\d]{{1,3}})?
        |[a-z]{{2}}\d\d[ ]?[a-z\d]{{4}}(?:[ ]?\d{{4}}){{1,6}}(?:[ ]?\d{{1,3}})?)\b)
    |(?P<ipv4>(?<!\w)(?<!\d\.)(?:\d{{1,3}}\.){{3}}\d{{1,3}}(?!\.?\d))
    |(?P<ipv6>(?<!\w)(?i:(?:[\da-f]{{1,4}}::?){{1,7}}[\da-f]{{1,4}})(?![\w])(?<=\w))
    |(?P<domain>(?<![^\W_])(?<!\w\.)(?:[^\W_][\w-]{{0,62}}\.){{1,8}}
        (?:[A-Za-z]{{2,24}}(?=[\u2e80-\ud7af])|[^\W\d_]{{2,24}}(?![^\W_])))
    |(?<![\d$£€])(?<!\d[.,])
        (?P<number>(?:\+[ ]?|\(\+?)?\d
            (?:(?:[.\u2010-\u2013/-]|\)?[^\S\n]?|[ ]?\(|\)-|[ ]-[ ])\d){{6,}})
    |(?P<space>\s)
    """,
    re.VERBOSE,
)
_PUBLIC_NUMBER = re.compile(
    r"""(?:(?:1\d|20)\d\d[^\d.]{0,3}){2,}(?<=\D\d{4})  # years
    |(?:1\d|20)\d\d[./-][01]?\d[./-][0-3]?\d(?:\ \d\d?)?  # dates, with an optional hour
    |[0-3]?\d[./-][0-3]?\d[./-](?:(?:1\d|20)\d\d(?:\ \d\d?)?|\d\d\ \d\d?)
    |[1-9]\d{0,2}(?:[.\s]?\d{3})?[.\s]?000(?:[.\s]?000)*|\d\.\d+|\d+\.\d\d?  # amounts
    |\d{1,4}\.\d{1,3}(?:[/–-]|\ -\ |\ )\d{1,4}(?:\.\d{1,3})?(?<!\d{4})  # ranges of decimals
    |[1-9]\d{0,2}00[–-][1-9]\d?[05]00  # ranges of round numbers
    |(?:19|20)\d\d[/-]\d\d(?:\ \d{1,3})?|\d{1,3}-\d\d?/\d\d?  # fiscal years, fractions
    """,
    re.VERBOSE,
)
# A fast prefilter: it matches in the first whitespace-delimited word of every identifier.
_PREFILTER = re.compile(
    r"""[@＠<:./+\d](?:(?<=[@＠<])|(?<=u/)|(?<=:)[/\w]|(?<=\.)(?:\w\w|\w\.\d)|(?<=(?i:www\.))
    |(?<=(?i:mailto:))|(?<=\+)[ ]\d|(?<=1)-8\d\d-|(?<=\d)(?:\D{0,3}\d){6}|(?<=[A-Za-z]{2}\d)\d)""",
    re.VERBOSE,
)
_EMAIL = re.compile(r"\w[@＠][\w-]+\.\w")
_GROUP_KINDS = {"mention": PrivateKind.MENTION, "url": PrivateKind.LINK}
_CHUNK_LENGTH = 1 << 18
_MIN_ACCOUNT_DIGITS, _MIN_IBAN_DIGITS = 13, 8


def find_identifiers(text: str) -> Iterator[PrivateSpan]:
    """Yield the identifiers in ``text``, in order. Only prefiltered words are fully matched."""
    position = 0
    for candidate in _find_candidates(text):
        if (start := candidate.start()) < position:
            continue
        while start > position and not text[start - 1].isspace():
            start -= 1
        position = start
        while match := _IDENTIFIER.search(text, position):
            span = _classify_match(match)
            position = span.end if span else match.end()
            if span:
                yield span
            elif match.lastgroup == "space":
                break
            elif match.lastgroup in ("domain", "iban"):
                position = match.start() + 1  # a phone number may begin inside the rejected match
        else:
            return


def count_digits(text: str) -> int:
    return sum(map(str.isdecimal, text))


def _find_candidates(text: str) -> Iterator[re.Match[str]]:
    """Yield every match of ``_PREFILTER``. A kernel finds their starts faster than ``re``."""
    for start in range(0, len(text), _CHUNK_LENGTH):
        codes = encode_code_points(text[start : start + _CHUNK_LENGTH + 1])
        positions = (
            _find_start_indices(codes, _CHUNK_LENGTH, _build_start_table()) + start
        ).tolist()
        yield from filter(None, map(partial(_PREFILTER.match, text), positions))


@kernel
def _find_start_indices(codes: Array, length: int, is_start: Array) -> Array:
    """Return the indices below ``length`` of ``is_start`` characters other than full stops."""
    indices, count = np.empty(len(codes), dtype=np.int32), 0
    for index in range(min(len(codes), length)):
        if codes[index] < len(is_start) and is_start[codes[index]]:
            indices[count] = index
            count += codes[index] != 0x2E or codes[min(index + 1, len(codes) - 1)] > 0x20
    return indices[:count]


@cache
def _build_start_table() -> Bools:
    """Return a mask of the code points that begin ``_PREFILTER``. Unicode has no later digit."""
    characters = np.arange(0x20000, dtype=np.uint32).view("U1")
    return np.asarray(np.strings.isdecimal(characters) | np.isin(characters, list("@＠<:./+")))


def _classify_match(match: re.Match[str]) -> PrivateSpan | None:
    """Return the private span that starts at ``match``, or None for a false positive."""
    value, (start, end), text = match[0], match.span(), match.string
    match match.lastgroup:
        case "mention" | "url" as group:
            kind = _GROUP_KINDS[group]
        case "address":
            kind = PrivateKind.EMAIL if _EMAIL.search(value) else PrivateKind.MENTION
        case "iban" if count_digits(value) >= _MIN_IBAN_DIGITS:
            kind = PrivateKind.ACCOUNT
        case "ipv4" | "ipv6" if _is_ip_address(value):
            kind, end = PrivateKind.IP_ADDRESS, _skip_url_suffix(text, end)
        case "domain" if domain_end := find_domain_end(text, start, end):
            kind, end = PrivateKind.LINK, _skip_url_suffix(text, domain_end)
        case "vanity":
            kind = PrivateKind.PHONE
        case "ipv4" if count_digits(value) >= 8 and not value.endswith(".000"):
            kind = PrivateKind.PHONE
        case "number" if not _PUBLIC_NUMBER.fullmatch(value.lstrip("(")):
            is_account = count_digits(value) >= _MIN_ACCOUNT_DIGITS and "+" not in value
            kind = PrivateKind.ACCOUNT if is_account else PrivateKind.PHONE
        case _:
            return None
    return PrivateSpan(start, end, kind)


def _skip_url_suffix(text: str, position: int) -> int:
    """Return the end of the port, path and query that follow a host ending at ``position``."""
    suffix = _URL_SUFFIX.match(text, position)
    return suffix.end() if suffix else position


def _is_ip_address(value: str) -> bool:
    try:
        ipaddress.ip_address(value)
    except ValueError:
        return False
    return count_digits(value) > 0
