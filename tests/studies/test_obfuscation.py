import csv
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from quillprint.corpus.documents import Document
from quillprint.corpus.sources import read_corpus
from quillprint.models.hub import block_requests
from quillprint.models.neural import fetch_model, has_neural
from quillprint.reports.obfuscation_study import render_html
from quillprint.reports.obfuscation_study_files import FILE_NAMES, build_files
from quillprint.runtime.errors import DownloadError, InputError, OptionError
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.classifiers.vector_models import fit_tree
from quillprint.scoring.settings import MethodSettings
from quillprint.studies.obfuscation import study_obfuscation
from quillprint.studies.obfuscation.grid import truncate_tree
from quillprint.studies.obfuscation.rows import split_rows

neural = pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")
FAST_OPTIONS = {"grid": False, "neural": False, "models": []}
TEMPLATES = {
    "=Ann": "Well, the {} was lovely, and we saw {} of them.",
    "<b>Bo</b>": "However the {} is a problem for {} people.",
}
NOUNS = ["house", "garden", "river", "window", "letter", "market"]


def build_rows(numbers, templates=TEMPLATES):
    return [
        Document(f"{author_index}-{number}", template.format(NOUNS[number % 6], number), author)
        for number in numbers
        for author_index, (author, template) in enumerate(templates.items())
    ]


TRAIN, TEST = build_rows(range(20)), build_rows(range(20, 26))
SWAPPED = build_rows(range(20, 26), dict(zip(TEMPLATES, reversed(TEMPLATES.values()), strict=True)))


@pytest.fixture(scope="module")
def study():
    rewrites = {"same": TEST, "swapped": SWAPPED[::-1]}
    return study_obfuscation(TRAIN, test=TEST, rewrites=rewrites, lsa=[3], neural=False)


def test_the_tables_have_the_shape_of_the_thesis(study):
    assert (len(study.classifiers), len(study.vectorizers), len(study.scores)) == (20, 72, 17)
    importances = [feature.importance for feature in study.features]
    assert (len(importances), sum(importances)) == (8, pytest.approx(1))
    assert importances == sorted(importances, reverse=True)
    assert all(np.sum(feature.shares, axis=1) == pytest.approx(1) for feature in study.features)
    assert min(cell.cv_f1 for cell in study.vectorizers) > 0.9


def test_swapping_styles_drops_f1_to_zero_and_no_change_drops_nothing(study):
    scores = {score.name: score for score in study.scores}
    same, swapped, commas = scores["same"], scores["swapped"], scores["less_punctuation"]
    assert (study.f1, same.drop, same.margin, same.bleu, same.changes.most) == (1, 0, 0, 100, 0)
    assert (swapped.drop, swapped.bleu < 30) == (1, True)
    assert (commas.changes.mean, commas.changes.sd) == (1, 1)


def test_the_test_rows_have_no_part_in_any_choice(study):
    other = study_obfuscation(TRAIN, test=SWAPPED, lsa=[3], neural=False, models=[])
    assert (other.f1, other.adversary, other.features) == (0, study.adversary, study.features)
    assert other.notices[-1].code == "adversary_near_chance"
    for table in ("classifiers", "vectorizers"):
        actual, expected = (
            [cell.cv_f1 for cell in getattr(item, table)] for item in (study, other)
        )
        assert actual == expected


def test_copies_of_test_rows_leave_the_training_rows():
    result = study_obfuscation(TRAIN + TEST, test=TEST, **FAST_OPTIONS)
    assert result.training_rows == (20, 20)
    assert any("copies of test rows: 12" in notice for notice in result.notices)


def test_long_texts_become_sentences_and_whole_works_are_held_out(demo_corpus):
    corpus = read_corpus(demo_corpus / "known")
    split = split_rows(corpus, None, None, 400, 0)
    assert (split.unit, len(split.train), len(split.test)) == ("sentence", 300, 100)
    trained, tested = ({id.split("#")[0] for id in part.ids} for part in (split.train, split.test))
    assert trained.isdisjoint(tested)
    assert set(split.test.authors) == {0, 1, 2, 3}
    assert split.test.ids == split_rows(corpus, None, None, 400, 0).test.ids


def test_the_last_quarter_of_a_single_work_is_held_out():
    texts = {name: " ".join(row.text for row in TRAIN if row.author == name) for name in TEMPLATES}
    split = split_rows(read_corpus(texts), None, None, 400, 0)
    assert [id.split("#")[1] for id in split.test.ids[:5]] == ["16", "17", "18", "19", "20"]
    assert split.notices[0].code == "single_work"


