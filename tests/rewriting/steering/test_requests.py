from itertools import pairwise

import pytest

from quillprint.rewriting.documents import parse_drafts
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.steering.requests import build_request, list_rewritable_spans

QUOTATION = (
    "“We shall not  pay for the bridge until the county has mended the road that leads to it”"
)
LINK = "https://example.org/minutes/" + "a1b2" * 30


def build_requests(text):
    (document,) = parse_drafts([Draft("draft", text)])
    spans = list_rewritable_spans(document)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    return [build_request(document, span, key, 0) for key, span in enumerate(spans)]


def test_long_fixed_spans_are_abbreviated_and_restored_exactly():
    (request,) = build_requests(f"The mayor said {QUOTATION} in a speech, which is at {LINK} now.")
    shown_quotation, shown_link = (shown for shown, _ in request.fixed_texts)
    assert shown_quotation == '"We shall not pay ... leads to it"'
    assert len(request.text) < 160
    reply = f"At {shown_link} is a speech in which the mayor said {shown_quotation}."
    expected = f"At {LINK} is a speech in which the mayor said {QUOTATION}."
    assert request.restore_fixed_spans(reply) == expected
    assert request.restore_fixed_spans(reply.replace("shall", "will")) is None


def test_a_repeated_fixed_span_must_occur_as_often():
    (request,) = build_requests('First she answered “no” to us, and then she answered "no" again.')
    assert request.restore_fixed_spans('She said "no" twice.') is None
    assert request.restore_fixed_spans('It was "no", then "no".') == 'It was “no”, then "no".'


def test_short_sentences_are_joined_only_within_a_paragraph():
    text = "It had rained. The river was high that week.\n\nWe stayed at home with the dog."
    assert [request.text for request in build_requests(text)] == text.split("\n\n")


@pytest.mark.parametrize("text", ["Notes on the river survey", f"{QUOTATION}, he said."])
def test_headings_and_bare_quotations_are_not_rewritten(text):
    sentence = "The water in the river was higher than we had ever seen it before."
    assert [request.text for request in build_requests(f"{text}\n\n{sentence}")] == [sentence]


def test_a_long_sentence_is_divided_and_its_parts_still_fit():
    clause = "walked along the river with the dog in the evening, and talked about " + " and ".join(
        ["the price of hay"] * 4
    )
    first, second = build_requests(f"My aunt {clause}; they {clause}.")
    assert first.normalize_reply("My aunt walked.") == "My aunt walked;"
    assert second.normalize_reply(" The two walked.") == "the two walked."
    assert second.normalize_reply("I walked.") == "I walked."
    assert second.context.endswith("hay;") and not first.context


@pytest.mark.parametrize("line", ["> as you wrote to me", "    total = f(1)", "| a | b |"])
def test_a_sentence_with_a_verbatim_line_is_not_joined_into_one_line(line):
    wrapped = "We stayed at home with\nthe dog for the whole of that week."
    requests = build_requests(f"We have read what it says here\n{line}\nand we agree.\n\n{wrapped}")
    assert all(line.strip() not in request.text for request in requests)
    assert requests[-1].text == wrapped.replace("\n", " ")
