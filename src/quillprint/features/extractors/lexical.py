"""Events from words and characters. Saved models hold their hashes, which must never change."""

import hashlib
import re
from functools import lru_cache

import numpy as np

from quillprint.features.counting import Stream
from quillprint.features.porter import stem_word
from quillprint.features.sample import Sample
from quillprint.runtime.arrays import Ints, compute_offsets
from quillprint.text.alphabet import encode_code_points
from quillprint.text.sentences import split_sentences

_VOWEL_GROUP = re.compile("[aeiouyà-æè-ïò-öø-ýÿœąęαεηιουωάέήίόύώ]+|[аеёиоуыэюяіїє]")
_SILENT_E = re.compile(
    "(?:[^aeiouyl]|[aeiouyl]l)e(?:ly|ment|ful|less|ness)?$"  # came, pale, lately; not table
    "|(?:[^aeiouyltd]|[aeiouyl]l)ed$"  # walked; not wanted, settled
    "|(?:[^aeiouylcghsxz]|[aeiouyl]l|th)es$"  # makes; not places, wishes
    "|[gq]ue[sd]?$"
)
_WORD_CACHE_SIZE = 1 << 17


@lru_cache(_WORD_CACHE_SIZE)
def hash_string(text: str) -> int:
    """Return a 64-bit hash of ``text`` that is the same in every process."""
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


@lru_cache(_WORD_CACHE_SIZE)
def hash_stem(word: str) -> int:
    """Return the hash of the Porter stem of ``word``."""
    return hash_string(stem_word(word))


@lru_cache(_WORD_CACHE_SIZE)
def count_syllables(word: str) -> int:
    """Estimate the syllables of ``word``: its vowel groups, minus an English silent e."""
    word = word.lower().removesuffix("'s")
    return max(len(_VOWEL_GROUP.findall(word)) - bool(_SILENT_E.search(word)), 1)


def count_vowel_groups(word: str) -> int:
    """Return JGAAP's syllable count, which has no rule for a silent e."""
    return max(len(re.findall("[aeiouy]+", word.lower())), 1)


def extract_characters(sample: Sample) -> Stream:
    """Return the code points of the canonicalized texts."""
    texts = list(sample.canonicalize_texts())
    offsets = compute_offsets([len(text) for text in texts])
    return Stream(encode_code_points("".join(texts)), offsets)


def name_characters(sample: Sample, stream: Stream, positions: Ints) -> list[str]:
    """Name the events of a stream of code points. Boundary symbols become control pictures."""
    symbols = stream.symbols[positions].tolist()
    return ["␂␃"[symbol - 2] if symbol in (2, 3) else chr(symbol) for symbol in symbols]


def extract_sentence_lengths(sample: Sample) -> Stream:
    """Return the word count of each sentence that has a word."""
    sentence_offsets = split_sentences(sample.tokens).offsets
    lengths = sample.tokens.count_words(sentence_offsets)
    offsets = np.searchsorted(sentence_offsets[:-1][lengths > 0], sample.tokens.offsets)
    return Stream(lengths[lengths > 0], offsets)
