"""How far a draft's subject, which no faithful rewrite changes, points to its writer."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from quillprint.features.counting import hash_ngrams
from quillprint.features.function_words import get_english_function_words
from quillprint.features.ngram_totals import tokenize_visible_text
from quillprint.features.streams import find_unmasked_tokens
from quillprint.obfuscation.style_markers import MarkerIndex

_MIN_WRITER_COUNT, _MIN_RATE_RATIO, _PSEUDOCOUNT = 3, 8, 0.1
# Other people's texts exceed this fraction for about 1% of essays and 10% of blog posts.
_REVEALING_FRACTION, _MIN_REVEALING_COUNT = 0.06, 5
_MAX_LISTED_WORDS = 12


@dataclass(frozen=True)
class SubjectOverlap:
    """The content words that a text shares with the writer's earlier texts and others seldom use.

    Attributes:
        fraction: Their fraction of the text's content words.
        is_revealing: Whether texts by other people seldom have so many.
        words: The most frequent of them in the text.
    """

    fraction: float
    is_revealing: bool
    words: tuple[str, ...]


def measure_subject(text: str, index: MarkerIndex) -> SubjectOverlap:
    """Compare the content words of ``text`` with the writer's and others' counts in ``index``."""
    tokens = tokenize_visible_text([text])
    is_content = ~find_unmasked_tokens(tokens, get_english_function_words())
    writer_counts, expected_counts = index.get_counts(hash_ngrams(tokens.folded_hashes, 1))
    min_counts = np.maximum(_MIN_RATE_RATIO * (expected_counts + _PSEUDOCOUNT), _MIN_WRITER_COUNT)
    indices = np.flatnonzero(is_content & (writer_counts >= min_counts))
    counts = Counter(word.lower() for word in tokens.get_span_texts(indices, indices + 1))
    fraction = len(indices) / max(int(is_content.sum()), 1)
    return SubjectOverlap(
        fraction,
        fraction >= _REVEALING_FRACTION and len(indices) >= _MIN_REVEALING_COUNT,
        tuple(word for word, _ in counts.most_common(_MAX_LISTED_WORDS)),
    )
