"""The cheapest substitutions at each position of a parsed corpus.

A substitution replaces a span by one with the same signature. Its cost estimates how noticeable it
is: the cost is low when both spans have the same preceding and following tokens and attach to the
same words, and when the replacement introduces no new person or tense.
"""

from typing import Any

import numpy as np

from quillprint.imitation.generators.graft.substitution_sites import (
    SubstitutionSites,
    find_substitution_sites,
    hash_columns,
)
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import BOUNDARY, WORD
from quillprint.runtime.arrays import Array, Floats, Ints, compute_offsets
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.text.syntax.labels import match_labels

# ``replaced_length`` positions are replaced by the ``length`` positions from ``start``, which have
# ``word_delta`` more words. A position's substitutions are sorted by cost; length 0 is unused.
SUBSTITUTION_DTYPE = np.dtype(
    [
        ("start", "i4"),
        ("length", "u1"),
        ("replaced_length", "u1"),
        ("word_delta", "i1"),
        ("cost", "u1"),
    ]
)
MAX_SUBSTITUTIONS = 8

_NEIGHBOUR_COUNT = 10  # on each side, among the spans sorted by similarity
_MAX_CONTEXT_LENGTH = 3
_PERSONS = (
    "i me my mine myself",
    "we us our ours ourselves",
    "you your yours yourself yourselves thou thee thy",
    "he him his himself",
    "she her hers herself",
    "they them their theirs themselves",
    "myself",
    "ourselves",
    "yourself yourselves",
    "himself",
    "herself",
    "themselves",
    "itself",
)
_TENSES = ("VBD", "VBP VBZ")
# The inputs of the cost. ``first_token``, ``next_token`` and ``previous_*`` are token hashes.
# ``agreement`` has the person and tense bits of a span, ``sentence_agreement`` of its sentence.
_INT32_FIELDS = (
    "start sentence document lexical_signature first_token next_token previous_1 previous_2 "
    "previous_3"
)
_INT16_FIELDS = "length word_count lexical_weight agreement sentence_agreement precedes_word"
_SPAN_DTYPE = np.dtype(
    [(name, "i4") for name in _INT32_FIELDS.split()]
    + [(name, "i2") for name in _INT16_FIELDS.split()]
)
# The spans are sorted twice, since no single order makes all similar spans adjacent.
_SORT_KEYS = (
    ("previous_1", "lexical_signature", "previous_2"),
    ("previous_1", "previous_2", "next_token"),
)
_BASE_COST = 4
_CONTEXT_MISMATCH_COST = 8
_NEXT_TOKEN_COST = 4
_NEW_AGREEMENT_COST = 5
_OTHER_DOCUMENT_COST = 3
_LEXICAL_COST_FACTOR = 1.3


def find_substitutions(corpus: TrainingCorpus, order: int, weights: Floats | None) -> Array:
    """Return the table of substitutions, of shape (n_positions, MAX_SUBSTITUTIONS).

    ``order`` is how many preceding tokens should be equal. With ``weights`` (n_sentences,), a
    replacement from a lower-weight sentence is kept with probability equal to the weights' ratio.
    """
    sites = find_substitution_sites(corpus)
    features, order = _compute_span_features(corpus, sites), min(order, _MAX_CONTEXT_LENGTH)
    span_weights = np.ones(len(features)) if weights is None else weights[features["sentence"]]
    substitutions = np.zeros((len(corpus.token_ids), MAX_SUBSTITUTIONS), dtype=SUBSTITUTION_DTYPE)
    for fields in _SORT_KEYS:
        key = sites.signature
        for field in fields:
            key = key << np.uint64(11) | (features[field] & 0x7FF).astype(np.uint64)
        # Ties keep the source's order, so neighbours tend to share a topic too.
        ranks = np.argsort(key, kind="stable")
        _compare_neighbours(
            sites.signature[ranks],
            features.take(ranks),
            span_weights[ranks],
            order,
            substitutions,
        )
    return substitutions


def _compute_span_features(corpus: TrainingCorpus, sites: SubstitutionSites) -> Array:
    starts, stops = sites.spans.starts, sites.spans.stops
    token_hashes = (hash_columns(corpus.lexicon.folded_hashes) >> np.uint64(33)).astype(np.int32)[
        corpus.token_ids
    ]
    word_offsets = compute_offsets(corpus.lexicon.counts_as_word[corpus.token_ids])
    sentences, agreement_bits = corpus.get_sentence_indices(starts), _compute_agreement_bits(corpus)
    features = np.empty(len(starts), dtype=_SPAN_DTYPE)
    features["start"] = starts
    features["length"] = stops - starts
    features["lexical_weight"] = sites.lexical_weight
    features["sentence"] = sentences
    features["document"] = corpus.document_indices[sentences]
    features["word_count"] = word_offsets[stops] - word_offsets[starts]
    features["lexical_signature"] = hash_columns(sites.lexical_signature) >> np.uint64(33)
    features["first_token"] = token_hashes[starts]
    features["next_token"] = token_hashes[stops]
    features["precedes_word"] = corpus.lexicon.has_flag(WORD)[corpus.token_ids[stops]]
    features["sentence_agreement"] = np.bitwise_or.reduceat(agreement_bits, corpus.boundaries[:-1])[
        sentences
    ]
    for distance in range(1, _MAX_CONTEXT_LENGTH + 1):
        features[f"previous_{distance}"] = token_hashes[
            np.maximum(starts - distance, corpus.boundaries[sentences])
        ]
    _aggregate_agreement(agreement_bits, features)
    return features


