"""How suitable the other writers are as a population for the known and the questioned text.

English is tested on style vectors, from which the background corpus's genre directions are
removed. Another language has no background, and is tested on its most frequent tokens.
"""

import numpy as np

from quillprint.features.background import load_embedding_model
from quillprint.features.chunks import split_evenly
from quillprint.features.counting import Stream, Vocabulary, count_ngrams, sum_rows
from quillprint.features.embedding_model import (
    MAX_SAMPLED_WORDS,
    sample_chunks,
    split_for_embedding,
)
from quillprint.features.streams import build_token_stream
from quillprint.runtime.arrays import Floats, Ints, compute_row_indices
from quillprint.scoring.calibration.constants import PopulationConstants, load_constants
from quillprint.scoring.typicality import fit_population_profile
from quillprint.text.languages import is_english
from quillprint.text.tokens import Tokens
from quillprint.verification.population import KNOWN_WRITER, Population

_RAMP_START = 0.75  # the fraction of a threshold at which the suitability starts to rise from 0
_FEATURE_COUNT, _BLOCK_TOKENS = 150, 25


def measure_suitability(population: Population, questioned: Tokens) -> Floats:
    """Return a weight from 0 (unsuitable) to 1 for each questioned text."""
    constants = load_constants().population
    if is_english(population.tokens.texts):
        return weigh_typicality(*measure_typicality(population, questioned), constants)
    weight = weigh_distance_ratio(measure_distance_ratio(population), constants)
    return np.full(len(questioned.texts), weight)


def measure_typicality(population: Population, questioned: Tokens) -> tuple[float, Floats]:
    """Return the known writer's typicality, and each questioned text's relative similarity."""
    model, tokens, writers = load_embedding_model(), population.tokens, population.writers
    chunks = split_for_embedding(tokens)
    if np.count_nonzero(writers[chunks.text_indices] == KNOWN_WRITER) == 1:
        # One chunk gives no noise-free norm, so the known writer's only text is split in two.
        text_chunk_counts = np.bincount(chunks.text_indices, minlength=len(writers))
        chunks = split_evenly(tokens, text_chunk_counts + (writers == KNOWN_WRITER))
    chunks = sample_chunks(chunks, writers[chunks.text_indices], MAX_SAMPLED_WORDS)
    labels = writers[chunks.text_indices]
    chunk_counts = np.bincount(labels)
    centroids = model.embed_chunks(chunks.to_tokens()).average_groups(labels, len(chunk_counts))
    known, others = np.split(np.arange(len(chunk_counts)), [1])
    profile = fit_population_profile(centroids[others], chunk_counts[others])
    typicality = profile.compute_typicality(centroids[known], chunk_counts[known])
    return float(typicality[0]), profile.compute_relative_similarity(model.embed_texts(questioned))


def weigh_typicality(
    typicality: Floats | float, relative_similarities: Floats, constants: PopulationConstants
) -> Floats:
    """It suffices that either the known writer or the questioned text is typical of the others."""
    known_weight = _apply_ramp(typicality / constants.min_typicality)
    return np.maximum(
        known_weight, _apply_ramp(relative_similarities / constants.min_text_similarity)
    )


def measure_distance_ratio(population: Population) -> float:
    """Return the known writer's distance from the others' centroid, relative to their median."""
    tokens, writers = population.tokens, population.writers
    counts = count_ngrams(build_token_stream(tokens))
    lengths = np.bincount(writers, np.diff(tokens.offsets))
    weights = 1 / lengths[writers] * np.where(writers == KNOWN_WRITER, writers.max(), 1)
    most_frequent = np.argsort(-(weights @ counts.matrix), kind="stable")[:_FEATURE_COUNT]
    halves = _compute_split_half_rates(counts.select(most_frequent).vocabulary, tokens, writers)
    rates = halves.mean(axis=1)
    total, other_count = rates.sum(axis=0) - rates[KNOWN_WRITER], len(rates) - 1
    centroids = (total - rates) / (other_count - 1)  # leave one out
    centroids[KNOWN_WRITER] = total / other_count
    # A chi-squared distance in which the halves' independent errors cancel, whatever the length.
    residual_products = (halves - centroids[:, None]).prod(axis=1)
    distances = (residual_products / (rates + centroids + 1e-3)).sum(axis=1)
    median = np.median(np.delete(distances, KNOWN_WRITER))
    return float(distances[KNOWN_WRITER] / max(median, 1e-9))


def weigh_distance_ratio(distance_ratio: Floats | float, constants: PopulationConstants) -> Floats:
    return _apply_ramp(constants.max_distance_ratio / np.maximum(distance_ratio, 1e-6))


def _apply_ramp(fractions: Floats | float) -> Floats:
    return np.clip((np.asarray(fractions) - _RAMP_START) / (1 - _RAMP_START), 0, 1)


def _compute_split_half_rates(vocabulary: Vocabulary, tokens: Tokens, groups: Ints) -> Floats:
    """Return the rates (n_groups, 2, n_features) in the even and odd blocks of each group."""
    text_indices = compute_row_indices(tokens.offsets)
    positions = np.arange(len(text_indices)) - tokens.offsets[text_indices]
    half_ids = 2 * groups[text_indices] + positions // _BLOCK_TOKENS % 2
    offsets = np.append(np.flatnonzero(np.diff(half_ids, prepend=-1)), len(half_ids))
    half_count = 2 * int(groups.max()) + 2
    block_counts = vocabulary.count(Stream(tokens.folded_hashes, offsets))
    counts = sum_rows(block_counts, half_ids[offsets[:-1]], half_count)
    lengths = np.maximum(np.bincount(half_ids, minlength=half_count), 1)
    return (counts.toarray() / lengths[:, None]).reshape(-1, 2, len(vocabulary))
