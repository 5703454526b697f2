"""Content that no edit may change, whichever rewriter proposed it.

Code, links, citations, quotations, mentioned words and the user's phrases are *fixed spans*: no
rule edits them, and a paraphrase of their sentence must contain them unchanged. Names, numbers,
negations and modal verbs may move with their clause, but a replacement must contain all of those
that it replaces. For a paraphrase, ``fidelity`` checks the last two, which it may reword.
"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from quillprint.rewriting.drafts import STRAIGHT_QUOTES, Draft, Span, make_word_set
from quillprint.rewriting.edits import Proposal, trim_edit
from quillprint.rewriting.markup import Markup, merge_spans
from quillprint.runtime.arrays import Bools
from quillprint.text.quotations import find_quotation_spans

_VERBATIM_CONTENT = re.compile(
    r"""^[ ]{0,3}(?P<fence>```|~~~).*?(?:^[ ]{0,3}(?P=fence)|\Z)
    | (?P<ticks>`{1,3})[^`\n]+(?P=ticks)
    | (?<![\w.+-])(?:[a-z][a-z+]{1,9}://|www\.)[^\s<>"“”]*[^\s<>"“”.,;:!?)]
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | (?<!\w)[@\#]\w+
    | </?[a-z][^<>\n]{0,200}>
    | (?<![\w/\\.])[\w.]*(?:[a-z0-9]_[a-z0-9]|\w\(\)|\w[/\\][\w.]+[/\\]|\w\.[a-z]{2,4}\b)[\w./\\]*
    | (?<!\S)--?[a-z][\w-]+(?=\s|\Z)(?![^\n]{0,200}--)
    | ^[ ]{0,3}[>|][^\n]*
    | ^(?:[ ]{4}|\t)[^\n]{0,100}[=;{}():][ \t]*$
    | ^(?:[ ]{4}|\t)[^\n]{0,40}[ ]=[ ][^\n]{0,60}$
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# "(Smith, 2011, p. 4)", "(see Li et al. 2020a; Roe 1999)", "(Smith 45)", "(ibid.)", "[3, 5-7]".
_CITATION = re.compile(
    r"""\( (?: (?:(?:see|cf\.|e\.g\.,?|also|qtd\.|in|as|cited)\s+){0,3}
               (?: (?:[^\W\d_a-z][\w.'’-]*+|et|al\.|and|&|van|von|der?) ,?\s+ ){1,12}
               (?:pp?\.\s*)? (?:\d|n\.d\.|ibid)
             | (?:1[5-9]|20)\d\d[a-z]?(?=[,:;)]) | pp?\.\s*\d | [Ii]bid\b | op\.\s*cit\b )
        [^()]{0,200} \)
      | \[ \d{1,4} (?:\s?[,;–-]\s?(?:pp?\.\s?)?\d{1,4}){0,20} \]
    """,
    re.VERBOSE,
)
_OPENING_MARKS, _CLOSING_MARKS = "\"'`“”„‘‚«»‹›「『", "\"'“”‘’«»‹›」』"
# Words that are mentioned rather than used: "the word upon", "spelled it recieve", "teh [sic]".
_MENTIONED_WORD = re.compile(
    r"""\b(?: (?:the|a|that|this|his|her|my|your|their)\s+
              (?:word|term|verb|noun|adjective|adverb|(?:mis)?spelling|typo)s?
            | (?:mis)?spel(?:ls|led|t|l(?=\s+it\b))(?:\s+(?:it|\w+\s+as|as))? )
          :?\s+[*_]*(?!(?:of|is|was|that|which|in|to|and|out)\b)
          (?P<after>[^\W_]+(?:['’]\w+)?(?:[*_]*\s+(?:and|or)\s+[*_]*[^\W_]+)?)
      | (?<![^\W_])(?P<before>[^\W_]++)[*_]*+\s++
          (?: [(\[]sic\b
            | (?:is|was)\s+(?:(?:mis)?spel(?:led|t)|an?\s+(?:\w+\s+)?(?:misspelling|typo))\b )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_NEGATIONS = "not never no none nothing nobody nowhere neither nor without hardly unless"
_MODALS = "can could may might must shall should will would ought"
_MEANING_WORDS = make_word_set(f"{_NEGATIONS} {_MODALS}")
_EXPANSIONS = {
    r"\bcan't\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"\bshan't\b": "shall not",
    r"n't\b": " not",
    r"'ll\b": " will",
    r"'d\b(?! (?:\w+ly |never |already |just )?(?:been|\w+ed)\b)": " would",
    r"\b(?:scarcely|barely)\b": "hardly",
    r"\bno ?(?:one|body)\b": "nobody",
}
_NUMBER = re.compile(
    r"\d(?:[\d.,:/]*\d)?|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mb]illion|dozen|half|twice)s?\b"
)
_NAME = re.compile(r"(?<=[\w,;] )(?!I\b)[^\W\d_a-z]\w*")
# Two capitalised words in a row may be a title, even at the start of a sentence.
_TITLE = re.compile(r" ?\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_REWORDING_KINDS = make_word_set(
    "word function phrase that spelling misspelling contraction relative order"
)


class ProtectedSpans:
    """The protected content of ``draft``, including every occurrence of a phrase in ``keep``."""

    def __init__(self, draft: Draft, keep: Sequence[str] = ()) -> None:
        self._text = text = draft.text
        patterns = [_VERBATIM_CONTENT, _CITATION, *map(_compile_phrase, keep)]
        verbatim_spans = [match.span() for pattern in patterns for match in pattern.finditer(text)]
        self._is_verbatim = _build_mask([*draft.protected_spans, *verbatim_spans], len(text))
        prose = "".join(
            " " if is_masked else character
            for character, is_masked in zip(text, self._is_verbatim, strict=True)
        )
        mentions = [match.span(match.lastgroup or 0) for match in _MENTIONED_WORD.finditer(text)]
        quotations = find_quotation_spans(prose)
        self._is_quoted = _build_mask([*quotations, *mentions], len(text))
        quotations = [_include_marks(text, *span) for span in quotations]
        self._is_fixed = _build_mask([*quotations, *mentions], len(text)) | self._is_verbatim
        self._markup = Markup(draft)
        self._is_title = _build_mask([match.span() for match in _TITLE.finditer(text)], len(text))
        boundary_spans = [(offset, offset + 1) for offset in draft.markup_boundaries]
        self._is_boundary = _build_mask(boundary_spans, len(text))

    def allows_edit(self, proposal: Proposal) -> bool:
        """Return whether ``proposal`` changes the text and preserves all protected content."""
        old = self._text[proposal.start : proposal.end]
        if proposal.kind == "paraphrase":
            return old != proposal.new and self._allows_paraphrase(proposal)
        start, end, new = trim_edit(self._text, proposal)
        if old == proposal.new or self._is_boundary[start + 1 : end].any():
            return False
        if _overlaps_mask(self._is_verbatim, proposal.start, proposal.end):
            return False
        # A space before code ("or `?`") or an equation is not a space before punctuation.
        if proposal.kind == "spacing" and (
            self._is_verbatim[end : end + 1].any() or self._is_boundary[end : end + 1].any()
        ):
            return False
        if _overlaps_mask(self._is_quoted, start, end):
            return False
        if proposal.kind in _REWORDING_KINDS and self._is_title[start : max(end, start + 1)].any():
            return False
        if self._text.count("\n", start, end) != new.count("\n"):
            return False
        suffix = self._text[proposal.end : proposal.end + 24]
        old_names = Counter(name for name in _NAME.findall(old) if name[0].isupper())
        if old_names - Counter(re.findall(r"\w+", proposal.new)):
            return False
        return _count_invariants(old + suffix) == _count_invariants(proposal.new + suffix)

    def overlaps_span(self, start: int, end: int) -> bool:
        """Return whether the span overlaps content that is fixed in position."""
        masks = self._is_verbatim, self._is_quoted
        return any(_overlaps_mask(mask, start, end) for mask in masks)

    def has_verbatim_line(self, start: int, end: int) -> bool:
        """Return whether the span has several lines, one of which is all code or other markup."""
        lines = list(_LINE.finditer(self._text, start, end))
        return len(lines) > 1 and any(
            self._is_verbatim[line.start() : line.end()].all() for line in lines
        )

    def list_fixed_spans(self, start: int, end: int) -> list[Span]:
        """Return the sorted, disjoint parts of a span that its paraphrase must contain unchanged.

        They are its quotations with their marks, code, links, citations, kept phrases, mentioned
        words and markup anchors.
        """
        return merge_spans(
            [*self._list_fixed_content(start, end), *self._markup.find_anchors(start, end)]
        )

    def _list_fixed_content(self, start: int, end: int) -> list[Span]:
        runs = re.finditer(b"\1+", self._is_fixed[start:end].tobytes())
        return [(start + run.start(), start + run.end()) for run in runs]

    def _allows_paraphrase(self, proposal: Proposal) -> bool:
        old, new = self._text[proposal.start : proposal.end], _normalize_text(proposal.new)
        if _BLANK_LINE.search(old) or self._markup.split_edit(proposal) is None:
            return False
        old, remainder = _normalize_text(old), new
        spans = self._list_fixed_content(proposal.start, proposal.end)
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            content = _normalize_text(self._text[start:end])
            # A quotation that continues outside the edit must stay at that edge.
            if (_overlaps_mask(self._is_fixed, start, start) and not new.startswith(content)) or (
                _overlaps_mask(self._is_fixed, end, end) and not new.endswith(content)
            ):
                return False
            if content not in remainder:
                return False
            remainder = remainder.replace(content, "\0", 1)
        names = {name for name in _NAME.findall(old) if name[0].isupper()}
        return (
            old.count('"') == new.count('"')
            and names <= set(re.findall(r"\w+", new))
            and set(_NUMBER.findall(old.lower())) == set(_NUMBER.findall(new.lower()))
        )


def _normalize_text(text: str) -> str:
    return " ".join(text.translate(STRAIGHT_QUOTES).split())


def _include_marks(text: str, start: int, end: int) -> Span:
    """Extend the span of a quotation over its marks, each of which has at most two characters."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    return (
        start - len(before) + len(before.rstrip(_OPENING_MARKS)),
        end + len(after) - len(after.lstrip(_CLOSING_MARKS)),
    )


def _compile_phrase(phrase: str) -> re.Pattern[str]:
    """Return a pattern for ``phrase`` that ignores case, spacing and the style of apostrophes."""
    words = r"\s+".join(map(re.escape, phrase.translate(STRAIGHT_QUOTES).split()))
    return re.compile(rf"(?<!\w){words}(?!\w)".replace("'", "['’]") if words else "(?!)", re.I)


def _build_mask(spans: Sequence[Span], length: int) -> Bools:
    mask = np.zeros(length, dtype=bool)
    for start, end in spans:
        mask[start:end] = True
    return mask


def _overlaps_mask(mask: Bools, start: int, end: int) -> bool:
    """Return whether the span covers a masked character or, if empty, lies between two."""
    if start == end:
        return bool(0 < start < len(mask) and mask[start - 1] and mask[start])
    return bool(mask[start:end].any())


def _count_invariants(text: str) -> Counter[str]:
    """Count the numbers, negations and modal verbs, with contractions expanded."""
    text = text.lower().translate(STRAIGHT_QUOTES)
    for pattern, expansion in _EXPANSIONS.items():
        text = re.sub(pattern, expansion, text)
    meaning_words = [word for word in re.findall(r"[a-z]+", text) if word in _MEANING_WORDS]
    return Counter([*meaning_words, *_NUMBER.findall(text)])
