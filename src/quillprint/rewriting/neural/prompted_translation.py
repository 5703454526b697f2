"""Translation by an instruction model, with batched greedy decoding."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from quillprint.models.decoder import (
    PrefixDecoder,
    TokenSequence,
    has_batch_capacity,
    load_instruction_model,
    render_chat_prompt,
)
from quillprint.models.neural import NeuralModel
from quillprint.runtime.progress import track_progress


@dataclass
class _Translation:
    """One text in the batch. ``next_tokens`` are those that the model has not processed."""

    index: int
    next_tokens: list[int]
    max_length: int
    sequence: TokenSequence = field(default_factory=TokenSequence)
    tokens: list[int] = field(default_factory=list)


def translate_by_prompt(name: str, texts: Sequence[str], source: str, target: str) -> list[str]:
    """Translate ``texts``, each one line, between the languages that have these English names."""
    neural = load_instruction_model(name)
    instruction = (
        f"Translate the {source} text into {target}. Translate all of it, on one line, and add "
        "no comment."
    )
    decoder = PrefixDecoder(neural, render_chat_prompt(neural, instruction), is_public=True)
    queue: deque[_Translation] = deque()
    for index, text in enumerate(texts):
        tokens = decoder.vocabulary.encode_text(f"{source}: {text}\n{target}:")
        queue.append(_Translation(index, tokens, 2 * len(tokens) + 10))
    replies = dict(track_progress(_decode_lines(neural, decoder, queue), "Translating", len(texts)))
    return [replies[index] for index in range(len(texts))]


def _decode_lines(
    neural: NeuralModel, decoder: PrefixDecoder, queue: deque[_Translation]
) -> Iterator[tuple[int, str]]:
    """Yield each item's index and the first non-empty line of its reply, as they finish."""
    batch: list[_Translation] = []
    while queue or batch:
        while queue and has_batch_capacity([item.next_tokens for item in batch]):
            batch.append(queue.popleft())
        logits = decoder.compute_logits(
            [item.sequence for item in batch], [item.next_tokens for item in batch]
        )
        unfinished = []
        for item, token in zip(batch, logits.argmax(-1).tolist(), strict=True):
            item.tokens.append(token)
            item.next_tokens = [token]
            reply = neural.tokenizer.decode(item.tokens, skip_special_tokens=True).lstrip()
            is_last = token == neural.tokenizer.eos_token_id or len(item.tokens) >= item.max_length
            if is_last or "\n" in reply:
                yield item.index, reply.partition("\n")[0].strip()
            else:
                unfinished.append(item)
        batch = unfinished
