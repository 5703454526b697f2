"""The decoding of one rewrite: which tokens may come next, and which of them is taken."""

import re
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from quillprint.features.background import compute_surprisal
from quillprint.models.token_options import TokenOption
from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.fidelity.vocabulary import (
    list_forbidden_words,
    list_required_words,
    load_word_classes,
)
from quillprint.rewriting.steering.requests import SentenceRequest
from quillprint.rewriting.steering.styles import SteeringStyle
from quillprint.rewriting.steering.token_scores import select_plausible_options


class _Attempt(NamedTuple):
    """The fraction of the style's weight, the penalty for copying, and the noise, in nats."""

    weight_fraction: float
    copy_penalty: float
    noise: float


# A retry stays closer to the original, since it follows a rewrite that was not faithful.
_ATTEMPTS = (_Attempt(1.0, 0.8, 0.0), _Attempt(0.9, -1.0, 0.2), _Attempt(0.8, -2.2, 0.3))
ATTEMPT_COUNT = len(_ATTEMPTS)
# How far below the likeliest token's log probability another token may be chosen, in nats.
_MAX_GAP, _MAX_OPENING_GAP, _MAX_KEY_WORD_GAP = 2.8, 1.2, 2.0
_MIN_CONTENT_SURPRISAL = 7.3  # nats: rarer than once in 1,500 words
_PAST_FORM = re.compile(r" (?:\w+[^e]ed|was|were|had|did)")
_PRESENT_AUXILIARY = re.compile(r" (?:is|are|has|have|does|do)")
_CONNECTIVES = make_word_set("and but yet for which who though")
_UNITS = re.compile(r"\w+|[^\w\s]")
_ORDINARY_CHARACTERS = re.compile(r"[A-Za-z ,.;'\n-]*")
_ORDINARY_WORD = re.compile(r" ?[A-Za-z]+|[,.;]")


def list_key_words(text: str) -> list[str]:
    """Return the words of ``text`` that rewrites tend to lose: hedges, modals and the like."""
    class_words = {
        word
        for word_class in load_word_classes()
        if not (word_class.may_drop or word_class.is_required)
        for word in word_class.words.split()
    }
    words = re.findall(r"[A-Za-z]+", text)
    return list(dict.fromkeys(word for word in map(str.lower, words) if word in class_words))


