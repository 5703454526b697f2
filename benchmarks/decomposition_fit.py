"""Refit the constants in ``decomposition/constants.json``, and measure the rates that users see.

    python benchmarks/decomposition_fit.py DATA [--leave-out GENRE] [--output FILE] [--cache DIR]

DATA holds ``background``, ``ebg``, ``c50``, ``british``, ``eltec.jsonl``, ``becker-posner`` and
``nyt``. The result depends on the data and this script's seeds, and not on the current constants.
"""

import argparse
import json
from pathlib import Path

import decomposition_measurements as measurements
import numpy as np
from decomposition_corpora import TRAINING_GENRES
from decomposition_rates import RATE_GROUPS, measure_error_rates
from joblib import Memory
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from sklearn.linear_model import LogisticRegression

import quillprint.decomposition
from quillprint.decomposition.constants import (
    LENGTH_BINS,
    MIN_LONG_DOCUMENT_WORDS,
    get_length_bin,
    get_weights,
    load_constants,
)
from quillprint.decomposition.known_authors import MAX_RESEMBLANCE_LOG_ODDS
from quillprint.decomposition.screening import alternatives, block_pairs, samples
from quillprint.decomposition.screening.blocks import cluster_blocks
from quillprint.decomposition.screening.spans import SHAPE_FEATURES, SPAN_WEIGHT_NAMES, SpanScan
from quillprint.decomposition.sequence.clustering import PAIR_WEIGHT_NAMES
from quillprint.decomposition.sequence.short_pairs import CONTRAST_FEATURES
from quillprint.features.background import PRIOR_FEATURE_SETS

# The sequence model needs weights to propose the splits that it is then fitted on. These are also
# the means of the regressions' Gaussian priors. The sampler's ``feature_set_weights`` are not
# refitted: every split is measured with them, and a regression on pairs misplaces change points.
INITIAL_WEIGHTS = {
    "feature_set_weights": (0.16, 0.1, 0.3, 0.08, 0.08, 0.3, 0.06, 0.35, 0.5),
    "short_pair": (
        *(1.1, 0.7, 0.17, 0.35, 0.6, 0.63, 0.07, 0.91, 0.37),
        *(0.44, -1.51, -0.4, -0.5, 6.28),
    ),
    "long_pair": (9.95, 7.31, -19.66, 1.09, 0.0, -4.91),
}
RELATIVE_PRIOR_STD = 0.2
EFFECTIVE_SAMPLE_SIZE = 200  # about the number of writers: their documents are not independent
# Fractions of one-writer documents that each test may split, or keep from being cleared.
MAX_SHORT_SPLITS_PER_GENRE, MAX_LONG_SPLITS, MAX_BLOCK_SPLITS = 0.04, 0.03, 0.05
UNMATCHED_BY_REFERENCE, UNCLEARED_BY_REFERENCE = 0.02, 0.2
MAX_FALSE_MISMATCHES = 0.025  # of documents by the samples' writer
MAX_FALSE_RESEMBLANCES = 0.2  # of other writers' passages in the samples' genre
# Most of these one-writer documents join several texts; a single essay is cleared more often.
UNCLEARED_SHORT_FRACTIONS = {"essay": 0.65, "article": 0.7}
UNCLEARED_LONG_FRACTIONS = {"max_sequence": 0.15, "max_blocks": 0.2, "max_spans": 0.1}
# An article is cleared only if the same-writer scorer favours one writer across every division.
MIN_WEAKEST_SPLIT = 0.1  # a log10 likelihood ratio
# Chosen with blogs in view: a grid search on the training genres undercounts bloggers.
BLOCK_FEATURES = {"chunk_size_exponent": 0.4, "max_effective_words": 4000.0}
BLOCK_THRESHOLDS = {"merge": -1.25, "link": -2.0}  # log odds, for neighbouring and distant blocks


def set_constants(group, names, values):
    values = (round(float(value), 3) for value in values)
    load_constants().setdefault(group, {}).update(zip(names, values, strict=True))


