import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quillprint.studies.decomposition.merges import compute_matched_accuracy, merge_sentences


def write_corpus(directory, load_sentences, presidents, sentence_count):
    for president in presidents:
        (directory / f"{president}_all.txt").write_text(
            "\n".join(load_sentences(president)[:sentence_count]), "utf-8"
        )


def test_the_study_has_both_tables(cli, tmp_path, load_sentences):
    write_corpus(tmp_path, load_sentences, ("Coolidge", "Madison", "Obama", "Reagan"), 120)
    options = ["--method", "sequence", "--method", "words", "--run", 60, "--run", 30, "--merges", 1]
    status, output, _ = cli("study", "decomposition", tmp_path, *options, "--no-purity", "--json")
    result = json.loads(output)
    assert status == 0
    assert [len(score["authors"]) for score in result["by_authors"]] == [3] * 8 + [4] * 2
    assert [score["longest_run"] for score in result["by_run"]] == [60, 60, 30, 30]
    assert all(score["accuracy"] > 0.5 for score in result["by_run"][:2])  # chance is a quarter


def test_the_study_runs_every_method_with_and_without_the_filter(cli, tmp_path, load_sentences):
    (corpus := tmp_path / "corpus").mkdir()
    write_corpus(corpus, load_sentences, ("Coolidge", "Obama"), 90)
    report = tmp_path / "study.html"
    status, output, _ = cli(
        "study", "decomposition", corpus, "--run", 40, "--merges", 1, "--report", report
    )
    assert status == 0
    assert output.count(" on ") == output.count(" off ") == 10
    assert "Table 2" in report.read_text(encoding="utf-8")


def test_a_study_needs_two_authors(cli, tmp_path, load_sentences):
    write_corpus(tmp_path, load_sentences, ("Obama",), 50)
    status, _, error = cli("study", "decomposition", tmp_path)
    assert status == 1
    assert "2 to 12 authors" in error


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(1, 20))
def test_a_merge_has_each_sentence_once_and_in_its_authors_order(counts, max_run_length):
    order, labels = merge_sentences(counts, max_run_length, np.random.default_rng(0))
    assert order[np.argsort(labels, kind="stable")].tolist() == list(range(sum(counts)))
    assert np.bincount(labels).tolist() == counts


def test_accuracy_matches_labels_and_counts_a_missing_label_as_wrong():
    assert compute_matched_accuracy(np.array([0, 0, 1, 1, 1]), np.array([1, 1, 0, -1, -1])) == 0.6
