import pytest

from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.imitation.training_corpus.emoticons import encode_emoticons

EMOTICONS = [":)", ":-(", ";)", ":D", "<3", "^_^", r"¯\_(ツ)_/¯", "🇸🇪", ":party_blob:"]
EMOTICONS += ["<:partyblob:123456789012345678>"]
TEMPLATES = ["that was a good game {}", "we lost the game {} again", "{} that was close"]


@pytest.mark.parametrize("model", ["markov", "graft", "combined"])
def test_emoticons_are_generated_as_typed(model, tmp_path):
    posts = [template.format(emoticon) for emoticon in EMOTICONS for template in TEMPLATES]
    train_imitator("\n\n".join(posts), model=model, language="en").save(tmp_path / "bot.quill")
    texts = imitate(tmp_path / "bot.quill", n=500, seed=0, copy_guard=False).texts
    words = " ".join(texts).split()
    assert {word for word in words if not word.isalpha()} == set(EMOTICONS)


def test_adjacent_flags_are_split_into_pairs():
    (text,), emoticons = encode_emoticons(["🇪🇸🇪🇸🇩🇪"])
    assert [emoticons[ord(symbol)] for symbol in text] == ["🇪🇸", "🇪🇸", "🇩🇪"]


def test_placeholder_never_collides_with_the_source():
    (text,), emoticons = encode_emoticons(["🐀 :) 🐁"])
    assert text.translate(emoticons) == "🐀 :) 🐁"


@pytest.mark.parametrize("text", ["Note: (see below)", "at 8:30", "x <30", "(a): b", "f(x)=(y)"])
def test_punctuation_is_not_an_emoticon(text):
    assert encode_emoticons([text]) == ([text], {})
