import json
import random

import pytest
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from quillprint import QuillprintError, cross_validate
from quillprint.corpus.documents import Document


def test_metrics_agree_with_scikit_learn(cli, demo_corpus, tmp_path):
    options = ("--method", "cosine-delta", "--mfw", 8, "--folds", 3)
    report = tmp_path / "report.html"
    status, stdout, _ = cli(
        "study", "cross-validate", demo_corpus / "known", *options, "--json", "--report", report
    )
    result = json.loads(stdout)
    labels, predictions = (
        [row[key] for row in result["predictions"]] for key in ("author", "predicted")
    )
    assert (status, len(labels)) == (0, 24)
    assert 0.25 < result["accuracy"] < 1
    assert result["macro_f1"] == pytest.approx(f1_score(labels, predictions, average="macro"))
    assert result["confusion"] == confusion_matrix(labels, predictions).tolist()
    metrics = [
        [row[key] for row in result["scores"]] for key in ("precision", "recall", "f1", "texts")
    ]
    for actual, expected in zip(
        metrics, precision_recall_fscore_support(labels, predictions, average=None), strict=True
    ):
        assert actual == pytest.approx(expected)
    assert "<svg" in report.read_text("utf-8")
    assert "Accuracy" in cli("study", "cross-validate", demo_corpus / "known", *options)[1]


def test_chapters_of_one_work_are_held_out_together():
    """Each work has words of its own, and an author's works have nothing in common."""
    rng = random.Random(0)
    chapters = [
        (" ".join(f"{author}{work}x{rng.randrange(30)}" for _ in range(100)), author, f"{work}")
        for author in "ABCD"
        for _ in range(4)
        for work in range(3)
    ]
    grouped = [Document(str(index), *chapter) for index, chapter in enumerate(chapters)]
    ungrouped = [Document(str(index), *chapter[:2]) for index, chapter in enumerate(chapters)]
    assert cross_validate(grouped, method="naive-bayes").accuracy < 0.5
    assert cross_validate(ungrouped, method="naive-bayes").accuracy == 1


def test_authors_with_one_work_are_named():
    texts = {"A": ["One text, by A.", "Another text, by A."], "B": ["All that B wrote."]}
    notice = cross_validate(texts).notices[-1]
    assert (notice.code, "known for B" in notice) == ("untested_authors", True)
    with pytest.raises(QuillprintError, match="two works"):
        cross_validate({"A": "One text.", "B": "Another text."})
