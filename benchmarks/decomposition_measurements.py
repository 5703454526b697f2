"""Features of seeded documents of one genre, to which ``decomposition_fit.py`` fits constants."""

import zlib
from typing import NamedTuple

import decomposition_corpora as corpora
import decomposition_merges
import numpy as np

from quillprint import Document, read_corpus
from quillprint.decomposition.constants import MIN_LONG_DOCUMENT_WORDS
from quillprint.decomposition.decompose import MIN_WORDS
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.screening.block_pairs import BlockPairModel
from quillprint.decomposition.screening.blocks import (
    build_pair_model,
    merge_neighbours,
    propose_segments,
)
from quillprint.decomposition.screening.pair_scores import PairStatistics, compute_pair_statistics
from quillprint.decomposition.screening.samples import compute_mismatch_inputs
from quillprint.decomposition.screening.screener import MIN_CLEARED_WORDS, Screener
from quillprint.decomposition.screening.spans import SpanScan, scan_spans
from quillprint.decomposition.sequence.clustering import SequenceClusterer
from quillprint.decomposition.sequence.short_pairs import (
    compute_sample_contrasts,
    compute_short_pair_features,
)

MERGE_COUNT = 2540
LONG_GENRES = ("news", "addresses", "novels")  # with over 8,000 words by each writer


def create_rng(*labels):
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def build_features(text, unit="sentence", **options):
    return DocumentFeatures(segment_document(Document("case", text), unit, **options))


def label_rows(case, document):
    """Return the true writer of each row of ``document``."""
    starts, _, writers = np.array(case.spans).T
    row_starts = document.unit_spans[0][document.row_units]
    return writers[np.searchsorted(starts, row_starts, side="right") - 1]


