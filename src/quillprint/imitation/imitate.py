"""The imitation jobs: train a model, and generate text in the style of its source."""

import secrets
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from quillprint.corpus.documents import format_names
from quillprint.corpus.sources import read_corpus
from quillprint.imitation.imitator import Imitator
from quillprint.imitation.options import ImitateOptions, TrainImitatorOptions
from quillprint.imitation.privacy.redaction import flag_private
from quillprint.imitation.privacy.senders import redact_arguments
from quillprint.imitation.sampling.constraints import build_constraints
from quillprint.imitation.sampling.lengths import LengthBalancer
from quillprint.imitation.sampling.paragraphs import generate_passages, group_into_paragraphs
from quillprint.imitation.sampling.realizer import join_sentences
from quillprint.imitation.sampling.rejection import RejectionSampler
from quillprint.imitation.settings import GRAFT, MARKOV
from quillprint.imitation.storage import load_state
from quillprint.imitation.training import train_on_corpus
from quillprint.runtime.errors import OptionError
from quillprint.runtime.files import FilePath
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.model_files import is_model_file
from quillprint.runtime.results import Result, Signature
lazy from quillprint.imitation.topical.writer import prepare_model, write_about_topic
lazy from quillprint.rewriting.steering import sentence_models

LENGTH_BIN_WIDTH, _LENGTH_BIN_COUNT = 5, 13
_DEFAULT_COUNT = 10


@dataclass(frozen=True, kw_only=True)
class Imitation(Result):
    """Generated sentences, posts or paragraphs, and the model that generated them.

    ``source_lengths`` is the histogram of the source's sentence lengths: 1 to 5 words, 6 to 10, and
    so on. The last bin includes all longer sentences.
    """

    main_table = "texts"

    texts: tuple[str, ...]
    model: str
    authors: tuple[str, ...]
    source_words: int
    source_lengths: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ImitatorTraining(Result):
    """A summary of a saved model and its training text."""

    main_table = "authors"

    path: str
    model: str
    authors: tuple[str, ...]
    source_words: int


@job_function(TrainImitatorOptions)
def train_imitator(options: TrainImitatorOptions) -> Imitator:
    """Train a model once, to pass to ``imitate`` or to save. A saved model holds its text."""
    return _build_imitator(options)


@redact_arguments
@job_function(ImitateOptions)
def imitate(options: ImitateOptions) -> Imitation:
    """Write new sentences or paragraphs in an author's style.

    With both ``n`` and ``words``, write ``n`` paragraphs of ``words`` words each. ``opening`` and
    every ``keyword`` apply to each sentence, or to the first sentence of each passage. Sentences
    and posts are new and distinct; if the source allows fewer than ``n``, a notice says why. With
    ``about``, a language model writes connected paragraphs, or posts, on that topic.
    """
    words, opening, keywords = options.words, options.opening, options.keyword or ()
    seed = secrets.randbelow(1 << 32) if options.seed is None else options.seed
    if options.about:
        return _imitate_topic(options, seed)
    imitator = _build_imitator(options)
    keep_private = _check_private_phrases(imitator, options)
    is_constrained = words or options.max_chars or opening or keywords
    balances_lengths = imitator.model == GRAFT and not is_constrained
    sampler = RejectionSampler(
        imitator.generator,
        build_constraints(
            imitator.corpus,
            imitator.weights,
            opening=opening,
            keywords=keywords,
            selected_authors=imitator.authors if imitator.blend else (),
        ),
        imitator.guard if options.copy_guard else None,
        (seed, 0),
        options.max_chars,
        keep_private,
        repair_contractions=imitator.splits_contractions,
        balancer=LengthBalancer(imitator.corpus, imitator.weights) if balances_lengths else None,
        near_copies=imitator.near_copy_index if options.copy_guard else None,
        is_endless=bool(words),
    )
    n = options.n if words else options.n or _DEFAULT_COUNT
    texts = _generate_paragraphs(sampler, n, words) if words else list(islice(sampler, n))
    notices = [*_list_notices(imitator), *sampler.notices]
    if n and len(texts) < n:
        summary = f"Only {len(texts):,} of the {n:,} requested texts could be generated."
        notices.append(Notice("fewer_texts", t"{summary} {sampler.explain_shortfall()}"))
    settings = {
        "n": n,
        "words": words,
        "max_chars": options.max_chars,
        "opening": opening,
        "keyword": keywords[0] if len(keywords) == 1 else list(keywords) or None,
        "keep_private": keep_private,
        "copy_guard": options.copy_guard,
    }
    return _build_result(imitator, texts, notices, seed, settings)


