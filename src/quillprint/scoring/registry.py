"""The registry of scorers: every attribution method, distance and pair scorer, by name.

``--help`` and the app's forms read this module, so it imports no numerical library. An entry
refers to its functions as ``"module:function"``, relative to this package, and imports them on use.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pkgutil import resolve_name
from typing import Any, Final, Literal

type FunctionRole = Literal["fit", "frequency_distance", "event_distance", "pair_scorer"]

# The names of the entries by role, for type checkers and editors. A test keeps them in step.
DistanceName = Literal[
    "burrows-delta",
    "cosine-delta",
    "eder-delta",
    "argamon-delta",
    "simple-delta",
    "min-max",
    "stylo-manhattan",
    "stylo-canberra",
    "stylo-cosine",
    "stylo-euclidean",
]
AttributionMethod = Literal[
    DistanceName,
    "ensemble",
    "svm",
    "nearest-neighbours",
    "decision-tree",
    "gaussian-bayes",
    "shrunken-centroids",
    "oele",
    "kullback-leibler",
    "manhattan",
    "ks",
    "histogram",
    "intersection",
    "naive-bayes",
    "cosine",
    "canberra",
    "jgaap-kullback-leibler",
    "jgaap-ks",
    "random",
]
VerificationMethod = Literal["correlation", "background-cosine", "imposters", "lambdag"]

DEFAULT_METHOD: Final = "ensemble"
DEFAULT_MFW = 1000
WORD_LIST_SETTINGS = (
    "mfw",
    "start_at",
    "culling",
    "delete_pronouns",
    "sample_size",
    "random_samples",
)

_COUNT_DEFAULTS = {"features": "words", **dict.fromkeys(WORD_LIST_SETTINGS)}
_MFW_DEFAULTS = {**_COUNT_DEFAULTS, "mfw": DEFAULT_MFW}
_VECTOR_DEFAULTS = {**_COUNT_DEFAULTS, "weighting": "tfidf", "lsa": None}


@dataclass(frozen=True)
class ScorerEntry:
    """One named scorer. It has a function for each role that it can take.

    Attributes:
        name: The value of the ``method`` option.
        title: The name in a report.
        description: A predicate that completes "The ... method".
        defaults: The ``MethodSettings`` fields that it takes, with their defaults.
        fit: A function ``(LabelledCounts, MethodSettings, seed) -> AuthorScorer``. A scorer that
            does not take ``features`` extracts its own, and its function is
            ``(TrainingSet, MethodSettings, seed) -> TrainingOutput``.
        frequency_distance: A function of two dense (n_texts, n_features) frequency tables.
        event_distance: A function of a ``Comparison`` of sparse counts.
        pair_scorer: The class or function that creates a ``PairScorer``.
        uses_z_scores: Whether ``frequency_distance`` takes z-scores instead of percentages.
        is_multinomial: Whether it needs non-negative features, which rules out z-scores.
        dense_features: The feature set of measurements whose columns precede its counts.
    """

    name: str
    title: str
    description: str
    _: KW_ONLY
    defaults: Mapping[str, Any] = field(default_factory=dict)
    fit: str | None = None
    frequency_distance: str | None = None
    event_distance: str | None = None
    pair_scorer: str | None = None
    uses_z_scores: bool = False
    is_multinomial: bool = False
    dense_features: str | None = None

    def load_function(self, role: FunctionRole) -> Callable[..., Any]:
        """Import and return the function that this scorer has for ``role``."""
        function: Callable[..., Any] = resolve_name(f"{__package__}.{getattr(self, role)}")
        return function


def _define_frequency_distance(
    name: str, title: str, function_name: str, description: str, *, uses_z_scores: bool = False
) -> ScorerEntry:
    return ScorerEntry(
        name,
        title,
        description,
        defaults={**_MFW_DEFAULTS, "against": "authors"},
        fit="classifiers.delta:fit_delta",
        frequency_distance=f"distances.frequencies:{function_name}",
        uses_z_scores=uses_z_scores,
    )


def _define_event_distance(name: str, title: str, function_name: str) -> ScorerEntry:
    return ScorerEntry(
        name,
        title,
        "gives each author the distance of the nearest of their texts",
        defaults=_COUNT_DEFAULTS,
        fit="classifiers.nearest_text:fit_nearest_text",
        event_distance=f"distances.events:{function_name}",
    )


_ENTRIES = (
    ScorerEntry(
        DEFAULT_METHOD,
        "ridge regression on character, word and content-masked n-grams",
        "compares character sequences, words, and the patterns that are left when content words "
        "are masked. It gives less weight to whatever clusters in a few texts, as the words of a "
        "subject do, unless tests on the known texts show that subjects and layout help",
        fit="ensemble.model:train_ensemble",
    ),
    _define_frequency_distance(
        "burrows-delta",
        "Burrows's Delta",
        "compute_burrows_delta",
        "takes the mean difference between the z-scores of the commonest features in the text and "
        "in each author's average text",
        uses_z_scores=True,
    ),
    _define_frequency_distance(
        "cosine-delta",
        "Cosine Delta",
        "compute_cosine",
        "takes the angle between the z-scores of the commonest features in the text and in each "
        "author's average text",
        uses_z_scores=True,
    ),
    _define_frequency_distance(
        "eder-delta",
        "Eder's Delta",
        "compute_eder_delta",
        "adds up the differences between z-scores, giving most weight to the commonest features",
        uses_z_scores=True,
    ),
    _define_frequency_distance(
        "argamon-delta",
        "Argamon's Delta",
        "compute_argamon_delta",
        "takes the Euclidean distance between the z-scores of the commonest features",
        uses_z_scores=True,
    ),
    _define_frequency_distance(
        "simple-delta",
        "Eder's Simple Delta",
        "compute_simple_delta",
        "adds up the differences between the square roots of the commonest features' frequencies",
    ),
    _define_frequency_distance(
        "min-max",
        "Min-max distance",
        "compute_min_max",
        "measures how little the commonest features' frequencies overlap",
    ),
    _define_frequency_distance(
        "stylo-manhattan",
        "Manhattan distance",
        "compute_manhattan",
        "adds up the differences between the commonest features' frequencies",
    ),
    _define_frequency_distance(
        "stylo-canberra",
        "Canberra distance",
        "compute_canberra",
        "adds up the differences between the commonest features' frequencies, each in proportion "
        "to its size",
    ),
    _define_frequency_distance(
        "stylo-cosine",
        "Cosine distance",
        "compute_cosine",
        "takes the angle between the commonest features' frequencies",
    ),
    _define_frequency_distance(
        "stylo-euclidean",
        "Euclidean distance",
        "compute_euclidean",
        "takes the Euclidean distance between the commonest features' frequencies",
    ),
    ScorerEntry(
        "svm",
        "a linear support vector machine",
        "finds the plane that best separates each author's texts from all the others",
        defaults={**_VECTOR_DEFAULTS, "weighting": "z-scores", "cost": 10.0},
        fit="classifiers.vector_models:fit_svm",
    ),
    ScorerEntry(
        "nearest-neighbours",
        "k-nearest neighbours",
        "lets the most similar known texts vote",
        defaults={**_VECTOR_DEFAULTS, "neighbours": 5},
        fit="classifiers.vector_models:fit_neighbours",
    ),
    ScorerEntry(
        "decision-tree",
        "a decision tree",
        "asks a series of questions, each about how often one feature occurs",
        defaults={**_VECTOR_DEFAULTS, "depth": 10},
        fit="classifiers.vector_models:fit_tree",
    ),
    ScorerEntry(
        "gaussian-bayes",
        "Gaussian naive Bayes",
        "fits a normal distribution to each author's use of each common feature, and multiplies "
        "the odds as if they were independent",
        defaults={**_MFW_DEFAULTS, "alpha": 0.1},
        fit="classifiers.centroids:fit_gaussian_bayes",
    ),
    ScorerEntry(
        "shrunken-centroids",
        "nearest shrunken centroids",
        "finds the nearest author's average text, by only those features in which the author "
        "clearly stands out",
        defaults={**_MFW_DEFAULTS, "shrinkage": 1.0},
        fit="classifiers.centroids:fit_shrunken_centroids",
    ),
    ScorerEntry(
        "oele",
        "Oele's naive Bayes classifier",
        "multiplies the odds of each term and of eight stylometric features, as if they were "
        "independent",
        defaults={"features": "words", "weighting": "tfidf", "lsa": None, "alpha": 1.0},
        fit="classifiers.oele:fit_oele",
        is_multinomial=True,
        dense_features="stylometric",
    ),
    _define_event_distance(
        "kullback-leibler", "the Kullback-Leibler divergence", "compute_kullback_leibler"
    ),
    _define_event_distance("manhattan", "the Manhattan distance", "compute_manhattan"),
    _define_event_distance("ks", "the Kolmogorov-Smirnov distance", "compute_kolmogorov_smirnov"),
    _define_event_distance("histogram", "the histogram distance", "compute_histogram"),
    _define_event_distance("intersection", "the Jaccard distance", "compute_jaccard"),
    ScorerEntry(
        "naive-bayes",
        "multinomial naive Bayes",
        "multiplies the odds of each feature, as if they were independent",
        defaults={**_VECTOR_DEFAULTS, "alpha": 0.1},
        fit="classifiers.vector_models:fit_naive_bayes",
        event_distance="distances.events:compute_negative_log_likelihood",
        is_multinomial=True,
    ),
    _define_event_distance("cosine", "the cosine distance", "compute_cosine"),
    _define_event_distance("canberra", "the Canberra distance", "compute_canberra"),
    _define_event_distance(
        "jgaap-kullback-leibler",
        "JGAAP's Kullback-Leibler divergence",
        "compute_jgaap_kullback_leibler",
    ),
    _define_event_distance("jgaap-ks", "JGAAP's KS distance", "compute_total_variation"),
    _define_event_distance("random", "random distances", "draw_random_distances"),
    ScorerEntry(
        "correlation",
        "the partial correlation of word and content-masked n-grams",
        "measures how far the known and the questioned text depart from the other writers in the "
        "same direction, in their words and in the patterns left when content words are masked, "
        "once what those writers' texts explain is taken out",
        pair_scorer="pairs.correlation:PartialCorrelation",
    ),
    ScorerEntry(
        "background-cosine",
        "the cosine of word n-grams, with genre projected out",
        "measures how many words and word pairs the known and the questioned text share, once the "
        "main differences between genres are taken out",
        pair_scorer="pairs.same_writer:create_verification_scorer",
    ),
    ScorerEntry(
        "imposters",
        "General Imposters",
        "counts how often the known text is nearer to the questioned one than any of the other "
        "writers' texts, as the words compared and the texts are drawn anew",
        pair_scorer="pairs.imposters:GeneralImposters",
    ),
    ScorerEntry(
        "lambdag",
        "LambdaG",
        "masks the content words, and compares the questioned text's likelihood under a grammar "
        "model of the known text with that under models of the other writers",
        pair_scorer="pairs.lambdag:LambdaG",
    ),
)
SCORERS = {entry.name: entry for entry in _ENTRIES}


def get_scorers(role: FunctionRole) -> dict[str, ScorerEntry]:
    """Return the entries that have a function for ``role``, by name."""
    return {name: entry for name, entry in SCORERS.items() if getattr(entry, role)}
