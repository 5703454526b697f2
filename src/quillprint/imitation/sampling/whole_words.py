"""Search for a word or phrase as whole words, in scripts with and without spaces."""

import re
from collections.abc import Sequence

import numpy as np

from quillprint.imitation.training_corpus.lexicon import decode_code_points, fold_text
from quillprint.runtime.arrays import Bools, compute_offsets
from quillprint.text.alphabet import (
    APOSTROPHE,
    COMBINING,
    LETTER,
    encode_code_points,
    get_character_tables,
)


def flag_phrase(texts: Sequence[str], phrase: str) -> Bools:
    """Return a mask of the ``texts`` that contain ``phrase``, ignoring case and spacing.

    A match must not begin or end inside a word, and a word continues across an apostrophe: neither
    "preschool" nor "school's" contains "school". In an unspaced script, every character is a word.
    """
    codes = encode_code_points(f"\0{'\0'.join(texts)}\0\0")
    classes, folded_codes = (table[codes] for table in get_character_tables(codes))
    is_letter = (classes >= LETTER) & (classes <= COMBINING)
    follows_letter = np.roll(is_letter, 1)
    is_internal = is_letter & follows_letter | (classes == COMBINING)
    starts_clitic = (classes == APOSTROPHE) & follows_letter & np.roll(is_letter, -1)
    pattern = r"\s*".join(map(re.escape, "".join(fold_text(phrase).split())))
    spans = (m.span(1) for m in re.finditer(f"(?=({pattern}))", decode_code_points(folded_codes)))
    starts = [
        start
        for start, stop in spans
        if not (is_internal[start] or is_internal[stop] or starts_clitic[stop])
    ]
    offsets = compute_offsets([len(text) + 1 for text in texts])
    return np.diff(np.searchsorted(starts, offsets)) > 0
