import csv

import pytest

from quillprint import attribute, save_attribution


def test_the_command_saves_figures_tables_and_methods(cli, demo_corpus, tmp_path):
    sources = demo_corpus / "known", demo_corpus / "questioned"
    options = "--method", "cosine-delta", "-o", tmp_path, "--format", "svg"
    assert cli("attribute", *sources, *options)[0] == 0
    result = attribute(*sources, method="cosine-delta")
    first = result.results[0]
    assert first.id in (tmp_path / "probabilities.svg").read_text("utf-8")
    assert first.ranking[1].author in (tmp_path / "evidence.svg").read_text("utf-8")
    assert "Words in the passage" in (tmp_path / "accuracy.svg").read_text("utf-8")
    row = next(csv.DictReader((tmp_path / "texts.csv").read_text("utf-8-sig").splitlines()))
    probability = float(row[f"closed-set probability of {first.ranking[0].author}"])
    assert probability == pytest.approx(first.ranking[0].probability)
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert methods == f"{result.describe_methods()}\n"
    for expected in (first.reliability.summary, "most frequent features 1000", "Evert, S."):
        assert expected in methods


def test_texts_without_a_ranking_get_no_probabilities(demo_corpus, tmp_path):
    result = attribute(demo_corpus / "known", ["Yes."], method="min-max")
    names = {path.name for path in save_attribution(result, tmp_path, "pdf")}
    assert names == {"accuracy.pdf", "accuracy.csv", "texts.csv", "evidence.csv", "methods.txt"}
    assert (tmp_path / "texts.csv").read_text("utf-8").splitlines()[1].endswith('1,"","","",""')
