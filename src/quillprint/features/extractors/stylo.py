"""The tokenizers of R's stylo, which reproduce its results exactly.

They drop digits and punctuation, and only a straight apostrophe forms a contraction.
"""

import re

from quillprint.features.counting import Stream
from quillprint.features.extractors.lexical import extract_characters
from quillprint.features.sample import Sample

# In "I'd've" stylo joins only the first suffix, so the pattern consumes a second apostrophe.
_CONTRACTION = re.compile(r"'(?<=[^\W\d_]')([tsdm]|ll|ve|em|im|re)\b('?)")
_SEPARATOR = re.compile(r"-{2,5}|[\d_]+")
_WORD = re.compile(r"[\w^-]+")
_LETTER_RUN = re.compile(r"[^\W\d_]+")


def split_english_words(text: str) -> list[str]:
    """Split as stylo's ``English.all``, which keeps compounds and contractions (``don^t``)."""
    text = _SEPARATOR.sub(" ", _CONTRACTION.sub(r"^\1\2", text))
    return [word for word in _WORD.findall(text) if word.strip("-")]


def split_letter_runs(text: str) -> list[str]:
    """Split as stylo does for other languages: at every character that is not a letter."""
    return _LETTER_RUN.findall(text)


def extract_word_characters(sample: Sample) -> Stream:
    """Return the characters of stylo's English words, joined by single spaces."""
    texts = [" ".join(split_english_words(text)) for text in sample.canonicalize_texts()]
    return extract_characters(Sample(texts))
