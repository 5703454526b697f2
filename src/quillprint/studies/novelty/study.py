"""Does the tuple ratio predict the novelty and the fluency of a Markov chain's text?

A chain of each order generates text from samples of growing size, with the copy guard off.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
lazy from scipy.stats import spearmanr

from quillprint.corpus.sources import read_corpus
from quillprint.features.counting import Vocabulary, count_ngrams
from quillprint.features.streams import build_word_stream
from quillprint.features.tuples import count_tuples
from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.imitation.settings import MARKOV, MAX_ORDER
from quillprint.runtime.errors import InputError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.parallel import map_on_cluster
from quillprint.runtime.progress import track_progress, using_listener
from quillprint.runtime.results import Result, Signature
from quillprint.studies.novelty.fluency import FluencyModel, fit_fluency_model
from quillprint.studies.novelty.options import NoveltyStudyOptions
from quillprint.studies.novelty.samples import AuthorSample, split_samples
from quillprint.text.tokens import Tokens, tokenize

_NGRAM_LENGTH = 6  # words


@dataclass(frozen=True)
class Trial:
    """The measures of the text that a chain of one order generated from one sample.

    ``novelty`` is the fraction of its word 6-grams that the sample lacks. ``fluency`` is 0 for the
    sample's words in random order and 1 for its own sentences.
    """

    author: str
    size: int
    words: int
    tuple_ratio: float
    order: int
    novelty: float
    fluency: float
    examples: tuple[str, ...]


@dataclass(frozen=True)
class Trend:
    """Spearman's correlation of the tuple ratio with each measure, over one order's trials."""

    order: int
    novelty: float | None
    fluency: float | None


@dataclass(frozen=True, kw_only=True)
class NoveltyStudy(Result):
    """The trials, the trend at each order, and the size of the fluency model's training text."""

    main_table = "trials"

    trials: tuple[Trial, ...]
    trends: tuple[Trend, ...]
    held_out_words: int


@job_function(NoveltyStudyOptions)
def study_novelty(options: NoveltyStudyOptions) -> NoveltyStudy:
    """Compare the tuple ratio with the novelty and the fluency of a Markov chain's text."""
    corpus = read_corpus(options.source, metadata=options.metadata)
    split = split_samples(corpus, options.author, options.sizes, options.seed)
    worker_options = replace(options, source=(), metadata=None)  # workers need only their sample
    run_trials = partial(_run_trials, worker_options, fit_fluency_model(split.held_out))
    results = map_on_cluster(run_trials, split.samples)
    trials = tuple(chain.from_iterable(track_progress(results, "Writing", len(split.samples))))
    settings = {
        "authors": list(dict.fromkeys(trial.author for trial in trials)),
        "sizes": options.sizes,
        "orders": options.orders,
        "sentences": options.sentences,
    }
    return NoveltyStudy(
        signature=Signature(
            job="study novelty",
            settings=settings,
            seed=options.seed,
            inputs={"corpus": corpus.compute_fingerprint()},
        ),
        notices=(*corpus.notices, *split.notices),
        trials=trials,
        trends=tuple(_compute_trend(order, trials) for order in options.orders),
        held_out_words=split.held_out_words,
    )


def _run_trials(
    options: NoveltyStudyOptions, fluency_model: FluencyModel, sample: AuthorSample
) -> list[Trial]:
    tokens = tokenize(sample.corpus.texts, compounds=True)
    source_ngrams = count_ngrams(build_word_stream(tokens), (_NGRAM_LENGTH, _NGRAM_LENGTH))
    ratio, word_count = count_tuples(tokens.exact_hashes).ratio or 1.0, len(tokens.word_indices)
    # Chains generate both ends of the scale too, so that the realizer's effect cancels out.
    orders = (0, MAX_ORDER, *options.orders)
    generated = _generate_texts(sample, orders, options.sentences, options.seed)
    shuffled_score, source_score = (
        fluency_model.score_cohesion(tokenize(next(generated))) for _ in range(2)
    )
    if source_score <= shuffled_score:
        raise InputError(
            f"The held-out text cannot tell the sentences of {sample.author} from shuffled words. "
            "Give more running text, all in one language."
        )
    trials, build_trial = [], partial(Trial, sample.author, sample.size, word_count, ratio)
    for order, texts in zip(options.orders, generated, strict=True):
        novelty = _compute_novelty(tokenize(texts, compounds=True), source_ngrams.vocabulary)
        cohesion = fluency_model.score_cohesion(tokenize(texts))
        fluency = (cohesion - shuffled_score) / (source_score - shuffled_score)
        trials.append(build_trial(order, novelty, fluency, texts[: options.examples]))
    return trials


def _generate_texts(
    sample: AuthorSample, orders: Sequence[int], n: int, seed: int
) -> Iterator[tuple[str, ...]]:
    with using_listener(None):
        imitator = train_imitator(sample.corpus, model=MARKOV)
    for order in orders:
        yield imitate(imitator, order=order, n=n, seed=seed, copy_guard=False).texts


def _compute_novelty(generated: Tokens, source_ngrams: Vocabulary) -> float:
    ngram_count = int(np.maximum(generated.count_words() - (_NGRAM_LENGTH - 1), 0).sum())
    copied_count = int(source_ngrams.count(build_word_stream(generated)).sum())
    return 1 - copied_count / ngram_count if ngram_count else 0.0


def _compute_trend(order: int, trials: Sequence[Trial]) -> Trend:
    rows = [
        (item.tuple_ratio, item.novelty, item.fluency) for item in trials if item.order == order
    ]
    ratios, *measures = np.transpose(rows)
    novelty, fluency = (
        float(spearmanr(ratios, measure)[0])
        if len(rows) > 3 and np.ptp(ratios) and np.ptp(measure)
        else None
        for measure in measures
    )
    return Trend(order, novelty, fluency)
