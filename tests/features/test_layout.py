"""The extractors of layout habits."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.extractors.layout import unwrap_lines
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.text.tokens import tokenize

BODY = "The figures for the last quarter are attached. Tell me if any is missing. " * 3
MAIL = f"Hi Sam,\n\n{BODY.strip()}\n\nThanks,\nRobin"


def extract_events(name, texts):
    stream = FEATURE_SETS[name].build_stream(Sample.from_tokens(unwrap_lines(tokenize(texts))))
    return [stream.slice_rows(row, row + 1).symbols.tolist() for row in range(len(texts))]


@pytest.mark.parametrize("name", ["shapes", "boundaries"])
@pytest.mark.parametrize("width", [45, 60, 72])
def test_wrapping_and_line_ends_change_no_event(name, width):
    wrapped = "\r\n".join(textwrap.fill(line, width) for line in MAIL.split("\n"))
    plain_events, wrapped_events = extract_events(name, [MAIL, wrapped])
    assert plain_events == wrapped_events


@pytest.mark.parametrize(
    ("old", "new"),
    [("Hi", "hi"), ("Robin", "Kim"), (",\nRobin", ",\n\nRobin"), (". T", ".  T"), (",\n\n", ", ")],
)
def test_greeting_signature_and_spacing_change_the_boundary_events(old, new):
    original, changed = extract_events("boundaries", [MAIL, MAIL.replace(old, new)])
    assert set(original) != set(changed)


@given(st.lists(st.text("aB .!\n", max_size=40), min_size=1, max_size=4))
def test_boundary_events_do_not_depend_on_the_other_texts(texts):
    separate = [extract_events("boundaries", [text])[0] for text in texts]
    assert extract_events("boundaries", texts) == separate
