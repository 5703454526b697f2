"""Denil's experiment: how often is generated text attributed to the author that it imitates?

Each generator trains on half of its author's works. In the paper's protocol, those same works are
the evaluators' references. In the held-out protocol the references are the other works, so a
generator gains nothing by repeating names and phrases. Both evaluate the same generated texts.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, compress

import numpy as np

from quillprint.attribution.analyses import ANALYSES, PAPER_ANALYSES, RANDOM, check_analyses
from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.features.counting import Counts
from quillprint.features.sets import (
    FEATURE_SETS,
    PAPER_SETS,
    FeatureExtractor,
    Sample,
    get_feature_set,
)
from quillprint.imitation.settings import GRAFT, MARKOV
from quillprint.runtime.arrays import Floats
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice
from quillprint.runtime.parallel import get_job_count, parallel_map
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Result, Signature
from quillprint.studies.imitation.evaluators import Evaluator, fit_evaluator
from quillprint.studies.imitation.options import ImitationStudyOptions
from quillprint.studies.imitation.texts import (
    BASELINE,
    PAPER_MODELS,
    AuthorTexts,
    StudyPlan,
    generate_author_texts,
)
from quillprint.studies.imitation.works import WorkSplit, split_works
from quillprint.text.languages import guess_language
from quillprint.text.syntax.pipelines import fetch_pipeline, has_parser

PROTOCOLS = PAPER, HELD_OUT = "paper", "held-out"


@dataclass(frozen=True)
class AccuracyCell:
    """The accuracy of one feature set and analysis: the fraction of authors attributed correctly.

    ``source`` is a model, or ``baseline`` for the authors' own text. ``mean`` and ``sd`` are the
    mean and the sample standard deviation of ``runs``.
    """

    protocol: str
    source: str
    features: str
    analysis: str
    mean: float
    sd: float
    runs: tuple[float, ...]


@dataclass(frozen=True)
class SourceSummary:
    """A source's mean accuracy under each protocol, without the random analysis.

    ``length_gap`` is the mean KS statistic between its sentence lengths and the author's.
    """

    source: str
    paper: float
    held_out: float
    length_gap: float


@dataclass(frozen=True, kw_only=True)
class ImitationStudy(Result):
    """The results. ``scored``: the authors with a held-out work; ``learned``: training ids."""

    main_table = "cells"

    authors: tuple[str, ...]
    scored: tuple[str, ...]
    learned: tuple[str, ...]
    overall: tuple[SourceSummary, ...]
    cells: tuple[AccuracyCell, ...]


@job_function(ImitationStudyOptions)
def study_imitation(options: ImitationStudyOptions) -> ImitationStudy:
    """Test whether attribution credits each model's text to the author that it imitates."""
    feature_names = _select_variants(options.features or PAPER_SETS, FEATURE_SETS, options.jgaap)
    analyses = _select_variants(options.analyses or PAPER_ANALYSES, ANALYSES, options.jgaap)
    check_analyses(analyses)
    for name in feature_names:
        get_feature_set(name)
    corpus = read_labelled_corpus(options.source, options.metadata)
    works = split_works(corpus, np.random.default_rng(options.seed))
    language = options.language or guess_language(works.texts) or "en"
    notices = [*corpus.notices, *works.notices]
    models = tuple(options.models or (*PAPER_MODELS, GRAFT))
    if not options.models and not has_parser(language):
        models = (MARKOV,)
        message = f"There is no parser for {language!r}, so only Markov is studied."
        notices.append(Notice("no_parser", message))
    plan = StudyPlan(
        models, feature_names, analyses, options.sentences, options.runs, language, options.seed
    )
    if models != (MARKOV,):
        fetch_pipeline(language)  # once, and not in each process
    accuracies, length_gaps = _compute_accuracies(plan, works, notices)
    training_works = compress(works.works, works.is_training)
    return ImitationStudy(
        authors=works.author_names,
        scored=tuple(compress(works.author_names, works.has_multiple_works)),
        learned=tuple(document.id for work in training_works for document in work),
        overall=_summarize_sources(plan, accuracies, length_gaps),
        cells=_build_cells(plan, accuracies),
        notices=tuple(dict.fromkeys(notices)),
        signature=Signature(
            job="study imitation",
            settings={name: value for name, value in vars(plan).items() if name != "seed"},
            seed=options.seed,
            inputs={"corpus": corpus.compute_fingerprint()},
        ),
    )


def _select_variants(
    names: Sequence[str], registry: Container[str], jgaap: bool
) -> tuple[str, ...]:
    variants = (
        f"jgaap-{name}" if jgaap and f"jgaap-{name}" in registry else name for name in names
    )
    return tuple(dict.fromkeys(variants))


# Accuracies of shape (n_features, n_analyses, n_runs), by protocol and source.
type _Accuracies = dict[tuple[str, str], Floats]


