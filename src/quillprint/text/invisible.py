"""Invisible characters: Unicode's default-ignorable code points, where they change no glyph.

Editors and the clipboard leave them in a text, so they identify a program and not a style.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

lazy import numpy as np
lazy import regex

lazy from quillprint.runtime.arrays import Bools, Ints, concatenate_ranges
lazy from quillprint.text.alphabet import encode_code_points

# Default_Ignorable_Code_Point as a character class, for patterns that must not load ``regex``.
IGNORABLE = (
    "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff"
)

_IGNORABLE_RUN = re.compile(f"[{IGNORABLE}][{IGNORABLE}]*")  # ``re`` searches for "+" more slowly
_NEVER_REQUIRED = re.compile("[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]+")
_MIN_VECTORIZED_LENGTH = 1000  # characters; ``re`` is faster on a shorter text
_BLOCK_LENGTH = 1 << 16  # the arrays of one block fit in the CPU cache
_JOINER = 0x200D
_BLACK_FLAG = "\U0001f3f4"
_SUBDIVISION_TAGS = re.compile("[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}\U000e007f")
_CONTEXT_LENGTH = 3  # a letter with two diacritics
_JOINS_NEXT = r"[\p{jt=D}\p{jt=L}\u0640]\p{jt=T}*"
_JOINS_PREVIOUS = r"\p{jt=T}*[\p{jt=D}\p{jt=R}\u0640]"
_INDIC = r"[\P{InSC=Other}--[\x00-\u08ff\u2000-\u2bff]]"
# Each alternative matches one ignorable character in a context where it selects a glyph.
_REQUIRED = rf"""
    (?<={_JOINS_NEXT}) \u200c (?={_JOINS_PREVIOUS})  # cursive scripts, such as Persian
  | (?<={_JOINS_NEXT}) \u200d (?!{_JOINS_PREVIOUS})
  | (?<!{_JOINS_NEXT}) \u200d (?={_JOINS_PREVIOUS})
  | (?<=\p{{ccc=Virama}}\u200d?) [\u200c\u200d]  # half forms and conjuncts
  | (?<={_INDIC}) [\u200c\u200d] (?=\p{{M}})
  | (?<=\p{{ExtPict}}[\p{{Emoji_Modifier}}\ufe0f]?) \u200d (?=\p{{ExtPict}})
  | (?<=[\p{{ExtPict}}--\p{{Emoji_Presentation}}]) \ufe0f
  | (?<=\p{{ExtPict}}) \ufe0e
  | (?<=[0-9\#*]) \ufe0f (?=\u20e3)  # keycaps
  | (?<=\p{{Ideographic}}) [\ufe00-\ufe02\U000e0100-\U000e01ef]
  | (?<=[\p{{Myanmar}}\p{{Phags_Pa}}\p{{Manichaean}}\u2200-\u22ff\u2a00-\u2aff]) \ufe00
  | (?<=\p{{Mongolian}}) [\u180b-\u180f]
  | (?<=\p{{Hebrew}}) \u034f (?=\p{{M}})  # fixes the order of two vowel points
  | (?<=\p{{hst=L}}) \u1160 | \u115f (?=[\p{{hst=V}}--\u1160])  # incomplete Hangul syllables
  | (?<=\p{{Duployan}}) [\U0001bca0-\U0001bca3]
"""


def find_invisible(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each run of ignorable characters that no script or emoji requires."""
    if text.isascii():
        return
    before, position = "", 0
    for match in _find_candidate_runs(text):
        start, end = match.span()
        before = (before + text[max(position, start - _CONTEXT_LENGTH) : start])[-_CONTEXT_LENGTH:]
        position = end
        if candidates := _NEVER_REQUIRED.sub("", match[0]):
            after = _IGNORABLE_RUN.sub("", text[end : end + _CONTEXT_LENGTH])
            for character in _select_required(before, candidates, after):
                index = text.index(character, start)
                if start < index:
                    yield start, index
                before, start = before + character, index + 1
        if start < end:
            yield start, end


def remove_invisible(text: str) -> str:
    """Return ``text`` in NFC without invisible characters; the same object if it is so already."""
    if text.isascii():
        return text
    visible = "".join(parts) if len(parts := _split_visible(text)) > 1 else text
    return visible if unicodedata.is_normalized("NFC", visible) else _compose(visible)


def map_visible_offsets(text: str) -> Ints:
    """Map each offset in ``remove_invisible(text)``, and its end, to an offset in ``text``."""
    edges = np.array([0, *(edge for span in find_invisible(text) for edge in span), len(text)])
    offsets = concatenate_ranges(edges[::2], edges[1::2])
    if not unicodedata.is_normalized("NFC", visible := "".join(_split_visible(text))):
        # Composition changes the length of a grapheme cluster.
        indices = [
            min(cluster.start() + index, cluster.end() - 1)
            for cluster in regex.finditer(r"\X", visible)
            for index in range(len(_compose(cluster[0])))
        ]
        offsets = offsets[indices]
    return np.append(offsets, len(text))


def _compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _split_visible(text: str) -> list[str]:
    parts, position = [], 0
    for start, end in find_invisible(text):
        parts.append(text[position:start])
        position = end
    return [*parts, text[position:]]


def _find_candidate_runs(text: str) -> Iterator[re.Match[str]]:
    """Yield the runs of ignorable characters. Those that are plainly required may be omitted."""
    if len(text) < _MIN_VECTORIZED_LENGTH:
        yield from _IGNORABLE_RUN.finditer(text)
        return
    position = 0
    for block_start in range(0, len(text), _BLOCK_LENGTH):
        for index in _find_candidate_indices(text[block_start : block_start + _BLOCK_LENGTH]):
            start = block_start + index
            if start >= position and (match := _IGNORABLE_RUN.match(text, start)):
                position = match.end()
                yield match


def _find_candidate_indices(block: str) -> list[int]:
    """Return the indices of the ignorable characters that their two neighbors do not require.

    Persian has a non-joiner every few words, so each distinct trigram is tested only once.
    """
    codes = encode_code_points(block)
    is_ignorable = _build_ignorable_table().take(codes, mode="clip")
    if not is_ignorable.any():
        return []
    indices = np.flatnonzero(is_ignorable)
    # Clipping makes an edge character its own neighbor, so it remains a candidate.
    is_testable = ~is_ignorable.take([indices - 1, indices + 1], mode="clip").any(axis=0)
    is_testable &= codes[indices] != _JOINER  # more context can make a joiner redundant
    centers = indices[is_testable]
    keys = codes[centers - 1].astype(np.int64) << 42 | codes[centers + 1].astype(np.int64) << 21
    _, first_indices, inverse = np.unique(
        keys | codes[centers], return_index=True, return_inverse=True
    )
    trigrams = [block[center - 1 : center + 2] for center in centers[first_indices].tolist()]
    is_required = np.zeros(len(indices), dtype=np.bool_)
    is_required[is_testable] = np.array([bool(_select_required(*trigram)) for trigram in trigrams])[
        inverse
    ]
    return list(indices[~is_required].tolist())


@cache
def _build_ignorable_table() -> Bools:
    table = np.zeros(ord(IGNORABLE[-1]) + 2, dtype=np.bool_)
    for first, last in re.findall("(.)(?:-(.))?", IGNORABLE):
        table[ord(first) : ord(last or first) + 1] = True
    return table


@lru_cache(maxsize=1 << 14)
def _select_required(before: str, run: str, after: str) -> str:
    """Return the subsequence of ``run`` that is required between ``before`` and ``after``."""
    if before.endswith(_BLACK_FLAG) and (tags := _SUBDIVISION_TAGS.search(run)):
        return tags[0]
    required = ""
    for character in dict.fromkeys(run):
        prefix = before + required
        if _compile_required().match(prefix + character + after, len(prefix)):
            required += character
    return required


@cache
def _compile_required() -> regex.Pattern[str]:
    return regex.compile(_REQUIRED, regex.VERBOSE | regex.VERSION1)
