"""Questioned texts, split into chunks as the calibration texts are, and into short passages."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from quillprint.features.chunks import split_into_chunks
from quillprint.runtime.arrays import Floats, Ints, compute_offsets
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import Tokens
from quillprint.verification.calibration_pairs import CalibrationPairs
from quillprint.verification.likelihood_ratios import LikelihoodRatioCalibrator
from quillprint.verification.results import Comparison, Passage, explain_ratio

_PASSAGE_WORDS, _MAX_PASSAGES = 50, 120
_REPORTED_PASSAGES = 3  # of the most similar, and of the least similar


@dataclass(frozen=True)
class QuestionedText:
    """The ``chunk_sets`` to score: those that cover the text, then one for each passage.

    ``passage_spans`` are the passages' character offsets.
    """

    chunk_sets: list[Ints]
    passage_spans: list[tuple[int, int]]

    def apply_scores(
        self,
        comparison: Comparison,
        scores: Floats,
        calibrator: LikelihoodRatioCalibrator,
        suitability: float,
    ) -> Comparison:
        """Return ``comparison`` with the outcome of ``scores``, one for each of ``chunk_sets``.

        The log10 ratio is multiplied by ``suitability``, which is from 0 to 1.
        """
        text_scores, passage_scores = np.split(scores, [len(scores) - len(self.passage_spans)])
        raw_ratio = float(calibrator.to_log10_ratios(np.asarray(text_scores.mean())))
        log10_lr = round(suitability * raw_ratio, 6) + 0.0  # never -0.0
        z_scores = (passage_scores - passage_scores.mean()) / (passage_scores.std() + 1e-12)
        order = np.argsort(-z_scores, kind="stable")
        count = min(_REPORTED_PASSAGES, len(order) // 2) if log10_lr else 0
        return replace(
            comparison,
            log10_lr=log10_lr,
            verdict="uncertain" if abs(log10_lr) < 1 else "same" if log10_lr > 0 else "different",
            explanation=explain_ratio(log10_lr, suitability),
            suitability=round(suitability, 6),
            score=round(float(text_scores.mean()), 6),
            passages=tuple(
                Passage(*self.passage_spans[index], round(float(z_scores[index]), 2))
                for index in map(int, np.append(order[:count], order[len(order) - count :]))
            ),
        )


def split_questioned_texts(
    tokens: Tokens, pairs: CalibrationPairs
) -> tuple[Tokens, list[QuestionedText]]:
    """Return the chunks and passages of all the texts, and each text's indices into them.

    Every text must have a word.
    """
    chunks = split_into_chunks(tokens, pairs.chunk_words, tolerance=0)
    chunk_spans = np.column_stack(chunks.get_token_spans())
    chunk_ranges = pairwise(compute_offsets(np.bincount(chunks.text_indices)).tolist())
    sentence_offsets = split_sentences(tokens).offsets
    sentence_ranges = pairwise(np.searchsorted(sentence_offsets, tokens.offsets).tolist())
    spans: list[Ints] = []
    texts = []
    for (start, stop), (first, last) in zip(chunk_ranges, sentence_ranges, strict=True):
        set_count = max((stop - start) // pairs.questioned_chunk_count, 1)
        chunk_sets: list[Ints] = np.array_split(len(spans) + np.arange(stop - start), set_count)
        spans.extend(chunk_spans[start:stop])
        offsets = _find_passage_offsets(tokens, sentence_offsets[first : last + 1])
        chunk_sets.extend(len(spans) + np.arange(len(offsets) - 1)[:, None])
        spans.extend(np.column_stack([offsets[:-1], offsets[1:]]))
        starts, ends = tokens.starts[offsets[:-1]].tolist(), tokens.ends[offsets[1:] - 1].tolist()
        texts.append(QuestionedText(chunk_sets, list(zip(starts, ends, strict=True))))
    return tokens.select_spans(*np.transpose(spans)), texts


def _find_passage_offsets(tokens: Tokens, sentence_offsets: Ints) -> Ints:
    """Group one text's sentences into passages of similar length, as token offsets."""
    word_offsets = compute_offsets(tokens.count_words(sentence_offsets))
    passage_count = min(max(word_offsets[-1] // _PASSAGE_WORDS, 1), _MAX_PASSAGES)
    targets = np.arange(1, passage_count) * word_offsets[-1] / passage_count
    return np.unique(sentence_offsets[[0, *np.searchsorted(word_offsets, targets), -1]])
