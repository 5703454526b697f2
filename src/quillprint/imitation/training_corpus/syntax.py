"""Tags and parses, aligned with the positions of a training corpus."""

from dataclasses import dataclass, replace

import numpy as np

from quillprint.runtime.arrays import Ints, compute_offsets, concatenate_ranges
from quillprint.text.annotation import Annotation


@dataclass(frozen=True)
class Parse:
    """Dependencies and phrases, stored with relative offsets so that sentences can be selected.

    The head of position ``p`` is ``p + head_offsets[p]``, and its dependency label is
    ``relations[p]``. ``phrase_counts[p]`` phrases begin at ``p``. ``phrase_labels`` and
    ``phrase_lengths`` (in positions) list the phrases in preorder.
    """

    head_offsets: Ints
    relations: Ints
    relation_names: tuple[str, ...]
    phrase_counts: Ints
    phrase_labels: Ints
    phrase_lengths: Ints

    def select(self, positions: Ints) -> Parse:
        offsets = compute_offsets(self.phrase_counts)
        phrase_indices = concatenate_ranges(offsets[positions], offsets[positions + 1])
        return replace(
            self,
            head_offsets=self.head_offsets[positions],
            relations=self.relations[positions],
            phrase_counts=self.phrase_counts[positions],
            phrase_labels=self.phrase_labels[phrase_indices],
            phrase_lengths=self.phrase_lengths[phrase_indices],
        )


@dataclass(frozen=True)
class Syntax:
    """Each position's tag and coarse part of speech. ``parse`` is None for a tagged-only corpus."""

    language: str
    tags: Ints
    tag_names: tuple[str, ...]
    pos_tags: Ints
    parse: Parse | None

    def select(self, positions: Ints) -> Syntax:
        parse = self.parse.select(positions) if self.parse else None
        return replace(
            self, tags=self.tags[positions], pos_tags=self.pos_tags[positions], parse=parse
        )


def build_syntax(annotation: Annotation) -> Syntax:
    """Convert ``annotation``, inserting a position for each sentence boundary."""

    def insert_boundaries(values: Ints, dtype: type) -> Ints:
        return np.insert(values.astype(dtype), annotation.sentence_bounds, 0)

    parse = None
    if annotation.heads is not None and annotation.labels is not None:
        trees = annotation.trees
        parse = Parse(
            insert_boundaries(annotation.heads - np.arange(len(annotation)), np.int32),
            insert_boundaries(annotation.labels, np.uint8),
            annotation.label_names,
            insert_boundaries(np.bincount(trees.starts, minlength=len(annotation)), np.int16),
            trees.labels.astype(np.int16),
            (trees.ends - trees.starts).astype(np.int32),
        )
    tags = insert_boundaries(annotation.tags, np.int16)
    pos_tags = insert_boundaries(annotation.parts, np.uint8)
    return Syntax(annotation.language, tags, annotation.tag_names, pos_tags, parse)
