"""The study's training rows, test rows, and rewrites of the test rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Corpus, Document, format_names
from quillprint.runtime.arrays import Bools, Ints
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.scoring.training_set import encode_authors, encode_works
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

_TEST_FRACTION = 0.25
_MAX_SHORT_TEXT_WORDS = 100  # posts and the thesis's own rows are not split
_MIN_TRAINING_ROWS = 10


@dataclass(frozen=True)
class Rows:
    """Texts with integer author and work labels."""

    ids: tuple[str, ...]
    texts: tuple[str, ...]
    authors: Ints
    works: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, selection: Bools | Ints) -> Rows:
        indices = np.arange(len(self))[selection]
        ids, texts = (tuple(column[row] for row in indices) for column in (self.ids, self.texts))
        return Rows(ids, texts, self.authors[indices], self.works[indices])


@dataclass(frozen=True)
class Split:
    """Training and test rows with no text in common. ``names`` lists the authors by label."""

    names: tuple[str, ...]
    unit: str
    train: Rows
    test: Rows
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class RewrittenRows:
    """``texts[i]`` is the rewrite of the test row with index ``rows[i]``."""

    name: str
    kind: str
    rows: Ints
    texts: Sequence[str]


def split_rows(
    corpus: Corpus, test: Corpus | None, unit: str | None, max_rows: int, seed: int
) -> Split:
    """Split into rows. Without ``test``, a quarter of each author's is held out, in whole works."""
    rng, names = np.random.default_rng(seed), encode_authors(corpus.documents)[0]
    if unit is None:
        median_words = np.median(tokenize(corpus.texts).count_words())
        unit = "text" if median_words <= _MAX_SHORT_TEXT_WORDS else "sentence"
    train, notices = _build_rows(corpus, names, unit), []
    if test is None:
        is_test = _select_test_rows(train, rng)
        train, test_rows = train[~is_test], train[is_test]
        notices += _report_shared_works(train, test_rows, names)
    else:
        test_rows = _build_rows(test, names, unit)
    test_texts = set(test_rows.texts)
    if (is_copy := np.array([text in test_texts for text in train.texts], dtype=bool)).any():
        message = f"Training rows left out as copies of test rows: {is_copy.sum():,}."
        notices.append(Notice("test_copies_excluded", message))
    train, max_test_rows = train[~is_copy], round(max_rows * _TEST_FRACTION)
    if len(train) > max_rows - max_test_rows or len(test_rows) > max_test_rows:
        total = len(train) + len(test_rows)
        train = _sample_rows(train, max_rows - max_test_rows, rng)
        test_rows = _sample_rows(test_rows, max_test_rows, rng)
        summary = f"Of {total:,} rows, {len(train) + len(test_rows):,} were drawn at random."
        remedy = t"Raise {OptionRef('max_rows')} to use more."
        notices.append(Notice("rows_sampled", t"{summary} {remedy}"))
    _check_sizes(train, names, unit)
    return Split(names, unit, train, test_rows, tuple(notices))


def match_rewrite(name: str, corpus: Corpus, split: Split) -> tuple[RewrittenRows, list[Notice]]:
    """Match external rewrites to the test rows: by id if any is shared, else by position."""
    rows_by_id = {row_id: row for row, row_id in enumerate(split.test.ids)}
    pairs = [(rows_by_id[item.id], item) for item in corpus.documents if item.id in rows_by_id]
    notices = []
    if not pairs and len(corpus.documents) == len(rows_by_id):
        pairs = list(enumerate(corpus.documents))
        message = f"{corpus.name} has none of the test rows' ids, so it is read row for row."
        notices.append(Notice("rewrites_matched_by_position", message))
    if not pairs:
        raise InputError(
            t"No id in {corpus.name} is a test row's, such as {split.test.ids[0]}. Give the "
            t"originals with {OptionRef('test')}, and {OptionRef('unit', 'text')} if they were "
            t"rewritten as whole texts."
        )
    for row, document in pairs:
        author = split.names[split.test.authors[row]]
        if document.author and normalize_author(document.author) != normalize_author(author):
            raise InputError(
                f"{corpus.name} gives {document.id} to {document.author}, but its test row is by "
                f"{author}. Keep the originals' ids and order, or take the authors out."
            )
    if len(pairs) < max(len(rows_by_id), len(corpus.documents)):
        message = (
            f"{corpus.name} has {len(corpus.documents):,} rows and the test has "
            f"{len(rows_by_id):,}. The {len(pairs):,} that share an id are scored."
        )
        notices.append(Notice("rewrites_partly_matched", message))
    pairs.sort(key=lambda pair: pair[0])
    rows, texts = np.array([row for row, _ in pairs]), [document.text for _, document in pairs]
    return RewrittenRows(name, "elsewhere", rows, texts), notices


