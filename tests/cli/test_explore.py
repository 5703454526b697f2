"""``explore`` and ``study grid``, on a folder as stylo lays one out."""

import json

import pytest

from quillprint.corpus.demo import KNOWN_YEARS, load_address


@pytest.fixture(scope="module")
def stylo_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stylo")
    for name in ("Reagan", "Obama"):
        for index, year in enumerate(KNOWN_YEARS[name][:4]):
            path = directory / ("primary_set" if index else "secondary_set") / f"{name}_{year}.txt"
            path.parent.mkdir(exist_ok=True)
            path.write_text(load_address(year, name), "utf-8")
    return directory


def test_explore_saves_figures_tables_and_a_report(cli, stylo_directory, tmp_path):
    arguments = ("-o", tmp_path / "out", "--format", "SVG", "--report", tmp_path / "r.html")
    status, out, _ = cli(
        "explore", stylo_directory, *arguments, "--contrast", "obama", "--word", "jobs"
    )
    assert status == 0
    assert "the others" in out
    assert "Per 10,000 words" in out
    file_names = {path.name for path in (tmp_path / "out").iterdir()}
    assert {"consensus.svg", "word-1.svg", "contexts.csv", "network.gexf"} <= file_names
    assert (tmp_path / "r.html").read_text("utf-8").count("<svg") == 9

    table = tmp_path / "out/table_with_frequencies.txt"
    status, out, _ = cli("explore", table, "--json", "--delete-pronouns")
    assert [text["author"] for text in json.loads(out)["texts"]][-3:] == ["Reagan", None, None]
    assert "needs the texts" in cli("explore", table, "--word", "jobs")[2]


def test_explore_keeps_its_files_out_of_the_corpus(cli, stylo_directory):
    status, _, err = cli("explore", stylo_directory, "-o", stylo_directory / "out")
    assert (status, (stylo_directory / "out").exists()) == (1, False)
    assert "outside" in err
    assert cli("explore", stylo_directory, "--format", "jpg")[0] == 2


def test_one_folder_gives_both_known_and_questioned_texts(cli, stylo_directory, tmp_path):
    options = ("--method", "burrows-delta,svm", "--mfw", "100-300", "--delete-pronouns")
    status, out, _ = cli(
        "study", "grid", stylo_directory, stylo_directory, *options, "-o", tmp_path / "grid.csv"
    )
    assert status == 0
    assert "Obama 6" in out
    assert len((tmp_path / "grid.csv").read_text("utf-8").splitlines()) == 7

    out = cli(
        "attribute",
        stylo_directory,
        stylo_directory,
        "--method",
        "eder-delta",
        "--culling",
        50,
        "--json",
    )[1]
    assert [entry["ranking"][0]["author"] for entry in json.loads(out)["results"]] == [
        "Obama",
        "Reagan",
    ]


@pytest.mark.parametrize("job", [["explore"], ["study", "grid", "--method", "min-max"]])
def test_a_run_can_be_repeated(cli, stylo_directory, tmp_path, job):
    sets = (stylo_directory / "primary_set", stylo_directory / "secondary_set")
    (tmp_path / "result.json").write_text(cli(*job, *sets, "--mfw", "50-150:50", "--json")[1])
    status, _, err = cli("rerun", tmp_path / "result.json")
    assert (status, "The result is the same." in err) == (0, True)
