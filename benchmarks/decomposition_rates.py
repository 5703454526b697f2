"""The error rates that results show, from ``decompose`` on documents that no fit has used."""

import decomposition_corpora as corpora
from decomposition_measurements import LONG_GENRES, create_rng

from quillprint import decompose
from quillprint.decomposition.constants import LENGTH_BINS, load_constants

RATE_GROUPS = ("false_split_rate", "miss_rate")
CONDITIONS = (*LENGTH_BINS, "with_reference")


def generate_cases(data_directory, condition, writer_count):
    """Yield ``(case, samples)``. In a long document, the second writer has half of the text."""
    rng = create_rng("rates", condition, writer_count)
    if condition == "book":
        british = corpora.load_british(data_directory, 900_000)
        for writers in (british, corpora.load_genre(data_directory, "addresses")):
            long_writers = [w for w in writers if sum(map(corpora.count_words, w)) > 60_000]
            for _ in range(8 // writer_count):
                words = corpora.sample_length(55_000, 120_000, rng) // writer_count
                yield corpora.build_block_case(long_writers, writer_count, rng, words), None
        return
    for genre in LONG_GENRES if condition == "report" else corpora.TRAINING_GENRES:
        writers = corpora.load_genre(data_directory, genre)
        for _ in range({"report": 10 // writer_count, "article": 12}.get(condition, 30)):
            if condition == "report":
                words = corpora.sample_length(9000, 30_000, rng) // writer_count
                yield corpora.build_block_case(writers, writer_count, rng, words), None
            else:
                yield corpora.build_short_case(
                    writers,
                    (3600, 6500) if condition == "article" else (700, 2800),
                    rng,
                    inserted=writer_count == 2,
                    with_samples=condition == "with_reference",
                )


def collect_verdicts(data_directory, condition, writer_count, constants):
    """Return the verdicts under the loaded ``constants``, which are an argument for the cache."""
    return [
        decompose(case.text, known={"writer": [samples]} if samples else None, jobs=1).verdict
        for case, samples in generate_cases(data_directory, condition, writer_count)
    ]


def measure_error_rates(data_directory, memory):
    """Return the rates by group and condition, with Laplace smoothing so that none is 0."""
    constants = {k: v for k, v in load_constants().items() if k not in RATE_GROUPS}
    rates = {group: {} for group in RATE_GROUPS}
    for condition in CONDITIONS:
        for group, writer_count, error in zip(
            RATE_GROUPS, (1, 2), ("several_hands", "one_hand"), strict=True
        ):
            collect = memory.cache(collect_verdicts)
            verdicts = collect(data_directory, condition, writer_count, constants)
            rates[group][condition] = (verdicts.count(error) + 1) / (len(verdicts) + 2)
            counts = {verdict: verdicts.count(verdict) for verdict in sorted(set(verdicts))}
            print(f"{condition}, {writer_count} writers: {counts}", flush=True)
    return rates
