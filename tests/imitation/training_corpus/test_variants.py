import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.imitation.training_corpus.batches import InputText, process_texts
from quillprint.imitation.training_corpus.variants import list_variant_inputs

MENTION = "@ann"
tokens = st.sampled_from([*"abcdefgh", "end.", "end.", "-", "x-y", MENTION, f"{MENTION}."])
texts = st.lists(st.lists(tokens, min_size=1, max_size=90).map(" ".join), min_size=1, max_size=3)


@pytest.mark.parametrize("removed", [MENTION, f"{MENTION}. "])
@given(texts)
def test_every_13_gram_near_a_change_is_guarded(removed, variants):
    guarded_texts = [text.replace(removed, "") for text in variants]
    guard, _ = process_texts(
        [*map(InputText, guarded_texts), *list_variant_inputs(variants, guarded_texts)]
    )
    words = [word for word in " ".join(variants).split() if word != "-"]
    for start in range(len(words) - 12):
        assert not guard.check_sentences([" ".join(words[start : start + 13])])[0]


def test_excerpt_has_the_change_and_twelve_words_on_each_side():
    sentences = [f"{letter} one two three four five six" for letter in "abcdefghi"]
    guarded_text = ". ".join(sentences)
    sentences[4] += f" {MENTION}"
    (input_text,) = list_variant_inputs([". ".join(sentences)], [guarded_text])
    assert input_text.text == ". ".join(sentences[2:7])
