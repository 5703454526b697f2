"""The attribution protocols: each gives known and questioned documents, all with true authors."""

from collections import defaultdict
from functools import cache

import numpy as np
lazy from sklearn.cluster import KMeans
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.metrics.pairwise import cosine_similarity

from quillprint import read_corpus


def read_documents(source):
    return list(read_corpus(source).documents)


def group_by_author(texts):
    groups = defaultdict(list)
    for text in texts:
        groups[text.author].append(text)
    return groups


def spooky(data_directory):
    return read_documents(data_directory / "spooky/train.csv"), read_documents(
        data_directory / "spooky/test.csv"
    )


def c50(data_directory):
    return read_documents(data_directory / "c50/train"), read_documents(data_directory / "c50/test")


def ebg(data_directory):
    return read_documents(data_directory / "ebg/train"), read_documents(data_directory / "ebg/test")


def blogs(data_directory, start, count):
    """The last four posts of ``count`` bloggers, from the one at index ``start``."""
    bloggers = _read_bloggers(data_directory)[start : start + count]
    return (
        [post for posts in bloggers for post in posts[:-4]],
        [post for posts in bloggers for post in posts[-4:]],
    )


@cache
def _read_bloggers(data_directory):
    return list(group_by_author(read_documents(data_directory / "blogs.jsonl")).values())


def british(data_directory):
    """The last novel, by file name, of each author who has two or more."""
    novels = read_documents(data_directory / "british")
    held_out = [
        author_texts[-1]
        for author_texts in group_by_author(novels).values()
        if len(author_texts) > 1
    ]
    return [novel for novel in novels if novel not in held_out], held_out


def ebg_new_topic(data_directory):
    """Each author's texts fall into three clusters by content words; the farthest is held out."""
    texts = [text for part in ebg(data_directory) for text in part]
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectorizer.fit(text.text for text in texts)
    known, questioned = [], []
    for author_texts in group_by_author(texts).values():
        vectors = vectorizer.transform(text.text for text in author_texts)
        vectors = vectors[:, np.unique(vectors.indices)].toarray()
        clusters = KMeans(3, n_init=10, random_state=0).fit_predict(vectors)
        similarities = [
            cosine_similarity([vectors[mask].mean(axis=0)], [vectors[~mask].mean(axis=0)])[0, 0]
            for mask in (clusters == cluster for cluster in range(3))
        ]
        for text, cluster in zip(author_texts, clusters, strict=True):
            (questioned if cluster == np.argmin(similarities) else known).append(text)
    return known, questioned