def _compute_accuracies(
    plan: StudyPlan, works: WorkSplit, notices: list[Notice]
) -> tuple[_Accuracies, dict[str, float]]:
    sources = (BASELINE, *plan.models)
    shape = len(plan.features), len(plan.analyses), plan.runs
    accuracies: _Accuracies = {
        (protocol, name): np.zeros(shape) for protocol in PROTOCOLS for name in sources
    }
    evaluators: dict[str, list[Evaluator]] = {protocol: [] for protocol in PROTOCOLS}
    sample = Sample(works.texts, plan.language)
    feature_names = track_progress(plan.features, "Evaluating the baseline", len(plan.features))
    for row, name in enumerate(feature_names):
        extractor = get_feature_set(name)
        feature_counts = extractor.count_all(sample)
        accuracies[PAPER, BASELINE][row] = _score_paper_baseline(
            plan, works, extractor, feature_counts
        )
        for protocol, is_reference in ((PAPER, works.is_training), (HELD_OUT, works.is_held_out)):
            evaluator = fit_evaluator(extractor, feature_counts, works.author_indices, is_reference)
            evaluators[protocol].append(evaluator)
    del sample, feature_counts

    length_gaps = dict.fromkeys(sources, 0.0)
    author_count = len(works.author_names)
    is_scored = {PAPER: np.ones(author_count, dtype=bool), HELD_OUT: works.has_multiple_works}
    generated = track_progress(_generate_in_batches(plan, works), "Imitating", author_count)
    for author, author_texts in enumerate(generated):
        notices += author_texts.notices
        for name, texts in author_texts.texts.items():
            length_gaps[name] += author_texts.length_gaps[name] / author_count
            protocols = [
                protocol
                for protocol in PROTOCOLS
                if is_scored[protocol][author] and (protocol, name) != (PAPER, BASELINE)
            ]
            scores = _evaluate_texts(plan, texts, author, [evaluators[key] for key in protocols])
            for protocol, accuracy in zip(protocols, scores, strict=True):
                accuracies[protocol, name] += accuracy / is_scored[protocol].sum()
    return accuracies, length_gaps


def _generate_in_batches(plan: StudyPlan, works: WorkSplit) -> Iterator[AuthorTexts]:
    """Generate a few authors' texts at a time, to bound memory: evaluation is the slower step."""
    tasks = enumerate(map(works.get_training_corpus, range(len(works.author_names))))
    for batch in batched(tasks, 2 * get_job_count(), strict=False):
        yield from parallel_map(partial(generate_author_texts, plan), batch, processes=True)


def _score_paper_baseline(
    plan: StudyPlan, works: WorkSplit, extractor: FeatureExtractor, feature_counts: Counts
) -> Floats:
    """Return accuracies (n_analyses, n_runs); each run holds out one whole work per author."""
    accuracies = np.empty((len(plan.analyses), plan.runs))
    for run in range(plan.runs):
        test_indices = works.sample_work_per_author(np.random.default_rng([plan.seed, 1, run]))
        is_reference = ~np.isin(np.arange(len(works.works)), test_indices)
        evaluator = fit_evaluator(extractor, feature_counts, works.author_indices, is_reference)
        questioned = replace(feature_counts, matrix=feature_counts.matrix[test_indices])
        true_authors = works.author_indices[test_indices]
        scores = evaluator.score_texts(questioned, true_authors, plan.analyses, plan.seed + run)
        accuracies[:, run] = scores.mean(axis=1)
    return accuracies


def _evaluate_texts(
    plan: StudyPlan, texts: list[str], author: int, evaluator_sets: list[list[Evaluator]]
) -> Floats:
    """Return accuracies of shape (n_evaluator_sets, n_features, n_analyses, n_texts)."""
    accuracies = np.empty((len(evaluator_sets), len(plan.features), len(plan.analyses), len(texts)))
    sample, true_authors = Sample(texts, plan.language, cache=False), np.full(len(texts), author)
    for row, name in enumerate(plan.features if evaluator_sets else ()):
        feature_counts = get_feature_set(name).count_all(sample)
        for index, evaluator_set in enumerate(evaluator_sets):
            accuracies[index, row] = evaluator_set[row].score_texts(
                feature_counts, true_authors, plan.analyses, plan.seed
            )
    return accuracies


def _build_cells(plan: StudyPlan, accuracies: _Accuracies) -> tuple[AccuracyCell, ...]:
    return tuple(
        AccuracyCell(
            *key, features, analysis, float(runs.mean()), _compute_std(runs), tuple(runs.tolist())
        )
        for key, grid in accuracies.items()
        for features, row in zip(plan.features, grid.round(12), strict=True)
        for analysis, runs in zip(plan.analyses, row, strict=True)
    )


def _compute_std(runs: Floats) -> float:
    return round(float(runs.std(ddof=1)), 12) if len(runs) > 1 else 0.0


def _summarize_sources(
    plan: StudyPlan, accuracies: _Accuracies, length_gaps: dict[str, float]
) -> tuple[SourceSummary, ...]:
    analysis_indices = [index for index, name in enumerate(plan.analyses) if name != RANDOM] or [0]
    means = {key: float(grid[:, analysis_indices].mean()) for key, grid in accuracies.items()}
    return tuple(
        SourceSummary(name, means[PAPER, name], means[HELD_OUT, name], gap)
        for name, gap in length_gaps.items()
    )
