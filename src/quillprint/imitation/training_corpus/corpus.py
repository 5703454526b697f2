"""The training corpus: one array of token ids, with a boundary token around each sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quillprint.imitation.training_corpus.delimiters import pair_delimiters
from quillprint.imitation.training_corpus.lexicon import (
    BOUNDARY,
    JOINS_LEFT,
    WORD,
    Lexicon,
    build_lexicon,
    concatenate_lexicons,
    deduplicate_lexicon,
    fold_text,
)
from quillprint.imitation.training_corpus.syntax import Syntax
from quillprint.runtime.arrays import Bools, Ints, compute_offsets, concatenate_ranges
from quillprint.text.sentences import Sentences
from quillprint.text.tokens import Tokens, tokenize

_CAPITALIZATION_SAMPLE_SIZE = 2000  # sentences


@dataclass(frozen=True)
class Spans:
    """The ranges ``starts[i]:stops[i]`` of positions in a training corpus."""

    starts: Ints
    stops: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, selection: Ints | Bools) -> Spans:
        return Spans(self.starts[selection], self.stops[selection])


@dataclass(frozen=True)
class TrainingCorpus:
    """Sentence ``i`` lies between ``boundaries[i]`` and ``boundaries[i + 1]`` in ``token_ids``.

    ``delimiter_states`` has, at each position, a bit for each kind of open quotation or bracket.
    ``document_indices`` and ``starts_paragraph`` have shape (n_sentences,). Only a corpus of
    annotated texts has a ``syntax``.
    """

    lexicon: Lexicon
    token_ids: Ints
    delimiter_states: Ints
    document_indices: Ints
    starts_paragraph: Bools
    syntax: Syntax | None = None

    def __len__(self) -> int:
        return len(self.document_indices)

    @cached_property
    def boundaries(self) -> Ints:
        return np.flatnonzero(self.token_ids == BOUNDARY)

    @cached_property
    def word_counts(self) -> Ints:
        """The number of words in each sentence."""
        return np.add.reduceat(
            self.lexicon.counts_as_word[self.token_ids], self.boundaries[:-1], dtype=np.int32
        )

    @cached_property
    def capitalizes_sentences(self) -> bool:
        """Whether the sentences mostly begin with a capital letter."""
        first_ids = self.token_ids[
            self.boundaries[: -1 : len(self) // _CAPITALIZATION_SAMPLE_SIZE + 1] + 1
        ]
        first_letters = [
            chr(code) for code in self.lexicon.codes[self.lexicon.offsets[first_ids]].tolist()
        ]
        return sum(map(str.isupper, first_letters)) > 4 * sum(map(str.islower, first_letters))

    @cached_property
    def is_mostly_posts(self) -> bool:
        """Whether the documents are mostly a sentence or two each, as chat messages are."""
        return len(self) <= 2 * len(np.unique(self.document_indices))

    def has_words(self) -> bool:
        return bool(self.lexicon.has_flag(WORD)[self.token_ids].any())

    def get_sentence_indices(self, positions: Ints) -> Ints:
        return np.searchsorted(self.boundaries, positions, side="right") - 1

    def get_positions(self, sentences: Ints) -> Ints:
        """Return the positions of ``sentences``, each with its leading boundary, and the last."""
        positions = concatenate_ranges(self.boundaries[sentences], self.boundaries[sentences + 1])
        return np.append(positions, self.boundaries[-1])

    def select(self, sentences: Ints) -> TrainingCorpus:
        positions = self.get_positions(sentences)
        return replace(
            self,
            token_ids=self.token_ids[positions],
            delimiter_states=self.delimiter_states[positions],
            document_indices=self.document_indices[sentences],
            starts_paragraph=self.starts_paragraph[sentences],
            syntax=self.syntax.select(positions) if self.syntax else None,
        )

    def drop_unused_tokens(self) -> TrainingCorpus:
        """Drop the lexicon entries that no sentence uses, such as an excluded author's."""
        is_used = np.zeros(len(self.lexicon), dtype=bool)
        is_used[self.token_ids] = True
        if is_used.all():
            return self
        new_ids = (np.cumsum(is_used) - 1).astype(np.int32)
        lexicon = self.lexicon.select(np.flatnonzero(is_used))
        return replace(self, lexicon=lexicon, token_ids=new_ids[self.token_ids])

    def find_phrase(self, phrase_tokens: Sequence[str]) -> Spans:
        """Return the occurrences of ``phrase_tokens``, ignoring case and tokenization."""
        phrase = fold_text("".join(phrase_tokens))
        token_offsets = set(compute_offsets([len(token) for token in phrase_tokens]).tolist())
        prefix_matches: dict[int, list[Spans]] = {}
        for start in range(len(phrase)):
            if start and start not in prefix_matches:
                continue
            for stop in range(start + 1, len(phrase) + 1):
                if not (token_ids := self.lexicon.ids_by_folded_text.get(phrase[start:stop])):
                    continue
                is_match = np.zeros(len(self.lexicon), dtype=bool)
                is_match[token_ids] = True
                if start not in token_offsets and phrase[start - 1] != "-":
                    is_match &= self.lexicon.has_flag(JOINS_LEFT)
                if is_match.any():
                    prefix_matches.setdefault(stop, []).append(
                        self._extend_matches(prefix_matches.get(start), is_match)
                    )
        return _concatenate_spans(prefix_matches.get(len(phrase), []))

    def _extend_matches(self, prefix_matches: list[Spans] | None, is_match: Bools) -> Spans:
        if prefix_matches is None:
            starts = np.flatnonzero(is_match[self.token_ids])
            return Spans(starts, starts + 1)
        spans = _concatenate_spans(prefix_matches)
        spans = spans[is_match[self.token_ids[spans.stops]]]
        return Spans(spans.starts, spans.stops + 1)


