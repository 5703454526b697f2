import numpy as np
import pytest

from quillprint.corpus.demo import KNOWN_YEARS, OTHERS, load_address
from quillprint.features.background import load_embedding_model
from quillprint.scoring.pairs.same_writer import SameWriterScorer, score_embeddings
from quillprint.scoring.pairs.scorer import build_membership
from quillprint.text.tokens import concatenate_tokens, tokenize


def embed_texts(texts):
    tokens = tokenize(texts)
    return load_embedding_model().embed_texts(tokens), tokens.count_words()


def embed_addresses(years_by_author, index):
    return embed_texts(
        [load_address(years[index], name)[:9000] for name, years in years_by_author.items()]
    )


def test_products_equal_those_of_explicitly_projected_vectors():
    model = load_embedding_model()
    rows, _ = embed_addresses(KNOWN_YEARS, 0)
    dense = rows.vectors.toarray()
    dense[:, : len(model.keys)] -= rows.projections @ model.basis.T.astype(float)
    assert rows.compute_products(rows) == pytest.approx(dense @ dense.T, abs=0.002)


def test_each_authors_first_and_last_addresses_score_above_other_pairs():
    (left, left_counts), (right, right_counts) = (embed_addresses(KNOWN_YEARS, i) for i in (0, -1))
    cohort, _ = embed_addresses(OTHERS, 0)
    ratios = score_embeddings(left, right, left_counts, right_counts, cohort)
    is_same_author = np.eye(len(KNOWN_YEARS), dtype=bool)
    assert ratios[is_same_author].mean() > ratios[~is_same_author].mean() + 0.2
    assert ratios[~is_same_author].max() < 1


def test_a_text_without_words_is_no_evidence():
    vectors, word_counts = embed_texts([load_address(2013, "Obama"), "", "?!"])
    ratios = score_embeddings(vectors, vectors, word_counts, word_counts)
    assert ratios[0, 0] > 0.5
    assert not ratios[1:].any()


def test_sets_of_one_documents_segments_are_closest_to_their_own_writers():
    addresses = [
        tokenize([load_address(years[index], name)])
        for index in (0, -1)
        for name, years in KNOWN_YEARS.items()
    ]
    starts = np.arange(4) * 450
    segments = concatenate_tokens([item.select_spans(starts, starts + 450) for item in addresses])
    membership = build_membership(np.split(np.arange(32), 8), 32)
    ratios = SameWriterScorer(segments, membership).score_pairs(np.arange(4), np.arange(4, 8))
    is_same_author = np.eye(4, dtype=bool)
    assert ratios[is_same_author].mean() > ratios[~is_same_author].mean() + 0.1
