"""Instruction models that rewrite sentences: on this machine with steering, or on a server."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

from quillprint.models.chat_server import ChatClient
from quillprint.models.decoder import (
    PrefixDecoder,
    TokenSequence,
    has_batch_capacity,
    load_instruction_model,
    render_chat_prompt,
)
from quillprint.models.token_options import TokenVocabulary
from quillprint.rewriting.steering.constraints import ReplyState, list_key_words
from quillprint.rewriting.steering.requests import SentenceRequest
from quillprint.rewriting.steering.styles import Prompt, SteeringStyle
from quillprint.rewriting.steering.token_scores import compute_token_losses

type Replies = list[tuple[SentenceRequest, list[str]]]

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
_SERVER_SAMPLE_COUNT, _SERVER_TEMPERATURE = 4, 0.8


class SentenceModel(Protocol):
    """A source of candidate rewrites."""

    def generate_replies(
        self, prompt: Prompt, style: SteeringStyle, queue: deque[SentenceRequest]
    ) -> Iterator[Replies]:
        """Take requests from ``queue`` until it is empty, and yield them as they finish.

        The caller may add requests between two yields. A reply that was cut off is left out.
        """


def create_sentence_model(
    name: str | None, server: str | None = None, send_to: str | None = None, seed: int = 0
) -> SentenceModel:
    """Return the model ``name``, on ``server`` if given. Nothing is loaded or sent yet."""
    if server is None:
        return LocalSentenceModel(name or DEFAULT_MODEL, seed)
    return ServerSentenceModel(ChatClient(server, name or DEFAULT_MODEL, send_to), seed)


class _Generation:
    """One request in the batch. ``next_tokens`` are unprocessed, and empty once it is finished.

    ``sequence`` is that of an earlier attempt, if there is one, whose prompt is processed already.
    """

    def __init__(
        self, state: ReplyState, vocabulary: TokenVocabulary, sequence: TokenSequence | None
    ) -> None:
        self.state, self._vocabulary, request = state, vocabulary, state.request
        tokens = vocabulary.encode_text(
            f"{_format_request(request.text, request.context)}\nRewrite:"
        )
        self.sequence = sequence or TokenSequence()
        self.sequence.length = len(tokens) - 1 if sequence else 0
        self.next_tokens = tokens[self.sequence.length :]
        self._reply_tokens: list[int] = []
        self._max_length = _limit_reply_length(len(vocabulary.encode_text(request.text)))

    def append_token(self, token: int, *, is_last: bool) -> None:
        self.next_tokens = [token]
        self._reply_tokens.append(token)
        text = self._vocabulary.decode_tokens(self._reply_tokens)
        self.state.text = text.lstrip(" ").partition("\n")[0]
        if is_last:
            self.next_tokens = []
        elif len(self._reply_tokens) >= self._max_length:
            self.state.text, self.next_tokens = "", []
        elif forced_text := self.state.get_forced_text():
            forced_tokens = self._vocabulary.encode_continuation(forced_text)
            self.next_tokens += forced_tokens
            self._reply_tokens += forced_tokens
            self.state.text += forced_text


@dataclass(frozen=True)
class LocalSentenceModel:
    """The model ``name``, run in this process. A request starts as soon as another finishes."""

    name: str
    seed: int = 0

    def generate_replies(
        self, prompt: Prompt, style: SteeringStyle, queue: deque[SentenceRequest]
    ) -> Iterator[Replies]:
        if not queue:
            return
        decoder = _create_decoder(self.name, prompt)
        batch: list[_Generation] = []
        finished_sequences: dict[int, TokenSequence] = {}
        while queue or batch:
            while queue and (
                queue[0].key in finished_sequences
                or has_batch_capacity([item.next_tokens for item in batch])
            ):
                state = ReplyState(queue.popleft(), style, self.seed)
                sequence = finished_sequences.pop(state.request.key, None)
                batch.append(_Generation(state, decoder.vocabulary, sequence))
            all_options = decoder.list_next_tokens(
                [item.sequence for item in batch], [item.next_tokens for item in batch]
            )
            states = [item.state for item in batch]
            options = list(map(ReplyState.restrict_options, states, all_options, strict=True))
            losses = compute_token_losses(style.objective, [item.text for item in states], options)
            for item, item_options, item_losses in zip(batch, options, losses, strict=True):
                option = item.state.choose_option(item_options, item_losses)
                item.append_token(option.token, is_last="\n" in option.text)
            finished = [item for item in batch if not item.next_tokens]
            finished_sequences = {item.state.request.key: item.sequence for item in finished}
            batch = [item for item in batch if item.next_tokens]
            if states := [item.state for item in finished]:
                yield [(state.request, [state.text] if state.text else []) for state in states]


@dataclass(frozen=True)
class ServerSentenceModel:
    """A model on a server. Its decoding cannot be steered, so it samples several replies."""

    client: ChatClient
    seed: int = 0

    def generate_replies(
        self, prompt: Prompt, style: SteeringStyle, queue: deque[SentenceRequest]
    ) -> Iterator[Replies]:
        while queue:
            request = queue.popleft()
            originals = [
                _format_request(item.text, item.context, item.rewrite) for item in prompt.examples
            ]
            originals.append(_format_request(request.text, request.context))
            originals[0] = f"{prompt.instruction} Reply with the rewrite alone.\n\n{originals[0]}"
            messages = [{"role": "user", "content": originals[0]}]
            for example, original in zip(prompt.examples, originals[1:], strict=True):
                messages.append({"role": "assistant", "content": example.rewrite})
                messages.append({"role": "user", "content": original})
            replies = self.client.sample_replies(
                messages,
                count=_SERVER_SAMPLE_COUNT if style.weight else 1,
                max_tokens=_limit_reply_length(len(request.text) // 3),
                temperature=_SERVER_TEMPERATURE,
                seed=self.seed + request.attempt * _SERVER_SAMPLE_COUNT,
            )
            yield [(request, [reply.removeprefix("Rewrite:") for reply in replies])]


@lru_cache(2)
def _create_decoder(name: str, prompt: Prompt) -> PrefixDecoder:
    """The examples open the model's own reply, so a request costs no chat template tokens."""
    neural = load_instruction_model(name)
    examples = "".join(
        f"{_format_request(text, context, rewrite)}\nRewrite: {rewrite}\n\n"
        for text, rewrite, context in prompt.examples
    )
    prefix = render_chat_prompt(neural, prompt.instruction) + examples
    return PrefixDecoder(neural, prefix, is_public=prompt.is_public)


def _format_request(text: str, context: str = "", rewrite: str = "") -> str:
    """The blank line stops the model from rewriting ``context`` too."""
    words = list_key_words(text)
    if rewrite:
        words = [word for word in words if word.lower() in rewrite.lower()]
    lines = [f"(After: {context})\n"] if context else []
    return "\n".join([*lines, f"Text: {text}", *([f"Keep: {' '.join(words)}"] if words else [])])


def _limit_reply_length(token_count: int) -> int:
    return 12 + 3 * token_count // 2
