"""Layout habits: line breaks, spacing and case, and how a text opens and closes.

``extract_boundaries`` reads every line break. Apply ``unwrap_lines`` to whole texts first, so that
the result does not depend on where they were wrapped.
"""

from dataclasses import replace

import numpy as np

from quillprint.features.counting import Stream, hash_ngrams_at
from quillprint.features.sample import Sample
from quillprint.features.streams import add_boundary_symbols, has_space_before
from quillprint.runtime.arrays import Ints, compute_offsets, concatenate_ranges
from quillprint.text.tokens import BLANK_LINE, GAP, LINE_BREAK, TITLE, Tokens, match_words

_MIN_WRAPPED_LINE_LENGTH = 28  # characters; a shorter line was ended by its author
_MAX_BOUNDARY_ORDER = 3
_OPENING_TOKENS, _CLOSING_TOKENS, _MAX_SHORT_LINE_TOKENS = 6, 8, 5

type _Events = tuple[Ints, Ints]  # each event's text index and symbol


def unwrap_lines(tokens: Tokens) -> Tokens:
    """Return ``tokens`` with a plain gap for each line break that wrapping could have made."""
    line_starts = np.flatnonzero(tokens.gaps >= LINE_BREAK)
    breaks = line_starts[1:]
    line_lengths = tokens.ends[breaks - 1] - tokens.starts[line_starts[:-1]]
    is_wrap = (tokens.gaps[breaks] == LINE_BREAK) & (line_lengths >= _MIN_WRAPPED_LINE_LENGTH)
    if not is_wrap.any():
        return tokens
    gaps = tokens.gaps.copy()
    gaps[breaks[is_wrap]] = GAP
    return replace(tokens, gaps=gaps)


def extract_shapes(sample: Sample) -> Stream:
    """Return the punctuation and each word's case, with whether a space precedes it."""
    tokens = sample.tokens
    spacing = np.uint8(8) * (has_space_before(tokens) + np.uint8(1))
    return add_boundary_symbols(_get_shapes(tokens) ^ spacing, tokens.offsets)


def extract_boundaries(sample: Sample) -> Stream:
    """Return each text's first and last tokens, its short lines, length and sentence spacing.

    Greetings and signatures are among these events. Breaks between paragraphs of ordinary length
    are not, since copying a text often loses them.
    """
    tokens = sample.tokens
    cased, starts, stops = tokens.folded_hashes ^ tokens.kinds, *_get_text_ranges(tokens)
    text_indices, lengths = np.arange(len(starts)), stops - starts
    shapes, (line_starts, line_stops) = _get_shapes(tokens), _find_short_lines(tokens)
    gaps = np.append(tokens.gaps, BLANK_LINE).astype(np.uint64)
    line_layouts = shapes[line_stops - 1] ^ (8 * gaps[line_starts] + 32 * gaps[line_stops])
    groups: list[_Events] = [
        _select_ranges(tokens, cased, starts, np.minimum(starts + _OPENING_TOKENS, stops)),
        _select_ranges(tokens, cased, np.maximum(stops - _CLOSING_TOKENS, starts), stops),
        _select_ranges(tokens, cased, line_starts, line_stops),
        (tokens.get_text_indices(line_starts), line_layouts),
        (text_indices, np.round(2 * np.log2(lengths + 1)).astype(np.uint64)),
        (text_indices, _uses_double_spaces(tokens).astype(np.uint64)),
    ]
    for symbols in (cased, shapes):
        for order in range(1, _MAX_BOUNDARY_ORDER + 1):
            orders = np.minimum(lengths, order)
            groups += [
                (text_indices, hash_ngrams_at(symbols, positions, orders))
                for positions in (starts, stops - orders)
            ]
    rows = np.concatenate([group_rows for group_rows, _ in groups])
    events = np.concatenate(
        [symbols ^ np.uint64(index << 32) for index, (_, symbols) in enumerate(groups)]
    )
    offsets = compute_offsets(np.bincount(rows, minlength=len(starts)))
    return Stream(events[np.argsort(rows, kind="stable")], offsets)


def _get_shapes(tokens: Tokens) -> Ints:
    return tokens.folded_hashes * ~tokens.is_word ^ tokens.kinds


def _get_text_ranges(tokens: Tokens) -> tuple[Ints, Ints]:
    return tokens.offsets[:-1], tokens.offsets[1:]


def _select_ranges(tokens: Tokens, symbols: Ints, starts: Ints, stops: Ints) -> _Events:
    indices = concatenate_ranges(starts, stops)
    return tokens.get_text_indices(indices), symbols[indices]


def _find_short_lines(tokens: Tokens) -> tuple[Ints, Ints]:
    """Return the token ranges of the lines with at most ``_MAX_SHORT_LINE_TOKENS``."""
    offsets = np.append(np.flatnonzero(tokens.gaps >= LINE_BREAK), len(tokens))
    is_short = np.diff(offsets) <= _MAX_SHORT_LINE_TOKENS
    return offsets[:-1][is_short], offsets[1:][is_short]


def _uses_double_spaces(tokens: Tokens) -> Ints:
    """Return 1 for each text in which most sentences follow two spaces, else 0.

    A line break of two characters, CR LF, is told from two spaces by reading the text.
    """
    candidates = np.flatnonzero((tokens.kinds == TITLE) & (tokens.gaps == GAP))
    starts = candidates[match_words(tokens.folded_hashes[candidates - 1], ". ? !")]
    rows, positions = tokens.get_text_indices(starts), tokens.ends[starts - 1]
    is_wide = tokens.starts[starts] - positions > 1
    wide_gaps = zip(rows[is_wide].tolist(), positions[is_wide].tolist(), strict=True)
    double_rows = [
        row for row, position in wide_gaps if tokens.texts[row].startswith("  ", position)
    ]
    double_counts = np.bincount(np.array(double_rows, dtype=int), minlength=len(tokens.texts))
    return (2 * double_counts > np.bincount(rows, minlength=len(tokens.texts))).astype(int)
