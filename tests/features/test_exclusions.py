import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quillprint as q
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.features.exclusions import parse_exclusions, remove_exclusions


@pytest.mark.parametrize(
    ("text", "exclusions", "expected"),
    [
        ("He said [aside], no.", ["[...]"], "He said, no."),
        ("One.\n\n[Exit,\nrunning.]\n\nTwo.\n[Exit]\nThree.", ["[...]"], "One.\n\nTwo.\nThree."),
        ("An [open one.\n\nA closed] one.", ["[...]"], "An [open one.\n\nA closed] one."),
        ("He [went] home.", ["[", "]"], "He went home."),
        ("It is an item, and it’s IT.", ["it"], "is an item, and it’s."),
        ("“Thou art well-known”", ["thou", "-"], "“art well known”"),
        (
            "Don’t go... in the United\nStates now",
            ["don't", "...", "united states"],
            "go in the now",
        ),
        ("a [b c] d", ["[...]", "b", "c"], "a d"),
        ("我的书", ["的"], "我书"),
    ],
)
def test_items_are_deleted_with_their_spacing(text, exclusions, expected):
    assert remove_exclusions([text, ""], exclusions) == [expected, ""]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "ab"]), max_size=8), min_size=1, max_size=3))
def test_the_other_words_are_kept(texts):
    expected = [" ".join(word for word in words if word != "a") for words in texts]
    assert remove_exclusions(list(map(" ".join, texts)), ["A"]) == expected


@pytest.mark.parametrize("value", ["", " ", [3], 3])
def test_an_invalid_item_is_refused(value):
    with pytest.raises(q.OptionError, match="Give a word"):
        parse_exclusions(value)


def add_directions(text):
    return text.replace(". ", ". [Exit, pursued.] ")


@pytest.fixture(scope="module")
def corpora():
    """Return known texts, a copy with one author's stage directions, and another author's text."""
    first, second = list(KNOWN_YEARS)[:2]
    texts = {
        name: [" ".join(load_address(year, name).split()[:1200]) + " end" for year in years[:4]]
        for name, years in KNOWN_YEARS.items()
        if name in (first, second)
    }
    questioned = texts[second].pop()
    return texts, texts | {first: list(map(add_directions, texts[first]))}, questioned


@pytest.mark.parametrize("method", ["ensemble", "burrows-delta"])
def test_excluded_stage_directions_leave_no_trace(corpora, method, tmp_path):
    clean, edited, questioned = corpora
    expected = q.attribute(clean, questioned, method=method, exclude=["[...]", "zzz"])
    assert expected.notices[-1].code == "exclusion_unused"
    q.train_attributor(edited, method=method, exclude="[...]").save(path := tmp_path / "m.quill")
    actual = q.attribute(path, add_directions(questioned), exclude=["[...]"])
    assert actual.results == expected.results
    assert "exclude [...]" in actual.describe_methods()
    model = q.load_attributor(path)
    assert np.allclose(*model.predict_proba([questioned, add_directions(questioned)]))
    unfiltered = q.attribute(edited, add_directions(questioned), method=method)
    assert unfiltered.results[0].ranking != actual.results[0].ranking


def test_a_grid_applies_all_exclusions_to_every_combination(corpora):
    clean, edited, questioned = corpora
    options = {"method": "burrows-delta", "mfw": [50, 100], "folds": 2}
    actual = q.grid(edited, add_directions(questioned), exclude=["[...]", "zzz"], **options)
    assert actual.cells == q.grid(clean, questioned, **options).cells


def test_the_command_takes_a_comma(cli, demo_corpus):
    sources = demo_corpus / "known", demo_corpus / "questioned" / "2013.txt"
    _, out, _ = cli("attribute", *sources, "--method", "min-max", "--exclude", ",", "--json")
    assert ", " not in json.loads(out)["results"][0]["text"]
