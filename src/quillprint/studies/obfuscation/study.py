"""Oele's experiment (2018): select the best adversary, then score each rewrite against it."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Corpus
from quillprint.corpus.options import Source
from quillprint.corpus.sources import read_corpus
from quillprint.features.sets import Sample
from quillprint.features.stylometric import compute_stylometric_features
from quillprint.models.vector_tables import VECTOR_RELEASES
from quillprint.obfuscation.thesis.revisions import REVISION_MODELS, WORD_EDITS, Reviser
from quillprint.obfuscation.thesis.vectors import load_vectors
from quillprint.runtime.errors import InputError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Result, Signature
from quillprint.studies.folds import compute_macro_f1
from quillprint.studies.obfuscation.features import FeatureSummary, summarize_features
from quillprint.studies.obfuscation.grid import (
    NAIVE_BAYES,
    AdversaryCell,
    AdversaryConfig,
    AdversaryTrainer,
    ClassifierCell,
    Terms,
    build_trainer,
)
from quillprint.studies.obfuscation.models import load_study_models
from quillprint.studies.obfuscation.options import NamedSources, ObfuscationStudyOptions
from quillprint.studies.obfuscation.rows import RewrittenRows, Split, match_rewrite, split_rows
from quillprint.studies.obfuscation.scores import RewriteEvaluator, RewriteScore, SanityCheck
from quillprint.text.languages import guess_language

_MIN_F1_ABOVE_CHANCE = 0.1


@dataclass(frozen=True)
class HeldOutRow:
    """A test row, which the user can rewrite with another tool."""

    id: str
    author: str
    text: str


@dataclass(frozen=True, kw_only=True)
class ObfuscationStudy(Result):
    """``classifiers`` is the thesis's Table 3, ``vectorizers`` its Table 4, ``scores`` its Table 5.

    ``f1`` is the macro F1 of the selected ``adversary`` on the original test rows.
    """

    main_table = "scores"

    authors: tuple[str, ...]
    training_rows: tuple[int, ...]
    features: tuple[FeatureSummary, ...]
    classifiers: tuple[ClassifierCell, ...]
    vectorizers: tuple[AdversaryCell, ...]
    adversary: AdversaryConfig
    f1: float
    scores: tuple[RewriteScore, ...]
    probes: tuple[SanityCheck, ...]
    test: tuple[HeldOutRow, ...]


@job_function(ObfuscationStudyOptions)
def study_obfuscation(options: ObfuscationStudyOptions) -> ObfuscationStudy:
    """Repeat Oele's thesis: how far does each rewrite hide the author, and at what cost?"""
    seed, vectors = options.seed, options.vectors
    corpora = {"corpus": _read_english_corpus(options.corpus, options.metadata)}
    if options.test is not None:
        corpora["test"] = _read_english_corpus(options.test, options.metadata)
    split = split_rows(corpora["corpus"], corpora.get("test"), options.unit, options.max_rows, seed)
    external_rewrites, notices = [], list(split.notices)
    for name, corpus in _read_rewrites(options.rewrites).items():
        corpora[f"rewrite {name}"] = corpus
        rewrite, match_notices = match_rewrite(name, corpus, split)
        external_rewrites.append(rewrite)
        notices += match_notices

    model_names = list(REVISION_MODELS if options.models is None else options.models)
    uses_vectors = any(kind in WORD_EDITS for name in model_names for kind in REVISION_MODELS[name])
    word_vectors = load_vectors(vectors) if uses_vectors else vectors
    reviser = Reviser(split.test.texts, word_vectors, cache=True)
    models = load_study_models(options)
    sample_order = np.random.default_rng(seed).permutation(len(split.test))
    all_rows = np.arange(len(split.test))
    sampled_rows = np.flatnonzero(sample_order < options.sample)
    sampled_texts = split.test[sampled_rows].texts
    round_trips = [
        RewrittenRows(trip.name, "round_trip", sampled_rows, trip.rewrite_texts(sampled_texts))
        for trip in models.round_trips
    ]

    features, trainers = _rank_features(
        split, ("words", "lemmas") if options.grid else ("words",), seed
    )
    classifiers, vectorizers, config = (
        _search_grid(trainers, options.lsa) if options.grid else ((), (), AdversaryConfig())
    )
    adversary = trainers[config.terms].fit_adversary(config)
    predictions = adversary(split.test.texts)
    f1 = compute_macro_f1(split.test.authors, predictions)
    evaluator = RewriteEvaluator(
        split.test,
        adversary,
        predictions,
        sample_order,
        models.embedder,
        models.fidelity_models,
        options.sample,
        options.judged,
        seed,
    )
    revisions = (
        RewrittenRows(name, "revision", all_rows, reviser.rewrites(name)) for name in model_names
    )
    rewrites = chain(revisions, round_trips, external_rewrites)
    rewrite_count = len(model_names) + len(round_trips) + len(external_rewrites)
    scores = evaluator.score_rewrites(track_progress(rewrites, "Scoring", rewrite_count))

    inputs = {role: corpus.compute_fingerprint() for role, corpus in corpora.items()}
    if uses_vectors and vectors not in VECTOR_RELEASES:
        inputs["vectors"] = _hash_file(Path(vectors))
    settings = {
        "unit": split.unit,
        "max_rows": options.max_rows,
        "grid": options.grid,
        "lsa": list(options.lsa),
        "models": model_names,
        "vectors": os.fspath(vectors) if uses_vectors else None,
        "round_trips": [
            f"{trip.language}={trip.forward_model},{trip.backward_model}"
            for trip in models.round_trips
        ],
        "embedder": models.embedder.name if models.embedder else None,
        "neural": options.neural,
        "sample": options.sample,
        "judged": options.judged,
    }
    test_authors = [split.names[label] for label in split.test.authors]
    return ObfuscationStudy(
        authors=split.names,
        training_rows=tuple(np.bincount(split.train.authors).tolist()),
        features=features,
        classifiers=classifiers,
        vectorizers=vectorizers,
        adversary=config,
        f1=f1,
        scores=scores,
        probes=evaluator.run_sanity_checks(),
        test=tuple(map(HeldOutRow, split.test.ids, test_authors, split.test.texts, strict=True)),
        signature=Signature(job="study obfuscation", settings=settings, seed=seed, inputs=inputs),
        notices=(
            *(notice for corpus in corpora.values() for notice in corpus.notices),
            *notices,
            *models.notices,
            *_check_adversary(classifiers, vectorizers, f1, len(split.names)),
        ),
    )


