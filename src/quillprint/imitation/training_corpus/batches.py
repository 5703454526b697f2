"""One batched, multithreaded pass over the texts, for the copy guard and the training corpus."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from quillprint.imitation.copy_guard import CopyGuard, CopyGuardBuilder, hash_sentence_words
from quillprint.imitation.settings import MAX_CANDIDATE_LENGTH
from quillprint.imitation.training_corpus.corpus import TrainingCorpus, build_corpus, merge_corpora
from quillprint.runtime.arrays import (
    Bools,
    Hashes,
    compute_offsets,
    find_split_points,
    split_into_batches,
)
from quillprint.runtime.parallel import parallel_map
from quillprint.text.sentences import Sentences, split_sentences
from quillprint.text.tokens import Tokens, tokenize

_BATCH_LENGTH = 1 << 18  # characters
_MIN_PARALLEL_BATCHES = 40  # each thread keeps 15 MB, which is much beside a small model
_FALLBACK_UNIT_LENGTH = 30  # tokens in each unit of a text that has no sentence ends
_BLANK_LINE = re.compile(r"\n\n")
_LINE_END = re.compile(r"""\n(?<=[a-z]{4}[.!?]\n)(?=["“‘'A-Z])|\n(?<=[.!?]["”’]\n)(?=["“‘A-Z])""")


class InputText(NamedTuple):
    """A text for the copy guard. If it has a ``document_index``, it is a training text too."""

    text: str
    document_index: int | None = None
    is_chat: bool = False


def process_texts(inputs: Sequence[InputText]) -> tuple[CopyGuard, TrainingCorpus | None]:
    """Return the copy guard, and the training corpus unless no training text has a token."""
    parts = [part for input_text in inputs for part in _split_text(input_text)]
    batches = [
        parts[start:stop]
        for start, stop in split_into_batches(
            compute_offsets([len(part.text) for part in parts]), _BATCH_LENGTH // 2
        )
    ]
    builder, corpora = CopyGuardBuilder([input_text.text for input_text in inputs]), []
    map_batches = parallel_map if len(batches) >= _MIN_PARALLEL_BATCHES else map
    for word_hashes, corpus in map_batches(_process_batch, batches):
        builder.add(word_hashes)
        corpora += [corpus] if corpus else []
    return builder.guard, merge_corpora(corpora) if corpora else None


def _split_text(input_text: InputText) -> Iterator[InputText]:
    """Split a long text at paragraph ends, to bound the memory that a batch needs."""
    text, start = input_text.text, 0
    while len(text) - start > 1.5 * _BATCH_LENGTH:
        window = start + _BATCH_LENGTH, start + _BATCH_LENGTH * 5 // 4
        if not (end := _BLANK_LINE.search(text, *window) or _LINE_END.search(text, *window)):
            break
        yield input_text._replace(text=text[start : end.end()])
        start = end.end()
    yield input_text._replace(text=text[start:]) if start else input_text


def _process_batch(
    parts: list[InputText],
) -> tuple[list[tuple[Hashes, Bools]], TrainingCorpus | None]:
    texts = [part.text for part in parts]
    tokens = tokenize(texts, compounds=True)
    sentences = split_sentences(tokens)
    sentence_starts = sentences.offsets[:-1]
    word_hashes = hash_sentence_words(
        texts, tokens.get_text_indices(sentence_starts), tokens.starts[sentence_starts]
    )
    document_indices = np.array(
        [-1 if part.document_index is None else part.document_index for part in parts],
        dtype=np.int32,
    )
    if not len(tokens) or document_indices.max() < 0:
        return word_hashes, None
    corpus = build_corpus(
        tokens, _find_units(tokens, sentences, np.array([part.is_chat for part in parts]))
    )
    corpus = replace(corpus, document_indices=document_indices[corpus.document_indices])
    if document_indices.min() < 0:
        corpus = corpus.select(np.flatnonzero(corpus.document_indices >= 0))
    return word_hashes, corpus


def _find_units(tokens: Tokens, sentences: Sentences, is_chat: Bools) -> Sentences:
    """Return the units of generation: sentences, or whole posts in the texts that are chat."""
    sentence_starts = sentences.offsets[:-1]
    paragraph_starts = sentence_starts[sentences.starts_paragraph]
    if is_chat.any():
        starts_text = np.isin(paragraph_starts, tokens.offsets)
        paragraph_starts = paragraph_starts[
            starts_text | ~is_chat[tokens.get_text_indices(paragraph_starts)]
        ]
        sentence_starts = np.union1d(
            sentence_starts[~is_chat[tokens.get_text_indices(sentence_starts)]], paragraph_starts
        )
    offsets = np.append(sentence_starts, len(tokens))
    offsets = np.union1d(
        offsets, find_split_points(offsets, _FALLBACK_UNIT_LENGTH, MAX_CANDIDATE_LENGTH - 1)
    )
    return replace(
        sentences, offsets=offsets, starts_paragraph=np.isin(offsets[:-1], paragraph_starts)
    )
