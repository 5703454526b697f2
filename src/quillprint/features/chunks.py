"""Texts split into chunks of similar length, so that a novel and a letter are measured alike."""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Bools, Floats, Ints, compute_offsets, compute_row_indices
from quillprint.text.tokens import Tokens


@dataclass(frozen=True)
class Chunks:
    """Chunk ``i`` is words ``starts[i]:stops[i]`` of ``source``, in text ``text_indices[i]``."""

    source: Tokens
    text_indices: Ints
    starts: Ints
    stops: Ints

    @property
    def word_counts(self) -> Ints:
        """The number of words in each chunk."""
        return self.stops - self.starts

    def __getitem__(self, indices: Ints) -> Chunks:
        starts, stops = self.starts[indices], self.stops[indices]
        return Chunks(self.source, self.text_indices[indices], starts, stops)

    def average_by_text(self, values: Floats) -> Floats:
        """Return the mean of ``values`` (n_chunks, ...) for each text, or 0 if it has no words."""
        means = np.zeros((len(self.source.texts), *values.shape[1:]))
        texts, starts, counts = np.unique(self.text_indices, return_index=True, return_counts=True)
        means[texts] = (np.add.reduceat(values, starts, dtype=float).T / counts).T
        return means

    def get_token_spans(self) -> tuple[Ints, Ints]:
        """Return each chunk's start and stop as token indices.

        Punctuation belongs to the word before it, or else to the text's first chunk.
        """
        words, offsets = self.source.word_indices, self.source.offsets
        text_starts, text_stops = offsets[self.text_indices], offsets[self.text_indices + 1]
        is_first = self.starts == np.searchsorted(words, text_starts)
        stops = np.where(self.stops < len(words), words.take(self.stops, mode="clip"), text_stops)
        return np.where(is_first, text_starts, words[self.starts]), np.minimum(stops, text_stops)

    def to_tokens(self) -> Tokens:
        """Return the tokens, with each chunk as a separate text."""
        one_per_text = np.array_equal(self.text_indices, np.arange(len(self.source.texts)))
        if one_per_text and (self.word_counts == self.source.count_words()).all():
            return self.source
        return self.source.select_spans(*self.get_token_spans())


def split_evenly(tokens: Tokens, chunk_counts: Ints) -> Chunks:
    """Split text ``i`` into ``chunk_counts[i]`` equal chunks, or one per word if it has fewer."""
    word_counts = tokens.count_words()
    chunk_counts = np.minimum(chunk_counts, word_counts)
    text_indices = compute_row_indices(compute_offsets(chunk_counts))
    ranks = np.arange(len(text_indices)) - compute_offsets(chunk_counts)[text_indices]
    first_words = compute_offsets(word_counts)[text_indices]
    lengths, counts = word_counts[text_indices], chunk_counts[text_indices]
    starts, stops = (first_words + rank * lengths // counts for rank in (ranks, ranks + 1))
    return Chunks(tokens, text_indices, starts.astype(np.int64), stops.astype(np.int64))


def split_into_chunks(tokens: Tokens, size: int, tolerance: int = 250) -> Chunks:
    """Split texts into chunks of about ``size`` words.

    A text stays whole if it exceeds ``size`` by at most ``tolerance`` words and a factor of 4.
    """
    word_counts = tokens.count_words()
    stays_whole = word_counts <= min(4 * size, size + tolerance)
    chunk_counts = np.where(stays_whole, 1, np.round(word_counts / size).astype(np.int64))
    return split_evenly(tokens, chunk_counts)


def sample_evenly(fractions: Floats, groups: Ints) -> Bools:
    """Return a mask of evenly spaced elements: ``fractions`` of each of the sorted ``groups``."""
    ranks = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return np.floor(ranks * fractions) > np.floor((ranks - 1) * fractions)
