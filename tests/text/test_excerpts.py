import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.text.excerpts import extract_excerpt

word_lists = st.lists(st.text("abc", min_size=1, max_size=5), max_size=12)


@given(word_lists, word_lists, st.integers(6, 30), st.sampled_from([" ", "\n", "  "]))
def test_the_context_is_whole_words_within_the_length(before, after, length, separator):
    text = separator.join([*before, "X", *after])
    excerpt = extract_excerpt(text, text.index("X"), text.index("X") + 1, length)
    left, right = excerpt.before.removeprefix("…"), excerpt.after.removesuffix("…")
    assert max(len(left), len(right)) <= length
    assert left.split() == before[len(before) - len(left.split()) :]
    assert right.split() == after[: len(right.split())]
    assert excerpt.before.startswith("…") == (left.split() != before)
    assert excerpt.after.endswith("…") == (right.split() != after)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("今天下雨X明天天晴", ("…天下雨", "X", "明天天…")),
        ("a b\u200b X\nc", ("…b ", "X", " c")),
    ],
)
def test_text_without_spaces_and_invisible_characters(text, expected):
    assert extract_excerpt(text, text.index("X"), text.index("X") + 1, 3) == expected
