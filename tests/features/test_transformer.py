"""``FeatureVectorizer``, and scikit-learn's own checks of both estimators."""

import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from quillprint import FEATURE_SETS, AuthorClassifier, FeatureVectorizer, OptionError, attribute

KNOWN = ["The cats didn't run; the mice ran.", "A dog was running, and the dogs can't stop."]
# ``check_estimator`` skips all but the first for an estimator of texts. The others feed it numbers.
TEXT_CHECKS = (
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_estimator_tags_renamed",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
    "check_mixin_order",
    "check_estimators_unfitted",
)


@pytest.mark.parametrize("check", TEXT_CHECKS)
@pytest.mark.parametrize("estimator_class", [AuthorClassifier, FeatureVectorizer])
def test_scikit_learns_checks_pass(estimator_class, check):
    getattr(estimator_checks, check)(estimator_class.__name__, estimator_class())


# A whole text has no space before it, so "segment-spacing" has no events.
@pytest.mark.parametrize("name", sorted({*FEATURE_SETS, "characters:3"} - {"segment-spacing"}))
def test_every_feature_set_transforms_as_it_fits(name):
    vectorizer = FeatureVectorizer(name, relative=True)
    fitted = vectorizer.fit_transform(KNOWN).toarray()
    transformed = pickle.loads(pickle.dumps(vectorizer)).transform(["Zebras graze.", *KNOWN])
    assert np.allclose(transformed[1:].toarray(), fitted)
    assert len(vectorizer.get_feature_names_out()) == fitted.shape[1] > 0


def test_word_counts_equal_scikit_learns():
    ours = FeatureVectorizer().fit(KNOWN)
    names = ours.get_feature_names_out().tolist()
    reference = CountVectorizer(token_pattern=r"[\w']+", vocabulary=names)
    assert sorted(names) == sorted(CountVectorizer(token_pattern=r"[\w']+").fit(KNOWN).vocabulary_)
    texts = ["The dog, the zebra and THE mice."]
    assert np.array_equal(ours.transform(texts).toarray(), reference.transform(texts).toarray())


def test_frequencies_are_relative_to_all_words_that_are_not_excluded():
    vectorizer = FeatureVectorizer(mfw=1, relative=True, exclude="(...)").fit(KNOWN)
    assert vectorizer.transform(["The zebra (the one) ate grass."]).toarray().tolist() == [[0.25]]


def test_lemmas_merge_inflections():
    vectorizer = FeatureVectorizer("lemmas")
    totals = vectorizer.fit_transform(KNOWN).sum(axis=0)
    counts = dict(zip(vectorizer.get_feature_names_out(), totals, strict=True))
    expected = {"run": 3, "dog": 2, "not": 2, "mouse": 1, "be": 1, "do": 1, "can": 1, "cat": 1}
    assert {name: counts.get(name) for name in expected} == expected


def test_a_failed_fit_leaves_the_transformer_unfitted():
    vectorizer = FeatureVectorizer()
    for texts in (["...", "!"], "one string", [1, 2], None):
        with pytest.raises(ValueError, match=r"no words|column of texts"):
            vectorizer.fit(texts)
    with pytest.raises(NotFittedError):
        vectorizer.transform(KNOWN)


def test_a_pipeline_can_be_tuned():
    texts, authors = (
        [f"ab {word}" for word in "wxyz"] + [f"{word} ab" for word in "stuv"],
        "AAAABBBB",
    )
    grid = {"featurevectorizer__features": ["words", "characters:3"]}
    search = GridSearchCV(make_pipeline(FeatureVectorizer(), MultinomialNB()), grid, cv=2)
    search.fit(texts, list(authors))
    assert (search.best_estimator_[0].features, search.best_score_) == ("characters:3", 1)


def test_a_method_that_needs_counts_refuses_measurements():
    with pytest.raises(OptionError, match="not counts"):
        attribute({"A": KNOWN, "B": KNOWN[0] * 2}, KNOWN, method="svm", features="stylometric")
