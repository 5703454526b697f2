"""The default method beside a scikit-learn ridge, on bloggers who write on their usual subjects.

    python benchmarks/attribution_blogs.py DATA_DIRECTORY [CANDIDATE_COUNT ...]

The first 200 bloggers are divided into groups of each count (default: 50 and 200). The method's
settings were chosen on the other 300.
"""

import sys
from pathlib import Path

import numpy as np
import splits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline, make_union

from quillprint import train_attributor

BLOGGER_COUNT = 200


def predict_with_ridge(known, texts):
    """Sublinear TF-IDF of cased character 2-4-grams and word 1-2-grams, 60,000 features each."""
    options = {"sublinear_tf": True, "max_features": 60_000, "lowercase": False}
    views = make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 4), **options),
        TfidfVectorizer(ngram_range=(1, 2), **options),
    )
    model = make_pipeline(views, RidgeClassifier(alpha=0.3))
    return model.fit([post.text for post in known], [post.author for post in known]).predict(texts)


def predict_with_quillprint(known, texts):
    model = train_attributor(known)
    return np.array(model.authors)[model.predict_proba(texts).argmax(axis=1)]


def compare_methods(data_directory, candidate_count):
    accuracies = []
    for start in range(0, BLOGGER_COUNT, candidate_count):
        known, questioned = splits.blogs(data_directory, start, candidate_count)
        texts, authors = [post.text for post in questioned], [post.author for post in questioned]
        methods = predict_with_quillprint, predict_with_ridge
        accuracies.append([np.mean(predict(known, texts) == authors) for predict in methods])
    quillprint, ridge = np.mean(accuracies, axis=0)
    print(
        f"{candidate_count} candidates: Quillprint {quillprint:.3f}, ridge {ridge:.3f},",
        f"{1 - (1 - quillprint) / (1 - ridge):.0%} fewer errors; by group",
        np.round(accuracies, 3).tolist(),
        flush=True,
    )


if __name__ == "__main__":
    for count in sys.argv[2:] or (50, 200):
        compare_methods(Path(sys.argv[1]), int(count))
