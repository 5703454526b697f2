"""The ``inventory`` job: what a corpus contains, and what was left out when it was read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from quillprint.corpus.documents import Corpus, Note, format_names, summarize_notes
from quillprint.corpus.sources import read_corpus
from quillprint.exploration.options import InventoryOptions
from quillprint.exploration.phrases import Phrase, find_stock_phrases
from quillprint.features.duplicates import DuplicateKind, DuplicateMatch, find_duplicates
from quillprint.features.tuples import count_tuples
from quillprint.runtime.arrays import concatenate_ranges
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice
from quillprint.runtime.results import Result, Signature
from quillprint.text.tokens import Tokens, tokenize

_MIN_DISPUTED_WORDS = 20  # speakers do repeat each other's shorter messages
# (lowest tuple ratio, its meaning), from the results of ``quillprint study novelty``.
_NOVELTY_LEVELS = (
    (0.8, "would mostly copy it: under half of its six-word sequences would be new."),
    (0.65, "would partly copy it: half to three quarters of its six-word sequences would be new."),
    (0.5, "would seldom copy it: about four in five of its six-word sequences would be new."),
    (0.0, "would write almost only new text, but incoherently. Order 3 would read better."),
)


@dataclass(frozen=True)
class DocumentSummary:
    """One document as it was read."""

    id: str
    author: str | None
    words: int


@dataclass(frozen=True)
class AuthorSummary:
    """The counts of one author's texts. ``author`` is ``None`` for the texts that have none."""

    author: str | None
    documents: int
    words: int
    pairs: int
    triples: int
    tuple_ratio: float | None
    phrases: tuple[Phrase, ...]


@dataclass(frozen=True)
class Duplicate:
    """A document that is the ``same`` as ``original``, ``near`` to it, or a ``passage`` of it.

    ``share`` is the fraction of its word 5-grams that the original has too.
    """

    id: str
    author: str | None
    original: str
    original_author: str | None
    kind: DuplicateKind
    words: int
    share: float


@dataclass(frozen=True, kw_only=True)
class Inventory(Result):
    """The contents of a source. ``novelty`` is a sentence that interprets ``tuple_ratio``."""

    main_table = "authors"

    name: str
    words: int
    tuple_ratio: float | None
    novelty: str
    authors: tuple[AuthorSummary, ...]
    documents: tuple[DocumentSummary, ...]
    duplicates: tuple[Duplicate, ...]
    skipped: tuple[Note, ...]
    cut: tuple[Note, ...]
    remarks: tuple[Note, ...]


@job_function(InventoryOptions)
def inventory(options: InventoryOptions) -> Inventory:
    """Read a source as every job does, and list its authors, duplicates and skipped parts."""
    corpus = read_corpus(options.source, metadata=options.metadata)
    tokens = tokenize(corpus.texts, compounds=True)
    matches = find_duplicates(tokens)
    # Phrases and tuples keep hyphenated words whole, but words are counted as the other jobs do.
    word_counts = tokenize(corpus.texts).count_words().tolist()
    authors = _summarize_authors(corpus, tokens, word_counts, matches, options.phrases)
    ratio = authors[0].tuple_ratio if len(authors) == 1 else count_tuples(tokens.exact_hashes).ratio
    documents = tuple(
        DocumentSummary(document.id, document.author, word_count)
        for document, word_count in zip(corpus.documents, word_counts, strict=True)
    )
    duplicates = tuple(_describe_duplicate(documents, match) for match in matches)
    skipped, cut, remarks = (
        tuple(note for note in corpus.notes if note.kind == kind)
        for kind in ("skipped", "cut", "notice")
    )
    settings, inputs = {"phrases": options.phrases}, {"source": corpus.compute_fingerprint()}
    return Inventory(
        signature=Signature(job="corpus", settings=settings, seed=None, inputs=inputs),
        notices=(*summarize_notes(remarks), *_create_notices(authors, duplicates)),
        name=corpus.name,
        words=sum(word_counts),
        tuple_ratio=ratio,
        novelty=_describe_novelty(ratio),
        authors=authors,
        documents=documents,
        duplicates=duplicates,
        skipped=skipped,
        cut=cut,
        remarks=remarks,
    )


def _summarize_authors(
    corpus: Corpus,
    tokens: Tokens,
    text_lengths: list[int],
    matches: list[DuplicateMatch],
    max_phrases: int,
) -> tuple[AuthorSummary, ...]:
    """Return the authors by descending word count."""
    author_ids: dict[str | None, int] = {}
    labels = np.array([author_ids.setdefault(d.author, len(author_ids)) for d in corpus.documents])
    phrases: list[list[Phrase]] = [[]] * len(author_ids)
    if max_phrases:
        original_labels = labels.copy()  # a duplicate must not make its phrases look frequent
        original_labels[[match.text for match in matches]] = -1
        phrases = find_stock_phrases(tokens, original_labels, len(author_ids), max_phrases)
    order = np.argsort(labels, kind="stable")
    word_counts = np.bincount(labels, text_lengths).astype(int).tolist()
    offsets = np.searchsorted(labels[order], np.arange(len(author_ids) + 1)).tolist()
    summaries = []
    for (name, label), (start, stop) in zip(author_ids.items(), pairwise(offsets), strict=True):
        texts = order[start:stop]
        positions = concatenate_ranges(tokens.offsets[texts], tokens.offsets[texts + 1])
        counts = stop - start, word_counts[label], *count_tuples(tokens.exact_hashes[positions])
        summaries.append(AuthorSummary(name, *counts, tuple(phrases[label])))
    return tuple(sorted(summaries, key=lambda summary: -summary.words))


def _describe_duplicate(documents: tuple[DocumentSummary, ...], match: DuplicateMatch) -> Duplicate:
    copy, original = documents[match.text], documents[match.original]
    return Duplicate(
        copy.id, copy.author, original.id, original.author, match.kind, copy.words, match.overlap
    )


def _describe_novelty(ratio: float | None) -> str:
    """Return what the tuple ``ratio`` means for a Markov chain of order 2."""
    if ratio is None:
        return "There is too little text to tell what an imitation would be like."
    outcome = next(text for minimum, text in _NOVELTY_LEVELS if ratio >= minimum)
    return f"A Markov chain of order 2 that is trained on this corpus {outcome}"


def _create_notices(
    authors: tuple[AuthorSummary, ...], duplicates: tuple[Duplicate, ...]
) -> Iterator[Notice]:
    if disputed_ids := [
        duplicate.id
        for duplicate in duplicates
        if duplicate.words >= _MIN_DISPUTED_WORDS and duplicate.author != duplicate.original_author
    ]:
        yield Notice(
            "duplicates_across_authors",
            f"Some texts are also filed under another author ({format_names(disputed_ids)}). "
            "Remove one of each pair before you attribute.",
        )
    if len(authors) > 1 and any(summary.author is None for summary in authors):
        message = "Some texts have no author, so they cannot serve as known texts."
        yield Notice("unlabelled_texts", message)
