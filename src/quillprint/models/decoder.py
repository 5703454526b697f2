"""Incremental decoding of many sequences that share a prompt prefix.

The new tokens of all sequences pass through the model as one row, without padding, so a sequence
can start or finish at any step. The prefix's keys and values are computed and stored once.
"""

import hashlib
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any

lazy import torch
lazy import transformers

from quillprint.models.hub import get_derived_directory
from quillprint.models.neural import NeuralModel, fetch_model, inference_mode, load_model
from quillprint.models.tensor_cache import load_or_compute_tensors
from quillprint.models.token_options import TokenOption, TokenVocabulary
from quillprint.runtime.errors import InputError

MAX_BATCH_SIZE = 32  # more sequences gain little speed, and each holds about 15 MB of states
_MAX_TOKENS_PER_STEP = 192  # bounds the wait for Ctrl+C
_ATTENTION_NAME = "quillprint_shared_prefix"
_ATTENTION_LAYER_TYPES = {"full_attention", "sliding_attention"}
_GROWTH_TOKENS = 24
# Some chat templates insert the date, which would make results differ from day to day.
_TEMPLATE_DATE, _FIXED_DATE = re.compile(r"(?<=Today Date: ).*"), "01 January 2026"
_load_lock = threading.Lock()  # without it, two threads would each load a copy of the model


def load_instruction_model(name: str) -> NeuralModel:
    """Load the chat model ``name`` for ``PrefixDecoder``. A process keeps one such model."""
    with _load_lock:
        return _load_cached_model(name)


@lru_cache(1)
def _load_cached_model(name: str) -> NeuralModel:
    neural = load_model(name, "causal", quantize=True)
    if not neural.tokenizer.chat_template:
        raise InputError(f"{name} is not an instruction model. Name one that has a chat template.")
    layer_types = set(getattr(neural.model.config, "layer_types", None) or ())
    if layer_types - _ATTENTION_LAYER_TYPES or not neural.model.is_backend_compatible():
        raise InputError(
            f"{name} has layers other than standard attention, which Quillprint cannot run. "
            "Name another model, or run this one on an OpenAI-compatible server."
        )
    transformers.AttentionInterface.register(_ATTENTION_NAME, _attend)
    neural.model.set_attn_implementation(_ATTENTION_NAME)
    return neural


