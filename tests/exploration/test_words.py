"""Zeta, and words in their contexts."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from quillprint import read_corpus
from quillprint.exploration.concordance import build_concordance
from quillprint.exploration.zeta import contrast_groups
from quillprint.features.sample import Sample
from quillprint.text.tokens import tokenize

texts = st.lists(st.sampled_from("abcdefgh"), min_size=12, max_size=40)


@given(texts, texts, texts)
def test_zeta_is_the_difference_in_fractions_of_segments(first, unlabelled, second):
    def compute_segment_fraction(word, words):
        return np.mean([word in words[start : start + 3] for start in range(0, len(words) - 2, 3)])

    words = Sample([" ".join(text) for text in (second, unlabelled, first)]).words
    result = contrast_groups(words, np.array([1, -1, 0]), ("A", "B"), 3)
    scores = {
        word: compute_segment_fraction(word, first) - compute_segment_fraction(word, second)
        for word in "abcdefgh"
    }
    for side, sign in zip(result.sides, (1, -1), strict=True):
        expected = {word: sign * score for word, score in scores.items() if sign * score > 0}
        assert {marker.word: marker.zeta for marker in side.markers} == expected
    marker_words = {marker.word for marker in result.sides[0].markers}
    assert result.rates[1, 0] == 100 * sum(word in marker_words for word in unlabelled) / len(
        unlabelled
    )


def test_distinctive_words_include_an_authors_topics(demo_exploration):
    words = {
        side.group: {marker.word for marker in side.markers}
        for side in demo_exploration.distinctive
    }
    assert {"iraq", "terrorists"} & words["Bush"]


def test_every_use_is_counted_and_lines_point_into_the_text(demo_exploration, demo_corpus):
    by_id = {text.id: text.text for text in read_corpus(demo_corpus / "known").documents}
    result = demo_exploration.contexts[0]
    assert result.uses == len(re.findall(r"(?i)\bfreedom\b(?!['’])", " ".join(by_id.values())))
    assert (sum(frequency.uses for frequency in result.groups), len(result.lines)) == (
        result.uses,
        5,
    )
    assert all(
        by_id[line.id].startswith(line.before[-1] + line.match, line.start - 1)
        for line in result.lines
    )


def test_a_phrase_is_found_across_lines_but_not_across_texts():
    tokens = tokenize(["Où EST\nle café? où", "est le 今天下雨"])
    result = build_concordance("où est", tokens, ["a", "b"], ["A", None], None)
    assert [(line.id, line.match) for line in result.lines] == [("a", "Où EST")]
    assert build_concordance("下雨", tokens, ["a", "b"], ["A", None], None).groups[0].group is None
    assert build_concordance("absent", tokens, ["a", "b"], ["A", None], None).uses == 0
