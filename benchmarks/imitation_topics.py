"""``imitate --about``: whom a masked ridge takes the passages for, and their longest copied run.

    python benchmarks/imitation_topics.py DATA OUTPUT.jsonl

DATA holds ``british``, ``ebg`` and ``blogs.jsonl``. Six novelists are imitated from one novel each,
and the judge knows only the other works of 11 novelists. The passages are saved in OUTPUT.jsonl,
to be read for topic and coherence, and are not generated again.
"""

import re
import sys
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from rewriting_candidates import append_row, read_rows
from rewriting_cases import load_restyle

import quillprint

TOPICS = (
    "a delayed flight",
    "the price of housing",
    "learning to ride a bicycle",
    "working from home",
    "a visit to the dentist",
    "keeping a cat in a small flat",
)
PASSAGE_WORDS, PASSAGES_PER_AUTHOR = 150, 2


def measure_copied_run(text, source):
    words, source_words = (re.findall(r"\w+", item.lower()) for item in (text, source))
    return SequenceMatcher(None, words, source_words, autojunk=False).find_longest_match().size


def main(data_directory, output_path):
    protocol = load_restyle(data_directory, "reporting", None)
    saved_authors = {row["author"] for row in read_rows(output_path)}
    for novel, topic in zip(protocol.references, TOPICS, strict=True):
        if novel.author not in saved_authors:
            result = quillprint.imitate(
                [novel], about=topic, n=PASSAGES_PER_AUTHOR, words=PASSAGE_WORDS, seed=0
            )
            for text in result.texts:
                row = {"author": novel.author, "topic": topic, "text": text}
                append_row(output_path, row | {"copied": measure_copied_run(text, novel.text)})
    rows = list(read_rows(output_path))
    fit, training = protocol.adversaries["masked ridge"]
    rankings = fit(training)([row["text"] for row in rows])
    ranks = 1 + (rankings == np.array([row["author"] for row in rows])[:, None]).argmax(axis=1)
    print(
        f"First in {(ranks == 1).sum()} of {len(ranks)}; ranks {ranks.tolist()}; "
        f"longest copied run {max(row['copied'] for row in rows)} words."
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