def test_rewrites_are_matched_by_id_or_by_position():
    rewrites = {"bare": [row.text for row in TEST], "some": SWAPPED[:4], "blank": [""] * 12}
    result = study_obfuscation(TRAIN, test=TEST, rewrites=rewrites, **FAST_OPTIONS)
    assert [(item.rows, item.bleu == 100) for item in result.scores] == [
        *((12, True), (4, False), (12, False))
    ]
    assert result.notices[0].code == "rewrites_matched_by_position"
    assert "The 4 that share an id" in result.notices[1]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"rewrites": {"x": ["One text, alone."]}}, InputError, "No id"),
        ({"rewrites": {"x": [replace(TEST[0], author="<b>Bo</b>")]}}, InputError, "is by =Ann"),
        ({"test": [replace(TEST[0], author="Cy")]}, InputError, "no training texts: Cy"),
        ({"corpus": TRAIN[:8]}, InputError, "needs 10 training"),
        ({"corpus": TRAIN[::2]}, InputError, "only one author"),
        ({"corpus": build_rows(range(20), {"A": "Das ist {} und {}"})}, InputError, "English"),
        ({"models": ["nouns"], "vectors": "absent.bin"}, InputError, "absent.bin"),
        ({"models": ["adverbs"]}, OptionError, "no revision model"),
        ({"round_trips": ["nl"]}, OptionError, "neural=False"),
        ({"sample": 0}, OptionError, "`sample` is 0"),
        ({"lsa": [0]}, OptionError, "`lsa` is 0"),
        ({"unit": "word"}, OptionError, "sentence, text"),
    ],
)
def test_bad_input_is_named(options, error, words):
    with pytest.raises(error, match=words):
        study_obfuscation(**{"corpus": TRAIN, "test": TEST, **FAST_OPTIONS, **options})


def test_without_the_extra_the_study_runs_and_says_what_it_lacks(monkeypatch):
    monkeypatch.setattr("quillprint.studies.obfuscation.models.has_neural", lambda: False)
    monkeypatch.setitem(sys.modules, "transformers", None)
    result = study_obfuscation(TRAIN, grid=False, models="no_punctuation", judged=5)
    assert [(item.cosine, item.judged) for item in result.scores] == [(None, None)]
    assert result.notices[-1].endswith('pip install ".[neural]"')


@neural
def test_a_default_that_cannot_be_fetched_is_left_out_and_a_named_one_is_an_error(monkeypatch):
    embedder = fetch_model("sentence-transformers/all-MiniLM-L6-v2")
    monkeypatch.setattr("quillprint.models.downloads.RETRY_DELAYS_SECONDS", ())
    monkeypatch.setattr("quillprint.studies.obfuscation.models.DEFAULT_ROUND_TRIPS", ["qq"])
    options = {"grid": False, "models": [], "embedder": str(embedder), "sample": 5, "test": TEST}
    with block_requests():
        result = study_obfuscation(TRAIN, rewrites={"same": TEST, "swapped": SWAPPED}, **options)
    same, swapped = (score.cosine for score in result.scores)
    assert (same.rows, same.least > 0.999, swapped.most < 0.9) == (5, True, True)
    assert "Left out: round_trip_qq" in result.notices[-1]
    cosines = {probe.change: probe.cosine for probe in result.probes}
    assert cosines["a paraphrase"] > cosines["another subject"]
    assert "Cosines are from 5 random rows" in render_html(result)
    with block_requests(), pytest.raises(DownloadError, match="opus-mt-en-qq"):
        study_obfuscation(TRAIN, round_trips=["qq"], **options)


def test_a_truncated_tree_equals_a_shallower_fit():
    rng = np.random.default_rng(0)
    training_data = LabelledCounts(csr_array(rng.random((400, 4))), rng.integers(3, size=400))
    deep, shallow = (
        fit_tree(training_data, MethodSettings(weighting="counts", depth=n), 0) for n in (9, 3)
    )
    assert truncate_tree(deep, 3).decision_function(training_data.counts) == pytest.approx(
        shallow.decision_function(training_data.counts)
    )


def test_names_stay_text_in_the_page_and_the_tables(study):
    assert "<b>Bo" not in render_html(study)
    assert render_html(study).count("<svg") == 3
    named = replace(study, scores=(replace(study.scores[0], name="=1+1"),))
    assert b'"\'=1+1"' in build_files(named)["rewrites.csv"]
    assert set(build_files(replace(study, scores=()))) == set(FILE_NAMES)


def test_the_command_exports_test_rows_and_scores_their_rewrites(cli, tmp_path):
    corpus, output_directory = tmp_path / "corpus.csv", tmp_path / "out"
    with corpus.open("w", newline="") as file:
        csv.writer(file).writerows(
            [("text", "author"), *((document.text, document.author) for document in TRAIN)]
        )
    command = ("study", "obfuscation", corpus, "--no-neural", "--no-grid", "--model", "none")
    status, stdout, _ = cli(*command, "-o", output_directory, "--report", tmp_path / "report.html")
    assert (status, "original rows is 1.000" in " ".join(stdout.split())) == (0, True)
    assert {path.name for path in output_directory.iterdir()} == set(FILE_NAMES)

    rewrites_path = output_directory / "test.jsonl"
    rewrites_path.write_text(rewrites_path.read_text().replace("the ", "a "))
    assert (
        "would replace an input"
        in cli(*command, "--rewrite", rewrites_path, "-o", output_directory)[2]
    )
    (tmp_path / "run.json").write_text(
        stdout := cli(*command, "--rewrite", rewrites_path, "--json")[1]
    )
    assert "The result is the same" in cli("rerun", tmp_path / "run.json")[2]
    (score,) = json.loads(stdout)["scores"]
    assert (score["name"], score["rows"], score["changes"]["mean"]) == ("test", 10, 1)
    assert cli(*command, "--lsa", "many")[0] == 2


def test_the_test_rows_are_not_saved_where_they_would_join_the_corpus(cli, tmp_path):
    status, _, stderr = cli("study", "obfuscation", tmp_path, "-o", tmp_path / "out")
    assert (status, "is inside" in stderr, (tmp_path / "out").exists()) == (1, True, False)
