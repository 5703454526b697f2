"""The settings of the default method: its views of a text, and the ridge classifiers on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from quillprint.text.tokens import NUMBER, PUNCTUATION, TITLE

_MIN_LONG_CHUNK_WORDS = 128


@dataclass(frozen=True)
class ViewConfig:
    """The n-grams of one feature set, their weights for ridge classifiers, and other scorers.

    Attributes:
        name: The feature set.
        max_order: The highest n-gram order that is counted.
        order_weights: A factor for each order from 1. Ridge classifiers use no other orders.
        kind_weights: A factor for some token kinds. An n-gram gets its symbols' geometric mean.
        idf_power: The exponent of inverse document frequency.
        burstiness_power: The exponent of the penalty on n-grams that cluster in a few chunks.
        count_power: The exponent of the counts, or ``None`` for ``1 + log(count)``.
        min_document_frequency: The number of chunks in which an n-gram must occur.
        bayes_smoothing: The smoothing of naive Bayes, or 0 for no such classifier.
        has_language_model: Whether the view has a Kneser-Ney model.
    """

    name: str
    max_order: int
    order_weights: tuple[float, ...] = ()
    kind_weights: Mapping[int, float] = field(default_factory=dict)
    idf_power: float = 0
    burstiness_power: float = 0
    count_power: float | None = None
    min_document_frequency: int = 2
    bayes_smoothing: float = 0
    has_language_model: bool = False


@dataclass(frozen=True)
class RidgeConfig:
    """A ridge classifier on several views. ``view_weights`` are their shares of its kernel."""

    view_weights: Mapping[str, float]
    penalty: float


@dataclass(frozen=True)
class EnsembleConfig:
    """Views and ridge classifiers, by name.

    The ridge ``"style"`` depends little on the subject, ``"masked"`` reads no content words, and
    ``"topic"`` reads subjects and layout. The last gets at least ``min_topic_weight``.
    """

    views: Mapping[str, ViewConfig]
    ridges: Mapping[str, RidgeConfig]
    min_topic_weight: float = 0


_PREFIXES = ViewConfig(
    "topic-prefixes", 1, (1,), idf_power=2.5, count_power=0.2, min_document_frequency=1
)
_SHAPES = ViewConfig("shapes", 4, (1, 1, 0.6, 0.6), idf_power=0.4, count_power=0)
_BOUNDARIES = ViewConfig("boundaries", 1, (1,), count_power=0)

# In a long chunk the frequent n-grams carry the style, and the rare ones mostly the topic.
_LONG_CHUNK_CONFIG = EnsembleConfig(
    views={
        "characters": ViewConfig(
            "characters",
            max_order=3,
            order_weights=(1, 0.6, 0.5),
            kind_weights={PUNCTUATION: 1.7, TITLE: 0.4, NUMBER: 0.12},
            idf_power=0.7,
            count_power=0,
        ),
        "words": ViewConfig(
            "cased",
            max_order=2,
            order_weights=(1, 0.7),
            idf_power=0.3,
            burstiness_power=3.2,
            count_power=0.45,
            bayes_smoothing=0.3,
        ),
        "masked": ViewConfig(
            "masked",
            max_order=3,
            order_weights=(1, 1.4, 0.65),
            kind_weights={PUNCTUATION: 3.3},
            idf_power=0.15,
            burstiness_power=2,
            count_power=0.6,
        ),
        "phrases": ViewConfig("cased", 2, (1, 0.9), idf_power=0.7, count_power=0),
        "prefixes": _PREFIXES,
        "shapes": _SHAPES,
        "boundaries": _BOUNDARIES,
    },
    ridges={
        "style": RidgeConfig(
            {"characters": 2, "words": 4.5, "masked": 3.2, "boundaries": 0.2}, penalty=0.03
        ),
        "masked": RidgeConfig({"masked": 1}, penalty=0.2),
        "topic": RidgeConfig(
            {"masked": 1.8, "phrases": 4, "prefixes": 3.2, "shapes": 0.6, "boundaries": 0.3},
            penalty=0.03,
        ),
    },
)
# A short chunk has too few frequent n-grams, so all are used.
_SHORT_CHUNK_CONFIG = EnsembleConfig(
    views={
        "characters": ViewConfig("characters", 6, (1,) * 4, idf_power=1, has_language_model=True),
        "words": ViewConfig(
            "cased",
            max_order=3,
            order_weights=(1, 0.9),
            idf_power=0.7,
            count_power=0,
            bayes_smoothing=0.3,
            has_language_model=True,
        ),
        "tokens": ViewConfig("tokens", 1, bayes_smoothing=0.03),
        "masked": ViewConfig("masked", 3, (1, 1, 1), idf_power=0.5),
        "prefixes": replace(_PREFIXES, max_order=2, bayes_smoothing=0.03),
        "shapes": _SHAPES,
        "boundaries": _BOUNDARIES,
    },
    ridges={
        "style": RidgeConfig({"characters": 1}, penalty=0.7),
        "masked": RidgeConfig({"masked": 1, "shapes": 0.6}, penalty=1),
        "topic": RidgeConfig(
            {"words": 4, "prefixes": 3.2, "shapes": 1, "boundaries": 0.6}, penalty=0.4
        ),
    },
    min_topic_weight=0.25,
)


def select_config(chunk_size: int) -> EnsembleConfig:
    """Return the settings for training chunks of ``chunk_size`` words."""
    return _LONG_CHUNK_CONFIG if chunk_size >= _MIN_LONG_CHUNK_WORDS else _SHORT_CHUNK_CONFIG
