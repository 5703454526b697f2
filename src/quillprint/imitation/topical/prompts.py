"""The prompt that shows a language model passages by the author, and the objective to follow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.features.background import compute_surprisal, load_background_profile
from quillprint.features.counting import Stream
from quillprint.features.ngram_totals import build_ngram_profile
from quillprint.imitation.imitator import Imitator
from quillprint.imitation.sampling.realizer import join_sentences, realize_sentences
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.rewriting.objectives import NgramObjective
from quillprint.runtime.arrays import Ints, compute_offsets, concatenate_ranges
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import OptionRef
from quillprint.text.languages import is_english

_PROFILE_SENTENCES, _CANDIDATE_COUNT = 20_000, 300
_PASSAGE_COUNT, _PASSAGE_WORDS = 5, 60
_POST_COUNT, _MIN_POST_WORDS = 16, 5
_MAX_EXAMPLE_CHARACTERS = 700
_NAME_PENALTY = 0.25  # in loss per word: the model would carry a name over to the new topic
_TOPIC_WORD_COUNT, _TOPIC_SURPRISAL = 3, 10.5
_NAME_OR_QUOTATION = re.compile(r"(?<=[a-z,;] )(?!I\b)[A-Z]|[\"“”]|(?<!\w)['‘]")


@dataclass(frozen=True)
class AuthorPrompt:
    """``examples`` continue the reply to ``instruction``. ``label`` introduces each text."""

    instruction: str
    examples: str
    label: str
    objective: NgramObjective


def format_entry(topic: str, label: str) -> str:
    """Return the lines that precede a text on ``topic``."""
    return f"Topic: {topic}\n{label}:"


def build_author_prompt(imitator: Imitator) -> AuthorPrompt:
    """Return the prompt with the most typical of a sample of the author's passages or posts."""
    corpus, random = imitator.corpus, np.random.default_rng(0)
    size = min(len(corpus), _PROFILE_SENTENCES)
    sample = random.choice(len(corpus), size, imitator.weights is not None, imitator.weights)
    sentences = _realize_source(corpus, np.sort(sample))
    if not is_english(sentences):
        raise InputError(
            t"The source does not read as English, and {OptionRef('about')} writes only English. "
            t"Leave it out, and give a {OptionRef('keyword')} instead."
        )
    profile = build_ngram_profile([" ".join(sentences)])
    objective = NgramObjective(load_background_profile(), (profile,))
    starts = list(dict.fromkeys(sample.tolist()))[:_CANDIDATE_COUNT]
    passages = [_extend_passage(corpus, start) for start in starts]
    texts = [join_sentences(_realize_source(corpus, passage)) for passage in passages]
    word_counts = np.array([len(text.split()) for text in texts])
    min_words = _MIN_POST_WORDS if corpus.is_mostly_posts else _PASSAGE_WORDS
    costs = objective.compute_losses(texts) / (word_counts + 10) + (word_counts < min_words) * 10
    costs += [_NAME_PENALTY * len(_NAME_OR_QUOTATION.findall(text)) for text in texts]
    label = "Post" if corpus.is_mostly_posts else "Passage"
    examples: list[str] = []
    used_sentences: set[int] = set()
    for index in np.argsort(costs):
        if len(examples) == (_POST_COUNT if corpus.is_mostly_posts else _PASSAGE_COUNT):
            break
        text = " ".join(texts[index].split())
        if used_sentences.isdisjoint(passages[index]) and len(text) <= _MAX_EXAMPLE_CHARACTERS:
            used_sentences.update(passages[index])
            examples.append(f"{format_entry(_guess_topic(text), label)} {text}\n\n")
    instruction = (
        f"Write a {label.lower()} on each topic. Each is by the same author, and has that author's "
        "voice, diction, syntax and punctuation, whatever its topic. Each keeps to its topic."
    )
    return AuthorPrompt(instruction, "".join(examples), label, objective)


def _realize_source(corpus: TrainingCorpus, sentences: Sequence[int] | Ints) -> list[str]:
    indices = np.asarray(sentences)
    starts, stops = corpus.boundaries[indices] + 1, corpus.boundaries[indices + 1]
    rows = Stream(
        corpus.token_ids[concatenate_ranges(starts, stops)], compute_offsets(stops - starts)
    )
    return realize_sentences(rows, corpus.lexicon, capitalize=corpus.capitalizes_sentences)


def _extend_passage(corpus: TrainingCorpus, start: int) -> range:
    """Return the sentences from ``start`` that make up a passage, within its document."""
    stop = start + 1
    while (
        stop < len(corpus)
        and corpus.document_indices[stop] == corpus.document_indices[start]
        and corpus.word_counts[start:stop].sum() < _PASSAGE_WORDS
    ):
        stop += 1
    return range(start, stop)


def _guess_topic(text: str) -> str:
    """Return the words of ``text`` that are about as rare as a typical topic word."""
    words = list(dict.fromkeys(re.findall(r"\b[a-z]{4,}\b", text))) or ["anything"]
    ranked = sorted(words, key=lambda word: abs(compute_surprisal(word) - _TOPIC_SURPRISAL))
    return ", ".join(word for word in words if word in ranked[:_TOPIC_WORD_COUNT])
