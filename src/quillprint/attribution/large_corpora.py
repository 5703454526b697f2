"""Corpora too large to hold as tokens: all of the text is scanned, and a sample is trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from quillprint.corpus.documents import Document
from quillprint.features.chunks import sample_evenly
from quillprint.features.fingerprints import Fingerprints, build_fingerprints, hash_texts
from quillprint.runtime.arrays import Hashes, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.parallel import parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.scoring.training_set import compute_cap, encode_authors
from quillprint.text.tokens import split_text_batches, tokenize

MAX_CHARACTERS = 80_000_000  # about 14 million words

_BLOCK_SIZE = 12_000  # characters; the unit of sampling


def subsample_documents(documents: Sequence[Document]) -> Sequence[Document]:
    """Return ``documents`` itself if small enough, or else evenly spaced blocks of them.

    Only the authors with the most text are subsampled.
    """
    lengths = np.array([len(document.text) for document in documents])
    if lengths.sum() <= MAX_CHARACTERS:
        return documents
    labels = encode_authors(documents)[1]
    totals = np.bincount(labels, lengths).astype(np.int64)
    fractions = np.minimum(compute_cap(totals, MAX_CHARACTERS) / totals, 1)
    order = np.argsort(labels, kind="stable")
    block_offsets = compute_offsets(-(-lengths[order] // _BLOCK_SIZE))
    block_labels = labels[order][compute_row_indices(block_offsets)]
    masks = np.split(sample_evenly(fractions[block_labels], block_labels), block_offsets[1:-1])
    return [
        replace(document, text=_join_blocks(document.text, np.flatnonzero(mask)), blocks=())
        for document, mask in zip(map(documents.__getitem__, order.tolist()), masks, strict=True)
        if mask.any()
    ]


def scan_documents(documents: Sequence[Document]) -> tuple[Fingerprints, Ints]:
    """Return all documents' fingerprints and each author's word count, tokenizing in batches."""
    texts = [document.text for document in documents]
    batches = [(start, texts[start:stop]) for start, stop in split_text_batches(texts)]
    results = parallel_map(_scan_batch, batches, portable=True)
    columns = zip(*track_progress(results, "Counting", len(batches)), strict=True)
    keys, text_indices, word_counts = map(np.concatenate, columns)
    totals = np.bincount(encode_authors(documents)[1], word_counts).astype(np.int64)
    return build_fingerprints(
        keys, text_indices, tuple(document.id for document in documents)
    ), totals


def _scan_batch(batch: tuple[int, list[str]]) -> tuple[Hashes, Ints, Ints]:
    start, texts = batch
    tokens = tokenize(texts)
    keys, text_indices = hash_texts(tokens)
    return keys, text_indices + start, tokens.count_words()


def _join_blocks(text: str, block_indices: Ints) -> str:
    def find_boundary(block_index: int) -> int:  # at the next space, if one is near
        position = block_index * _BLOCK_SIZE
        return position and max(text.find(" ", position, position + 100), position)

    return "".join(
        text[find_boundary(index) : find_boundary(index + 1)] for index in block_indices.tolist()
    )
