"""The texts that a draft is compared with."""

from collections.abc import Sequence
from dataclasses import replace

from quillprint.corpus.documents import Corpus, format_names
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice
from quillprint.text.invisible import remove_invisible

MIN_WORDS, RECOMMENDED_WORDS = 50, 2500


def exclude_copies(
    corpus: Corpus, texts: Sequence[str], role: str, cause: str
) -> tuple[Corpus, list[Notice]]:
    """Return ``corpus`` without copies of ``texts``, and its notices with one on the copies.

    ``role`` names the corpus in messages, and ``cause`` says why a copy is left out.
    """
    excluded = {" ".join(remove_invisible(text).split()) for text in texts}
    is_copy = [" ".join(document.text.split()) in excluded for document in corpus.documents]
    if all(is_copy):
        raise InputError(f"There is nothing in {role} to learn from: {cause}. Give other texts.")
    pairs = list(zip(corpus.documents, is_copy, strict=True))
    notices = list(corpus.notices)
    if copy_ids := [document.id for document, is_excluded in pairs if is_excluded]:
        message = f"Left {format_names(copy_ids)} out of {role}: {cause}."
        notices.append(Notice("copies_excluded", message))
    documents = tuple(document for document, is_excluded in pairs if not is_excluded)
    return replace(corpus, documents=documents), notices


def check_word_count(word_count: int, role: str) -> list[Notice]:
    """Return a notice if the texts named by ``role`` are short, or raise if they are too short."""
    if word_count < MIN_WORDS:
        raise InputError(
            f"There are {word_count} words in {role}: too little text to measure a style. Give "
            f"{RECOMMENDED_WORDS:,} words or more."
        )
    if word_count >= RECOMMENDED_WORDS:
        return []
    message = (
        f"There are only {word_count:,} words in {role}, so many habits of style cannot be "
        f"measured. {RECOMMENDED_WORDS:,} or more give much better results."
    )
    return [Notice("few_writer_words", message)]