class ReplyState:
    """The reply to ``request`` so far, in ``text``."""

    def __init__(self, request: SentenceRequest, style: SteeringStyle, seed: int) -> None:
        self.request, self.text = request, ""
        self._attempt = attempt = _ATTEMPTS[request.attempt % ATTEMPT_COUNT]
        self._weight = style.weight * attempt.weight_fraction
        self._rewards_padding = bool(style.author_sentences)
        self._noise = attempt.noise if request.attempt < ATTEMPT_COUNT else 0.8
        self._random = Random(f"{seed} {request.attempt} {request.text}")
        units = _UNITS.findall(request.text.lower())
        # The context is there to be read, and its content does not belong in the reply.
        context_words = {word for word in _UNITS.findall(request.context.lower()) if len(word) > 4}
        self._forbidden_words = list_forbidden_words(request.text) | (context_words - set(units))
        self._required_words = list_required_words(request.text)
        self._source_words = set(units)
        self._pending_words = set(list_key_words(request.text))
        self._bigrams = set(pairwise(["", *units]))

    def restrict_options(self, options: Sequence[TokenOption]) -> list[TokenOption]:
        """Return the options among which steering may choose. A single option is final."""
        allowed = list(filter(self._is_allowed, options)) or [options[0]]
        best = allowed[0]
        word = best.text.strip()
        self._pending_words.difference_update(self.text.lower().split()[-2:])
        # After an unlikely first word, the model invents a sentence that fits it.
        max_gap = _MAX_OPENING_GAP if self._is_at_sentence_start() else _MAX_GAP
        plausible = select_plausible_options(allowed, max_gap)
        for option in select_plausible_options(plausible, _MAX_KEY_WORD_GAP):
            if option.text[:1] == " " and option.text[1:].lower() in self._pending_words:
                return [option]
        is_inside_word = best.text[:1].isalnum() and self.text[-1:].isalnum()
        if (
            not self._weight
            or is_inside_word
            or not _ORDINARY_WORD.fullmatch(best.text)
            or word.lower() in self._required_words
            or self._is_name(word)
            or self._is_inside_fixed_span(best.text)
        ):
            return [best]
        alternatives = (
            option
            for option in plausible[1:]
            if _ORDINARY_WORD.fullmatch(option.text)
            and not option.text[0].isalpha()
            and not self._is_name(option.text.strip())
            and not self._changes_tense(option, best)
            and not self._may_start_padding(option, best)
        )
        return [best, *alternatives]

    def choose_option(self, options: Sequence[TokenOption], losses: Sequence[float]) -> TokenOption:
        """Return the option with the best sum of log probability and style."""
        previous_unit = ["", *_UNITS.findall(self.text[-30:].lower())][-1]

        def score_option(index: int) -> float:
            option = options[index]
            is_copy = (previous_unit, option.text.strip().lower()) in self._bigrams
            return (
                option.log_probability * (1 + self._is_new_content(option.text.strip().lower()))
                - self._weight * losses[index]
                - self._attempt.copy_penalty * is_copy
                + self._random.gauss(0, self._noise)
            )

        return options[max(range(len(options)), key=score_option)]

    def get_forced_text(self) -> str:
        """Return the rest of a fixed span whose start the reply ends with, if only one fits."""
        remainders = {
            shown[length:]
            for shown in self._list_pending_spans()
            for length in range(1 if shown[0] in '"`[' else 8, len(shown))
            if self.text.endswith(shown[:length]) and not self.text[:-length][-1:].strip(" (")
        }
        return remainders.pop() if len(remainders) == 1 else ""

    def _list_pending_spans(self) -> list[str]:
        return [shown for shown, _ in self.request.fixed_texts if shown not in self.text]

    def _is_allowed(self, option: TokenOption) -> bool:
        if option.text[:1] == " " and option.text.strip().lower() in self._forbidden_words:
            return False
        word = option.text.strip()
        if (
            option.text[:1] == " "
            and self._is_name(word)
            and word.lower() not in self.request.text.lower()
        ):
            return False
        unusual_characters = set(_ORDINARY_CHARACTERS.sub("", option.text)) - set(self.request.text)
        return unusual_characters <= (set() if self.request.text.isascii() else {"\ufffd"})

    def _is_new_content(self, word: str) -> bool:
        """Such a word is the likeliest to change the meaning, so its surprisal counts twice."""
        is_new = word.isalpha() and word not in self._source_words
        return is_new and compute_surprisal(word) > _MIN_CONTENT_SURPRISAL

    def _changes_tense(self, option: TokenOption, best: TokenOption) -> bool:
        return option.text.strip() not in self._source_words and any(
            pattern.fullmatch(option.text) and not pattern.fullmatch(best.text)
            for pattern in (_PAST_FORM, _PRESENT_AUXILIARY)
        )

    def _may_start_padding(self, option: TokenOption, best: TokenOption) -> bool:
        """Steering toward an author would insert that author's asides, such as ", as I said,"."""
        if self.text.endswith((",", ";")):
            is_insertion = option.text.strip() not in _CONNECTIVES
        else:
            is_insertion = option.text in (",", ";") and best.text == "."
        return self._rewards_padding and (is_insertion or option.text in (" as", " I"))

    def _is_name(self, word: str) -> bool:
        return word[:1].isupper() and word != "I" and not self._is_at_sentence_start()

    def _is_at_sentence_start(self) -> bool:
        return self.text.rstrip('"')[-1:] in ("", ".", "?", "!", ":")

    def _is_inside_fixed_span(self, token_text: str) -> bool:
        last_word = self.text.rpartition(" ")[2]
        return any(
            shown.startswith(token_text.strip()) or (last_word and last_word + token_text in shown)
            for shown in self._list_pending_spans()
        )
