"""The multi-genre part of the background corpus, on which the embedding model is fitted.

The terms of each source allow derived statistics to be distributed.

- Essays: the Riddell-Juola corpus (Riddell, Juola and Wang), CC0.
- Novels: ELTeC-eng (COST Action Distant Reading) and A Small Collection of British Fiction
  (Computational Stylistics Group), public domain.
- Addresses: State of the Union addresses, public domain. The demo's candidates are excluded.
- Letters, news and speech: the Manually Annotated Sub-Corpus (American National Corpus project),
  CC BY 3.0 US. Each file counts as one writer.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from verdict_corpora import read_addresses, read_texts_by_author, slice_words

from quillprint import read_corpus
from quillprint.features.embedding_model import fit_embedding_model, split_for_embedding
from quillprint.text.tokens import tokenize

RANK = 4

_PASSAGE_WORDS, _MIN_WRITER_WORDS, _LAST_ADDRESS_YEAR = 500, 300, 1980


@cache
def read_background_writers(data_directory):
    """Return (genre, texts) for each writer."""
    essays = read_texts_by_author(data_directory / "background")
    writers = [("essays", texts[:10]) for texts in essays.values()]
    novels = read_texts_by_author(data_directory / "eltec.jsonl", data_directory / "british")
    writers += [("novels", _select_passages(texts, 5, 12_000)) for texts in novels.values()]
    for addresses in read_addresses().values():
        if addresses[0][0] <= _LAST_ADDRESS_YEAR:
            writers.append(("addresses", _select_passages([text for _, text in addresses], 6, 300)))
    for document in read_corpus(data_directory / "masc").documents:
        if len(document.text.split()) >= _MIN_WRITER_WORDS:
            writers.append(("mixed", [slice_words(document.text, 0, 3 * _PASSAGE_WORDS)]))
    return writers


@cache
def build_embedding_model(data_directory, excluded_genre=None):
    writers = [
        texts for genre, texts in read_background_writers(data_directory) if genre != excluded_genre
    ]
    labels = np.repeat(np.arange(len(writers)), [len(texts) for texts in writers])
    chunks = split_for_embedding(tokenize([text for texts in writers for text in texts]))
    tokens = chunks.to_tokens()
    return fit_basis(fit_embedding_model(tokens), tokens, labels[chunks.text_indices])


def fit_basis(model, chunks, writers):
    """Return ``model`` with the first ``RANK`` principal directions of the writers' centroids."""
    centroids = model.embed_chunks(chunks).average_groups(writers, writers.max() + 1)
    dense = centroids.vectors[:, : len(model.keys)].toarray()
    directions = np.linalg.svd(dense, full_matrices=False).Vh[:RANK]
    return replace(model, basis=directions.T.astype(np.float16))


def _select_passages(texts, count, first_word):
    """Take ``count`` passages from ``texts`` in rotation, without overlap."""
    rounds = (divmod(index, len(texts)) for index in range(count))
    passages = (
        slice_words(texts[index], first_word + 2 * _PASSAGE_WORDS * round_index, _PASSAGE_WORDS)
        for round_index, index in rounds
    )
    return [passage for passage in passages if len(passage.split()) == _PASSAGE_WORDS]
