"""Redaction of private values: credentials, account numbers, addresses, links and mentions.

They are removed before training, so that no saved model holds them. Output is filtered too,
because harmless tokens can combine into one.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from quillprint.imitation.privacy.credentials import find_credentials, is_distinctive
from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan, find_identifiers
from quillprint.imitation.privacy.spelled_addresses import find_spelled_addresses
from quillprint.imitation.privacy.uncued_secrets import find_uncued_secrets
from quillprint.imitation.training_corpus.emoticons import CUSTOM_EMOJI
from quillprint.runtime.arrays import Bools, compute_offsets, split_into_batches

_BATCH_LENGTH, _CONTEXT_LENGTH = 1 << 20, 200
_SENTENCE_SEPARATOR = "\n.\n"  # no cue applies across it
_CUSTOM_EMOJI = re.compile(CUSTOM_EMOJI)
_QUOTES = "\"'“”‘’`*#!"
_MAX_SEARCHED_VALUES = 32  # above this, one pass over all words is faster than one search a value
_WORD = re.compile(r"""[^\s"'“”‘’`*(]\S*(?<![.,;:!?)"'“”‘’`*#])""")


def find_private_spans(
    texts: Sequence[str], is_post: Sequence[bool] | None = None
) -> dict[int, list[PrivateSpan]]:
    """Return the sorted, disjoint private spans of each text that has any, by index in ``texts``.

    A cue at the end of one text applies to the next, as a question does to its reply. A
    distinctive password or code is also matched wherever it recurs without a cue. In the texts of
    the mask ``is_post``, any number with the form of a code is private.
    """
    spans: dict[int, list[PrivateSpan]] = defaultdict(list)
    secret_kinds: dict[str, PrivateKind] = {}
    for first_index, batch_text, offsets in _join_batches(texts):
        credentials = list(find_credentials(batch_text))
        for start, end, kind in credentials:
            if is_distinctive(value := batch_text[start:end].strip(_QUOTES)):
                secret_kinds[value] = kind
        identifiers = *find_identifiers(batch_text), *find_spelled_addresses(batch_text)
        _assign_spans(spans, [*credentials, *identifiers], first_index, offsets)
    for first_index, batch_text, offsets in _join_batches(texts) if secret_kinds else ():
        _assign_spans(spans, _find_recurrences(batch_text, secret_kinds), first_index, offsets)
    for index, text in enumerate(texts):
        if uncued := list(find_uncued_secrets(text, is_post=bool(is_post and is_post[index]))):
            spans[index] += uncued
    merged = {index: _merge_spans(texts[index], spans[index]) for index in sorted(spans)}
    return {index: text_spans for index, text_spans in merged.items() if text_spans}


def remove_spans(text: str, spans: Iterable[PrivateSpan]) -> str:
    """Return ``text`` without the sorted, disjoint ``spans`` and the space before each."""
    parts, position = [], 0
    for start, end, _ in spans:
        parts.append(text[position:start].removesuffix(" "))
        position = end
    return "".join([*parts, text[position:]])


def flag_private(sentences: Sequence[str]) -> Bools:
    """Return a mask of the ``sentences`` that contain a private value, each judged alone."""
    text = _SENTENCE_SEPARATOR.join(sentences)
    spans = _merge_spans(
        text, [*find_credentials(text), *find_identifiers(text), *find_spelled_addresses(text)]
    )
    offsets = compute_offsets([len(sentence) + len(_SENTENCE_SEPARATOR) for sentence in sentences])
    return np.diff(np.searchsorted([span.start for span in spans], offsets)) > 0


def format_counts(spans: Iterable[PrivateSpan]) -> str:
    """Return the number of ``spans`` of each kind, as in "links (2), mentions (1)"."""
    counts = Counter(span.kind for span in spans)
    return ", ".join(f"{kind} ({counts[kind]:,})" for kind in PrivateKind if counts[kind])


def _join_batches(texts: Sequence[str]) -> Iterator[tuple[int, str, list[int]]]:
    """Yield each batch's first index, its joined text, and the offsets of its texts in that."""
    for first, stop in split_into_batches(
        compute_offsets([len(text) + 1 for text in texts]), _BATCH_LENGTH
    ):
        context = [texts[first - 1][-_CONTEXT_LENGTH:]] if first else []
        parts = [*context, *texts[first:stop]]
        offsets = compute_offsets([len(part) + 1 for part in parts]).tolist()
        yield first, "\n".join(parts), offsets[len(context) :]


def _assign_spans(
    spans: dict[int, list[PrivateSpan]],
    batch_spans: Iterable[PrivateSpan],
    first_index: int,
    offsets: list[int],
) -> None:
    """Append ``batch_spans`` to ``spans`` by text, splitting those that cross a text's end."""
    for start, end, kind in batch_spans:
        for index in range(max(bisect_right(offsets, start) - 1, 0), bisect_left(offsets, end)):
            offset, length = offsets[index], offsets[index + 1] - offsets[index] - 1
            span = PrivateSpan(max(start - offset, 0), min(end - offset, length), kind)
            spans[first_index + index].append(span)


def _find_recurrences(text: str, secret_kinds: Mapping[str, PrivateKind]) -> Iterator[PrivateSpan]:
    if len(secret_kinds) > _MAX_SEARCHED_VALUES:
        for word in _WORD.finditer(text):
            if kind := secret_kinds.get(word[0]):
                yield PrivateSpan(*word.span(), kind)
        return
    for value, kind in secret_kinds.items():
        if value in text:
            literal = re.escape(value)
            for match in re.finditer(rf"{literal}(?<!\w{literal})(?!\w)", text):
                yield PrivateSpan(*match.span(), kind)


def _merge_spans(text: str, spans: list[PrivateSpan]) -> list[PrivateSpan]:
    """Merge overlapping ``spans`` under the outermost kind, and drop those in custom emoji."""
    emoji_offsets = [offset for emoji in _CUSTOM_EMOJI.finditer(text) for offset in emoji.span()]
    merged: list[PrivateSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= span.end or bisect_right(emoji_offsets, span.start) % 2:
            continue
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged
