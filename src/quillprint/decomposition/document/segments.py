"""A document split into the units that get a label, with its non-prose blocks set aside."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from quillprint.corpus.documents import Block, Document
from quillprint.decomposition.document.non_prose import find_non_prose_blocks
from quillprint.features.counting import sum_rows
from quillprint.runtime.arrays import (
    Bools,
    Floats,
    Ints,
    compute_offsets,
    compute_row_indices,
    find_split_points,
)
from quillprint.text.quotations import find_quoted_tokens
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import (
    LINE_BREAK,
    Tokens,
    tokenize,
)

PSEUDO_SENTENCE_TOKENS = 30
_MAX_SENTENCE_TOKENS = 300
_MAX_EXCERPT_WORDS = 3500


@dataclass(frozen=True)
class SegmentedDocument:
    """The units of a document. The models see only the prose units, which are called *rows*.

    Attributes:
        tokens: The tokens of the whole document.
        unit_offsets: Unit ``i`` is the tokens ``unit_offsets[i]:unit_offsets[i + 1]``.
        sentence_offsets: Likewise for sentences. A sentence is split wherever a unit starts.
        block_kinds: For each unit, the kind of non-prose block that it is in, or None for a row.
        paragraph_starts: The index of each paragraph's first token.
        lacks_sentence_ends: Whether most of the text is in overlong sentences, which were split
            every ``PSEUDO_SENTENCE_TOKENS`` tokens.
    """

    tokens: Tokens
    unit_offsets: Ints
    sentence_offsets: Ints
    block_kinds: tuple[str | None, ...]
    paragraph_starts: Ints
    lacks_sentence_ends: bool

    @cached_property
    def row_units(self) -> Ints:
        """The unit index of each row."""
        return np.flatnonzero([kind is None for kind in self.block_kinds])

    @property
    def row_count(self) -> int:
        """The number of prose units. Each is a row of every count matrix."""
        return len(self.row_units)

    @property
    def unit_spans(self) -> tuple[Ints, Ints]:
        """The character offsets at which the units start, and those at which they end."""
        offsets = self.unit_offsets
        return self.tokens.starts[offsets[:-1]], self.tokens.ends[offsets[1:] - 1]

    @cached_property
    def sentence_rows(self) -> Ints:
        """The row index of each sentence, or -1 if it is set aside."""
        rows = np.full(len(self.block_kinds), -1)
        rows[self.row_units] = np.arange(self.row_count)
        return rows[np.searchsorted(self.unit_offsets, self.sentence_offsets[:-1], "right") - 1]

    @cached_property
    def token_rows(self) -> Ints:
        """The row index of each token, or -1 if it is set aside."""
        return self.sentence_rows[compute_row_indices(self.sentence_offsets)]

    @cached_property
    def is_quoted(self) -> Bools:
        """Whether each token is in a quotation.

        Quoted speech differs from narration more than one author differs from another, and in an
        essay it is someone else's wording, so the models keep the two apart.
        """
        return find_quoted_tokens(self.tokens, self.sentence_offsets)

    @cached_property
    def word_counts(self) -> Ints:
        """The number of words in each row."""
        return self.tokens.count_words(self.unit_offsets)[self.row_units]

    @cached_property
    def total_word_count(self) -> int:
        return int(self.word_counts.sum())

    @cached_property
    def unquoted_word_counts(self) -> Floats:
        """The number of words in each row that are outside quotations."""
        offsets = compute_offsets(self.tokens.is_word & ~self.is_quoted)[self.unit_offsets]
        return np.diff(offsets)[self.row_units].astype(float)

    @cached_property
    def sentence_counts(self) -> Ints:
        """The number of sentences in each row."""
        return np.bincount(self.sentence_rows[self.sentence_rows >= 0], minlength=self.row_count)

    @cached_property
    def starts_paragraph(self) -> Bools:
        """Whether each row is the first of a paragraph."""
        return np.isin(self.unit_offsets[self.row_units], self.paragraph_starts)

    def get_row_texts(self) -> list[str]:
        """Return the original text of each row."""
        offsets, units = self.unit_offsets, self.row_units
        return self.tokens.get_span_texts(offsets[units], offsets[units + 1])

    def build_excerpt(self, row_mask: Bools | bool = True) -> str:
        """Return the text of the rows in ``row_mask``, evenly subsampled if it is long."""
        rows = np.flatnonzero(np.broadcast_to(row_mask, self.row_count))
        step = -(-int(self.word_counts[rows].sum()) // _MAX_EXCERPT_WORDS)
        units = self.row_units[rows[:: max(step, 1)]]
        text, (starts, ends) = self.tokens.texts[0], self.unit_spans
        # Each row keeps its trailing whitespace, which is a feature too.
        stops = np.append(starts[1:], ends[-1])
        return "".join(text[starts[unit] : stops[unit]] for unit in units).strip()

    def sum_by_row(self, sentence_counts: csr_array) -> csr_array:
        """Sum counts (n_sentences, n_features) into counts (n_rows, n_features)."""
        return sum_rows(sentence_counts, self.sentence_rows, self.row_count)

    def assign_windows(self, window_words: int) -> Ints:
        """Return each row's window index, for consecutive windows of about ``window_words``."""
        windows = compute_offsets(self.word_counts)[:-1] // window_words
        return np.unique(windows, return_inverse=True)[1]

    def select_rows(self, row_mask: Bools) -> Self:
        """Return a copy in which the rows outside ``row_mask`` are set aside."""
        block_kinds = np.array(self.block_kinds, dtype=object)
        block_kinds[self.row_units[~row_mask]] = "unselected"
        return replace(self, block_kinds=tuple(block_kinds))


