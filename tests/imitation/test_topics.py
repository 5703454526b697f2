import json
from types import SimpleNamespace

import numpy as np
import pytest

import quillprint
from quillprint.imitation.topical import writer
from quillprint.imitation.topical.sampling import Paragraph, sample_paragraphs
from quillprint.models.token_options import TokenOption
from quillprint.runtime.errors import InputError, OptionError

POSTS = [
    f"{opening} {subject} {ending}"
    for opening in ("honestly", "ok so", "ugh", "i swear")
    for subject in ("the bus", "my cat", "the new printer", "this weather")
    for ending in ("is the worst thing in my life", "was not on my list for today")
]


@pytest.fixture(scope="module")
def imitator(demo_corpus, filter_models):
    return quillprint.train_imitator(demo_corpus / "known", author="Reagan", model="markov")


def test_prose_is_on_the_topic_new_and_repeatable(imitator, demo_corpus, cli, tmp_path):
    settings = {"about": "bees and honey", "n": 2, "words": 20, "seed": 1, "opening": "Bees are"}
    result = quillprint.imitate(imitator, **settings)
    assert len(set(result.texts)) == 2
    assert all(text.startswith("Bees are") and len(text.split()) >= 18 for text in result.texts)
    assert imitator.guard.check_sentences(result.texts).all()
    imitator.save(tmp_path / "model.quill")
    arguments = ["--about", "bees and honey", "-n", 2, "--words", 20, "--opening", "Bees are"]
    status, output, _ = cli("imitate", tmp_path / "model.quill", *arguments, "--seed", 1, "--json")
    assert (status, json.loads(output)["texts"]) == (0, list(result.texts))


def test_one_text_is_divided_into_paragraphs_within_the_length_limit(imitator):
    result = quillprint.imitate(imitator, about="trains", words=60, max_chars=220, seed=0)
    assert len(result.texts) == 2 and all(len(text) <= 220 for text in result.texts)


def test_a_chat_gives_distinct_posts(filter_models):
    posts = [quillprint.Document(str(index), text, "Sam") for index, text in enumerate(POSTS)]
    texts = quillprint.imitate(posts, about="coffee", n=3, max_chars=120, seed=0).texts
    assert len(set(texts)) == len(texts) > 1 and not set(texts) & set(POSTS)


def test_a_period_inside_a_word_adds_no_space_and_the_check_sees_the_whole_word():
    pieces = ["Post:", " Write", " to", " example", ".", "com", ".", " Thanks", "!", "!", "\n"]
    options = (TokenOption(token, piece, 0.0) for token, piece in enumerate(pieces) if token)
    decoder = SimpleNamespace(
        vocabulary=SimpleNamespace(
            encode_text=lambda text: [0],
            decode_tokens=lambda tokens: "".join(pieces[token] for token in tokens),
        ),
        list_next_tokens=lambda *_: [[next(options)]],
    )
    paragraph, checked = Paragraph("mail", "Post", None, np.random.default_rng(0)), []
    list(sample_paragraphs(decoder, None, [paragraph], lambda *pair: not checked.append(pair)))
    assert paragraph.text == "Write to example.com. Thanks!!"
    assert ("", "Write to example.com.") in checked


def test_sentences_that_fail_the_checks_never_come_out(imitator, monkeypatch):
    monkeypatch.setattr(writer, "flag_private", lambda texts: [True])
    monkeypatch.setattr(writer, "_MAX_ROUNDS", 1)
    with pytest.raises(InputError, match="wrote nothing"):
        quillprint.imitate(imitator, about="trains", n=1, words=5, seed=0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"about": " "}, "topic of 1 to"),
        ({"about": "tea", "keyword": "cup"}, "do not apply"),
        ({"about": "tea", "words": 10**6}, "at most"),
        ({"about": "call 202-555-0143"}, "private value"),
        ({"language_model": "some/model"}, "needs a topic"),
    ],
)
def test_invalid_options_are_refused(imitator, settings, message):
    with pytest.raises(OptionError, match=message):
        quillprint.imitate(imitator, **settings)
