"""The adversaries of the rewriting protocols.

Each is fitted on documents, and returns a function from texts to their rankings of the authors'
names, of shape (n_texts, n_authors).
"""

import re

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline, make_union

from quillprint.attribution.attribute import train_attributor
from quillprint.rewriting.drafts import STRAIGHT_QUOTES
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS

FUNCTION_WORDS = frozenset(ENGLISH_FUNCTION_WORDS.split())


def fit_predictor(model, documents):
    model.fit([text.text for text in documents], [text.author for text in documents])
    score_texts = getattr(model, "decision_function", None) or model.predict_log_proba
    return lambda texts: model.classes_[np.argsort(-score_texts(texts), axis=1)]


def fit_character_bayes(documents):
    """Naive Bayes on character 3-5-grams."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(3, 5), sublinear_tf=True, min_df=2)
    return fit_predictor(make_pipeline(vectorizer, MultinomialNB(alpha=0.03)), documents)


def fit_ngram_ridge(documents):
    """Ridge regression on TF-IDF of character 2-4-grams and word 1-2-grams."""
    settings = {"sublinear_tf": True, "min_df": 2}
    views = make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 4), **settings),
        TfidfVectorizer(ngram_range=(1, 2), **settings),
    )
    return fit_predictor(make_pipeline(views, RidgeClassifier(class_weight="balanced")), documents)


def fit_masked_ridge(documents):
    """Ridge regression on TF-IDF of token 1-3-grams, with every content word masked."""

    def mask_content_words(text):
        tokens = re.findall(r"\w+(?:'\w+)?|[^\w\s]", text.translate(STRAIGHT_QUOTES))
        return [word if word in FUNCTION_WORDS or not word[0].isalnum() else "*" for word in tokens]

    vectorizer = TfidfVectorizer(
        tokenizer=mask_content_words,
        token_pattern=None,
        ngram_range=(1, 3),
        sublinear_tf=True,
        min_df=2,
    )
    ridge = RidgeClassifier(class_weight="balanced")
    return fit_predictor(make_pipeline(vectorizer, ridge), documents)


def fit_function_word_ridge(documents):
    """Ridge regression on TF-IDF of function words and punctuation marks."""
    tokenize = TfidfVectorizer(token_pattern=r"\w+(?:['’]\w+)?|[^\w\s]").build_analyzer()

    def select_function_tokens(text):
        words = tokenize(text)
        return [
            word
            for word in words
            if word.replace("’", "'") in FUNCTION_WORDS or not word[0].isalnum()
        ]

    vectorizer = TfidfVectorizer(analyzer=select_function_tokens, sublinear_tf=True, min_df=2)
    return fit_predictor(
        make_pipeline(vectorizer, RidgeClassifier(0.5, class_weight="balanced")), documents
    )


def make_attributor_fitter(method):
    """Return the fit function of one of Quillprint's own methods."""

    def train(documents):
        model = train_attributor(documents, method=method)
        return lambda texts: np.array(model.authors)[
            np.argsort(-model.predict_proba(texts), axis=1)
        ]

    return train
