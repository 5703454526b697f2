"""A masked language model's most probable words for a position."""

from collections.abc import Sequence

from quillprint.models.neural import NeuralModel, batch_by_length, inference_mode
from quillprint.runtime.progress import track_progress

_CONTEXT_WORDS = 9
_BATCH_CHARACTERS = 2500
_TOP_K = 15


def predict_masked_words(
    neural: NeuralModel, contexts: Sequence[tuple[str, str]]
) -> list[set[str]]:
    """Return the ``_TOP_K`` lower-case words for the position in each (prefix, suffix) pair."""
    mask = neural.tokenizer.mask_token
    texts = [
        " ".join([*prefix.replace(mask, "").split()[-_CONTEXT_WORDS:], mask])
        + " " * suffix[:1].isspace()
        + " ".join(suffix.replace(mask, "").split()[:_CONTEXT_WORDS])
        for prefix, suffix in contexts
    ]
    predictions: list[set[str]] = [set() for _ in texts]
    batches = batch_by_length([len(text) for text in texts], _BATCH_CHARACTERS)
    with inference_mode():
        for batch in track_progress(batches, "Finding words that fit", len(batches)):
            encoded = neural.encode([texts[index] for index in batch])
            is_mask = encoded.input_ids == neural.tokenizer.mask_token_id
            # The output layer is half of the computation, and is needed only at the masks.
            head = neural.model.get_output_embeddings()
            hook = head.register_forward_pre_hook(
                lambda _, inputs, rows=is_mask: (inputs[0][rows],)
            )
            try:
                top_tokens = neural.model(**encoded).logits.topk(_TOP_K).indices.tolist()
            finally:
                hook.remove()
            masked_indices = [
                index
                for index, has_mask in zip(batch, is_mask.any(1).tolist(), strict=True)
                if has_mask
            ]
            for index, tokens in zip(masked_indices, top_tokens, strict=True):
                predictions[index] = {
                    neural.tokenizer.decode([token]).strip().lower() for token in tokens
                }
    return predictions