def fit_logistic(features, labels, prior_means, prior_stds, sample_weight=1.0):
    """Return the maximum a posteriori weights under independent Gaussian priors."""

    def compute_loss(standardized):
        scores = features @ (prior_means + prior_stds * standardized)
        loss = np.sum(sample_weight * (np.logaddexp(0, scores) - labels * scores))
        gradient = prior_stds * (features.T @ (sample_weight * (expit(scores) - labels)))
        return loss + standardized @ standardized / 2, gradient + standardized

    return prior_means + prior_stds * minimize(compute_loss, 0 * prior_means, jac=True).x


def refit_initial_weights(group, features, labels):
    """Return the weights of ``features``, and lastly an intercept with a wide prior."""
    means = np.array(INITIAL_WEIGHTS[group])
    stds = np.append(RELATIVE_PRIOR_STD * np.abs(means[:-1]), 10)
    sample_weight = min(EFFECTIVE_SAMPLE_SIZE / len(labels), 1)
    design = np.column_stack([features, np.ones(len(features))])
    weights = fit_logistic(design, labels, means, stds, sample_weight)
    # The margins in ``sequence/`` presume the initial scale of the scores.
    return weights * np.std(features @ means[:-1]) / np.std(features @ weights[:-1])


def find_threshold(scores, max_fraction):
    """Return the lowest threshold that at most ``max_fraction`` of ``scores`` exceed."""
    return np.sort(scores)[-1 - int(max_fraction * len(scores))] + 1e-3


def stack_columns(rows_by_genre):
    rows = [row for rows in rows_by_genre for row in rows]
    return [np.array(column) for column in zip(*rows, strict=True)]


def fit_sequence_model(pairs, short_merges, long_merges, single_writers):
    contrasts, labels = stack_columns(pairs)
    weights = refit_initial_weights("short_pair", *stack_columns(short_merges))[:-1]
    negatives = ([row @ weights for row, label in rows if not label] for rows in short_merges)
    threshold = max(find_threshold(scores, MAX_SHORT_SPLITS_PER_GENRE) for scores in negatives)
    set_constants("short_pair", PAIR_WEIGHT_NAMES["short_pair"], [*weights, -threshold])

    scores = contrasts @ get_weights("short_pair", CONTRAST_FEATURES)
    intercept = MAX_RESEMBLANCE_LOG_ODDS + find_threshold(
        -scores[labels == 1], MAX_FALSE_RESEMBLANCES
    )
    set_constants("sample_pair", ["intercept"], [intercept])

    fit_long_pair_weights(long_merges, [row.split_features for row in single_writers if row.model])


def fit_long_pair_weights(long_merges, single_writers):
    """Fit the weights; then set the intercept on books, and the shortfall's weight on the rest."""
    singles = np.array(single_writers)
    # The merges' shortfall is set to 0, so that its weight comes only from the one-writer texts.
    merges = [(np.append(row[:-1], 0), label) for rows in long_merges for row, label in rows]
    columns = stack_columns([merges, [(row, False) for row in singles]])
    weights = refit_initial_weights("long_pair", *columns)
    scores, shortfalls = singles @ weights[:-1], singles[:, -1]
    is_book = shortfalls == 0
    weights[-1] = min(weights[-1], -find_threshold(scores[is_book], MAX_LONG_SPLITS))
    slopes = (scores[~is_book] + weights[-1]) / shortfalls[~is_book]
    weights[-2] = -max(find_threshold(slopes, MAX_LONG_SPLITS), 0)
    set_constants("long_pair", PAIR_WEIGHT_NAMES["long_pair"], weights)


