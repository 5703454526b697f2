"""``AuthorClassifier``, against scikit-learn's pipelines and the textbook formula of Delta."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from quillprint import AuthorClassifier, QuillprintError, attribute, train_attributor
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.text.tokens import tokenize


def split_words(text):
    tokens = tokenize([text])
    return [word.lower() for word in tokens.get_token_texts(tokens.word_indices)]


@pytest.fixture(scope="module")
def passages():
    """Return known passages, their authors, and questioned passages."""
    texts = [
        (" ".join(words[start : start + 300]), name, year == years[-1])
        for name, years in KNOWN_YEARS.items()
        for year in years[-3:]
        for words in [load_address(year, name).split()]
        for start in range(0, 2400, 300)
    ]
    known = [(text, name) for text, name, is_held_out in texts if not is_held_out]
    return *map(list, zip(*known, strict=True)), [
        text for text, _, is_held_out in texts if is_held_out
    ]


@pytest.mark.parametrize(
    ("options", "vectorizer", "classifier"),
    [
        ({"method": "naive-bayes"}, TfidfVectorizer, MultinomialNB(alpha=0.1)),
        (
            {"method": "naive-bayes", "weighting": "counts", "alpha": 1},
            CountVectorizer,
            MultinomialNB(),
        ),
        ({"method": "nearest-neighbours"}, TfidfVectorizer, KNeighborsClassifier(5)),
    ],
)
def test_classifiers_agree_with_scikit_learn(passages, options, vectorizer, classifier):
    texts, authors, questioned = passages
    reference = make_pipeline(vectorizer(analyzer=split_words, min_df=2), classifier).fit(
        texts, authors
    )
    estimator = AuthorClassifier(**options).fit(texts, authors)
    assert list(estimator.predict(questioned)) == list(reference.predict(questioned))


@pytest.mark.parametrize(
    ("method", "metric"), [("burrows-delta", "cityblock"), ("cosine-delta", "cosine")]
)
def test_delta_orders_authors_as_the_textbook_does(passages, method, metric):
    texts, authors, questioned = passages
    counter = CountVectorizer(analyzer=split_words).fit(texts)
    counts, test_counts = (
        counter.transform(texts).toarray(),
        counter.transform(questioned).toarray(),
    )
    totals = counts.sum(axis=0)
    is_frequent = totals >= 20
    rates = counts[:, is_frequent] / counts.sum(axis=1, keepdims=True)
    test_rates = test_counts[:, is_frequent] / np.array(
        [[len(split_words(text))] for text in questioned]
    )
    scores = (test_rates - rates.mean(axis=0)) / rates.std(axis=0, ddof=1)
    centroids = [
        zscore(rates, ddof=1)[np.array(authors) == name].mean(axis=0)
        for name in sorted(KNOWN_YEARS)
    ]
    estimator = AuthorClassifier(method, mfw=int(is_frequent.sum())).fit(texts, authors)
    order = np.argsort(-estimator.predict_proba(questioned))
    assert (order == np.argsort(cdist(scores, centroids, metric))).all()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "decision-tree"},
        {"method": "decision-tree", "lsa": 10, "depth": 20},
        {"method": "naive-bayes", "lsa": 60, "alpha": 0.01},
        {"method": "nearest-neighbours", "lsa": 10, "weighting": "counts", "neighbours": 1},
        {"method": "manhattan", "features": "word-bigrams"},
    ],
)
def test_other_methods_fit_their_training_texts(passages, options):
    texts, authors, _ = passages
    assert AuthorClassifier(**options).fit(texts, authors).score(texts, authors) > 0.9


def test_the_signature_includes_default_settings(demo_corpus):
    model = train_attributor(demo_corpus / "known", method="cosine-delta")
    settings = attribute(model, demo_corpus / "questioned").signature.settings
    assert (settings["method"], settings["mfw"]) == ("cosine-delta", 1000)


def test_the_classifier_works_in_scikit_learn_with_any_labels(passages):
    texts, authors, _ = passages
    labels = [(2, 10, 33, 100)[list(KNOWN_YEARS).index(name)] for name in authors]
    scores = cross_val_score(clone(AuthorClassifier(seed=3)), texts, labels, cv=2)
    assert scores.mean() > 0.5
    with pytest.raises(QuillprintError, match="list or a column"):
        AuthorClassifier().fit("one text", ["A"])


@pytest.mark.parametrize("method", ["ensemble", "burrows-delta", "manhattan", "svm", "oele"])
def test_the_classifier_can_be_pickled_after_predict(passages, method):
    texts, authors, questioned = passages
    estimator = AuthorClassifier(method).fit(texts, authors)
    expected = estimator.predict_proba(questioned)
    assert np.array_equal(pickle.loads(pickle.dumps(estimator)).predict_proba(questioned), expected)


def test_a_failed_fit_leaves_the_classifier_unchanged(passages):
    texts, authors, questioned = passages
    estimator, one_author = AuthorClassifier("burrows-delta"), ["Nixon"] * len(texts)
    with pytest.raises(QuillprintError, match="only one author"):
        estimator.fit(texts, one_author)
    with pytest.raises(NotFittedError):
        estimator.predict(questioned)
    expected = estimator.fit(texts, authors).predict(questioned)
    with pytest.raises(QuillprintError, match="only one author"):
        estimator.fit(texts, one_author)
    assert np.array_equal(estimator.predict(questioned), expected)


@pytest.mark.parametrize("features", ["words", "lemmas"])
def test_oele_takes_lsa(passages, features):
    texts, authors, _ = passages
    estimator = AuthorClassifier("oele", features=features, lsa=20).fit(texts[::2], authors[::2])
    vectorizer = estimator.attributor_.scorer.classifier.vectorizer
    assert vectorizer.term_vectorizer.lsa_components.shape[1] == 20
    assert estimator.score(texts[1::2], authors[1::2]) > 0.4  # chance is 0.25
