"""Detection of candidates that differ from a source sentence in only a few words.

The similarity of two sentences is twice the length of their longest common subsequence (LCS) of
words, over the sum of their lengths. An inverted index finds the few sentences that can reach the
limit: those that share enough of the candidate's rarest words.
"""

import math

import numpy as np

from quillprint.features.counting import Stream, factorize
from quillprint.imitation.generators.ngrams import counting_sort
from quillprint.imitation.settings import MIN_COMPARED_WORDS
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.runtime.arrays import Array, Bools, compute_offsets, compute_row_indices
from quillprint.runtime.kernels import kernel

MAX_SIMILARITY = 0.75  # a candidate at or above this is a near copy
_REQUIRED_HITS = 3  # among the rarest words, before the LCS is computed


class NearCopyIndex:
    """The sentences of a corpus as rows of word ids, and the sentences that contain each word."""

    def __init__(self, corpus: TrainingCorpus) -> None:
        lexicon = corpus.lexicon
        word_ids, first_indices = factorize(lexicon.folded_hashes)
        words = word_ids[corpus.token_ids[lexicon.counts_as_word[corpus.token_ids]]]
        offsets = compute_offsets(corpus.word_counts)
        ranks = counting_sort(np.arange(len(words), dtype=np.int32), np.append(words, 0))
        self._tables = (
            words.astype(np.uint32),
            offsets,
            compute_row_indices(offsets).astype(np.uint32)[ranks],
            compute_offsets(np.bincount(words, minlength=len(first_indices))),
        )
        self._word_ids = np.where(lexicon.counts_as_word, word_ids, -1).astype(np.int32)

    def flag_near_copies(self, candidates: Stream) -> Bools:
        """Return a mask of the near copies among ``candidates``, which are rows of token ids."""
        words = self._word_ids[candidates.symbols]
        offsets = compute_offsets(words >= 0)[candidates.offsets]
        is_near_copy = np.zeros(len(candidates), dtype=bool)
        _flag_rows(self._tables, words[words >= 0], offsets, is_near_copy)
        return is_near_copy


@kernel
def _flag_rows(
    tables: tuple[Array, Array, Array, Array], words: Array, offsets: Array, is_near_copy: Array
) -> None:
    source_words, source_offsets, postings, posting_offsets = tables
    hit_counts = np.zeros(len(source_offsets), dtype=np.uint16)
    in_candidate = np.zeros(len(posting_offsets), dtype=np.bool_)
    shortlist = np.empty(len(source_offsets), dtype=np.uint32)
    for row in range(len(is_near_copy)):
        candidate = words[offsets[row] : offsets[row + 1]]
        if len(candidate) < MIN_COMPARED_WORDS:
            continue
        min_common = math.ceil(len(candidate) * MAX_SIMILARITY / (2 - MAX_SIMILARITY) - 1e-9)
        order = np.argsort(posting_offsets[candidate + 1] - posting_offsets[candidate])
        hit_counts[:], in_candidate[candidate], count = 0, True, 0
        for word in candidate[order[: len(candidate) - min_common + _REQUIRED_HITS]]:
            for index in range(posting_offsets[word], posting_offsets[word + 1]):
                shortlist[count] = sentence = postings[np.uint64(index)]
                count += hit_counts[sentence] == _REQUIRED_HITS - 1
                hit_counts[sentence] += hit_counts[sentence] < _REQUIRED_HITS
        for sentence in shortlist[:count]:
            start, stop = source_offsets[sentence], source_offsets[sentence + 1]
            limit = MAX_SIMILARITY * (len(candidate) + stop - start) / 2
            shared_count = 0  # an upper bound on the LCS
            for index in range(start, stop if min(len(candidate), stop - start) >= limit else 0):
                shared_count += in_candidate[source_words[np.uint64(index)]]
            if shared_count >= limit:
                common = _compute_lcs_length(candidate, source_words[start:stop])
                is_near_copy[row] |= common >= limit
        in_candidate[candidate] = False


@kernel
def _compute_lcs_length(left: Array, right: Array) -> int:
    lengths = np.zeros(len(right) + 1, dtype=np.int32)
    for word in left:
        diagonal = 0
        for index in range(len(right)):
            above = lengths[index + 1]
            lengths[index + 1] = max(above, lengths[index], diagonal + (word == right[index]))
            diagonal = above
    return int(lengths[-1])
