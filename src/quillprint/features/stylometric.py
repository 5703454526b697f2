"""The eight stylometric features of Oele's thesis (2018, section 3.1.2)."""

import numpy as np
from scipy.sparse import csr_array, hstack

from quillprint.features.counting import count_ngrams
from quillprint.features.sample import Sample
from quillprint.features.streams import build_word_stream
from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets
from quillprint.text.syntax.labels import PARTS_OF_SPEECH, match_labels

# Name -> label in a report. Saved models hold weights in this order.
STYLOMETRIC_FEATURES = {
    "words": "words",
    "chars": "characters",
    "punctuations": "punctuation's share of the characters",
    "unique_words": "distinct words' share",
    "stopwords": "function words' share",
    "nouns": "nouns' share",
    "verbs": "verbs' share",
    "adjectives": "adjectives' share",
}
_WORD_CLASSES = ("NOUN PROPN", "VERB", "ADJ")


def compute_stylometric_features(sample: Sample) -> Floats:
    """Return ``STYLOMETRIC_FEATURES`` (n_texts, 8). A run of white space is one character."""
    tokens, tagged = sample.tokens, sample.tagged
    words, word_counts = build_word_stream(tokens), tokens.count_words()
    character_counts = np.array([len(" ".join(text.split())) for text in sample.texts])
    punctuation_lengths = (tokens.ends - tokens.starts) * ~tokens.is_word
    punctuation_counts = _sum_by_row(punctuation_lengths, tokens.offsets)
    class_masks = (match_labels(tagged.parts, PARTS_OF_SPEECH, name) for name in _WORD_CLASSES)
    counts = (
        np.diff(count_ngrams(words).matrix.indptr),
        _sum_by_row(np.isin(words.symbols, sample.function_words), words.offsets),
        *(_sum_by_row(mask, tagged.bounds) for mask in class_masks),
    )
    punctuation_rates = punctuation_counts / np.maximum(character_counts, 1)
    word_rates = [count / np.maximum(word_counts, 1) for count in counts]
    return np.column_stack([word_counts, character_counts, punctuation_rates, *word_rates])


def prepend_features(features: Floats | csr_array, counts: csr_array) -> csr_array:
    """Return ``features`` followed by ``counts``, whose unseen columns must stay on the right."""
    return hstack([csr_array(features), counts], format="csr", dtype=np.float32)


def _sum_by_row(values: Array, offsets: Ints) -> Ints:
    return np.diff(compute_offsets(values)[offsets])
