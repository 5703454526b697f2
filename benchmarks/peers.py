"""Other libraries' attribution, each as a whole program from raw files.

    python benchmarks/peers.py {scikit-learn,faststylometry} DIRECTORY TABLE

TABLE is bitig's: ``filename``, ``author`` and ``role``. It prints an author for each test file.
"""

import csv
import sys
from pathlib import Path


def predict_with_ngram_ridge(known, questioned):
    """Ridge regression on TF-IDF of character 2-4-grams and word 1-2-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import RidgeClassifier
    from sklearn.pipeline import make_pipeline, make_union

    tfidf_options = {"sublinear_tf": True, "min_df": 2}
    views = make_union(
        TfidfVectorizer(analyzer="char", ngram_range=(2, 4), **tfidf_options),
        TfidfVectorizer(ngram_range=(1, 2), **tfidf_options),
    )
    model = make_pipeline(views, RidgeClassifier(class_weight="balanced"))
    return model.fit(*zip(*known, strict=True)).predict([text for text, _ in questioned])


def predict_with_faststylometry(known, questioned):
    """Burrows's Delta on 1,000 words."""
    from faststylometry import Corpus, calculate_burrows_delta, tokenise_remove_pronouns_en

    train, test = Corpus(), Corpus()
    for index, (text, author) in enumerate(known):
        train.add_book(author, str(index), text)
    for index, (text, _) in enumerate(questioned):
        test.add_book(f"{index:07}", "text", text)
    for corpus in (train, test):
        corpus.tokenise(tokenise_remove_pronouns_en)
    return calculate_burrows_delta(train, test, vocab_size=1000).idxmin().sort_index()


if __name__ == "__main__":
    peer, directory, table = sys.argv[1:]
    splits = {"train": [], "test": []}
    with Path(table).open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            text = Path(directory, row["filename"]).read_text(encoding="utf-8")
            splits[row["role"]].append((text, row["author"]))
    predict = {
        "scikit-learn": predict_with_ngram_ridge,
        "faststylometry": predict_with_faststylometry,
    }[peer]
    print(*predict(splits["train"], splits["test"]), sep="\n")