def render_chat_prompt(neural: NeuralModel, instruction: str) -> str:
    """Return the text that opens the model's reply to ``instruction``, with reasoning off."""
    prompt = neural.tokenizer.apply_chat_template(
        [{"role": "user", "content": instruction}],
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return _TEMPLATE_DATE.sub(_FIXED_DATE, prompt)


def has_batch_capacity(new_tokens: Sequence[Sequence[int]]) -> bool:
    """Return whether a step whose sequences have these ``new_tokens`` can take another sequence."""
    return len(new_tokens) < MAX_BATCH_SIZE and sum(map(len, new_tokens)) < _MAX_TOKENS_PER_STEP


class TokenSequence:
    """The tokens that follow the prefix in one sequence.

    Attributes:
        length: The number of tokens processed. Lowering it discards the later ones.
        states: Keys and values, shape (n_layers, 2, n_key_heads, capacity, head_size).
    """

    def __init__(self) -> None:
        self.length = 0
        self.states: Any = None


@dataclass(frozen=True)
class _Step:
    """One forward pass: each sequence, with the range of its new tokens in the packed row."""

    prefix_states: Any
    segments: list[tuple[TokenSequence, int, int]]


class PrefixDecoder:
    """Continues sequences after ``prefix``.

    Args:
        neural: A model from ``load_instruction_model``.
        prefix: The shared start of every sequence, with the chat template's control tokens.
        is_public: Whether the prefix holds no user text, so that its states may be kept on disk.
    """

    def __init__(self, neural: NeuralModel, prefix: str, *, is_public: bool = False) -> None:
        self.vocabulary = TokenVocabulary(neural.tokenizer)
        prefix_tokens = self.vocabulary.encode_text(prefix, has_control_tokens=True)
        self._neural, config = neural, neural.model.config
        key_head_count = getattr(config, "num_key_value_heads", config.num_attention_heads)
        head_size = getattr(config, "head_dim", None) or (
            config.hidden_size // config.num_attention_heads
        )
        self._dtype = torch.float32 if neural.device == "cpu" else neural.model.dtype
        self._prefix_states = torch.empty(
            (config.num_hidden_layers, 2, key_head_count, 0, head_size),
            dtype=self._dtype,
            device=neural.device,
        )

        def compute_states() -> dict[str, Any]:
            self.compute_logits([sequence := TokenSequence()], [prefix_tokens])
            return {"states": sequence.states[:, :, :, : sequence.length].contiguous()}

        if is_public and neural.device == "cpu":
            digest = hashlib.sha256(repr(prefix_tokens).encode()).hexdigest()[:16]
            directory = get_derived_directory(neural.name, fetch_model(neural.name))
            tensors = load_or_compute_tensors(directory / f"prefix-{digest}", compute_states)
        else:
            tensors = compute_states()
        self._prefix_states = tensors["states"]

    def list_next_tokens(
        self, sequences: Sequence[TokenSequence], new_tokens: Sequence[Sequence[int]]
    ) -> list[list[TokenOption]]:
        """Append ``new_tokens`` to ``sequences``, and return the likeliest next tokens of each."""
        return self.vocabulary.list_options(self.compute_logits(sequences, new_tokens))

    def compute_logits(
        self, sequences: Sequence[TokenSequence], new_tokens: Sequence[Sequence[int]]
    ) -> Any:
        """Append ``new_tokens`` to ``sequences``, and return the logits (n_sequences, n_tokens)."""
        model, device = self._neural.model, self._neural.device
        offsets = list(accumulate(map(len, new_tokens), initial=0))
        segments = [
            (sequence, start, stop)
            for sequence, (start, stop) in zip(sequences, pairwise(offsets), strict=True)
        ]
        positions = [
            self._prefix_states.shape[3] + sequence.length + index
            for sequence, start, stop in segments
            for index in range(stop - start)
        ]
        with inference_mode():
            for sequence, start, stop in segments:
                self._reserve_states(sequence, sequence.length + stop - start)
            logits = model(
                input_ids=torch.tensor([list(chain.from_iterable(new_tokens))], device=device),
                position_ids=torch.tensor([positions], device=device),
                logits_to_keep=torch.tensor(offsets[1:], device=device) - 1,
                use_cache=False,
                decoding_step=_Step(self._prefix_states, segments),
            ).logits[0]
        for sequence, start, stop in segments:
            sequence.length += stop - start
        return logits.float()

    def _reserve_states(self, sequence: TokenSequence, length: int) -> None:
        if sequence.states is None or sequence.states.shape[3] < length:
            *leading_sizes, _, head_size = self._prefix_states.shape
            capacity = length + max(_GROWTH_TOKENS, length // 8)
            states = self._prefix_states.new_empty((*leading_sizes, capacity, head_size))
            if sequence.length:
                states[:, :, :, : sequence.length] = sequence.states[:, :, :, : sequence.length]
            sequence.states = states


def _attend(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    attention_mask: Any,
    *,
    decoding_step: _Step,
    scaling: float | None = None,
    softcap: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Any, None]:
    """Attend to the prefix for all tokens at once, and to each sequence's own tokens in turn."""
    key_head_count, token_count, head_size = key.shape[1:]
    group_size = query.shape[1] // key_head_count
    # The query heads that share a key head become rows: (n_key_heads, n_tokens * group, head_size).
    queries = query[0].unflatten(0, (key_head_count, group_size)).transpose(1, 2).flatten(1, 2)
    queries = queries * (scaling or head_size**-0.5)
    new_states = torch.cat([key, value])
    prefix_keys, prefix_values = decoding_step.prefix_states[module.layer_idx]
    prefix_length = prefix_keys.shape[1]
    max_length = max(item.length + stop - start for item, start, stop in decoding_step.segments)
    scores = queries.new_zeros((*queries.shape[:2], prefix_length + max_length))
    scores[:, :, :prefix_length] = queries @ prefix_keys.mT
    own_values, visible_lengths = [], list[int]()
    for sequence, start, stop in decoding_step.segments:
        length, rows = sequence.length + stop - start, slice(start * group_size, stop * group_size)
        states = sequence.states[module.layer_idx, :, :, :length]
        states[:, :, sequence.length :] = new_states[:, :, start:stop]
        columns = slice(prefix_length, prefix_length + length)
        scores[:, rows, columns] = torch.bmm(queries[:, rows], states[0].mT)
        own_values.append((rows, columns, states[1]))
        visible_lengths += range(columns.start + sequence.length + 1, columns.stop + 1)
    if softcap:
        scores = (scores / softcap).tanh() * softcap
    limits = torch.tensor(visible_lengths, device=key.device).repeat_interleave(group_size)
    distances = limits[:, None] - 1 - torch.arange(scores.shape[2], device=key.device)
    is_hidden = distances < 0
    if sliding_window:
        is_hidden |= distances >= sliding_window
    weights = scores.masked_fill_(is_hidden, -torch.inf).softmax(-1)
    outputs = torch.cat(
        [torch.bmm(weights[:, rows, columns], values) for rows, columns, values in own_values], 1
    )
    outputs += weights[:, :, :prefix_length] @ prefix_values
    return outputs.unflatten(1, (token_count, group_size)).transpose(0, 1).flatten(1, 2)[None], None
