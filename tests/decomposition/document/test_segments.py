import pytest

from quillprint.corpus.documents import Document
from quillprint.decomposition.document.segments import segment_document


@pytest.mark.parametrize(
    ("text", "unquoted_count"),
    [
        ('"Go home. Now," she said.', 2),
        ("It costs “about 5€” here. We paid.", 5),
        ("It roseâ€”by far. We paid. It fellâ€”by less.", 10),
    ],
)
def test_quoted_words_are_not_counted_as_the_authors(text, unquoted_count):
    document = segment_document(Document("note", text))
    assert document.unquoted_word_counts.sum() == unquoted_count
