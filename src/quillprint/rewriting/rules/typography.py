"""Normalization of typography and spacing to one convention, the same for every writer."""

import re
from collections.abc import Iterator, Sequence

from quillprint.rewriting.drafts import STRAIGHT_QUOTES, Draft
from quillprint.rewriting.edits import Proposal
from quillprint.text.invisible import remove_invisible

# A lone hyphen may be a minus, unless one of these words follows it.
_CLAUSE_OPENERS = (
    "(?:an?|the|and|but|or|so|not|I|it|he|she|we|you|they|this|that|which|who|in|to|as|if)"
)

# Each rule's label, pattern and replacement.
_PUNCTUATION_RULES = {
    "curly quotation marks": (re.compile("[“”]"), '"'),
    "curly apostrophes": (re.compile(r"[‘’]|(?<=[a-z])[´`](?=(?:s|t|ll|re|ve|d|m)\b)"), "'"),
    "the ellipsis as one character": (re.compile("…"), "..."),
    "repeated exclamation marks": (re.compile("(?<=[a-z])!{2,}"), "!"),
    "repeated question marks": (re.compile(r"(?<=[a-z])\?{2,}"), "?"),
    "two hyphens for a dash": (re.compile(r"(?<=[a-z,)])(?: -{2,3} |-{2,3} ?)(?=[A-Za-z])"), "—"),
    "a spaced dash": (
        re.compile(
            rf"(?<=[a-z]{{2}})(?: [–—] |— | —| - (?={_CLAUSE_OPENERS}\b))(?=[a-z]{{2}}|a |I )"
        ),
        "—",
    ),
    "an ampersand for “and”": (re.compile(r"(?<=\b[a-z]{2} )&(?= [a-z]{2})"), "and"),
}
_SPACING_RULES = {
    "two spaces after a sentence": (
        re.compile(r"(?:(?<=[.!?:])|(?<=[.!?][\"”’')]))[ \xa0]{2,4}(?=[\w\"“‘(])"),
        " ",
    ),
    "doubled spaces": (re.compile(r"(?<=[a-z,;])[ \xa0]{2}(?=[A-Za-z])"), " "),
    "spaces that do not break": (re.compile(r"(?<=[a-z,.])\xa0(?=[A-Za-z]{2})"), " "),
    "a space before a mark": (re.compile(r"(?<=[a-z]{2}) (?=[,;:!?.](?: [A-Za-z]|$))", re.M), ""),
    "no space after a comma": (re.compile(r"(?<=[a-z]{3}),(?=[a-z]{3})"), ", "),
}
_LAYOUT_RULES = {
    "spaces at the end of a line": (re.compile(r"(?<=\S)[ \t\xa0]+$", re.M), ""),
    "indented paragraphs": (re.compile(r"^[ \t\xa0]+(?=[A-Z\"“][^\n]{160})", re.M), ""),
}
TYPOGRAPHY_RULES = {**_PUNCTUATION_RULES, **_SPACING_RULES, **_LAYOUT_RULES}


def propose_typography(draft: Draft, *, is_english: bool) -> Iterator[Proposal]:
    """Yield the required edits. Other languages keep their own punctuation and its spacing."""
    rules_by_kind = {
        "typography": _PUNCTUATION_RULES if is_english else {},
        "spacing": {
            **(_SPACING_RULES if is_english else dict(list(_SPACING_RULES.items())[:2])),
            **(_LAYOUT_RULES if draft.has_editable_layout else {}),
        },
    }
    for kind, rules in rules_by_kind.items():
        for name, (pattern, new) in rules.items():
            for match in pattern.finditer(draft.text):
                yield Proposal(*match.span(), new, kind, is_required=True, group=name)


def match_quotes(texts: Sequence[str], reference: str) -> list[str]:
    """Return ``texts`` with curly quotes and apostrophes, if ``reference`` has only curly ones."""
    matched = list(texts)
    for straight, opening, closing in ("'‘’", '"“”'):
        if closing in reference and straight not in reference:
            pattern = re.compile(rf"(?<![^\s(\[—“‘]){straight}(?=\w)(?!(?:s|t|ll|re|ve|d|m)\b)")
            matched = [pattern.sub(opening, text).replace(straight, closing) for text in matched]
    return matched


def normalize_typography(text: str) -> str:
    """Return ``text`` without invisible characters, curly quotes or repeated spaces."""
    return re.sub("[ \xa0]+", " ", remove_invisible(text).translate(STRAIGHT_QUOTES))
