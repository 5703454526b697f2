"""The input of every feature extractor: segments of text, with their analyses cached."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from quillprint.features.counting import Stream, Vocabulary, factorize
from quillprint.features.function_words import get_english_function_words
from quillprint.features.streams import build_word_stream, filter_stream
from quillprint.runtime.arrays import Bools, Hashes, Ints, compute_offsets
from quillprint.runtime.errors import OptionError
from quillprint.text.tokens import Tokens, tokenize
lazy from quillprint.text.annotation import Annotation, annotate
lazy from quillprint.text.lemmas import lemmatize_tokens

type WordSplitter = Callable[[str], list[str]]

CANONICALIZERS: dict[str, Callable[[str], str]] = {
    "normalize-whitespace": lambda text: " ".join(text.split()),
    "unify-case": str.lower,
}


@dataclass(frozen=True)
class WordSequences:
    """Texts as word ids. Text ``i`` is ``word_ids[offsets[i]:offsets[i + 1]]``.

    A word id is an index into ``token_texts``, the distinct words.
    """

    token_texts: list[str]
    word_ids: Ints
    offsets: Ints
    _symbols: dict[Callable[[str], int], Hashes] = field(default_factory=dict, repr=False)

    def encode_words(self, encode: Callable[[str], int]) -> Stream:
        """Return the stream of ``encode(word)``, calling ``encode`` once per distinct word."""
        if encode not in self._symbols:
            self._symbols[encode] = np.fromiter(map(encode, self.token_texts), dtype=np.uint64)
        return Stream(self._symbols[encode][self.word_ids], self.offsets)


@dataclass(frozen=True)
class Segments:
    """Spans of tokens: segment ``i`` is ``offsets[i]:offsets[i + 1]`` of ``tokens``.

    ``mask`` is false for the tokens to leave out, such as those in quotations.
    """

    tokens: Tokens
    offsets: Ints
    mask: Bools | bool = True

    def select_symbols(self, symbols: Ints, selected: Bools | bool = True) -> Stream:
        """Return a row per segment with the ``symbols`` of its selected, unmasked tokens."""
        keep = np.broadcast_to(selected & self.mask, len(symbols))
        return filter_stream(symbols, keep, self.offsets)


class Sample:
    """The texts or segments to count. Each analysis runs once, when an extractor first needs it.

    Args:
        texts: The texts, or segments of texts that are tokenized already.
        language: The language code for the tagger and the parser.
        canonicalizers: Names from ``CANONICALIZERS``. They apply to words and characters, not to
            sentences or grammar.
        cache: Whether parses may be stored in the parse cache.
        given_trees: Whether to use the trees of texts from ``read_brackets``. By default these are
            parsed again, since a difference between parsers would look like one between authors.
        function_words: The folded hashes of the function words. Default: the English list.
    """

    def __init__(
        self,
        texts: Sequence[str] | Segments,
        language: str = "en",
        canonicalizers: Sequence[str] = tuple(CANONICALIZERS),
        cache: bool = True,
        given_trees: bool = False,
        function_words: Hashes | None = None,
    ) -> None:
        if unknown := set(canonicalizers) - CANONICALIZERS.keys():
            raise OptionError(
                f"There is no canonicalizer {min(unknown)!r}. "
                f"Choose from: {', '.join(CANONICALIZERS)}."
            )
        self.language, self.canonicalizers = language, canonicalizers
        self.cache, self.given_trees = cache, given_trees
        self._source, self._function_words = texts, function_words
        self._split_words: dict[WordSplitter, WordSequences] = {}

    @classmethod
    def from_tokens(
        cls, tokens: Tokens, language: str = "en", *, function_words: Hashes | None = None
    ) -> Self:
        """Return a sample with one segment for each text of ``tokens``."""
        return cls(Segments(tokens, tokens.offsets), language, function_words=function_words)

    @property
    def texts(self) -> Sequence[str]:
        """The text of each segment."""
        return self.tokens.texts if isinstance(self._source, Segments) else self._source

    @cached_property
    def segments(self) -> Segments:
        """The segments as spans within their source texts, with the token mask."""
        if isinstance(self._source, Segments):
            return self._source
        tokens = tokenize(self._source)
        return Segments(tokens, tokens.offsets)

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens, with each segment as a separate text and no mask."""
        tokens, offsets = self.segments.tokens, self.segments.offsets
        if np.array_equal(offsets, tokens.offsets):
            return tokens
        return tokens.select_spans(offsets[:-1], offsets[1:])

    @property
    def function_words(self) -> Hashes:
        """The folded hashes of the function words."""
        if self._function_words is None:
            return get_english_function_words()
        return self._function_words

    @cached_property
    def is_function_word(self) -> Bools:
        """Whether each token of ``segments.tokens`` is a function word."""
        return Vocabulary(self.function_words, (1, 1)).find(self.segments.tokens.folded_hashes) >= 0

    @cached_property
    def is_content_word(self) -> Bools:
        """Whether each token of ``segments.tokens`` is a word but not a function word."""
        return self.segments.tokens.is_word & ~self.is_function_word

    @cached_property
    def words(self) -> WordSequences:
        """The words without punctuation. A contraction is one word."""
        tokens, ignore_case = self.tokens, "unify-case" in self.canonicalizers
        hashes = tokens.folded_hashes if ignore_case else tokens.exact_hashes
        word_ids, first_positions = factorize(hashes[tokens.word_indices])
        joined = "\n".join(tokens.get_token_texts(tokens.word_indices[first_positions]))
        joined = joined.replace("’", "'").replace("\xad", "")
        token_texts = (joined.lower() if ignore_case else joined).split("\n") if joined else []
        return WordSequences(token_texts, word_ids, build_word_stream(tokens).offsets)

    @cached_property
    def lemmas(self) -> WordSequences:
        """The lemma of each tagged token that has a letter or a digit. "Didn't" is do, not."""
        lemmas, lemma_ids = lemmatize_tokens(self.tagged)
        is_word = np.array([any(map(str.isalnum, lemma)) for lemma in lemmas], dtype=bool)[
            lemma_ids
        ]
        return WordSequences(
            lemmas, lemma_ids[is_word], compute_offsets(is_word)[self.tagged.bounds]
        )

    @cached_property
    def tagged(self) -> Annotation:
        """The texts with part-of-speech tags. An existing parse is reused."""
        return self.parsed if "parsed" in vars(self) else self._annotate(parse=False)

    @cached_property
    def parsed(self) -> Annotation:
        """The texts with tags and trees."""
        return self._annotate(parse=True)

    def canonicalize_texts(self) -> Iterable[str]:
        """Return the texts with the canonicalizers applied."""
        texts: Iterable[str] = self.texts
        for name in self.canonicalizers:
            texts = map(CANONICALIZERS[name], texts)
        return texts

    def split_words(self, split: WordSplitter) -> WordSequences:
        """Return the words that ``split``, another program's tokenizer, finds in the texts."""
        if split not in self._split_words:
            ids: dict[str, int] = {}
            rows = [
                np.array([ids.setdefault(word, len(ids)) for word in split(text)], dtype=np.int32)
                for text in self.canonicalize_texts()
            ]
            word_ids = np.concatenate([np.empty(0, dtype=np.int32), *rows])
            offsets = compute_offsets([len(row) for row in rows])
            self._split_words[split] = WordSequences(list(ids), word_ids, offsets)
        return self._split_words[split]

    def _annotate(self, *, parse: bool) -> Annotation:
        # ``str`` drops the trees that a text from ``read_brackets`` carries.
        texts = self.texts if self.given_trees else [str(text) for text in self.texts]
        return annotate(texts, language=self.language, parse=parse, cache=self.cache)
