"""Detect headings, block quotations and reference lists from the layout of plain text.

Excluding an ordinary sentence is a worse error than including a heading, so each rule requires
several conditions.
"""

import re
from typing import NamedTuple

import numpy as np

from quillprint.corpus.documents import Block, BlockKind, Document
from quillprint.text.sentences import Sentences
from quillprint.text.tokens import Tokens

_NUMBERING = r"(?:#+\s*|(?:\d+(?:\.\d+)*\.?|[IVXLC]+\.)\s+)"
_REFERENCES_HEADING = re.compile(
    rf"{_NUMBERING}?(references?( list| cited)?|(select(ed)? )?bibliography|works (cited|consulted)"
    r"|literature( cited)?|sources|further reading|literatur(verzeichnis)?|bibliograph?[ií][ea]"
    r"|références|referencias)\s*[:.]?",
    re.IGNORECASE,
)
_PUBLICATION_DETAIL = re.compile(
    r"\b(1[5-9]|20)\d\d[a-z]?\b|https?://|www\.|\bdoi\b|\bn\.d\.|\bPrint\.|\bWeb\."
)
_ENTRY_START = re.compile(
    r"\[\d+\]\s|(\d+\.\s+|[-*•]\s+)?((van|von|de|der|di|la) )*[^\W\d][\w'’-]+( [^\W\d][\w'’-]+)?"
    r"(, [A-Z]\.|, [A-Z][\w'’-]+( [A-Z][\w'’-]*)?(\.|, (and|et al)| \(\d{4})| [A-Z]{1,3}[,.] )"
)
_SECTION_NUMBER = re.compile(
    rf"{_NUMBERING}\S|(?i:chapter|part|section|book|appendix) (\d+|[IVXLC]+)\b"
)
_FINAL_PUNCTUATION = re.compile(r"[.!?…:;,।؟。！？—–-][\"'”’»)\]*_\s\d]*$")
_FINAL_CITATION = re.compile(r"[.!?\"”]\s*\([^()]*\d[^()]*\)\.?$")
_FULL_QUOTATION = re.compile(r"[\"“«][^\"“”«»]+[\"”»]\s*(\([^()]*\))?\.?")
_MAX_HEADING_WORDS, _MAX_SENTENCE_CASE_HEADING_WORDS, _MAX_PUNCTUATED_HEADING_WORDS = 14, 8, 6
_MAX_ENTRY_WORDS = 90
_MIN_QUOTATION_WORDS = 25  # a shorter paragraph between quotation marks is dialogue
_MIN_ENTRIES_WITHOUT_HEADING = 3


class _Paragraph(NamedTuple):
    start: int
    end: int
    text: str
    line_prefixes: list[str]  # the leading whitespace of each line
    indent: int  # the minimum width of ``line_prefixes``
    word_count: int


def find_non_prose_blocks(
    document: Document, tokens: Tokens, sentences: Sentences
) -> tuple[Block, ...]:
    """Return the blocks from the document's markup, and the detected ones that overlap none."""
    paragraphs = _split_paragraphs(tokens, sentences)
    if not paragraphs:
        return document.blocks
    # With one sentence per line, a short line is only a short sentence.
    has_paragraphs = len(sentences) > 1.3 * len(paragraphs)
    kinds: list[BlockKind | None] = [None] * len(paragraphs)
    indents = [paragraph.indent for paragraph in paragraphs]
    weights = [1 + paragraph.word_count // 20 for paragraph in paragraphs]
    body_indent = np.median(np.repeat(indents, weights))
    indented_count = sum(indent > body_indent for indent in indents)
    for index, paragraph in enumerate(paragraphs):
        if paragraph.text.startswith(">") or (
            has_paragraphs and _is_quotation(paragraphs, index, body_indent, indented_count)
        ):
            kinds[index] = "quotation"
        elif re.match(r"#{1,6} \S", paragraph.text) or (
            has_paragraphs and _is_heading(paragraphs, index)
        ):
            kinds[index] = "heading"
    _label_references(paragraphs, kinds)
    starts = np.array([block.start for block in document.blocks])
    ends = np.array([block.end for block in document.blocks])
    detected = [
        Block(kind, start, end)
        for (start, end, *_), kind in zip(paragraphs, kinds, strict=True)
        if kind and np.searchsorted(starts, end) == np.searchsorted(ends, start, side="right")
    ]
    return tuple(sorted([*document.blocks, *detected], key=lambda block: block.start))


def _split_paragraphs(tokens: Tokens, sentences: Sentences) -> list[_Paragraph]:
    text = tokens.texts[0]
    offsets = np.append(sentences.offsets[:-1][sentences.starts_paragraph], len(tokens))
    columns = tokens.starts[offsets[:-1]], tokens.ends[offsets[1:] - 1], tokens.count_words(offsets)
    paragraphs = []
    for start, end, word_count in zip(*(column.tolist() for column in columns), strict=True):
        lines = text[text.rfind("\n", 0, start) + 1 : end].split("\n")
        prefixes = [line[: len(line) - len(line.lstrip())] for line in lines if line.strip()]
        indent = min((len(prefix.expandtabs(4)) for prefix in prefixes), default=0)
        paragraphs.append(
            _Paragraph(start, end, text[start:end], prefixes or [""], indent, word_count)
        )
    return paragraphs


def _is_heading(paragraphs: list[_Paragraph], index: int) -> bool:
    text, word_count = paragraphs[index].text, paragraphs[index].word_count
    following = paragraphs[index + 1 : index + 4]
    if not 0 < word_count <= _MAX_HEADING_WORDS or not text[0].isalnum():
        return False
    if not any(
        other.word_count > _MAX_HEADING_WORDS and _FINAL_PUNCTUATION.search(other.text[-40:])
        for other in following
    ):
        return False
    long_words = [word for word in text.split() if len(word) > 3]
    is_title_case = not any(word[0].islower() for word in long_words) and not text[0].islower()
    is_numbered = bool(_SECTION_NUMBER.match(text))
    if _FINAL_PUNCTUATION.search(text):
        is_uppercase = text.isupper() and text[-1] not in "!?"
        is_short = word_count <= _MAX_PUNCTUATED_HEADING_WORDS
        return is_title_case and (is_uppercase or is_numbered) and is_short
    if index > 0 and paragraphs[index - 1].text.endswith(":"):
        return False
    precedes_prose = following[0].word_count > _MAX_HEADING_WORDS
    is_short = word_count <= _MAX_SENTENCE_CASE_HEADING_WORDS or index == 0 or is_numbered
    is_complete = not text[0].islower() and len(text.split()[-1]) > 3  # not wrapped after "on"
    return is_title_case or (precedes_prose and is_short and is_complete)


def _is_quotation(
    paragraphs: list[_Paragraph], index: int, body_indent: float, indented_count: int
) -> bool:
    paragraph, previous = paragraphs[index], paragraphs[index - 1]
    text, indent, prefix = paragraph.text, paragraph.indent, paragraph.line_prefixes[0]
    follows_colon = index > 0 and previous.text.endswith(":")
    has_citation = bool(_FINAL_CITATION.search(text[-120:]))
    if paragraph.word_count >= _MIN_QUOTATION_WORDS and _FULL_QUOTATION.fullmatch(text):
        return follows_colon or has_citation or indent > body_indent
    if indent < body_indent + 2 or index == 0 or indent <= previous.indent:
        return False
    if len(paragraph.line_prefixes) > 1 or follows_colon:
        return not text.endswith(":")
    # The indent of a single line may only be one author's first-line indent.
    is_isolated = index + 1 < len(paragraphs) and paragraphs[index + 1].indent < indent
    is_rare = indented_count <= max(1, len(paragraphs) // 10)
    follows_blank_line = paragraph.start - previous.end > len(prefix) + 1
    is_code_indent = prefix in (" " * 4, " " * 8)
    return is_isolated and (has_citation or (is_rare and follows_blank_line and is_code_indent))


def _label_references(paragraphs: list[_Paragraph], kinds: list[BlockKind | None]) -> None:
    """Update ``kinds`` for entries below a heading such as "Works cited", or several in a row."""
    index = 0
    while index < len(paragraphs):
        has_heading = bool(_REFERENCES_HEADING.fullmatch(paragraphs[index].text))
        start = stop = index + has_heading
        while stop < len(paragraphs) and _is_reference_entry(paragraphs[stop], has_heading):
            stop += 1
        if stop - start >= (1 if has_heading else _MIN_ENTRIES_WITHOUT_HEADING):
            kinds[index:stop] = ["references"] * (stop - index)
        index = max(stop, index + 1)


def _is_reference_entry(paragraph: _Paragraph, has_heading: bool) -> bool:
    # The limit is per line: entries of similar lengths may have been joined as a wrapped paragraph.
    if paragraph.word_count > _MAX_ENTRY_WORDS * len(paragraph.line_prefixes):
        return False
    starts_as_entry = bool(_ENTRY_START.match(paragraph.text))
    if not has_heading:
        return starts_as_entry and bool(_PUBLICATION_DETAIL.search(paragraph.text))
    words = paragraph.text.split()
    lowercase_count = sum(word.islower() and word.isalpha() for word in words)
    is_mostly_names = lowercase_count / max(len(words), 1) < 0.65
    return starts_as_entry or (is_mostly_names and bool(_PUBLICATION_DETAIL.search(paragraph.text)))
