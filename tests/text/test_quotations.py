import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.text.quotations import find_quotation_spans, find_quoted_tokens
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

TEXTS = st.text("ab6 \n,.\"'`“”«»「」", max_size=30)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('She said "no" and then “yes”.', ["no", "yes"]),
        ("She said 'it isn't big' to the boys' mother.", ["it isn't big"]),
        ("He read '1984' in the '90s.", ["1984"]),
        ("They wrote 'UN troops' and '100 men' on it.", ["UN troops", "100 men"]),
        ("'Tis true,' he said.", ["'Tis true,"]),
        ("The boys' dog (a collie)'s lead isn't here, 'tis lost.", []),
        ('The pipe is 6" across and it leaks.', []),
        ("He is 5'11\" and the pipe is 6'' round.", []),
        ('"Cut a 6" wide board," he said.', ['Cut a 6" wide board,']),
        ('"It was 1984" he said.', ["It was 1984"]),
        ('It roseâ€”by far â€“ and "fell" in 1990â€“91.', ["fell"]),
        ("It costs “5€” or “nothing”.", ["5€", "nothing"]),
        ("\"He said 'no' twice.\"", ["He said 'no' twice.", "no"]),
        ('"One. Two\nwraps.\n\nNot quoted.', ["One. Two\nwraps."]),
        ('Not quoted.\n\nOne. Two," she said.', ["One. Two,"]),
        ('"One.\n\n"Two."\n\nThree.', ["One.", "Two."]),
        ('"A stanza.\n\nAnother stanza." End.', ["A stanza.\n\nAnother stanza."]),
        ('"One.\n\nTwo.\n\n" Three "', ["One.", " Three "]),
        ("``It's late,'' he said, and ''so'' did I.", ["It's late,", "so"]),
        ("Il dit « non » et „nein“ und 「不」.", [" non ", "nein", "不"]),
        ("Say '\u200bno\u2060'\u2060 cafe\u0301 \"\u2060yes\".", ["\u200bno\u2060", "\u2060yes"]),
        ("", []),
    ],
)
def test_quotation_spans(text, expected):
    assert [text[start:end] for start, end in find_quotation_spans(text)] == expected


@pytest.mark.parametrize(
    ("text", "unquoted"),
    [
        ('"Go home. Now," she said.', "she said ."),
        ("`` It 's late , '' he said", "he said"),
        ('She began, "It was dark. Then we left.', "She began , Then we left ."),
        ('We left. It was dark," she said.', "We left . she said ."),
        ('He said, "One. Two.\n\n"Three." End.', "He said , End ."),
    ],
)
def test_unmatched_mark_stops_at_segment_edge(text, unquoted):
    tokens = tokenize([text])
    is_quoted = find_quoted_tokens(tokens, split_sentences(tokens).offsets)
    assert tokens.get_token_texts(np.flatnonzero(~is_quoted)) == unquoted.split()


@given(TEXTS)
def test_token_mask_agrees_with_character_spans(text):
    tokens, spans = tokenize([text]), find_quotation_spans(text)
    expected = [any(start <= offset < end for start, end in spans) for offset in tokens.starts]
    assert find_quoted_tokens(tokens, include_marks=False).tolist() == expected


def test_quotation_does_not_span_texts():
    is_quoted = find_quoted_tokens(tokenize(['a "b', "", "c", 'd" e']))
    assert is_quoted.tolist() == [False, True, True, False, True, True, False]
