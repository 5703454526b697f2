"""The built-in background corpus: statistics of ordinary English prose.

``benchmarks/background.py`` derives ``background.npz`` from 43 writers of the Riddell-Juola corpus
(Allen Riddell, Patrick Juola and Haining Wang; CC0). The embedding model also draws on the genres
that ``benchmarks/background_genres.py`` credits. The file holds hashes and numbers, and no text.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from quillprint.features.counting import Vocabulary, hash_ngrams
from quillprint.features.embedding_model import EmbeddingModel, fit_embedding_model
from quillprint.features.ngram_totals import USAGE_VIEWS, NgramProfile, NgramTotals, truncate_keys
from quillprint.features.sets import Sample, get_feature_set
from quillprint.runtime.arrays import Array, Floats, Hashes
from quillprint.text.languages import is_english
from quillprint.text.tokens import Tokens, hash_folded_words

PASSAGE_WORDS = 500  # the length of the passages over which ``RatePrior.within`` was measured
# The feature sets that have a ``RatePrior``.
PRIOR_FEATURE_SETS = (
    "function-words",
    "lowercase-content-words",
    "punctuation",
    "token-bigrams",
    "frames",
    "segment-length-bins",
    "content-word-lengths",
    "typography",
    "segment-spacing",
)
# Label -> (feature set, number of its most widespread features) with counts for each writer.
WRITER_FEATURE_SETS = {
    "common words": ("tokens", 400),
    "letter triples": ("token-characters:3", 1500),
}
_WORD_CACHE_SIZE = 1 << 13


@dataclass(frozen=True)
class RatePrior:
    """The rate per word of the features that several writers use, and its variances.

    ``between`` is the variance between writers, and ``within`` that between one writer's passages.
    Both are divided by the squared rate.
    """

    keys: Hashes
    rates: Floats
    between: Floats
    within: Floats

    def extrapolate(self, keys: Hashes, rates: Floats) -> RatePrior:
        """Return a prior for other features, with the typical variances at their ``rates``."""
        between = smooth_variances(self.rates, self.between, rates)
        return RatePrior(keys, rates, between, smooth_variances(self.rates, self.within, rates))


@dataclass(frozen=True)
class WriterCounts:
    """The ``counts`` (n_writers, n_features) of the features ``keys`` of a feature set."""

    feature_set: str
    keys: Hashes
    counts: Array

    def count_features(self, tokens: Tokens) -> Floats:
        """Return the counts of the same features in other texts (n_texts, n_features)."""
        extractor = get_feature_set(self.feature_set)
        stream = extractor.build_stream(Sample.from_tokens(tokens))
        return Vocabulary(self.keys, extractor.orders).count(stream).toarray().astype(float)


def smooth_variances(rates: Floats, variances: Floats, query_rates: Floats) -> Floats:
    """Return a Gaussian kernel regression of ``variances`` on log ``rates`` at ``query_rates``."""
    log_rates = np.log(rates)
    grid = np.linspace(log_rates.min(), log_rates.max(), 30)
    weights = np.exp(-2 * (grid[:, None] - log_rates) ** 2) + 1e-12
    means = weights @ np.minimum(variances, 5) / weights.sum(axis=1)
    return np.interp(np.log(query_rates), grid, np.maximum(means, 0.005))


@cache
def load_embedding_model() -> EmbeddingModel:
    """Return the model that was fitted on English of several genres and periods."""
    return EmbeddingModel(**_load_arrays("embedding/"))


def select_embedding_model(chunks: Tokens) -> EmbeddingModel:
    """Return the built-in model if ``chunks`` are English, or else one fitted on them."""
    return load_embedding_model() if is_english(chunks.texts) else fit_embedding_model(chunks)


@cache
def load_rate_priors() -> dict[str, RatePrior]:
    """Return the prior of each of ``PRIOR_FEATURE_SETS``."""
    return {
        name: RatePrior(
            arrays.pop("keys"), **{field: values.astype(float) for field, values in arrays.items()}
        )
        for name in PRIOR_FEATURE_SETS
        for arrays in [_load_arrays(f"prior/{name}/")]
    }


@cache
def load_writer_counts() -> dict[str, WriterCounts]:
    """Return each writer's counts, for each label of ``WRITER_FEATURE_SETS``."""
    return {
        label: WriterCounts(feature_set, **_load_arrays(f"writers/{label}/"))
        for label, (feature_set, _) in WRITER_FEATURE_SETS.items()
    }


@cache
def load_background_profile() -> NgramProfile:
    """Return the n-gram totals of all the writers together."""
    arrays = _load_arrays("usage/")
    totals = {
        view: NgramTotals(
            np.cumsum(arrays[f"{view}/key_deltas"], dtype=np.uint32),
            arrays[f"{view}/counts"],
            int(arrays[f"{view}/total"]),
        )
        for view in USAGE_VIEWS
    }
    return NgramProfile(int(arrays["word_count"]), totals)


@lru_cache(_WORD_CACHE_SIZE)
def compute_surprisal(phrase: str) -> float:
    """Return the surprisal of the rarest word of ``phrase``, in nats."""
    usage = load_background_profile()
    counts = usage.totals["tokens"].get_counts(hash_ngrams(hash_folded_words([phrase]), 1))
    return float(np.log(usage.word_count / (counts.min() + 1)))


@lru_cache(_WORD_CACHE_SIZE)
def is_common_word(word: str) -> bool:
    """Return whether at least two of the writers use ``word`` in lower case."""
    keys = truncate_keys(hash_ngrams(hash_folded_words([word]), 1))
    return bool(np.isin(keys, _load_lowercase_keys()).all())


@cache
def _load_lowercase_keys() -> Array:
    return _load_arrays("lowercase/")["keys"]


def _load_arrays(prefix: str) -> dict[str, Array]:
    """Return the stored arrays whose names start with ``prefix``, by the rest of the name."""
    with (files("quillprint.features") / "background.npz").open("rb") as file:
        stored = np.load(file)
        names = [name for name in stored if name.startswith(prefix)]
        return {name.removeprefix(prefix): stored[name] for name in names}