def _compute_agreement_bits(corpus: TrainingCorpus) -> Ints:
    """Return, for each position, a bit for the person or the tense that it marks."""
    assert corpus.syntax is not None
    lexicon, syntax = corpus.lexicon, corpus.syntax
    persons = np.zeros(len(lexicon), dtype=np.int32)
    for bit, pronouns in enumerate(_PERSONS):
        persons[lexicon.match_words(pronouns)] |= 1 << bit
    agreement_bits = persons[corpus.token_ids]
    for bit, tags in enumerate(_TENSES, start=len(_PERSONS)):
        agreement_bits[match_labels(syntax.tags, syntax.tag_names, tags)] |= 1 << bit
    return agreement_bits * (corpus.token_ids != BOUNDARY) * (syntax.language == "en")


@kernel
def _aggregate_agreement(agreement_bits: Array, features: Array) -> None:
    for span in features:
        span.agreement = 0
        for position in range(span.start, span.start + span.length):
            span.agreement |= agreement_bits[position]


@kernel
def _compare_neighbours(
    signatures: Array, features: Array, span_weights: Array, order: int, substitutions: Array
) -> None:
    """Compare each span with its neighbours, and keep each position's cheapest substitutions."""
    for index in range(len(signatures)):
        for step in range(2, 2 * _NEIGHBOUR_COUNT + 2):
            neighbour = index + (step // 2 if step % 2 else -(step // 2))
            if not 0 <= neighbour < len(signatures) or signatures[neighbour] != signatures[index]:
                continue
            original, replacement = features[index], features[neighbour]
            uniform = ((original.start * 40503 + replacement.start * 30011) % 1009 + 0.5) / 1009
            is_different = (
                replacement.first_token != original.first_token
                and replacement.sentence != original.sentence
            )
            if is_different and span_weights[neighbour] >= uniform * span_weights[index]:
                _insert_substitution(
                    substitutions,
                    original,
                    replacement,
                    _compute_cost(original, replacement, order),
                )


@inline_kernel
def _compute_cost(original: Any, replacement: Any, order: int) -> int:
    shared_context = original.previous_1 == replacement.previous_1
    shared_context += shared_context == 1 and original.previous_2 == replacement.previous_2
    shared_context += shared_context == 2 and original.previous_3 == replacement.previous_3
    cost = _BASE_COST + _CONTEXT_MISMATCH_COST * max(order - shared_context, 0)
    cost += int(_LEXICAL_COST_FACTOR * original.lexical_weight) * (
        original.lexical_signature != replacement.lexical_signature
    )
    cost += (
        _NEXT_TOKEN_COST
        * (original.next_token != replacement.next_token)
        * (1 + 2 * original.precedes_word + replacement.precedes_word)
    )
    cost += _OTHER_DOCUMENT_COST * (original.document != replacement.document)
    new_bits = replacement.agreement & ~original.sentence_agreement
    while new_bits:
        cost, new_bits = cost + _NEW_AGREEMENT_COST, new_bits & (new_bits - 1)
    return cost


@inline_kernel
def _insert_substitution(substitutions: Array, original: Any, replacement: Any, cost: int) -> None:
    position, slot, is_duplicate = original.start, MAX_SUBSTITUTIONS, False
    while slot and (
        not substitutions[position, slot - 1].length
        or substitutions[position, slot - 1].cost > cost
    ):
        slot -= 1
    for index in range(slot if slot < MAX_SUBSTITUTIONS else 0):
        is_duplicate |= (
            substitutions[position, index].start == replacement.start
            and substitutions[position, index].length == replacement.length
        )
    if slot < MAX_SUBSTITUTIONS and not is_duplicate:
        for index in range(MAX_SUBSTITUTIONS - 1, slot, -1):
            substitutions[position, index] = substitutions[position, index - 1]
        substitution = substitutions[position, slot]
        substitution.start = replacement.start
        substitution.length = replacement.length
        substitution.replaced_length = original.length
        substitution.word_delta = replacement.word_count - original.word_count
        substitution.cost = cost
