"""Names and personal details in a text. No edit removes them, and any can identify the writer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from quillprint.features.background import is_common_word
from quillprint.rewriting.drafts import Span
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS

_MONTH = (
    "(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
)
_PERSONAL_NOUNS = (
    "wife|husband|partner|son|daughter|child|children|kids|mother|mom|mum|father|dad|parents"
    "|brother|sister|boss|manager|supervisor|colleagues?|co-?workers?|team|office|department|desk"
    "|shift|job|employer|company|school|university|doctor|neighbou?rs?|home ?town|birthday|name"
)
_CAPITALIZED = r"[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩА-Я](?:[^\W\d_]|['’-](?!s\b)(?=\w))+"
# In order of priority: a span gets the first kind that matches it.
_PATTERN_SOURCES = {
    "e-mail address": r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "link": r"\b(?:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)]",
    "handle": r"(?<!\w)@\w{2,}",
    "date": rf"\b\d{{1,2}}(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? \d{{4}})?"
    rf"|\b{_MONTH} \d{{1,4}}(?:st|nd|rd|th)?\b(?:, \d{{4}})?"
    r"|\b\d{1,4}([/.-])\d{1,2}\1\d{2,4}\b",
    "phone or account number": r"(?<![\w.,])\+?\(?\d(?:[ ().-]{0,2}\d){6,18}\b(?<!\d{4}-\d{4})",
    "street address": rf"\b\d{{1,5}} (?:{_CAPITALIZED} ){{1,3}}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive)\b",
    "about you": rf"\b(?:[Mm]y|[Oo]ur) (?:\w+ )?(?:{_PERSONAL_NOUNS})\b"
    r"|\bI(?: am|['’]m| was| turned) \d{1,2}\b(?: years old)?"
    r"|\bI(?: have|['’]ve)? (?:work|worked|live|lived|studied|teach|taught|grew up|was born|joined"
    r"|graduated)(?: (?:at|in|for|as|from|on)\b(?: [\w'’-]+){1,3})",
    "name": rf"\b(?:(?:Dr|Mr|Mrs|Ms|Prof)\. )?{_CAPITALIZED}"
    rf"(?: (?:[A-Z]\. )?{_CAPITALIZED}){{0,4}}",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _PATTERN_SOURCES.items()}
_FUNCTION_WORDS = frozenset(ENGLISH_FUNCTION_WORDS.split())
MAX_LISTED_NAMES = 50


@dataclass(frozen=True)
class IdentifyingDetail:
    """A string that may identify the writer or another person.

    Attributes:
        kind: Its category, such as ``name`` or ``date``.
        text: The string.
        places: Its spans. Empty for a detail outside the text, such as a link target.
    """

    kind: str
    text: str
    places: tuple[Span, ...]


def find_details(text: str) -> tuple[IdentifyingDetail, ...]:
    """Return the details that match a pattern. Facts that only the writer knows are missed."""
    is_matched = bytearray(len(text))
    spans_by_detail: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for kind, pattern in _PATTERNS.items():
        for match in pattern.finditer(text):
            start, end = _trim_name(text, *match.span()) if kind == "name" else match.span()
            if start < end and not any(is_matched[start:end]):
                is_matched[start:end] = b"\1" * (end - start)
                spans_by_detail[kind, " ".join(text[start:end].split())].append((start, end))
    return tuple(IdentifyingDetail(*key, tuple(spans)) for key, spans in spans_by_detail.items())


def format_name_list(names: Sequence[str]) -> str:
    """Join up to ``MAX_LISTED_NAMES`` of ``names`` for a notice, and count the rest."""
    omitted_count = len(names) - MAX_LISTED_NAMES
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(f"“{name}”" for name in names[:MAX_LISTED_NAMES]) + suffix


def _trim_name(text: str, start: int, end: int) -> Span:
    """Return the span without its first word, if that is capitalized only to open a sentence."""
    first_word, _, rest = text[start:end].partition(" ")
    prefix = text[max(start - 6, 0) : start].rstrip(" \"“‘'(")
    opens_sentence = not prefix or not (prefix[-1].isalnum() or prefix[-1] in ",;&")
    word = first_word.lower().replace("’", "'")
    if word.startswith("i'") or (
        opens_sentence and (word in _FUNCTION_WORDS or (not rest and is_common_word(word)))
    ):
        return start + len(first_word) + 1, end
    return start, end
