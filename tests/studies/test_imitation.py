import csv
import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest

from quillprint.corpus.documents import Corpus, Document
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.errors import InputError, OptionError
from quillprint.studies.imitation import study_imitation
from quillprint.studies.imitation.evaluators import fit_evaluator
from quillprint.studies.imitation.works import split_works

FUNCTION_WORDS = {
    "Ann": "whilst upon rather indeed",
    "Bo": "while on quite really",
    "Cy": "as at so just",
}
TOPICS = (
    "ship mast sail harbour anchor",
    "rose hedge spade orchard lawn",
    "coin bank debt loan tax",
)
FAST_OPTIONS = {"sentences": 60, "runs": 2, "jobs": 1}


def generate_prose(author, topic, seed=0):
    """Return 90 sentences with the function words of ``author`` and the nouns of ``topic``."""
    rng = np.random.default_rng(seed)
    conjunction, preposition, degree_adverb, adverb = FUNCTION_WORDS[author].split()
    nouns = rng.choice(TOPICS[topic].split(), (90, 3))
    verbs = rng.choice(["saw", "left", "found", "sold", "kept", "wanted"], (90, 2))
    return " ".join(
        f"The {noun_1} was {degree_adverb} old {conjunction} we {verb_1} a {noun_2} "
        f"{preposition} the {noun_3}, and they {adverb} {verb_2} it."
        for (noun_1, noun_2, noun_3), (verb_1, verb_2) in zip(nouns, verbs, strict=True)
    )


def build_corpus(**works):
    documents = [
        Document(f"{author}-{index}", generate_prose(author, topic, index), author)
        for author, topics in works.items()
        for index, topic in enumerate(topics)
    ]
    return Corpus("test", tuple(documents))


def get_means(result, **expected_fields):
    return [
        cell.mean
        for cell in result.cells
        if all(getattr(cell, name) == value for name, value in expected_fields.items())
    ]


def test_the_command_writes_the_whole_grid_as_json_csv_figures_and_a_page(cli, tmp_path):
    (tmp_path / "in").mkdir()
    for document in build_corpus(Ann=[0, 0], Bo=[1, 1]).documents:
        name = document.id.replace("-", "_").replace("Bo", "B<o>")
        (tmp_path / "in" / f"{name}.txt").write_text(document.text)
    output_directory, report_path = tmp_path / "out", tmp_path / "page.html"
    options = (
        "-n",
        40,
        "--runs",
        2,
        "--jobs",
        1,
        "--json",
        "-o",
        output_directory,
        "--report",
        report_path,
    )
    status, stdout, _ = cli("study", "imitation", tmp_path / "in", *options)
    result = json.loads(stdout)
    sources = ["baseline", "content", "structure", "combined", "graft"]
    assert (status, [summary["source"] for summary in result["overall"]]) == (0, sources)
    rows = list(csv.DictReader((output_directory / "results.csv").read_text().splitlines()))
    assert len(rows) == len(result["cells"]) == 2 * 5 * 8 * 9
    assert [float(row["mean"]) for row in rows] == pytest.approx(
        [cell["mean"] for cell in result["cells"]], abs=1e-6
    )
    manhattan_rows = [
        row for row in rows if (row["features"], row["analysis"]) == ("words", "manhattan")
    ]
    assert {float(row["mean"]) for row in manhattan_rows} == {1}
    for source in sources:
        assert "kullback-leibler" in "".join(
            ET.parse(output_directory / f"{source}.svg").getroot().itertext()
        )
        assert "var(--" not in (output_directory / f"{source}.svg").read_text(
            "utf-8"
        )  # it needs no page
    assert report_path.read_text().count("<svg") == 5
    assert "B<o>" not in report_path.read_text()


def test_only_the_paper_protocol_rewards_repeating_a_topic():
    # Two authors with the same function words; each work has a unique topic word.
    documents = [
        Document(
            f"{name}{index}",
            generate_prose("Ann", 0, index).replace("The ", f"The {name}{index} "),
            name,
        )
        for name in ("Ann", "Bo")
        for index in range(2)
    ]
    result = study_imitation(
        documents, models="markov", features="words", analyses="intersection", **FAST_OPTIONS
    )
    assert get_means(result, source="markov") == [1.0, 0.5]


