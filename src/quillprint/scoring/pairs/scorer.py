"""The interface of a pair scorer, and its input."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from quillprint.features.counting import Stream
from quillprint.features.sets import FEATURE_SETS, Sample
from quillprint.runtime.arrays import Floats, Ints, compute_offsets


@dataclass(frozen=True)
class PairData:
    """Chunks of text, and the *chunk sets* that a scorer compares with each other.

    Attributes:
        training: The chunks of the known and the other writers. Only these may choose features.
        questioned: The chunks of the questioned texts.
        works: The work index of each training chunk.
        membership: A 0/1 matrix (n_chunk_sets, n_training + n_questioned). The sets of training
            chunks come first.
        seed: The seed of any random draws.
    """

    training: Sample
    questioned: Sample
    works: Ints
    membership: csr_array
    seed: int

    def build_streams(self, feature_set: str) -> tuple[Stream, Stream]:
        """Return the events of ``feature_set`` in the training and the questioned chunks."""
        build_stream = FEATURE_SETS[feature_set].build_stream
        return build_stream(self.training), build_stream(self.questioned)


class PairScorer(ABC):
    """Scores whether two chunk sets have one author, relative to a background of other writers.

    The constructor extracts the features once. Chunk sets are then given as row indices of its
    ``membership``. The registry's scorers are created from a ``PairData``.
    """

    background: Ints

    def fit(self, background: Ints) -> Self:
        """Use the chunk sets ``background`` as the reference population."""
        self.background = background
        return self

    @abstractmethod
    def score_pairs(self, left: Ints, right: Ints) -> Floats:
        """Return similarities (n_left, n_right). ``left`` must be sets of training chunks."""


def build_membership(sets: list[Ints], element_count: int) -> csr_array:
    """Return a matrix (n_sets, element_count) with a 1 for each element of each of ``sets``."""
    elements = np.concatenate(sets)
    indptr = compute_offsets([len(members) for members in sets])
    ones = np.ones(len(elements), np.float32)
    return csr_array((ones, elements, indptr), shape=(len(sets), element_count))