def fit_span_weights(group, documents):
    """Fit a conditional logit that selects the span with the largest overlap in each document."""
    documents = [(features, overlaps) for features, overlaps in documents if overlaps.max() > 0.7]
    features = np.vstack([features for features, _ in documents])
    lengths = [len(overlaps) for _, overlaps in documents]
    offsets = np.cumsum([0, *lengths[:-1]])
    target = sum(features[overlaps.argmax()].astype(float) for features, overlaps in documents)

    def compute_loss(weights):
        scores = features @ weights
        normalizers = np.logaddexp.reduceat(scores, offsets)
        expected = np.exp(scores - np.repeat(normalizers, lengths)) @ features
        loss = normalizers.sum() - target @ weights + 2 * weights @ weights
        return loss, expected - target + 4 * weights

    names = SPAN_WEIGHT_NAMES[group]
    bounds = [(None if name in SHAPE_FEATURES else 0, None) for name in names]
    result = minimize(compute_loss, np.zeros(len(names)), jac=True, bounds=bounds)
    set_constants(group, names, result.x)


def fit_reference_threshold(documents):
    scores = [
        SpanScan(overlaps, overlaps, features, "reference_span").compute_scores()
        for features, overlaps in documents
        if not overlaps.any()
    ]
    unmatched = find_threshold([values.max() for values in scores], UNMATCHED_BY_REFERENCE)
    max_cleared = find_threshold([logsumexp(values) for values in scores], UNCLEARED_BY_REFERENCE)
    set_constants(
        "reference_thresholds", ["min_unmatched", "max_cleared"], [unmatched, max_cleared]
    )


def fit_mismatch_model(mismatches):
    scores, contrasts, labels = stack_columns(mismatches)
    features = np.array(list(map(samples.combine_mismatch_inputs, scores, contrasts, strict=True)))
    weights = fit_standardized_logistic(np.column_stack([features, np.ones(len(labels))]), labels)
    threshold = find_threshold(features[labels == 0] @ weights[:-1], MAX_FALSE_MISMATCHES)
    names = (*samples.MISMATCH_FEATURES, "threshold")
    set_constants("sample_mismatch", names, [*weights[:-1], threshold])


def fit_standardized_logistic(features, labels, sample_weight=1.0):
    """Return the weights. The last column of ``features`` is the intercept's."""
    stds = np.append(0.5 / features[:, :-1].std(axis=0), 10)
    return fit_logistic(features, labels, 0 * stds, stds, sample_weight)


def fit_block_model(pairs, single_writers):
    features, labels = stack_columns(pairs)
    weights = fit_standardized_logistic(features, labels, np.where(labels, 0.5, 1))
    set_constants("block_features", BLOCK_FEATURES, BLOCK_FEATURES.values())
    set_constants("block_pair", block_pairs.WEIGHT_NAMES, weights)
    set_constants("block_thresholds", BLOCK_THRESHOLDS, BLOCK_THRESHOLDS.values())
    scores = [cluster_blocks(row.model).log_odds for row in single_writers if row.model]
    set_constants("block_thresholds", ["split"], [find_threshold(scores, MAX_BLOCK_SPLITS)])


def score_split(row):
    group = "short_pair" if row.word_count < MIN_LONG_DOCUMENT_WORDS else "long_pair"
    return np.append(row.split_features, 1) @ get_weights(group, PAIR_WEIGHT_NAMES[group])


def fit_short_clearing(single_writers, mixtures):
    """Fit the multinomial model of ``alternatives``, and the thresholds on its probability."""
    rows = [(row, None) for row in single_writers if row.pairs] + mixtures
    labels = np.array([(None, *alternatives.ALTERNATIVES).index(name) for _, name in rows])
    features = np.array(
        [
            alternatives.build_alternative_features(r.word_count, score_split(r), r.scan, r.pairs)
            for r, _ in rows
        ]
    )
    means, stds = features[:, :-1].mean(axis=0), features[:, :-1].std(axis=0)
    model = LogisticRegression(class_weight="balanced").fit(
        (features[:, :-1] - means) / stds, labels
    )
    weights = np.column_stack([model.coef_ / stds, model.intercept_ - model.coef_ @ (means / stds)])
    for name, values in zip(alternatives.ALTERNATIVES, weights[1:] - weights[0], strict=True):
        set_constants(name, alternatives.ALTERNATIVE_FEATURES, values)
    scores = np.array([alternatives.score_alternatives(row)[0] for row in features])
    length_bins = np.array([get_length_bin(row.word_count) for row, _ in rows])
    for length_bin, fraction in UNCLEARED_SHORT_FRACTIONS.items():
        threshold = np.quantile(scores[(labels == 0) & (length_bins == length_bin)], fraction)
        set_constants(f"cleared_{length_bin}", ["min_log_probability"], [threshold])
    set_constants("cleared_article", ["min_weakest_split"], [MIN_WEAKEST_SPLIT])


