from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quillprint.features.counting import Stream
from quillprint.imitation.sampling.near_copies import (
    MAX_SIMILARITY,
    NearCopyIndex,
)
from quillprint.imitation.settings import MIN_COMPARED_WORDS
from quillprint.imitation.training_corpus.batches import InputText, process_texts
from quillprint.runtime.arrays import compute_offsets

WORDS = ["ash", "birch", "cedar", "elm", "fir", "oak"]
SENTENCES = st.lists(st.lists(st.sampled_from(WORDS), min_size=5, max_size=14), min_size=1)


@cache
def compute_lcs_length(left, right):
    if not left or not right:
        return 0
    if left[0] == right[0]:
        return 1 + compute_lcs_length(left[1:], right[1:])
    return max(compute_lcs_length(left[1:], right), compute_lcs_length(left, right[1:]))


def is_near_copy(candidate, sources):
    return len(candidate) >= MIN_COMPARED_WORDS and any(
        2 * compute_lcs_length(tuple(candidate), tuple(source))
        >= MAX_SIMILARITY * (len(candidate) + len(source))
        for source in sources
    )


@given(SENTENCES, SENTENCES)
def test_index_agrees_with_comparing_every_pair(sources, candidates):
    sources = [WORDS, *sources]
    candidates += [["oak", *source[2:], "elm"] for source in sources]
    inputs = [InputText(" ".join(words), index, True) for index, words in enumerate(sources)]
    _, corpus = process_texts(inputs)
    token_ids = [corpus.lexicon.token_texts.index(word) for row in candidates for word in row]
    rows = Stream(np.array(token_ids), compute_offsets(list(map(len, candidates))))
    expected = [is_near_copy(candidate, sources) for candidate in candidates]
    assert NearCopyIndex(corpus).flag_near_copies(rows).tolist() == expected
