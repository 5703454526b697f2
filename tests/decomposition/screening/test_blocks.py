import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.corpus.documents import Document
from quillprint.decomposition.constants import load_constants
from quillprint.decomposition.decompose import decompose
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.screening.blocks import (
    build_pair_model,
    cluster_blocks,
    label_rows,
    merge_neighbours,
)
from quillprint.decomposition.screening.chunks import (
    build_summed_area_table,
    split_into_chunks,
    sum_diagonal_blocks,
)


@pytest.fixture(scope="module")
def blocks(load_paragraphs):
    presidents = ("Madison", "Coolidge", "Obama", "Cleveland", "Eisenhower")
    return {name: "\n\n".join(load_paragraphs(name)[:90]) for name in presidents}


def build_features(text):
    return DocumentFeatures(segment_document(Document("blocks", text)))


def test_one_block_by_each_author_is_counted(blocks):
    result = decompose("\n\n".join(blocks.values()))
    assert (result.verdict, result.authors) == ("several_hands", len(blocks))


def test_blocks_of_one_author_share_a_label_and_change_points_are_exact(blocks, load_paragraphs):
    parts = [blocks["Coolidge"], blocks["Obama"], "\n\n".join(load_paragraphs("Coolidge")[90:180])]
    features = build_features(text := "\n\n".join(parts))
    chunk_offsets, model = build_pair_model(features)
    labels = label_rows(features, chunk_offsets, cluster_blocks(model).labels)
    change_rows = np.flatnonzero(np.diff(labels)) + 1
    assert labels[[0, *change_rows]].tolist() == [0, 1, 0]
    offsets = features.document.unit_spans[0][features.document.row_units[change_rows]]
    assert offsets.tolist() == [text.index(part) for part in parts[1:]]


def test_log_odds_are_symmetric_and_lower_within_an_author(blocks):
    _, model = build_pair_model(build_features(blocks["Coolidge"] + "\n\n" + blocks["Madison"]))
    chunks = tuple(range(len(model.word_counts)))
    chunk_sets = [chunks[:15], chunks[15:30], chunks[-30:-15], chunks[-15:]]
    scores = np.array([[model.compute_log_odds(a, b) for b in chunk_sets] for a in chunk_sets])
    settings = load_constants()["block_features"]
    forward = model.compute_features(chunk_sets[0], chunk_sets[2], **settings)
    assert forward == pytest.approx(
        model.compute_features(chunk_sets[2], chunk_sets[0], **settings)
    )
    assert max(scores[0, 1], scores[2, 3]) < scores[:2, 2:].min()


def test_long_text_by_one_author_is_one_cluster(load_paragraphs):
    _, model = build_pair_model(build_features("\n\n".join(load_paragraphs("Coolidge"))))
    assert cluster_blocks(model).cluster_count == 1


def test_merging_stops_at_the_threshold_and_joins_only_neighbours():
    values = [0.0, 0.1, 5.0, 0.0]

    def compute_distance(left, right):
        return abs(values[left[0]] - values[right[0]])

    merged = merge_neighbours([(0,), (1,), (2,), (3,)], compute_distance, 1.0)
    assert merged == ([(0, 1), (2,), (3,)], 5.0)


@pytest.mark.parametrize("separator", [" ", "\n\n"])
@pytest.mark.parametrize("min_words", [25, 400])
def test_chunks_cover_every_row_with_or_without_paragraphs(load_paragraphs, separator, min_words):
    document = build_features(separator.join(load_paragraphs("Coolidge", 1925))).document
    offsets = split_into_chunks(document, min_words)
    word_counts = np.add.reduceat(document.word_counts, offsets[:-1])
    assert (offsets[0], offsets[-1]) == (0, document.row_count)
    assert word_counts[:-1].min() >= min_words and word_counts.max() < min_words + 300


@given(st.integers(0, 2**32), st.integers(0, 8), st.integers(0, 8))
def test_summed_area_table_gives_the_sum_of_a_diagonal_block(seed, first, second):
    matrix = np.random.default_rng(seed).normal(size=(8, 8))
    matrix += matrix.T
    start, stop = sorted((first, second))
    total = sum_diagonal_blocks(build_summed_area_table(matrix), start, stop)
    assert total == pytest.approx(matrix[start:stop, start:stop].sum(), abs=1e-9)
