"""The reference texts of a verification: the known writer's works, and those of other writers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Corpus, Document, format_names
from quillprint.features.fingerprints import compute_fingerprints, create_duplicate_notices
from quillprint.runtime.arrays import Ints, compute_offsets
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.scoring.other_writers import (
    find_original_texts,
    group_by_writer,
    remove_known_writers,
)
from quillprint.text.tokens import Tokens, concatenate_tokens, tokenize

KNOWN_WRITER = 0  # the known writer's index
_SINGLE_WRITER_REMEDY = (
    "Verification needs two or more other writers: give several texts by each, labelled by author. "
    "To decide between just two writers, use `attribute`."
)

_MIN_WORK_WORDS, _JOINED_WORK_WORDS = 200, 1000
_MIN_OTHER_WORKS, _MIN_OTHER_WORDS = 4, 3000
_MAX_OTHER_WORKS, _MIN_SAMPLED_WORKS_PER_WRITER = 100, 4  # more cost time and add little
# A directory with such a name is named for its role, and not for an author.
_ROLE_NAME = re.compile(
    "known|other|suspect|background|impost|reference|population|compar|control|writers|authors",
    re.IGNORECASE,
)

type _Work = list[int]  # document indices


@dataclass(frozen=True)
class Population:
    """One text per work, sorted by ``writers``, each work's writer index.

    ``repeats`` has, for each questioned text, the id of a known text that holds much of it.
    """

    tokens: Tokens
    writers: Ints
    repeats: tuple[str | None, ...]
    notices: tuple[Notice, ...]

    @property
    def known_word_count(self) -> int:
        """The number of words by the known writer."""
        return int(self.tokens.count_words()[self.writers == KNOWN_WRITER].sum())


def split_by_author(corpus: Corpus, author: str | None) -> tuple[list[Document], list[Document]]:
    """Return the documents of ``author``, and the rest. ``None`` requires a single author."""
    counts = Counter(document.author for document in corpus.documents if document.author)
    names = format_names(list(counts))
    if author is None:
        # A single file's author is its file name, so only a label that recurs means anything.
        if sum(count > 1 for count in counts.values()) > 1:
            raise InputError(
                t"{corpus.name} has texts by {names}, and verification is of one author. "
                t"Name that one with {OptionRef('author')}, or give their texts alone."
            )
        return list(corpus.documents), []
    if normalize_author(author) not in map(normalize_author, counts):
        raise InputError(f"{corpus.name} has no text by {author}. Choose from: {names}.")
    known: list[Document] = []
    others: list[Document] = []
    for document in corpus.documents:
        is_known = normalize_author(document.author or "") == normalize_author(author)
        (known if is_known else others).append(document)
    return known, others


def check_directory_names(known: object, others: object, documents: Sequence[Document]) -> None:
    """Raise if the sources ``known`` and ``others`` are two authors' directories of one corpus.

    Each file of a flat directory is labelled with its own name, so the ``documents`` of ``others``
    would pass for many writers' texts.
    """
    directories = [
        Path(source).resolve()
        for source in (known, others)
        if isinstance(source, str | Path) and Path(source).is_dir()
    ]
    if len(directories) < 2 or any(_ROLE_NAME.search(path.name) for path in directories):
        return
    known_path, others_path = directories
    is_flat = all(document.author == Path(document.id).stem for document in documents)
    if is_flat and known_path.parent == others_path.parent:
        raise InputError(
            f"The directory {others_path.name} is beside {known_path.name} and has no "
            "subdirectories, so its texts are taken to be by one writer. If they are not, rename "
            f"it to others. {_SINGLE_WRITER_REMEDY}"
        )


def build_population(
    known: Sequence[Document],
    others: Sequence[Document],
    questioned: Tokens,
    questioned_ids: Sequence[str],
    seed: int,
) -> Population:
    """Group the documents into works, drop the unusable ``others``, and sample the remainder."""
    notices: list[Notice] = []
    if (
        len({normalize_author(document.author or "") for document in known}) == 1
        and known[0].author
    ):
        others = remove_known_writers(others, [known[0].author], notices)
    known_tokens = tokenize([document.text for document in known])
    fingerprints = compute_fingerprints(known_tokens, tuple(document.id for document in known))
    repeats = tuple(fingerprints.find_originals(questioned))
    notices += create_duplicate_notices(zip(questioned_ids, repeats, strict=True))
    known_works = _group_into_works(known, range(len(known)), known_tokens.count_words())
    known_tokens = _join_works(known_tokens, known_works)

    other_tokens = tokenize([document.text for document in others])
    compared_tokens = concatenate_tokens([known_tokens, questioned])
    compared = compute_fingerprints(compared_tokens, ("",) * len(compared_tokens.texts))
    originals = find_original_texts(others, other_tokens, [compared], notices)
    word_counts = other_tokens.count_words()
    groups = group_by_writer(others, originals, word_counts, notices)
    writers = [_group_into_works(others, group, word_counts) for group in groups]
    writers = _sample_works(writers, np.random.default_rng(seed), notices)
    other_tokens = _join_works(other_tokens, [work for works in writers for work in works])
    _check_other_works(other_tokens.count_words(), len(writers), notices)

    labels = np.repeat(np.arange(len(writers) + 1), [len(known_works), *map(len, writers)])
    tokens = concatenate_tokens([known_tokens, other_tokens])
    return Population(tokens, labels, repeats, tuple(notices))


def _join_works(tokens: Tokens, works: list[_Work]) -> Tokens:
    selected = tokens.select_texts(np.array([index for work in works for index in work], dtype=int))
    return selected.join_texts(compute_offsets([len(work) for work in works]))


def _group_into_works(
    documents: Sequence[Document], indices: Sequence[int], word_counts: Ints
) -> list[_Work]:
    """Group one writer's documents by work, and join the works that are too short to test on."""
    groups: dict[object, _Work] = defaultdict(list)
    for index in indices:
        groups[documents[index].work or index].append(index)
    works: list[_Work] = []
    short: _Work = []
    for group in groups.values():
        if word_counts[group].sum() >= _MIN_WORK_WORDS:
            works.append(group)
        else:
            short += group
    short_word_count = int(word_counts[short].sum())
    if works and short_word_count < _MIN_WORK_WORDS:
        works[-1] += short
        return works
    joined_count = min(max(short_word_count // _JOINED_WORK_WORDS, 1), len(short))
    return works + [work.tolist() for work in np.array_split(short, joined_count)]


def _sample_works(
    writers: list[list[_Work]], rng: np.random.Generator, notices: list[Notice]
) -> list[list[_Work]]:
    work_count = sum(map(len, writers))
    if work_count <= _MAX_OTHER_WORKS:
        return writers
    per_writer = max(_MAX_OTHER_WORKS // len(writers), _MIN_SAMPLED_WORKS_PER_WRITER)
    sampled: list[list[_Work]] = []
    for writer in rng.permutation(len(writers)):
        if sum(map(len, sampled)) < _MAX_OTHER_WORKS:
            works = writers[writer]
            sampled.append([works[i] for i in np.sort(rng.permutation(len(works))[:per_writer])])
    message = (
        f"A random sample of {sum(map(len, sampled))} of the other writers' {work_count:,} works "
        "was used."
    )
    notices.append(Notice("others_sampled", message))
    return sampled


def _check_other_works(word_counts: Ints, writer_count: int, notices: list[Notice]) -> None:
    work_count, total = len(word_counts), word_counts.sum()
    if writer_count == 1:
        raise InputError(
            f"The other texts are all by one writer. {_SINGLE_WRITER_REMEDY} "
            f"{' '.join(notices)}".rstrip()
        )
    if work_count < _MIN_OTHER_WORKS or total < _MIN_OTHER_WORDS:
        raise InputError(
            f"There are too few texts by other writers: {work_count} usable, with {total:,} words. "
            f"Give at least {_MIN_OTHER_WORKS} texts of {_MIN_WORK_WORDS} words or more, with "
            f"{_MIN_OTHER_WORDS:,} words in all, by two or more other writers. Twenty writers of "
            f"the same genre give much better results. {' '.join(notices)}".rstrip()
        )
