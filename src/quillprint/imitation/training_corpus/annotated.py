"""The training corpus of annotated texts, which have the treebank's tokenization."""

from dataclasses import replace

import numpy as np

from quillprint.imitation.training_corpus.corpus import TrainingCorpus, build_corpus
from quillprint.imitation.training_corpus.syntax import build_syntax
from quillprint.runtime.arrays import Ints
from quillprint.text.annotation import Annotation
from quillprint.text.sentences import Sentences
from quillprint.text.tokens import GAP, NO_GAP, PUNCTUATION, Tokens, match_words, tokenize

_FLAG_BITS = np.uint64(8)  # the low bits of a token's hash are left for its flags


def build_annotated_corpus(annotation: Annotation, document_indices: Ints) -> TrainingCorpus:
    """Build the corpus of ``annotation``. ``document_indices`` has one index for each text."""
    sentences = Sentences(annotation.sentence_bounds, annotation.opens_paragraph)
    corpus = build_corpus(_convert_tokens(annotation), sentences)
    return replace(
        corpus,
        document_indices=document_indices[corpus.document_indices],
        syntax=build_syntax(annotation),
    )


def _convert_tokens(annotation: Annotation) -> Tokens:
    entries = tokenize(annotation.vocabulary, compounds=True)
    first_indices = np.minimum(entries.offsets[:-1], len(entries) - 1)
    kinds = np.minimum.reduceat(entries.kinds, first_indices)
    # An entry such as 's or Mr. must not get the hash of the punctuation in it.
    folded_hashes = np.where(
        np.diff(entries.offsets) == 1, entries.folded_hashes[first_indices], np.uint64(0)
    )
    word_ids = annotation.words
    tokens = Tokens(
        annotation.texts,
        annotation.bounds,
        annotation.starts,
        annotation.ends,
        kinds[word_ids],
        np.where(annotation.spaced, GAP, NO_GAP).astype(np.uint8),
        word_ids.astype(np.uint64) << _FLAG_BITS,
        folded_hashes[word_ids],
    )
    tokens.gaps[_find_wrapped_compounds(tokens)] = NO_GAP
    return tokens


def _find_wrapped_compounds(tokens: Tokens) -> list[int]:
    """Return the indices of the tokens that follow a compound's hyphen and a line break."""
    is_hyphen = match_words(tokens.folded_hashes[:-1], "-") & (tokens.gaps[:-1] == NO_GAP)
    hyphen_indices = np.flatnonzero(
        is_hyphen & (tokens.gaps[1:] == GAP) & (tokens.kinds[1:] < PUNCTUATION)
    )
    return [
        index + 1
        for index, text_index in zip(
            hyphen_indices.tolist(), tokens.get_text_indices(hyphen_indices).tolist(), strict=True
        )
        if tokens.texts[text_index][tokens.ends[index] : tokens.starts[index + 1]] == "\n"
    ]