def build_corpus(tokens: Tokens, sentences: Sentences) -> TrainingCorpus:
    """Build the training corpus of tokenized texts."""
    first_indices = sentences.offsets[:-1]
    pairing = pair_delimiters(
        tokens, np.append(first_indices[sentences.starts_paragraph], len(tokens))
    )
    lexicon, token_ids = build_lexicon(tokens, pairing.roles)
    # A boundary has the delimiter state in which its sentence starts.
    initial_states = np.where(
        sentences.starts_paragraph, 0, pairing.delimiter_states[first_indices - 1]
    )
    return TrainingCorpus(
        lexicon,
        np.insert(token_ids, sentences.offsets, BOUNDARY),
        np.insert(pairing.delimiter_states, sentences.offsets, np.append(initial_states, 0)),
        tokens.get_text_indices(first_indices).astype(np.int32),
        sentences.starts_paragraph,
    )


def merge_corpora(corpora: Sequence[TrainingCorpus]) -> TrainingCorpus:
    """Concatenate ``corpora`` under one lexicon. Document indices are unchanged."""
    lexicon, new_ids = deduplicate_lexicon(
        concatenate_lexicons([corpus.lexicon for corpus in corpora])
    )
    id_offsets = compute_offsets([len(corpus.lexicon) for corpus in corpora])
    token_ids = [
        new_ids[offset:].take(corpus.token_ids[:-1])
        for corpus, offset in zip(corpora, id_offsets, strict=False)
    ]
    return TrainingCorpus(
        lexicon,
        np.concatenate([*token_ids, np.full(1, BOUNDARY, dtype=np.int32)]),
        np.concatenate(
            [*(corpus.delimiter_states[:-1] for corpus in corpora), np.zeros(1, dtype=np.uint8)]
        ),
        np.concatenate([corpus.document_indices for corpus in corpora]),
        np.concatenate([corpus.starts_paragraph for corpus in corpora]),
    )


def build_phrase_corpus(phrase: str) -> TrainingCorpus:
    """Build a corpus whose only sentence is ``phrase``."""
    tokens = tokenize([phrase], compounds=True)
    return build_corpus(tokens, Sentences(tokens.offsets, np.ones(1, dtype=bool)))


def _concatenate_spans(parts: list[Spans]) -> Spans:
    empty = np.zeros(0, dtype=np.int64)
    starts = np.concatenate([empty, *(part.starts for part in parts)])
    stops = np.concatenate([empty, *(part.stops for part in parts)])
    return Spans(starts, stops)[np.argsort(starts, kind="stable")]
