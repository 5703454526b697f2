from hypothesis import given
from hypothesis import strategies as st

from quillprint.rewriting.edits import Edit, apply_edits
from quillprint.web.editor.text_diff import AcceptedEdit, compute_edits

texts = st.text("ab 𝔸.\n", max_size=30)
offsets = st.integers(-2, 40)
accepted_edits = st.lists(
    st.builds(
        AcceptedEdit, offsets, offsets, st.none() | st.integers(-2, 4), st.just("word"), st.just("")
    ),
    max_size=4,
)


@given(texts, texts, accepted_edits)
def test_the_edits_give_the_text_whatever_is_claimed(original, text, accepted):
    original = f"{original:<9}"
    suggested = [Edit(0, 2, "a", "word"), Edit(2, 2, " ", "comma"), Edit(5, 9, "", "optional")]
    assert apply_edits(original, compute_edits(original, text, suggested, accepted)) == text


def test_accepted_edits_keep_their_reasons_and_typing_touches_only_its_words():
    original = "We can't go.\n\nIt is a big dog."
    expansion = Edit(3, 8, "cannot", "contraction", "can't", "You often write it.")
    first, second = compute_edits(
        original,
        "We cannot go.\n\nIt is a small dog.",
        [expansion],
        [AcceptedEdit(3, 9, 0, "", "")],
    )
    assert first == expansion
    assert (second.kind, second.old, second.new) == ("typed", "big ", "small ")


def test_a_later_suggestion_labels_the_differences_in_its_range():
    accepted = [AcceptedEdit(0, 11, None, "paraphrase", "Reworded.")]
    edits = compute_edits("We left it. Then I ran.", "We quit it. Then I sat.", [], accepted)
    assert [(edit.new, edit.kind) for edit in edits] == [("quit ", "paraphrase"), ("sat", "typed")]
