"""``TargetAuthor``: a model of the style to adopt, built once and used for many drafts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from quillprint.attribution.author_ranks import AuthorRank, AuthorRanker
from quillprint.corpus.authors import has_incidental_labels, normalize_author
from quillprint.corpus.documents import Corpus, format_names
from quillprint.corpus.options import Source
from quillprint.corpus.sources import read_corpus
from quillprint.features.background import load_background_profile
from quillprint.features.ngram_totals import NgramProfile, NgramTotals, build_ngram_profile
from quillprint.rewriting.drafts import Draft, Span
from quillprint.rewriting.goals import StyleGoal
from quillprint.rewriting.objectives import NgramObjective
from quillprint.rewriting.reasons import ReasonWording
from quillprint.rewriting.reference_texts import check_word_count, exclude_copies
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.text.languages import is_english
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

_WORDING = ReasonWording(
    effect="more like the author's writing",
    removed="Others write “{token}” {ratio:.1f} times as often as the author.",
    added="The author writes “{token}” {ratio:.1f} times as often as others.",
)
_ROLE = "the author's texts"
_MIN_CONTRAST_WORDS = 5000
_MAX_CONTRAST_CHARACTERS = 4_000_000
_MIN_OWN_SENTENCE_TOKENS = 7  # a shorter sentence can recur by chance


class TargetAuthor:
    """An author's style, contrasted with ordinary prose and with the source's other authors.

    Args:
        like: Texts by the author, or a corpus of several authors.
        author: The author to adopt. By default all of ``like`` is taken as one style.
        metadata: A table that gives each file's author.
        drafts: Drafts to leave out of ``like``, if they occur there.
        seed: The seed of the attributors.
    """

    def __init__(
        self,
        like: Source,
        author: str | None = None,
        *,
        metadata: Source | None = None,
        drafts: Sequence[Draft] = (),
        seed: int = 0,
    ) -> None:
        corpus = read_corpus(like, metadata=metadata)
        self.fingerprints = {"like": corpus.compute_fingerprint()}
        corpus, self.notices = exclude_copies(
            corpus, [draft.text for draft in drafts], _ROLE, "it is the draft itself"
        )
        self.name = _resolve_author(corpus, author)
        names = _list_authors(corpus)
        if author is None and len(names) > 1 and not has_incidental_labels(corpus):
            self.notices.append(
                Notice(
                    "blended_authors",
                    t"The texts are labelled with {len(names):,} authors ({format_names(names)}), "
                    t"and were taken as one style. To adopt only one, set {OptionRef('author')}.",
                )
            )
        author_corpus, other_corpus = corpus, None
        if author is not None:
            author_corpus, other_corpus = (
                replace(
                    corpus,
                    documents=tuple(
                        item for item in corpus.documents if (item.author == self.name) == is_author
                    ),
                )
                for is_author in (True, False)
            )
        profile = build_ngram_profile(author_corpus.texts)
        self.notices += check_word_count(profile.word_count, _ROLE)
        if not is_english(author_corpus.texts):
            raise InputError(
                t"The author's texts do not read as English, and only English is restyled. Give "
                t"English texts as {OptionRef('like')}."
            )
        if other_corpus and not other_corpus.documents:
            other_corpus = None
        objective = NgramObjective(_build_contrast(other_corpus), (profile,))
        self.goal = StyleGoal(objective, _WORDING, author_corpus.texts, normalizes_typography=False)
        self.ranker = AuthorRanker(author_corpus, other_corpus, seed)

    def standings(self, text: str) -> tuple[AuthorRank, ...]:
        """Return the author's rank under each attributor. The first call trains them.

        Args:
            text: The text to attribute.
        """
        return self.ranker.rank_author([text])[0]

    def protect_own_sentences(self, draft: Draft) -> Draft:
        """Protect the sentences that the author wrote, as in a co-written document.

        Args:
            draft: A draft, some of whose sentences may occur in the author's texts.
        """
        spans = [span for key, span in _hash_sentences([draft.text]) if key in self._sentence_keys]
        return replace(draft, protected_spans=(*draft.protected_spans, *spans))

    @cached_property
    def _sentence_keys(self) -> set[int]:
        return {key for key, _ in _hash_sentences(self.goal.example_texts)}


def _hash_sentences(texts: Sequence[str]) -> Iterator[tuple[int, Span]]:
    """Yield the hash of the tokens, and the span, of each sentence that is not short."""
    tokens = tokenize(texts)
    offsets = split_sentences(tokens).offsets
    for index in np.flatnonzero(np.diff(offsets) >= _MIN_OWN_SENTENCE_TOKENS):
        first, stop = offsets[index : index + 2]
        span = int(tokens.starts[first]), int(tokens.ends[stop - 1])
        yield hash(tokens.folded_hashes[first:stop].tobytes()), span


def _list_authors(corpus: Corpus) -> list[str]:
    return sorted({document.author for document in corpus.documents if document.author})


def _resolve_author(corpus: Corpus, author: str | None) -> str | None:
    """Return the corpus's spelling of ``author``, or else its only author's name."""
    names = _list_authors(corpus)
    if author is None:
        return names[0] if len(names) == 1 else None
    for name in names:
        if normalize_author(name) == normalize_author(author):
            return name
    if not names:
        raise InputError(t"{corpus.name} names no authors. Leave out {OptionRef('author')}.")
    raise InputError(f"{corpus.name} has no text by {author}. Choose from: {format_names(names)}.")


def _build_contrast(others: Corpus | None) -> NgramProfile:
    """Return the profile of ordinary prose, mixed equally with that of enough ``others``."""
    background = load_background_profile()
    if others is None:
        return background
    fraction = min(_MAX_CONTRAST_CHARACTERS / max(sum(map(len, others.texts)), 1), 1)
    profile = build_ngram_profile([text[: int(fraction * len(text))] for text in others.texts])
    if profile.word_count < _MIN_CONTRAST_WORDS:
        return background
    word_count, totals = min(profile.word_count, background.word_count), {}
    for view, first in background.totals.items():
        second = profile.totals[view]
        scales = word_count / background.word_count, word_count / profile.word_count
        keys, indices = np.unique(np.concatenate([first.keys, second.keys]), return_inverse=True)
        counts = np.concatenate([first.counts * scales[0], second.counts * scales[1]])
        total = round(first.total * scales[0] + second.total * scales[1])
        totals[view] = NgramTotals(keys, np.bincount(indices, counts), total)
    return NgramProfile(2 * word_count, totals)
