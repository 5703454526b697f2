import json

import pytest

from quillprint import attribute, cross_validate
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.reports.grid import render_html
from quillprint.runtime.errors import InputError, OptionError
from quillprint.studies import grid as grid_module
from quillprint.studies.grid import grid


def load_passage(year, name, word_count=700):
    return " ".join(load_address(year, name).split()[:word_count])


@pytest.fixture(scope="module")
def known():
    return {
        name: [load_passage(year, name) for year in years[:4]]
        for name, years in KNOWN_YEARS.items()
    }


@pytest.fixture(scope="module")
def questioned():
    return [load_passage(KNOWN_YEARS["Obama"][-1], "Obama", 4000), "Thank you.", ""]


@pytest.fixture(scope="module")
def result(known, questioned):
    methods = "ensemble,cosine-delta,min-max,shrunken-centroids,cosine"
    return grid(known, questioned, method=methods, mfw="100-300:200", folds=2)


def test_a_cell_agrees_with_cross_validate_and_attribute(result, known, questioned):
    assert len(result.cells) == 9
    for cell in result.cells:
        if cell.settings.get("mfw") != 100 and cell.settings["method"] != "shrunken-centroids":
            expected = cross_validate(known, folds=2, **cell.settings)
            assert (cell.accuracy, cell.macro_f1) == pytest.approx(
                (expected.accuracy, expected.macro_f1)
            )
    best = result.cells[0]
    assert (
        attribute(known, questioned[:1], **best.settings).results[0].ranking[0].author
        == best.choices[0]
    )


def test_votes_are_counted_and_short_texts_get_none(result):
    long, short, empty = result.results
    assert (next(iter(long.votes)), sum(long.votes.values())) == ("Obama", 9)
    assert (short.agreement, short.votes, short.verdict) == ("too_short", {}, "too_short")
    assert empty.agreement == "too_short"
    assert "Do the methods agree?" in render_html(result)


def test_the_signature_repeats_the_run(known):
    first = grid(known, method=["svm", "oele"], culling="0-20", delete_pronouns=[False, True])
    signature = json.loads(json.dumps(first.to_dict()))["signature"]
    assert len(first.cells) == 5
    assert grid(known, seed=signature["seed"], **signature["settings"]) == first


def test_texts_are_counted_once_for_each_feature_set(known, monkeypatch):
    counted_names, count_features = [], grid_module.count_features
    monkeypatch.setattr(
        grid_module,
        "count_features",
        lambda *args: counted_names.append(args[0]) or count_features(*args),
    )
    result = grid(known, method="eder-delta,min-max", features="words,word-lengths", mfw="50,99")
    assert counted_names == ["words", "word-lengths"]
    assert len(result.cells) == 6  # there are not 50 lengths of word, so those cells are the same


def test_duplicates_count_once_and_are_reported(known):
    doubled = {**known, "Obama": known["Obama"] * 2, "Nixon": [load_passage(1971, "Nixon")]}
    result = grid(doubled, known["Bush"][:1], method="min-max", start_at=[1, 10**6])
    assert (result.tested, len(result.cells)) == (16, 1)
    codes = {notice.code for notice in result.notices}
    assert codes >= {"input_skipped", "untested_authors", "combinations_skipped"}
    assert "Also among the known" in " ".join(result.notices)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"method": "svm", "depth": 3}, OptionError, "has the setting `depth`"),
        ({"method": "nearest"}, OptionError, "`method` is 'nearest'"),
        ({"method": ""}, OptionError, "No value"),
        ({"mfw": "1-900:1"}, OptionError, "limit is 2,000"),
        ({"method": "svm", "start_at": 10**6}, InputError, "start higher"),
    ],
)
def test_an_invalid_grid_raises_an_error_that_names_the_cause(known, options, error, message):
    with pytest.raises(error, match=message):
        grid(known, **options)
