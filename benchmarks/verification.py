"""Verification on PAN 2014's English problems, beside PyPI's ``lambdag``.

    python benchmarks/verification.py DATA_FOLDER [METHOD ...] [--every N]

A problem's others are the other problems' distinct known texts, labelled by problem. The method
``peer`` is ``lambdag`` with its authors' settings and square-root correction, on text whose content
words are masked by part of speech. The masking is left out of its time.
"""

import argparse
import itertools
import time
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from quillprint import read_corpus, verify
from quillprint.corpus.documents import Document
from quillprint.text.annotation import annotate
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS
from quillprint.text.syntax.labels import PARTS_OF_SPEECH


def load_problems(directory, step):
    truth = dict(
        line.split() for line in (directory / "truth.txt").read_text("utf-8-sig").splitlines()
    )
    known = {name: read_corpus(sorted((directory / name).glob("known*"))).texts for name in truth}
    pool = {text: name for name in reversed(truth) for text in known[name]}
    for name in list(truth)[::step]:
        (questioned,) = read_corpus(directory / name / "unknown.txt").texts
        problem_texts = {questioned, *known[name]}
        others = [
            Document(f"{n}", *pair)
            for n, pair in enumerate(pool.items())
            if pair[0] not in problem_texts
        ]
        yield known[name], questioned, others, truth[name] == "Y"


@cache
def mask_content_words(text):
    """One sentence a line, as ``lambdag`` reads them."""
    tagged, function_words = (
        annotate([text], parse=False),
        {*ENGLISH_FUNCTION_WORDS.split(), "n't", "'s"},
    )
    words = [tagged.vocabulary[word].lower() for word in tagged.words]
    symbols = [
        word if word in function_words or not word[0].isalnum() else PARTS_OF_SPEECH[part]
        for word, part in zip(words, tagged.parts, strict=True)
    ]
    offsets = tagged.sentence_bounds
    return "\n".join(" ".join(symbols[a:b]) for a, b in itertools.pairwise(offsets))


def run_peer(known, questioned, others):
    from lambdag import LambdaGMethod

    method = LambdaGMethod("tokens", 10, "kneser_ney", False, True, 30, "square_root", 0)
    population = {text.id: [mask_content_words(text.text)] for text in others}
    problem = (
        "\n".join(map(mask_content_words, known)),
        "known",
        mask_content_words(questioned),
        "unknown",
    )
    start = time.perf_counter()
    different, same = method.predict_proba([problem], population)[0].clip(1e-12)
    return np.log10(same / different), time.perf_counter() - start


def run_quillprint(method, known, questioned, others):
    start = time.perf_counter()
    (comparison,) = verify(known, [questioned], others=others, method=method).results
    return comparison.log10_lr, time.perf_counter() - start


def measure_method(directory, method, step):
    rows = [
        (*(run_peer(*case) if method == "peer" else run_quillprint(method, *case)), same)
        for *case, same in load_problems(directory, step)
    ]
    ratios, seconds, same = map(np.array, zip(*rows, strict=True))
    cllr = (np.log2(1 + 10 ** -ratios[same]).mean() + np.log2(1 + 10 ** ratios[~same]).mean()) / 2
    print(
        f"{directory.name:10} {method:12} {len(rows)} problems"
        f"  AUC {roc_auc_score(same, ratios):.3f}  Cllr {cllr:.3f}"
        f"  median {np.median(seconds):.3f} s",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "methods", nargs="*", default=["correlation", "imposters", "lambdag", "peer"]
    )
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.methods:
        for genre in ("en_essays", "en_novels"):
            measure_method(arguments.data / "pan14" / genre, name, arguments.every)
