"""Each rewrite's drop in F1 and its distance from the originals: Table 5 and Appendix I."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from quillprint.models.neural import NeuralModel
from quillprint.obfuscation import measures
from quillprint.runtime.arrays import Floats, Ints, compute_offsets
from quillprint.studies.folds import compute_macro_f1
from quillprint.studies.obfuscation.rows import RewrittenRows, Rows

_BOOTSTRAP_SAMPLES = 400
_EXAMPLE_LENGTHS = range(70, 160)
_BASE_SENTENCE = "The rain kept us indoors until evening."
# The first four are the thesis's. The rest test whether the cosine follows meaning or wording.
_SANITY_PAIRS = (
    ("the same word", "Tree", "Tree"),
    ("related words", "Tree", "Forest"),
    ("related words", "Trees", "Forest"),
    ("related words", "Car", "Vehicle"),
    ("no punctuation", _BASE_SENTENCE, _BASE_SENTENCE[:-1]),
    ("a misspelling", _BASE_SENTENCE, "The rain kept us indors until evening."),
    ("a paraphrase", _BASE_SENTENCE, "We stayed inside till dusk because it was raining."),
    ("neighbouring words", _BASE_SENTENCE, "The snow held us indoors until morning."),
    ("the opposite", _BASE_SENTENCE, "The rain did not keep us indoors until evening."),
    ("words in no order", _BASE_SENTENCE, "Until kept the evening indoors rain us."),
    ("roles exchanged", "The clerk accused the judge.", "The judge accused the clerk."),
    ("another subject", _BASE_SENTENCE, "Interest rates rose again in March."),
)


@dataclass(frozen=True)
class SummaryStatistics:
    """The mean, standard deviation, minimum and maximum of a measure over ``rows`` rows."""

    rows: int
    mean: float
    sd: float
    least: float
    most: float


@dataclass(frozen=True)
class FidelityScores:
    """The fraction of ``rows`` rows that is entailed both ways, and their perplexity ratio."""

    rows: int
    entailed: float
    perplexity: float


@dataclass(frozen=True)
class RewriteScore:
    """A row of Table 5. ``drop`` is the originals' F1 on the same ``rows``, minus ``f1``.

    ``margin`` is half of the drop's 95% bootstrap interval. ``example`` is an original and its
    rewrite.
    """

    name: str
    kind: str
    rows: int
    f1: float
    drop: float
    margin: float
    bleu: float
    changes: SummaryStatistics
    cosine: SummaryStatistics | None
    judged: FidelityScores | None
    example: tuple[str, str]


@dataclass(frozen=True)
class SanityCheck:
    """The cosine between two texts that differ by a known kind of change."""

    change: str
    first: str
    second: str
    cosine: float


@dataclass(frozen=True)
class RewriteEvaluator:
    """Scores rewrites of the ``test`` rows.

    The neural measures use the rows that come first in the random ``sample_order``: ``sample_size``
    for cosines, and ``fidelity_sample_size`` for entailment and perplexity.
    """

    test: Rows
    adversary: Callable[[Sequence[str]], Ints]
    original_predictions: Ints
    sample_order: Ints
    embedder: NeuralModel | None
    fidelity_models: tuple[NeuralModel, NeuralModel] | None
    sample_size: int
    fidelity_sample_size: int
    seed: int

    def score_rewrites(self, rewrites: Iterable[RewrittenRows]) -> tuple[RewriteScore, ...]:
        scores, samples = [], []
        for rewrite in rewrites:
            order = np.argsort(self.sample_order[rewrite.rows])
            pairs = [(self.test.texts[rewrite.rows[i]], rewrite.texts[i]) for i in order]
            scores.append(self._score_rewrite(rewrite, pairs))
            samples.append(pairs[: self.sample_size])
        cosines = zip(scores, self._summarize_cosines(samples), strict=True)
        return tuple(replace(score, cosine=cosine) for score, cosine in cosines)

    def _score_rewrite(self, rewrite: RewrittenRows, pairs: list[tuple[str, str]]) -> RewriteScore:
        originals = [self.test.texts[row] for row in rewrite.rows]
        labels = self.test.authors[rewrite.rows]
        old_predictions = self.original_predictions[rewrite.rows]
        new_predictions = self.adversary(rewrite.texts)
        return RewriteScore(
            name=rewrite.name,
            kind=rewrite.kind,
            rows=len(labels),
            f1=compute_macro_f1(labels, new_predictions),
            drop=compute_macro_f1(labels, old_predictions)
            - compute_macro_f1(labels, new_predictions),
            margin=_bootstrap_margin(labels, old_predictions, new_predictions, self.seed),
            bleu=measures.bleu(originals, rewrite.texts),
            changes=_summarize_values(measures.changes(originals, rewrite.texts)),
            cosine=None,
            judged=self._score_fidelity(pairs[: self.fidelity_sample_size]),
            example=next((pair for pair in pairs if _is_good_example(pair[0])), pairs[0]),
        )

    def run_sanity_checks(self) -> tuple[SanityCheck, ...]:
        if self.embedder is None:
            return ()
        _, first_texts, second_texts = zip(*_SANITY_PAIRS, strict=True)
        cosines = measures.cosines(first_texts, second_texts, self.embedder).tolist()
        return tuple(
            SanityCheck(*pair, cosine) for pair, cosine in zip(_SANITY_PAIRS, cosines, strict=True)
        )

    def _summarize_cosines(
        self, samples: list[list[tuple[str, str]]]
    ) -> list[SummaryStatistics | None]:
        """Summarize each sample. They are embedded together, so each original is embedded once."""
        if self.embedder is None or not samples:
            return [None] * len(samples)
        originals, rewrites = zip(*chain(*samples), strict=True)
        cosines = measures.cosines(originals, rewrites, self.embedder)
        offsets = compute_offsets(list(map(len, samples)))
        return list(map(_summarize_values, np.split(cosines, offsets[1:-1])))

    def _score_fidelity(self, pairs: list[tuple[str, str]]) -> FidelityScores | None:
        if self.fidelity_models is None:
            return None
        originals, rewrites = zip(*pairs, strict=True)
        entailment_model, language_model = self.fidelity_models
        probabilities = measures.entailment(originals, rewrites, entailment_model)
        entailed = probabilities > measures.ENTAILMENT_THRESHOLD
        ratio = measures.perplexity_ratio(originals, rewrites, language_model)
        return FidelityScores(len(pairs), float(entailed.mean()), ratio)


def _is_good_example(text: str) -> bool:
    return len(text) in _EXAMPLE_LENGTHS and "," in text


def _summarize_values(values: Floats | Ints) -> SummaryStatistics:
    statistics = values.mean(), values.std(), values.min(), values.max()
    return SummaryStatistics(len(values), *map(float, statistics))


def _bootstrap_margin(
    labels: Ints, old_predictions: Ints, new_predictions: Ints, seed: int
) -> float:
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(labels), size=len(labels)) for _ in range(_BOOTSTRAP_SAMPLES))
    drops = [
        compute_macro_f1(labels[rows], old_predictions[rows])
        - compute_macro_f1(labels[rows], new_predictions[rows])
        for rows in draws
    ]
    return float(np.ptp(np.quantile(drops, [0.025, 0.975])) / 2)
