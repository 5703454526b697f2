"""A draft with the analyses that rewriters and filters share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.edits import Proposal, apply_edits
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.rewriting.rules.spelling_convention import SpellingConvention
from quillprint.rewriting.rules.syntax import Sentence, parse_sentences
from quillprint.rewriting.rules.typography import normalize_typography
from quillprint.text.languages import is_english


@dataclass(frozen=True)
class ParsedDraft:
    """A draft and its parse.

    Attributes:
        sentences: Empty unless the draft is English.
        selected_edits: The edits that the pipeline has selected so far, in order.
    """

    draft: Draft
    is_english: bool
    sentences: Sequence[Sentence]
    protected_spans: ProtectedSpans
    spelling_convention: SpellingConvention
    selected_edits: Sequence[Proposal] = ()

    @property
    def text(self) -> str:
        return self.draft.text

    def find_sentence_index(self, offset: int) -> int:
        """Return the index of the last sentence that starts at or before ``offset``, else 0."""
        return max(bisect_right(self.sentences, offset, key=lambda sentence: sentence.start) - 1, 0)

    def get_context_span(self, edit: Proposal) -> Span:
        """Return the span of the sentences that ``edit`` overlaps."""
        first = self.sentences[self.find_sentence_index(edit.start)]
        last = self.sentences[self.find_sentence_index(edit.end - 1)]
        return min(first.start, edit.start), max(last.end, edit.end)

    def get_edits(self, span: Span) -> list[Proposal]:
        """Return the selected edits that lie within ``span``."""
        first, stop = (
            bisect_left(self.selected_edits, offset, key=lambda edit: edit.start) for offset in span
        )
        return [edit for edit in self.selected_edits[first:stop] if edit.end <= span[1]]

    def render_span(self, span: Span, edits: Sequence[Proposal] = ()) -> str:
        """Return the text of ``span`` with ``edits`` applied, normalized and on one line."""
        start, end = span
        shifted = (replace(edit, start=edit.start - start, end=edit.end - start) for edit in edits)
        return " ".join(normalize_typography(apply_edits(self.text[start:end], shifted)).split())


def parse_drafts(drafts: Sequence[Draft], keep: Sequence[str] = ()) -> list[ParsedDraft]:
    """Parse the English ``drafts``, and protect the phrases in ``keep`` in all of them."""
    english_texts = [draft.text if is_english(draft.text) else "" for draft in drafts]
    documents = []
    for draft, text, sentences in zip(
        drafts, english_texts, parse_sentences(english_texts), strict=True
    ):
        protected_spans = ProtectedSpans(draft, keep)
        convention = SpellingConvention(draft.text, sentences, protected_spans)
        documents.append(ParsedDraft(draft, bool(text), sentences, protected_spans, convention))
    return documents
