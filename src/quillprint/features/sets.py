"""The registry of feature extractors. Every method of every job finds its features here by name.

    features, known = get_feature_set("word-bigrams").fit(Sample(known_texts))
    questioned = features.count(Sample(questioned_texts))

A new extractor is a function from a ``Sample`` to a ``Stream`` and one entry in ``FEATURE_SETS``.
Saved models hold an entry's name and its events' hashes, so neither may change.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter, methodcaller

from quillprint.features import streams
from quillprint.features.counting import Stream
from quillprint.features.extractor import DenseExtractor, FeatureExtractor, FittedExtractor
from quillprint.features.extractors import grammar, layout, lexical, stylo, tokens
from quillprint.features.porter import stem_word
from quillprint.features.sample import Sample, Segments, WordSequences
from quillprint.features.stylometric import STYLOMETRIC_FEATURES, compute_stylometric_features
from quillprint.runtime.arrays import Ints
from quillprint.runtime.errors import OptionError

__all__ = [
    "FEATURE_SETS",
    "PAPER_SETS",
    "FeatureExtractor",
    "FittedExtractor",
    "Sample",
    "Segments",
    "get_feature_set",
]

_MAX_ORDER = 10

type _WordGetter = Callable[[Sample], WordSequences]


def _count_words(
    get_words: _WordGetter,
    encode: Callable[[str], int] = lexical.hash_string,
    format_word: Callable[[str], str] = str,
) -> FeatureExtractor:
    """Return an extractor whose event is ``encode(word)``, named ``format_word(word)``."""

    def name_words(sample: Sample, stream: Stream, positions: Ints) -> list[str]:
        words = get_words(sample)
        return [format_word(words.token_texts[i]) for i in words.word_ids[positions].tolist()]

    return FeatureExtractor(
        lambda sample: get_words(sample).encode_words(encode),
        name_events=name_words,
        get_words=get_words,
    )


def _build_denil_sets(
    get_words: _WordGetter, count_syllables: Callable[[str], int], common_word_count: int
) -> dict[str, FeatureExtractor]:
    """Return the eight event sets of Denil's *Structured Nonsense*, in his order."""
    words = _count_words(get_words)
    return {
        "words": words,
        "word-bigrams": replace(words, orders=(2, 2)),
        "word-tetragrams": replace(words, orders=(4, 4)),
        "hapax-legomena": replace(words, once=True),
        "word-lengths": FeatureExtractor(_count_words(get_words, len).extract, numeric=True),
        "common-words": replace(words, most_common=common_word_count),
        "syllables": FeatureExtractor(
            _count_words(get_words, count_syllables).extract, numeric=True
        ),
        "stems": _count_words(get_words, lexical.hash_stem, stem_word),
    }


_count_characters = partial(FeatureExtractor, name_events=lexical.name_characters, separator="")
_count_tags = partial(FeatureExtractor, grammar.extract_tags, name_events=grammar.name_tags)
_count_tokens = partial(FeatureExtractor, name_events=tokens.name_tokens)
_count_values = partial(FeatureExtractor, name_events=tokens.name_values)

_DENIL_SETS = _build_denil_sets(attrgetter("words"), lexical.count_syllables, 100)
# JGAAP splits at white space only, so its words keep their punctuation.
_JGAAP_SETS = _build_denil_sets(
    methodcaller("split_words", str.split), lexical.count_vowel_groups, 50
)

PAPER_SETS = tuple(_DENIL_SETS)
FEATURE_SETS: dict[str, FeatureExtractor] = {
    # The published methods.
    **_DENIL_SETS,
    **{f"jgaap-{name}": extractor for name, extractor in _JGAAP_SETS.items()},
    "lemmas": _count_words(attrgetter("lemmas")),
    "stylometric": DenseExtractor(
        names=tuple(STYLOMETRIC_FEATURES), compute_values=compute_stylometric_features
    ),
    "stylo-words": _count_words(methodcaller("split_words", stylo.split_english_words)),
    "stylo-letter-runs": _count_words(methodcaller("split_words", stylo.split_letter_runs)),
    "stylo-characters": _count_characters(stylo.extract_word_characters),
    "characters": _count_characters(lexical.extract_characters),
    "character-tetragrams": _count_characters(lexical.extract_characters, (4, 4)),
    "sentence-lengths": FeatureExtractor(lexical.extract_sentence_lengths, numeric=True),
    "tags": _count_tags(),
    "tag-bigrams": _count_tags((2, 2)),
    "tag-trigrams": _count_tags((3, 3)),
    "productions": FeatureExtractor(grammar.extract_productions),
    "pq-grams": FeatureExtractor(grammar.extract_pq_grams),
    # The default methods of attribute, verify and obfuscate.
    "tokens": _count_tokens(tokens.extract_tokens),
    "cased": _count_tokens(lambda sample: streams.build_cased_stream(sample.tokens)),
    "masked": _count_tokens(
        lambda sample: streams.build_masked_stream(sample.tokens, sample.function_words)
    ),
    "token-characters": _count_characters(
        lambda sample: streams.build_character_stream(sample.tokens)
    ),
    "shapes": FeatureExtractor(layout.extract_shapes),
    "boundaries": FeatureExtractor(layout.extract_boundaries),
    # The default method of decompose.
    "function-words": _count_tokens(tokens.extract_function_words),
    "lowercase-content-words": _count_tokens(tokens.extract_lowercase_content_words),
    "punctuation": _count_tokens(tokens.extract_punctuation),
    "token-bigrams": _count_tokens(tokens.extract_tokens, (2, 2), add_boundaries=True),
    "frames": _count_tokens(tokens.extract_frames, (2, 3), add_boundaries=True),
    "segment-length-bins": _count_values(tokens.extract_segment_length_bins),
    "content-word-lengths": _count_values(tokens.extract_content_word_lengths),
    "typography": FeatureExtractor(tokens.extract_typography),
    "segment-spacing": _count_values(tokens.extract_segment_spacing),
    "topic-prefixes": FeatureExtractor(tokens.extract_topic_prefixes),
}


def get_feature_set(name: str) -> FeatureExtractor:
    """Return the extractor ``name``. A suffix, as in ``words:2``, sets the n-gram order."""
    key, colon, order = str(name).partition(":")
    if key not in FEATURE_SETS:
        raise OptionError(
            f"There is no feature set {key!r}. Choose from: {', '.join(FEATURE_SETS)}."
        )
    extractor = FEATURE_SETS[key]
    if not colon:
        return extractor
    has_fixed_order = (
        extractor.orders != (1, 1) or extractor.most_common or extractor.once or extractor.numeric
    )
    if has_fixed_order or order not in map(str, range(1, _MAX_ORDER + 1)):
        raise OptionError(
            f"There are no n-grams named {name!r}. Give a set of single events and a size "
            f"from 1 to {_MAX_ORDER}, such as words:2, characters:3 or tags:2."
        )
    return replace(extractor, orders=(int(order), int(order)))
