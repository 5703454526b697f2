"""Neural measures of aligned originals and rewrites: similarity, entailment and perplexity.

A long pair is split into aligned chunks that fit the model, so nothing is truncated.
"""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import Any, NamedTuple

import numpy as np
lazy import torch

from quillprint.models.neural import NeuralModel, batch_by_length, inference_mode
from quillprint.runtime.arrays import Floats
from quillprint.runtime.errors import InputError
from quillprint.runtime.progress import track_progress

_MAX_CHUNK_TOKENS = 250  # all-MiniLM-L6-v2 was trained on no more, and two fit any of the models
_BATCH_CHARACTERS = 3000


class _AlignedChunks(NamedTuple):
    rows: tuple[int, ...]
    originals: tuple[str, ...]
    rewrites: tuple[str, ...]


def compute_cosines(
    neural: NeuralModel, originals: Sequence[str], rewrites: Sequence[str]
) -> Floats:
    """Return each pair's cosine of mean-pooled embeddings, averaged over chunks by length."""
    chunks = _align_chunks(neural, originals, rewrites)
    inputs = [(text,) for text in (*chunks.originals, *chunks.rewrites)]
    embeddings = _run_batches(partial(_embed_texts, neural), inputs, "Comparing meanings")
    original_embeddings, rewrite_embeddings = np.split(embeddings, 2)
    cosines = (original_embeddings * rewrite_embeddings).sum(axis=1).clip(-1, 1)
    weights = np.array([len(text) + 1 for text in chunks.originals])
    return np.bincount(chunks.rows, cosines * weights) / np.bincount(chunks.rows, weights)


def compute_entailment(
    neural: NeuralModel, originals: Sequence[str], rewrites: Sequence[str]
) -> Floats:
    """Return each pair's lowest entailment probability over both directions and changed chunks."""
    label_ids = {name.lower(): id_ for id_, name in neural.model.config.id2label.items()}
    if "entailment" not in label_ids:
        raise InputError(
            f"{neural.name} has no label 'entailment'. Name a model that was trained for natural "
            "language inference, such as facebook/bart-large-mnli."
        )
    chunks = zip(*_align_chunks(neural, originals, rewrites), strict=True)
    scores = np.ones(len(originals))
    if changed := [(row, old, new) for row, old, new in chunks if old != new]:
        pairs = [pair for _, old, new in changed for pair in ((old, new), (new, old))]
        probabilities = _run_batches(partial(_classify_pairs, neural), pairs, "Judging entailment")
        rows = np.repeat([row for row, _, _ in changed], 2)
        np.minimum.at(scores, rows, probabilities[:, label_ids["entailment"]])
    return scores


def compute_perplexity_ratio(
    neural: NeuralModel, originals: Sequence[str], rewrites: Sequence[str]
) -> float:
    """Return the perplexity of all ``rewrites`` divided by that of all ``originals``."""
    chunks = _align_chunks(neural, originals, rewrites)
    inputs = [(text,) for text in (*chunks.originals, *chunks.rewrites)]
    totals = _run_batches(partial(_sum_losses, neural), inputs, "Judging fluency")
    losses, token_counts = totals.reshape(2, -1, 2).sum(axis=1).T
    original_loss, rewrite_loss = losses / np.maximum(token_counts, 1)
    return float(np.exp(rewrite_loss - original_loss))


def _align_chunks(
    neural: NeuralModel, originals: Sequence[str], rewrites: Sequence[str]
) -> _AlignedChunks:
    max_tokens = min(_MAX_CHUNK_TOKENS, neural.context_length // 2 - 2)

    def split_pair(old_words: list[str], new_words: list[str]) -> Iterator[tuple[str, str]]:
        pair = " ".join(old_words), " ".join(new_words)
        word_count = max(len(old_words), len(new_words))
        if word_count < 2 or (
            word_count <= max_tokens
            and all(len(neural.tokenizer.tokenize(text)) <= max_tokens for text in pair)
        ):
            yield pair
        else:
            old_index, new_index = _find_split_point(old_words, new_words)
            yield from split_pair(old_words[:old_index], new_words[:new_index])
            yield from split_pair(old_words[old_index:], new_words[new_index:])

    with inference_mode():
        chunks = [
            (row, *pair)
            for row, (original, rewrite) in enumerate(zip(originals, rewrites, strict=True))
            for pair in split_pair(original.split(), rewrite.split())
        ]
    return _AlignedChunks(*zip(*chunks, strict=True))


def _find_split_point(old_words: list[str], new_words: list[str]) -> tuple[int, int]:
    """Return indices near the middle that follow a common word, preferably a sentence's last."""
    middle = len(old_words) // 2
    candidates = [
        (block.a + step, block.b + step)
        for block in SequenceMatcher(None, old_words, new_words).get_matching_blocks()
        for step in range(1, block.size + 1)
        if abs(block.a + step - middle) < len(old_words) // 3
    ]

    def compute_cost(indices: tuple[int, int]) -> tuple[bool, int]:
        return not old_words[indices[0] - 1].endswith((".", "!", "?")), abs(indices[0] - middle)

    return min(candidates, key=compute_cost, default=(middle, len(new_words) // 2))


def _run_batches(
    run_model: Callable[..., Any], inputs: Sequence[tuple[str, ...]], task: str
) -> Floats:
    """Return one row of outputs per input. Duplicate inputs are evaluated once."""
    unique_inputs = list(dict.fromkeys(inputs))
    lengths = [sum(map(len, texts)) + 8 for texts in unique_inputs]
    batches = batch_by_length(lengths, _BATCH_CHARACTERS)
    outputs: dict[tuple[str, ...], Floats] = {}
    with inference_mode():
        for indices in track_progress(batches, task, len(batches)):
            batch = [unique_inputs[index] for index in indices]
            rows = run_model(*zip(*batch, strict=True)).float().cpu().numpy()
            outputs.update(zip(batch, rows, strict=True))
    return np.array([outputs[texts] for texts in inputs], dtype=float)


def _embed_texts(neural: NeuralModel, texts: Sequence[str]) -> Any:
    batch = neural.encode(texts)
    sums = (neural.model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)
    return sums / sums.norm(dim=1, keepdim=True)


def _classify_pairs(neural: NeuralModel, premises: Sequence[str], hypotheses: Sequence[str]) -> Any:
    return neural.model(**neural.encode(premises, hypotheses)).logits.softmax(-1)


def _sum_losses(neural: NeuralModel, texts: Sequence[str]) -> Any:
    """Return each text's total loss and token count. A start token lets the first one be scored."""
    start_token = neural.tokenizer.bos_token or neural.tokenizer.eos_token
    batch = neural.encode([start_token + text for text in texts])
    logits = neural.model(**batch, use_cache=False).logits[:, :-1]
    losses = logits.logsumexp(-1) - logits.gather(-1, batch.input_ids[:, 1:, None])[..., 0]
    is_scored = batch.attention_mask[:, 1:] * batch.attention_mask[:, :-1]
    return torch.stack([(losses * is_scored).sum(1), is_scored.sum(1)], dim=1)
