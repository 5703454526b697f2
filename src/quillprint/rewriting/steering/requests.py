"""The parts of a document that a sentence model receives, one request each."""

import re
from dataclasses import dataclass

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.rules.typography import normalize_typography

_MIN_FREE_WORDS, _MAX_UNDIVIDED_WORDS, _MAX_WORDS = 4, 45, 90
_SHORT_SENTENCE_WORDS, _MAX_JOINED_WORDS = 7, 28
_MAX_SHOWN_WORDS, _CONTEXT_WORDS = 9, 16
_MAX_SHOWN_CHARACTERS, _MAX_REQUEST_CHARACTERS = 70, 800
_WORD = re.compile(r"[^\W\d_]+(?:'\w+)?")
_ANAPHORIC_OPENING = re.compile(
    r"(?:\S+ )?(?:he|she|they|his|her|their|(?:this|that|these|those) (?:is|was|are|were))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SentenceRequest:
    """One attempt at rewriting a span.

    Attributes:
        key: The caller's identifier of the span.
        text: The span on one line, with each long fixed span abbreviated.
        context: The end of the sentence before, if ``text`` opens with a pronoun.
        fixed_texts: Each fixed span as ``text`` shows it, and as the document has it.
        attempt: The number of earlier attempts. Each attempt decodes differently.
        is_continuation: Whether the span starts after a semicolon, inside a sentence.
    """

    key: int
    text: str
    context: str = ""
    fixed_texts: tuple[tuple[str, str], ...] = ()
    attempt: int = 0
    is_continuation: bool = False

    def normalize_reply(self, reply: str) -> str:
        """Return ``reply`` on one line. For part of a sentence, it fits the other parts."""
        reply = " ".join(normalize_typography(reply).split())
        if self.text.endswith(";"):
            reply = reply.rstrip(".;") + ";"
        first_word = reply.partition(" ")[0]
        if self.is_continuation and not re.match(r"I\b", reply) and first_word not in self.text:
            reply = reply[:1].lower() + reply[1:]
        return reply

    def restore_fixed_spans(self, reply: str) -> str | None:
        """Return ``reply`` with the document's own fixed spans, or None if it altered one."""
        replacements: list[tuple[int, int, str]] = []
        for shown, original in sorted(self.fixed_texts, key=lambda pair: -len(pair[0])):
            spans = (match.span() for match in re.finditer(re.escape(shown), reply))
            free_spans = (
                (start, end)
                for start, end in spans
                if all(end <= other[0] or other[1] <= start for other in replacements)
            )
            if not (span := next(free_spans, None)):
                return None
            replacements.append((*span, original))
        for start, end, original in sorted(replacements, reverse=True):
            reply = reply[:start] + original + reply[end:]
        return reply


def list_rewritable_spans(document: ParsedDraft) -> list[Span]:
    """Return the spans to rewrite: sentences, with short ones joined and long ones divided."""
    spans: list[Span] = []
    for sentence in document.sentences:
        start, end = sentence.start, sentence.end
        if spans and not sentence.opens_paragraph and _should_join(document, spans[-1], start, end):
            start = spans.pop()[0]
        spans.append((start, end))
    parts = (part for span in spans for part in _divide_span(document, *span))
    return [span for span in parts if _is_rewritable(document, span)]


def build_request(document: ParsedDraft, span: Span, key: int, attempt: int) -> SentenceRequest:
    """Return the request for ``span`` of ``document``."""
    parts, fixed_texts, offset = [], [], span[0]
    for start, end in document.protected_spans.list_fixed_spans(*span):
        shown = _abbreviate_text(document.render_span((start, end)))
        parts += [document.text[offset:start], shown]
        fixed_texts.append((shown, document.text[start:end]))
        offset = end
    text = " ".join(
        normalize_typography("".join([*parts, document.text[offset : span[1]]])).split()
    )
    index = document.find_sentence_index(span[0])
    is_continuation = span[0] > document.sentences[index].start
    context = ""
    if (index or is_continuation) and _ANAPHORIC_OPENING.match(text):
        previous_start = document.sentences[index if is_continuation else index - 1].start
        words = document.render_span((max(previous_start, span[0] - 200), span[0])).split()
        context = " ".join(words[-_CONTEXT_WORDS:])
    return SentenceRequest(key, text, context, tuple(fixed_texts), attempt, is_continuation)


def _count_words(document: ParsedDraft, start: int, end: int) -> int:
    return len(document.text[start:end].split())


def _should_join(document: ParsedDraft, previous: Span, start: int, end: int) -> bool:
    word_counts = _count_words(document, *previous), _count_words(document, start, end)
    is_short = min(word_counts) <= _SHORT_SENTENCE_WORDS and sum(word_counts) <= _MAX_JOINED_WORDS
    gap = document.text[previous[1] : start]
    return is_short and "\n" not in gap and document.text[previous[1] - 1] in ".!?"


def _divide_span(document: ParsedDraft, start: int, end: int) -> list[Span]:
    """Divide a long span at the semicolon nearest its middle, recursively."""
    if _count_words(document, start, end) <= _MAX_UNDIVIDED_WORDS:
        return [(start, end)]
    gaps = [
        match.span(1)
        for match in re.compile(r";(\s+)").finditer(document.text, start, end)
        if not document.protected_spans.overlaps_span(*match.span())
    ]
    if not gaps:
        return [(start, end)]
    left_end, right_start = min(gaps, key=lambda gap: abs(2 * gap[0] - start - end))
    return _divide_span(document, start, left_end) + _divide_span(document, right_start, end)


def _is_rewritable(document: ParsedDraft, span: Span) -> bool:
    if _count_words(document, *span) > 2 * _MAX_WORDS:
        return False
    # A rewrite is one line, so it would merge a line of code or of quoted mail into the prose.
    if document.protected_spans.has_verbatim_line(*span):
        return False
    request = build_request(document, span, 0, 0)
    fixed_word_count = sum(len(_WORD.findall(shown)) for shown, _ in request.fixed_texts)
    free_word_count = len(_WORD.findall(request.text)) - fixed_word_count
    is_heading = request.text[-1:].isalnum() and free_word_count <= _SHORT_SENTENCE_WORDS
    return (
        _MIN_FREE_WORDS <= free_word_count <= _MAX_WORDS
        and len(request.text) <= _MAX_REQUEST_CHARACTERS
        and not is_heading
    )


def _abbreviate_text(text: str) -> str:
    """Keep the two ends of a long text, which are enough to fit it into its sentence."""
    words = text.split()
    if len(words) > _MAX_SHOWN_WORDS:
        text = " ".join([*words[:4], "...", *words[-3:]])
    if len(text) > _MAX_SHOWN_CHARACTERS:
        text = f"{text[: _MAX_SHOWN_CHARACTERS // 2]}...{text[-_MAX_SHOWN_CHARACTERS // 4 :]}"
    return text
