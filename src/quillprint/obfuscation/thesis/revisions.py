"""The 15 revision models of the thesis's Table 2: three punctuation edits, two word edits.

They are baselines: the word edits ruin the text, and names and quotations are not protected.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from quillprint.models.vector_tables import DEFAULT_VECTORS
from quillprint.obfuscation.thesis.vectors import WordVectors, load_vectors
from quillprint.rewriting.edits import Edit, apply_edits
from quillprint.runtime.errors import InputError, OptionError
from quillprint.text.annotation import Annotation, annotate
from quillprint.text.syntax.labels import PARTS_OF_SPEECH, match_labels

_SYMBOL_RUN = re.compile(r"(?:[^\w\s]|_)+")


def _delete_punctuation(text: str) -> Iterator[tuple[int, int, str]]:
    for run in _SYMBOL_RUN.finditer(text):
        symbols = "".join(
            character for character in run[0] if unicodedata.category(character)[0] != "P"
        )
        if symbols != run[0] and not _is_between(text, run, str.isdigit):
            yield *run.span(), symbols or _get_separator(text, run)


def _delete_commas(text: str) -> Iterator[tuple[int, int, str]]:
    for run in re.finditer(",+", text):
        if not _is_between(text, run, str.isdigit):
            yield *run.span(), _get_separator(text, run)


def _triple_full_stops(text: str) -> Iterator[tuple[int, int, str]]:
    for stop in re.finditer(r"(?<!\.)\.(?![.\w])", text):
        yield *stop.span(), "..."


def _is_between(text: str, run: re.Match[str], predicate: Callable[[str], bool]) -> bool:
    start, end = run.span()
    return predicate(text[start - 1 : start]) and predicate(text[end : end + 1])


def _get_separator(text: str, run: re.Match[str]) -> str:
    """Return a space if ``run`` is all that separates two words."""
    return " " if run[0] not in "'’" and _is_between(text, run, str.isalnum) else ""


_PUNCTUATION_EDITS = {
    "no_punctuation": _delete_punctuation,
    "less_punctuation": _delete_commas,
    "more_punctuation": _triple_full_stops,
}
WORD_EDITS = {"nouns": "NOUN PROPN", "verbs": "VERB"}

# Each model's name, in the thesis's order, with the edits that it combines.
REVISION_MODELS: dict[str, tuple[str, ...]] = {
    "_".join(parts): parts
    for words in ((), ("verbs",), ("nouns",), ("nouns", "verbs"))
    for parts in (words, *((*words, punctuation_edit) for punctuation_edit in _PUNCTUATION_EDITS))
    if parts
}


def resolve_revision_model(name: str) -> str:
    """Return the canonical form of ``name``. Hyphens are accepted for underscores."""
    normalized = name.strip().lower().replace("-", "_").removesuffix("_replaced")
    if normalized not in REVISION_MODELS:
        raise OptionError(
            f"There is no revision model named {normalized!r}. "
            f"Choose from: {', '.join(REVISION_MODELS)}."
        )
    return normalized


@dataclass(frozen=True)
class Reviser:
    """Applies revision models to English texts, which are tagged at most once.

    Args:
        texts: The texts to revise.
        vectors: A spaCy vector table's name, a word2vec file, or loaded vectors.
        cache: Whether their tags may be cached on disk. Never set it for a private draft.
    """

    texts: Sequence[str]
    vectors: str | os.PathLike[str] | WordVectors = DEFAULT_VECTORS
    cache: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.texts, str):
            raise InputError("Give a list of texts to revise. For one text, pass [text].")

    def find_edits(self, model: str) -> list[list[Edit]]:
        """Return the sorted, disjoint edits of each text under the revision model ``model``."""
        edits_by_kind = [
            self._find_edits_of_kind(kind)
            for kind in REVISION_MODELS[resolve_revision_model(model)]
        ]
        return [
            sorted(chain(*edit_lists), key=lambda edit: edit.start)
            for edit_lists in zip(*edits_by_kind, strict=True)
        ]

    def rewrites(self, model: str) -> list[str]:
        """Return the revised texts.

        Args:
            model: A revision model's name, such as ``nouns_verbs``.
        """
        return list(map(apply_edits, self.texts, self.find_edits(model), strict=True))

    def _find_edits_of_kind(self, kind: str) -> list[list[Edit]]:
        if kind in WORD_EDITS:
            return self._word_edits[kind]
        find_replacements = _PUNCTUATION_EDITS[kind]
        return [
            [
                Edit(start, end, new, kind, text[start:end])
                for start, end, new in find_replacements(text)
            ]
            for text in self.texts
        ]

    @cached_property
    def _word_edits(self) -> dict[str, list[list[Edit]]]:
        vectors = (
            self.vectors if isinstance(self.vectors, WordVectors) else load_vectors(self.vectors)
        )
        replace_words = partial(
            _replace_words, annotate(self.texts, parse=False, cache=self.cache), vectors
        )
        return {kind: replace_words(kind) for kind in WORD_EDITS}


def _replace_words(annotation: Annotation, vectors: WordVectors, kind: str) -> list[list[Edit]]:
    token_indices = np.flatnonzero(
        match_labels(annotation.parts, PARTS_OF_SPEECH, WORD_EDITS[kind])
    )
    is_proper_noun = match_labels(annotation.parts[token_indices], PARTS_OF_SPEECH, "PROPN")
    words = [
        word if is_name else word.lower()
        for word, is_name in zip(
            annotation.get_token_texts(token_indices), is_proper_noun, strict=True
        )
    ]
    neighbours = vectors.find_neighbours(words)
    edits: list[list[Edit]] = [[] for _ in annotation.texts]
    columns = (
        annotation.get_text_indices(token_indices),
        annotation.starts[token_indices],
        annotation.ends[token_indices],
    )
    for word, row, start, end in zip(words, *(column.tolist() for column in columns), strict=True):
        text = annotation.texts[row]
        old, adjacent = text[start:end], text[start - 1 : start] + text[end : end + 1]
        # The "do" of "don't" is a token, but not a whole word.
        if word in neighbours and old.isalpha() and not any(map(str.isalpha, adjacent)):
            edits[row].append(Edit(start, end, _copy_case(neighbours[word], old), kind, old))
    return edits


def _copy_case(new: str, old: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new.capitalize() if old[0].isupper() else new.lower()
