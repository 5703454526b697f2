"""Author labels: normalization of names, and selection of the labelled documents."""

from collections import Counter, defaultdict
from dataclasses import replace

from quillprint.corpus.documents import (
    QUESTIONED_ROLE,
    ROLE_KEY,
    Corpus,
    Document,
    Note,
    summarize_notes,
)
from quillprint.corpus.files import parse_author
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice
from quillprint.text.invisible import remove_invisible

LABELLING_HINT = (
    "Put each author's files in a subfolder, name them Author_Title.txt, "
    "or give a table with an author column."
)


def select_labelled(corpus: Corpus) -> Corpus:
    """Return the documents that have an author, with a "skipped" note for each of the others.

    An experiment's questioned texts get no note, since they are unlabelled by design.
    """
    corpus = unify_authors(corpus)
    labelled = tuple(document for document in corpus.documents if document.author)
    if not labelled:
        raise InputError(f"No text in {corpus.name} has an author. {LABELLING_HINT}")
    notes = tuple(
        Note("skipped", document.id, "no author is given.")
        for document in corpus.documents
        if not document.author and document.metadata.get(ROLE_KEY) != QUESTIONED_ROLE
    )
    result = replace(corpus, documents=labelled, notes=corpus.notes + notes)
    emit_skipped_notices(result)
    return result


def has_incidental_labels(corpus: Corpus) -> bool:
    """Return whether the authors are merely the names of plain files, such as ``2010.txt``.

    Names of the form ``Author_Title`` are deliberate if all files have one, or an author recurs.
    """
    if any("/" in item.id or item.author != parse_author(item.id) for item in corpus.documents):
        return False
    prefixes = [item.author for item in corpus.documents if "_" in item.id]
    return len(set(prefixes)) == len(prefixes) < len(corpus.documents)


def emit_skipped_notices(corpus: Corpus) -> None:
    """Emit the notices of skipped input before computation starts."""
    for notice in summarize_notes(note for note in corpus.notes if note.kind == "skipped"):
        emit_notice(notice)


def normalize_author(name: str) -> str:
    """Return a key that is equal for names that differ only in case or whitespace."""
    return _normalize_name(name).casefold()


def _normalize_name(name: str) -> str:
    return " ".join(remove_invisible(name).split())


def unify_authors(corpus: Corpus) -> Corpus:
    """Replace names that differ only in case or whitespace by their most frequent variant."""
    counts = Counter(document.author for document in corpus.documents if document.author)
    variants_by_key: dict[str, list[str]] = defaultdict(list)
    for name, _ in counts.most_common():
        variants_by_key[normalize_author(name)].append(name)
    replacements: dict[str | None, str | None] = {}
    notes = []
    for names in variants_by_key.values():
        variants = list(dict.fromkeys(_normalize_name(name) for name in names))
        replacements.update({name: variants[0] or None for name in names if name != variants[0]})
        if len(variants) > 1:
            message = f"{', '.join(variants[1:])} and {variants[0]} are taken to be one author."
            notes.append(Note("notice", corpus.name, Notice("authors_merged", message)))
    if not replacements:
        return corpus

    def relabel_document(document: Document) -> Document:
        if document.author not in replacements:
            return document
        return replace(document, author=replacements[document.author])

    documents = tuple(map(relabel_document, corpus.documents))
    return replace(corpus, documents=documents, notes=(*corpus.notes, *notes))
