"""Paragraphs or posts on a topic, in an author's style, under the copy and privacy rules."""

import re
from collections.abc import Iterator
from math import ceil

import numpy as np

from quillprint.imitation.imitator import Imitator
from quillprint.imitation.options import ImitateOptions
from quillprint.imitation.privacy.redaction import flag_private
from quillprint.imitation.topical.prompts import build_author_prompt
from quillprint.imitation.topical.sampling import Paragraph, sample_paragraphs
from quillprint.models.decoder import (
    PrefixDecoder,
    TokenSequence,
    load_instruction_model,
    render_chat_prompt,
)
from quillprint.models.download_sizes import confirm_download
from quillprint.models.neural import NeuralModel, require_neural
from quillprint.runtime.errors import DownloadError, InputError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.progress import track_progress

_DEFAULT_WORDS, _PARAGRAPH_WORDS, _DEFAULT_POST_COUNT, _POST_WORDS = 240, 120, 10, 15
_CHARACTERS_PER_WORD = 6
_MAX_ROUNDS = 3  # of sampling again the texts that came out empty or equal to another
_OUTLINE_TOKENS_PER_PARAGRAPH = 16


def prepare_model(name: str) -> None:
    """Check that the language model ``name`` can run, and ask before it is downloaded."""
    require_neural("Writing on a topic")
    if not confirm_download([name]):
        raise DownloadError(
            t"Nothing was downloaded. Without a language model, {OptionRef('keyword')} gives "
            t"sentences that contain a word."
        )


def write_about_topic(
    imitator: Imitator, options: ImitateOptions, model_name: str, seed: int
) -> tuple[list[str], int]:
    """Return the texts, and how many were requested.

    Without ``options.n``, a source of prose gives the paragraphs of one connected text. They follow
    an outline, so that they can be sampled together, which is many times faster than in turn.
    """
    prompt, topic = build_author_prompt(imitator), options.about or ""
    neural = load_instruction_model(model_name)
    decoder = PrefixDecoder(
        neural, render_chat_prompt(neural, prompt.instruction) + prompt.examples
    )
    topics, word_count = _plan_texts(neural, options, topic, imitator.corpus.is_mostly_posts)

    def check_sentence(text: str, sentence: str) -> bool:
        joined = f"{text} {sentence}".strip()
        is_new = imitator.guard.check_sentences([sentence], preceding_text=text)[0]
        is_private = flag_private([joined])[0] and not (
            options.keep_private or imitator.keep_private
        )
        is_too_long = options.max_chars and len(joined) > options.max_chars
        return (is_new or not options.copy_guard) and not is_private and not is_too_long

    texts = [""] * len(topics)
    for round_index in range(_MAX_ROUNDS):
        paragraphs = {
            index: Paragraph(
                topics[index],
                prompt.label,
                word_count,
                np.random.default_rng([seed, index, round_index]),
                (options.opening or "") if index == 0 or topics[index] == topic else "",
            )
            for index, text in enumerate(texts)
            if not text
        }
        totals = sample_paragraphs(
            decoder, prompt.objective, list(paragraphs.values()), check_sentence
        )
        _show_progress(totals, len(paragraphs) * (word_count or _POST_WORDS))
        for index, paragraph in paragraphs.items():
            if paragraph.text.lower() not in map(str.lower, texts):
                texts[index] = paragraph.text
    if not any(texts):
        raise InputError(
            t"The model wrote nothing that passed the checks of length, copying and privacy. "
            t"Reword {OptionRef('about')}, or raise {OptionRef('max_chars')}."
        )
    return list(filter(None, texts)), len(texts)


def _plan_texts(
    neural: NeuralModel, options: ImitateOptions, topic: str, is_posts: bool
) -> tuple[list[str], int | None]:
    """Return the topic of each text, and the words in each: None for posts."""
    max_words = min(_PARAGRAPH_WORDS, (options.max_chars or 10**6) // _CHARACTERS_PER_WORD + 1)
    if is_posts and not options.words:
        return [topic] * (options.n or _DEFAULT_POST_COUNT), None
    if options.n:
        return [topic] * options.n, options.words or max_words
    total_words = options.words or _DEFAULT_WORDS
    count = ceil(total_words / max_words)
    points = _write_outline(neural, topic, count) if count > 1 else []
    topics = [f"{topic}: {point}" for point in points] + [topic] * count
    return topics[:count], ceil(total_words / count)


def _write_outline(neural: NeuralModel, topic: str, count: int) -> list[str]:
    """Return up to ``count`` points about ``topic``, in the order of an essay."""
    instruction = (
        f"List the {count} points of a short essay on this topic, in order: {topic}\n"
        "Give each point a numbered line of three to six plain words, with no markup."
    )
    decoder = PrefixDecoder(neural, render_chat_prompt(neural, instruction))
    sequence, tokens = TokenSequence(), decoder.vocabulary.encode_text("1.")
    new_tokens, text = list(tokens), ""
    for _ in range(count * _OUTLINE_TOKENS_PER_PARAGRAPH):
        option = decoder.list_next_tokens([sequence], [new_tokens])[0][0]
        tokens += (new_tokens := [option.token])
        text = decoder.vocabulary.decode_tokens(tokens)
        if decoder.vocabulary.is_special(option.token) or f"\n{count + 1}" in text:
            break
    return [point.strip(" *.").lower() for point in re.findall(r"^\d+\.(.*\w.*)", text, re.M)]


def _show_progress(totals: Iterator[int], expected_total: int) -> None:
    """Exhaust ``totals``, which are running counts of words, and report one step for each word."""

    def count_words() -> Iterator[int]:
        completed_count = 0
        for total in totals:
            yield from range(completed_count, completed_count := min(total, expected_total))
        yield from range(completed_count, expected_total)

    for _ in track_progress(count_words(), "Writing", expected_total):
        pass
