"""Selection of the authors that are valid candidates."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median

from quillprint.corpus.authors import normalize_author, select_labelled
from quillprint.corpus.documents import Corpus, Note
from quillprint.corpus.options import Source
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.messages import Notice

_PLACEHOLDER_AUTHOR = re.compile(
    r"\?+|(unknown|anonymous|anon|disputed|questioned|readme|licen[cs]e)( authors?)?[\d\W]*"
)
_MIN_AUTHOR_CHARACTERS, _MIN_FRACTION_OF_MEDIAN = 400, 0.05
_MIN_DUPLICATE_LENGTH = 100  # characters; shorter texts can be identical by chance


def read_labelled_corpus(source: Source, metadata: "Source | None") -> Corpus:
    """Read the labelled documents, except for placeholder names and authors with little text."""
    corpus = read_corpus(source, metadata=metadata)
    character_counts: Counter[str] = Counter()
    for document in corpus.documents:
        character_counts[document.author or ""] += len(document.text)
    skip_reasons = {
        name: f'"{name}" is not taken to be an author. If it is one, give it another name.'
        for name in character_counts
        if _PLACEHOLDER_AUTHOR.fullmatch(normalize_author(name))
    }
    candidate_sizes = {
        name: size for name, size in character_counts.items() if name and name not in skip_reasons
    }
    min_size = (
        min(_MIN_AUTHOR_CHARACTERS, _MIN_FRACTION_OF_MEDIAN * median(candidate_sizes.values()))
        if len(candidate_sizes) > 2
        else 0
    )
    skip_reasons |= {
        name: "this author has too little text to be a candidate beside the others."
        for name, size in candidate_sizes.items()
        if size < min_size
    }
    documents = tuple(
        document for document in corpus.documents if document.author not in skip_reasons
    )
    notes = (
        Note("skipped", document.id, skip_reasons[document.author])
        for document in corpus.documents
        if document.author in skip_reasons
    )
    corpus = replace(corpus, documents=documents, notes=(*corpus.notes, *notes))
    return select_labelled(replace(corpus, notes=(*corpus.notes, *_find_duplicates(corpus))))


def _find_duplicates(corpus: Corpus) -> list[Note]:
    documents_by_text = defaultdict(list)
    for document in corpus.documents:
        if document.author and len(document.text) >= _MIN_DUPLICATE_LENGTH:
            documents_by_text[document.text].append(document)
    return [
        Note(
            "notice",
            duplicate.id,
            Notice(
                "duplicate_text",
                "a copy of another known text, and so held out together with it."
                if duplicate.author == original.author
                else f"the same text is filed under {original.author}, which blurs the two "
                "authors. Take one copy out.",
            ),
        )
        for original, *duplicates in documents_by_text.values()
        for duplicate in duplicates
    ]
