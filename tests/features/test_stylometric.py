import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MinMaxScaler

from quillprint import attribute, train_attributor
from quillprint.features.sets import Sample, get_feature_set
from quillprint.features.stylometric import (
    STYLOMETRIC_FEATURES,
    compute_stylometric_features,
    prepend_features,
)
from quillprint.scoring.classifiers.oele import fit_oele
from quillprint.scoring.classifiers.training import LabelledCounts
from quillprint.scoring.settings import resolve_settings

KNOWN = {
    "A": ["the old dog ran home", "the dog saw a red cat and ran", "a dog is a good dog"],
    "B": ["we hold, however, this view", "this, we think, is good; we do", "however, we saw this"],
}
QUESTIONED = ["the red dog ran to a cat", "however, we think this unheard"]


def compute_features(texts):
    return compute_stylometric_features(Sample(texts, cache=False))


def test_each_feature_counts_what_its_name_says():
    actual, empty = compute_features(["The old dog\n  chased the cat, quickly.", ""])
    assert dict(zip(STYLOMETRIC_FEATURES, actual, strict=True)) == pytest.approx(
        {"words": 7, "chars": 36, "punctuations": 2 / 36, "unique_words": 6 / 7}
        | {"stopwords": 2 / 7, "nouns": 2 / 7, "verbs": 1 / 7, "adjectives": 1 / 7}
    )
    assert not empty.any()


def test_oele_agrees_with_scikit_learn_fitted_on_the_known_texts_only():
    texts, authors = [*KNOWN["A"], *KNOWN["B"]], np.repeat([0, 1], 3)
    terms = TfidfVectorizer(min_df=2, token_pattern=r"\w+").fit(texts)
    known, questioned = (
        np.hstack([compute_features(t), terms.transform(t).toarray()]) for t in (texts, QUESTIONED)
    )
    scaler = MinMaxScaler().fit(known)
    questioned = scaler.transform(questioned)
    questioned[:, :8] = questioned[:, :8].clip(0, 1)
    expected = MultinomialNB().fit(scaler.transform(known), authors).predict_log_proba(questioned)

    words, counts = get_feature_set("words").fit(Sample(texts))
    training = LabelledCounts(prepend_features(compute_features(texts), counts), authors)
    model = fit_oele(training, resolve_settings({"method": "oele"}), 0)
    actual = model.decision_function(
        prepend_features(compute_features(QUESTIONED), words.count(Sample(QUESTIONED)))
    )
    assert np.diff(actual) == pytest.approx(np.diff(expected), abs=1e-4)


def test_attribute_accepts_oele_by_name_and_from_a_file(tmp_path):
    train_attributor(KNOWN, method="oele").save(tmp_path / "oele.quill")
    fresh, saved = (
        attribute(KNOWN, QUESTIONED, method="oele"),
        attribute(tmp_path / "oele.quill", QUESTIONED),
    )
    assert [prediction.ranking[0].author for prediction in fresh.results] == ["A", "B"]
    assert [prediction.ranking for prediction in fresh.results] == [
        prediction.ranking for prediction in saved.results
    ]
