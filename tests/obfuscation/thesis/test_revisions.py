from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.obfuscation.thesis.revisions import REVISION_MODELS, Reviser, resolve_revision_model
from quillprint.runtime.errors import InputError, OptionError

TEXT = "The man opened the door, and he didn't see 1,000.5 cats—or the Night."


def test_the_models_are_those_of_table_2_in_its_order():
    names = list(REVISION_MODELS)
    assert len(names) == 15
    assert [names[number - 1] for number in (1, 3, 4, 8, 12, 15)] == [
        *("no_punctuation", "more_punctuation", "verbs", "nouns", "nouns_verbs"),
        "nouns_verbs_more_punctuation",
    ]
    assert (
        resolve_revision_model("Nouns-Verbs")
        == resolve_revision_model("nouns_verbs_replaced")
        == "nouns_verbs"
    )
    with pytest.raises(OptionError, match="nouns_verbs"):
        resolve_revision_model("adjectives")
    with pytest.raises(InputError, match="list"):
        Reviser(TEXT)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("no_punctuation", "The man opened the door and he didnt see 1,000.5 cats or the Night"),
        ("less_punctuation", TEXT.replace("door,", "door")),
        ("more_punctuation", TEXT + ".."),
    ],
)
def test_punctuation_edits_need_no_vectors(model, expected):
    assert Reviser([TEXT, ""], vectors="nowhere.bin").rewrites(model) == [expected, ""]


def test_word_edits_swap_only_their_part_of_speech():
    reviser = Reviser([TEXT, ""])
    replacements = {
        model: {TEXT[edit.start : edit.end]: edit.new for edit in reviser.find_edits(model)[0]}
        for model in ("nouns", "verbs", "nouns_verbs")
    }
    assert list(replacements["nouns"]) == ["man", "door", "cats", "Night"]
    assert list(replacements["verbs"]) == ["opened", "see"]
    assert replacements["nouns_verbs"] == replacements["nouns"] | replacements["verbs"]
    assert (replacements["nouns"]["man"], replacements["nouns"]["Night"][0].isupper()) == (
        "woman",
        True,
    )


FRAGMENTS = st.sampled_from(
    [*",.'’-—_\"$ \n", " ", " ", "dog", "Ran", "n't", "cannot", "7", "é", "\xad"]
)


@given(st.lists(FRAGMENTS, max_size=20).map("".join))
def test_edits_are_in_order_and_each_changes_something(text):
    reviser = Reviser([text])
    for model in REVISION_MODELS:
        (edits,), rewritten = reviser.find_edits(model), text
        assert all(previous.end <= following.start for previous, following in pairwise(edits))
        for edit in reversed(edits):
            assert edit.new != text[edit.start : edit.end]
            rewritten = rewritten[: edit.start] + edit.new + rewritten[edit.end :]
        assert [rewritten] == reviser.rewrites(model)