def _imitate_topic(options: ImitateOptions, seed: int) -> Imitation:
    model_name = options.language_model or sentence_models.DEFAULT_MODEL
    prepare_model(model_name)
    imitator = _build_imitator(replace(options, about=None, language_model=None, model=MARKOV))
    keep_private = _check_private_phrases(imitator, options)
    texts, requested_count = write_about_topic(imitator, options, model_name, seed)
    notices = list(_list_notices(imitator))
    if len(texts) < requested_count:
        message = (
            f"Only {len(texts)} of the {requested_count} requested texts could be generated. The "
            "others were repeats, too long, copied from the source, or held a private value."
        )
        notices.append(Notice("fewer_texts", message))
    settings = {
        **{
            name: getattr(options, name) for name in ("n", "words", "max_chars", "opening", "about")
        },
        "language_model": model_name,
        "model": None,
        "order": None,
        "keep_private": keep_private,
        "copy_guard": options.copy_guard,
    }
    return replace(_build_result(imitator, texts, notices, seed, settings), model=model_name)


def _check_private_phrases(imitator: Imitator, options: ImitateOptions) -> bool:
    """Return whether private values are allowed. If not, no phrase of ``options`` may hold one."""
    keep_private = options.keep_private or imitator.keep_private
    for name in ("opening", "keyword", "about"):
        value = getattr(options, name) or ()
        if (
            not keep_private
            and flag_private([value] if isinstance(value, str) else ["", *value]).any()
        ):
            raise OptionError(
                t"{OptionRef(name)} holds a private value, such as a link or a phone number. "
                t"Remove it, or allow it with {OptionRef('keep_private')}."
            )
    return keep_private


def _build_result(
    imitator: Imitator, texts: list[str], notices: list[Notice], seed: int, settings: dict[str, Any]
) -> Imitation:
    return Imitation(
        signature=_build_signature(imitator, "imitate", seed, settings),
        notices=tuple(notices),
        texts=tuple(texts),
        model=imitator.model,
        authors=imitator.authors,
        source_words=imitator.word_count,
        source_lengths=build_length_histogram(imitator.corpus.word_counts),
    )


def build_length_histogram(lengths: ArrayLike) -> tuple[int, ...]:
    """Count the sentence ``lengths`` in each bin of ``Imitation.source_lengths``."""
    bins = np.clip((np.asarray(lengths) - 1) // LENGTH_BIN_WIDTH, 0, _LENGTH_BIN_COUNT - 1)
    return tuple(np.bincount(bins, minlength=_LENGTH_BIN_COUNT).tolist())


def describe_training(imitator: Imitator, path: FilePath) -> ImitatorTraining:
    """Return the summary of ``imitator``, which was saved at ``path``."""
    return ImitatorTraining(
        signature=_build_signature(imitator, "train imitator", None, {}),
        notices=_list_notices(imitator),
        path=str(path),
        model=imitator.model,
        authors=imitator.authors,
        source_words=imitator.word_count,
    )


def _build_imitator(options: TrainImitatorOptions) -> Imitator:
    source = options.source
    if is_model_file(source):
        state = load_state(cast(FilePath, source), keep_private=options.keep_private)
        source = Imitator(**vars(state))
    if isinstance(source, Imitator):
        return source.with_settings(author=options.author, model=options.model, order=options.order)
    return train_on_corpus(read_corpus(source, metadata=options.metadata), options)


def _build_signature(
    imitator: Imitator, job: str, seed: int | None, extra_settings: dict[str, Any]
) -> Signature:
    settings = {
        "model": imitator.model,
        "author": imitator.blend,
        "order": imitator.order,
        "language": imitator.corpus.syntax and imitator.corpus.syntax.language,
        "keep_private": imitator.keep_private,
    }
    return Signature(
        job=job, settings=settings | extra_settings, seed=seed, inputs={"source": imitator.source}
    )


def _list_notices(imitator: Imitator) -> tuple[Notice, ...]:
    """Return the training notices, and one if several authors are blended by default."""
    authors = imitator.authors
    if imitator.blend is not None or len(authors) < 2 or imitator.has_incidental_labels:
        return imitator.notices
    return *imitator.notices, Notice(
        "blended_authors",
        t"The model blends all {len(authors):,} authors of the source "
        t"({format_names(list(authors))}), in proportion to how much each wrote. "
        t"To imitate one of them, set {OptionRef('author')}.",
    )


def _generate_paragraphs(sampler: RejectionSampler, n: int | None, words: int) -> list[str]:
    corpus, seed = sampler.constraints.corpus, sampler.seed[0]
    unconstrained = build_constraints(corpus, sampler.constraints.weights)
    # The two samplers share their notices and their set of generated sentences.
    continuation_sampler = replace(
        sampler, constraints=unconstrained, seed=(seed, 1), is_passage=True
    )
    passages = generate_passages(iter(sampler), iter(continuation_sampler), words, sampler.guard)
    if n:
        return list(map(join_sentences, islice(passages, n)))
    return group_into_paragraphs(
        next(passages), corpus, np.random.default_rng([seed, 2]), sampler.max_chars
    )
