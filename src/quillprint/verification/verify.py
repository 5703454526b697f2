"""The ``verify`` job: a likelihood ratio for whether one author wrote a text."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quillprint.attribution.other_languages import create_language_notices
from quillprint.corpus.documents import Corpus
from quillprint.corpus.sources import read_corpus
from quillprint.features.function_words import find_function_words
from quillprint.features.sets import Sample
from quillprint.runtime.arrays import Ints, compute_offsets
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Signature
from quillprint.scoring.pairs.scorer import PairData, build_membership
from quillprint.scoring.registry import SCORERS
from quillprint.text.languages import count_sample_words, differs_in_language
from quillprint.text.tokens import Tokens, tokenize
from quillprint.verification.calibration_pairs import MAX_QUESTIONED_WORDS, build_calibration_pairs
from quillprint.verification.likelihood_ratios import MIN_RELIABLE_WRITERS, calibrate_and_score
from quillprint.verification.options import VerifyOptions
from quillprint.verification.population import (
    KNOWN_WRITER,
    Population,
    build_population,
    check_directory_names,
    split_by_author,
)
from quillprint.verification.questioned import split_questioned_texts
from quillprint.verification.results import (
    MIN_KNOWN_WORDS,
    MIN_QUESTIONED_WORDS,
    OTHER_LANGUAGE_EXPLANATION,
    CalibrationSummary,
    Comparison,
    Verification,
    create_too_short_comparison,
    summarize_calibration,
)
from quillprint.verification.suitability import measure_suitability


@job_function(VerifyOptions)
def verify(options: VerifyOptions) -> Verification:
    """Weigh "the known writer wrote it" against "someone like the other writers did"."""
    known = read_corpus(options.known, metadata=options.metadata)
    questioned = read_corpus(options.questioned, keep_empty=True)
    corpora = {"known": known, "questioned": questioned}
    known_documents, other_documents = split_by_author(known, options.author)
    if options.others is not None:
        corpora["others"] = read_corpus(options.others)
        other_documents = list(corpora["others"].documents)
        check_directory_names(options.known, options.others, other_documents)
    tokens = tokenize(questioned.texts)
    population = build_population(
        known_documents,
        other_documents,
        tokens,
        [document.id for document in questioned.documents],
        options.seed,
    )
    comparisons, calibrations = _compare_texts(population, questioned, tokens, options)
    authors = {document.author for document in known_documents}
    has_author = len(authors) == 1 and (options.author or len(known_documents) > 1)
    other_writer_count = int(population.writers.max())
    return Verification(
        results=comparisons,
        trials=calibrations,
        author=authors.pop() if has_author else None,
        known_words=population.known_word_count,
        other_writers=other_writer_count,
        other_works=int(np.count_nonzero(population.writers)),
        signature=Signature(
            job="verify",
            settings={name: getattr(options, name) for name in ("method", "author", "language")},
            seed=options.seed,
            inputs={role: corpus.compute_fingerprint() for role, corpus in corpora.items()},
        ),
        notices=(
            *(notice for corpus in corpora.values() for notice in corpus.notices),
            *population.notices,
            *create_language_notices(
                item.id for item in comparisons if item.explanation == OTHER_LANGUAGE_EXPLANATION
            ),
            *_create_notices(calibrations, other_writer_count),
        ),
    )


def _compare_texts(
    population: Population, questioned: Corpus, tokens: Tokens, options: VerifyOptions
) -> tuple[tuple[Comparison, ...], tuple[CalibrationSummary, ...]]:
    """Compare each questioned text with the known writer. Each length bin has one calibration."""
    word_counts = tokens.count_words()
    known_works = np.flatnonzero(population.writers == KNOWN_WRITER).tolist()
    known_counts = count_sample_words([population.tokens.texts[index] for index in known_works])
    length_bins = _bin_lengths(word_counts) * (population.known_word_count >= MIN_KNOWN_WORDS)
    comparisons = []
    for index, document in enumerate(questioned.documents):
        comparison = create_too_short_comparison(
            document, int(word_counts[index]), population.known_word_count
        )
        if length_bins[index] and differs_in_language(document.text, known_counts):
            length_bins[index] = 0
            comparison = replace(
                comparison, verdict="uncertain", explanation=OTHER_LANGUAGE_EXPLANATION
            )
        comparisons.append(replace(comparison, repeats=population.repeats[index]))
    function_words = find_function_words(population.tokens, population.writers)
    create_scorer = SCORERS[options.method].load_function("pair_scorer")
    calibrations: list[CalibrationSummary] = []
    lengths = np.unique(length_bins[length_bins > 0]).tolist()
    suitability = measure_suitability(population, tokens) if lengths else np.ones(len(word_counts))
    for length in track_progress(lengths, "Comparing", len(lengths)):
        pairs = build_calibration_pairs(population, length)
        text_indices = np.flatnonzero(length_bins == length)
        chunks, texts = split_questioned_texts(tokens.select_texts(text_indices), pairs)
        chunk_sets = [chunk_set.chunks for chunk_set in pairs.chunk_sets]
        training_set_count, training_chunk_count = len(chunk_sets), len(pairs.works)
        chunk_sets += [training_chunk_count + row for text in texts for row in text.chunk_sets]
        data = PairData(
            Sample.from_tokens(pairs.chunks, options.language, function_words=function_words),
            Sample.from_tokens(chunks, options.language, function_words=function_words),
            pairs.works,
            build_membership(chunk_sets, training_chunk_count + len(chunks.texts)),
            options.seed,
        )
        questioned_sets = np.arange(training_set_count, len(chunk_sets))
        calibrator, scores = calibrate_and_score(pairs, create_scorer(data), questioned_sets)
        by_text = np.split(scores, compute_offsets([len(text.chunk_sets) for text in texts])[1:-1])
        for index, text, text_scores in zip(text_indices.tolist(), texts, by_text, strict=True):
            comparison = replace(comparisons[index], trial=len(calibrations))
            comparisons[index] = text.apply_scores(
                comparison, text_scores, calibrator, float(suitability[index])
            )
        calibrations.append(summarize_calibration(pairs, calibrator))
    return tuple(comparisons), tuple(calibrations)


def _bin_lengths(word_counts: Ints) -> Ints:
    """Round ``word_counts`` down to half-octaves of the minimum, or to 0 if they are below it."""
    half_octaves = np.floor(2 * np.log2(np.maximum(word_counts, 1) / MIN_QUESTIONED_WORDS))
    lengths = np.minimum(MIN_QUESTIONED_WORDS * 2 ** (half_octaves / 2), MAX_QUESTIONED_WORDS)
    return np.where(word_counts < MIN_QUESTIONED_WORDS, 0, lengths.astype(int))


def _create_notices(
    calibrations: tuple[CalibrationSummary, ...], other_writer_count: int
) -> Iterator[Notice]:
    if other_writer_count < MIN_RELIABLE_WRITERS:
        yield Notice(
            "few_other_writers",
            f"There are only {other_writer_count} other writers, so the likelihood ratios are "
            "imprecise and were moved toward 1, and most verdicts are uncertain. Give "
            f"{MIN_RELIABLE_WRITERS} or more. If one of these writers must have written the text, "
            "use `attribute` instead.",
        )
    if any(calibration.same_works for calibration in calibrations):
        yield Notice(
            "calibrated_within_works",
            "Too few writers have two or more works, so the method was tested on parts of single "
            "works and the likelihood ratios are imprecise. Give two or more texts by each other "
            "writer, labelled by author.",
        )
