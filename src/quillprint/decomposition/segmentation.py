"""The output of every decomposition method, before it is turned into a result."""

from dataclasses import dataclass

import numpy as np

from quillprint.runtime.arrays import Floats
from quillprint.runtime.messages import Notice


@dataclass(frozen=True)
class AuthorMatch:
    """A known author to whom a cluster is attributed or, if not ``is_attributed``, only similar."""

    author: str
    is_attributed: bool


@dataclass(frozen=True)
class Segmentation:
    """An assignment of a document's rows to clusters, one for each author.

    Attributes:
        posteriors: Each row's probability for each cluster (n_rows, n_clusters).
        count_confidence: The probability that the number of clusters is right.
        false_split_rate: The measured rate that applies to this segmentation, if any.
        matches: Each cluster's known author. Empty if there were no samples.
        notices: Remarks for the result.
    """

    posteriors: Floats
    count_confidence: float = 1.0
    false_split_rate: float | None = None
    matches: tuple[AuthorMatch | None, ...] = ()
    notices: tuple[Notice, ...] = ()


def count_clusters(posteriors: Floats) -> int:
    """Return the number of clusters that are the most probable one for some row."""
    return len(np.unique(posteriors.argmax(axis=1)))
