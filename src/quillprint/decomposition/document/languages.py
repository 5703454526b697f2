"""Find the languages of a document that mixes several."""

from collections import Counter
from itertools import pairwise

import numpy as np

from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.text.languages import guess_language

_WINDOW_WORDS, _MAX_WINDOW_COUNT, _MAX_WINDOW_CHARACTERS = 120, 60, 1000
_MIN_WINDOW_CHARACTERS = 300
_MIN_LANGUAGE_FRACTION = 0.05
# One window is too short to tell the languages of such a group apart.
_SIMILAR_LANGUAGES = ("da nb sv", "es ca pt it fr ro la", "ru uk bg", "cs pl hr", "zh ja")
_LANGUAGE_GROUPS = {code: group for group in _SIMILAR_LANGUAGES for code in group.split()}


def find_mixed_languages(document: SegmentedDocument) -> list[str]:
    """Return the languages' ISO 639-1 codes, commonest first, or [] if there is only one."""
    if not document.row_count:
        return []
    text, (starts, ends) = document.tokens.texts[0], document.unit_spans
    first_rows = np.flatnonzero(np.diff(document.assign_windows(_WINDOW_WORDS), prepend=-1))
    windows = list(pairwise([*first_rows.tolist(), document.row_count]))
    counts = Counter[str]()
    for start, stop in windows[:: len(windows) // _MAX_WINDOW_COUNT + 1]:
        units = document.row_units[start:stop]
        excerpt = " ".join(text[starts[unit] : ends[unit]] for unit in units)
        is_long_enough = len(excerpt.encode(errors="replace")) >= _MIN_WINDOW_CHARACTERS
        if is_long_enough and (code := guess_language([excerpt[:_MAX_WINDOW_CHARACTERS]])):
            counts[code] += 1
    languages: dict[str, str] = {}
    for code, count in counts.most_common():
        is_beside_english = "en" in counts and len(counts) == 2
        if count >= max(_MIN_LANGUAGE_FRACTION * counts.total(), 1 if is_beside_english else 2):
            languages.setdefault(_LANGUAGE_GROUPS.get(code, code), code)
    return list(languages.values()) if len(languages) > 1 else []
