"""The ``exclude`` option: words, punctuation and spans that are deleted before any counting.

Deleting from the text removes an item from every kind of feature at once, including the character
n-grams that overlap it, which no list of columns could name.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import Document
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.tokens import Tokens, split_text_batches, tokenize

type _Span = tuple[int, int, int]  # the text's index, the start and the end

_SPAN_FORM = re.compile(r"([^.]+)\.\.\.([^.]+)")
_OPENERS, _CLOSERS = '([{“‘"', '.,;:!?)]}”’"'


def parse_exclusions(value: Any) -> tuple[str, ...]:
    """Return the distinct items of ``value``, a string or several, or raise ``OptionError``."""
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for item in items:
        if not isinstance(item, str) or not len(tokenize([item])):
            raise OptionError(
                t"{OptionRef('exclude')} has {item!r}. Give a word, a phrase, a punctuation mark, "
                t"or a span such as [...]."
            )
    return tuple(dict.fromkeys(normalize_text(item).strip() for item in items))


def remove_exclusions(texts: Sequence[str], exclusions: Sequence[str] | None) -> Sequence[str]:
    """Return ``texts`` without ``exclusions``.

    An item ``OPEN...CLOSE`` matches a span within one paragraph. Any other matches whole tokens,
    whatever their case and the typography of quotes and dashes.
    """
    if not exclusions:
        return texts
    spans: list[list[tuple[int, int]]] = [[] for _ in texts]
    for _, (index, start, end) in _find_matches(texts, exclusions):
        spans[index].append((start, end))
    return list(map(_delete_spans, texts, spans, strict=True))


def apply_exclusions(
    documents: Sequence[Document], exclusions: Sequence[str] | None
) -> tuple[Document, ...]:
    """Return ``documents`` with ``exclusions`` deleted from their texts."""
    if not exclusions:
        return tuple(documents)
    texts = remove_exclusions([document.text for document in documents], exclusions)
    return tuple(
        replace(document, text=text, blocks=())
        for document, text in zip(documents, texts, strict=True)
    )


def iter_unused_notices(texts: Sequence[str], exclusions: Sequence[str] | None) -> Iterator[Notice]:
    """Yield a notice if some of ``exclusions`` are in none of the known ``texts``."""
    if not exclusions:
        return
    used = {item for item, _ in _find_matches(texts, exclusions)}
    if unused := ", ".join(f"“{item}”" for item in exclusions if item not in used):
        yield Notice(
            "exclusion_unused",
            t"No known text contains {unused}. Check the spelling in {OptionRef('exclude')}.",
        )


def _find_matches(texts: Sequence[str], exclusions: Sequence[str]) -> Iterator[tuple[str, _Span]]:
    phrases = {}
    for item in exclusions:
        if form := _SPAN_FORM.fullmatch(item):
            opener, closer = (re.escape(part.strip()) for part in form.groups())
            pattern = re.compile(rf"{opener}(?:(?!{opener}|\n[ \t]*\n).)*?{closer}", re.DOTALL)
            for index, text in enumerate(texts):
                yield from ((item, (index, *match.span())) for match in pattern.finditer(text))
        else:
            phrases[item] = tokenize([item])
    for start, stop in split_text_batches(texts) if phrases else ():
        tokens = tokenize(texts[start:stop])
        for item, phrase in phrases.items():
            for index, *offsets in _find_phrase(tokens, phrase):
                yield item, (start + index, offsets[0], offsets[1])


def _find_phrase(tokens: Tokens, phrase: Tokens) -> Iterator[_Span]:
    firsts = np.arange(max(len(tokens) - len(phrase) + 1, 0))
    for offset, folded_hash in enumerate(phrase.folded_hashes):
        firsts = firsts[tokens.folded_hashes[firsts + offset] == folded_hash]
    lasts = firsts + len(phrase) - 1
    indices = tokens.get_text_indices(firsts)
    spans = np.column_stack([indices, tokens.starts[firsts], tokens.ends[lasts]])
    return map(tuple, spans[indices == tokens.get_text_indices(lasts)].tolist())


def _delete_spans(text: str, spans: list[tuple[int, int]]) -> str:
    """Delete ``spans``, and leave the spacing that the text would have had without them."""
    if not spans:
        return text
    parts: list[str] = []
    gaps: list[str] = []  # the white space around the deletions since the last kept part
    offset = 0
    for start, end in [*sorted(spans), (len(text), len(text))]:
        piece, offset = text[offset:start], max(offset, end)
        if not (kept := piece.strip()):
            gaps.append(piece)
            continue
        gaps.append(piece[: len(piece) - len(piece.lstrip())])
        if parts:
            parts.append(_choose_gap(parts[-1][-1], gaps, kept[0]))
        parts.append(kept)
        gaps = [piece[len(piece.rstrip()) :]]
    return "".join(parts)


def _choose_gap(before: str, gaps: list[str], after: str) -> str:
    widest = max(gaps, key=lambda gap: (gap.count("\n"), bool(gap)))
    if "\n" in widest:
        return widest
    if (before in _OPENERS and not gaps[0]) or (after in _CLOSERS and not gaps[-1]):
        return ""
    # Scripts without spaces have no case, and need no separator.
    return widest or " " * (before.isalnum() and after.lower() != after.upper())