def _read_english_corpus(source: Source, metadata: Source | None) -> Corpus:
    corpus = read_labelled_corpus(source, metadata)
    if (language := guess_language(corpus.texts)) not in ("en", None):
        raise InputError(
            f"{corpus.name} seems to be in the language {language!r}. The study's stop words, "
            "vectors and round trips are English. Give it English texts."
        )
    return corpus


def _read_rewrites(rewrites: NamedSources) -> dict[str, Corpus]:
    """Read each source. Paths are named by their stems, if those are distinct."""
    if not isinstance(rewrites, Mapping):
        paths = [rewrites] if isinstance(rewrites, str | os.PathLike) else rewrites
        stems = [Path(path).stem for path in paths]
        names = stems if len(set(stems)) == len(stems) else [str(path) for path in paths]
        rewrites = {name: Path(path) for name, path in zip(names, paths, strict=True)}
    return {name: read_corpus(source, keep_empty=True) for name, source in rewrites.items()}


def _rank_features(
    split: Split, term_kinds: Sequence[Terms], seed: int
) -> tuple[tuple[FeatureSummary, ...], dict[Terms, AdversaryTrainer]]:
    """Return the features by descending importance, and trainers that use that order."""
    sample = Sample(split.train.texts)
    values = compute_stylometric_features(sample)
    features = summarize_features(values, split.train.authors, seed)
    ranking = np.argsort([-feature.importance for feature in features], kind="stable")
    trainers = {
        terms: build_trainer(split, sample, values, ranking, seed, terms) for terms in term_kinds
    }
    return tuple(features[index] for index in ranking), trainers


def _search_grid(
    trainers: Mapping[Terms, AdversaryTrainer], lsa_sizes: Sequence[int]
) -> tuple[tuple[ClassifierCell, ...], tuple[AdversaryCell, ...], AdversaryConfig]:
    classifiers = trainers["words"].search_classifiers(lsa_sizes)
    bayes_cells = [cell for cell in classifiers if cell.model == NAIVE_BAYES and cell.lsa is None]
    alpha = max(bayes_cells, key=lambda cell: cell.cv_f1).value
    vectorizers = tuple(
        cell for trainer in trainers.values() for cell in trainer.search_vectorizers(alpha)
    )
    return classifiers, vectorizers, max(vectorizers, key=lambda cell: cell.cv_f1).recipe


def _hash_file(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {"name": str(path), "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def _check_adversary(
    classifiers: Sequence[ClassifierCell],
    vectorizers: Sequence[AdversaryCell],
    f1: float,
    author_count: int,
) -> Iterator[Notice]:
    best = max(classifiers, key=lambda cell: cell.cv_f1, default=None)
    if best and best.cv_f1 > max(cell.cv_f1 for cell in vectorizers):
        yield Notice(
            "better_classifier",
            f"Here {best.model}{' with LSA' if best.lsa else ''} did best in cross-validation. "
            "The rewrites are still scored by naive Bayes without LSA, as in the thesis.",
        )
    if f1 <= 1 / author_count + _MIN_F1_ABOVE_CHANCE:
        yield Notice(
            "adversary_near_chance",
            f"The adversary is little better than chance ({1 / author_count:.2f}), so the drops "
            "say little. Give it more rows.",
        )
