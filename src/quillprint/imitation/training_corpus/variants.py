"""Guard-only inputs: texts as they were before redaction or before emoticons were encoded."""

from collections.abc import Iterable, Sequence
from itertools import compress, groupby

import numpy as np

from quillprint.imitation.copy_guard import MAX_COPIED_WORDS
from quillprint.imitation.training_corpus.batches import InputText

_SEPARATOR = ". "  # the copy guard treats every full stop as a sentence end


def list_variant_inputs(texts: Sequence[str], guarded_texts: Sequence[str]) -> list[InputText]:
    """Return the excerpts of ``texts`` whose n-grams may be missing from ``guarded_texts``.

    An excerpt has the sentences that differ and ``MAX_COPIED_WORDS`` words on each side. That
    context may lie in an adjacent text, because a copied run may cross from one text to the next.
    """
    pairs = list(zip(texts, guarded_texts, strict=True))
    differs = [text != guarded for text, guarded in pairs]
    pairs = list(compress(pairs, np.convolve(differs, np.ones(3))[1:-1] > 0))
    segments_by_text = [
        _split_edges(text) if text == guarded else text.split(_SEPARATOR) for text, guarded in pairs
    ]
    is_changed: list[bool] = []
    for segments, (text, guarded) in zip(segments_by_text, pairs, strict=True):
        guarded_segments = segments if text == guarded else guarded.split(_SEPARATOR)
        if len(segments) == len(guarded_segments):
            is_changed += map(str.__ne__, segments, guarded_segments, strict=True)
        else:
            is_changed += [True] * len(segments)
    all_segments = [segment for segments in segments_by_text for segment in segments]
    is_selected = is_changed.copy()
    for indices in (range(len(all_segments)), reversed(range(len(all_segments)))):
        _select_context(all_segments, is_changed, indices, is_selected)
    selection = iter(is_selected)
    return [
        InputText(excerpt)
        for segments in segments_by_text
        for excerpt in _join_selected(zip(segments, selection, strict=False))
    ]


def _split_edges(text: str) -> list[str]:
    """Split only both ends of an unchanged ``text``, since its middle is rarely context."""
    *head, rest = text.split(_SEPARATOR, MAX_COPIED_WORDS)
    return head + rest.rsplit(_SEPARATOR, MAX_COPIED_WORDS)


def _select_context(
    segments: list[str], is_changed: list[bool], indices: Iterable[int], is_selected: list[bool]
) -> None:
    """Set ``is_selected`` for the context that follows each change in the order of ``indices``."""
    missing_words = 0
    for index in indices:
        if is_changed[index]:
            missing_words = MAX_COPIED_WORDS
        elif missing_words > 0:
            is_selected[index] = True
            missing_words -= sum(map(str.isalpha, segments[index].split()))  # a lower bound


def _join_selected(segments: Iterable[tuple[str, bool]]) -> tuple[str, ...]:
    return tuple(
        _SEPARATOR.join(segment for segment, _ in group)
        for is_selected, group in groupby(segments, key=lambda pair: pair[1])
        if is_selected
    )
