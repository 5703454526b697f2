"""Removal of Project Gutenberg's header, credits and licence, in the forms used since 1971."""

import re

from quillprint.corpus.readers.contents import Prose, remove_spans, slice_prose

_BOILERPLATE_CUT = "Project Gutenberg's header, credits, closing notes and licence."

_MAX_BOILERPLATE_LENGTH = 40_000  # characters
_DELIMITER_TEMPLATE = (
    r"^[^\S\n]*\*{3}\s{0,3}%s\s+OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
)
_FLAGS = re.IGNORECASE | re.MULTILINE
_START = re.compile(_DELIMITER_TEMPLATE % "START" + r"(?:[^*]{0,400}\*{3}|.*)", _FLAGS)
_SMALL_PRINT_END = re.compile(r"^[ \t*]*END[ *]{1,3}THE\s+SMALL\s+PRINT.*", _FLAGS)
_END = re.compile(
    _DELIMITER_TEMPLATE % "END"
    + r"|^[ \t\xa0*]{0,20}(?:The )?End\s+of\s+(?:th(?:e|is)\s+)?(?:Project\s+Gutenberg|PG\s+E)"
    + r"|^[ \t]*\*{3} ?START: FULL LICENSE",
    _FLAGS,
)
_PARAGRAPH = re.compile(r"\s*((?:\S.*\n?[ \t]*)+)")
_CREDIT = re.compile(
    r"^\W*(?:(?:this )?e-?(?:text|book|file) (?:was )?)?"
    r"(?:produced|prepared|transcribed|scanned|typed|proofread|digiti[sz]ed) (?:by|from|and)\b"
    r"|^\W*(?:further corrections|html version|credits:)|transcriber['’]?s['’]? note"
    r"|project\s+gutenberg|gutenberg\.(?:org|net)|distributed\s+proofread|\bpgdp\b",
    re.IGNORECASE,
)
# A transcriber's list of corrections, or the publisher's advertisements after the last line.
_BACK_MATTER = re.compile(
    r"^[ \t]*(THE END\.?)[ \t]*$|^\W{0,20}(?i:(?:typo|errors|errata).{0,50})?(?i:transcriber)",
    re.MULTILINE,
)
_MAX_CREDIT_LENGTH, _MAX_BACK_MATTER_LENGTH = 1000, 6000
_NOTE_LABEL = r"transcriber['’]?s?['’]?\s{1,3}(?:notes?|comments?)\b"
_BRACKETED_NOTE = rf"\[\W{{0,3}}{_NOTE_LABEL}(?:[^\[\]]|\[[^\[\]]{{0,200}}\]){{0,5000}}+\]"
# A note is in brackets, or is a labelled paragraph. After a label alone it is the next paragraph.
_TRANSCRIBER_NOTE = re.compile(
    rf"^[ \t]{{0,40}}{_BRACKETED_NOTE}\s*+| ?{_BRACKETED_NOTE}"
    rf"|(?:\A|(?<=\n\n))(?:_|[^\w\n]){{0,40}}{_NOTE_LABEL}(?=[_* ]{{0,3}}(?:[:.—-]|$))\W*+"
    r"(?:[ \t]*+\S.*\n?){0,30}+\s*+",
    _FLAGS,
)
_TRANSCRIBER_MARKUP = re.compile(r"\[Illustration[^\[\]]{0,1000}\]|_(?<!\w_)(?!_)|_(?<!__)(?!\w)")


def strip_boilerplate(prose: Prose) -> Prose:
    """Return the book without Project Gutenberg's boilerplate and transcribers' notes."""
    book = slice_book(prose)
    if book is prose or ("ranscriber" not in book.text and "RANSCRIBER" not in book.text):
        return book
    spans = [match.span() for match in _TRANSCRIBER_NOTE.finditer(book.text)]
    return remove_spans(book, spans, "the transcriber's notes.") if spans else book


def slice_book(prose: Prose) -> Prose:
    """Return the span between the header and the licence, or ``prose`` if it has neither."""
    start, end = find_book_span(prose.text)
    return (
        prose
        if end - start == len(prose.text)
        else slice_prose(prose, start, end, [_BOILERPLATE_CUT])
    )


def strip_transcriber_markup(prose: Prose) -> Prose:
    """Remove the markup that plain-text editions use for italics and illustrations."""
    text, match_count = _TRANSCRIBER_MARKUP.subn("", prose.text)
    cut = "underscores that stand for italics, and [Illustration] marks."
    return Prose(text, cuts=(*prose.cuts, cut)) if match_count else prose


def find_book_span(text: str) -> tuple[int, int]:
    """Return the start and end offsets of the book within ``text``."""
    ends = text[:_MAX_BOILERPLATE_LENGTH] + text[-_MAX_BOILERPLATE_LENGTH:]
    if "utenberg" not in ends and "UTENBERG" not in ends:
        return 0, len(text)
    start_marker = _START.search(text, 0, _MAX_BOILERPLATE_LENGTH)
    end_marker = _END.search(text, start_marker.end() if start_marker else 0)
    start, end = (
        start_marker.end() if start_marker else 0,
        end_marker.start() if end_marker else len(text),
    )
    # Until 2003 the licence came first; some files have it after a START line too.
    if small_print := _SMALL_PRINT_END.search(
        text, start, min(end, start + _MAX_BOILERPLATE_LENGTH)
    ):
        start = small_print.end()
    if start == 0 and not end_marker:
        return 0, len(text)
    start = _skip_credits(text, start, end)
    if back_matter := _BACK_MATTER.search(
        text, end - min((end - start) // 20, _MAX_BACK_MATTER_LENGTH), end
    ):
        end = back_matter.end() if back_matter[1] else back_matter.start()
    book = text[start:end]
    return end - len(book.lstrip()), max(start + len(book.rstrip()), end - len(book.lstrip()))


def _skip_credits(text: str, start: int, end: int) -> int:
    while paragraph := _PARAGRAPH.match(text, start, end):
        if len(paragraph[1]) > _MAX_CREDIT_LENGTH or not _CREDIT.search(paragraph[1]):
            break
        start = paragraph.end()
    return start
