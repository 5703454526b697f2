"""Build the built-in background corpus, ``features/background.npz``.

    python benchmarks/background.py DATA_DIRECTORY

DATA_DIRECTORY holds ``background``: 43 writers of the Riddell-Juola corpus (Allen Riddell, Patrick
Juola and Haining Wang; CC0), each in a directory of 500-word passages in their original order.
It also holds the sources of ``background_genres.py``: ``eltec.jsonl``, ``british`` and ``masc``.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from background_genres import build_embedding_model

from quillprint import Document, read_corpus
from quillprint.decomposition.document.segments import segment_document
from quillprint.features import background
from quillprint.features.counting import Stream, count_ngrams, sum_rows
from quillprint.features.ngram_totals import (
    USAGE_VIEWS,
    count_view,
    sum_ngram_counts,
    tokenize_visible_text,
    truncate_keys,
)
from quillprint.features.sets import Sample, Segments, get_feature_set
from quillprint.text.tokens import LOWER

MIN_USAGE_WRITERS, MIN_LOWERCASE_WRITERS = 3, 2
MIN_PRIOR_WRITERS, MIN_PRIOR_COUNT = 8, 20
MIN_PASSAGE_DISTANCE = 3  # nearer passages are mostly from one essay, and share its topic
SHRINKAGE_COUNT = 150  # at this count a feature's own estimate weighs as much as the trend


def derive_counts(documents):
    """Return the n-gram totals, each writer's counts, and the words used in lower case."""
    texts_by_writer = defaultdict(list)
    for document in documents:
        texts_by_writer[document.author].append(document.text)
    tokens = tokenize_visible_text(["\n\n".join(texts) for texts in texts_by_writer.values()])
    arrays = {"usage/word_count": len(tokens.word_indices)}
    for view in USAGE_VIEWS:
        counts = count_view(view, tokens)
        shared = np.flatnonzero(counts.document_frequency >= MIN_USAGE_WRITERS)
        totals = sum_ngram_counts(counts.select(shared))
        arrays[f"usage/{view}/key_deltas"] = np.diff(totals.keys, prepend=np.uint32(0))
        arrays[f"usage/{view}/counts"] = totals.counts.astype(np.uint32)
        arrays[f"usage/{view}/total"] = counts.totals.sum()
    for label, (feature_set, size) in background.WRITER_FEATURE_SETS.items():
        counts = get_feature_set(feature_set).count_all(Sample.from_tokens(tokens))
        counts = counts.select(np.lexsort((-counts.totals, -counts.document_frequency))[:size])
        arrays[f"writers/{label}/keys"] = counts.vocabulary.keys
        arrays[f"writers/{label}/counts"] = counts.matrix.toarray().astype(np.uint16)
    counts = count_ngrams(Stream(tokens.folded_hashes * (tokens.kinds == LOWER), tokens.offsets))
    keys = counts.vocabulary.keys[counts.document_frequency >= MIN_LOWERCASE_WRITERS]
    return arrays | {"lowercase/keys": np.sort(truncate_keys(keys))}


def derive_rate_priors(documents):
    """Return the rates and variances of each feature set, segmenting as ``decompose`` does."""
    segmented = segment_document(Document("all", "\n\n".join(item.text for item in documents)))
    sample = Sample(Segments(segmented.tokens, segmented.sentence_offsets, ~segmented.is_quoted))
    passage_ends = np.cumsum([len(document.text) + 2 for document in documents])
    row_starts = segmented.unit_spans[0][segmented.row_units]
    passages = np.searchsorted(passage_ends, row_starts, side="right")
    word_counts = np.bincount(passages, segmented.unquoted_word_counts)
    writers = np.unique([document.author for document in documents], return_inverse=True)[1]
    arrays = {}
    for name in background.PRIOR_FEATURE_SETS:
        features = get_feature_set(name).count_all(sample)
        counts = sum_rows(segmented.sum_by_row(features.matrix), passages, len(documents))
        by_writer = sum_rows(counts, writers, writers.max() + 1)
        is_widespread = (by_writer > 0).sum(axis=0) >= MIN_PRIOR_WRITERS
        shared = np.flatnonzero(is_widespread & (by_writer.sum(axis=0) >= MIN_PRIOR_COUNT))
        arrays[f"prior/{name}/keys"] = features.vocabulary.keys[shared]
        estimates = estimate_variances(counts[:, shared].toarray(), word_counts, writers)
        for field, values in estimates.items():
            arrays[f"prior/{name}/{field}"] = values.astype(np.float32)
    return arrays


def estimate_variances(counts, word_counts, writers):
    """Estimate by the method of moments, from ``counts`` (n_passages, n_features).

    The variance between writers is the covariance of one writer's distant passages.
    """
    totals, indices = counts.sum(axis=0), np.arange(len(word_counts))
    rates = totals / word_counts.sum()
    residuals = counts - word_counts[:, None] * rates
    pairs = (writers[:, None] == writers) & (
        abs(indices[:, None] - indices) >= MIN_PASSAGE_DISTANCE
    )
    between = ((pairs @ residuals) * residuals).sum(axis=0) / (word_counts @ pairs @ word_counts)
    total = ((residuals**2).sum(axis=0) - word_counts.sum() * rates) / (word_counts**2).sum()
    weights, estimates = totals / (totals + SHRINKAGE_COUNT), {"rates": rates}
    for field, variances in (("between", between), ("within", total - between)):
        relative = np.clip(variances / rates**2, -1, 20)
        trend = background.smooth_variances(rates, relative, rates)
        estimates[field] = np.maximum(weights * relative + (1 - weights) * trend, 0.003)
    return estimates


def derive_embedding_model(data_directory):
    model = build_embedding_model(data_directory)
    return {f"embedding/{name}": getattr(model, name) for name in ("keys", "weights", "basis")}


if __name__ == "__main__":
    corpus = read_corpus(Path(sys.argv[1]) / "background")
    documents = sorted(corpus.documents, key=lambda document: document.id)
    path = Path(background.__file__).with_suffix(".npz")
    arrays = derive_counts(documents) | derive_rate_priors(documents)
    np.savez_compressed(path, **arrays, **derive_embedding_model(Path(sys.argv[1])))
    print(f"Wrote {path.stat().st_size:,} bytes to {path}")
