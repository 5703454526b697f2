import pytest
lazy import torch

from quillprint.rewriting.documents import parse_drafts
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.neural.filters import (
    EntailmentFilter,
    FluencyFilter,
    MaskedWordFilter,
)
from quillprint.rewriting.neural.loss_changes import compute_loss_changes


def filter_replacements(edit_filter, text, old, *replacements):
    start = text.index(old)
    edits = [
        Proposal(start, start + len(old), new, "word", is_context_dependent=True)
        for new in replacements
    ]
    (accepted,) = edit_filter.filter_edits(parse_drafts([Draft("", text)]), [edits])
    return [edit.new for edit in accepted]


def test_the_prefix_tree_matches_separate_forward_passes(filter_models):
    neural = filter_models["causal"]

    def compute_loss(text):
        tokens = neural.tokenizer("\n", add_special_tokens=False).input_ids
        tokens = torch.tensor([tokens + neural.tokenizer(text).input_ids], device=neural.device)
        with torch.inference_mode():
            return neural.model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)

    old, variants = "We saw a big dog.", ["We saw a large dog.", "We saw an enormous old dog."]
    loss_changes = compute_loss_changes(neural, [(old, variants)])
    assert [change.loss for change in loss_changes] == pytest.approx(
        [compute_loss(new) - compute_loss(old) for new in variants], abs=0.05
    )
    assert [change.token_count for change in loss_changes] == [0, 1]


def test_the_masked_model_keeps_words_that_fit(filter_models):
    text = "The problem was very hard to solve."
    assert filter_replacements(MaskedWordFilter(), text, "hard", "difficult", "solid") == [
        "difficult"
    ]


def test_the_fluency_filter_rejects_a_wrong_complement(filter_models):
    text = "All firms must comply with the law."
    assert filter_replacements(FluencyFilter(), text, "comply", "follow") == []


def test_the_entailment_filter_rejects_a_change_of_meaning(filter_models):
    text = "They live in a big house."
    assert filter_replacements(EntailmentFilter(0.8), text, "big", "large") == ["large"]
    assert filter_replacements(EntailmentFilter(0.8), text, "big", "small") == []


def test_an_overlong_sentence_keeps_only_its_context_independent_edits():
    text = f"It lay upon the table{' and the old chair' * 200} for a long time."
    safe = Proposal(7, 11, "on", "function")
    dependent = Proposal(3, 6, "sat", "word", is_context_dependent=True)
    assert FluencyFilter().filter_edits(parse_drafts([Draft("", text)]), [[safe, dependent]]) == [
        [safe]
    ]
