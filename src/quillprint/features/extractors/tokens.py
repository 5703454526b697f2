"""Events from the token arrays of segments. They need no tagger.

The background corpus holds the hashes of these events: run ``benchmarks/background.py`` after a
change. Masked tokens are left out, unless a docstring says otherwise.
"""

import numpy as np

from quillprint.features.counting import Stream, factorize
from quillprint.features.extractors.lexical import hash_string
from quillprint.features.sample import Sample
from quillprint.features.streams import END_SYMBOL, START_SYMBOL, filter_stream
from quillprint.runtime.arrays import Ints
from quillprint.text.tokens import GAP, LOWER, NO_GAP, NUMBER, TITLE, UPPER, match_words

_MAX_WORD_LENGTH = 13
_MAX_SENTENCE_SPACES = 3
_TOPIC_PREFIX_LENGTH = 5
_FLAG_BITS = 5  # a token's symbol is its folded hash, with case and spacing XORed into these bits
_KIND_MASK = 0b111


def extract_tokens(sample: Sample) -> Stream:
    """Return the words and punctuation, ignoring case."""
    segments = sample.segments
    if segments.mask is True:
        return Stream(segments.tokens.folded_hashes, segments.offsets)
    return segments.select_symbols(segments.tokens.folded_hashes)


def extract_function_words(sample: Sample) -> Stream:
    """Return the function words, ignoring case."""
    segments = sample.segments
    return segments.select_symbols(segments.tokens.folded_hashes, sample.is_function_word)


def extract_lowercase_content_words(sample: Sample) -> Stream:
    """Return the content words that have no capital, which excludes most names."""
    tokens = sample.segments.tokens
    selected = sample.is_content_word & (tokens.kinds == LOWER)
    return sample.segments.select_symbols(tokens.folded_hashes, selected)


def extract_punctuation(sample: Sample) -> Stream:
    """Return the punctuation, ignoring its typography."""
    tokens = sample.segments.tokens
    return sample.segments.select_symbols(tokens.folded_hashes, ~tokens.is_word)


def extract_frames(sample: Sample) -> Stream:
    """Return the function words and punctuation, with each content word reduced to its case."""
    tokens = sample.segments.tokens
    case_symbols = np.minimum(tokens.kinds, NUMBER).astype(np.uint64) + np.uint64(8)
    symbols = np.where(sample.is_content_word, case_symbols, tokens.folded_hashes)
    return sample.segments.select_symbols(symbols)


def extract_content_word_lengths(sample: Sample) -> Stream:
    """Return the character count of each content word, up to a maximum."""
    tokens = sample.segments.tokens
    lengths = np.minimum(tokens.ends - tokens.starts, _MAX_WORD_LENGTH)
    return sample.segments.select_symbols(lengths, sample.is_content_word)


def extract_segment_length_bins(sample: Sample) -> Stream:
    """Return one event per segment: its token count, masked or not, in half-octave bins."""
    offsets = sample.segments.offsets
    bins = np.round(2 * np.log2(np.diff(offsets) + 1)).astype(np.int64)
    return Stream(bins, np.arange(len(offsets)))


def extract_typography(sample: Sample) -> Stream:
    """Return the exact punctuation with its spacing, and the kind of each apostrophe in a word.

    Full stops and commas are left out. The mask is ignored.
    """
    tokens = sample.segments.tokens
    word_ids, first_positions = factorize(tokens.exact_hashes)
    kinds = [2 if "’" in word else "'" in word for word in tokens.get_token_texts(first_positions)]
    apostrophes = np.array(kinds, dtype=np.uint64)[word_ids]
    space_before = (tokens.gaps > NO_GAP).astype(np.uint64)
    punctuation = tokens.exact_hashes ^ space_before ^ np.roll(space_before, -1) * np.uint64(2)
    symbols = np.where(tokens.is_word, apostrophes, punctuation)
    selected = np.where(tokens.is_word, apostrophes > 0, ~match_words(tokens.folded_hashes, ". ,"))
    return filter_stream(symbols, selected, sample.segments.offsets)


def extract_segment_spacing(sample: Sample) -> Stream:
    """Return the number of spaces before each segment that starts mid-line, ignoring the mask."""
    tokens, offsets = sample.segments.tokens, sample.segments.offsets
    starts = offsets[:-1][np.diff(offsets) > 0]
    selected = np.zeros(len(tokens), dtype=bool)
    selected[starts] = tokens.gaps[starts] == GAP
    space_counts = np.clip(tokens.starts - np.roll(tokens.ends, 1), 1, _MAX_SENTENCE_SPACES)
    return filter_stream(space_counts, selected, offsets)


def extract_topic_prefixes(sample: Sample) -> Stream:
    """Return the first five letters of each content word, ignoring the mask."""
    tokens = sample.segments.tokens
    word_ids, first_positions = factorize(tokens.folded_hashes)
    words = tokens.get_token_texts(first_positions)
    prefixes = (word[:_TOPIC_PREFIX_LENGTH].lower() for word in words)
    symbols = np.fromiter(map(hash_string, prefixes), dtype=np.uint64)[word_ids]
    return filter_stream(symbols, sample.is_content_word, sample.segments.offsets)


def name_tokens(sample: Sample, stream: Stream, positions: Ints) -> list[str]:
    """Name events that are tokens. A masked content word is ``<word>``; spacing is not shown."""
    tokens = sample.segments.tokens
    first_positions = factorize(tokens.folded_hashes)[1]
    hashes = tokens.folded_hashes[first_positions].tolist()
    texts = tokens.get_token_texts(first_positions)
    by_hash = {key >> _FLAG_BITS: (key, text) for key, text in zip(hashes, texts, strict=True)}

    def name_symbol(symbol: int) -> str:
        if symbol in (START_SYMBOL, END_SYMBOL):
            return "<s>" if symbol == START_SYMBOL else "</s>"
        key, text = by_hash.get(symbol >> _FLAG_BITS, (0, "<word>"))
        kind = (symbol ^ key) & _KIND_MASK
        return text.upper() if kind == UPPER else text.title() if kind == TITLE else text.lower()

    return [name_symbol(symbol) for symbol in stream.symbols[positions].tolist()]


def name_values(sample: Sample, stream: Stream, positions: Ints) -> list[str]:
    """Name events that are small numbers."""
    return [str(value) for value in stream.symbols[positions].tolist()]
