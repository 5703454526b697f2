from collections import deque
from dataclasses import replace

import pytest

from quillprint.features.background import load_background_profile
from quillprint.features.ngram_totals import build_ngram_profile
from quillprint.models.token_options import TokenOption
from quillprint.rewriting.documents import parse_drafts
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.objectives import NgramObjective
from quillprint.rewriting.steering.constraints import ReplyState
from quillprint.rewriting.steering.requests import SentenceRequest
from quillprint.rewriting.steering.rewriter import SteeredRewriter
from quillprint.rewriting.steering.sentence_models import create_sentence_model
from quillprint.rewriting.steering.styles import SteeringStyle, load_plain_prompt

SENTENCES = [
    "However, it is the case that the garden was rather neglected in the winter.",
    "In the end, the committee decided that the road would be closed for a week.",
    "There is a great deal of work that must be done on the roof of the house.",
    "It is the opinion of the teacher that the children are in need of a rest.",
]


@pytest.fixture(scope="module")
def style():
    profile = build_ngram_profile(SENTENCES * 20)
    return SteeringStyle.away_from(NgramObjective(profile, (load_background_profile(),)))


def generate_texts(style, texts):
    queue = deque(SentenceRequest(key, text) for key, text in enumerate(texts))
    batches = create_sentence_model(None).generate_replies(load_plain_prompt(), style, queue)
    return {request.text: "".join(replies) for batch in batches for request, replies in batch}


def test_steering_lowers_the_loss_of_a_real_model(filter_models, style):
    steered = generate_texts(style, SENTENCES)
    plain = generate_texts(replace(style, weight=0), SENTENCES)
    # So small a model sometimes runs past the token limit, and then gives no reply.
    sentences = [text for text in SENTENCES if steered[text] and plain[text]]
    assert len(sentences) >= 2
    steered_losses, plain_losses = (
        style.objective.compute_losses([replies[text] for text in sentences])
        for replies in (steered, plain)
    )
    assert (steered_losses < plain_losses).all()


def restrict_texts(source, reply, texts, examples=(), **fields):
    state = ReplyState(
        SentenceRequest(0, source, **fields), SteeringStyle(None, 2.0, examples), seed=0
    )
    state.text = reply
    options = [TokenOption(index, text, -0.1 * index) for index, text in enumerate(texts)]
    return [option.text for option in state.restrict_options(options)]


@pytest.mark.parametrize(
    ("source", "reply", "texts", "expected"),
    [
        ("The soup is hot.", "The soup is", [" very", " not", " warm", " hot"], [" warm", " hot"]),
        ("I read Poe.", "I read", [" Edgar", " Poe", " books"], [" Poe"]),
        ("It costs 12 euros.", "It costs ", ["3", "12"], ["12"]),
        ("They talk a lot.", "They", [" speak", " talked", " chat"], [" speak", " chat"]),
        ("It seems to work.", "It", [" works", " seems"], [" seems"]),
        ("The soup is hot.", "The soup is", [" hot", ".\n", " **", " warm"], [" hot", " warm"]),
    ],
)
def test_decoding_excludes_tokens_that_would_change_the_meaning(source, reply, texts, expected):
    assert restrict_texts(source, reply, texts) == expected


def test_words_of_the_context_are_excluded():
    texts = restrict_texts("He left.", "He", [" painted", " went"], context="Tom painted the shed.")
    assert texts == [" went"]


def test_steering_toward_an_author_starts_no_aside():
    texts = [" so", " as", " I", " indeed", " and"]
    arguments = "I was late, so I ran.", "I was late,", texts
    assert restrict_texts(*arguments, examples=("An example.",)) == [" so", " and"]
    assert " as" in restrict_texts(*arguments)


def test_a_quotation_is_completed_once_it_opens():
    quotation = '"not ours to give"'
    request = SentenceRequest(0, f"She called it {quotation}.", fixed_texts=((quotation,) * 2,))
    state = ReplyState(request, SteeringStyle(None, 2.0), seed=0)
    for reply, expected in [("She said", ""), ('She said "', quotation[1:]), (quotation, "")]:
        state.text = reply
        assert state.get_forced_text() == expected


class ScriptedModel:
    def __init__(self, replies):
        self.replies, self.attempts = replies, []

    def generate_replies(self, prompt, style, queue):
        while queue:
            request = queue.popleft()
            self.attempts.append(request.attempt)
            yield [(request, self.replies[request.attempt])]


@pytest.mark.parametrize("is_last_faithful", [True, False])
def test_an_unfaithful_reply_is_retried_and_then_reported(filter_models, style, is_last_faithful):
    documents = parse_drafts([Draft("draft", "We did not purchase the house on the hill.")])
    last = "We did not buy the house on the hill." if is_last_faithful else "We bought the house."
    model = ScriptedModel([["We bought the house on the hill."], [], [last]])
    rewriter = SteeredRewriter(model, style)
    spans = [(0, span) for span in rewriter.list_spans(documents[0])]
    (rewrite,) = rewriter.stream_rewrites(documents, spans)
    assert model.attempts == [0, 1, 2]
    assert rewrite.candidates == (last,) * is_last_faithful
    assert (rewrite.rejection_reason is None) == is_last_faithful