def fit_long_clearing(single_writers):
    for length_bin in (name for name in LENGTH_BINS if name not in UNCLEARED_SHORT_FRACTIONS):
        rows = [row for row in single_writers if get_length_bin(row.word_count) == length_bin]
        statistics = {
            "max_sequence": [score_split(row) for row in rows],
            "max_blocks": [cluster_blocks(row.model).log_odds for row in rows],
            "max_spans": [row.scan.compute_document_score() for row in rows],
        }
        thresholds = [find_threshold(statistics[n], f) for n, f in UNCLEARED_LONG_FRACTIONS.items()]
        set_constants(f"cleared_{length_bin}", UNCLEARED_LONG_FRACTIONS, thresholds)


def fit_constants(data_directory, genres, memory):
    """Replace the loaded constants, except the error rates, with ones fitted on ``genres``."""
    for group in load_constants().keys() - {*INITIAL_WEIGHTS, *RATE_GROUPS}:
        del load_constants()[group]
    for group, names in {"feature_set_weights": PRIOR_FEATURE_SETS, **PAIR_WEIGHT_NAMES}.items():
        set_constants(group, names, INITIAL_WEIGHTS[group])

    def measure(function, *arguments, genres=genres):
        return [memory.cache(function)(data_directory, genre, *arguments) for genre in genres]

    def concatenate(rows_by_genre):
        return [row for rows in rows_by_genre for row in rows]

    long_genres = [genre for genre in genres if genre in measurements.LONG_GENRES]
    single_writers = concatenate(measure(measurements.measure_single_writers))
    mixtures = concatenate(measure(measurements.measure_mixtures))
    fit_sequence_model(
        measure(measurements.measure_passage_pairs),
        measure(measurements.measure_short_merges, genres=[*genres, "columns"]),
        measure(measurements.measure_long_merges, genres=long_genres)
        + measure(measurements.measure_sentence_merges, genres=["becker-posner", "nyt"]),
        single_writers,
    )
    fit_span_weights("span", concatenate(measure(measurements.measure_insertions, False)))
    with_samples = concatenate(measure(measurements.measure_insertions, True))
    # Samples that are nearly all quotation give no reference, and so fewer features.
    with_samples = [
        r for r in with_samples if r[0].shape[1] == len(SPAN_WEIGHT_NAMES["reference_span"])
    ]
    fit_span_weights("reference_span", with_samples)
    fit_reference_threshold(with_samples)
    fit_mismatch_model(measure(measurements.measure_sample_mismatches))
    fit_block_model(measure(measurements.measure_block_pairs, BLOCK_FEATURES), single_writers)
    fit_short_clearing(single_writers, mixtures)
    fit_long_clearing(single_writers)


def main():
    default_output = Path(quillprint.decomposition.__file__).with_name("constants.json")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--leave-out", choices=TRAINING_GENRES, help="keeps the current rates")
    parser.add_argument("--output", type=Path, default=default_output)
    parser.add_argument("--cache", help="a directory for features; empty it if the code changes")
    arguments = parser.parse_args()
    if arguments.leave_out and arguments.output == default_output:
        parser.error("--leave-out needs --output, so that the shipped constants stay complete.")
    genres = [genre for genre in TRAINING_GENRES if genre != arguments.leave_out]
    memory = Memory(arguments.cache, verbose=0)
    fit_constants(arguments.data_directory, genres, memory)
    if not arguments.leave_out:
        for group, rates in measure_error_rates(arguments.data_directory, memory).items():
            set_constants(group, rates, rates.values())
    arguments.output.write_text(json.dumps(load_constants(), indent=2) + "\n", "utf-8")
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
