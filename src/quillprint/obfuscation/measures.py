"""How far rewrites are from their originals: on the surface, in meaning, and in fluency.

The functions with a ``model`` need the extra ``neural``. They split long texts into aligned chunks,
so nothing is truncated.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from quillprint.features.counting import Stream, count_ngrams
from quillprint.models.neural import ModelKind, NeuralModel, load_model
from quillprint.rewriting.neural import text_pairs
from quillprint.runtime.arrays import Floats, Ints
from quillprint.runtime.errors import InputError
from quillprint.text.tokens import tokenize

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT_MODEL = "facebook/bart-large-mnli"
PERPLEXITY_MODEL = "openai-community/gpt2"
ENTAILMENT_THRESHOLD = 0.5

_MAX_BLEU_ORDER = 4


def bleu(originals: Sequence[str], rewrites: Sequence[str]) -> float:
    """Return corpus BLEU (Papineni and others, 2002) from 0 to 100, on cased words and punctuation.

    Args:
        originals: The reference texts.
        rewrites: One rewrite of each.
    """
    # sacreBLEU takes twice as long (0.71 s against 0.34 s for 5,000 sentences).
    stream, row_count = _tokenize_pairs(originals, rewrites), len(originals)
    precisions = []
    for order in range(1, _MAX_BLEU_ORDER + 1):
        counts = count_ngrams(stream, (order, order)).matrix
        if total := counts[row_count:].sum():
            precisions.append(counts[:row_count].minimum(counts[row_count:]).sum() / total)
    if not precisions or not all(precisions):
        return 0.0
    original_length, rewrite_length = np.diff(stream.offsets[[0, row_count, -1]])
    log_brevity_penalty = min(0, 1 - original_length / rewrite_length)
    return float(100 * np.exp(np.log(precisions).mean() + log_brevity_penalty))


def changes(originals: Sequence[str], rewrites: Sequence[str]) -> Ints:
    """Return each pair's Levenshtein distance, in words and punctuation marks.

    Args:
        originals: The original texts.
        rewrites: One rewrite of each.
    """
    stream = _tokenize_pairs(originals, rewrites)
    rows = [row.tolist() for row in np.split(stream.symbols, stream.offsets[1:-1])]
    return np.array(list(map(Levenshtein.distance, rows, rows[len(originals) :], strict=False)))


def cosines(
    originals: Sequence[str], rewrites: Sequence[str], model: str | NeuralModel = EMBEDDING_MODEL
) -> Floats:
    """Return the cosine between each pair's sentence embeddings.

    Args:
        originals: The original texts.
        rewrites: One rewrite of each.
        model: An encoder's name or directory, or a loaded model.
    """
    _check_pairs(originals, rewrites)
    return text_pairs.compute_cosines(_resolve_model(model, "encoder"), originals, rewrites)


def entailment(
    originals: Sequence[str], rewrites: Sequence[str], model: str | NeuralModel = ENTAILMENT_MODEL
) -> Floats:
    """Return, for each pair, the lower of the probabilities that each text entails the other.

    A long text gets the score of its worst chunk. Unchanged text scores 1.

    Args:
        originals: The original texts.
        rewrites: One rewrite of each.
        model: An entailment classifier's name or directory, or a loaded model.
    """
    _check_pairs(originals, rewrites)
    return text_pairs.compute_entailment(_resolve_model(model, "classifier"), originals, rewrites)


def perplexity_ratio(
    originals: Sequence[str], rewrites: Sequence[str], model: str | NeuralModel = PERPLEXITY_MODEL
) -> float:
    """Return the perplexity of all rewrites over that of all originals. Above 1 is less fluent.

    Args:
        originals: The original texts.
        rewrites: One rewrite of each.
        model: A causal language model's name or directory, or a loaded model.
    """
    _check_pairs(originals, rewrites)
    return text_pairs.compute_perplexity_ratio(_resolve_model(model, "causal"), originals, rewrites)


def _check_pairs(originals: Sequence[str], rewrites: Sequence[str]) -> None:
    if len(originals) != len(rewrites) or not len(originals) or isinstance(originals, str):
        raise InputError("Give a list of originals, and a list with one rewrite for each of them.")


def _tokenize_pairs(originals: Sequence[str], rewrites: Sequence[str]) -> Stream:
    _check_pairs(originals, rewrites)
    tokens = tokenize([*originals, *rewrites])
    return Stream(tokens.exact_hashes, tokens.offsets)


def _resolve_model(model: str | NeuralModel, kind: ModelKind) -> NeuralModel:
    return model if isinstance(model, NeuralModel) else load_model(model, kind)
