"""What the default method learns from cross-validation on the known texts."""

import numpy as np
import pytest

from quillprint import load_attributor, train_attributor
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.features.chunks import split_into_chunks
from quillprint.scoring.ensemble.ridge_weights import fit_ridge_weights
from quillprint.scoring.ensemble.score_profiles import fit_score_profiles
from quillprint.scoring.folds import NO_FOLD, plan_cross_validation
from quillprint.text.tokens import tokenize


def build_plan(author_count, chunks_per_author, chunks_per_work=1):
    indices = np.arange(author_count * chunks_per_author)
    chunks = split_into_chunks(tokenize(["two words"] * len(indices)), 2)
    return plan_cross_validation(
        chunks, indices // chunks_per_author, indices // chunks_per_work, 0
    )


def draw_scores(plan, signal, seed):
    noise = np.random.default_rng(seed).normal(size=(len(plan.labels), plan.author_count))
    return noise + signal * np.eye(plan.author_count)[plan.labels]


@pytest.mark.parametrize(
    ("style_signal", "topic_signal", "chunks_per_work", "expected"),
    [(1.5, 3, 1, True), (2, 0.2, 1, False), (6, 9, 1, False), (1.5, 3, 30, False)],
    ids=["topic helps", "topic is noise", "style suffices", "one work each"],
)
def test_topic_is_used_only_where_it_helps(style_signal, topic_signal, chunks_per_work, expected):
    plan, signals = build_plan(8, 30, chunks_per_work), (style_signal, 1, topic_signal)
    scores = [draw_scores(plan, signal, seed) for seed, signal in enumerate(signals)]
    weights = fit_ridge_weights(
        dict(zip(("style", "masked", "topic"), scores, strict=True)), plan, 0
    )
    assert ("topic" in weights) == expected
    assert sum(weights.values()) == pytest.approx(1)


def test_a_chunks_own_scores_do_not_shape_its_transform():
    plan = build_plan(6, 20)
    scores = draw_scores(plan, 3, 0)[:, None]
    changed = scores.copy()
    changed[0] += np.arange(6)
    before, after = (fit_score_profiles(array, np.ones(1), plan)[1] for array in (scores, changed))
    in_same_fold = plan.folds == plan.folds[0]
    assert before[in_same_fold][1:] == pytest.approx(after[in_same_fold][1:])
    assert before[~in_same_fold] != pytest.approx(after[~in_same_fold])


def test_a_large_training_set_is_validated_on_one_fold_of_every_author():
    plan = build_plan(4, 15_000)
    assert len(plan.list_folds()) == 1
    assert np.bincount(plan.labels[plan.folds != NO_FOLD]).tolist() == [3000] * 4


def test_chunks_in_no_fold_stay_out_of_the_calibration(monkeypatch):
    monkeypatch.setattr("quillprint.scoring.folds._MAX_FOLD_TRAINING_CHUNKS", 1)
    known = {
        name: load_address(years[0], name).split(". ")[:120] for name, years in KNOWN_YEARS.items()
    }
    text = load_address(2013, "Obama")
    assert np.isfinite(train_attributor(known).predict_proba([text[:80], text[:3000]])).all()


@pytest.mark.parametrize("word_count", [40, 150])
def test_signatures_identify_authors_whose_prose_is_the_same(word_count, tmp_path):
    words = " ".join(load_address(year, "Clinton") for year in KNOWN_YEARS["Clinton"]).split()
    closings = ["\n\nThanks,\nRobin", "\n\ncheers\n\nkim", "\n\n-- Alex", "\n\nBest regards,\nJo"]
    mails = [
        " ".join(words[index * word_count : (index + 1) * word_count]) + closings[index % 4]
        for index in range(80)
    ]
    model = train_attributor({f"author{label}": mails[label:60:4] for label in range(4)})
    probabilities = model.predict_proba(mails[60:])
    assert probabilities.argmax(axis=1).tolist() == [0, 1, 2, 3] * 5
    assert model.predict_proba(mails[60:61]) == pytest.approx(probabilities[:1], abs=1e-5)
    model.save(tmp_path / "mail.quill")
    loaded = load_attributor(tmp_path / "mail.quill")
    assert loaded.predict_proba(mails[60:]) == pytest.approx(probabilities, abs=1e-3)
