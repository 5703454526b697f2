"""Surface realization: token ids to text, with spacing, capitalization and balanced delimiters.

Delimiters always come out in nested pairs. An unclosed one is closed at the end, an unopened
quotation is opened at the start, and any other unmatched delimiter is dropped.
"""

from itertools import pairwise

import numpy as np

from quillprint.features.counting import Stream
from quillprint.imitation.sampling.contractions import repair_contractions
from quillprint.imitation.training_corpus.lexicon import (
    BLOCK_LENGTH,
    CLOSER,
    JOINS_LEFT,
    JOINS_RIGHT,
    OPENER,
    QUOTE,
    SILENT,
    Lexicon,
    decode_code_points,
)
from quillprint.runtime.arrays import Array
from quillprint.runtime.kernels import inline_kernel, kernel

_MAX_DEPTH = 4
_SPACE = ord(" ")
_SINGLE_QUOTES, _DOUBLE_QUOTES = tuple(map(ord, "'‘’‚")), tuple(map(ord, '"“”„'))
_LEADING_PUNCTUATION = "\"'“„‘‚’«»‹›([{-—–¿¡ "


def realize_sentences(
    candidates: Stream,
    lexicon: Lexicon,
    *,
    capitalize: bool,
    contractions: bool = False,
    has_fixed_start: bool = False,
) -> list[str]:
    """Return each row of ``candidates`` as a sentence, capitalized if ``capitalize`` is set.

    ``contractions`` repairs English contractions. With ``has_fixed_start``, no quotation mark is
    inserted before the first token.
    """
    token_ids = candidates.symbols.astype(np.uint32)
    max_length = int(lexicon.token_lengths.take(token_ids).sum()) + 2 * len(token_ids)
    codes = np.empty(max_length + 1 + BLOCK_LENGTH, dtype=np.uint32)
    ends = np.zeros(len(candidates) + 1, dtype=np.int64)
    lexicon_arrays = lexicon.padded_codes, lexicon.offsets, lexicon.flags, lexicon.matching_codes
    _write_rows(token_ids, candidates.offsets, *lexicon_arrays, has_fixed_start, codes, ends)
    text = decode_code_points(codes[: ends[-1]])
    sentences = [text[start:end] for start, end in pairwise(ends.tolist())]
    if contractions:
        sentences = list(map(repair_contractions, sentences))
    if capitalize:
        return [text if text[:1].isupper() else _capitalize_sentence(text) for text in sentences]
    return sentences


def join_sentences(sentences: list[str]) -> str:
    """Join ``sentences`` into a paragraph, merging adjacent quotations."""
    parts = [sentences[0]]
    for previous, sentence in pairwise(sentences):
        are_quoted = previous[-1] + sentence[0] in ('""', "”“", "''", "’‘")
        if are_quoted and previous[-2:-1] in ".!?" and sentence[1:2].isupper():
            parts[-1] = parts[-1][:-1]
            parts.append(f" {sentence[1:]}")
        else:
            parts.append(sentence if previous[-1] in "。！？」』" else f" {sentence}")
    return "".join(parts)


def _capitalize_sentence(sentence: str) -> str:
    remainder = sentence.lstrip(_LEADING_PUNCTUATION)
    if not remainder[:1].islower() or remainder[1:2].isupper():
        return sentence
    return sentence[: -len(remainder)] + remainder[0].title() + remainder[1:]


@inline_kernel
def _normalize_quote(code: int) -> int:
    """Map the straight and curly forms of a quotation mark to one code point."""
    if code in _SINGLE_QUOTES:
        return _SINGLE_QUOTES[0]
    return _DOUBLE_QUOTES[0] if code in _DOUBLE_QUOTES else code


@kernel
def _write_rows(
    token_ids: Array,
    row_offsets: Array,
    token_codes: Array,
    offsets: Array,
    flags: Array,
    matching_codes: Array,
    has_fixed_start: bool,
    codes: Array,
    ends: Array,
) -> None:
    closers = np.empty(_MAX_DEPTH, dtype=np.uint32)  # the stack of expected closing delimiters
    opener_offsets = np.empty(_MAX_DEPTH, dtype=np.int64)
    for row in range(len(row_offsets) - 1):
        start = cursor = ends[row]
        depth, omits_space, is_start_fixed = 0, True, has_fixed_start
        for position in range(row_offsets[row], row_offsets[row + 1]):
            token_id = token_ids[position]
            flag = flags[token_id]
            if flag & SILENT:
                continue
            first, stop = offsets[token_id], offsets[token_id + 1]
            level = depth - 1
            if flag & (OPENER | CLOSER):
                family = _normalize_quote(
                    matching_codes[token_id] if flag & OPENER else token_codes[first]
                )
                while level >= 0 and _normalize_quote(closers[level]) != family:
                    level -= 1
            if flag & OPENER and (level >= 0 or depth == _MAX_DEPTH):
                continue
            if flag & CLOSER and level < 0:
                if is_start_fixed or depth or cursor == start or not flag & QUOTE:
                    continue
                for index in range(cursor, start, -1):
                    codes[index] = codes[index - 1]
                codes[start] = matching_codes[token_id]
                closers[0] = token_codes[first]
                opener_offsets[0] = start
                cursor, depth, level = cursor + 1, 1, 0
            if flag & CLOSER:
                cursor = _close_delimiters(
                    codes, start, cursor, closers, opener_offsets, depth, level
                )
                depth = level
                omits_space, is_start_fixed = cursor == start or flag & JOINS_RIGHT > 0, True
                continue
            codes[np.uint64(cursor)] = _SPACE
            cursor += (not omits_space) & (flag & JOINS_LEFT == 0)
            if flag & OPENER:
                closers[depth], opener_offsets[depth] = matching_codes[token_id], cursor
                depth += 1
            # A block of fixed length needs no branch. The next token overwrites the excess.
            for index in range(BLOCK_LENGTH):
                codes[np.uint64(cursor + index)] = token_codes[np.uint64(first + index)]
            for index in range(BLOCK_LENGTH, stop - first):
                codes[cursor + index] = token_codes[first + index]
            cursor += stop - first
            omits_space = flag & (JOINS_RIGHT | OPENER) > 0
        ends[row + 1] = _close_delimiters(codes, start, cursor, closers, opener_offsets, depth, 0)


@inline_kernel
def _close_delimiters(
    codes: Array,
    start: int,
    cursor: int,
    closers: Array,
    opener_offsets: Array,
    depth: int,
    level: int,
) -> int:
    """Close the open delimiters down to ``level``, deleting empty pairs; return the new cursor."""
    for index in range(depth - 1, level - 1, -1):
        if opener_offsets[index] == cursor - 1:
            cursor -= 2 if cursor - 2 >= start and codes[cursor - 2] == _SPACE else 1
        else:
            codes[cursor] = closers[index]
            cursor += 1
    return cursor
