import pytest

from quillprint.text.delimiters import (
    ANGLE_QUOTES,
    DOUBLE_QUOTES,
    SINGLE_QUOTES,
    find_paired_punctuation,
)
from quillprint.text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "family", "roles"),
    [
        ('He said "no" to a 12" pipe.', DOUBLE_QUOTES, "<>x"),
        ("Er sagte „nein“ und ging.", DOUBLE_QUOTES, "<>"),
        ("She wrote ”if so” and “not“ too.", DOUBLE_QUOTES, "<><>"),
        ("他说：“好。”她说“不”。", DOUBLE_QUOTES, "<><>"),
        ("他说‘好’。", SINGLE_QUOTES, "<>"),
        ("'None o' me!' he said of the boys' hats.", SINGLE_QUOTES, "<.>."),
        ("'Tis true, they 're gone, and I 'm off.", SINGLE_QUOTES, "..."),
        ("The bank‚Äôs profits rose.", SINGLE_QUOTES, "."),
        ("Er sagte ‚nein‘ und ging.", SINGLE_QUOTES, "<>"),
        ("Il dit « non » et partit.", ANGLE_QUOTES, "<>"),
        ("Er sagte »nein« und ging.", ANGLE_QUOTES, "<>"),
        ("A (short) aside.", "()", "<>"),
        ("", DOUBLE_QUOTES, ""),
    ],
)
def test_delimiter_roles(text, family, roles):
    assert (
        "".join(".<>x"[role] for role in find_paired_punctuation(tokenize([text]), family)[1])
        == roles
    )
