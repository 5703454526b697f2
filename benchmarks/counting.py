"""The counting engine beside scikit-learn's vectorizer, and beside just reading the bytes.

    python benchmarks/counting.py DATA_FOLDER

Both go from strings to a sparse matrix of every n-gram, on C50's 2,500 training texts.
"""

import sys
import time
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

from quillprint import read_corpus
from quillprint.features.counting import count_ngrams
from quillprint.features.streams import build_character_stream, build_word_stream
from quillprint.text.tokens import tokenize


def time_fastest(repeat_count, function):
    seconds = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def main(directory):
    texts = read_corpus(directory).texts
    files = [path for path in directory.rglob("*") if path.is_file()]
    read_seconds = time_fastest(5, lambda: [path.read_bytes().decode("latin-1") for path in files])
    print(f"reading and decoding {sum(map(len, texts)) / 1e6:.1f} MB: {read_seconds:.3f} s")
    cases = (
        ("character 1-6-grams", build_character_stream, "char", (1, 6)),
        ("word 1-2-grams", build_word_stream, "word", (1, 2)),
        ("words", build_word_stream, "word", (1, 1)),
    )
    for name, build_stream, analyzer, orders in cases:
        seconds = time_fastest(4, lambda: count_ngrams(build_stream(tokenize(texts)), orders))  # noqa: B023
        peer = CountVectorizer(analyzer=analyzer, ngram_range=orders, lowercase=analyzer == "word")
        peer_seconds = time_fastest(1 + (analyzer == "word"), lambda: peer.fit_transform(texts))  # noqa: B023
        print(
            f"{name:20} {seconds:.3f} s; scikit-learn {peer_seconds:.2f} s, "
            f"{peer_seconds / seconds:.1f}x; {seconds / read_seconds:.1f}x the reading"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "c50/train")
