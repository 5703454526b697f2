import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit, Proposal, apply_edits, trim_edit
from quillprint.rewriting.protected_spans import ProtectedSpans
from quillprint.runtime.errors import InputError


def is_allowed(text, old, new, keep=()):
    start = text.index(old)
    return ProtectedSpans(Draft("", text), keep).allows_edit(
        Proposal(start, start + len(old), new, "word")
    )


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('She said "it is big" today.', "big", "large"),
        ("She said “it is big” today.", "big", "large"),
        ("She said 'it isn't big' today.", "big", "large"),
        ('"It is big, and it goes on', "big", "large"),
        ('and so it is big," she said.', "big", "large"),
        ("Run `make big` now.", "big", "large"),
        ("```\nit is big\n```", "big", "large"),
        ("See https://example.org/big now.", "big", "large"),
        ("Write to big@example.org now.", "big", "large"),
        ("Call is_big_enough now.", "big", "large"),
        ("> It is big.", "big", "large"),
        ("We met Ann there.", "met Ann", "met her"),
        ("It took 12 days.", "12 days", "13 days"),
        ("It took two days.", "two days", "some days"),
        ("He did not go.", "did not", "did"),
        ("He may go.", "may", "will"),
    ],
)
def test_an_edit_of_protected_content_is_rejected(text, old, new):
    assert not is_allowed(text, old, new)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('She said "no" in a big voice, and "yes" later.', "big", "loud"),
        ("The boys' big dog isn't here.", "big", "large"),
        ("He did not go.", "did not", "didn't"),
        ("He won't go.", "won't", "will not"),
    ],
)
def test_an_edit_near_protected_content_is_allowed(text, old, new):
    assert is_allowed(text, old, new)


def test_kept_phrase_matches_any_case_and_wrapping():
    assert not is_allowed("It is a Big\ndeal.", "deal", "matter", keep=["big deal"])
    assert is_allowed("It is a big dealer.", "big", "large", keep=["big deal"])


@given(st.text("ab ", max_size=8), st.text("ab ", max_size=8))
def test_a_trimmed_edit_gives_the_same_text(old, new):
    text = f"<{old}>"
    assert (
        apply_edits(text, [Edit(*trim_edit(text, Edit(1, len(text) - 1, new, "")), "")])
        == f"<{new}>"
    )


def test_overlapping_edits_are_refused():
    with pytest.raises(InputError, match="overlaps"):
        apply_edits("abcd", [Edit(0, 2, "x", ""), Edit(1, 3, "y", "")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She said “it is big” and 'no' to `make` it.", ["“it is big”", "'no'", "`make`"]),
        ("It rose (Smith, 2011, p. 4) and fell [3].", ["(Smith, 2011, p. 4)", "[3]"]),
        (
            "Roe (1999) agrees (see Li et al. 2020a; Ng 2001).",
            ["(1999)", "(see Li et al. 2020a; Ng 2001)"],
        ),
        (
            "It rose (Smith 45), fell (ibid.) and rose [2, 5–7].",
            ["(Smith 45)", "(ibid.)", "[2, 5–7]"],
        ),
        ("It rose (by 4 points) and fell (as it did in 2011).", []),
        ("See https://example.org/a for the big deal.", ["https://example.org/a", "big deal"]),
    ],
)
def test_fixed_spans(text, expected):
    spans = ProtectedSpans(Draft("", text), ["big deal"]).list_fixed_spans(0, len(text))
    assert [text[start:end] for start, end in spans] == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ('According to [3], "a sad\nday" is what Ann called 12 May.', True),
        ("According to [3], “a sad day” is what Ann called 12 May.", True),
        ('According to [3], "a bad day" is what Ann called 12 May.', False),
        ("According to [3], a sad day is what Ann called 12 May.", False),
        ('According to [3], "a sad day" is what she called 12 May.', False),
        ('According to [3], "a sad day" is what Ann called 13 May.', False),
        ('According to 3, "a sad day" is what Ann called 12 May.', False),
        ('According to [3], "a sad day" is what Ann "called" 12 May.', False),
    ],
)
def test_a_paraphrase_must_carry_fixed_spans_names_and_numbers(new, expected):
    text = 'Later Ann described 12 May as "a sad\nday" [3].'
    edit = Proposal(0, len(text), new, "paraphrase")
    assert ProtectedSpans(Draft("", text)).allows_edit(edit) == expected


@pytest.mark.parametrize(
    ("new", "expected"), [('Go home," was her reply.', True), ('She said Go home," then.', False)]
)
def test_a_quotation_that_starts_before_a_paraphrase_stays_at_its_start(new, expected):
    text = '"It is late. Go home," she replied.'
    edit = Proposal(text.index("Go"), len(text), new, "paraphrase")
    assert ProtectedSpans(Draft("", text)).allows_edit(edit) == expected
