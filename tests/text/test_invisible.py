import re
import sys
import unicodedata
from unittest import mock

import pytest
import regex
from hypothesis import example, given
from hypothesis import strategies as st

from quillprint.text import invisible
from quillprint.text.invisible import (
    IGNORABLE,
    find_invisible,
    map_visible_offsets,
    remove_invisible,
)

SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")
REQUIRED = [
    "می\u200cخواهم",
    "خانه\u200cها",
    "ه\u200d ",
    "क्\u200dष क्\u200cष",
    "র\u200d্যাব",
    "ශ්\u200dරී",
    "അവന്\u200d ",
    "👩🏽\u200d💻",
    "👨\u200d👩\u200d👧",
    "❤\ufe0f",
    "☺\ufe0e",
    "🏳\ufe0f\u200d🌈",
    "🏃\u200d♀\ufe0f",
    "1\ufe0f\u20e3",
    SCOTLAND,
    "葛\U000e0100城",
    "ᠬᠠᠷ\u180eᠠ",
    "ᄀ\u1160",
]
FRAGMENTS = [*"ae \n1\u0301بر्क👩❤🏴\u200c\u200d\u200e\u200b\ufe0f\u034f\U000e0061", *REQUIRED]
texts = st.lists(st.sampled_from(FRAGMENTS)).map("".join)


def test_the_character_class_is_unicodes_property():
    alphabet = "".join(map(chr, range(sys.maxunicode + 1)))
    ignorable = re.findall(f"[{IGNORABLE}]", alphabet)
    assert ignorable == regex.findall(r"\p{Default_Ignorable_Code_Point}", alphabet)
    assert remove_invisible(".".join(ignorable)) == "." * (len(ignorable) - 1)
    for character in ignorable:
        assert remove_invisible(character.join(" a1, é")) == " a1, é"


@pytest.mark.parametrize("text", REQUIRED)
def test_required_characters_stay_between_stray_ones(text):
    assert remove_invisible(text) is text
    assert remove_invisible("\u2060\u200e".join(f" {text} ")) == f" {text} "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("می\u200c\u200cروم\u200c ", "می\u200cروم "),
        ("کار\u200cها", "کارها"),
        ("ب\u200dب", "بب"),
        ("क\u200dम", "कम"),
        ("❤\ufe0f\ufe0f\ufe01 😀\ufe0f\u200d 1\ufe0f", "❤\ufe0f 😀 1"),
        (f"{SCOTLAND}\U000e0061 🏴\U000e0061", f"{SCOTLAND} 🏴"),
        ("cafe\u200b\u0301", "café"),
    ],
)
def test_characters_without_effect_are_removed(text, expected):
    assert remove_invisible(text) == expected


@given(texts, st.integers(1, 20))
@example("ب\u200d\u064eب ب\u064e\u200cب", 20)
def test_vectorized_search_equals_the_pattern(text, block_length):
    expected = list(find_invisible(text))
    with mock.patch.multiple(invisible, _MIN_VECTORIZED_LENGTH=0, _BLOCK_LENGTH=block_length):
        assert list(find_invisible(text)) == expected


@given(texts)
def test_removal_is_idempotent_and_offsets_match(text):
    visible, offsets = remove_invisible(text), map_visible_offsets(text).tolist()
    assert remove_invisible(visible) == visible
    assert len(offsets) == len(visible) + 1 and offsets == sorted(offsets)
    for character, offset in zip(visible, offsets, strict=False):
        assert text[offset] == unicodedata.normalize("NFD", character)[0] or not character.isascii()