def segment_document(
    document: Document, unit: str = "sentence", *, set_aside: bool = True
) -> SegmentedDocument:
    """Split ``document`` into units. Only a line may cross the boundary of a non-prose block.

    Args:
        document: The document to split.
        unit: "sentence", "line" or "paragraph".
        set_aside: Whether to exclude the non-prose blocks from the rows.
    """
    tokens = tokenize([document.text])
    sentences = split_sentences(tokens)
    paragraph_starts = sentences.offsets[:-1][sentences.starts_paragraph]
    blocks = find_non_prose_blocks(document, tokens, sentences) if set_aside else ()
    block_offsets = [offset for block in blocks for offset in (block.start, block.end)]
    boundaries = np.searchsorted(tokens.starts, block_offsets)
    lengths = np.diff(sentences.offsets)
    overlong_token_count = lengths[lengths > _MAX_SENTENCE_TOKENS].sum()
    lacks_sentence_ends = unit == "sentence" and bool(2 * overlong_token_count > len(tokens))
    if lacks_sentence_ends:
        splits = find_split_points(sentences.offsets, PSEUDO_SENTENCE_TOKENS, _MAX_SENTENCE_TOKENS)
        boundaries = np.append(boundaries, splits)
    if unit == "line":
        starts = np.flatnonzero(tokens.gaps >= LINE_BREAK)
    else:
        starts = np.union1d(
            paragraph_starts if unit == "paragraph" else sentences.offsets, boundaries
        )
    unit_offsets = np.union1d(starts, [0, len(tokens)]).astype(np.int64)
    return SegmentedDocument(
        tokens,
        unit_offsets,
        np.union1d(unit_offsets, sentences.offsets),
        _assign_block_kinds(tokens, unit_offsets, blocks),
        paragraph_starts,
        lacks_sentence_ends,
    )


def _assign_block_kinds(
    tokens: Tokens, unit_offsets: Ints, blocks: tuple[Block, ...]
) -> tuple[str | None, ...]:
    """Return the kind of the block that contains each unit's middle token, or None."""
    midpoints = tokens.starts[(unit_offsets[:-1] + unit_offsets[1:] - 1) // 2]
    kinds: list[str | None] = [None] * len(midpoints)
    ranges = np.searchsorted(midpoints, [(block.start, block.end) for block in blocks]).tolist()
    for block, (start, stop) in zip(blocks, ranges, strict=True):
        kinds[start:stop] = [block.kind] * (stop - start)
    return tuple(kinds)
