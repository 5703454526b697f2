"""Passages of a given word count, in paragraphs with the source's lengths."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from quillprint.imitation.copy_guard import MAX_COPIED_WORDS, CopyGuard, split_words
from quillprint.imitation.sampling.realizer import join_sentences
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.runtime.arrays import Bools

_POOL_SIZE = 200  # candidates searched for a last sentence that meets the word count
_MIN_REPLACED = 20  # candidates replaced per passage, or last sentences would use up the short ones
_MAX_PARAGRAPH_SENTENCES = 30  # as a limit for sources without paragraph breaks


def generate_passages(
    first_sentences: Iterator[str],
    other_sentences: Iterator[str],
    word_count: int,
    guard: CopyGuard | None,
) -> Iterator[list[str]]:
    """Yield passages of ``word_count`` words each, or of as few more as the candidates allow."""
    pool: list[str] = []
    sentences: list[str] = []
    while True:
        sentences = [_select_first_sentence(first_sentences, word_count, sentences, guard)]
        remaining_words = word_count - _count_words(sentences)[0]
        while remaining_words > 0:
            pool += islice(other_sentences, _POOL_SIZE - len(pool))
            lengths = _count_words(pool)
            allowed_mask = _check_candidates(pool, sentences, guard)
            consumed = 0
            for sentence, length, is_allowed in zip(pool, lengths, allowed_mask, strict=True):
                consumed += 1
                if is_allowed:
                    ending = (
                        _select_last_sentence(sentences, pool, lengths, remaining_words, guard)
                        if length > remaining_words
                        else None
                    )
                    sentences.append(ending or sentence)
                    remaining_words -= length if any(lengths) else 1
                if remaining_words <= 0:
                    break
            pool = [
                other for other in pool[max(consumed, _MIN_REPLACED) :] if other != sentences[-1]
            ]
        yield sentences


def group_into_paragraphs(
    sentences: list[str], corpus: TrainingCorpus, rng: np.random.Generator, max_chars: int | None
) -> list[str]:
    """Group ``sentences`` by the lengths of consecutive source paragraphs, within ``max_chars``."""
    lengths = np.diff(np.append(np.flatnonzero(corpus.starts_paragraph), len(corpus)))
    lengths = np.minimum(lengths, _MAX_PARAGRAPH_SENTENCES)
    target_lengths = iter(
        np.resize(np.roll(lengths, rng.integers(len(lengths))), len(sentences)).tolist()
    )
    groups: list[list[str]] = []
    remaining_sentences = length = 0
    for sentence in sentences:
        length += 1 + len(sentence)
        if not remaining_sentences or (max_chars and length > max_chars):
            groups.append([])
            remaining_sentences, length = next(target_lengths), len(sentence)
        groups[-1].append(sentence)
        remaining_sentences -= 1
    return list(map(join_sentences, groups))


def _count_words(sentences: list[str]) -> list[int]:
    return np.diff(split_words(sentences)[0].offsets).tolist()


def _check_candidates(
    candidates: list[str], preceding: list[str], guard: CopyGuard | None
) -> Bools:
    preceding_text = " ".join(preceding[-MAX_COPIED_WORDS:])
    return (
        guard.check_sentences(candidates, preceding_text=preceding_text)
        if guard
        else np.ones(len(candidates), dtype=bool)
    )


def _select_first_sentence(
    first_sentences: Iterator[str], word_count: int, preceding: list[str], guard: CopyGuard | None
) -> str:
    """Return the next sentence of at most ``word_count`` words, or else the shortest one tried."""
    rejected = []
    for sentence in islice(first_sentences, _POOL_SIZE):
        is_copy = not _check_candidates([sentence], preceding, guard)[0]
        length = _count_words([sentence])[0]
        if not is_copy and length <= word_count:
            return sentence
        rejected.append((is_copy, length, sentence))
    return min(rejected)[-1]


def _select_last_sentence(
    sentences: list[str],
    pool: list[str],
    lengths: list[int],
    remaining_words: int,
    guard: CopyGuard | None,
) -> str | None:
    recent_sentences = set(sentences[-_POOL_SIZE:])
    for length, sentence in sorted(zip(lengths, pool, strict=True), key=lambda pair: pair[0]):
        if (
            length >= remaining_words
            and sentence not in recent_sentences
            and _check_candidates([sentence], sentences, guard)[0]
        ):
            return sentence
    return None
