"""Run the protocols' cases, and record what the constants are fitted on.

A *table* is a dict of columns of equal length. A case's genre is left out of the background.
"""

from contextlib import ExitStack, contextmanager
from dataclasses import fields, replace
from unittest.mock import patch

import numpy as np
from background_genres import build_embedding_model
from verdict_corpora import GENRES, load_genre, slice_words
from verdict_protocols import draw_attribution_cases, draw_verification_cases

from quillprint import train_attributor, verify
from quillprint.attribution.outsider_test import RankingSignals
from quillprint.scoring.calibration.constants import PopulationConstants, load_constants
from quillprint.scoring.pairs.same_writer import compute_pair_features, compute_similarities
from quillprint.text.tokens import tokenize
from quillprint.verification.suitability import measure_distance_ratio, measure_typicality

PROFILE_FEATURES = (
    "same_writer_ratio",
    "mean_cohort_position",
    "nearest_cohort_position",
    "nearest_other_position",
)

_PAIR_WRITER_COUNT, _COHORT_SIZE, _PAIR_WORDS = 24, 12, (100, 250, 500, 2000)
_EMBEDDING_MODEL_USERS = ("features.background", "verification.suitability")
_CONSTANTS_USERS = (
    "attribution.other_profiles",
    "attribution.outsider_test",
    "verification.likelihood_ratios",
    "verification.suitability",
)


@contextmanager
def using_left_out_genre(data_directory, genre, constants):
    """Make the library use ``constants``, and an embedding model that has not seen ``genre``."""
    model = build_embedding_model(data_directory, genre)
    with ExitStack() as stack:
        for module in _EMBEDDING_MODEL_USERS:
            stack.enter_context(patch(f"quillprint.{module}.load_embedding_model", lambda: model))
        for module in _CONSTANTS_USERS:
            stack.enter_context(patch(f"quillprint.{module}.load_constants", lambda: constants))
        yield


def concatenate_tables(tables):
    """A scalar stands for a column that is constant within its table."""
    tables = list(tables)
    sizes = [len(table["is_true"]) for table in tables]
    return {
        name: np.concatenate(
            [
                table[name] if np.ndim(table[name]) else np.full(size, table[name])
                for table, size in zip(tables, sizes, strict=True)
            ]
        )
        for name in tables[0]
    }


def select_rows(table, rows):
    return {name: column[rows] for name, column in table.items()}


def get_signals(table):
    return RankingSignals(*(table[field.name] for field in fields(RankingSignals)))


def measure_attribution(data_directory, genre, seed):
    """Yield each case's signals and profile features. The last is NaN if no others apply."""
    with using_left_out_genre(data_directory, genre, load_constants()):
        for case in draw_attribution_cases(data_directory, genre, seed):
            model = train_attributor(case.known, others=case.others or None, jobs=1)
            tokens = tokenize([query.text for query in case.queries])
            _, order, signals = model.rank_authors(tokens, model.profile.count_features(tokens))
            profiles, leaders = model.candidate_profiles, order[:, 0]
            features = profiles.compute_features(tokens, leaders)
            if profiles.has_suitable_others is not None:
                features[PROFILE_FEATURES[-1]][~profiles.has_suitable_others[leaders]] = np.nan
            authors = np.array([query.author for query in case.queries])
            yield {
                **vars(signals),
                **{name: features.get(name, np.nan) for name in PROFILE_FEATURES},
                "genre": genre,
                "condition": np.array(case.conditions),
                "is_true": np.isin(authors, model.authors),
                "is_leader": authors == np.array(model.authors)[leaders],
            }


def measure_verification(data_directory, genre, seed):
    """Yield each case's ratios before any test of the population, and that test's inputs."""
    measured = {}

    def record_population(population, questioned):
        measured["distance_ratio"] = measure_distance_ratio(population)
        measured["typicality"], measured["similarity"] = measure_typicality(population, questioned)
        return np.ones(len(questioned.texts))

    with (
        using_left_out_genre(data_directory, genre, _get_neutral_constants()),
        patch("quillprint.verification.verify.measure_suitability", record_population),
    ):
        for case in draw_verification_cases(data_directory, genre, seed):
            result = verify(case.known, case.queries, others=case.others, jobs=1)
            yield {
                **measured,
                "genre": genre,
                "is_suitable": genre == case.others_genre,
                "is_true": np.array([item.author == case.known[0].author for item in case.queries]),
                "log10_ratio": np.array([row.log10_lr for row in result.results]),
                "bound": np.array([result.trials[row.trial or 0].bound for row in result.results]),
            }


def measure_pairs(data_directory, genre, seed):
    """Yield tables of all pairs of one known text and one query, at each length of both."""
    writers, model = load_genre(data_directory, genre), build_embedding_model(data_directory, genre)
    rng = np.random.default_rng([seed, GENRES.index(genre), 2])
    shuffled = [writers[index] for index in rng.permutation(len(writers))]
    selected = [writer for writer in shuffled if writer.training][:_PAIR_WRITER_COUNT]
    remaining = [writer for writer in shuffled if writer not in selected][:_COHORT_SIZE]

    def embed_prefixes(documents, word_count):
        tokens = tokenize([slice_words(document.text, 0, word_count) for document in documents])
        return model.embed_texts(tokens), tokens.count_words()

    for word_count in _PAIR_WORDS:
        cohort, _ = embed_prefixes([writer.queries[0] for writer in remaining], word_count)
        for index in (0, -1):
            left, left_counts = embed_prefixes([w.training[index] for w in selected], word_count)
            right, right_counts = embed_prefixes([w.queries[index] for w in selected], word_count)
            table = {"genre": genre, "is_true": np.eye(len(selected), dtype=bool).ravel()}
            for name, texts in (("background", None), ("cohort", cohort)):
                products, baselines = compute_similarities(left, right, texts)
                features = compute_pair_features(
                    products, left_counts[:, None], right_counts, baselines
                )
                table |= {f"{name}/{key}": values.ravel() for key, values in features.items()}
            yield table


def _get_neutral_constants():
    """Return constants under which all others are suitable, and no ratio is recalibrated."""
    return replace(load_constants(), population=PopulationConstants(-np.inf, 1, np.inf, 1, 0))
