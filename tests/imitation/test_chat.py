"""Posts from a chat are new and distinct, or a notice says why there are fewer."""

import itertools

import pytest

from quillprint.corpus.documents import Document
from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.runtime.errors import InputError

OPENINGS = ["ok", "lol", "i think", "so", "we got", "no way", "maybe"]
SUBJECTS = ["the bus", "the game", "my pizza", "the rain", "that map"]
ENDINGS = ["is late", "was good", "is here now", "again"]
POSTS = [" ".join(parts) for parts in itertools.product(OPENINGS, SUBJECTS, ENDINGS)][::3]


def build_chat(**posts_by_author):
    return [
        Document(f"{author}{index}", post, author, metadata={"genre": "chat"})
        for author, posts in posts_by_author.items()
        for index, post in enumerate(posts)
    ]


@pytest.fixture(scope="module")
def chat():
    return train_imitator(build_chat(Ann=[*POSTS, "lol", "Ok!", "👍"], Tom=["the ferry is late"]))


def get_shortfall_notice(result):
    (notice,) = (notice for notice in result.notices if notice.code == "fewer_texts")
    return notice


@pytest.mark.parametrize("options", [{"n": 60}, {"n": 10, "keyword": "pizza"}])
def test_posts_are_new_and_distinct(chat, options):
    texts = imitate(chat, author="Ann", seed=0, **options).texts
    assert len(set(texts)) == options["n"]
    assert not set(texts) & {*POSTS, "lol", "ok", "Ok!", "👍"}


def test_shortfall_is_reported_with_its_reason(chat):
    result = imitate(chat, author="Ann", n=500, max_chars=22, seed=0)
    assert 10 < len(set(result.texts)) == len(result.texts) < 500
    notice = get_shortfall_notice(result)
    assert f"Only {len(result.texts)} of the 500" in notice
    assert "repeated an earlier text" in notice and "more than 22 characters" in notice
    assert "context_dropped" not in [notice.code for notice in result.notices]


def test_passage_repeats_posts_when_the_new_ones_run_out(chat):
    result = imitate(chat, author="Ann", words=3000, seed=0)
    assert len(" ".join(result.texts).split()) >= 3000
    assert "repeated_sentences" in [notice.code for notice in result.notices]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("keywords", [["pizza"], ["pizza", "rain", "late"]])
def test_opening_and_keywords_succeed_without_a_shared_word(chat, seed, keywords):
    texts = imitate(chat, n=2, opening="no way", keyword=keywords, seed=seed).texts
    assert len(texts) == 2
    assert all(text.startswith("no way") and {*keywords} <= {*text.split()} for text in texts)


@pytest.mark.parametrize("option", ["opening", "keyword"])
def test_word_of_another_speaker_is_reported_as_such(chat, option):
    with pytest.raises(InputError, match=r"this speaker never uses it.* by Ann"):
        imitate(chat, author="Ann", **{option: "ferry"})


def test_source_with_nothing_new_is_an_error():
    with pytest.raises(InputError, match="too close to the source"):
        imitate(build_chat(Ann=["ok"]), max_chars=2)


def test_secret_without_a_cue_is_removed():
    chat = build_chat(Ann=[f"{post} 4821 or Tulip77" for post in POSTS])
    output = " ".join(imitate(chat, n=50, seed=0).texts)
    assert "4821" not in output and "Tulip77" not in output
    with pytest.raises(InputError, match="look like a password"):
        imitate(chat, keyword="4821")
