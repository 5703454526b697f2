import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.models.neural import has_neural, load_model
from quillprint.obfuscation import measures
from quillprint.runtime.errors import InputError

requires_neural = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")
ORIGINALS = ["The cat sat on the mat, and it slept there.", "We left early in the morning."]
REWRITES = ["The cat lay on the mat and it slept there.", "We left early in the day."]
WORDS = st.lists(st.sampled_from(["a", "b", "C", ","]), max_size=7)


def test_bleu_agrees_with_sacrebleu():
    # sacrebleu 2.x: corpus_bleu(REWRITES, [ORIGINALS]).score
    assert measures.bleu(ORIGINALS, REWRITES) == pytest.approx(53.44, abs=0.01)
    assert measures.bleu(ORIGINALS, ORIGINALS) == 100
    assert measures.bleu(ORIGINALS, ["", ""]) == measures.bleu(["a b"], ["c d"]) == 0


def compute_reference_distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    if a[0] == b[0]:
        return compute_reference_distance(a[1:], b[1:])
    return 1 + min(
        compute_reference_distance(a[1:], b),
        compute_reference_distance(a, b[1:]),
        compute_reference_distance(a[1:], b[1:]),
    )


@given(WORDS, WORDS)
def test_changes_are_the_edit_distance_in_tokens(a, b):
    actual = measures.changes([" ".join(a), "same"], [" ".join(b), "same"])
    assert actual.tolist() == [compute_reference_distance(a, b), 0]


@pytest.mark.parametrize("pair", [([], []), (["a"], []), ("ab", "ab")])
def test_originals_and_rewrites_must_have_equal_length(pair):
    with pytest.raises(InputError, match="one rewrite for each"):
        measures.bleu(*pair)


@requires_neural
def test_cosine_follows_meaning_to_the_end_of_a_long_text():
    car, long_text = "Two cars have collided.", "The committee met again on Monday. " * 60
    actual = measures.cosines(
        [car, car, car, long_text + long_text, car],
        [
            car,
            "Two vehicles crashed.",
            "I like soup.",
            long_text + "Bake the bread slowly. " * 70,
            "",
        ],
    )
    assert actual[0] == pytest.approx(1, abs=1e-5)
    assert actual[1] > 0.6 > 0.2 > actual[2]
    assert actual[3] < 0.85
    assert np.isfinite(actual[4])


@requires_neural
def test_entailment_must_hold_both_ways():
    premise = "A tall man is playing the guitar."
    hypotheses = ["The guitar is being played by a tall man.", "A man is making music.", premise]
    actual = measures.entailment([premise] * 3, hypotheses, "cross-encoder/nli-deberta-v3-xsmall")
    assert (actual > measures.ENTAILMENT_THRESHOLD).tolist() == [True, False, True]


@requires_neural
def test_perplexity_ratio_agrees_with_the_models_own_loss():
    language_model = load_model("distilbert/distilgpt2", "causal")
    originals, rewrites = ["She opened the door.", "It was late at night."], ["Door the.", "Was it"]

    def compute_loss(texts):
        rows = [
            language_model.encode([language_model.tokenizer.bos_token + text]).input_ids
            for text in texts
        ]
        losses = [language_model.model(row, labels=row).loss.item() for row in rows]
        return np.average(losses, weights=[row.shape[1] - 1 for row in rows])

    expected = np.exp(compute_loss(rewrites) - compute_loss(originals))
    assert expected > 2
    assert measures.perplexity_ratio(originals, rewrites, language_model) == pytest.approx(
        expected, 1e-3
    )
