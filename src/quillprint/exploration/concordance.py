"""A case-insensitive keyword-in-context concordance of a word or phrase."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Ints
from quillprint.runtime.errors import OptionError
from quillprint.text.excerpts import extract_excerpt
from quillprint.text.invisible import remove_invisible
from quillprint.text.tokens import Tokens, tokenize

_DEFAULT_MAX_LINES = 200
_CONTEXT_LENGTH = 60  # characters on each side


@dataclass(frozen=True)
class ConcordanceLine:
    """One occurrence, which begins at character ``start`` of the text ``id``."""

    id: str
    start: int
    before: str
    match: str
    after: str


@dataclass(frozen=True)
class GroupFrequency:
    """A group's ``uses`` of a word, and their ``rate`` per 10,000 of its ``words``."""

    group: str | None
    uses: int
    words: int
    rate: float


@dataclass(frozen=True)
class Concordance:
    """The ``uses`` of ``word``. ``lines`` holds all of them, or an evenly spaced selection."""

    word: str
    uses: int
    groups: tuple[GroupFrequency, ...]
    lines: tuple[ConcordanceLine, ...]


def build_concordance(
    word: str,
    tokens: Tokens,
    ids: Sequence[str],
    groups: Sequence[str | None],
    max_lines: int | None,
) -> Concordance:
    """Find ``word`` in ``tokens``, whose texts have these ``ids`` and ``groups``."""
    query = tokenize([remove_invisible(word)]).folded_hashes
    if not len(query):
        raise OptionError("A word to look up is blank. Give a word, a mark or a phrase.")
    matches = np.flatnonzero(tokens.folded_hashes == query[0])
    matches = matches[matches + len(query) <= tokens.offsets[tokens.get_text_indices(matches) + 1]]
    for offset, key in enumerate(query):
        matches = matches[tokens.folded_hashes[matches + offset] == key]
    line_count = min(max_lines or _DEFAULT_MAX_LINES, len(matches))
    selected = matches[np.arange(line_count) * len(matches) // max(line_count, 1)]
    spans = zip(
        tokens.get_text_indices(selected).tolist(),
        tokens.starts[selected].tolist(),
        tokens.ends[selected + len(query) - 1].tolist(),
        strict=True,
    )
    lines = tuple(_build_line(ids[i], tokens.texts[i], start, end) for i, start, end in spans)
    match_counts = np.bincount(tokens.get_text_indices(matches), minlength=len(ids))
    frequencies = _sum_by_group(match_counts, tokens.count_words(), groups)
    return Concordance(word, len(matches), frequencies, lines)


def _build_line(text_id: str, text: str, start: int, end: int) -> ConcordanceLine:
    excerpt = extract_excerpt(text, start, end, _CONTEXT_LENGTH, ellipsis="")
    return ConcordanceLine(text_id, start, *excerpt)


def _sum_by_group(
    match_counts: Ints, word_counts: Ints, groups: Sequence[str | None]
) -> tuple[GroupFrequency, ...]:
    group_ids = {group: index for index, group in enumerate(dict.fromkeys(groups))}
    labels = [group_ids[group] for group in groups]
    totals = (np.bincount(labels, row).astype(int).tolist() for row in (match_counts, word_counts))
    frequencies = [
        GroupFrequency(group, uses, words, 10_000 * uses / max(words, 1))
        for group, uses, words in zip(group_ids, *totals, strict=True)
    ]
    return tuple(sorted(frequencies, key=lambda frequency: -frequency.rate))
