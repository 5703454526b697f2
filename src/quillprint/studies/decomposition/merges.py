"""Synthetic multi-author documents, and the accuracy of a decomposition of them."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from quillprint.corpus.documents import Document
from quillprint.decomposition.document.segments import segment_document
from quillprint.runtime.arrays import Ints, compute_offsets, concatenate_ranges


def split_into_lines(document: Document, unit: str = "sentence") -> list[str]:
    """Return the text of each unit of ``document``, with its whitespace normalized."""
    texts = segment_document(document, unit, set_aside=False).get_row_texts()
    return [" ".join(text.split()) for text in texts]


def merge_sentences(
    sentence_counts: Sequence[int], max_run_length: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Interleave the authors' sentences in runs of random length.

    Each round draws one run length, and every author, in random order, adds that many sentences.

    Returns:
        Indices into the concatenation of all authors' sentences, and the author of each.
    """
    offsets, position, starts, stops = compute_offsets(sentence_counts), 0, [], []
    while position < max(sentence_counts):
        run_length = int(rng.integers(1, max_run_length + 1))
        authors = rng.permutation(len(sentence_counts))
        starts.append(np.minimum(offsets[authors] + position, offsets[authors + 1]))
        position += run_length
        stops.append(np.minimum(offsets[authors] + position, offsets[authors + 1]))
    order = concatenate_ranges(np.concatenate(starts), np.concatenate(stops))
    return order, np.searchsorted(offsets, order, side="right") - 1


def compute_matched_accuracy(true_labels: Ints, labels: Ints) -> float:
    """Return the accuracy under the best one-to-one matching of labels. A label of -1 is wrong."""
    confusion = np.zeros((true_labels.max() + 1, labels.max() + 2))
    np.add.at(confusion, (true_labels, labels + 1), 1)
    confusion[:, 0] = 0
    return float(confusion[linear_sum_assignment(confusion, maximize=True)].sum() / len(labels))
