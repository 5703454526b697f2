"""A corpus grouped into works, and split into training and held-out ones."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quillprint.corpus.documents import Corpus, Document, format_names
from quillprint.runtime.arrays import Bools, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.scoring.training_set import encode_works
from quillprint.text.tokens import tokenize

type Work = list[Document]

_MIN_AUTHOR_WORDS = 1000
_MAX_COUNTED_CHARACTERS = 50 * _MIN_AUTHOR_WORDS
_MAX_WORKS = 7  # the most that Denil had by one author


@dataclass(frozen=True)
class WorkSplit:
    """Works sorted by author. The generators train on those in the mask ``is_training``."""

    author_names: tuple[str, ...]
    works: list[Work]
    author_indices: Ints
    is_training: Bools
    notices: list[Notice]

    @cached_property
    def texts(self) -> list[str]:
        return ["\n\n".join(document.text for document in work) for work in self.works]

    @cached_property
    def has_multiple_works(self) -> Bools:
        """A mask of the authors who have a work to hold out."""
        return np.bincount(self.author_indices) > 1

    @property
    def is_held_out(self) -> Bools:
        """A mask of the held-out references. An author's only work is one, as a distractor."""
        return ~self.is_training | ~self.has_multiple_works[self.author_indices]

    def get_training_corpus(self, author: int) -> Corpus:
        work_indices = np.flatnonzero(self.is_training & (self.author_indices == author))
        documents = tuple(document for index in work_indices for document in self.works[index])
        return Corpus(self.author_names[author], documents)

    def sample_work_per_author(self, rng: np.random.Generator) -> Ints:
        """Return the index of one random work of each author who has several."""
        offsets = compute_offsets(np.bincount(self.author_indices))
        return rng.integers(offsets[:-1], offsets[1:])[self.has_multiple_works]


def split_works(corpus: Corpus, rng: np.random.Generator) -> WorkSplit:
    """Select a random half of each author's works, rounded up, for training."""
    works_by_author, notices = _group_by_author(corpus)
    if any(len(works) > _MAX_WORKS for works in works_by_author.values()):
        works_by_author = {name: _merge_works(works) for name, works in works_by_author.items()}
        message = (
            f"The texts of authors with over {_MAX_WORKS} were joined into {_MAX_WORKS} works."
        )
        notices.append(Notice("works_merged", message))
    single_work_authors = [name for name, works in works_by_author.items() if len(works) == 1]
    if len(works_by_author) - len(single_work_authors) < 2:
        for name in single_work_authors:
            works_by_author[name] = _halve_work(works_by_author[name][0])
        message = (
            f"There is only one work by {format_names(single_work_authors)}, so its halves serve "
            "as works. Halves share a topic, which makes every figure higher than separate works "
            "would."
        )
        notices.append(Notice("works_halved", message))
    elif single_work_authors:
        message = (
            f"There is only one work by {format_names(single_work_authors)}. Such an author has no "
            "work to hold out, so is a candidate but is not scored on held-out works."
        )
        notices.append(Notice("authors_not_scored", message))
    work_counts = [len(author_works) for author_works in works_by_author.values()]
    is_training = np.concatenate([rng.permutation(count) < count / 2 for count in work_counts])
    works = [work for author_works in works_by_author.values() for work in author_works]
    author_indices = compute_row_indices(compute_offsets(work_counts))
    return WorkSplit(tuple(works_by_author), works, author_indices, is_training, notices)


def _group_by_author(corpus: Corpus) -> tuple[dict[str, list[Work]], list[Notice]]:
    works_by_author: dict[str, dict[int, Work]] = defaultdict(lambda: defaultdict(list))
    word_counts: Counter[str] = Counter()
    prefixes = [text[:_MAX_COUNTED_CHARACTERS] for text in corpus.texts]
    document_lengths = tokenize(prefixes).count_words().tolist()
    work_ids = encode_works(corpus.documents).tolist()
    for document, work_id, length in zip(corpus.documents, work_ids, document_lengths, strict=True):
        works_by_author[str(document.author)][work_id].append(document)
        word_counts[str(document.author)] += length
    eligible = {
        name: list(works_by_author[name].values())
        for name in sorted(word_counts)
        if word_counts[name] >= _MIN_AUTHOR_WORDS
    }
    if len(eligible) < 2:
        raise InputError(
            f"The study needs two or more authors with {_MIN_AUTHOR_WORDS:,} words each, and "
            f"{corpus.name} has {len(eligible)}. Add texts, with a directory for each author."
        )
    if excluded := sorted(word_counts.keys() - eligible.keys()):
        message = f"Authors with under {_MIN_AUTHOR_WORDS:,} words are excluded: "
        return eligible, [Notice("authors_excluded", f"{message}{format_names(excluded)}.")]
    return eligible, []


def _merge_works(author_works: list[Work]) -> list[Work]:
    groups = np.array_split(np.arange(len(author_works)), min(len(author_works), _MAX_WORKS))
    return [[document for index in group for document in author_works[index]] for group in groups]


def _halve_work(work: Work) -> list[Work]:
    if len(work) > 1:
        return [work[: len(work) // 2], work[len(work) // 2 :]]
    text = work[0].text
    middle = len(text) // 2
    separators = ("\n\n", ". ", "\n", " ")
    ends = (text.find(separator, middle, middle + middle // 4) + 1 for separator in separators)
    split_offset = next(filter(None, ends), middle)
    halves = text[:split_offset], text[split_offset:]
    return [[replace(work[0], text=half.strip(), blocks=())] for half in halves]
