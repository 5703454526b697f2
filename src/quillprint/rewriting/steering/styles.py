"""What a sentence model is asked for, and the objective that steers its decoding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from quillprint.rewriting.protocols import StyleObjective
from quillprint.rewriting.rules.typography import normalize_typography
from quillprint.text.sentences import split_sentences
from quillprint.text.tokens import tokenize

_FIDELITY_INSTRUCTION = (
    "Keep the meaning exactly. Add nothing, and leave out no detail. Keep the tense, the pronouns, "
    "and every name, number and quotation. Use each word of the Keep line."
)
_PLAIN_INSTRUCTION = "Rewrite each text in neutral English, with different phrasing."
_AUTHOR_INSTRUCTION = (
    "Rewrite each text in the style of the author of the example rewrites: with that author's "
    "diction, syntax and punctuation."
)
_AWAY_WEIGHT, _TOWARD_WEIGHT = 2.5, 2.0
_EXAMPLE_COUNT, _MAX_EXAMPLE_CANDIDATES = 7, 400
_MIN_EXAMPLE_WORDS, _MAX_EXAMPLE_WORDS = 12, 32
_MAX_SOURCE_CHARACTERS = 400_000


class Example(NamedTuple):
    """A text and its rewrite. ``context`` is the sentence before the text."""

    text: str
    rewrite: str
    context: str = ""


@dataclass(frozen=True)
class Prompt:
    """An instruction with examples. ``is_public`` is true if it holds no user text."""

    instruction: str
    examples: tuple[Example, ...]
    is_public: bool = False


@dataclass(frozen=True)
class SteeringStyle:
    """The direction of a rewrite.

    Attributes:
        objective: Decoding prefers the tokens that lower its loss.
        weight: The log probability that decoding gives up for one unit of that loss.
        author_sentences: Sentences in the target style, or none for neutral English.
    """

    objective: StyleObjective
    weight: float
    author_sentences: tuple[str, ...] = ()

    @classmethod
    def away_from(cls, objective: StyleObjective) -> Self:
        """Return the style that asks for neutral English."""
        return cls(objective, _AWAY_WEIGHT)

    @classmethod
    def toward(cls, objective: StyleObjective, texts: Sequence[str]) -> Self:
        """Return the style that shows the model typical sentences of ``texts``."""
        return cls(objective, _TOWARD_WEIGHT, _select_sentences(objective, texts))


@cache
def load_plain_prompt() -> Prompt:
    """Return the prompt that asks for neutral English."""
    text = (files("quillprint.rewriting.steering") / "plain_examples.txt").read_text("utf-8")
    blocks = map(str.splitlines, text.split("\n\n")[1:])
    examples = tuple(Example(*lines[-2:], *lines[:-2]) for lines in blocks)
    return Prompt(f"{_PLAIN_INSTRUCTION} {_FIDELITY_INSTRUCTION}", examples, is_public=True)


def build_author_prompt(examples: Sequence[Example]) -> Prompt:
    """Return the prompt whose ``examples`` lead from neutral English to an author's sentences."""
    return Prompt(f"{_AUTHOR_INSTRUCTION} {_FIDELITY_INSTRUCTION}", tuple(examples))


def _select_sentences(objective: StyleObjective, texts: Sequence[str]) -> tuple[str, ...]:
    """Return sentences with a low loss per word. Those with names or speech are the last choice."""
    limit = _MAX_SOURCE_CHARACTERS // len(texts) + 1000
    excerpts = [text[:limit] for text in texts]
    tokens = tokenize(excerpts)
    offsets = split_sentences(tokens).offsets
    rows = np.searchsorted(tokens.offsets, offsets[:-1], side="right") - 1
    spans = zip(rows, tokens.starts[offsets[:-1]], tokens.ends[offsets[1:] - 1], strict=True)
    words = (normalize_typography(excerpts[row][start:end]).split() for row, start, end in spans)
    sentences = [" ".join(item) for item in words if 3 <= len(item) <= _MAX_EXAMPLE_WORDS]
    preferred = list(filter(_is_plain_narration, sentences))
    if len(preferred) >= _EXAMPLE_COUNT:
        sentences = preferred
    sentences = list(dict.fromkeys(sentences[:: 1 + len(sentences) // _MAX_EXAMPLE_CANDIDATES]))
    if not sentences:
        return ()
    losses = objective.compute_losses(sentences) / [len(item.split()) + 5 for item in sentences]
    return tuple(sentences[index] for index in np.argsort(losses)[:_EXAMPLE_COUNT])


def _is_plain_narration(sentence: str) -> bool:
    first_word, *words = sentence.split()
    return (
        len(words) >= _MIN_EXAMPLE_WORDS
        and first_word[0].isupper()
        and sentence[-1] in ".?!"
        and '"' not in sentence
        and not any(word[0] == "'" or (word[0].isupper() and word != "I") for word in words)
    )
