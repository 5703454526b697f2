"""Emoticons, flags and custom emoji as single tokens.

The tokenizer would split them, and the realizer would drop their unpaired brackets. So training
replaces each by a one-character placeholder, and then restores its spelling in the lexicon.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from quillprint.imitation.training_corpus.lexicon import Lexicon
from quillprint.runtime.arrays import compute_offsets, concatenate_ranges
from quillprint.text.alphabet import encode_code_points

CUSTOM_EMOJI = r"<a?:\w{1,32}:\d{15,21}>"

_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}|\U0001f3f4[\U000e0020-\U000e007f]+")
_AFTER_SPACE, _BEFORE_SPACE = r"(?<!\S.)", r"(?![\w/])"
_MOUTH = r"['’]?[-^]?(?:\)+|\(+|[\[\]DPpOo3/\\|*])"
# Keyed by first character, since a pattern with a literal prefix is searched several times faster.
# A pattern precedes those that would match a part of its emoticon.
_PATTERN_SUFFIXES = {
    "<": rf"{CUSTOM_EMOJI[1:]}|{_AFTER_SPACE}/?3+{_BEFORE_SPACE}",
    "¯": r"\\{0,3}_?\(ツ\)\\?_?/¯",
    "(": rf"{_AFTER_SPACE}(?:-?:|[\^>;*T][_.ω][\^<;*T]\)){_BEFORE_SPACE}",
    ">": rf"{_AFTER_SPACE}(?:[:;]-?[()]|[_.]+[\^<]){_BEFORE_SPACE}",
    "^": rf"{_AFTER_SPACE}[_.]+[\^<]{_BEFORE_SPACE}",
    ":": rf"{_AFTER_SPACE}(?:{_MOUTH}|[a-z][a-z\d_+-]{{1,30}}:){_BEFORE_SPACE}|(?<=\w:)-?\)+(?!\S)",
    ";": f"{_AFTER_SPACE}{_MOUTH}{_BEFORE_SPACE}",
    "=": f"{_AFTER_SPACE}{_MOUTH}{_BEFORE_SPACE}",
}
_PATTERNS = {
    prefix: re.compile(f"{re.escape(prefix)}(?:{suffix})")
    for prefix, suffix in _PATTERN_SUFFIXES.items()
}
_PLACEHOLDER_RANGES = range(0x1F400, 0x1FB00), range(0x2500, 0x2C00), range(0x1D000, 0x1DA00)


def encode_emoticons(texts: Sequence[str]) -> tuple[list[str], dict[int, str]]:
    """Return ``texts`` with placeholders, and the emoticon for each placeholder's code point."""
    placeholders: dict[str, str] = {}
    unused_symbols = _iterate_unused_symbols(texts)

    def get_placeholder(match: re.Match[str]) -> str:
        if match[0] not in placeholders:
            placeholders[match[0]] = next(unused_symbols, match[0])
        return placeholders[match[0]]

    encoded = list(texts)
    for prefix, pattern in _PATTERNS.items():
        encoded = [
            pattern.sub(get_placeholder, text) if prefix in text else text for text in encoded
        ]
    # The first UTF-8 bytes of every flag; this test is much faster than the pattern.
    for index, text in enumerate(encoded):
        if not text.isascii() and b"\xf0\x9f" in text.encode(errors="surrogatepass"):
            encoded[index] = _FLAG.sub(get_placeholder, text)
    # An unchanged text stays the same object, since one that was read from trees carries them.
    encoded = [old if new == old else new for old, new in zip(texts, encoded, strict=True)]
    return encoded, {
        ord(symbol): emoticon for emoticon, symbol in placeholders.items() if symbol != emoticon
    }


def decode_emoticons(lexicon: Lexicon, emoticons: Mapping[int, str]) -> Lexicon:
    """Return ``lexicon`` with each placeholder replaced by its entry in ``emoticons``."""
    if not emoticons:
        return lexicon
    positions = np.flatnonzero(np.isin(lexicon.codes, list(emoticons)))
    token_texts = [emoticons[code] for code in lexicon.codes[positions].tolist()]
    lengths = np.ones(len(lexicon.codes), dtype=np.int64)
    lengths[positions] = [len(token_text) for token_text in token_texts]
    codes, offsets = np.repeat(lexicon.codes, lengths), compute_offsets(lengths)
    codes[concatenate_ranges(offsets[positions], offsets[positions + 1])] = encode_code_points(
        "".join(token_texts)
    )
    return replace(lexicon, codes=codes, offsets=offsets[lexicon.offsets])


def _iterate_unused_symbols(texts: Sequence[str]) -> Iterator[str]:
    used_characters: set[str] = set()
    for text in texts:
        if not text.isascii():
            codes = encode_code_points(text)
            used_characters.update(map(chr, codes[codes >= 0x2500].tolist()))
    for code_range in _PLACEHOLDER_RANGES:
        for symbol in map(chr, code_range):
            if unicodedata.category(symbol) == "So" and symbol not in used_characters:
                yield symbol
