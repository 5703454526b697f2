"""The style that a rewrite aims for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.rewriting.objectives import NgramObjective
from quillprint.rewriting.reasons import ReasonWording
from quillprint.rewriting.results import MarkedSentence
from quillprint.text.quotations import find_quoted_tokens
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

_MIN_UNQUOTED_WORDS = 4


@dataclass(frozen=True)
class StyleGoal:
    """An objective, with what the engine needs to pursue and explain it.

    Attributes:
        objective: Scores edits and texts.
        wording: The wording of the edits' reasons.
        example_texts: The texts of the author to imitate. Empty when hiding a writer.
        normalizes_typography: Whether quotation marks, dashes and spacing are made plain.
    """

    objective: NgramObjective
    wording: ReasonWording
    example_texts: Sequence[str] = ()
    normalizes_typography: bool = True

    def find_sentences(self, text: str, count: int = 5) -> tuple[MarkedSentence, ...]:
        """Return up to ``count`` sentences of ``text``, furthest from the goal first.

        Quotations and sentences that have reached the goal are left out. No model is loaded.
        """
        tokens = tokenize([text])
        if not len(tokens):
            return ()
        offsets = split_sentences(tokens).offsets
        is_unquoted = tokens.is_word & ~find_quoted_tokens(tokens, include_marks=False)
        unquoted_counts, word_counts = (
            np.add.reduceat(mask.astype(int), offsets[:-1])
            for mask in (is_unquoted, tokens.is_word)
        )
        is_eligible = unquoted_counts >= np.maximum(word_counts / 2, _MIN_UNQUOTED_WORDS)
        starts, ends = tokens.starts[offsets[:-1]], tokens.ends[offsets[1:] - 1]
        spans = list(zip(starts[is_eligible].tolist(), ends[is_eligible].tolist(), strict=True))
        scores = self.objective.compute_distances([text[start:end] for start, end in spans])
        sentences = [
            MarkedSentence(start, end, text[start:end], score)
            for (start, end), score in zip(spans, scores.tolist(), strict=True)
            if score > 0
        ]
        return tuple(sorted(sentences, key=lambda sentence: -sentence.score)[:count])
