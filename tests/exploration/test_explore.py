import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.decomposition import PCA

from quillprint.corpus.demo import load_address
from quillprint.exploration.explore import explore
from quillprint.runtime.errors import InputError, OptionError


@pytest.fixture(scope="module")
def six_texts():
    years = {"Reagan": (1982, 1983, 1984), "Clinton": (1994, 1995, 1996)}
    rows = [
        (f"{name}-{year}", name, " ".join(load_address(year, name).split()[:1500]), year, year % 2)
        for name, author_years in years.items()
        for year in author_years
    ]
    return pd.DataFrame(rows, columns=["id", "author", "text", "Year", "Odd year"])


def test_each_author_forms_a_branch(demo_exploration):
    result = demo_exploration
    assert [group.together for group in result.groups] == [True] * 4
    assert (result.consensus.trees, result.consensus_mfw, result.mfw) == (10, (100, 1000), 500)
    assert all(result.texts[text.nearest].author == text.author for text in result.texts)


def test_distances_and_pca_match_scipy_and_scikit_learn(demo_exploration):
    result = demo_exploration
    scores = zscore(result.frequencies[:, :500], ddof=1)
    assert result.distances == pytest.approx(cdist(scores, scores, "cosine"), abs=1e-9)
    expected = PCA(2, svd_solver="full").fit(scores)
    assert abs(result.pca.points) == pytest.approx(abs(expected.transform(scores)))
    assert result.pca.shares == pytest.approx(expected.explained_variance_ratio_)
    assert scores @ result.pca.loadings == pytest.approx(result.pca.points)


def test_mds_of_euclidean_distances_equals_the_covariance_pca(six_texts):
    result = explore(six_texts, method="stylo-euclidean", pca="covariance", mfw=50)
    assert result.mds.points == pytest.approx(result.pca.points)
    assert result.consensus is None


def test_the_signature_repeats_the_run(six_texts):
    options = {"sample_size": 500, "random_samples": 2, "culling": "0-40", "contrast": "reagan"}
    first = explore(six_texts, mfw=range(20, 81, 30), seed=4, words="we", **options).to_dict()
    signature = json.loads(json.dumps(first, allow_nan=False))["signature"]
    repeated = explore(six_texts, seed=signature["seed"], **signature["settings"]).to_dict()
    assert repeated | {"signature": None} == first | {"signature": None}
    assert (
        explore(six_texts, seed=5, **signature["settings"]).distances.tolist() != first["distances"]
    )


def test_labels_do_not_affect_distances_and_any_column_defines_groups(six_texts):
    plain, coloured = explore(six_texts[["id", "text"]]), explore(six_texts, colour="ODD_year")
    assert np.array_equal(plain.distances, coloured.distances)
    assert (plain.groups, plain.zeta) == ((), None)
    assert [(group.name, group.texts) for group in coloured.groups] == [("0", 4), ("1", 2)]


def test_an_unlabelled_text_does_not_break_up_a_group(demo_corpus):
    result = explore(demo_corpus / "known", demo_corpus / "questioned/1985.txt", mfw="300-500")
    assert result.texts[-1].group is None
    assert result.texts[result.texts[-1].nearest].author == "Reagan"
    assert all(group.together for group in result.groups)


def test_culling_start_at_and_delete_pronouns_filter_the_word_list(six_texts):
    result = explore(six_texts, mfw=30, culling=100, start_at=3, delete_pronouns=True)
    assert result.pca.features[0] == result.features[2]
    assert "we" in result.features
    assert not {"we", "our", "i", "the"} & set(result.pca.features)
    used = [result.features.index(feature) for feature in result.pca.features]
    assert len(used) == 30
    assert result.frequencies[:, used].all()


def test_samples_are_named_and_have_neighbours_from_other_works(six_texts):
    result = explore(six_texts, sample_size=700, mfw=50)
    assert [text.label for text in result.texts[:2]] == ["Reagan-1982_1", "Reagan-1982_2"]
    assert all(result.texts[text.nearest].id != text.id for text in result.texts)
    assert "sample_remainders" in {notice.code for notice in result.notices}
    assert len(result.zeta.rates) == len(result.texts)


def test_short_texts_can_be_joined(six_texts):
    result = explore(six_texts, join="author", sample_size=1000, mfw=50)
    assert {text.id for text in result.texts} == {"Reagan", "Clinton"}
    assert [group.texts for group in result.groups] == [4, 4]


def test_copies_empty_texts_and_short_lists_are_reported():
    texts = {"a": ["one two three", "one two three"], "b": ["two two four", "?!"]}
    notices = {notice.code: notice for notice in explore(texts).notices}
    assert notices.keys() >= {"identical_frequencies", "empty_texts", "few_features", "short_texts"}
    assert "only 4 distinct words" in notices["few_features"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "svm"}, "burrows-delta"),
        ({"mfw": "1000-100"}, "upwards"),
        ({"mfw": "many"}, "range such as"),
        ({"mfw": 0}, "whole number"),
        ({"culling": 101}, "from 0 to 100"),
        ({"consensus": 0.2}, "0.5 to 1"),
        ({"colour": "genre"}, "author, odd year, year"),
        ({"contrast": "Nixon"}, "Clinton, Reagan"),
        ({"contrast": ["Reagan", "reagan"]}, "two different"),
        ({"random_samples": 2}, "sample_size"),
        ({"words": " "}, "blank"),
        ({"features": "characters:3", "delete_pronouns": True}, "count words"),
        ({"color": "author"}, "no option color"),
    ],
)
def test_bad_options_name_the_remedy(six_texts, options, message):
    with pytest.raises(OptionError, match=message):
        explore(six_texts, **options)


def test_too_few_too_many_and_identical_texts_are_refused(six_texts):
    with pytest.raises(InputError, match="sample_size"):
        explore(six_texts[:2])
    with pytest.raises(InputError, match="limit is 10,000"):
        explore({"a": ["word " * 10_001]}, sample_size=1)
    with pytest.raises(InputError, match="limit is 10,000"):
        explore(six_texts, sample_size=100, random_samples=10**9)
    with pytest.raises(InputError, match="do not differ"):
        explore({"a": ["the same words"] * 3})
    with pytest.raises(InputError, match="Too little text for Zeta"):
        explore(six_texts, contrast="Reagan", segment_size=4000)