def _build_rows(corpus: Corpus, names: tuple[str, ...], unit: str) -> Rows:
    labels_by_author = {normalize_author(name): label for label, name in enumerate(names)}
    author_names = {str(document.author) for document in corpus.documents}
    if unknown_authors := sorted(
        name for name in author_names if normalize_author(name) not in labels_by_author
    ):
        raise InputError(
            f"{corpus.name} has authors with no training texts: {format_names(unknown_authors)}. "
            "Add their texts to the corpus, or take them out of the test."
        )
    documents = corpus.documents
    document_indices: Ints = np.arange(len(documents))
    if unit == "sentence":
        documents, document_indices = _split_into_sentences(corpus)
    author_keys = (normalize_author(str(document.author)) for document in corpus.documents)
    authors = np.array([labels_by_author[key] for key in author_keys])
    ids = tuple(document.id for document in documents)
    texts = tuple(document.text for document in documents)
    if not ids:
        raise InputError(f"{corpus.name} holds no words. Give texts with sentences in them.")
    works = encode_works(corpus.documents)
    return Rows(ids, texts, authors[document_indices], works[document_indices])


def _split_into_sentences(corpus: Corpus) -> tuple[tuple[Document, ...], Ints]:
    tokens = tokenize(corpus.texts)
    offsets = split_sentences(tokens).offsets
    has_words = tokens.count_words(offsets) > 0
    starts, stops = offsets[:-1][has_words], offsets[1:][has_words]
    document_indices = tokens.get_text_indices(starts)
    sentence_counts = Counter[int]()
    sentences = []
    texts = tokens.get_span_texts(starts, stops)
    for index, text in zip(document_indices.tolist(), texts, strict=True):
        sentence_counts[index] += 1
        document = corpus.documents[index]
        sentence_id = f"{document.id}#{sentence_counts[index]}"
        sentences.append(replace(document, id=sentence_id, text=" ".join(text.split())))
    return tuple(sentences), document_indices


def _select_test_rows(rows: Rows, rng: np.random.Generator) -> Bools:
    is_test = np.zeros(len(rows), dtype=bool)
    for author in np.unique(rows.authors):
        author_rows = np.flatnonzero(rows.authors == author)
        works, sizes = np.unique(rows.works[author_rows], return_counts=True)
        if len(works) == 1:
            is_test[author_rows[int(len(author_rows) * (1 - _TEST_FRACTION)) :]] = True
            continue
        order = rng.permutation(len(works))
        count = 1 + abs(np.cumsum(sizes[order])[:-1] - len(author_rows) * _TEST_FRACTION).argmin()
        is_test[author_rows] = np.isin(rows.works[author_rows], works[order[:count]])
    return is_test


def _report_shared_works(train: Rows, test: Rows, names: tuple[str, ...]) -> list[Notice]:
    authors = [names[index] for index in np.unique(test.authors[np.isin(test.works, train.works)])]
    message = (
        f"Only one work is known for {format_names(authors)}. Its last quarter is the test, so "
        "its subject helps the adversary."
    )
    return [Notice("single_work", message)] if authors else []


def _sample_rows(rows: Rows, count: int, rng: np.random.Generator) -> Rows:
    return rows[np.sort(rng.permutation(len(rows))[:count])]


def _check_sizes(train: Rows, names: tuple[str, ...], unit: str) -> None:
    sizes = np.bincount(train.authors, minlength=len(names))
    if sparse_authors := [names[label] for label in np.flatnonzero(sizes < _MIN_TRAINING_ROWS)]:
        remedy = t", or use {OptionRef('unit', 'sentence')}" if unit == "text" else t""
        raise InputError(
            t"The study needs {_MIN_TRAINING_ROWS} training {unit}s by each author, apart from "
            t"the test rows, and has fewer by {format_names(sparse_authors)}. Add texts, or take "
            t"them out{remedy}."
        )
