"""The rules and options that hold for every model."""

import re
import textwrap
from collections import Counter
from importlib.util import find_spec

import numpy as np
import pytest

from quillprint.corpus.documents import Document
from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.imitation.settings import MODELS
from quillprint.runtime.errors import DownloadError, InputError, OptionError

TINY = "The cat sat. The dog ran. A bird sang."


def split_words(text):
    return re.findall(r"\w+", re.sub("['’]", "", text.lower()))


def find_ngrams(text, length):
    words = split_words(text)
    return {tuple(words[index : index + length]) for index in range(len(words) - length + 1)}


def get_fallback_notice(result):
    (notice,) = (notice for notice in result.notices if notice.code == "markov_fallback")
    return notice


def is_balanced(sentence):
    without_apostrophes = re.sub(r"(?<=\w)'(?=\w)", "", sentence)
    brackets = re.sub(r"[^()\[\]]", "", without_apostrophes)
    while "()" in brackets or "[]" in brackets:
        brackets = brackets.replace("()", "").replace("[]", "")
    return (
        not brackets
        and without_apostrophes.count('"') % 2 == 0
        and without_apostrophes.count("'") % 2 == 0
    )


def test_n_sets_the_number_of_lines(imitator):
    result = imitate(imitator, n=300, seed=1)
    assert len(set(result.texts)) == 300
    assert all(text.strip() == text != "" and "\n" not in text for text in result.texts)
    assert result.model == imitator.model


def test_no_13_gram_or_whole_sentence_is_copied(imitator, speeches):
    texts = [text for author_texts in speeches.values() for text in author_texts]
    source_ngrams = set().union(*(find_ngrams(text, 13) for text in texts))
    sentences = {
        tuple(split_words(sentence))
        for text in texts
        for sentence in re.split(r"(?<=[.!?])\s+", text)
    }
    generated = imitate(imitator, n=1500, seed=2).texts
    assert not find_ngrams(" ".join(generated), 13) & source_ngrams
    assert (
        not {tuple(split_words(text)) for text in generated if len(split_words(text)) >= 6}
        & sentences
    )


def test_without_the_guard_a_high_order_repeats_the_source(speeches):
    source = speeches["Obama"][0]
    generated = imitate(source, model="markov", order=7, n=50, seed=0, copy_guard=False).texts
    assert find_ngrams(" ".join(generated), 13) & find_ngrams(source, 13)


def test_output_prefix_does_not_depend_on_n(imitator):
    first_texts = imitate(imitator, n=5, seed=3).texts
    assert first_texts == imitate(imitator, n=400, seed=3).texts[:5]
    assert first_texts != imitate(imitator, n=5, seed=4).texts


def test_random_seed_is_recorded_in_the_signature(imitator):
    first = imitate(imitator)
    assert imitate(imitator, seed=first.signature.seed).texts == first.texts


def test_max_chars_limits_each_text(imitator):
    assert max(map(len, imitate(imitator, n=100, max_chars=60, seed=0).texts)) <= 60


@pytest.mark.parametrize("opening", ["it was", "We must never", "I don't"])
def test_an_opening_is_continued(imitator, opening):
    for text in imitate(imitator, n=20, opening=opening, seed=0).texts:
        assert text.lower().startswith(opening.lower())
        assert len(text) > len(opening)


@pytest.mark.parametrize("option", ["opening", "keyword"])
def test_an_unseen_word_is_reported(imitator, option):
    with pytest.raises(InputError, match="'Zebra' is unseen"):
        imitate(imitator, **{option: "Zebra"})


