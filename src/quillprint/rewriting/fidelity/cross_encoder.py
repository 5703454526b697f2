"""One pass of the entailment model over a pair gives both its verdict and its word alignment."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from quillprint.models.neural import batch_by_length, inference_mode
from quillprint.rewriting.drafts import Span
from quillprint.rewriting.neural.filters import load_filter_model
from quillprint.runtime.arrays import Floats

_ALIGNMENT_LAYERS = slice(5, 9)  # of 12; the last ones encode the label rather than the words
_BATCH_CHARACTERS = 3000


class EncodedText(NamedTuple):
    """The character ``offsets`` (n_tokens, 2) and the contextual ``vectors`` of a text's tokens."""

    offsets: Floats
    vectors: Floats

    def embed_spans(self, spans: Sequence[Span]) -> Floats:
        """Return a unit vector for each span: the mean of the tokens that overlap it."""
        starts, ends = np.array(spans).reshape(-1, 2).T[:, :, None]
        sums = ((self.offsets[:, 0] < ends) & (self.offsets[:, 1] > starts)) @ self.vectors
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


class EncodedPair(NamedTuple):
    """The log odds of ``entailment``, the probability of ``contradiction``, and both texts."""

    entailment: float
    contradiction: float
    premise: EncodedText
    hypothesis: EncodedText


def encode_pairs(pairs: Sequence[tuple[str, str]]) -> list[EncodedPair]:
    """Run the entailment model on (premise, hypothesis) ``pairs``. Nothing is truncated."""
    results: dict[int, EncodedPair] = {}
    for indices in batch_by_length([sum(map(len, pair)) for pair in pairs], _BATCH_CHARACTERS):
        results.update(zip(indices, _encode_batch([pairs[i] for i in indices]), strict=True))
    return [results[index] for index in range(len(pairs))]


def _encode_batch(pairs: Sequence[tuple[str, str]]) -> list[EncodedPair]:
    neural = load_filter_model("classifier")
    with inference_mode():
        batch = neural.tokenizer(
            *map(list, zip(*pairs, strict=True)),
            split_special_tokens=True,
            padding=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = batch.pop("offset_mapping").numpy()
        output = neural.model(**batch.to(neural.device), output_hidden_states=True)
        vectors = _to_array(sum(output.hidden_states[_ALIGNMENT_LAYERS]))
        probabilities = output.logits.float().softmax(-1)
        label_indices = neural.model.config.label2id
        log_odds = _to_array(probabilities[:, label_indices["entailment"]].logit(eps=1e-6))
        contradictions = _to_array(probabilities[:, label_indices["contradiction"]])
    results = []
    for row in range(len(pairs)):
        masks = (np.array(batch.sequence_ids(row)) == side for side in (0, 1))
        texts = (EncodedText(offsets[row, mask], vectors[row, mask]) for mask in masks)
        results.append(EncodedPair(float(log_odds[row]), float(contradictions[row]), *texts))
    return results


def _to_array(tensor: Any) -> Floats:
    return tensor.float().cpu().numpy()