def test_the_seed_alone_decides_the_result():
    texts, options = build_corpus(Ann=[0, 1], Bo=[1, 2, 0]), FAST_OPTIONS | {"models": "markov"}
    first = study_imitation(texts, **options)
    assert first.cells == study_imitation(texts, **options | {"jobs": 2}).cells
    assert first.cells != study_imitation(texts, seed=1, **options).cells
    assert all(
        cell.sd == pytest.approx(np.std(cell.runs, ddof=1), abs=1e-9) for cell in first.cells
    )


def test_jgaap_variants_and_grammar_features_are_supported():
    result = study_imitation(
        build_corpus(Ann=[0, 1], Bo=[1, 2]),
        models=["markov"],
        features=["words,productions"],
        analyses=["ks", "cosine"],
        jgaap=True,
        **FAST_OPTIONS,
    )
    settings = result.signature.settings
    assert settings["features"] == ("jgaap-words", "productions")
    assert settings["analyses"] == ("jgaap-ks", "cosine")
    assert min(get_means(result, protocol="paper", source="markov", features="jgaap-words")) == 1


@pytest.mark.parametrize("seed", range(3))
def test_no_scored_authors_reference_is_a_training_work(seed):
    works = split_works(
        build_corpus(Ann=[0, 1, 2], Bo=[0] * 9, Cy=[1]), np.random.default_rng(seed)
    )
    assert np.bincount(works.author_indices).tolist() == [3, 7, 1]
    assert np.bincount(works.author_indices[works.is_training]).tolist() == [2, 4, 1]
    assert np.bincount(works.author_indices[works.is_held_out]).tolist() == [1, 3, 1]
    assert works.author_indices[works.is_training & works.is_held_out].tolist() == [2]
    assert works.notices[-1].code == "authors_not_scored" and "Cy" in works.notices[-1]


def test_single_works_are_halved_and_excluded_authors_reported():
    complete_corpus = build_corpus(Ann=[0], Bo=[1])
    extended_corpus = Corpus(
        "test", (*complete_corpus.documents, Document("x", "A few words.", "Di"))
    )
    works = split_works(extended_corpus, np.random.default_rng(0))
    assert " ".join(works.texts) == " ".join(complete_corpus.texts)
    assert works.has_multiple_works.all()
    assert [notice.code for notice in works.notices] == ["authors_excluded", "works_halved"]
    assert "Di" in works.notices[0]


def test_tied_authors_get_equal_scores():
    extractor = FEATURE_SETS["words"]
    evaluator = fit_evaluator(
        extractor, extractor.count_all(Sample(["a", "b", "c"])), np.arange(3), np.ones(3, bool)
    )
    texts = extractor.count_all(Sample(["z", "a b", "c", "c"]))
    accuracies = evaluator.score_texts(texts, np.array([0, 1, 2, 0]), ["manhattan"], 0)
    assert accuracies[0].tolist() == pytest.approx([1 / 3, 1 / 2, 1, 0])


def test_a_language_without_a_parser_gets_the_markov_model():
    result = study_imitation(
        build_corpus(Ann=[0, 1], Bo=[1, 2]), language="cy", features="words", **FAST_OPTIONS
    )
    assert [summary.source for summary in result.overall] == ["baseline", "markov"]
    assert result.notices[0].code == "no_parser"


@pytest.mark.parametrize(
    "options",
    [{"runs": 0}, {"sentences": 10**6}, {"models": "gpt"}, {"features": "x"}, {"analyses": "x"}],
)
def test_invalid_options_are_rejected_before_reading(options):
    with pytest.raises(OptionError):
        study_imitation("no/such/folder", **options)


def test_one_author_is_too_few():
    with pytest.raises(InputError, match="two or more authors"):
        study_imitation(build_corpus(Ann=[0, 1]))


def test_an_output_never_replaces_an_input(cli, tmp_path):
    table = tmp_path / "results.csv"
    table.write_text("author,text\nAnn,Hello there.\n")
    assert cli("study", "imitation", table, "-o", tmp_path)[0] == 1
    assert cli("study", "imitation", tmp_path, "-o", table)[0] == 1
    assert table.read_text().startswith("author")