def test_rare_medial_keyword_is_included(imitator, speeches):
    source = " ".join(text for author_texts in speeches.values() for text in author_texts)
    counts = Counter(split_words(source))
    rare_words = [word for word, count in counts.items() if count == 2 and f" {word} " in source]
    for keyword in rare_words[:: len(rare_words) // 8]:
        for text in imitate(imitator, n=3, keyword=keyword, seed=0).texts:
            assert keyword in split_words(text)


def test_opening_and_keyword_combine(imitator):
    for text in imitate(imitator, n=5, opening="We", keyword="schools", seed=0).texts:
        assert text.startswith("We") and "schools" in split_words(text)


@pytest.mark.parametrize("opening", [None, "We"])
def test_every_keyword_is_included(imitator, opening):
    result = imitate(imitator, n=10, opening=opening, keyword=["schools", "jobs"], seed=0)
    assert len(result.texts) == 10 and result.signature.settings["keyword"] == ["schools", "jobs"]
    assert all({"schools", "jobs"} <= set(split_words(text)) for text in result.texts)


def test_keyword_is_found_in_an_unspaced_script():
    source = "今天下雨了。我们今天在家。他们明天去学校。我们明天下雨就在家。"
    texts = imitate(source, model="markov", n=3, keyword="下雨", seed=0).texts
    assert len(texts) == 3 and all("下雨" in text for text in texts)


def test_words_gives_paragraphs_of_that_many_words(imitator):
    paragraphs = imitate(imitator, words=1500, seed=0).texts
    assert 1500 <= len(re.findall(r"\S*\w\S*", " ".join(paragraphs))) <= 1510
    assert len(paragraphs) > 5


def test_short_paragraphs_do_not_open_with_a_longer_sentence(imitator):
    paragraphs = imitate(imitator, n=60, words=15, seed=0).texts
    word_counts = [len(re.findall(r"\S*\w\S*", paragraph)) for paragraph in paragraphs]
    assert min(word_counts) == np.median(word_counts) == 15 and max(word_counts) <= 22
    assert imitate(imitator, n=5, words=15, seed=0, jobs=1).texts == paragraphs[:5]


def test_paragraph_lengths_match_the_source(graft_imitator, speeches):
    source = [line for text in speeches["Obama"] for line in text.splitlines() if line.strip()]
    generated = imitate(graft_imitator, author="Obama", words=8000, seed=0).texts
    word_counts = [np.mean([len(line.split()) for line in lines]) for lines in (source, generated)]
    assert word_counts[1] == pytest.approx(word_counts[0], rel=0.2)


def test_a_blend_follows_its_weights(imitator):
    def count_saddam(author):
        return " ".join(imitate(imitator, author=author, n=1500, seed=0).texts).count("Saddam")

    assert count_saddam("obama") == 0
    assert count_saddam("Bush=9,Obama=1") > 2 * count_saddam({"Bush": 1, "Obama": 9})


def test_unknown_author_error_suggests_a_name(graft_imitator):
    with pytest.raises(InputError, match="Did you mean Obama"):
        imitate(graft_imitator, author="Obamma")


@pytest.mark.parametrize("model", MODELS)
def test_quotes_and_brackets_balance(novel, model):
    # The source is so repetitive that nearly every graft sentence is a near copy.
    generated = imitate(novel, model=model, n=1000, seed=0, copy_guard=model != "graft").texts
    assert [text for text in generated if not is_balanced(text)] == []
    assert any("(" in text for text in generated) and any('"' in text for text in generated)
    assert not any("-LRB-" in text for text in generated)


@pytest.mark.parametrize("model", ["markov", "graft"])
def test_training_keeps_every_word(novel, model):
    assert train_imitator(novel, model=model).word_count == len(novel.split())


def test_a_long_opening_needs_only_its_end_in_the_source(novel):
    (text,) = imitate(novel, n=1, opening="It was a dark", seed=0).texts
    assert text.startswith("It was a dark night")


@pytest.mark.parametrize("model", [None, *MODELS])
def test_a_tiny_source_still_gives_sentences(model):
    generated = imitate(TINY, model=model, n=20, seed=0).texts
    assert len(generated) == len(set(generated)) > 0
    assert set(split_words(" ".join(generated))) <= set(split_words(TINY))


@pytest.mark.parametrize("option", ["opening", "keyword"])
def test_invisible_characters_in_a_phrase_are_ignored(speeches, option):
    imitator = train_imitator(speeches, model="markov")
    expected, actual = (
        imitate(imitator, seed=0, **{option: phrase})
        for phrase in ("our schools", "\ufeffo\u200bur sch\xadools")
    )
    assert (actual.texts, actual.signature) == (expected.texts, expected.signature)


def test_a_high_order_backs_off(speeches):
    result = imitate(speeches["Obama"], order=7, n=50, seed=0)
    assert (result.model, len(result.texts)) == ("markov", 50)


def test_infeasible_request_names_the_remedy():
    with pytest.raises(InputError, match="max_chars"):
        imitate(TINY, max_chars=1)
    with pytest.raises(InputError, match="no words"):
        imitate("... !!! ???\n")


def test_unpunctuated_lines_are_generation_units():
    rng = np.random.default_rng(0)
    nouns = ["tea", "rain", "cats", "maps", "jazz", "soup", "bikes", "mud"]
    lines = [f"so {' and '.join(rng.choice(nouns, 3))} today" for _ in range(500)]
    result = imitate("\n".join(lines), n=50, seed=0)
    assert result.model == "markov"
    assert all(re.fullmatch(r"so \w+( and \w+)* today", text) for text in result.texts)


@pytest.mark.parametrize("model", ["markov", "graft"])
def test_hard_wrapping_changes_nothing(speeches, model):
    paragraphs = [line for line in speeches["Obama"][0].splitlines() if line.strip()]
    wrapped = [textwrap.fill(line, 70) for line in paragraphs]
    unwrapped_result, wrapped_result = (
        imitate("\n\n".join(lines), model=model, n=50, seed=0) for lines in (paragraphs, wrapped)
    )
    assert unwrapped_result.texts == wrapped_result.texts


def test_prose_gets_the_graft_model(speeches):
    assert train_imitator(speeches["Obama"]).model == "graft"


def test_english_with_czech_function_words_is_parsed_as_english():
    source = "A man walked to a tree. A bird flew to a nest. A dog ran to a gate. " * 20
    assert imitate(source, model="combined", n=1).signature.settings["language"] == "en"


def test_chat_gets_markov_and_whole_posts(speeches):
    posts = speeches["Obama"][0].splitlines()
    chat = [Document(str(n), post, metadata={"genre": "chat"}) for n, post in enumerate(posts)]
    result = imitate(chat, n=50, seed=0)
    assert result.model == "markov" and "chat" in get_fallback_notice(result)
    assert any(". " in text for text in result.texts)


def test_a_whatsapp_message_is_learned_whole_and_alone(tmp_path):
    lines = ["Ann: note: bring it\nand hurry", "Ann: <Media omitted>", "Tom: will do"] * 3
    export = tmp_path / "chat.txt"
    export.write_text("".join(f"3/9/24, 8:05\u202fPM - {line}\n" for line in lines), "utf-8")
    texts = imitate(export, author="Ann", seed=0, copy_guard=False).texts
    assert set(texts) == {"note: bring it and hurry"}


def test_a_language_with_no_parser_gets_markov(speeches):
    hindi = "यह मेरी किताब है। वह मेरी कलम है। यह उसकी किताब थी। " * 300
    for result in (imitate(hindi), imitate(speeches["Obama"], language="cy")):
        assert result.model == "markov"
        assert "no parser" in get_fallback_notice(result)
    with pytest.raises(OptionError, match="no tagger or parser"):
        imitate(hindi, model="graft")


def test_failed_download_falls_back_to_markov(speeches, tmp_path, monkeypatch):
    if find_spec("de_core_news_sm"):
        pytest.skip("the German pipeline is installed")
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    monkeypatch.setenv("QUILLPRINT_CHANNEL", str(tmp_path / "empty"))
    result = imitate(speeches["Obama"], language="de")
    assert result.model == "markov" and "Cannot fetch" in get_fallback_notice(result)
    with pytest.raises(DownloadError, match="model='markov'` needs no download"):
        imitate(speeches["Obama"], language="de", model="graft")


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"words": -1}, {"model": "gpt"}, {"order": 1.5}, {"keyword": " "}]
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(OptionError):
        imitate(TINY, **options)
