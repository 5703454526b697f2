"""Selection of the usable texts among the ``others`` of ``attribute`` and ``verify``.

Each function appends a notice to ``notices`` for whatever it drops.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Document, format_names
from quillprint.features.fingerprints import Fingerprints
from quillprint.runtime.arrays import Ints
from quillprint.runtime.messages import Notice
from quillprint.text.tokens import Tokens

MIN_WRITER_WORDS = 200


def remove_known_writers(
    others: Sequence[Document], known_names: Iterable[str], notices: list[Notice]
) -> list[Document]:
    """Return the ``others`` whose author is none of ``known_names``."""
    names = {normalize_author(name): name for name in known_names}
    matches = [names.get(normalize_author(other.author or "")) for other in others]
    if removed := [name for name in matches if name]:
        message = (
            f"The others include texts by the known writer {format_names(sorted(set(removed)))}. "
            f"Those texts were left out ({len(removed):,} in all)."
        )
        notices.append(Notice("others_by_known_writer", message))
    return [other for other, name in zip(others, matches, strict=True) if not name]


def find_original_texts(
    others: Sequence[Document],
    tokens: Tokens,
    compared: Iterable[Fingerprints],
    notices: list[Notice],
) -> list[int]:
    """Return the indices of ``others`` that overlap no ``compared`` text and no earlier other."""
    overlaps = np.zeros(len(others), dtype=bool)
    for fingerprints in compared:
        originals = fingerprints.find_originals(tokens)
        overlaps |= np.array([original is not None for original in originals], dtype=bool)
        overlaps[fingerprints.find_containing_texts(tokens)] = True
    first_indices: dict[str, int] = {}
    is_duplicate = np.array(
        [first_indices.setdefault(other.text, i) != i for i, other in enumerate(others)], dtype=bool
    )
    for code, is_dropped, original in (
        ("others_repeat_compared_text", overlaps, "a known or questioned text"),
        ("others_repeat_each_other", is_duplicate & ~overlaps, "one of them"),
    ):
        if ids := [others[index].id for index in np.flatnonzero(is_dropped).tolist()]:
            message = f"These texts were left out of the others for repeating {original}: "
            message += f"{format_names(ids)}."
            notices.append(Notice(code, message))
    return [int(index) for index in np.flatnonzero(~is_duplicate & ~overlaps)]


def group_by_writer(
    others: Sequence[Document], indices: list[int], word_counts: Ints, notices: list[Notice]
) -> list[list[int]]:
    """Group ``indices`` by writer. Each work without an author counts as another writer's."""
    authors = [author for index in indices if (author := others[index].author)]
    if indices and len(set(authors)) == len(authors):
        message = (
            "No two of the other texts share an author label, so each is taken to be by a "
            "different writer. If one writer wrote them all, the result is not valid."
        )
        notices.append(Notice("others_unlabelled", message))
    groups: dict[object, list[int]] = defaultdict(list)
    for index in indices:
        author = others[index].author
        groups[normalize_author(author) if author else others[index].work or index].append(index)
    usable = [group for group in groups.values() if word_counts[group].sum() >= MIN_WRITER_WORDS]
    if short_count := len(indices) - sum(map(len, usable)):
        message = (
            f"Writers with under {MIN_WRITER_WORDS} words were left out of the others "
            f"({short_count:,} of the texts)."
        )
        notices.append(Notice("others_too_short", message))
    return usable
