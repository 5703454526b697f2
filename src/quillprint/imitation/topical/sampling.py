"""Steered sampling of paragraphs. A sentence that breaks a rule is discarded and sampled again."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from quillprint.imitation.topical.prompts import format_entry
from quillprint.models.decoder import MAX_BATCH_SIZE, PrefixDecoder, TokenSequence
from quillprint.models.token_options import TokenOption
from quillprint.rewriting.protocols import StyleObjective
from quillprint.rewriting.steering.token_scores import (
    compute_token_losses,
    select_plausible_options,
)

type SentenceCheck = Callable[[str, str], bool]

_STYLE_WEIGHT, _TEMPERATURE, _REPETITION_PENALTY = 0.9, 0.6, 2.5
_TOPIC_BONUS, _MIN_TOPIC_WORD_LENGTH = 2.0, 4  # for a word of the topic that the text lacks so far
_MAX_SENTENCE_TOKENS, _MAX_REJECTIONS, _MAX_POST_WORDS = 140, 6, 60
_MIN_LENGTH_FRACTION, _MAX_LOG_PROBABILITY_GAP = 0.9, 3.0
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])(?<!\d)[.!?][\"”’')]*$"
)
_STEERABLE_TOKEN = re.compile(r" [a-z]+| I|[,;:]")
_UNITS = re.compile(r"\w+|[^\w\s]")


@dataclass
class Paragraph:
    """One text being sampled on ``topic``. In the prompt, ``label`` introduces it.

    Attributes:
        word_count: The length to reach, or None for a post, which ends where the model ends it.
        opening: The first words.
        sentences: The accepted sentences.
    """

    topic: str
    label: str
    word_count: int | None
    random: np.random.Generator
    opening: str = ""
    sentences: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


class _Generation:
    """The decoding state of ``paragraph``. ``next_tokens`` is empty once it is finished."""

    def __init__(self, paragraph: Paragraph, decoder: PrefixDecoder, check: SentenceCheck) -> None:
        self.paragraph, self._vocabulary, self._check = paragraph, decoder.vocabulary, check
        self.sequence, self._rejection_count = TokenSequence(), 0
        prompt = format_entry(paragraph.topic, paragraph.label)
        prompt_tokens = self._vocabulary.encode_text(prompt)
        opened_text = f"{prompt} {paragraph.opening}".rstrip()
        self._tokens = self._vocabulary.encode_text(opened_text)
        # The present sentence starts at the first index, and sampling at the second.
        self._sentence_start, self._sampling_start = len(prompt_tokens), len(self._tokens)
        self.next_tokens = list(self._tokens)
        self._continues_sentence = False

    @property
    def sentence(self) -> str:
        return self._vocabulary.decode_tokens(self._tokens[self._sentence_start :]).strip()

    @property
    def text(self) -> str:
        return f"{self.paragraph.text} {self.sentence}".strip()

    def restrict_options(self, options: Sequence[TokenOption]) -> list[TokenOption]:
        """Drop markup, and a line break before the paragraph is long enough."""
        min_words = _MIN_LENGTH_FRACTION * (self.paragraph.word_count or 1)
        forbidden = "*#\n" if len(self.text.split()) < min_words else "*#"
        allowed = [option for option in options if not set(option.text) & set(forbidden)]
        return select_plausible_options(allowed or options[:1], _MAX_LOG_PROBABILITY_GAP)

    def sample_token(self, options: Sequence[TokenOption], losses: Sequence[float]) -> None:
        units = _UNITS.findall(self.text.lower())
        repeating_words = {
            units[index + 2]
            for index in range(len(units) - 2)
            if units[index : index + 2] == units[-2:]
        }
        topic_units = _UNITS.findall(self.paragraph.topic.lower())
        missing_words = {word for word in topic_units if len(word) >= _MIN_TOPIC_WORD_LENGTH} - {
            *units
        }
        scores = self.paragraph.random.gumbel(size=len(options)) * _TEMPERATURE
        for index, (option, loss) in enumerate(zip(options, losses, strict=True)):
            is_steerable = _STEERABLE_TOKEN.fullmatch(option.text) or not self.sentence
            scores[index] += option.log_probability - (_STYLE_WEIGHT * loss if is_steerable else 0)
            word = option.text.strip().lower()
            scores[index] += _TOPIC_BONUS * (word in missing_words)
            scores[index] -= _REPETITION_PENALTY * (word in repeating_words)
        option = options[int(scores.argmax())]
        if self.paragraph.sentences and len(self._tokens) == self._sentence_start:
            # No space follows the period in "a.m." or "example.com", so no sentence ended there.
            self._continues_sentence = not option.text[:1].isspace()
        self._tokens.append(option.token)
        self.next_tokens = [option.token]
        if len(self._tokens) - self._sampling_start > _MAX_SENTENCE_TOKENS:
            self._restart_sentence()
        elif "\n" in option.text or _SENTENCE_END.search(self.sentence):
            self._finish_sentence(ends_paragraph="\n" in option.text)

    def _finish_sentence(self, *, ends_paragraph: bool) -> None:
        paragraph, sentence = self.paragraph, self.sentence.partition("\n")[0].strip()
        if not ends_paragraph and (
            sentence.count('"') % 2 or sentence.count("“") > sentence.count("”")
        ):
            return
        previous = list(paragraph.sentences)
        if self._continues_sentence:
            sentence = previous.pop() + sentence
        if sentence and (sentence in previous or not self._check(" ".join(previous), sentence)):
            self._restart_sentence()
            return
        paragraph.sentences = [*previous, sentence] if sentence else previous
        self._sentence_start = self._sampling_start = len(self._tokens)
        max_words = paragraph.word_count or _MAX_POST_WORDS
        if ends_paragraph or len(paragraph.text.split()) >= max_words:
            self.next_tokens = []

    def _restart_sentence(self) -> None:
        self._rejection_count += 1
        del self._tokens[self._sampling_start :]
        self.sequence.length = len(self._tokens) - 1
        self.next_tokens = self._tokens[-1:] if self._rejection_count < _MAX_REJECTIONS else []


def sample_paragraphs(
    decoder: PrefixDecoder,
    objective: StyleObjective,
    paragraphs: Sequence[Paragraph],
    check: SentenceCheck,
) -> Iterator[int]:
    """Fill ``paragraphs`` with sentences, and yield their total number of words after each step.

    ``check`` receives a paragraph's text and its next sentence, and returns whether to accept it.
    """
    queue, batch = deque(paragraphs), list[_Generation]()
    while queue or batch:
        while queue and len(batch) < MAX_BATCH_SIZE:
            batch.append(_Generation(queue.popleft(), decoder, check))
        all_options = decoder.list_next_tokens(
            [item.sequence for item in batch], [item.next_tokens for item in batch]
        )
        options = list(map(_Generation.restrict_options, batch, all_options, strict=True))
        losses = compute_token_losses(objective, [item.text for item in batch], options)
        for item, item_options, item_losses in zip(batch, options, losses, strict=True):
            item.sample_token(item_options, item_losses)
        batch = [item for item in batch if item.next_tokens]
        yield sum(len(paragraph.text.split()) for paragraph in paragraphs)