def measure_passage_pairs(data_directory, genre):
    """Return ``(sample contrasts, two writers)`` for pairs of passages."""
    writers, rng, rows = corpora.load_genre(data_directory, genre), create_rng("pairs", genre), []
    for index in range(200):
        first, second = (writers[i] for i in rng.choice(len(writers), 2, replace=False))
        halves = [
            [p for text in texts for p in text] for texts in (first, (first, second)[index % 2])
        ]
        halves = halves[0][: len(halves[0]) // 2], halves[1][len(halves[1]) // 2 :]
        left, right = (
            "\n\n".join(corpora.sample_passage([half], corpora.sample_length(400, 2000, rng), rng))
            for half in halves
        )
        if build_features(f"{left}\n\n{right}", set_aside=False).is_english:
            rows.append((compute_sample_contrasts(left, right), index % 2))
    return rows


def measure_two_way_split(features):
    """Return the pair features of the sequence model's best split into two writers."""
    clusterer = SequenceClusterer(features, np.random.default_rng(0))
    posteriors = clusterer.cluster_rows(2).posteriors
    if clusterer.uses_em:
        fit = clusterer.em.refine_posteriors(posteriors)
        return clusterer.long_pair_extractor.compute_features(fit)[0, 1]
    return compute_short_pair_features(clusterer.style_models, features.document, posteriors)[0, 1]


def measure_short_merges(data_directory, genre):
    """Return ``(features, two writers)`` for short documents that are split in two."""
    rows, genres = [], decomposition_merges.GENRES
    for index in (i for i in range(MERGE_COUNT) if genres[i % len(genres)] == genre):
        text, writer_count = decomposition_merges.build_short_merge(data_directory, index)
        features = build_features(text)
        is_short = features.document.total_word_count < MIN_LONG_DOCUMENT_WORDS
        if is_short and features.document.unquoted_word_counts.sum() >= MIN_WORDS:
            rows.append((measure_two_way_split(features), writer_count == 2))
    return rows


def measure_long_merges(data_directory, genre):
    """Return ``(features, two writers)`` for pairs of clusters, where writers alternate.

    One cluster too many is also fitted, since that is how the count of writers is tested.
    """
    writers, rng, rows = corpora.load_genre(data_directory, genre), create_rng("long", genre), []
    for writer_count in (2, 2, 3) * 3:
        word_count = corpora.sample_length(20_000, 60_000, rng)
        case = corpora.build_alternating_case(writers, writer_count, word_count, rng)
        features = build_features(case.text)
        rows.extend(collect_cluster_pairs(features, label_rows(case, features.document), rng))
    return rows


def measure_sentence_merges(data_directory, directory_name):
    """Return the same for Kanu and Sengupta's merges, with other seeds than the benchmark's."""
    sources = list(decomposition_merges.load_lines(data_directory / directory_name).values())
    rows, rng = [], create_rng("sentences", directory_name)
    for seed in range(100, 100 + 2 * len(sources)):
        writer_count = min(2 + seed % 2, len(sources))
        indices = rng.choice(len(sources), writer_count, replace=False)
        excerpts = [sources[index][-3500:] for index in indices]
        lines, labels = decomposition_merges.merge_lines(excerpts, 200, seed)
        features = build_features("".join(lines), "line")
        rows.extend(collect_cluster_pairs(features, labels[features.document.row_units], rng))
    return rows


def collect_cluster_pairs(features, true_labels, rng):
    clusterer, writer_count = SequenceClusterer(features, rng), true_labels.max() + 1
    for count in (writer_count, writer_count + 1):
        fit = clusterer.em.refine_posteriors(clusterer.cluster_rows(count).posteriors)
        majority = (fit.posteriors.T @ np.eye(writer_count)[true_labels]).argmax(axis=1)
        for (left, right), values in clusterer.long_pair_extractor.compute_features(fit).items():
            yield values, majority[left] != majority[right]


def measure_insertions(data_directory, genre, with_samples):
    """Return ``(span features, each span's overlap with the insertion)`` per document.

    With samples, every other document has no insertion, and its overlaps are 0.
    """
    writers, rows = corpora.load_genre(data_directory, genre), []
    rng = create_rng("insertions", genre, with_samples)
    for index in range(300 if with_samples else 150):
        inserted = not with_samples or index % 2
        case, samples = corpora.build_short_case(
            writers, (600, 4000), rng, inserted=inserted, with_samples=with_samples
        )
        features = build_features(case.text)
        known = read_corpus({"writer": [samples]}) if samples else None
        scan, document = (
            Screener(Document("case", case.text), features, known).scan,
            features.document,
        )
        offsets = np.append(0, document.word_counts.cumsum())
        inserted_offsets = np.append(
            0, (document.word_counts * label_rows(case, document)).cumsum()
        )
        shared = inserted_offsets[scan.stops] - inserted_offsets[scan.starts]
        union = offsets[scan.stops] - offsets[scan.starts] + inserted_offsets[-1] - shared
        if len(union):
            rows.append((scan.features.astype(np.float32), shared / union))
    return rows


def generate_single_writer_cases(data_directory, genre, rng):
    writers = corpora.load_genre(data_directory, genre)
    for word_range in [(600, 3500)] * 70 + [(3500, 7500)] * 30:
        yield corpora.build_short_case(writers, word_range, rng, inserted=False)[0]
    for index, texts in enumerate(writers[:24] if genre in LONG_GENRES else ()):
        is_book = genre == "addresses" and index % 2
        word_count = 100_000 if is_book else corpora.sample_length(9000, 30_000, rng)
        yield corpora.build_block_case([texts], 1, rng, word_count)
    if genre == "novels":
        for texts in corpora.load_british(data_directory, 900_000):
            yield corpora.join_parts([(texts[0], 0)])


class DocumentMeasurement(NamedTuple):
    """The inputs of every test. A short document has ``pairs``, and a long one a ``model``."""

    word_count: int
    split_features: np.ndarray
    scan: SpanScan
    pairs: PairStatistics | None
    model: BlockPairModel | None


def measure_documents(cases):
    for case in cases:
        features = build_features(case.text)
        word_count = features.document.total_word_count
        if features.is_english and word_count >= MIN_CLEARED_WORDS:
            is_long = word_count >= MIN_LONG_DOCUMENT_WORDS
            yield DocumentMeasurement(
                word_count,
                measure_two_way_split(features),
                scan_spans(features),
                None if is_long else compute_pair_statistics(features.document),
                build_pair_model(features)[1] if is_long else None,
            )


def measure_single_writers(data_directory, genre):
    rng = create_rng("single", genre)
    return list(measure_documents(generate_single_writer_cases(data_directory, genre, rng)))


def measure_mixtures(data_directory, genre):
    """Return ``(measurement, alternative)`` for short documents by more than one writer."""
    writers, rng = corpora.load_genre(data_directory, genre), create_rng("mixtures", genre)
    cases = {
        "insertion": (
            corpora.build_short_case(writers, (600, 6000), rng, inserted=True)[0] for _ in range(40)
        ),
        "two_parts": (corpora.build_joined_case(writers, 2, (700, 7000), rng) for _ in range(30)),
        "compilation": (
            corpora.build_joined_case(writers, rng.integers(4, 11), (1500, 7000), rng)
            for _ in range(15)
        ),
    }
    return [(row, name) for name in cases for row in measure_documents(cases[name]) if row.pairs]


def measure_sample_mismatches(data_directory, genre):
    """Return ``(scores, contrasts, two writers)`` for whole documents and one writer's samples."""
    writers, rng = corpora.load_genre(data_directory, genre), create_rng("mismatches", genre)
    cases = [corpora.build_sampled_case(writers, rng, is_other=index % 2) for index in range(120)]
    if genre == "novels":  # another novel by the samples' writer is the hardest true match
        for first, second, *_ in filter(lambda t: len(t) > 1, corpora.load_british(data_directory)):
            for _ in range(3):
                text, samples = (corpora.sample_passage([t], 2000, rng) for t in (first, second))
                cases.append((corpora.join_parts([(text, 0)]), "\n\n".join(samples)))
    rows = []
    for case, samples in cases:
        known = read_corpus({"writer": [samples]})
        screener = Screener(Document("case", case.text), build_features(case.text), known)
        if screener.reference is not None and screener.is_calibrated:
            documents = screener.features.document, screener.reference.document
            rows.append((*compute_mismatch_inputs(*documents), case.spans[0][2]))
    return rows


def generate_block_cases(data_directory, genre, rng):
    writers = corpora.load_genre(data_directory, genre)
    for texts in writers[:45]:
        yield corpora.build_block_case([texts], 1, rng, 25_000)
    for writer_count in (2, 3, 5, 8, 2, 3) * 3:
        yield corpora.build_block_case(writers, writer_count, rng)
    if genre == "novels":
        # Several novels by one writer are the hardest case of a false split.
        british = corpora.load_british(data_directory)
        for writer_count in (1, 2, 3, 4):
            for start in range(0, len(british), writer_count):
                members = enumerate(british[start : start + writer_count])
                yield corpora.join_parts([(t, writer) for writer, texts in members for t in texts])


def measure_block_pairs(data_directory, genre, settings):
    """Return ``(features, two writers)`` for the pairs that an error-free merging would test."""
    rows = []
    for case in generate_block_cases(data_directory, genre, create_rng("blocks", genre)):
        features = build_features(case.text)
        chunk_offsets, model = build_pair_model(features)
        true_labels = label_rows(case, features.document)[chunk_offsets[:-1]]
        rows.extend(collect_block_pairs(model, true_labels, settings))
    return rows


def collect_block_pairs(model, true_labels, settings):
    pairs = {}

    def record_pair(left, right):
        first, second = (np.bincount(true_labels[list(side)]).argmax() for side in (left, right))
        pairs[left, right] = model.compute_features(left, right, **settings), first != second
        return np.inf if first != second else pairs[left, right][0][0]

    blocks, _ = merge_neighbours(propose_segments(model), record_pair, 1e9)
    for index, left in enumerate(blocks):
        for right in blocks[index + 1 :]:
            record_pair(left, right)
    return list(pairs.values())
