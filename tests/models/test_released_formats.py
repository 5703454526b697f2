"""Models as each released format saved them, from public-domain speeches. Never regenerate one."""

import json
from pathlib import Path

import pytest

from quillprint import (
    Notice,
    QuillprintError,
    attribute,
    imitate,
    load_attributor,
    train_attributor,
)
from quillprint.attribution.stored_names import ATTRIBUTOR_CLASS_NAME, STORED_CLASSES
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.runtime.model_files import FORMAT_VERSION, open_model

TEST_DIRECTORY = Path(__file__).parent
IMITATORS = sorted(TEST_DIRECTORY.glob("*/imitator-*.quill"))
ATTRIBUTORS = sorted(set(TEST_DIRECTORY.glob("*/*.quill")) - set(IMITATORS))


def format_test_id(path):
    return f"{path.parent.name}/{path.stem}"


def test_every_format_has_its_files():
    formats = {str(number) for number in range(1, FORMAT_VERSION + 1)}
    assert {path.parent.name for path in ATTRIBUTORS} == formats
    assert {path.parent.name for path in IMITATORS} <= formats


@pytest.mark.parametrize("path", ATTRIBUTORS, ids=format_test_id)
def test_an_attributor_ranks_as_it_did_when_saved(path):
    (prediction,) = attribute(path, load_address(2013, "Obama")[:1500]).results
    expected = json.loads(path.with_name("rankings.json").read_text())[path.stem]
    assert {
        candidate.author: candidate.probability for candidate in prediction.ranking
    } == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("path", IMITATORS, ids=format_test_id)
def test_an_imitator_still_writes_from_its_source(path):
    result = imitate(path, n=3, keyword="Union", seed=0)
    assert (result.authors, result.model) == (("Obama",), path.stem.removeprefix("imitator-"))
    assert all("union" in text.lower() for text in result.texts)


def collect_stored_names(value):
    """Return the (class name, field names) of every object in a model's header."""
    if not isinstance(value, dict | list):
        return set()
    children = value.values() if isinstance(value, dict) else value
    names = set().union(*map(collect_stored_names, children))
    return names | {(value["part"], tuple(value["fields"]))} if "part" in value else names


def read_stored_names(path):
    with open_model(path, "attributor") as saved:
        return collect_stored_names(saved.header)


def test_a_new_model_is_saved_with_the_released_class_and_field_names(tmp_path):
    known = {
        name: [load_address(year, name)[:3000] for year in years[:3]]
        for name, years in KNOWN_YEARS.items()
    }
    methods = {load_attributor(path).settings.method for path in ATTRIBUTORS}
    for method in methods:
        train_attributor(known, method=method).save(tmp_path / f"{method}.quill")
    actual = set().union(*map(read_stored_names, tmp_path.glob("*.quill")))
    newest_paths = TEST_DIRECTORY.glob(f"{FORMAT_VERSION}/*.quill")
    newest = set().union(*map(read_stored_names, newest_paths))
    older = set().union(*map(read_stored_names, ATTRIBUTORS))
    assert actual == newest | {entry for entry in older if entry[0] not in dict(newest)}
    assert {name for name, _ in actual} == {ATTRIBUTOR_CLASS_NAME, *STORED_CLASSES}


def test_stored_notices_load_as_notices():
    notices = load_attributor(TEST_DIRECTORY / "1/svm.quill").notices
    assert notices
    assert all(isinstance(notice, Notice) and notice.code for notice in notices)


@pytest.mark.parametrize("path", ATTRIBUTORS, ids=format_test_id)
def test_an_attributor_names_no_outsider(path):
    outsiders = ((1925, "Coolidge"), (1962, "Kennedy"), (1975, "Ford"), (2018, "Trump"))
    texts = [load_address(*outsider)[:6000] for outsider in outsiders]
    assert [prediction.author for prediction in attribute(path, texts).results] == [None] * 4


def test_format_1_cannot_take_others():
    others = {name: load_address(year, name) for year, name in ((1962, "Kennedy"), (1975, "Ford"))}
    with pytest.raises(QuillprintError, match="older format"):
        attribute(TEST_DIRECTORY / "1/svm.quill", "A text, of some words.", others=others)
