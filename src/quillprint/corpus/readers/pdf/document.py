"""Reader for PDF: the text layer as paragraphs."""

from quillprint.corpus.documents import UnreadableError, format_names
from quillprint.corpus.readers.contents import Prose, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.hyphenation import rejoin_broken_words
from quillprint.corpus.readers.pdf.columns import split_columns
from quillprint.corpus.readers.pdf.layout import build_paragraphs, remove_running_heads
from quillprint.corpus.readers.pdf.worker import extract_lines


def read_pdf(data: bytes) -> Prose:
    pages = extract_lines(data)
    if not any(pages):
        raise UnreadableError("it holds pictures of pages but no text. Run OCR on it first.")
    body = remove_running_heads(pages)
    cuts = ["running heads and page numbers."] if body != pages else []
    if blank_pages := [str(number) for number, page in enumerate(pages, start=1) if not page]:
        cuts.append(f"pages with no text, which may need OCR ({format_names(blank_pages)}).")
    paragraphs = build_paragraphs([column for page in body for column in split_columns(page)])
    return strip_boilerplate(join_paragraphs(rejoin_broken_words(paragraphs), cuts))
