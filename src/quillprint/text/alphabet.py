"""Character classes and case folding for the tokenizer, in any script."""

import unicodedata
from functools import cache

import numpy as np

from quillprint.runtime.arrays import Array, Ints

# Character classes. The tokenizer compares them by order. ACCENT is any combining character.
SPACE, NEWLINE, LETTER, UNCASED, CAPITAL, DIGIT = range(6)
COMBINING, UNSPACED, APOSTROPHE, HYPHEN, SYMBOL = range(6, 11)

# Scripts written without spaces. Each character is a token, and n-grams recover the words.
_UNSPACED_SCRIPT_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x20000, 0x323AF),
)
# Typographic variants are folded, since software chooses them more often than the author does.
_FOLDED_CHARACTERS = dict(zip("’‘ʼ“”‐‑ς", "'''\"\"--σ", strict=True))
_CLASS_OVERRIDES = {
    **dict.fromkeys("\n\u2028\u2029", NEWLINE),
    **dict.fromkeys("\u200b\ufeff", SPACE),
    **dict.fromkeys("'’", APOSTROPHE),
    **dict.fromkeys("-‐‑", HYPHEN),
}


@cache
def _classify_character(code: int) -> tuple[int, int]:
    """Return the class of the code point ``code``, and its folded code point."""
    character = chr(code)
    category = unicodedata.category(character)
    folded = ord(_FOLDED_CHARACTERS.get(character, character).lower()[0])
    if character in _CLASS_OVERRIDES:
        return _CLASS_OVERRIDES[character], folded
    if character.isspace() or category == "Cc":
        return SPACE, folded
    if category[0] == "M" or category == "Cf" or 0x1F3FB <= code <= 0x1F3FF:  # skin tones
        return COMBINING, folded
    if category[0] == "N":
        return DIGIT, folded
    if category[0] != "L":
        return SYMBOL, folded
    if any(low <= code <= high for low, high in _UNSPACED_SCRIPT_RANGES):
        return UNSPACED, folded
    return {"Ll": LETTER, "Lu": CAPITAL, "Lt": CAPITAL}.get(category, UNCASED), folded


def encode_code_points(text: str) -> Array:
    """Return the code points of ``text`` as a read-only uint32 array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def get_character_tables(codes: Ints) -> tuple[Array, Array]:
    """Return lookup tables of character class and folded code point that cover ``codes``."""
    distinct_codes = [*range(128), *np.unique(codes[codes > 127]).tolist()]
    classes = np.zeros(distinct_codes[-1] + 1, dtype=np.uint8)
    folds = np.zeros(distinct_codes[-1] + 1, dtype=np.uint32)
    entries = map(_classify_character, distinct_codes)
    classes[distinct_codes], folds[distinct_codes] = zip(*entries, strict=True)
    return classes, folds
