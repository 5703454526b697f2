"""The texts that the imitation study evaluates: each model's output, and real sentences."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from quillprint.attribution.analyses import analyse
from quillprint.corpus.documents import Corpus
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.imitation.imitator import Imitator
from quillprint.imitation.settings import (
    COMBINED,
    CONTENT,
    MARKOV,
    PARSED_MODELS,
    STRUCTURE,
    ModelName,
)
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.runtime.parallel import using_jobs
from quillprint.runtime.progress import using_listener
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

BASELINE = "baseline"
PAPER_MODELS = (CONTENT, STRUCTURE, COMBINED)


@dataclass(frozen=True)
class StudyPlan:
    """The settings of a study, with every default resolved."""

    models: tuple[str, ...]
    features: tuple[str, ...]
    analyses: tuple[str, ...]
    sentences: int
    runs: int
    language: str
    seed: int


@dataclass(frozen=True)
class AuthorTexts:
    """One author's texts by source (one for each run), and each source's length gap."""

    texts: dict[str, list[str]]
    length_gaps: dict[str, float]
    notices: list[Notice]


def generate_author_texts(plan: StudyPlan, task: tuple[int, Corpus]) -> AuthorTexts:
    """Generate the texts for ``task``: an author's index and training corpus."""
    author, corpus = task
    seeds = np.random.default_rng([plan.seed, 2, author]).integers(1 << 32, size=plan.runs).tolist()
    # The works are parsed once, for the model that needs the most annotation.
    base_model = max(plan.models, key=lambda model: (model in PARSED_MODELS, model != MARKOV))
    with using_jobs(1), using_listener(None):
        texts, notices = {BASELINE: _sample_real_sentences(corpus, plan.sentences, seeds)}, []
        try:
            imitator = train_imitator(
                corpus, model=cast(ModelName, base_model), language=plan.language
            )
            for model in plan.models:
                generator, prefix = imitator.with_settings(model=model), f"{corpus.name}, {model}"
                texts[model], model_notices = _generate_texts(generator, plan.sentences, seeds)
                notices += [Notice(item.code, t"{prefix}: {item}") for item in model_notices]
        except InputError as error:
            raise InputError(t"Cannot imitate {corpus.name}. {error}") from error
        features, lengths = FEATURE_SETS["sentence-lengths"].fit(
            Sample(["\n\n".join(corpus.texts)])
        )
        length_gaps = {
            source: float(analyse(["ks"], features.count(Sample(runs)), lengths).mean())
            for source, runs in texts.items()
        }
    return AuthorTexts(texts, length_gaps, notices)


def _generate_texts(
    imitator: Imitator, sentence_count: int, seeds: list[int]
) -> tuple[list[str], list[Notice]]:
    """Return a text for each seed, and notices. As published, Denil's models have no copy guard."""
    copy_guard = imitator.model not in PAPER_MODELS
    runs = [imitate(imitator, n=sentence_count, seed=seed, copy_guard=copy_guard) for seed in seeds]
    notices = [notice for notice in runs[0].notices if notice not in imitator.notices]
    return ["\n\n".join(run.texts) for run in runs], notices


def _sample_real_sentences(corpus: Corpus, sentence_count: int, seeds: list[int]) -> list[str]:
    """Return the held-out baseline: for each seed, a random sample of the source's sentences."""
    tokens = tokenize(corpus.texts)
    offsets = split_sentences(tokens).offsets
    samples = (
        np.resize(np.random.default_rng(seed).permutation(len(offsets) - 1), sentence_count)
        for seed in seeds
    )
    sentences = (tokens.get_span_texts(offsets[rows], offsets[rows + 1]) for rows in samples)
    return list(map("\n\n".join, sentences))
